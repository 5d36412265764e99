package rules

import (
	"path"
	"slices"
	"strings"

	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"

	"graphsync/fact"
	"graphsync/internal/evidence"
	"graphsync/internal/frontmatter"
	"graphsync/internal/split"
)

// Place is some words of a passage, and the facts that the rules read from them.
type Place struct {
	Words []evidence.Range
	// Reply starts with the document's own page, which the words need not name.
	Reply fact.Reply
}

// Published is a passage as the graph has it, without its position in the document.
type Published struct {
	Document, URI string
	Format        fact.Format
	Text          string
	Context       fact.Context
	// Title is the document's, as its pointer has it.
	Title string
	// Siblings are the document's passages that may define its reference links.
	Siblings []string
}

// Places reads one passage again, and says where each fact comes from. It misses
// what lies outside the passage, such as the end of a long front matter.
// It can also give a fact that the passage does not claim, so take the first place of a fact that it does claim.
func (e *Extractor) Places(p Published, resolve func(link string) string) []Place {
	l := locator{Extractor: e, text: p.Text, id: p.Document, links: newLinker(p.Document, p.URI, resolve)}
	body := 0
	if p.Format == fact.Markdown {
		body = l.frontMatter()
	}
	if hasLinks(p.Format) {
		defined := e.markdown.definitions(p.Siblings)
		var o outline
		// What looks like front matter may be prose after a rule, so it is read too. The
		// added line break stands for the one before the passage, by which a footnote is known.
		e.markdown.scan(&o, p.Format, "\n"+p.Text[body:], 0, body-1, new(fact.Drops), defined...)
		e.markdown.scan(&o, p.Format, p.Text[:body], 0, 0, new(fact.Drops), defined...)
		l.outline(o)
	}
	// A match that only may stand under a heading comes last. Of those the first is
	// the right one, because a section that has ended does not start again.
	sure, possible := split.SectionsWithin(fact.Passage{Text: p.Text, Context: p.Context}, p.Format)
	l.matches(p, sure, e.patterns)
	l.matches(p, possible, slices.DeleteFunc(slices.Clone(e.patterns), func(r pattern) bool { return !r.needsHeadings }))
	return l.places
}

// matches adds each match of some patterns.
func (l *locator) matches(p Published, sections split.Sections, patterns []pattern) {
	plain := l.markdown.plainHeadings(p.Format)
	for _, r := range patterns {
		titles := []string{p.Title}
		if r.needsTitle {
			// The page's title differs from the pointer's where a heading has markup, and where the page takes the file's name.
			titles = slices.Compact(append(titles, l.markdown.plainText([]byte(p.Title)), path.Base(p.Document)))
		}
		for _, match := range r.re.FindAllStringSubmatchIndex(p.Text, -1) {
			words := matched(p.Text, match)
			for _, title := range titles {
				at := position{p.Document, title, plain.of(sections.Above(words.Start))}
				l.add(func(p *passage) { r.applyMatch(l.text, match, at, p, l.links) }, words)
			}
		}
	}
}

// locator collects the places of one passage.
type locator struct {
	*Extractor
	text, id string
	links    *linker
	places   []Place
}

func (l *locator) add(read func(*passage), words ...evidence.Range) {
	var p passage
	p.page(l.id)
	read(&p)
	l.places = append(l.places, Place{words, p.Reply})
}

// frontMatter adds each field as a value of the page, and each item that a field
// relates the page to. It returns the offset of what follows the front matter.
func (l *locator) frontMatter() int {
	// A passage can end before its front matter does.
	closed := l.text + "\n" + l.text[:min(len(l.text), len("---"))]
	front := frontmatter.Parse(closed)
	if front.Fields == nil {
		return 0
	}
	l.links.names = namesIn(front)
	for _, f := range front.Fields {
		l.field(f, evidence.Range{Start: min(f.Start, len(l.text)), End: min(f.End, len(l.text))})
	}
	return min(frontmatter.End(closed), len(l.text))
}

func (l *locator) field(f frontmatter.Field, whole evidence.Range) {
	written := l.text[whole.Start:whole.End]
	whole.End = whole.Start + len(strings.TrimRight(written, " \n"))
	l.add(func(p *passage) {
		alone := frontmatter.Matter{Fields: []frontmatter.Field{f}}
		p.describe(self, properties(alone.Fields, "", &p.Dropped))
		if title := alone.Title(); title != "" {
			p.Entities[self].Properties["title"] = fact.String(title)
		}
		l.linkValue(f, p, l.links)
	}, whole)
	rule := l.fields[strings.ToLower(f.Name)]
	if rule == (Field{}) {
		return
	}
	name := evidence.Range{Start: whole.Start, End: whole.Start + strings.IndexAny(written, ":=") + 1}
	from := name.End
	for _, item := range rule.items(f.Value) {
		// Items are looked for in order, so that "Ann" is not found in an earlier "Ann Lee".
		words := []evidence.Range{whole}
		if found := evidence.Mentions(l.text[min(from, whole.End):whole.End], item); found != nil {
			words = []evidence.Range{name, {Start: from + found[0].Start, End: from + found[0].End}}
			from = words[1].End
		}
		l.add(func(p *passage) { rule.apply(item, p, l.links) }, words...)
	}
}

func (l *locator) outline(o outline) {
	if o.heading != "" {
		l.add(func(p *passage) { p.describe(self, fact.Values{"title": fact.String(o.heading)}) }, o.headingAt)
	}
	for _, each := range o.links {
		if target := l.links.follow(each); target != "" {
			l.add(func(p *passage) { p.link(target) }, each.within(l.text))
		}
	}
	for _, t := range o.tags {
		l.add(func(p *passage) { l.tagRule(l.links).apply(t.name, p, l.links) }, evidence.Range{Start: t.offset, End: t.offset + len("#") + len(t.name)})
	}
}

// within returns the words of a link. Where the parser keeps no end, they are
// one pair of brackets, and another if it follows at once.
func (l link) within(text string) evidence.Range {
	start := l.offset
	if l.end > 0 {
		return evidence.Range{Start: start, End: l.end}
	}
	if text[start] == '<' {
		return evidence.Range{Start: start, End: start + strings.IndexByte(text[start:], '>') + 1}
	}
	depth := 0
	for i := start; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case '[', '(':
			depth++
		case ']', ')':
			rest := text[i+1:]
			if depth--; depth <= 0 && !strings.HasPrefix(rest, "(") && !strings.HasPrefix(rest, "[") {
				return evidence.Range{Start: start, End: i + 1}
			}
		}
	}
	return evidence.Range{Start: start, End: len(text)}
}

// matched returns a match without the white space at its ends, which would reach
// into the lines around it.
func matched(text string, match []int) evidence.Range {
	written := text[match[0]:match[1]]
	start := match[1] - len(strings.TrimLeft(written, " \t\n"))
	return evidence.Range{Start: start, End: start + len(strings.Trim(written, " \t\n"))}
}

// definitions returns the link definitions that some passages hold.
func (m markdown) definitions(passages []string) []parser.Reference {
	var all []parser.Reference
	for _, passage := range passages {
		work := &meter{Context: parser.NewContext()}
		m.written.Parse(text.NewReader(withoutFootnotes(passage)), parser.WithContext(work))
		all = append(all, work.References()...)
	}
	return all
}
