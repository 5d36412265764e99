package office

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"graphsync/fact"
	"graphsync/internal/parse/prose"
)

// maxElements bounds the time spent on a body that has much markup and little text.
const maxElements = 3_000_000

// Word reads a DOCX file as one page, with tracked changes accepted. Hidden asks for what the author hid too.
func Word(ctx context.Context, data []byte, hidden bool) (fact.Text, error) {
	a, err := open(ctx, data, "a Word")
	if err != nil {
		return fact.Text{}, err
	}
	a.hidden = hidden
	styles, err := a.readStyles()
	if err != nil {
		return fact.Text{}, err
	}
	lists, err := a.readLists()
	if err != nil {
		return fact.Text{}, err
	}
	// Whether a list needs its numbers is known only at the end, so a document with such a list is read twice.
	unread, main := *a, *a.main
	text, tallies, err := a.readBody(styles, lists, nil)
	if shown := citable(tallies, text); err == nil && len(shown) > 0 {
		*a, *a.main = unread, main
		text, _, err = a.readBody(styles, lists, shown)
	}
	if err != nil {
		return fact.Text{}, err
	}
	if text == "" && a.omitted[insertedFiles] > 0 {
		return fact.Text{}, errors.New("its content is in other files that Word has not yet merged into it: open it in Word, merge them and save it again")
	}
	a.countMargins()
	return fact.Text{Title: a.title, Pages: []fact.Page{{Text: text}}, Omitted: a.omitted}, nil
}

const insertedFiles = "unread inserted files"

// word walks a document. The first error sticks.
type word struct {
	archive  *archive
	part     *part
	styles   styles
	counter  counter
	controls controls
	notes
	elements int
	hasBody  bool
	// hiding says that the last text was hidden, so that a stretch of it is counted once.
	hiding bool
	// lightRuns counts the runs that have text and are not bold.
	lightRuns int
	page      flow
	// grid holds the rows so far of the body's current table.
	grid grid
	err  error
}

// flow is the body, a cell, a note or a text box.
type flow struct {
	prose.Writer
	// flat leaves out the marks of headings and bullets.
	flat bool
	// open is the paragraph so far. It outlasts its element if the paragraph's end was deleted.
	open paragraph
}

func (a *archive) readBody(styles styles, lists map[string]*list, shown map[string]bool) (string, map[string]*tally, error) {
	w := word{
		archive: a, part: a.main, styles: styles, controls: controls{},
		counter: counter{lists: lists, shown: shown, tallies: map[string]*tally{}, reached: map[listLevel]bool{}},
	}
	if err := w.readNotes(); err != nil {
		return "", nil, err
	}
	if err := a.readMain("document", w.takeBlock); err != nil {
		return "", nil, err
	}
	if !w.hasBody {
		return "", nil, damaged(a.main.name, errors.New("it has no body"))
	}
	w.page.end()
	return w.page.Take(), w.counter.tallies, w.page.Err()
}

// takeBlock writes each block of the body as it ends, and collects a table row
// by row, so that a long document takes no more memory than its text.
func (w *word) takeBlock(ancestors []*node, n *node) (bool, error) {
	if w.elements++; w.elements > maxElements {
		return false, errors.New("has more than 3 million elements: split the file or exclude it")
	}
	w.hasBody = w.hasBody || len(ancestors) == 1 && n.name == "body"
	if len(ancestors) < 2 || ancestors[1].name != "body" {
		return false, nil
	}
	w.controls.apply(ancestors, n)
	switch at := slices.IndexFunc(ancestors, isBlock); {
	case at == len(ancestors)-1 && ancestors[at].name == "tbl":
		w.addRows(&w.grid, &node{children: []*node{n}})
		return true, w.err
	case at >= 0:
		return false, nil
	case n.name == "tbl":
		w.writeTable(&w.page, &w.grid)
	default:
		w.block(&w.page, n)
	}
	for _, aside := range w.asides {
		w.page.Paragraph(aside)
	}
	w.asides = nil
	return true, cmp.Or(w.err, w.page.Err())
}

// isBlock is true for the elements that are read whole, and false for those that only group blocks, such as a content control.
func isBlock(n *node) bool {
	return slices.Contains([]string{"p", "tbl", "altChunk", "del", "moveFrom", "sdtPr"}, n.name)
}

func (w *word) blocks(out *flow, parent *node) {
	for _, n := range parent.children {
		if w.err = cmp.Or(w.err, out.Err()); w.err != nil {
			return
		}
		w.block(out, n)
	}
}

func (w *word) block(out *flow, n *node) {
	switch n.name {
	case "p":
		w.paragraph(out, n)
	case "tbl":
		var g grid
		w.addRows(&g, n)
		w.writeTable(out, &g)
	case "altChunk":
		w.archive.omitted.Add(insertedFiles, 1)
	case "del", "moveFrom":
	default:
		w.blocks(out, n)
	}
}

// flatten reads a cell, a note or a text box.
func (w *word) flatten(parent *node) string {
	out := flow{flat: true}
	w.blocks(&out, parent)
	out.end()
	w.err = cmp.Or(w.err, out.Err())
	return out.Take()
}

func (w *word) paragraph(out *flow, p *node) {
	f := w.styles.paragraph(p)
	w.inline(&out.open, p, f, nil)
	end := p.child("pPr", "rPr")
	// A drop cap is the first letter of the next paragraph.
	dropCap := p.child("pPr", "framePr").attribute("dropCap")
	if end.child("del") != nil || end.child("moveFrom") != nil || dropCap == "drop" || dropCap == "margin" {
		if out.open.size > fact.MaxTextBytes {
			w.err = cmp.Or(w.err, prose.ErrTooLong)
		}
		out.open.fields = nil
		return
	}
	text := out.take()
	if text == "" && p.child("pPr", "sectPr") != nil {
		return // Word gives a section break no number.
	}
	it := w.counter.next(w.styles.paragraphStyle(p), f)
	if text == "" && w.hiding {
		return
	}
	if mark := cmp.Or(it.label, it.box); it.label != "" || text != "" {
		text = strings.TrimSpace(mark + " " + text)
	}
	switch {
	case out.flat:
		out.Paragraph(text)
	case f.number(headingLevel) > 0:
		out.Heading(f.number(headingLevel), text)
	case it.label != "":
		out.Paragraph(strings.Repeat("  ", it.depth) + text)
	case f.number(listID) > 0:
		out.Item(it.depth, text)
	default:
		out.Paragraph(text)
	}
}

// take returns the open paragraph's text, and starts the next.
func (f *flow) take() string {
	text := strings.TrimSpace(f.open.String())
	f.open = paragraph{}
	return text
}

// end writes a paragraph that has none after it to join.
func (f *flow) end() { f.Paragraph(f.take()) }
