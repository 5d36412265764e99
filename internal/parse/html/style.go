package html

import (
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"graphsync/internal/parse/symbol"
)

// style returns the value that an element's style attribute gives to one of the properties, in lower case.
func style(n *html.Node, properties ...string) string {
	// Each cell of a row looks at the row's style, so its length must have a bound.
	const maxStyle = 2048
	declarations := attribute(n, "style")
	return declared(declarations[max(0, len(declarations)-maxStyle):], properties...)
}

func declared(declarations string, properties ...string) (found string) {
	for declaration := range strings.SplitSeq(declarations, ";") {
		if name, value, ok := strings.Cut(declaration, ":"); ok && hasWord(name, properties...) {
			value, _, _ = strings.Cut(value, "!")
			found = strings.ToLower(strings.TrimSpace(value))
		}
	}
	return found
}

// mark is a way of setting text that changes what it says.
type mark int

const (
	unmarked mark = iota
	raised
	lowered
	struck
	linked
)

func isStruck(n *html.Node) bool {
	return n.DataAtom == atom.Del || n.DataAtom == atom.S || n.DataAtom == atom.Strike ||
		hasWord(style(n, "text-decoration", "text-decoration-line"), "line-through")
}

func isBold(n *html.Node) bool {
	return n.DataAtom == atom.B || n.DataAtom == atom.Strong || hasWord(style(n, "font-weight"), "bold", "700")
}

// shift tells whether an element's text is raised or lowered.
func shift(n *html.Node) mark {
	switch position := style(n, "vertical-align", "font-variant-position"); {
	case n.DataAtom == atom.Sup:
		return raised
	case n.DataAtom == atom.Sub:
		return lowered
	case isBlock(n) || n.DataAtom == atom.Img || n.DataAtom == atom.Svg || n.DataAtom == atom.Input:
		return unmarked // there the property only aligns a box
	case position == "super":
		return raised
	case position == "sub":
		return lowered
	}
	return unmarked
}

// fontOf returns the first font that an element names, or "" if it inherits its font.
func fontOf(n *html.Node) string {
	families := style(n, "font-family", "font")
	if families == "" && n.DataAtom == atom.Font {
		families = attribute(n, "face")
	}
	return firstFamily(families)
}

// inFont returns the characters that a font draws for a text.
func inFont(font, text string) string {
	if !symbol.IsFont(font) {
		return text
	}
	return strings.Map(func(r rune) rune {
		if r == '\u00a0' {
			return r // Word pads a bullet with these
		}
		return symbol.Character(font, r)
	}, text)
}

func firstFamily(families string) string {
	first, _, _ := strings.Cut(families, ",")
	return strings.ToLower(strings.Trim(first, `"' `))
}

// applyClasses copies what the page's own style sheets say of a class to the elements that have it,
// as far as it changes their meaning. Google Docs and Excel export all their formatting in this way.
func applyClasses(document *html.Node) {
	classes := map[string]string{}
	for n := range document.Descendants() {
		if n.DataAtom == atom.Style && n.FirstChild != nil {
			readSheet(n.FirstChild.Data, classes)
		}
	}
	if len(classes) == 0 {
		return
	}
	for n := range document.Descendants() {
		var declarations strings.Builder
		for class := range strings.FieldsSeq(attribute(n, "class")) {
			if declarations.Len() < 256 {
				declarations.WriteString(classes["."+class] + classes[n.Data+"."+class])
			}
		}
		if declarations.Len() > 0 {
			setAttribute(n, "style", declarations.String()+attribute(n, "style"))
		}
	}
}

// readSheet notes the rules for ".name" and "tag.name". Those within @media and the like hold only at times.
func readSheet(sheet string, classes map[string]string) {
	depth := 0
	for rule := range strings.SplitSeq(sheet, "}") {
		selectors, block, _ := strings.Cut(rule, "{")
		if depth += strings.Count(rule, "{"); depth == 1 {
			if meaning := meaningOf(block); meaning != "" {
				for selector := range strings.SplitSeq(selectors, ",") {
					for _, before := range []string{"*/", "<!--", ";"} {
						if i := strings.LastIndex(selector, before); i >= 0 {
							selector = selector[i+len(before):]
						}
					}
					classes[strings.TrimSpace(selector)] = meaning
				}
			}
		}
		depth = max(depth-1, 0)
	}
}

func meaningOf(block string) (declarations string) {
	if hasWord(declared(block, "text-decoration", "text-decoration-line"), "line-through") {
		declarations += "text-decoration:line-through;"
	}
	if hasWord(declared(block, "font-weight"), "bold", "700") {
		declarations += "font-weight:bold;"
	}
	if position := declared(block, "vertical-align"); position == "super" || position == "sub" {
		declarations += "vertical-align:" + position + ";"
	}
	if font := firstFamily(declared(block, "font-family")); symbol.IsFont(font) {
		declarations += "font-family:" + font + ";"
	}
	return declarations
}
