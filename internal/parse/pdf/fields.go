package pdf

import (
	"cmp"
	"math"
	"slices"
	"strings"
)

// field is a filled field or a tick box of a form.
type field struct {
	name, value string
	isBox       bool
	box
}

// word is a word of the page, with where it stands.
type word struct {
	span
	box
}

// placeFields adds the value of each field to the words that label it. It returns
// a line, with the field's own name, for each that has no words near it.
func (t *textLayer) placeFields(all []drawn) (loose []line) {
	if len(t.fields) == 0 {
		return nil
	}
	turns := t.upright()
	var words []word
	for _, d := range all {
		for _, s := range d.words {
			if d.turns == turns && len(words) < maxLabelWords {
				words = append(words, word{s, t.at(s.start, turns).union(t.at(s.end-1, turns))})
			}
		}
	}
	fields := slices.Clone(t.fields)
	for i := range fields {
		fields[i].box = fields[i].turned(turns)
	}
	slices.SortStableFunc(fields, func(a, b field) int { return cmp.Compare(a.left, b.left) })
	t.before, t.after = map[int]string{}, map[int]string{}
	for i, f := range fields {
		if f.value == "" {
			continue
		}
		left, right, stacked := neighbours(f, words)
		// Words belong to the first field after them, even if that is empty.
		shared := left >= 0 && slices.ContainsFunc(fields[:i], func(other field) bool { return other.beside(f.box) && other.left >= words[left].right-2 })
		named := strings.TrimPrefix(strings.TrimSuffix(f.name, ":")+": "+f.value, ": ")
		switch {
		case f.isBox && right >= 0 && (left < 0 || words[right].distance(f.box) < 2*words[left].distance(f.box)):
			t.before[words[right].start] += f.value + " "
		case left >= 0 && !shared:
			t.after[words[left].end-1] += " " + f.value
		case stacked >= 0:
			t.after[words[stacked].end-1] += " " + f.value
		case left >= 0:
			t.after[words[left].end-1] += "; " + named
		default:
			loose = append(loose, line{text: named, box: f.box, apart: true})
		}
	}
	return loose
}

// maxLabelWords bounds the search for labels. No form has this many words on a page.
const maxLabelWords = 20_000

// neighbours returns the nearest word on each side of a field, and the last word of
// the label just above or below it. Each is -1 if there is none.
func neighbours(f field, words []word) (left, right, stacked int) {
	left, right, stacked = -1, -1, -1
	nearest := math.Inf(1)
	for i, w := range words {
		switch gap := w.distance(f.box); {
		case w.beside(f.box) && w.left < f.left:
			if left < 0 || w.left > words[left].left {
				left = i
			}
		case w.beside(f.box):
			if gap < 3*w.height() && (right < 0 || w.left < words[right].left) {
				right = i
			}
		case w.inLineWith(f.box) && gap < w.height() && gap < nearest:
			stacked, nearest = i, gap
		}
	}
	for stacked >= 0 && stacked+1 < len(words) && words[stacked+1].beside(words[stacked].box) &&
		words[stacked+1].distance(words[stacked].box) < minGap*words[stacked].height() {
		stacked++
	}
	return left, right, stacked
}
