package pandoc

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"strconv"
	"strings"

	"graphsync/internal/parse/prose"
)

const (
	listDepths = 10
	// outline stands for the list style that numbers the headings outside lists. No style's name has a space.
	outline = " outline"
)

// listStyle says how the items at each depth are numbered, and tallies those that the walk has met.
type listStyle struct {
	levels [listDepths]listLevel
	// latest is the last list in this style.
	latest counts
	// greatest is the greatest count of an ordinary item: one that is no heading, is not
	// nested, has a label such as "3." or "3)", and skips no count.
	greatest int
	// hasOthers says that some other item has a label, and shown that the labels are written.
	hasOthers, shown bool
}

type listLevel struct {
	// pattern is the label, with %1% to %10% for the counts at each depth. It is empty for a bullet.
	pattern, format string
	start           int
	// repeats goes on after z with aa and bb, not aa and ab.
	repeats bool
}

// counts holds a list's count at each depth that has had an item since the depth above did.
type counts map[int]int

// listItem is a place in a list.
type listItem struct {
	style  *listStyle
	counts counts
	depth  int
	// start is the count that the author gave the item, or "".
	start string
	// due says that the next paragraph is the item's first, which has the label.
	due, hasSublist bool
}

func (s *listStyle) readLevel(e xml.StartElement) {
	level, format := number(e, "level", listDepths), attribute(e, "num-format")
	var numbers []string
	for i := level - number(e, "display-levels", level); i < level && format != ""; i++ {
		numbers = append(numbers, "%"+strconv.Itoa(i+1)+"%")
	}
	pattern := cmp.Or(attribute(e, "num-list-format"), attribute(e, "num-prefix")+strings.Join(numbers, ".")+attribute(e, "num-suffix"))
	start, _ := strconv.Atoi(cmp.Or(attribute(e, "start-value"), "1"))
	s.levels[level-1] = listLevel{fmt.Sprintf("%.100s", pattern), format, start, attribute(e, "num-letter-sync") == "true"}
}

func (l listLevel) numeral(count int) string {
	const letters, longest = 26, 10
	switch {
	case l.format == "":
		return ""
	case l.repeats && strings.EqualFold(l.format, "a") && count > 0 && count <= letters*longest:
		return strings.Repeat(prose.Numeral(1+(count-1)%letters, l.format), 1+(count-1)/letters)
	case strings.HasPrefix(l.format, "01,"):
		return fmt.Sprintf("%02d", count)
	}
	return prose.Numeral(count, l.format)
}

// openList returns the place that a list's items share, given the item around the list, or nil.
func (o *odt) openList(e xml.StartElement, outer *listItem) *listItem {
	style, continues := o.listStyles[attribute(e, "style-name")], attribute(e, "continue-numbering") == "true"
	if outer != nil {
		list := &listItem{style: cmp.Or(style, outer.style), counts: outer.counts, depth: min(outer.depth+1, listDepths-1)}
		if outer.hasSublist && !continues {
			delete(list.counts, list.depth)
		}
		outer.due, outer.hasSublist = false, true
		return list
	}
	style = cmp.Or(style, &listStyle{})
	if earlier := o.lists[attribute(e, "continue-list")]; earlier != nil {
		style.latest = earlier
	} else if !continues || style.latest == nil {
		style.latest = counts{}
	}
	if id := attribute(e, "id"); id != "" {
		o.lists[id] = style.latest
	}
	return &listItem{style: style, counts: style.latest}
}

// isLabelled reports whether labels take the place of bullets at the item's depth.
func (it *listItem) isLabelled() bool {
	return it.style.shown && it.style.levels[it.depth].pattern != ""
}

// label counts a paragraph or a heading, and returns the number to write before it, or "".
func (o *odt) label(e xml.StartElement, it *listItem) string {
	isHeading := e.Name.Local == "h"
	if style := o.listStyles[outline]; it == nil && isHeading && style != nil && o.property(e, "list-style-name") != "none" {
		it = &listItem{style: style, counts: o.lists[outline], depth: number(e, "outline-level", listDepths) - 1, start: attribute(e, "start-value"), due: true}
	}
	if it == nil || !it.due || attribute(e, "is-list-header") == "true" {
		return ""
	}
	label, s := it.next(), it.style
	if count := it.counts[0]; !isHeading && it.depth == 0 && strings.TrimRight(label, ".)") == strconv.Itoa(count) && count <= s.greatest+1 {
		s.greatest = max(s.greatest, count)
	} else if label != "" {
		s.hasOthers = true
	}
	if !s.shown {
		return ""
	}
	return label
}

// next counts the item, and returns its label.
func (it *listItem) next() string {
	label, counts := it.style.levels[it.depth].pattern, it.counts
	for i, level := range it.style.levels {
		_, started := counts[i]
		switch {
		case i > it.depth:
			delete(counts, i)
		case i == it.depth && it.start != "":
			counts[i], _ = strconv.Atoi(it.start)
		case !started:
			counts[i] = level.start
		case i == it.depth:
			counts[i]++
		}
		label = strings.ReplaceAll(label, "%"+strconv.Itoa(i+1)+"%", level.numeral(counts[i]))
	}
	it.due = false
	return strings.TrimSpace(label)
}

// showCitable marks the styles whose numbers may be referred to, after a walk that wrote no
// number, and reports whether there are any. The others keep none, so that a new item changes no other.
func (o *odt) showCitable() (found bool) {
	least := prose.LeastMention(o.words.String())
	for _, s := range o.listStyles {
		s.shown, s.latest = s.hasOthers || least <= s.greatest, nil
		found = found || s.shown
	}
	return found
}
