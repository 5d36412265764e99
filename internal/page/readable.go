package page

import (
	"cmp"
	"html/template"
	"slices"
	"strconv"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	tables "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
	"golang.org/x/net/html"

	"graphsync/fact"
	"graphsync/internal/frontmatter"
	"graphsync/internal/result"
)

// A passage is Markdown in most formats. Its structure becomes elements that are chosen here, and all
// else becomes text nodes, so that nothing in a document can add an element, an attribute or a request.

// maxStructured is the length above which a passage is shown as plain text, since some Markdown takes quadratic time to parse.
const maxStructured = 20_000

// mark is a range of a passage's bytes that states a fact, with that fact in words and where it leads.
type mark struct {
	start, end int
	anchor
}

// typesetter makes the elements of one passage.
type typesetter struct {
	source []byte
	// marks are the shortest first, so that a name inside a longer mark stays a mark of its own.
	marks []mark
}

// readable returns a passage as HTML. Only the first of a document can start with front matter.
func readable(p result.ShownPassage, format fact.Format, first bool, marks []mark) template.HTML {
	root, before, verbatim := element(nil, "div"), "", 0
	switch {
	case slices.Contains([]fact.Format{fact.Plain, fact.Mail, fact.YAML, fact.JSON, fact.JSONL}, format), len(p.Text) > maxStructured:
		verbatim = len(p.Text)
	case first:
		verbatim = frontmatter.End(p.Text)
	case p.Context.InCode:
		before = "```\n"
	case strings.HasPrefix(p.Context.Columns, "|") && strings.HasPrefix(p.Text, "|"):
		before = p.Context.Columns + "\n" + strings.Repeat("|-", strings.Count(p.Context.Columns, "|")-strings.Count(p.Context.Columns, `\|`)-1) + "|\n"
	}
	slices.SortStableFunc(marks, func(a, b mark) int { return (a.end - a.start) - (b.end - b.start) })
	if verbatim > 0 {
		typesetter{[]byte(p.Text), marks}.text(element(root, "pre"), 0, verbatim, false)
	}
	for i := range marks {
		marks[i].start, marks[i].end = marks[i].start+len(before)-verbatim, marks[i].end+len(before)-verbatim
	}
	t := typesetter{[]byte(before + p.Text[verbatim:]), marks}
	t.children(root, goldmark.New(goldmark.WithExtensions(extension.Table, extension.Strikethrough)).Parser().Parse(text.NewReader(t.source)))
	var out strings.Builder
	_ = html.Render(&out, root) // a Builder takes everything
	return template.HTML(out.String())
}

// element appends one to a parent. It takes names and values of attributes in turn.
func element(parent *html.Node, tag string, attributes ...string) *html.Node {
	node := &html.Node{Type: html.ElementNode, Data: tag}
	for pair := range slices.Chunk(attributes, 2) {
		node.Attr = append(node.Attr, html.Attribute{Key: pair[0], Val: pair[1]})
	}
	if parent != nil {
		parent.AppendChild(node)
	}
	return node
}

func appendText(parent *html.Node, text string) {
	parent.AppendChild(&html.Node{Type: html.TextNode, Data: text})
}

func (t typesetter) children(parent *html.Node, n ast.Node) {
	for child := n.FirstChild(); child != nil; child = child.NextSibling() {
		t.node(parent, child)
	}
}

func (t typesetter) node(parent *html.Node, n ast.Node) {
	switch n := n.(type) {
	case *ast.Text:
		if t.text(parent, n.Segment.Start, n.Segment.Stop, !n.IsRaw()); n.HardLineBreak() {
			element(parent, "br")
		} else if n.SoftLineBreak() {
			appendText(parent, "\n")
		}
	case *ast.RawHTML:
		t.segments(parent, n.Segments)
	case *ast.AutoLink:
		appendText(t.link(parent, string(n.URL(t.source))), string(n.Label(t.source)))
	case *ast.Link:
		t.children(t.link(parent, string(n.Destination)), n)
	case *ast.Image:
		picture := element(parent, "span", "class", "quiet")
		appendText(picture, "picture: ")
		t.children(picture, n)
	case *ast.HTMLBlock:
		block := element(parent, "pre")
		if t.segments(block, n.Lines()); n.HasClosure() {
			t.text(block, n.ClosureLine.Start, n.ClosureLine.Stop, false)
		}
	case *ast.FencedCodeBlock, *ast.CodeBlock, *ast.LinkReferenceDefinition:
		t.segments(element(parent, "pre"), n.Lines())
	default:
		t.children(container(parent, n), n)
	}
}

// container returns the element that holds a node's children.
func container(parent *html.Node, n ast.Node) *html.Node {
	switch n := n.(type) {
	case *ast.Heading:
		return element(parent, "h"+strconv.Itoa(min(n.Level+1, 6)), "dir", "auto") // the page has its own h1
	case *ast.Paragraph:
		return element(parent, "p", "dir", "auto")
	case *ast.List:
		if n.IsOrdered() {
			return element(parent, "ol", "start", strconv.Itoa(n.Start))
		}
	case *ast.Emphasis:
		if n.Level > 1 {
			return element(parent, "strong")
		}
	case *tables.Table:
		return element(element(parent, "div", "class", "wide", "tabindex", "0"), "table")
	case *tables.TableCell:
		if n.Parent().Kind() == tables.KindTableHeader {
			return element(parent, "th")
		}
	}
	return element(parent, cmp.Or(map[ast.NodeKind]string{
		ast.KindList: "ul", ast.KindListItem: "li", ast.KindBlockquote: "blockquote", ast.KindThematicBreak: "hr", ast.KindEmphasis: "em", ast.KindCodeSpan: "code",
		tables.KindTableHeader: "tr", tables.KindTableRow: "tr", tables.KindTableCell: "td", tables.KindStrikethrough: "s",
	}[n.Kind()], "span"))
}

// link leads only to the web. A link to another document is a fact, and its mark leads there.
func (t typesetter) link(parent *html.Node, destination string) *html.Node {
	if !isWebAddress(destination) {
		return parent
	}
	return element(parent, "a", "href", destination, "rel", "noreferrer")
}

func (t typesetter) segments(parent *html.Node, segments *text.Segments) {
	for i := range segments.Len() {
		segment := segments.At(i)
		t.text(parent, segment.Start, segment.Stop, false)
	}
}

// text appends a range of the source, cut wherever a mark starts or ends. Escapes says that it may have Markdown's.
func (t typesetter) text(parent *html.Node, start, end int, escapes bool) {
	for start < end {
		stop, into := end, parent
		for _, m := range t.marks {
			for _, edge := range []int{m.start, m.end} {
				if start < edge && edge < stop {
					stop = edge
				}
			}
			if into == parent && m.start <= start && start < m.end {
				if into = element(parent, "mark", "title", m.Text); !withinLink(parent) {
					into = element(into, "a", "href", m.Href)
				}
			}
		}
		piece := t.source[start:stop]
		if escapes {
			piece = util.UnescapePunctuations(util.ResolveEntityNames(util.ResolveNumericReferences(piece)))
		}
		appendText(into, string(piece))
		start = stop
	}
}

func withinLink(n *html.Node) bool { return n != nil && (n.Data == "a" || withinLink(n.Parent)) }
