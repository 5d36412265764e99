// Package purged recognises the text of purged documents: by digests, which are kept for
// good, and by its words, which are known only until the text has been erased.
package purged

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"

	"graphsync/fact"
	"graphsync/manifest"
)

const digestWidth = 16

func short(digest string) string { return digest[:min(len(digest), digestWidth)] }

// Digests returns what fact.Decision keeps of a document, given the SHA-256 of its bytes and the passages of its versions.
func Digests(bytes []string, passages []fact.Passage) string {
	digests := map[string]bool{}
	for _, digest := range bytes {
		digests[short(digest)] = true
	}
	for _, p := range pieces(passages) {
		digests[p.digest] = true
	}
	return strings.TrimSpace(strings.Join(slices.Sorted(maps.Keys(digests)), " "))
}

// Index knows all purged documents by their digests. It is safe for concurrent use.
type Index struct {
	ledger *manifest.Store
	ids    map[string]bool
	// owners gives the purged document that has a digest.
	owners map[string]string
	// stillPublished returns those of the digests that a published document has too.
	stillPublished func() (map[string]bool, error)
}

// Published visits the passages of every published document.
type Published = func(visit func(id string, passages []fact.Passage)) error

// Load reads the purged documents of a ledger. Published is not called if only bytes are looked up.
func Load(ledger *manifest.Store, published Published) (*Index, error) {
	return load(ledger, manifest.Purged(), published)
}

// LoadUnerased reads only those whose text has yet to be erased from the state folder.
func LoadUnerased(ledger *manifest.Store, published Published) (*Index, error) {
	return load(ledger, manifest.Unerased(), published)
}

func load(ledger *manifest.Store, rows manifest.Filter, published Published) (*Index, error) {
	x := &Index{ledger: ledger, ids: map[string]bool{}, owners: map[string]string{}}
	x.stillPublished = sync.OnceValues(func() (map[string]bool, error) {
		found := map[string]bool{}
		return found, published(func(_ string, passages []fact.Passage) {
			for _, p := range pieces(passages) {
				if x.owners[p.digest] != "" {
					found[p.digest] = true
				}
			}
		})
	})
	return x, ledger.Documents("", rows, func(row manifest.Document) error {
		x.ids[row.ID] = true
		// A purge that recorded no digests is known by its tombstone's bytes alone.
		for digest := range strings.FieldsSeq(cmp.Or(row.Decision.Purged, short(row.Published.SHA256))) {
			x.owners[digest] = row.ID
		}
		return nil
	})
}

// IDs lists the purged documents.
func (x *Index) IDs() []string { return slices.Sorted(maps.Keys(x.ids)) }

// Empty reports whether no document is purged.
func (x *Index) Empty() bool { return len(x.ids) == 0 }

// Has reports whether a document is purged.
func (x *Index) Has(id string) bool { return x.ids[id] }

// WithBytes returns a purged document that had the bytes with that SHA-256, if there is one.
func (x *Index) WithBytes(digest string) string { return x.owners[short(digest)] }

// Original returns the purged document that an unpublished version of a row is a copy of, if it is one. It
// calls parse only if the bytes do not tell. A copy's snapshot is removed, also in a preview.
func (x *Index) Original(row manifest.Document, v manifest.Version, parse func() ([]fact.Passage, error)) (string, error) {
	// A restore can let in one version of a copy.
	if x.Empty() || v.Blank || v.SHA256 == row.Decision.SHA256 {
		return "", nil
	}
	if original := cmp.Or(x.WithBytes(v.SHA256), v.CopyOf); x.Has(original) {
		return original, nil
	}
	passages, err := parse()
	if err != nil {
		return "", err
	}
	original, err := x.WithText(passages)
	if original == "" {
		return "", err
	}
	return original, x.ledger.Unstage(v.SHA256)
}

// WithText returns a purged document, if most of the passages' text is purged and is in no published document.
func (x *Index) WithText(passages []fact.Passage) (string, error) {
	if x.match(passages, nil).mostOf() == "" { // this spares most runs a reading of all that is published
		return "", nil
	}
	published, err := x.stillPublished()
	if err != nil {
		return "", err
	}
	return x.match(passages, published).mostOf(), nil
}

// Taints reports whether a version of another document must be erased with the purged ones. That is so if
// a whole passage of it, or most of its text, is purged and is in no published document.
func (x *Index) Taints(passages []fact.Passage) (bool, error) {
	published, err := x.stillPublished()
	m := x.match(passages, published)
	return m.passages > 0 || m.mostOf() != "", err
}

// match is how much of a text is purged.
type match struct {
	// purged counts bytes by the document that they are of, and size those of the whole text.
	purged map[string]int
	size   int
	// passages counts those that are purged whole.
	passages int
}

func (x *Index) match(passages []fact.Passage, ignored map[string]bool) match {
	m := match{purged: map[string]int{}}
	purgedOf := func(all []piece) (found []piece, size int) {
		for _, p := range all {
			if x.owners[p.digest] != "" && !ignored[p.digest] {
				found, size = append(found, p), size+p.size
			}
		}
		return found, size
	}
	for _, passage := range passages {
		whole := pieceOf(passage.Text)
		best, size := purgedOf([]piece{whole})
		if m.size += whole.size; size > 0 {
			m.passages++
		}
		for _, division := range divisions(passage.Text) {
			if found, more := purgedOf(division); more > size {
				best, size = found, more
			}
		}
		for _, p := range best {
			m.purged[x.owners[p.digest]] += p.size
		}
	}
	return m
}

// mostOf returns the document that gave the most, if over half of the text is purged.
func (m match) mostOf() (id string) {
	total := 0
	for _, each := range slices.Sorted(maps.Keys(m.purged)) {
		if total += m.purged[each]; m.purged[each] > m.purged[id] {
			id = each
		}
	}
	if 2*total <= m.size {
		return ""
	}
	return id
}
