package rules

import (
	"bytes"
	"slices"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"graphsync/fact"
	"graphsync/internal/evidence"
	"graphsync/internal/frontmatter"
)

// outline is what the rules need of a document's structure.
type outline struct {
	front     frontmatter.Matter
	heading   string
	headingAt evidence.Range
	links     []link
	tags      []tag
}

// tag is a #name in the text, and where it starts.
type tag struct {
	name         string
	page, offset int
}

// markdown has a parser for what people wrote as Markdown, one for the text that we made of other formats, and one for the line of a title.
type markdown struct{ written, converted, title parser.Parser }

func newMarkdown() markdown {
	const beforeLinks, afterLinks = 199, 201
	wiki, loose := util.Prioritized(wikiParser{}, beforeLinks), util.Prioritized(metered{looseParser{}}, afterLinks)
	return markdown{
		written:   boundedParser(wiki, loose, util.Prioritized(tagParser{}, afterLinks)),
		converted: boundedParser(loose),
		title: parser.NewParser(
			parser.WithBlockParsers(util.Prioritized(parser.NewParagraphParser(), 0)),
			parser.WithInlineParsers(append(parser.DefaultInlineParsers(), wiki)...)),
	}
}

// hasLinks reports whether the text of a format marks links as Markdown does.
func hasLinks(format fact.Format) bool {
	return format != fact.Plain && format != fact.PDF && format != fact.CSV
}

func (m markdown) outline(doc Document, drops *fact.Drops) outline {
	var o outline
	if !hasLinks(doc.Format) {
		return o
	}
	for i, page := range doc.Text.Pages {
		body := 0
		if i == 0 && doc.Format == fact.Markdown {
			// A block that is no front matter is read apart, so that
			// nothing left open in it can swallow the body.
			if body, o.front = frontmatter.End(page.Text), frontmatter.Parse(page.Text); o.front.Fields == nil && o.front.Faults == nil {
				m.scan(&o, doc.Format, page.Text[:body], i, 0, drops)
				o.heading = ""
			}
		}
		m.scan(&o, doc.Format, page.Text[body:], i, body, drops)
	}
	return o
}

// valueLinks returns the wikilinks in a front-matter value, and each string in it that is one Markdown link.
func (m markdown) valueLinks(v frontmatter.Value) (links []link) {
	for _, item := range v.Items {
		links = append(links, m.valueLinks(item)...)
	}
	for _, f := range v.Fields {
		links = append(links, m.valueLinks(f.Value)...)
	}
	whole := strings.HasPrefix(v.Text, "[") && strings.HasSuffix(v.Text, ")")
	if !whole && !strings.Contains(v.Text, "[[") {
		return links
	}
	var o outline
	m.scan(&o, fact.Markdown, oneLine(v.Text), 0, 0, new(fact.Drops))
	return append(links, slices.DeleteFunc(o.links, func(l link) bool { return !whole && !l.byName })...)
}

// withoutFootnotes keeps CommonMark from taking the footnote "[^1]: [a](a.md)" for a definition.
func withoutFootnotes(text string) []byte {
	return []byte(strings.ReplaceAll(text, "\n[^", "\n ^"))
}

// scan adds the links, the tags and the first H1 of a text that starts at base. Defined
// are link definitions from outside the text.
func (m markdown) scan(o *outline, format fact.Format, body string, page, base int, drops *fact.Drops, defined ...parser.Reference) {
	source := withoutFootnotes(body)
	reader, destination := m.written, unescape
	isWritten := format == fact.Markdown || format == fact.Notebook
	if !isWritten { // such text has no escapes, and Office writes a path as Windows does
		reader, destination = m.converted, func(b []byte) string { return strings.ReplaceAll(string(b), `\`, "/") }
	}
	add := func(l link, at int) {
		// A path in a book leads to one of its own parts, and a mail has no folder.
		if (format == fact.EPUB || format == fact.Mail) && webURL(l.target) == nil {
			return
		}
		if l.page, l.offset = page, l.offset+base+at; l.end > 0 {
			l.end += base + at
		}
		o.links = append(o.links, l)
	}
	addHTML := func(lines *text.Segments) {
		if isWritten && lines.Len() > 0 {
			for _, l := range htmlLinks(source[lines.At(0).Start:lines.At(lines.Len()-1).Stop]) {
				add(l, lines.At(0).Start)
			}
		}
	}
	work := &meter{Context: parser.NewContext()}
	for _, reference := range defined {
		work.AddReference(reference)
	}
	root := reader.Parse(text.NewReader(source), parser.WithContext(work))
	if work.exhausted() {
		drops.Add(dropTangled, 1)
	}
	_ = ast.Walk(root, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		switch n := node.(type) {
		case *ast.Heading: // the headings of slides and sheets are their numbers and names, and no title
			if lines := n.Lines(); n.Level == 1 && o.heading == "" && lines.Len() > 0 && format != fact.PPTX && format != fact.XLSX {
				o.heading = m.plainText(lines.Value(source))
				o.headingAt = evidence.Range{Start: base + lines.At(0).Start, End: base + lines.At(lines.Len()-1).Stop}
			}
		case *ast.Link:
			add(toDestination(destination(n.Destination)), n.Pos())
		case *ast.AutoLink:
			if n.AutoLinkType == ast.AutoLinkURL {
				add(toDestination(string(n.URL(source))), n.Pos())
			}
		case *wikiLink: // in a notebook, double brackets are more often an array
			add(link{written: "[[" + n.inner + "]]", target: wikiTarget(n.inner), byName: true, doubtful: format == fact.Notebook}, n.Pos())
		case *looseLink:
			l := toDestination(destination([]byte(n.destination)))
			l.offset, l.end, l.doubtful = n.start, n.end, l.target == l.written && !namesFile(withoutSuffix(l.target))
			add(l, 0)
		case *ast.RawHTML:
			addHTML(n.Segments)
		case *ast.HTMLBlock:
			addHTML(n.Lines())
		case *inlineTag: // a name in the text of a link is a channel or an anchor
			if kind := n.Parent().Kind(); format == fact.Markdown && kind != ast.KindLink && kind != ast.KindImage {
				o.tags = append(o.tags, tag{n.name, page, base + n.Pos()})
			}
		}
		return ast.WalkContinue, nil
	})
}

func unescape(b []byte) string {
	return string(util.ResolveEntityNames(util.ResolveNumericReferences(util.UnescapePunctuations(b))))
}

func (m markdown) plainText(source []byte) string {
	const maxTitleBytes = 2000
	source = bytes.ToValidUTF8(source[:min(len(source), maxTitleBytes)], nil)
	var out strings.Builder
	_ = ast.Walk(m.title.Parse(text.NewReader(source)), func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		switch n := node.(type) {
		case *ast.Image:
			return ast.WalkSkipChildren, nil
		case *ast.Text:
			if n.IsRaw() {
				out.Write(n.Value(source))
			} else {
				out.WriteString(unescape(n.Value(source)))
			}
			if n.SoftLineBreak() || n.HardLineBreak() {
				out.WriteByte(' ')
			}
		case *wikiLink:
			out.WriteString(n.inner[strings.LastIndexByte(n.inner, '|')+1:])
		}
		return ast.WalkContinue, nil
	})
	return oneLine(out.String())
}
