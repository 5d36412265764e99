package split

import (
	"slices"
	"sort"
	"strings"

	"graphsync/fact"
)

// Sections says which headings stand above each offset of a text.
type Sections []section

// section lasts until the next one starts.
type section struct {
	start int
	above []string
}

// SectionsOf reads a whole page. The line of a heading stands under the headings that enclose it, and not under itself.
func SectionsOf(page string, format fact.Format) Sections {
	return sectionsOf(nil, outlineOf(page, format).headings)
}

func sectionsOf(above, headings []heading) (all Sections) {
	add := func(start int) {
		s := section{start: start}
		for _, h := range above {
			s.above = append(s.above, h.text)
		}
		all = append(all, s)
	}
	add(0)
	for _, h := range headings {
		above = outside(above, h)
		add(h.start)
		above = append(above, h)
		add(h.end)
	}
	return all
}

// Above returns the headings above an offset, the outermost first.
func (s Sections) Above(offset int) []string {
	return s[sort.Search(len(s), func(i int) bool { return s[i].start > offset })-1].above
}

// SectionsWithin reads a passage without its page. A context has no levels, so a heading in the passage may or
// may not end the sections that the passage starts in. Sure takes it to end them all, and possible as few as it can.
func SectionsWithin(p fact.Passage, format fact.Format) (sure, possible Sections) {
	from := 0
	if p.Context.InCode {
		from = endOfCode(p)
	}
	own := outlineOf(p.Text[from:], format).headings
	for i := range own {
		own[i].start, own[i].end = own[i].start+from, own[i].end+from
	}
	// No heading has a level below this one, in any format.
	const lowest = 7
	var deepest, highest []heading
	for i, text := range p.Context.Headings {
		deepest, highest = append(deepest, heading{level: lowest, text: text}), append(highest, heading{level: i + 1, text: text})
	}
	if format != fact.Plain {
		return sectionsOf(deepest, own), sectionsOf(highest, own)
	}
	// In plain text the level of an underline depends on the whole page, so the passage's own levels are unknown too.
	ending, nested := slices.Clone(own), slices.Clone(own)
	for i := range own {
		ending[i].level, nested[i].level = 1, min(len(highest)+1+i, 2*lowest)
	}
	return sectionsOf(deepest, ending), sectionsOf(highest, nested)
}

// endOfCode returns the offset after the code block or the front matter that a passage starts in.
func endOfCode(p fact.Passage) (end int) {
	for raw := range strings.Lines(p.Text) {
		end += len(raw)
		line := strings.TrimSpace(raw)
		if line != "" && fenceMark(line) == line || len(p.Context.Headings) == 0 && (line == "---" || line == "+++") {
			break
		}
	}
	return end
}
