package prepare

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"graphsync/fact"
	"graphsync/internal/split"
	"graphsync/manifest"
)

// FromPassages is Parse for a version whose bytes are nowhere any more. It keeps the passages that the
// version was published with, and their contexts and lines, so a change of parser or of split does not reach them.
func (p *Preparer) FromPassages(id string, stored *Draft) *Draft {
	base := stored.Pointer
	parsed := join(id, stored.Passages)
	parsed.Text.Title, parsed.Text.Omitted = cmp.Or(base.Title, parsed.Text.Title), maps.Clone(base.Omitted)
	contexts := map[string]fact.Context{}
	if masked := p.recipe.masker.Mask(parsed.Text); !maps.Equal(masked.Omitted, parsed.Text.Omitted) {
		// The old contexts may hold what is masked now.
		parsed = parsedDocument{masked, split.Spans(masked, p.recipe.MaxChars())}
	} else {
		for i, sourceID := range fact.SourceIDs(id, stored.Passages) {
			contexts[sourceID] = stored.Passages[i].Context
		}
	}

	d := p.newDraft(id, manifest.Version{URI: base.URI, Format: base.Format, SHA256: base.SHA256, Size: base.Size, Modified: base.Modified, Permalink: base.Permalink})
	d.setText(parsed)
	positions, lines := base.Positions.BySourceID(id), make([]fact.Lines, len(d.Passages))
	for i, sourceID := range fact.SourceIDs(id, d.Passages) {
		if context, published := contexts[sourceID]; published {
			d.Passages[i].Context = d.pool.addressed(context)
		}
		lines[i] = positions[sourceID].Lines
	}
	d.Pointer.Positions, d.published = fact.PositionsOf(d.Passages, lines), stored.Passages
	return d
}

// join makes a document of published passages.
func join(id string, passages []fact.Passage) (parsed parsedDocument) {
	// The first release kept no order in the graph, and the rules look for the title and the front matter in the first passage.
	titleOf := func(passage fact.Passage) string {
		passage.Uncorrect()
		at := slices.IndexFunc(passage.Claims, func(c fact.Claim) bool { return c.Label == fact.PageLabel && c.Key == id })
		if at < 0 {
			return ""
		}
		return passage.Claims[at].Values["title"].Text()
	}
	first := slices.IndexFunc(passages, func(passage fact.Passage) bool {
		return titleOf(passage) != "" || strings.HasPrefix(passage.Text, "---\n")
	})
	if first >= 0 {
		passages = slices.Concat(passages[first:first+1], passages[:first], passages[first+1:])
		parsed.Text.Title = titleOf(passages[0])
	}
	var page strings.Builder
	for i, passage := range passages {
		parsed.Spans = append(parsed.Spans, fact.Span{Page: len(parsed.Text.Pages), Start: page.Len(), End: page.Len() + len(passage.Text)})
		page.WriteString(passage.Text + "\n\n")
		if i+1 == len(passages) || passages[i+1].Page != passage.Page {
			parsed.Text.Pages = append(parsed.Text.Pages, fact.Page{Number: passage.Page, Text: page.String()})
			page.Reset()
		}
	}
	return parsed
}
