package purged

import (
	"fmt"
	"hash/maphash"
	"slices"
	"strings"
	"unicode/utf8"

	"graphsync/fact"
	"graphsync/internal/alike"
)

// Text is what purged documents said, while some version of them is still stored. It finds
// their words in values that other pipelines derived from them, which name no document.
type Text struct {
	index *Index
	seed  maphash.Seed
	// terms has a key for each word and each pair of words of the purged text. Its
	// value says that no document which stays has the term too.
	terms map[uint64]bool
	// entities holds the ids of those that the documents claimed.
	entities map[string]bool
	// kept holds the purged digests that a document which stays has too.
	kept map[string]bool
	// Surviving holds the facts that a version which stays claims too.
	Surviving Facts
}

// Facts is a set of entities and relationships.
type Facts map[[3]string]bool

// Add takes all that some passages claim.
func (f Facts) Add(passages []fact.Passage) {
	for _, p := range passages {
		for _, c := range p.Claims {
			f[[3]string{c.Entity}] = true
			for _, link := range c.Links {
				f[[3]string{c.Entity, link.Type, link.To}] = true
			}
		}
	}
}

// Has reports whether the set has a relationship from an entity or, given the zero Link, the entity.
func (f Facts) Has(entity string, link fact.Link) bool {
	return f[[3]string{entity, link.Type, link.To}]
}

// NewText returns a Text that so far knows only the digests.
func NewText(index *Index) *Text {
	return &Text{index: index, seed: maphash.MakeSeed(), terms: map[uint64]bool{}, entities: map[string]bool{}, kept: map[string]bool{}, Surviving: Facts{}}
}

func (t *Text) hash(term string) uint64 { return maphash.String(t.seed, term) }

func termsOf(text string) []string {
	words := alike.Words(text)
	return append(alike.Pairs(words), words...)
}

// Add takes the passages of a purged version. Call it before Discount.
func (t *Text) Add(passages []fact.Passage) {
	for _, p := range passages {
		for _, term := range termsOf(p.Text) {
			t.terms[t.hash(term)] = true
		}
		p.Uncorrect()
		for _, c := range p.Claims {
			t.entities[c.Entity] = true
		}
	}
}

// Discount takes the passages of a version that stays, whose words are therefore no secret.
func (t *Text) Discount(passages []fact.Passage) {
	t.Surviving.Add(passages)
	for _, p := range passages {
		for _, term := range termsOf(p.Text) {
			if hash := t.hash(term); t.terms[hash] {
				t.terms[hash] = false
			}
		}
	}
	for _, p := range pieces(passages) {
		if t.index.owners[p.digest] != "" {
			t.kept[p.digest] = true
		}
	}
}

// SharesPassage reports whether one of some passages is a purged one.
func (t *Text) SharesPassage(passages []fact.Passage) bool {
	return t.index.match(passages, nil).passages > 0
}

func (t *Text) has(term string) bool {
	_, found := t.terms[t.hash(term)]
	return found
}

func (t *Text) onlyPurged(term string) bool { return t.terms[t.hash(term)] }

// Mentions reports whether the purged text has a name.
func (t *Text) Mentions(name string) bool {
	terms := termsOf(name)
	return len(terms) > 0 && !slices.ContainsFunc(terms, func(term string) bool { return !t.has(term) })
}

// Quotes reports whether a text repeats a passage or a sentence that only the purged text has,
// or has a line of several words that mostly follow each other as they do only there.
func (t *Text) Quotes(text string) bool {
	const minPairs = 3
	for _, p := range piecesOf(text) {
		if p.telling() && t.index.owners[p.digest] != "" && !t.kept[p.digest] {
			return true
		}
	}
	for line := range strings.Lines(text) {
		pairs := alike.Pairs(alike.Words(line))
		if all := len(pairs); all >= minPairs && 2*len(slices.DeleteFunc(pairs, t.onlyPurged)) < all {
			return true
		}
	}
	return false
}

// Reveals reports whether a text has a word, or a pair of words, that only the purged text has.
func (t *Text) Reveals(text string) bool { return reveals(text, t.onlyPurged) }

func reveals(text string, secret func(term string) bool) bool {
	return slices.ContainsFunc(termsOf(text), func(term string) bool { return telling(term) && secret(term) })
}

// telling refuses short words, and pairs of them, which turn up in any text. In a script
// without spaces each character counts as a word, and a pair of them can be a name.
func telling(term string) bool {
	const minWord, minPair, unspacedPairBytes = 3, 8, 7
	letters := utf8.RuneCountInString(term)
	if !strings.Contains(term, " ") {
		return letters >= minWord
	}
	return letters >= minPair || letters == 3 && len(term) >= unspacedPairBytes
}

// Redact returns a property's value without the lines, or the items, that secret takes.
// It is nil if nothing is left.
func Redact(value any, secret func(text string) bool) (rest any, changed bool) {
	switch v := value.(type) {
	case string:
		lines := strings.Split(v, "\n")
		all := len(lines)
		if lines = slices.DeleteFunc(lines, secret); len(lines) == all {
			return value, false
		}
		if text := strings.Join(lines, "\n"); strings.TrimSpace(text) != "" {
			return text, true
		}
		return nil, true
	case []any:
		items := slices.DeleteFunc(slices.Clone(v), func(item any) bool {
			_, number := item.(float64) // a vector's numbers are no words
			return !number && secret(fmt.Sprint(item))
		})
		if len(items) > 0 || len(v) == 0 {
			return items, len(items) < len(v)
		}
		return nil, true
	}
	if secret(fmt.Sprint(value)) {
		return nil, true
	}
	return value, false
}

// RedactAdopted takes the purged words out of the adopted claims of a document's passages, in place,
// and returns how many values it changed. A backfill gives a value that it finds in no passage to every
// passage that names the entity. So only this document's own text can vouch for a word in it.
func (t *Text) RedactAdopted(passages []fact.Passage) (changed int) {
	if !slices.ContainsFunc(passages, fact.Passage.HasAdopted) {
		return 0
	}
	own := map[string]bool{}
	for _, p := range passages {
		for _, term := range termsOf(p.Text) {
			own[term] = true
		}
	}
	unfounded := func(line string) bool {
		return reveals(line, func(term string) bool { return t.has(term) && !own[term] })
	}
	for i := range passages {
		p, before := &passages[i], changed
		p.Uncorrect() // the words must also leave what a correction hides; publishing corrects it again
		for _, c := range p.Claims {
			secret := t.Quotes
			if c.Origin == "" {
				continue
			}
			if t.entities[c.Entity] || t.Mentions(c.Name) {
				secret = func(line string) bool { return unfounded(line) || t.Quotes(line) }
			}
			changed += redactValues(c.Values, secret)
			for _, link := range c.Links {
				changed += redactValues(link.Values, secret)
			}
		}
		if changed > before && p.Adopted != nil {
			p.Adopted = new(fact.ReplyOf(p.Claims))
		}
	}
	return changed
}

func redactValues(values fact.Values, secret func(string) bool) (changed int) {
	for property, value := range values {
		rest, redacted := Redact(value.Native(), secret)
		if !redacted {
			continue
		}
		if values[property], changed = fact.ValueOf(rest), changed+1; rest == nil {
			delete(values, property)
		}
	}
	return changed
}
