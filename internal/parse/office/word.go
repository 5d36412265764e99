package office

import (
	"cmp"
	"context"
	"errors"
	"strconv"
	"strings"

	"graphsync/fact"
	"graphsync/internal/parse/prose"
)

// Word reads a DOCX file as one page, with tracked changes accepted.
func Word(ctx context.Context, data []byte) (fact.Text, error) {
	a, err := open(ctx, data, "document", "a Word")
	if err != nil {
		return fact.Text{}, err
	}
	w := word{archive: a, part: a.main, styles: map[string]*node{}, notes: map[string]note{}}
	styles, err := a.read(a.main.related("styles"))
	if err != nil {
		return fact.Text{}, err
	}
	for _, style := range styles.root.all("style") {
		w.styles[style.attribute("styleId")] = style
	}
	for _, kind := range []string{"footnote", "endnote"} {
		notes, err := a.read(a.main.related(kind + "s"))
		if err != nil {
			return fact.Text{}, err
		}
		for _, n := range notes.root.all(kind) {
			w.notes[kind+"Reference"+n.attribute("id")] = note{notes, n}
		}
	}
	var out prose.Writer
	w.blocks(&out, a.main.root.child("body"), false)
	return fact.Text{Title: a.title, Pages: []fact.Page{{Text: out.Take()}}}, cmp.Or(w.err, out.Err())
}

// word walks a document. The first error sticks.
type word struct {
	archive   *archive
	part      *part
	styles    map[string]*node
	notes     map[string]note
	noteCount int
	// asides are the notes and text boxes met in the current paragraph or table.
	// They follow it, so that a note lands in the passage that cites it.
	asides []string
	err    error
}

type note struct {
	part *part
	body *node
}

// blocks writes paragraphs and tables. Flat ones go inside a cell or a note.
func (w *word) blocks(out *prose.Writer, parent *node, flat bool) {
	if parent == nil {
		return
	}
	for _, n := range parent.children {
		if w.err = cmp.Or(w.err, out.Err()); w.err != nil {
			return
		}
		switch n.name {
		case "p":
			w.paragraph(out, n, flat)
		case "tbl":
			w.table(out, n)
		case "altChunk":
			w.err = errors.New("holds content that Word has not yet converted: open it in Word and save it again")
		case "del", "moveFrom":
		default:
			w.blocks(out, n, flat)
		}
		if !flat {
			for _, aside := range w.asides {
				out.Paragraph(aside)
			}
			w.asides = nil
		}
	}
}

func (w *word) paragraph(out *prose.Writer, p *node, flat bool) {
	var line runs
	w.inline(&line, p)
	text := strings.TrimSpace(string(line.text))
	level := w.headingLevel(p)
	list := w.property(p, "numPr", "numId").number("val")
	switch {
	case flat:
		out.Paragraph(text)
	case level > 0:
		out.Heading(level, text)
	case list > 0:
		out.Item(w.property(p, "numPr", "ilvl").number("val"), text)
	default:
		out.Paragraph(text)
	}
}

// lineage returns a paragraph, its style, and the styles that one is based on.
func (w *word) lineage(p *node) []*node {
	const longest = 16 // styles can form a loop
	found := []*node{p}
	for id := p.child("pPr", "pStyle").attribute("val"); w.styles[id] != nil && len(found) < longest; {
		found = append(found, w.styles[id])
		id = w.styles[id].child("basedOn").attribute("val")
	}
	return found
}

func (w *word) property(p *node, names ...string) *node {
	for _, n := range w.lineage(p) {
		if property := n.child("pPr").child(names...); property != nil {
			return property
		}
	}
	return nil
}

// headingLevel goes by a style's name, which unlike its id is English in every language.
func (w *word) headingLevel(p *node) int {
	const bodyText = 9
	for _, n := range w.lineage(p) {
		if outline := n.child("pPr", "outlineLvl"); outline != nil {
			return (min(outline.number("val"), bodyText) + 1) % (bodyText + 1)
		}
		name := strings.ToLower(n.child("name").attribute("val"))
		if name == "title" {
			return 1
		}
		if digits, ok := strings.CutPrefix(name, "heading "); ok {
			level, _ := strconv.Atoi(digits)
			return level
		}
	}
	return 0
}

func (w *word) table(out *prose.Writer, tbl *node) {
	var table prose.Table
	above := map[int]string{}
	for _, tr := range tbl.all("tr") {
		if tr.child("trPr", "del") != nil {
			continue
		}
		var row prose.Row
		column := tr.child("trPr", "gridBefore").number("val")
		for _, tc := range tr.all("tc") {
			if merge := tc.child("tcPr", "vMerge"); merge == nil || merge.attribute("val") == "restart" {
				above[column] = w.flatten(tc)
			}
			span := max(1, tc.child("tcPr", "gridSpan").number("val"))
			row = append(row, prose.Cell{Column: column, Span: span, Text: above[column]})
			column += span
		}
		if w.err = cmp.Or(w.err, table.Add(row)); w.err != nil {
			return
		}
	}
	out.Table(table.Rows)
}

func (w *word) flatten(parent *node) string {
	var out prose.Writer
	w.blocks(&out, parent, true)
	w.err = cmp.Or(w.err, out.Err())
	return out.Take()
}

// cite returns the mark of a note, and sets the note aside.
func (w *word) cite(reference *node) string {
	key := reference.name + reference.attribute("id")
	n, ok := w.notes[key]
	if !ok {
		return ""
	}
	delete(w.notes, key) // a note may cite itself
	w.noteCount++
	mark := "[^" + strconv.Itoa(w.noteCount) + "]"
	if w.part == w.archive.main {
		w.part = n.part
		text := w.flatten(n.body)
		w.asides = append(w.asides, mark+": "+prose.Line(text))
		w.part = w.archive.main
	}
	return mark
}
