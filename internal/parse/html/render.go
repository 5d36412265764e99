package html

import (
	"bytes"
	"cmp"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"graphsync/fact"
	"graphsync/internal/parse/prose"
)

// shared is what the renderers of one page have in common.
type shared struct {
	links      resolver
	references func() references
	labels     map[*html.Node]string // the numbers of list items
}

// renderer writes elements as paragraphs.
type renderer struct {
	*shared
	inMain, keepNav bool

	out                      *prose.Writer
	hasH1, hasBody, overflow bool

	line    []byte // the paragraph so far
	spans   []span // its open marks, the outermost first
	closed  span   // the mark that it closed last
	font    string
	heading int    // the level of the open heading
	lists   int    // how many lists are open
	item    string // the label of a list item that the next paragraph starts
	comment bool   // the paragraph is a reviewer's
	flat    bool   // inside a table cell, where blocks are not marked
}

func render(roots []*html.Node, r renderer) *renderer {
	r.out = &prose.Writer{}
	for _, root := range roots {
		r.children(root)
		r.flush()
	}
	return &r
}

func (r *renderer) children(parent *html.Node) {
	for n := parent.FirstChild; n != nil; n = n.NextSibling {
		if r.overflow = r.overflow || len(r.line) > fact.MaxTextBytes || r.out.Err() != nil; r.overflow {
			return
		}
		if n.Type == html.TextNode {
			r.text(inFont(r.font, n.Data))
		} else if n.Type != html.ElementNode || invisible(n) || r.isChrome(n) {
			continue
		} else if last := r.fraction(n); last != nil {
			n = last
		} else {
			r.styled(n, func() { r.element(n) })
		}
	}
}

// styled applies an element's font and marks to what content writes.
func (r *renderer) styled(n *html.Node, content func()) {
	outer, crossed := r.font, span{}
	if r.font = cmp.Or(fontOf(n), outer); isStruck(n) {
		crossed.mark = struck
	}
	r.marked(crossed, n, func() { r.marked(span{mark: shift(n)}, n, content) })
	r.font = outer
}

func (r *renderer) element(n *html.Node) {
	switch box := drawnBox(n); {
	case isEquation(n):
		text, _ := equation(n)
		if attribute(n, "display") == "block" {
			text = " " + text + " "
		}
		r.text(text)
	case box != "" && n.DataAtom != atom.Li:
		r.text(" " + box + " ")
		r.children(n)
	case isBlock(n):
		r.flush()
		r.text(box + " ")
		r.block(n)
		r.flush()
	default:
		r.inline(n)
	}
}

func (r *renderer) inline(n *html.Node) {
	apart := func(text string) {
		if text != "" {
			r.text(" " + text + " ")
		}
	}
	switch n.DataAtom {
	case atom.Br:
		if r.line = bytes.TrimRight(r.line, " "); bytes.HasSuffix(r.line, []byte("\n")) {
			r.flush()
		} else if len(r.line) > 0 {
			r.line = append(r.line, '\n')
		}
		r.closed = span{}
	case atom.Img:
		apart(attribute(n, "alt"))
	case atom.Svg:
		apart(drawing(n))
	case atom.Input, atom.Select, atom.Textarea:
		apart(answer(n))
	case atom.A:
		r.anchor(n)
	default:
		r.children(n)
	}
}

func (r *renderer) block(n *html.Node) {
	switch level := headingLevel(n); {
	case level > 0:
		r.heading = level
		r.children(n)
		r.flush()
		r.heading = 0
	case n.DataAtom == atom.Ul || n.DataAtom == atom.Ol || n.DataAtom == atom.Menu:
		if n.DataAtom == atom.Ol {
			r.number(n)
		}
		r.lists++
		r.children(n)
		r.flush()
		r.lists--
	case n.DataAtom == atom.Li:
		r.item = cmp.Or(r.labels[n], "-")
		r.children(n)
		r.flush()
		r.item = ""
	case hasWord(attribute(n, "class"), "msocommenttext"):
		r.comment = true
		r.children(n)
		r.flush()
		r.comment = false
	case n.DataAtom == atom.Pre && !r.flat:
		r.code(strings.Trim(textOf(n), "\n"))
	case n.DataAtom == atom.Table && !r.flat && !isLayout(n):
		r.table(n)
	default:
		r.children(n)
	}
}

// code is fenced, so that a comment in it is not taken for a heading.
func (r *renderer) code(text string) {
	if strings.TrimSpace(text) == "" {
		return
	}
	longest, run := 2, 0
	for _, c := range text {
		if run++; c != '`' {
			run = 0
		}
		longest = max(longest, run)
	}
	fence := strings.Repeat("`", longest+1)
	r.out.Paragraph(fence + "\n" + text + "\n" + fence)
	r.hasBody = true
}

// flush ends the paragraph. A mark around several blocks is written in each.
func (r *renderer) flush() {
	if text := string(bytes.TrimSpace(r.line[:min(len(r.line), 8)])); r.item != "" && (text == prose.Box(true) || text == prose.Box(false)) {
		return // the box of a task stays with the paragraph that follows it
	}
	for i := len(r.spans) - 1; i >= 0; i-- {
		r.close(r.spans[i], "")
		r.spans[i].start = 0
	}
	text := strings.TrimSpace(string(r.line))
	r.line, r.closed = r.line[:0], span{}
	switch {
	case text == "":
		return
	case r.comment:
		r.out.Paragraph(prose.Comment("", text))
	case r.heading > 0 && !r.flat:
		r.out.Heading(r.heading, text)
	case r.item == "-" && !r.flat:
		r.out.Item(r.lists-1, text)
	case r.item != "" && r.item != "-":
		r.out.Paragraph(strings.Repeat("  ", min(r.lists-1, 8)) + r.item + " " + text)
	default:
		r.out.Paragraph(text)
	}
	r.hasH1 = r.hasH1 || r.heading == 1
	r.hasBody = r.hasBody || r.heading == 0
	r.item = ""
}
