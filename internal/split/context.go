package split

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"graphsync/fact"
	"graphsync/internal/frontmatter"
)

// A context is repeated in every passage below it, so its parts are cut to so many characters.
const maxHeading, maxColumns = 200, 2000

// Contexts returns the context of each span, and the document's title: that of its front
// matter, else of its metadata, else its first top-level heading.
func Contexts(text fact.Text, format fact.Format, spans []fact.Span) (contexts []fact.Context, title string) {
	if len(spans) == 0 {
		return nil, ""
	}
	stated := text.Title
	if format == fact.Markdown {
		stated = cmp.Or(frontmatter.Title(text.Pages[0].Text), stated)
	}
	stated = clip(stated, maxHeading)
	contexts, title = make([]fact.Context, len(spans)), stated
	var rest outline
	var above []heading
	for i, span := range spans {
		// A slide's title says nothing of the next slide.
		if i == 0 || span.Page != spans[i-1].Page {
			rest, above = outlineOf(text.Pages[span.Page].Text, format), nil
			title = cmp.Or(title, rest.title())
		}
		for ; len(rest.headings) > 0 && rest.headings[0].start < span.Start; rest.headings = rest.headings[1:] {
			above = append(outside(above, rest.headings[0]), rest.headings[0])
		}
		for _, h := range rest.leading(text.Pages[span.Page].Text, span.Start, span.End) {
			above = outside(above, h)
		}
		for len(rest.tables) > 0 && rest.tables[0].end <= span.Start {
			rest.tables = rest.tables[1:]
		}
		for len(rest.fences) > 0 && rest.fences[0].end <= span.Start {
			rest.fences = rest.fences[1:]
		}
		c := &contexts[i]
		c.InCode = len(rest.fences) > 0 && strings.TrimSpace(text.Pages[span.Page].Text[min(rest.fences[0].start, span.Start):span.Start]) != ""
		for _, h := range above {
			c.Headings = append(c.Headings, h.text)
		}
		if len(rest.tables) > 0 && rest.tables[0].start < span.Start {
			c.Columns = rest.tables[0].header
		}
		if repeated := slices.Contains(c.Headings, stated) || i == 0 && strings.Contains(text.At(span), stated); !repeated {
			c.Title = stated
		}
	}
	return contexts, title
}

// outside returns the headings whose sections go on after the next heading.
func outside(above []heading, next heading) []heading {
	for len(above) > 0 && above[len(above)-1].level >= next.level {
		above = above[:len(above)-1]
	}
	return above
}

// Headings returns the headings that a citation of a passage names: those above it, and those that it starts with.
func Headings(p fact.Passage, format fact.Format) []string {
	all := append([]string{}, p.Context.Headings...)
	if p.Context.InCode {
		return all
	}
	var own []heading
	for _, h := range outlineOf(p.Text, format).leading(p.Text, frontmatter.End(p.Text), len(p.Text)) {
		own = append(outside(own, h), h)
	}
	for _, h := range own {
		all = append(all, h.text)
	}
	return all
}

// clip returns text as one line of at most so many characters.
func clip(text string, characters int) string {
	return fmt.Sprintf("%.*s", characters, strings.Join(strings.Fields(text), " "))
}
