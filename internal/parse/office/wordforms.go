package office

import (
	"cmp"
	"slices"
	"strings"

	"graphsync/internal/parse/prose"
)

// controls has the open content controls, by their sdt elements.
type controls map[*node]*control

// control replaces the text that a content control has saved: a prompt such
// as "Click to enter text" by nothing, and a tick box's glyph by its state.
type control struct{ text string }

// apply is told of each element as it ends. It edits the text there and then, since a
// control can be around runs, paragraphs, cells or rows, which are read at different times.
func (c controls) apply(ancestors []*node, n *node) {
	switch n.name {
	case "sdtPr":
		if box := n.child("checkbox"); box != nil {
			c[ancestors[len(ancestors)-1]] = &control{prose.Box(box.child("checked").on())}
		} else if n.child("showingPlcHdr").on() {
			c[ancestors[len(ancestors)-1]] = &control{}
		}
	case "sdt":
		delete(c, n)
	case "t", "sym":
		for _, ancestor := range slices.Backward(ancestors) {
			if ancestor.name != "sdt" {
				continue
			}
			if control := c[ancestor]; control != nil {
				n.name, n.text, control.text = "t", []byte(control.text), ""
			}
			return
		}
	}
}

// field is a field that has begun and not ended.
type field struct {
	instruction []byte
	// form holds the state of a tick box or a drop-down list.
	form *node
	// link is the address that the field's result leads to.
	link *string
	// start is the size of the paragraph where the field began.
	start     int
	hasResult bool
}

// fieldMark follows the three marks of a field: its beginning, the start of its result, and its end.
func (w *word) fieldMark(p *paragraph, n *node, f format) {
	kind, last := n.attribute("fldCharType"), len(p.fields)-1
	switch {
	case kind == "begin":
		p.fields = append(p.fields, field{form: n.child("ffData"), link: p.fieldLink(), start: p.size})
	case last < 0:
	case kind == "separate":
		if open := &p.fields[last]; !open.hasResult {
			open.link, open.hasResult = cmp.Or(fieldTarget(string(open.instruction)), open.link), true
		}
	case kind == "end":
		ended := p.fields[last]
		if p.fields = p.fields[:last]; p.size == ended.start {
			w.write(p, w.fieldValue(ended), f, nil)
		}
	}
}

func (p *paragraph) fieldLink() *string {
	if len(p.fields) == 0 {
		return nil
	}
	return p.fields[len(p.fields)-1].link
}

// fieldValue returns what Word shows for a field that has no saved result.
func (w *word) fieldValue(f field) string {
	if box := f.form.child("checkBox"); box != nil {
		return prose.Box(cmp.Or(box.child("checked"), box.child("default")).on())
	}
	list := f.form.child("ddList")
	if entries, chosen := list.all("listEntry"), cmp.Or(list.child("result"), list.child("default")).number("val"); chosen < len(entries) {
		return entries[chosen].attribute("val")
	}
	name, arguments, _ := strings.Cut(prose.Line(string(f.instruction)), " ")
	switch strings.ToUpper(name) {
	case "SYMBOL":
		code, switches, _ := strings.Cut(arguments, " ")
		_, font, _ := strings.Cut(switches, `\f `)
		font, _, _ = strings.Cut(font, `\`)
		return w.archive.symbol(strings.Trim(font, `" `), code, 0)
	case "EQ", "LISTNUM", "AUTONUM", "AUTONUMLGL", "AUTONUMOUT":
		w.archive.omitted.Add("unread fields", 1)
	}
	return ""
}

// fieldTarget reads the instruction HYPERLINK "address". It returns nil for any other.
func fieldTarget(instruction string) *string {
	rest, ok := strings.CutPrefix(prose.Line(instruction), `HYPERLINK "`)
	if !ok {
		return nil
	}
	target, _, _ := strings.Cut(rest, `"`)
	return &target
}
