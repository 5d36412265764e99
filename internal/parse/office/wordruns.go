package office

import (
	"cmp"
	"strconv"
	"strings"

	"graphsync/internal/parse/prose"
)

// runs is the text of a paragraph so far.
type runs struct {
	text []byte
	// instruction and result belong to the open field: what it is told to show,
	// and where in text that starts.
	instruction []byte
	result      int
}

func (r *runs) add(text string) { r.text = append(r.text, text...) }

// link makes a link of all from start on.
func (r *runs) link(start int, target string) {
	if start = min(start, len(r.text)); target != "" {
		r.text = append(r.text[:start], prose.Link(string(r.text[start:]), target)...)
	}
}

// raise marks all from start on as a superscript.
func (r *runs) raise(start int) {
	if start > 0 && start < len(r.text) {
		r.text = append(r.text[:start], prose.Raised(string(r.text[start-1:start]), string(r.text[start:]), "")...)
	}
}

func (w *word) inline(line *runs, parent *node) {
	if parent == nil {
		return
	}
	for _, n := range parent.children {
		start := len(line.text)
		switch n.name {
		case "t":
			line.add(n.content())
		case "tab", "ptab":
			line.add("\t")
		case "br", "cr":
			line.add("\n")
		case "noBreakHyphen":
			line.add("-")
		case "sym":
			// Codes from F000 mean something only in their own font.
			if code, err := strconv.ParseUint(n.attribute("char"), 16, 16); err == nil && code >= ' ' && code < 0xf000 {
				line.add(string(rune(code)))
			}
		case "pPr", "rPr", "del", "moveFrom", "rt":
		case "r":
			if !n.child("rPr", "vanish").on() {
				w.inline(line, n)
			}
			if n.child("rPr", "vertAlign").attribute("val") == "superscript" {
				line.raise(start)
			}
		case "hyperlink":
			w.inline(line, n)
			line.link(start, w.part.address(n.attribute("r:id")))
		case "fldSimple":
			w.inline(line, n)
			line.link(start, fieldTarget(n.attribute("instr")))
		case "instrText":
			line.instruction = append(line.instruction, n.text...)
		case "fldChar":
			if n.attribute("fldCharType") == "separate" {
				line.result = start
				continue
			}
			if n.attribute("fldCharType") == "end" {
				line.link(line.result, fieldTarget(string(line.instruction)))
			}
			line.instruction, line.result = nil, len(line.text)
		case "footnoteReference", "endnoteReference":
			line.add(w.cite(n))
		case "txbxContent":
			w.setAside(w.flatten(n))
		case "relIds":
			text, err := w.archive.diagram(w.part, n)
			w.err = cmp.Or(w.err, err)
			w.setAside(text)
		case "num", "den", "sup", "sub", "rad", "d":
			w.formulaPart(line, n)
		default:
			w.inline(line, n)
		}
	}
}

// formulaPart keeps the parts of an equation from running together.
func (w *word) formulaPart(line *runs, n *node) {
	var inner runs
	if w.inline(&inner, n); len(inner.text) == 0 {
		return
	}
	text := string(inner.text)
	if len([]rune(text)) > 1 || n.name == "d" {
		text = "(" + text + ")"
	}
	line.add(map[string]string{"den": "/", "sup": "^", "sub": "_", "rad": "√"}[n.name] + text)
}

// fieldTarget reads the instruction HYPERLINK "address".
func fieldTarget(instruction string) string {
	rest, ok := strings.CutPrefix(prose.Line(instruction), `HYPERLINK "`)
	if !ok {
		return ""
	}
	target, _, _ := strings.Cut(rest, `"`)
	return target
}
