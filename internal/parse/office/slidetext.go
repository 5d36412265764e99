package office

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
)

// shapeText reads all the paragraphs within an element, without their bullets.
func (a *archive) shapeText(p *part, shape *node) string {
	var text strings.Builder
	var numbers autoNumbers
	for _, paragraph := range shape.all("p") {
		if line := a.drawnText(p, paragraph); line != "" {
			style := paragraph.child("pPr")
			text.WriteString(strings.TrimSpace(numbers.next(depthOf(style), ownBullet(style))+" "+line) + "\n\n")
		}
	}
	return strings.TrimSpace(text.String())
}

// drawnText reads one paragraph of a shape.
func (a *archive) drawnText(p *part, paragraph *node) string {
	var l line
	for _, n := range paragraph.children {
		style := n.child("rPr")
		m := marks{struck: cmp.Or(style.attribute("strike"), "noStrike") != "noStrike", shift: shiftOf(style)}
		if link := style.child("hlinkClick"); link != nil && link.attribute("action") == "" {
			address := p.address(link.attribute("r:id"))
			m.link = &address
		}
		switch {
		case n.name == "br":
			l.add("\n", marks{})
		case len(n.all("oMath")) > 0:
			l.add(equation(a.drawnRun).row(&node{children: n.all("oMath")}), marks{})
		default:
			l.add(a.drawnRun(n), m)
		}
	}
	return strings.TrimSpace(l.String())
}

func (a *archive) drawnRun(run *node) string {
	font := run.child("rPr", "latin").attribute("typeface")
	private := cmp.Or(run.child("rPr", "sym").attribute("typeface"), font)
	var text strings.Builder
	for _, t := range run.all("t") {
		text.Write(t.text)
	}
	return a.characters(text.String(), fonts{font, font, private})
}

// shiftOf reads a run's baseline, which is in percent or in thousandths of one.
func shiftOf(style *node) int {
	const leastShift = 5 // Converters nudge ordinary text by less.
	digits, isPercent := strings.CutSuffix(style.attribute("baseline"), "%")
	percent, _ := strconv.ParseFloat(digits, 64)
	if !isPercent {
		percent /= 1000
	}
	switch {
	case percent >= leastShift:
		return 1
	case percent <= -leastShift:
		return -1
	}
	return 0
}

func depthOf(style *node) int { return min(style.number("lvl"), listDepths-1) }

// bullet is what stands before a paragraph. The zero value says that it is inherited.
type bullet struct {
	none, dot bool
	// box is the dot, if that is a tick box.
	box string
	// scheme and start are those of an automatic number.
	scheme string
	start  int
}

func ownBullet(style *node) bullet {
	if number := style.child("buAutoNum"); number != nil {
		return bullet{scheme: fmt.Sprintf("%.30s", cmp.Or(number.attribute("type"), "arabicPeriod")), start: max(1, number.number("startAt"))}
	}
	if dot := style.child("buChar"); dot != nil {
		return bullet{dot: true, box: tickBullet(dot.attribute("char"), style.child("buFont").attribute("typeface"))}
	}
	return bullet{none: style.child("buNone") != nil}
}

// autoNumbers counts the paragraphs of one shape.
type autoNumbers [listDepths]struct {
	bullet bullet
	count  int
}

// next returns a paragraph's number or tick box, if it has one. Counting
// starts again after a paragraph that is less deep, or has another bullet.
func (n *autoNumbers) next(depth int, b bullet) string {
	clear(n[depth+1:])
	at := &n[depth]
	if at.count++; at.bullet != b {
		at.bullet, at.count = b, b.start
	}
	if b.scheme == "" {
		return b.box
	}
	format := "decimal"
	for prefix, name := range map[string]string{
		"alphaLc": "lowerLetter", "alphaUc": "upperLetter", "romanLc": "lowerRoman", "romanUc": "upperRoman", "circleNum": "decimalEnclosedCircle",
	} {
		if strings.HasPrefix(b.scheme, prefix) {
			format = name
		}
	}
	switch label := numeral(at.count, format); {
	case strings.HasSuffix(b.scheme, "ParenBoth"):
		return "(" + label + ")"
	case strings.HasSuffix(b.scheme, "ParenR"):
		return label + ")"
	case strings.HasSuffix(b.scheme, "Plain"):
		return label
	default:
		return label + "."
	}
}
