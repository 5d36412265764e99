package office

import (
	"cmp"
	"strconv"
	"strings"
)

// format holds the properties of a style, a paragraph or a run that bear on
// meaning. An empty one is inherited.
type format [properties]string

const (
	isHidden = iota
	isStruck
	isStruckTwice
	isBold
	isComplexBold
	isRightToLeft
	alignment
	position
	asciiFont
	latinFont
	listID
	listDepth
	headingLevel
	// setsOffRow and setsOffColumn say that a table style gives the first row or column a look of its own.
	setsOffRow
	setsOffColumn
	properties
)

func (f format) on(property int) bool { return f[property] == "true" }

func (f format) number(property int) int {
	value, _ := strconv.Atoi(f[property])
	return value
}

func (f format) over(base format) format {
	for i := range f {
		f[i] = cmp.Or(f[i], base[i])
	}
	return f
}

func (f format) bold() bool {
	return f.on(isBold) || f.on(isRightToLeft) && f.on(isComplexBold)
}

func (f format) fonts() fonts {
	private := f[asciiFont]
	if symbolsOf(private) == nil {
		private = f[latinFont]
	}
	// Right-to-left text is drawn in a font of its own, digits and punctuation included.
	if f.on(isRightToLeft) {
		return fonts{private: private}
	}
	return fonts{f[asciiFont], f[latinFont], private}
}

func (f format) marks(link *string) marks {
	// Converters nudge ordinary text by less than this many half points.
	const leastShift = 4
	m := marks{struck: f.on(isStruck) || f.on(isStruckTwice), link: link}
	switch {
	case f[alignment] == "superscript", f[alignment] != "subscript" && f.number(position) >= leastShift:
		m.shift = 1
	case f[alignment] == "subscript", f.number(position) <= -leastShift:
		m.shift = -1
	}
	return m
}

// ownFormat reads what a style, a paragraph or a run says itself.
func ownFormat(n *node) format {
	var f format
	set := func(property int, value string) { f[property] = value[:min(len(value), 64)] }
	// A run of an equation has two sets of properties.
	for _, group := range n.children {
		if group.name != "rPr" {
			continue
		}
		for _, p := range group.children {
			if property, ok := switchNamed(p.name); ok {
				set(property, strconv.FormatBool(p.on()))
			}
			switch p.name {
			case "vertAlign":
				set(alignment, p.attribute("val"))
			case "position":
				set(position, p.attribute("val"))
			case "rFonts":
				set(asciiFont, cmp.Or(p.attribute("asciiTheme"), p.attribute("ascii")))
				set(latinFont, cmp.Or(p.attribute("hAnsiTheme"), p.attribute("hAnsi")))
			}
		}
	}
	set(listID, n.child("pPr", "numPr", "numId").attribute("val"))
	set(listDepth, n.child("pPr", "numPr", "ilvl").attribute("val"))
	set(headingLevel, ownHeadingLevel(n))
	return f
}

func switchNamed(name string) (property int, ok bool) {
	switch name {
	case "vanish":
		return isHidden, true
	case "strike":
		return isStruck, true
	case "dstrike":
		return isStruckTwice, true
	case "b":
		return isBold, true
	case "bCs":
		return isComplexBold, true
	case "rtl":
		return isRightToLeft, true
	}
	return 0, false
}

// ownHeadingLevel goes by a style's name, which unlike its id is English in every language.
func ownHeadingLevel(n *node) string {
	const bodyText = 9
	if outline := n.child("pPr", "outlineLvl"); outline != nil {
		return strconv.Itoa((min(outline.number("val"), bodyText) + 1) % (bodyText + 1))
	}
	name := strings.ToLower(n.child("name").attribute("val"))
	if name == "title" {
		return "1"
	}
	if digits, ok := strings.CutPrefix(name, "heading "); ok {
		return digits
	}
	return ""
}

// styles holds each style's format, with all that it inherits.
type styles struct {
	byID map[string]format
	// normal is the id of the style of a paragraph that names none.
	normal   string
	defaults format
}

func (a *archive) readStyles() (styles, error) {
	s := styles{byID: map[string]format{}}
	own, basedOn := map[string]format{}, map[string]string{}
	root, err := a.parseRelated("styles", takeEach("style", func(n *node) error {
		id, f := n.attribute("styleId"), ownFormat(n)
		for _, region := range n.all("tblStylePr") {
			switch region.attribute("type") {
			case "firstRow":
				f[setsOffRow] = "true"
			case "firstCol":
				f[setsOffColumn] = strconv.FormatBool(ownFormat(region).bold())
			}
		}
		if n.attribute("type") == "paragraph" && n.flag("default") {
			s.normal = id
		}
		own[id], basedOn[id] = f, n.child("basedOn").attribute("val")
		return a.hold(2*properties*stringBytes + len(id) + len(basedOn[id]))
	}))
	if defaults := root.child("docDefaults", "rPrDefault"); defaults != nil {
		s.defaults = ownFormat(defaults)
	}
	delete(own, "")
	for id, f := range own {
		const longest = 16 // styles can form a loop
		for base, i := basedOn[id], 0; base != "" && i < longest; base, i = basedOn[base], i+1 {
			f = f.over(own[base])
		}
		s.byID[id] = f
	}
	return s, err
}

func (s styles) paragraphStyle(p *node) string {
	return cmp.Or(p.child("pPr", "pStyle").attribute("val"), s.normal)
}

func (s styles) paragraph(p *node) format {
	return ownFormat(p).over(s.byID[s.paragraphStyle(p)]).over(s.defaults)
}

func (s styles) run(r *node, paragraph format) format {
	return ownFormat(r).over(s.byID[r.child("rPr", "rStyle").attribute("val")]).over(paragraph)
}
