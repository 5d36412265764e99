package office

import (
	"cmp"
	"fmt"
	"strings"
)

const listDepths = 9

// level says how the items at one depth of a list are numbered.
type level struct {
	// pattern is the label, with %1 to %9 for the counts at each depth.
	pattern, format string
	// style is the paragraph style that puts a paragraph at this depth.
	style string
	// box is the bullet, if that is a tick box.
	box   string
	start int
	// restartBelow is the depth from which on items no longer restart this level.
	restartBelow int
	// digitsOnly writes the counts of all depths in digits, as in 1.1 under Article I.
	digitsOnly bool
}

// list is what a paragraph's numId names. Lists of the same definition share
// their counts, which is how Word continues a list.
type list struct {
	definition string
	levels     [listDepths]*level
	// starts holds the counts at which the list restarts when it first reaches a depth.
	starts map[int]int
}

func readLevel(n *node, depth int) *level {
	l := &level{
		pattern: fmt.Sprintf("%.100s", n.child("lvlText").attribute("val")), style: n.child("pStyle").attribute("val"),
		start: n.child("start").number("val"), restartBelow: depth, digitsOnly: n.child("isLgl").on(),
	}
	for _, f := range n.all("numFmt") {
		// A custom format is given by example, as in "001, 002, 003, ...".
		example, _, _ := strings.Cut(f.attribute("format"), ",")
		l.format = cmp.Or(example, f.attribute("val"))
	}
	if restart := n.child("lvlRestart"); restart != nil {
		l.restartBelow = min(restart.number("val"), depth)
	}
	if l.format == "bullet" {
		l.pattern, l.box = "", tickBullet(l.pattern, n.child("rPr", "rFonts").attribute("ascii"))
	}
	return l
}

// readLists takes each definition as it comes, since pasting leaves thousands in a document.
func (a *archive) readLists() (map[string]*list, error) {
	lists, definitions := map[string]*list{}, map[string]*list{}
	// A definition may only name a list style, whose levels stand in another definition.
	styleOf, definitionOf := map[string]string{}, map[string]string{}
	_, err := a.parseRelated("numbering", func(ancestors []*node, n *node) (bool, error) {
		if len(ancestors) > 1 {
			return false, nil
		}
		l, levels := &list{definition: n.child("abstractNumId").attribute("val"), starts: map[int]int{}}, n.all("lvl")
		for _, lvl := range levels {
			if depth := lvl.number("ilvl"); depth < listDepths {
				l.levels[depth] = readLevel(lvl, depth)
			}
		}
		for _, override := range n.all("lvlOverride") {
			if start := override.child("startOverride"); start != nil {
				l.starts[min(override.number("ilvl"), listDepths)] = start.number("val")
			}
		}
		if id := n.attribute("abstractNumId"); n.name == "abstractNum" {
			definitions[id], styleOf[id] = l, n.child("numStyleLink").attribute("val")
			definitionOf[n.child("styleLink").attribute("val")] = id
		} else if n.name == "num" {
			lists[n.attribute("numId")] = l
		}
		// Most of the element is indents and fonts, which are not kept.
		return true, a.hold(listDepths*elementBytes + n.size/textCopies)
	})
	for _, l := range lists {
		if style := styleOf[l.definition]; style != "" {
			l.definition = definitionOf[style]
		}
		for depth, own := range l.levels {
			if definition := definitions[l.definition]; definition != nil {
				own = cmp.Or(own, definition.levels[depth])
			}
			l.levels[depth] = cmp.Or(own, &level{restartBelow: depth})
		}
	}
	return lists, err
}
