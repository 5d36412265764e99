package source

import (
	"slices"

	"graphsync/fact"
	"graphsync/internal/parse/pandoc"
	"graphsync/internal/upstream"
	"graphsync/manifest"
)

// skipWithoutPandoc takes the files that need pandoc out of a listing, and counts them, if pandoc
// is not installed. A source that has published such a file keeps them all, since one that is not
// listed would be deleted and a new one may be its move. Those that are new or changed then fail by name.
func (s *Set) skipWithoutPandoc(source string, listing *fact.Listing) error {
	skips := func(e fact.Entry) bool { return pandoc.Reads(e.Format) && !s.filters[source].NamesOutright(e.Path) }
	if !slices.ContainsFunc(listing.Entries, skips) || pandoc.Installed() {
		return nil
	}
	paths, published := map[string]bool{}, false
	for _, e := range listing.Entries {
		paths[e.Path] = skips(e)
	}
	err := s.ledger.Documents(source, manifest.All(), func(row manifest.Document) error {
		_, path := fact.SplitID(row.ID) // a rule may have had it read in another format until now
		published = published || row.Published.Live() && (pandoc.Reads(row.Published.Format) || paths[path])
		return nil
	})
	if err != nil || published {
		return err
	}
	listing.Entries = slices.DeleteFunc(listing.Entries, func(e fact.Entry) bool {
		if skips(e) {
			listing.Skip(e.Path, upstream.SkipKind(e.Path)+" (install pandoc to read it)")
		}
		return skips(e)
	})
	return nil
}
