// Package split cuts a document into passages that an edit elsewhere leaves
// alone, so that their checkpoints stay good.
//
// The text is first cut into atoms: paragraphs, and pieces of those that do not
// fit. Each boundary between atoms has a strength, drawn from its kind and from
// the text that follows it. A stretch that does not fit is cut at its strongest
// boundary, and so on down; last, scraps join a neighbour. No cut depends on
// where the one before it fell, so a change does not ripple down the document.
package split

import (
	"unicode/utf8"

	"graphsync/fact"
)

// Version changes whenever the same text may give other spans or contexts.
const Version = "2"

// scrapShare sets what is not worth a model call of its own: less than one part
// in this many of the limit. Joining larger pieces too would fill passages
// better, but each join lets an edit reach one passage further.
const scrapShare = 12

// Spans returns the passages of a text in order. Each lies within one page, has
// no white space at its ends and at most maxChars runes; together they hold all
// that is not white space.
func Spans(text fact.Text, maxChars int) []fact.Span {
	maxChars = max(1, maxChars)
	var spans []fact.Span
	for i, page := range text.Pages {
		atoms := atomsOf(page.Text, maxChars)
		other := group(page.Text, atoms, maxChars)
		for first := 0; first < len(atoms); first = other[first] + 1 {
			spans = append(spans, fact.Span{Page: i, Start: atoms[first].start, End: atoms[other[first]].end})
		}
	}
	return spans
}

// group joins atoms into passages. For the first atom of each it returns the
// last, and for the last the first. Boundaries are settled from the weakest up,
// which a stack does in one pass.
func group(text string, atoms []atom, maxChars int) (other []int) {
	other = make([]int, len(atoms))
	from, to := make([]int, len(atoms)), make([]int, len(atoms))
	runes, at := 0, 0
	for i, a := range atoms {
		other[i] = i
		from[i] = runes + utf8.RuneCountInString(text[at:a.start])
		to[i] = from[i] + utf8.RuneCountInString(text[a.start:a.end])
		runes, at = to[i], a.end
	}
	settle := func(b int) {
		first, last := other[b-1], other[b]
		if to[last]-from[first] > maxChars {
			return
		}
		// A weaker boundary that still stands next to these two means that the
		// stretch around b did not fit, and b is where it was cut.
		strength := atoms[b].strength
		cut := first > 0 && atoms[first].strength < strength || last+1 < len(atoms) && atoms[last+1].strength < strength
		if !cut || min(to[b-1]-from[first], to[last]-from[b])*scrapShare < maxChars {
			other[first], other[last] = last, first
		}
	}
	var waiting []int
	for b := 1; b <= len(atoms); b++ {
		for n := len(waiting); n > 0 && (b == len(atoms) || atoms[waiting[n-1]].strength <= atoms[b].strength); n-- {
			settle(waiting[n-1])
			waiting = waiting[:n-1]
		}
		waiting = append(waiting, b)
	}
	return other
}
