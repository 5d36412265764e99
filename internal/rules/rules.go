// Package rules is the default extractor. It needs no model: it reads a
// document's front matter and links, and the patterns of its settings.
package rules

import (
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"os"
	"path"
	"slices"
	"sort"
	"strconv"
	"strings"

	"graphsync/fact"
	"graphsync/internal/frontmatter"
	"graphsync/internal/split"
)

// Version changes whenever the same document may give other facts.
const Version = "2"

const (
	pageLabel   = fact.PageLabel
	personLabel = "Person"
	tagLabel    = "Tag"
	linksTo     = "LINKS_TO"
)

// Extractor applies one set of rules. It is safe for concurrent use.
type Extractor struct {
	fields      map[string]Field
	patterns    []pattern
	markdown    markdown
	fingerprint string
}

// New checks the settings. Its error is a *SettingError.
func New(settings Settings) (*Extractor, error) {
	tags := Field{Label: tagLabel, Relationship: "TAGGED"}
	authors := Field{Label: personLabel, Relationship: "AUTHORED_BY"}
	e := &Extractor{
		fields:   map[string]Field{"tag": tags, "tags": tags, "author": authors, "authors": authors},
		markdown: newMarkdown(),
	}
	given := map[string]bool{}
	for _, name := range sortedKeys(settings.Fields) {
		field, err := settings.Fields[name].complete(name)
		key := strings.ToLower(name)
		if given[key] {
			err = errors.New("given twice, since fields match in any case: keep one")
		}
		if err != nil {
			return nil, &SettingError{"fields." + name, err}
		}
		e.fields[key], given[key] = field, true
	}
	for i, p := range settings.Patterns {
		compiled, err := p.compile()
		if err != nil {
			return nil, &SettingError{"patterns[" + strconv.Itoa(i) + "]", err}
		}
		e.patterns = append(e.patterns, compiled)
	}
	fields, _ := json.Marshal(e.fields) // strings and booleans always encode
	patterns, _ := json.Marshal(e.patterns)
	e.fingerprint = fact.Fingerprint("rules", Version, string(fields), string(patterns))
	return e, nil
}

// Fingerprint is equal for two extractors only if they give the same replies.
func (e *Extractor) Fingerprint() string { return e.fingerprint }

// Document is a parsed document with its passages, in order.
type Document struct {
	ID, URI string
	Format  fact.Format
	Text    fact.Text
	Spans   []fact.Span
	// NameProperty holds the name of each entity, so no field of the front matter can have it.
	NameProperty string
}

// Reading is what the rules found in a document.
type Reading struct {
	// Replies has one for each span.
	Replies []fact.Reply
	// Names are what the function Names gives.
	Names []string
	// DeadLinks are the links that lead nowhere, as written and in sorted order.
	DeadLinks []string
	Faults    []frontmatter.Fault
}

// Extract depends on nothing but doc and the answers of resolve, which is asked each question once; see Index.Resolve.
func (e *Extractor) Extract(doc Document, resolve func(link string) string) Reading {
	if len(doc.Spans) == 0 {
		return Reading{}
	}
	passages := make([]passage, len(doc.Spans))
	for i := range passages {
		passages[i].page(doc.ID)
	}
	first := &passages[0]
	outline, links := e.markdown.outline(doc, &first.Dropped), newLinker(doc.ID, doc.URI, resolve)
	front := outline.front
	links.names = namesIn(front)

	first.Dropped.Merge(front.Dropped)
	first.describe(self, properties(front.Fields, doc.NameProperty, &first.Dropped))
	title := cmp.Or(front.Title(), strings.TrimSpace(doc.Text.Title), outline.heading, path.Base(doc.ID))
	first.Entities[self].Properties["title"] = fact.String(title)
	for _, field := range front.Fields {
		rule := e.fields[strings.ToLower(field.Name)]
		for _, item := range rule.items(field.Value) {
			rule.apply(item, first, links)
		}
		e.linkValue(field, first, links)
	}
	for _, l := range outline.links {
		passages[spanAt(doc.Spans, l.page, l.offset)].link(links.follow(l))
	}
	for _, t := range outline.tags {
		e.tagRule(links).apply(t.name, &passages[spanAt(doc.Spans, t.page, t.offset)], links)
	}
	e.applyPatterns(doc, title, passages, links)
	replies := make([]fact.Reply, len(passages))
	for i := range passages {
		replies[i] = passages[i].Reply
	}
	return Reading{replies, links.names, sortedKeys(links.dead), front.Faults}
}

