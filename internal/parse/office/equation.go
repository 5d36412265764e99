package office

import (
	"cmp"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// equation writes Office Math on one line. It is the function that reads a run,
// which Word and PowerPoint each do in their own way.
type equation func(run *node) string

// row writes the children of an element, and keeps apart what would read as one: x² y is not x^2y.
func (e equation) row(parent *node) string {
	if parent == nil {
		return ""
	}
	var names, texts []string
	for _, n := range parent.children {
		if text := e.element(n); text != "" {
			names, texts = append(names, n.name), append(texts, text)
		}
	}
	var out strings.Builder
	for i, text := range texts {
		last, _ := utf8.DecodeLastRuneInString(out.String())
		var next rune
		if i+1 < len(texts) {
			next, _ = utf8.DecodeRuneInString(texts[i+1])
		}
		follows, precedes := i > 0 && isOperand(last), i+1 < len(texts) && isOperand(next)
		switch names[i] {
		case "f":
			if follows || precedes || last == '/' || last == '÷' {
				text = "(" + text + ")"
			}
		case "sSup", "sSub", "sSubSup", "rad", "limLow", "limUpp":
			if precedes && next != '(' {
				text += " "
			}
		case "nary", "func", "sPre":
			if follows {
				text = " " + text
			}
		case "oMath":
			if i > 0 {
				text = "; " + text
			}
		}
		out.WriteString(text)
	}
	return out.String()
}

func isOperand(r rune) bool {
	return !unicode.IsSpace(r) && !strings.ContainsRune("+-−±∓=≠≈≡<>≤≥→⇒×·⋅∙*,;.:", r)
}

func (e equation) element(n *node) string {
	part := func(name string) string { return e.row(n.child(name)) }
	setting := func(name, standard string) string {
		if value := n.child(n.name+"Pr", name); value != nil {
			return value.attribute("val")
		}
		return standard
	}
	scripts := func() string { return script("_", part("sub")) + script("^", part("sup")) }
	switch n.name {
	case "r":
		return strings.Map(upright, e(n))
	case "del", "moveFrom", "ctrlPr":
		return ""
	case "f":
		if setting("type", "") == "noBar" {
			return group(part("num")) + script("¦", part("den"))
		}
		return group(part("num")) + script("/", part("den"))
	case "sSup", "sSub", "sSubSup":
		if base := n.child("e"); cmp.Or(base.child("f"), base.child("sSup"), base.child("rad"), base.child("nary")) != nil {
			return group(part("e")) + scripts()
		}
		return part("e") + scripts()
	case "sPre":
		return scripts() + " " + part("e")
	case "limLow":
		return part("e") + script("_", part("lim"))
	case "limUpp":
		return part("e") + script("^", part("lim"))
	case "rad":
		if degree := part("deg"); degree != "" {
			return "root(" + degree + ", " + part("e") + ")"
		}
		return script("√", part("e"))
	case "nary":
		term := part("e")
		if strings.ContainsAny(term, "+-−±") {
			term = group(term)
		}
		return cmp.Or(setting("chr", ""), "∫") + scripts() + " " + term
	case "func":
		name, argument := part("fName"), part("e")
		if !isBracketed(argument) {
			argument = "(" + argument + ")"
		}
		return name + argument
	case "d":
		if inner := e.join(n, "e", fmt.Sprintf("%.1s", setting("sepChr", "|"))); inner != "" {
			return setting("begChr", "(") + inner + setting("endChr", ")")
		}
		return ""
	case "m":
		return "[" + e.join(n, "mr", "; ") + "]"
	case "mr":
		return e.join(n, "e", ", ")
	case "eqArr":
		return strings.ReplaceAll(e.join(n, "e", "; "), "&", "") // An ampersand only aligns the rows.
	case "acc":
		return group(part("e")) + setting("chr", "\u0302")
	case "bar":
		if setting("pos", "") == "top" {
			return group(part("e")) + "\u0305"
		}
		return group(part("e")) + "\u0332"
	case "groupChr":
		return setting("chr", "⏟") + group(part("e"))
	case "phant":
		if show := n.child("phantPr", "show"); show != nil && !show.on() {
			return ""
		}
	}
	return e.row(n)
}

func (e equation) join(parent *node, name, separator string) string {
	var texts []string
	for _, n := range parent.all(name) {
		texts = append(texts, e.element(n))
	}
	return strings.Join(texts, separator)
}

func script(mark, text string) string {
	if text == "" {
		return ""
	}
	return mark + group(text)
}

// group puts brackets around more than one character.
func group(text string) string {
	if utf8.RuneCountInString(text) <= 1 || isBracketed(text) {
		return text
	}
	return "(" + text + ")"
}

// isBracketed is true for (a+b), and false for (a)+(b).
func isBracketed(text string) bool {
	depth := 0
	for i, r := range text {
		switch r {
		case '(':
			depth++
		case ')':
			depth--
		}
		if depth <= 0 {
			return i > 0 && i == len(text)-1
		}
	}
	return false
}

// upright replaces the mathematical italics, in which PowerPoint saves every variable, by ordinary letters.
func upright(r rune) rune {
	if r == 'ℎ' || '𝐴' <= r && r <= '𝑧' || '𝛢' <= r && r <= '𝜛' {
		r, _ = utf8.DecodeRuneInString(norm.NFKC.String(string(r)))
	}
	return r
}
