package sync

import (
	"path"
	"slices"

	"graphsync/manifest"
)

// findMoves pairs documents that appeared with documents that vanished and had
// the same bytes. It returns the row that each new id came from.
func findMoves(sightings []sighting) map[string]*manifest.Document {
	byDigest, byDigestAndName := map[string][]*manifest.Document{}, map[string][]*manifest.Document{}
	for i := range sightings {
		if sightings[i].presence != absent {
			continue
		}
		row := &sightings[i].row
		for _, digest := range formerDigests(*row) {
			named := digest + path.Base(row.ID)
			byDigest[digest], byDigestAndName[named] = append(byDigest[digest], row), append(byDigestAndName[named], row)
		}
	}
	origins, taken := map[string]*manifest.Document{}, map[string]bool{}
	pair := func(candidates map[string][]*manifest.Document, key func(sighting) string) {
		for _, s := range sightings {
			arrived := s.presence == present && s.err == nil && !s.row.Published.Live() && !s.row.Decision.Excludes()
			if len(candidates) == 0 || !arrived || origins[s.row.ID] != nil {
				continue
			}
			k := key(s)
			for len(candidates[k]) > 0 && origins[s.row.ID] == nil {
				row := candidates[k][0]
				candidates[k] = candidates[k][1:]
				// All empty files are alike, so one says nothing of another's fate.
				if !taken[row.ID] && (!s.version.Blank || !row.Decision.Excludes()) {
					origins[s.row.ID], taken[row.ID] = new(*row), true
				}
			}
		}
	}
	// Among copies, a renamed folder keeps each file's name.
	pair(byDigestAndName, func(s sighting) string { return s.version.SHA256 + path.Base(s.row.ID) })
	pair(byDigest, func(s sighting) string { return s.version.SHA256 })
	return origins
}

// formerDigests returns the bytes by which a vanished document can be recognised.
func formerDigests(row manifest.Document) []string {
	if !row.Published.Live() && !row.Decision.Excludes() {
		return nil
	}
	digests := []string{row.Published.SHA256}
	// A version that failed moves with its document. One that waits for the
	// operator must not slip past by being renamed.
	if row.Conflict.IsZero() && row.Hold.Kind == "" {
		digests = append(digests, row.Seen.SHA256)
	}
	return slices.DeleteFunc(slices.Compact(digests), func(digest string) bool { return digest == "" })
}
