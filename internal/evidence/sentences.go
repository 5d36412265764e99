package evidence

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// wrapping says which line breaks are taken to lie within a sentence.
type wrapping int

const (
	surelyWrapped wrapping = iota
	perhapsWrapped
)

// The patterns with Unicode classes are slow to compile, and most commands never need them.
var (
	listItem = regexp.MustCompile(`^\s*(?:[-*+•]|\d+[.)])\s`)
	// ownLine matches a blank line, a heading, a fence, a rule, and a field such as "born: 1985".
	ownLine = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile("^\\s*(?:$|#|```|~~~|---|===|[\\pL\\pN_-]+:(?:\\s|$))")
	})
	// tableRow matches a row as Markdown, the PDF reader and the other readers write it.
	tableRow    = regexp.MustCompile(`^\s*\||\S\t|^[^:;.]+: .*; [^:;.]+: `)
	sentenceEnd = regexp.MustCompile(`[.!?]["'”’)*_]*\s+|[。！？]`)
	// beforeName and inSentence match a text that ends in an abbreviation or in the number of an item.
	beforeName = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?:^|[^\pL\pN])(?:\p{Lu}|Dr|Mr|Mrs|Ms|Prof|St|No|vs|e\.g|i\.e)$|^\s*\d+$`)
	})
	inSentence = regexp.MustCompile(`\b(?:Ltd|Inc|Co|Corp|Jr|Sr|etc|al|approx)$`)
)

// isTableRow spares most lines the pattern, which is slow because it is not anchored.
func isTableRow(line string) bool {
	return strings.ContainsAny(line, "|\t;") && tableRow.MatchString(line)
}

// Sentences cuts a text into its sentences, list items, table rows and fields.
func Sentences(text string) []Range { return sentences(text, perhapsWrapped, nil) }

// sentences cuts a text into sentences, list items, table rows and fields, which
// together cover it. It never cuts within one of the ranges in whole.
func sentences(text string, w wrapping, whole []Range) []Range {
	var found []Range
	start := 0
	cut := func(at int) {
		if at > start && !slices.ContainsFunc(whole, func(r Range) bool { return r.Start < at && at < r.End }) {
			found, start = append(found, Range{start, at}), at
		}
	}
	at, previous := 0, ""
	for line := range strings.Lines(text) {
		if !w.continues(previous, line) {
			cut(at)
		}
		if !isTableRow(line) {
			for _, end := range sentenceEnd.FindAllStringIndex(line, -1) {
				if !abbreviated(line[:end[0]+1], text[at+end[1]:]) {
					cut(at + end[1])
				}
			}
		}
		at, previous = at+len(line), line
	}
	cut(len(text))
	return found
}

func abbreviated(before, after string) bool {
	const longest = 12
	before, dotted := strings.CutSuffix(before, ".")
	before = before[max(0, len(before)-longest):]
	return dotted && (beforeName().MatchString(before) || inSentence.MatchString(before) && startsLower(after))
}

// continues reports whether a line goes on with the sentence of the line before.
// Lines that have no full stops may each be a record of their own.
func (w wrapping) continues(previous, line string) bool {
	const narrowest, usual = 40, 60 // widths at which text is wrapped
	if listItem.MatchString(line) || ownLine().MatchString(line) || isTableRow(line) ||
		ownLine().MatchString(previous) || isTableRow(previous) {
		return false
	}
	words, width := strings.Fields(previous), utf8.RuneCountInString(previous)
	if w == surelyWrapped {
		return width >= narrowest && startsLower(line)
	}
	return width >= usual || startsLower(line) || len(words) > 0 && startsLower(words[len(words)-1])
}

func startsLower(text string) bool {
	first, _ := utf8.DecodeRuneInString(strings.TrimSpace(text))
	return unicode.IsLower(first)
}

// leadIn returns the sentence that introduces the list item all[i]: the item
// that it is nested in, or a sentence that ends in a colon.
func leadIn(text string, all []Range, i int) (Range, bool) {
	indent := func(s string) int { return len(s) - len(strings.TrimLeft(s, " \t")) }
	item := text[all[i].Start:all[i].End]
	if !listItem.MatchString(item) {
		return Range{}, false
	}
	for _, r := range slices.Backward(all[:i]) {
		switch s := text[r.Start:r.End]; {
		case strings.TrimSpace(s) == "":
		case !listItem.MatchString(s):
			return r, strings.HasSuffix(strings.TrimRight(s, " *\n"), ":")
		case indent(s) < indent(item):
			return r, true
		}
	}
	return Range{}, false
}
