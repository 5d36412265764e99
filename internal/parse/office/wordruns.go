package office

import (
	"cmp"
	"strings"

	"graphsync/internal/parse/prose"
)

// paragraph is a paragraph that is being read.
type paragraph struct {
	line
	// fields are the open fields, from the outermost.
	fields []field
}

// inline reads the children of an element, which inherit a format and perhaps a link.
func (w *word) inline(p *paragraph, parent *node, f format, link *string) {
	for _, n := range parent.children {
		switch n.name {
		case "pPr", "rPr", "sdtPr", "del", "moveFrom", "rt":
		case "r":
			w.inline(p, n, w.styles.run(n, f), link)
		case "t":
			w.write(p, w.archive.characters(n.content(), f.fonts()), f, link)
		case "sym", "symEx":
			w.write(p, w.archive.symbol(n.attribute("font"), n.attribute("char"), 16), f, link)
		case "tab", "ptab":
			w.write(p, "\t", f, link)
		case "br", "cr":
			w.write(p, "\n", f, link)
		case "noBreakHyphen":
			w.write(p, "-", f, link)
		case "hyperlink":
			address := w.part.address(n.attribute("r:id"))
			w.inline(p, n, f, &address)
		case "fldSimple":
			start := p.size
			if w.inline(p, n, f, cmp.Or(fieldTarget(n.attribute("instr")), link)); p.size == start {
				w.write(p, w.fieldValue(field{instruction: []byte(n.attribute("instr"))}), f, link)
			}
		case "fldChar":
			w.fieldMark(p, n, f)
		case "instrText":
			if last := len(p.fields) - 1; last >= 0 {
				p.fields[last].instruction = append(p.fields[last].instruction, n.text...)
			}
		case "footnoteReference", "endnoteReference":
			if !w.hides(f) {
				p.add(w.cite(n), marks{})
			}
		case "commentReference":
			w.comment(n)
		case "oMathPara", "oMath":
			p.add(equation(func(run *node) string {
				var inner paragraph
				w.inline(&inner, run, w.styles.run(run, f), nil)
				return inner.String()
			}).row(n), marks{})
		case "subDoc":
			w.archive.omitted.Add(insertedFiles, 1)
		case "drawing", "pict", "object", "contentPart", "txbxContent":
			if !w.hides(f) {
				w.drawing(n)
			}
		default:
			w.inline(p, n, f, link)
		}
	}
}

func (w *word) isHidden(f format) bool { return f.on(isHidden) && !w.archive.hidden }

// hides reports whether something of a format stays out, and counts it if so.
func (w *word) hides(f format) bool {
	hidden := w.isHidden(f)
	if hidden && !w.hiding {
		w.archive.omitted.Add("hidden pieces of text", 1)
	}
	w.hiding = hidden
	return hidden
}

func (w *word) write(p *paragraph, text string, f format, link *string) {
	blank := strings.TrimSpace(text) == ""
	if blank && w.isHidden(f) || !blank && w.hides(f) {
		return
	}
	if !blank && !f.bold() {
		w.lightRuns++
	}
	if link == nil || *link == "" {
		link = p.fieldLink()
	}
	p.add(text, f.marks(link))
}

// drawing sets aside the text of a drawing, and counts the rest of it.
func (w *word) drawing(n *node) {
	// The older kind of shape says in CSS that it is hidden.
	if !w.archive.hidden && strings.Contains(n.attribute("style"), "visibility:hidden") {
		w.archive.omitted.Add("hidden shapes", 1)
		return
	}
	if w.err != nil || w.archive.hides(n) {
		return
	}
	var out prose.Writer
	switch isGraphic, err := w.archive.graphic(&out, w.part, n); {
	case isGraphic:
		w.err = cmp.Or(err, out.Err())
		w.setAside(out.Take())
	case n.name == "txbxContent":
		w.setAside(w.flatten(n))
	case n.name == "textpath":
		w.setAside(n.attribute("string"))
	default:
		for _, c := range n.children {
			w.drawing(c)
		}
	}
}
