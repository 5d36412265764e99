package page

import (
	"cmp"
	"slices"
	"strings"

	"graphsync/fact"
	"graphsync/internal/diff"
	"graphsync/internal/render"
	"graphsync/internal/result"
)

// row is a fact or a sentence as every page shows it. It opens its passages.
type row struct {
	// Change is empty for a fact that is shown as it is today.
	Change result.Action
	// Subject is left out where the list is about it.
	Subject, To            link
	Relationship, Property string
	// Words are the value or the sentence.
	Words []diff.Part
	// Tag warns that the fact is disputed, or is not the graph's.
	Tag string

	// The report stores each passage once. Before and After each name one, and the pieces of it to mark, as in "12 3 4".
	Before, After string

	// A served page has the words beside the fact, and the passages under it.
	Evidence *evidence
	Quotes   []quote
	More     *anchor
}

// link is an entity, and the place that tells most of it.
type link struct {
	result.Mention
	Href string
}

type anchor struct{ Text, Href string }

// evidence is the words that state a fact, and where they are.
type evidence struct{ Words, Source string }

// quote is a passage in which those words are marked.
type quote struct {
	// Class is shown too, as the word before the caption.
	Class, Caption, Href string
	Pieces               []piece
}

type piece struct {
	Text   string
	Marked bool
}

// row leaves out the subject if the list is about it. Href gives the address of any other entity.
func (f Fact) row(about identity, href func(result.Mention, identity) string) row {
	linkTo := func(m result.Mention, id identity) (l link) {
		if id != about {
			l.Href = href(m, id)
		}
		l.Type, l.Name = m.Type, fact.Clip(m.Name, maxLineChars)
		return l
	}
	r := row{Change: f.Change, Relationship: f.Relationship, Property: fact.Clip(f.Property, maxLineChars)}
	if f.from != about || f.Relationship+f.Property == "" {
		r.Subject = linkTo(f.Entity, f.from)
	}
	if f.Relationship != "" {
		r.To = linkTo(f.To, f.to)
	}
	if f.Property != "" {
		r.Words = words(f.Was, f.Value)
	}
	return r
}

func sentenceRow(s result.SentenceChange) row {
	none := &result.Citation{}
	return row{Change: s.Action, Words: words(cmp.Or(s.Before, none).Words, cmp.Or(s.After, none).Words)}
}

func words(was, is string) []diff.Part {
	if was == "" || is == "" {
		return []diff.Part{{Is: was + is}}
	}
	return diff.Words(was, is)
}

// sign tells the changes apart for those who cannot tell their colours apart.
func sign(change result.Action) string {
	return map[result.Action]string{result.Added: "+", result.Changed: "~", result.Withdrawn: "−"}[change]
}

func caption(c result.Citation) string {
	return fact.Clip(strings.TrimSuffix(render.Place(c.Document, c.Page)+", "+render.Lines(c.Lines), ", "), maxLineChars)
}

// markPieces cuts a text at some ranges of its bytes, which may overlap.
func markPieces(text string, marks [][2]int) (pieces []piece) {
	at := 0
	for _, mark := range slices.SortedFunc(slices.Values(marks), func(a, b [2]int) int { return a[0] - b[0] }) {
		if start := max(at, mark[0]); start < mark[1] {
			pieces, at = append(pieces, piece{text[at:start], false}, piece{text[start:mark[1]], true}), mark[1]
		}
	}
	if at < len(text) {
		pieces = append(pieces, piece{Text: text[at:]})
	}
	return pieces
}
