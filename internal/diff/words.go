// Package diff finds the words in which two texts differ, and the sentences in which two versions of a document do.
package diff

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/aymanbagabas/go-udiff/lcs"

	"graphsync/fact"
)

// hunk says that before[Start:End] became after[ReplStart:ReplEnd].
type hunk = lcs.Diff

// hunks compares two lists. The library gives up after 100 differences, so it
// gets only the items that both lists have. All others are certain to differ.
func hunks(before, after []string) (all []hunk) {
	oldItems, oldPlaces := alsoIn(before, after)
	newItems, newPlaces := alsoIn(after, before)
	var next hunk
	keep := func(o, n int) {
		if next.End, next.ReplEnd = o, n; next.Start < o || next.ReplStart < n {
			all = append(all, next)
		}
		next = hunk{Start: o + 1, ReplStart: n + 1}
	}
	o, n := 0, 0
	for _, d := range append(lcs.DiffLines(oldItems, newItems), hunk{Start: len(oldItems)}) {
		for ; o < d.Start; o, n = o+1, n+1 {
			keep(oldPlaces[o], newPlaces[n])
		}
		o, n = d.End, d.ReplEnd
	}
	keep(len(before), len(after))
	return all
}

// alsoIn returns those of these that are among those, and their places.
func alsoIn(these, those []string) (items []string, places []int) {
	has := make(map[string]bool, len(those))
	for _, item := range those {
		has[item] = true
	}
	for i, item := range these {
		if has[item] {
			items, places = append(items, item), append(places, i)
		}
	}
	return items, places
}

// word matches a word or one other character, with the white space after it. A long word is taken in
// parts, so that the end of a digest can be shown. In a script without spaces each character is a word.
var word = sync.OnceValue(func() *regexp.Regexp {
	const letter = `[^\PL\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]`
	return regexp.MustCompile(`(?s)\s*(?:(?:` + letter + `|[\pN\pM]){1,24}|.\pM*)\s*`)
})

// Part is a stretch of two texts. Was and Is differ in more than white space only if Differs.
type Part struct {
	Was, Is string
	Differs bool
}

// Words cuts two texts into the stretches that they share and those in which they differ.
func Words(was, is string) (parts []Part) {
	before, after := word().FindAllString(was, -1), word().FindAllString(is, -1)
	add := func(old, now []string, differs bool) {
		if len(old)+len(now) > 0 {
			parts = append(parts, Part{strings.Join(old, ""), strings.Join(now, ""), differs})
		}
	}
	o, n := 0, 0
	for _, h := range hunks(trimmed(before), trimmed(after)) {
		add(before[o:h.Start], after[n:h.ReplStart], false)
		add(before[h.Start:h.End], after[h.ReplStart:h.ReplEnd], true)
		o, n = h.End, h.ReplEnd
	}
	add(before[o:], after[n:], false)
	return parts
}

func trimmed(words []string) []string {
	words = slices.Clone(words)
	for i, w := range words {
		words[i] = strings.TrimSpace(w)
	}
	return words
}

// Values returns two values for a person to compare. Long ones keep only what differs, with a few words on either side.
func Values(was, is fact.Value) (old, now string) {
	if was.Brief() == string(was) && is.Brief() == string(is) {
		return string(was), string(is)
	}
	const margin = 4
	parts := Words(string(was), string(is))
	for i, p := range parts {
		words := word().FindAllString(p.Is, -1)
		lead, tail := margin, margin
		if i == 0 {
			lead = 1 // the opening quote or bracket
		}
		if i == len(parts)-1 {
			tail = 1
		}
		if !p.Differs && p.Was == p.Is && len(words) > lead+tail+margin {
			p.Is = strings.Join(words[:lead], "") + "…" + strings.Join(words[len(words)-tail:], "")
			p.Was = p.Is
		}
		old, now = old+p.Was, now+p.Is
	}
	return old, now
}

// BriefValues is Values for one short line, which has at least the first difference.
func BriefValues(was, is fact.Value) (old, now string) {
	const width = 240
	old, now = Values(was, is)
	return fact.Clip(old, width), fact.Clip(now, width)
}
