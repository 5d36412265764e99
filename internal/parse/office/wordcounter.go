package office

import (
	"strconv"
	"strings"
	"sync"

	"graphsync/internal/parse/prose"
)

// counter numbers the items of a document in their order.
type counter struct {
	lists map[string]*list
	// tallies and shown are keyed by the lists' definitions. Shown has those whose numbers are written.
	tallies map[string]*tally
	shown   map[string]bool
	reached map[listLevel]bool
}

type listLevel struct {
	list  *list
	depth int
}

// tally is the state of the lists that share a definition.
type tally struct {
	counts  [listDepths]int
	started [listDepths]bool
	// greatest is the greatest count of an ordinary item: one that is no heading, is not
	// nested, has a label such as "3." or "3)", and skips no count.
	greatest int
	// hasOthers says that some other item has a label.
	hasOthers bool
}

// item is a paragraph's place in a list. Label is its number, and box its bullet if that is a tick box.
type item struct {
	depth      int
	label, box string
}

// next counts a paragraph that has the given style and format.
func (c *counter) next(style string, f format) item {
	depth := min(max(f.number(listDepth), 0), listDepths-1)
	l := c.lists[f[listID]]
	if l == nil {
		return item{depth: depth}
	}
	for i, at := range l.levels {
		if f[listDepth] == "" && style != "" && at.style == style {
			depth = i
		}
	}
	if c.tallies[l.definition] == nil {
		c.tallies[l.definition] = &tally{}
	}
	t := c.tallies[l.definition]
	t.advance(l, depth, !c.reached[listLevel{l, depth}])
	c.reached[listLevel{l, depth}] = true
	label, count := t.label(l, depth), t.counts[depth]
	if f.number(headingLevel) == 0 && depth == 0 && strings.TrimRight(label, ".)") == strconv.Itoa(count) && count <= t.greatest+1 {
		t.greatest = max(t.greatest, count)
	} else if label != "" {
		t.hasOthers = true
	}
	if !c.shown[l.definition] {
		label = ""
	} else if strings.Count(l.levels[depth].pattern, "%") > 1 {
		return item{label: label} // A label such as 1.2 shows its own depth.
	}
	return item{depth, label, l.levels[depth].box}
}

// advance counts an item. First says that the list had none at this depth before.
func (t *tally) advance(l *list, depth int, first bool) {
	for i, at := range l.levels {
		start, restarts := l.starts[i]
		if !restarts {
			start = at.start
		}
		switch {
		case i > depth:
			t.started[i] = t.started[i] && depth >= at.restartBelow
		case !t.started[i], i == depth && first && restarts:
			t.counts[i], t.started[i] = start, true
		case i == depth:
			t.counts[i]++
		}
	}
}

func (t *tally) label(l *list, depth int) string {
	label := l.levels[depth].pattern
	for i, at := range l.levels[:depth+1] {
		format := at.format
		if l.levels[depth].digitsOnly && format != "decimalZero" {
			format = "decimal"
		}
		label = strings.ReplaceAll(label, "%"+strconv.Itoa(i+1), numeral(t.counts[i], format))
	}
	return strings.TrimSpace(label)
}

// citable returns the definitions of the lists whose numbers may be referred to, given the
// text without those numbers. The other lists keep none, so that a new item changes no other.
func citable(tallies map[string]*tally, text string) map[string]bool {
	least := sync.OnceValue(func() int { return prose.LeastMention(text) })
	found := map[string]bool{}
	for definition, t := range tallies {
		if t.hasOthers || t.greatest > 0 && least() <= t.greatest {
			found[definition] = true
		}
	}
	return found
}
