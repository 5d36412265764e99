package page

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"graphsync/fact"
	"graphsync/internal/result"
)

// passage is stored once in the page, however many rows cite it. It is cut wherever one of them starts or ends a mark.
type passage struct {
	Caption string
	text    string
	cuts    []int
}

// Pieces returns the text between the cuts.
func (p *passage) Pieces() (pieces []string) {
	for i, end := range p.cuts[1:] {
		pieces = append(pieces, strings.ReplaceAll(p.text[p.cuts[i]:end], "\t", "    "))
	}
	return pieces
}

// rows makes the rows of one report.
type rows struct {
	Passages []*passage
	bySource map[string]int
	// targets holds the anchor of each entity that is drawn, or else of a document that changed it.
	targets map[identity]string
}

func newRows(r Report) rows {
	all := rows{bySource: map[string]int{}, targets: map[identity]string{}}
	for i, d := range slices.Backward(r.Documents) {
		for _, f := range d.Facts {
			all.cite(f.Before, f.After)
			if f.Relationship == "" {
				all.targets[f.from] = fmt.Sprint("document-", i)
			}
			for _, end := range f.ends() {
				all.targets[end] = cmp.Or(all.targets[end], fmt.Sprint("document-", i))
			}
		}
		for _, s := range d.Sentences {
			all.cite(s.Before, s.After)
		}
	}
	for i, d := range r.Documents {
		all.targets[identity{fact.PageLabel, d.ID}] = fmt.Sprint("document-", i)
	}
	for i, e := range r.Drawing.Entities {
		all.targets[e.identity] = fmt.Sprint("entity-", i)
		for _, f := range e.Facts {
			all.cite(f.Before, f.After)
		}
	}
	for _, p := range all.Passages {
		p.cuts = slices.Compact(slices.Sorted(slices.Values(p.cuts)))
	}
	return all
}

// passageKey has the length too, because what is masked in a passage can depend on its neighbours.
func passageKey(q *result.Citation) string { return q.SourceID + " " + fmt.Sprint(len(q.Passage)) }

func (r *rows) cite(quotes ...*result.Citation) {
	for _, q := range quotes {
		if q == nil {
			continue
		}
		if _, known := r.bySource[passageKey(q)]; !known {
			r.bySource[passageKey(q)] = len(r.Passages)
			r.Passages = append(r.Passages, &passage{caption(*q), q.Passage, []int{0, len(q.Passage)}})
		}
		p := r.Passages[r.bySource[passageKey(q)]]
		for _, mark := range q.Marks {
			p.cuts = append(p.cuts, mark[0], mark[1])
		}
	}
}

func (r rows) reference(q *result.Citation) string {
	if q == nil {
		return ""
	}
	at := r.bySource[passageKey(q)]
	numbers := []string{fmt.Sprint(at)}
	for _, mark := range q.Marks {
		cuts := r.Passages[at].cuts
		for piece, _ := slices.BinarySearch(cuts, mark[0]); cuts[piece] < mark[1]; piece++ {
			numbers = append(numbers, fmt.Sprint(piece))
		}
	}
	return strings.Join(numbers, " ")
}

// factRows leaves out the subject of the facts about one entity.
func (r rows) factRows(facts []Fact, about identity) (all []row) {
	anchor := func(_ result.Mention, id identity) string {
		if r.targets[id] == "" {
			return ""
		}
		return "#" + r.targets[id]
	}
	for _, f := range facts {
		each := f.row(about, anchor)
		each.Before, each.After = r.reference(f.Before), r.reference(f.After)
		all = append(all, each)
	}
	return all
}

// OfEntity returns the rows of a drawn entity.
func (r rows) OfEntity(e Entity) []row { return r.factRows(e.Facts, e.identity) }

// OfFacts returns those of a document's facts.
func (r rows) OfFacts(d Document) []row { return r.factRows(d.Facts, identity{fact.PageLabel, d.ID}) }

// OfSentences returns those of its sentences.
func (r rows) OfSentences(d Document) (all []row) {
	for _, s := range d.Sentences {
		each := sentenceRow(s)
		each.Before, each.After = r.reference(s.Before), r.reference(s.After)
		all = append(all, each)
	}
	return all
}