// linkValue adds the links in a field's value, unless a rule makes a relationship of its own of them.
func (e *Extractor) linkValue(field frontmatter.Field, p *passage, links *linker) {
	if e.fields[strings.ToLower(field.Name)].Link == "" {
		for _, l := range e.markdown.valueLinks(field.Value) {
			p.link(links.follow(l))
		}
	}
}

// tagRule returns the rule for tags in the text. A web page has none, although its text is Markdown.
func (e *Extractor) tagRule(links *linker) Field {
	if links.base != nil {
		return Field{}
	}
	return e.fields["tags"]
}

// spanAt finds the last span that starts at or before a position.
func spanAt(spans []fact.Span, page, offset int) int {
	return max(0, sort.Search(len(spans), func(i int) bool {
		return spans[i].Page > page || spans[i].Page == page && spans[i].Start > offset
	})-1)
}

// apply relates the page to one item of a field.
func (f Field) apply(item string, p *passage, links *linker) {
	if f == (Field{}) {
		return
	}
	var other int
	if f.Link != "" {
		name := expand(f.Link, unbracket(item))
		target := links.follow(link{written: name, target: name, byName: true})
		if target == "" {
			return
		}
		other = p.page(target)
	} else {
		name, properties := nameOf(f.Label, item)
		if name == "" {
			return
		}
		other = p.entity(f.Label, name)
		p.describe(other, properties)
	}
	if f.Reverse {
		p.relate(other, f.Relationship, self)
	} else {
		p.relate(self, f.Relationship, other)
	}
}

// applyPatterns takes the headings above each match from its whole page, so they do not depend on where passages are cut.
func (e *Extractor) applyPatterns(doc Document, title string, passages []passage, links *linker) {
	sections, plain := make([]split.Sections, len(doc.Text.Pages)), e.markdown.plainHeadings(doc.Format)
	for i, span := range doc.Spans {
		text := doc.Text.At(span)
		for _, r := range e.patterns {
			for _, match := range r.re.FindAllStringSubmatchIndex(text, -1) {
				at := position{document: doc.ID, title: title}
				if r.needsHeadings {
					if sections[span.Page] == nil {
						sections[span.Page] = split.SectionsOf(doc.Text.Pages[span.Page].Text, doc.Format)
					}
					at.headings = plain.of(sections[span.Page].Above(span.Start + matched(text, match).Start))
				}
				r.applyMatch(text, match, at, &passages[i], links)
			}
		}
	}
}

// fill gives nothing for a template that uses the position and has an empty variable, since that would be half
// a name. In a template of groups alone, an empty group is an optional part.
func (r pattern) fill(template, text string, match []int, at position) string {
	var positioned, incomplete bool
	filled := os.Expand(template, func(variable string) (value string) {
		if group := 2 * r.group(variable); group < 0 {
			value, positioned = at.variable(variable)
		} else if match[group] >= 0 {
			value = text[match[group]:match[group+1]]
		}
		incomplete = incomplete || strings.TrimSpace(value) == ""
		return value
	})
	if positioned && incomplete {
		return ""
	}
	return oneLine(filled)
}

// applyMatch takes the offsets of a match and of its groups.
func (r pattern) applyMatch(text string, match []int, at position, p *passage, links *linker) {
	fill := func(template string) string { return r.fill(template, text, match, at) }
	if match[0] == match[1] || !r.holds(at) || r.From != nil && fill(r.From.Name) == "" {
		return
	}
	var to int
	if r.Link != "" {
		target := links.follow(link{target: fill(r.Link), byName: true, doubtful: true})
		if target == "" {
			return
		}
		to = p.page(target)
	} else {
		name := fill(r.Name)
		if name == "" {
			return
		}
		to = p.entity(r.Label, name)
	}
	for name, template := range r.Properties {
		if value := fill(template); value != "" {
			p.describe(to, fact.Values{name: fact.String(value)})
		}
	}
	from := self
	if r.From != nil {
		from = p.entity(r.From.Label, fill(r.From.Name))
	}
	p.relate(from, r.Relationship, to)
}

func oneLine(s string) string { return strings.Join(strings.Fields(s), " ") }

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }
