package html

import (
	"cmp"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"graphsync/internal/parse/prose"
)

// maxEquationDepth bounds the copying of an equation's text. Deeper parts are only their characters.
const maxEquationDepth = 40

// isEquation reports whether an element holds one equation. KaTeX, MathJax and MediaWiki put
// several forms of it in there, of which the drawn one reads as nonsense.
func isEquation(n *html.Node) bool {
	return n.DataAtom == atom.Math || n.Data == "mjx-container" || isTeXScript(n) ||
		hasWord(attribute(n, "class"), "katex", "mwe-math-element") || isMathJaxOutput(n)
}

func isTeXScript(n *html.Node) bool {
	return n.DataAtom == atom.Script && strings.HasPrefix(attribute(n, "type"), "math/tex")
}

func isMathJaxOutput(n *html.Node) bool {
	return hasWord(attribute(n, "class"), "mathjax", "mathjax_display", "mathjax_chtml", "mathjax_svg", "mathjax_svg_display", "mjxc-display", "mjx-chtml") &&
		(strings.HasPrefix(attribute(n, "id"), "MathJax-") || n.FirstChild != nil && strings.HasPrefix(attribute(n.FirstChild, "id"), "MathJax-"))
}

// equation returns the author's TeX between dollar signs, or else the MathML on one line.
// It returns false if the element has neither.
func equation(n *html.Node) (string, bool) {
	if isMathJaxOutput(n) && n.NextSibling != nil && isTeXScript(n.NextSibling) {
		return "", true // MathJax 2 keeps the source in the script that follows
	}
	tex, math := attribute(n, "alttext"), n
	if isTeXScript(n) {
		tex = textOf(n)
	}
	for part := range n.Descendants() {
		if part.DataAtom == atom.Math && math.DataAtom != atom.Math {
			math = part
		}
		if part.DataAtom == atom.Annotation && hasWord(attribute(part, "encoding"), "application/x-tex", "tex", "latex") {
			tex = cmp.Or(tex, textOf(part))
		}
		tex = cmp.Or(tex, attribute(part, "alttext"), attribute(part, "data-latex"), attribute(part, "alt"))
	}
	if inner, ok := strings.CutPrefix(prose.Line(tex), `{\displaystyle `); ok {
		tex = strings.TrimSuffix(inner, "}")
	}
	if tex = prose.Line(tex); tex != "" {
		return "$" + tex + "$", true
	}
	if math.DataAtom != atom.Math {
		return "", false
	}
	return linear(math, 0), true
}

// linear writes MathML as a calculator takes it.
func linear(n *html.Node, depth int) string {
	if n.Data == "mphantom" {
		return ""
	}
	if depth == maxEquationDepth || hasWord(n.Data, "mi", "mn", "mo", "ms", "mtext") {
		// MathML has invisible characters for a product, for a function's argument, and for the sum in 1½.
		return strings.NewReplacer("\u2061", " ", "\u2062", "", "\u2063", ",", "\u2064", "+").Replace(textOf(n))
	}
	var parts []string
	for child := range n.ChildNodes() {
		if child.Type == html.ElementNode && !invisible(child) {
			parts = append(parts, linear(child, depth+1))
		} else if child.Type == html.TextNode && strings.TrimSpace(child.Data) != "" {
			parts = append(parts, child.Data)
		}
	}
	part := func(i int) string {
		if i >= len(parts) {
			return ""
		}
		return operand(parts[i])
	}
	switch n.Data {
	case "mfrac":
		if strings.HasPrefix(attribute(n, "linethickness"), "0") && !strings.Contains(attribute(n, "linethickness"), ".") {
			return part(0) + " choose " + part(1)
		}
		return part(0) + "/" + part(1)
	case "msup", "mover":
		return part(0) + "^" + part(1)
	case "msub", "munder":
		return part(0) + "_" + part(1)
	case "msubsup", "munderover":
		return part(0) + "_" + part(1) + "^" + part(2)
	case "msqrt":
		return "√(" + row(parts) + ")"
	case "mroot":
		return part(0) + "^(1/" + part(1) + ")"
	case "mfenced":
		return cmp.Or(attribute(n, "open"), "(") + strings.Join(parts, ", ") + cmp.Or(attribute(n, "close"), ")")
	case "mtable":
		return "[" + strings.Join(parts, "; ") + "]"
	case "mtr", "mlabeledtr", "mmultiscripts":
		return strings.Join(parts, ", ")
	case "menclose":
		if strings.Contains(attribute(n, "notation"), "strike") {
			return prose.Struck(row(parts))
		}
	}
	return row(parts)
}

// row keeps a fraction or a script apart from its neighbours, so that x² y does not read as x to the 2y.
func row(parts []string) string {
	var out strings.Builder
	previous := ""
	for _, part := range parts {
		if part == "" {
			continue
		}
		last, _ := utf8.DecodeLastRuneInString(previous)
		first, _ := utf8.DecodeRuneInString(part)
		if inWord(last) && inWord(first) && (strings.ContainsAny(previous, "^_/") || strings.Contains(part, "/")) {
			out.WriteByte(' ')
		}
		out.WriteString(part)
		previous = part
	}
	return out.String()
}

// operand puts brackets around all but one number, one letter or one sign.
func operand(text string) string {
	text = prose.Line(text)
	if utf8.RuneCountInString(text) <= 1 || strings.Trim(text, "0123456789.") == "" {
		return text
	}
	return "(" + text + ")"
}

func inWord(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
