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

const (
	digestWidth = 16
	// minSentence is the length in bytes below which unrelated documents share a sentence by chance.
	minSentence = 20
)

func short(digest string) string { return digest[:min(len(digest), digestWidth)] }

// piece is a passage or a sentence, whatever its white space.
type piece struct {
	digest string
	size   int
}

func pieceOf(text string) piece {
	text = strings.Join(strings.Fields(text), " ")
	return piece{short(fact.Digest([]byte(text))), len(text)}
}

// sentences returns the pieces of a text that are long enough to be known by. A line's end also ends one.
func sentences(text string) (all []piece) {
	for line := range strings.Lines(strings.NewReplacer(". ", ".\n", "。", "。\n").Replace(text)) {
		if p := pieceOf(line); p.size >= minSentence {
			all = append(all, p)
		}
	}
	return all
}

func pieces(passages []fact.Passage) (all []piece) {
	for _, p := range passages {
		all = append(append(all, pieceOf(p.Text)), sentences(p.Text)...)
	}
	return all
}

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
	// published returns those of the digests that a published document has too.
	published func() (map[string]bool, error)
}

// Load reads the purged documents of a ledger.
func Load(ledger *manifest.Store) (*Index, error) { return load(ledger, manifest.Purged()) }

// LoadUnerased reads only those whose text has yet to be erased from the state folder.
func LoadUnerased(ledger *manifest.Store) (*Index, error) { return load(ledger, manifest.Unerased()) }

func load(ledger *manifest.Store, rows manifest.Filter) (*Index, error) {
	x := &Index{ledger: ledger, ids: map[string]bool{}, owners: map[string]string{}}
	x.published = sync.OnceValues(func() (map[string]bool, error) {
		found := map[string]bool{}
		return found, ledger.EachPublished(func(_ string, g manifest.Generation) error {
			for _, p := range pieces(g.Passages) {
				if x.owners[p.digest] != "" {
					found[p.digest] = true
				}
			}
			return nil
		})
	})
	return x, ledger.Documents("", rows, func(row manifest.Document) error {
		x.ids[row.ID] = true
		for digest := range strings.FieldsSeq(short(row.Published.SHA256) + " " + row.Decision.Purged) {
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
	published, err := x.published()
	if err != nil {
		return "", err
	}
	return x.match(passages, published).mostOf(), nil
}

// Taints reports whether a version of another document must be erased with the purged ones. That is so if
// a whole passage of it, or most of its text, is purged and is in no published document.
func (x *Index) Taints(passages []fact.Passage) (bool, error) {
	published, err := x.published()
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
	add := func(p piece) bool {
		owner := x.owners[p.digest]
		if owner == "" || ignored[p.digest] {
			return false
		}
		m.purged[owner] += p.size
		return true
	}
	for _, passage := range passages {
		whole := pieceOf(passage.Text)
		if m.size += whole.size; add(whole) {
			m.passages++
			continue
		}
		for _, sentence := range sentences(passage.Text) {
			add(sentence)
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
