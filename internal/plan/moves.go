package plan

import (
	"path"
	"slices"

	"graphsync/manifest"
)

// findMoves pairs documents that appeared with documents that vanished and had
// the same bytes. It returns the row that each new id came from.
func findMoves(observations []Observation) map[string]*manifest.Document {
	byDigest, byDigestAndName := map[string][]*manifest.Document{}, map[string][]*manifest.Document{}
	for i := range observations {
		if observations[i].Presence != Absent {
			continue
		}
		row := &observations[i].Row
		for _, digest := range formerDigests(*row) {
			named := digest + path.Base(row.ID)
			byDigest[digest], byDigestAndName[named] = append(byDigest[digest], row), append(byDigestAndName[named], row)
		}
	}
	origins, taken := map[string]*manifest.Document{}, map[string]bool{}
	pair := func(candidates map[string][]*manifest.Document, key func(Observation) string) {
		for _, o := range observations {
			appeared := o.Presence == Present && o.Err == nil && !o.Row.Published.Live() && !o.Row.Decision.Excludes()
			if len(candidates) == 0 || !appeared || origins[o.Row.ID] != nil {
				continue
			}
			k := key(o)
			for len(candidates[k]) > 0 && origins[o.Row.ID] == nil {
				row := candidates[k][0]
				candidates[k] = candidates[k][1:]
				// All empty files have the same bytes, so the deletion of one must not pass to another.
				if !taken[row.ID] && (!o.Version.Blank || !row.Decision.Excludes()) {
					origins[o.Row.ID], taken[row.ID] = new(*row), true
				}
			}
		}
	}
	// Copies are first paired by file name, which a renamed folder keeps.
	pair(byDigestAndName, func(o Observation) string { return o.Version.SHA256 + path.Base(o.Row.ID) })
	pair(byDigest, func(o Observation) string { return o.Version.SHA256 })
	return origins
}

// formerDigests returns the bytes by which a vanished document can be recognised.
func formerDigests(row manifest.Document) []string {
	if !row.Published.Live() && !row.Decision.Excludes() {
		return nil
	}
	digests := []string{row.Published.SHA256}
	// A version that failed moves with its document. A version that waits for the
	// operator does not, or renaming the file would publish it.
	if row.Conflict.IsZero() && row.Hold.Kind == "" {
		digests = append(digests, row.Seen.SHA256)
	}
	return slices.DeleteFunc(slices.Compact(digests), func(digest string) bool { return digest == "" })
}
