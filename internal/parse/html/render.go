package html

import (
	"bytes"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"graphsync/fact"
	"graphsync/internal/parse/prose"
)

// renderer writes elements as paragraphs.
type renderer struct {
	links           resolver
	inMain, keepNav bool

	out                      *prose.Writer
	hasH1, hasBody, overflow bool

	line      []byte // the paragraph so far
	link      string // the target of the open link
	linkStart int    // where in line its text starts
	heading   int    // the level of the open heading
	lists     int    // how many lists are open
	item      bool   // the next paragraph starts a list item
	flat      bool   // inside a table cell, where nothing is marked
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
	for n := range parent.ChildNodes() {
		if r.overflow = r.overflow || len(r.line) > fact.MaxTextBytes || r.out.Err() != nil; r.overflow {
			return
		}
		if n.Type == html.TextNode {
			r.text(n.Data)
		} else if n.Type == html.ElementNode && !invisible(n) && !r.isChrome(n) {
			r.element(n)
		}
	}
}

func (r *renderer) element(n *html.Node) {
	if isBlock(n) {
		r.flush()
		r.block(n)
		r.flush()
		return
	}
	switch n.DataAtom {
	case atom.Br:
		if r.line = bytes.TrimRight(r.line, " "); bytes.HasSuffix(r.line, []byte("\n")) {
			r.flush()
		} else if len(r.line) > 0 {
			r.line = append(r.line, '\n')
		}
	case atom.Img:
		if alt := attribute(n, "alt"); alt != "" {
			r.text(" " + alt + " ")
		}
	case atom.A:
		r.anchor(n)
	case atom.Sup:
		if text := textOf(n); prose.Raised(string(r.line[max(0, len(r.line)-1):]), text, "") != text {
			r.text("^")
		}
		r.children(n)
	case atom.Del, atom.S, atom.Strike:
		// Unmarked, a struck price would read as the price.
		r.text("~~")
		r.children(n)
		r.text("~~")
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
		r.lists++
		r.children(n)
		r.flush()
		r.lists--
	case n.DataAtom == atom.Li:
		r.item = true
		r.children(n)
		r.flush()
		r.item = false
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

func (r *renderer) anchor(n *html.Node) {
	href := strings.TrimSpace(attribute(n, "href"))
	if strings.HasPrefix(href, "#") {
		// A jump within the page says nothing, and a permalink's sign is not text.
		if !hasWord(textOf(n), "¶", "🔗") && prose.Line(textOf(n)) != "#" {
			r.children(n)
		}
		return
	}
	r.closeLink()
	r.link = r.links.resolve(href)
	r.children(n)
	r.closeLink()
	r.link = ""
}

func (r *renderer) closeLink() {
	if start := min(r.linkStart, len(r.line)); r.link != "" {
		r.line = append(r.line[:start], prose.Link(string(r.line[start:]), r.link)...)
	}
	r.linkStart = len(r.line)
}

func (r *renderer) text(text string) {
	for _, c := range text {
		switch last := len(r.line) - 1; {
		case c == '\u00ad' || c == '\ufeff':
		case !unicode.IsSpace(c):
			r.line = utf8.AppendRune(r.line, c)
		case last >= 0 && r.line[last] != ' ' && r.line[last] != '\n':
			r.line = append(r.line, ' ')
		}
	}
}

// flush ends the paragraph. A link around several blocks is written in each.
func (r *renderer) flush() {
	r.closeLink()
	text := strings.TrimSpace(string(r.line))
	r.line, r.linkStart = r.line[:0], 0
	switch {
	case text == "":
		return
	case r.flat:
		r.out.Paragraph(text)
	case r.heading > 0:
		r.out.Heading(r.heading, text)
	case r.item:
		r.out.Item(r.lists-1, text)
	default:
		r.out.Paragraph(text)
	}
	r.hasH1 = r.hasH1 || r.heading == 1
	r.hasBody = r.hasBody || r.heading == 0
	r.item = false
}
