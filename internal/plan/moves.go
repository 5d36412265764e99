package plan

import (
	"path"
	"slices"

	"graphsync/fact"
	"graphsync/manifest"
)

// findMoves pairs documents that appeared with documents that vanished and had
// the same file id or the same bytes. It returns the document that each new id came from.
func findMoves(observations []Observation) map[string]*Observation {
	byFileID, byDigest, byDigestAndName := map[string][]*Observation{}, map[string][]*Observation{}, map[string][]*Observation{}
	for i := range observations {
		old := &observations[i]
		if old.Presence != Absent {
			continue
		}
		digests := formerDigests(old.Row)
		if seen := old.Row.Seen; seen.FileID != "" && (slices.Contains(digests, seen.SHA256) || old.Row.Decision.Excludes()) {
			byFileID[seen.FileID] = append(byFileID[seen.FileID], old)
		}
		for _, digest := range digests {
			named := digest + path.Base(old.Row.ID)
			byDigest[digest], byDigestAndName[named] = append(byDigest[digest], old), append(byDigestAndName[named], old)
		}
	}
	origins, taken := map[string]*Observation{}, map[*Observation]bool{}
	pair := func(candidates map[string][]*Observation, key func(Observation) string) {
		for _, o := range observations {
			appeared := o.Presence == Present && o.Err == nil && !o.Row.Published.Live() && !o.Row.KeptOut()
			if len(candidates) == 0 || !appeared || origins[o.Row.ID] != nil {
				continue
			}
			k := key(o)
			for len(candidates[k]) > 0 && origins[o.Row.ID] == nil {
				old := candidates[k][0]
				candidates[k] = candidates[k][1:]
				if !taken[old] && mayInherit(o, old.Row.Decision) {
					origins[o.Row.ID], taken[old] = old, true
				}
			}
		}
	}
	pair(byFileID, func(o Observation) string { return o.Version.FileID })
	// Copies are first paired by file name, which a renamed folder keeps.
	pair(byDigestAndName, func(o Observation) string { return o.Version.SHA256 + path.Base(o.Row.ID) })
	pair(byDigest, func(o Observation) string { return o.Version.SHA256 })
	return origins
}

// mayInherit reports whether a document that appeared can take over the decision on one that vanished.
func mayInherit(o Observation, decision fact.Decision) bool {
	// All empty files have the same bytes, so the deletion of one must not pass to another.
	if o.Version.Blank && decision.Excludes() {
		return false
	}
	// A purge would erase the versions that an earlier document left under this id. The file is kept out as a copy instead.
	return decision.Verdict != fact.Purged || o.Row.Published.Generation == ""
}

// formerDigests returns the digests by which a vanished document can be recognised.
func formerDigests(row manifest.Document) []string {
	if !row.Published.Live() && !row.Decision.Excludes() {
		return nil
	}
	digests := []string{row.Published.SHA256}
	// A version that failed moves with its document. A version that waits for the
	// operator does not, or renaming the file would publish it.
	if row.Conflict.IsZero() && row.Hold.Kind == "" && row.Seen.CopyOf == "" {
		digests = append(digests, row.Seen.SHA256)
	}
	return slices.DeleteFunc(slices.Compact(digests), func(digest string) bool { return digest == "" })
}
