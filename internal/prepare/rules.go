package prepare

import (
	"fmt"
	"slices"

	"graphsync/fact"
	"graphsync/internal/rules"
)

// applyRules returns the rules extractor's reply for each passage, or else nils. It
// records the document's links in the pointer, with a fingerprint of where they lead.
func (p *Preparer) applyRules(d *Draft, job Job) ([]*fact.Reply, error) {
	replies := make([]*fact.Reply, len(d.Passages))
	if p.recipe.Rules == nil {
		return replies, nil
	}
	var index *rules.Index
	var err error
	pointer := &d.Pointer
	document := rules.Document{ID: d.id, URI: pointer.URI, Format: pointer.Format, Text: d.parsed.Text, Spans: d.parsed.Spans}
	all := p.recipe.Rules.Extract(document, func(link string) string {
		if index, err = job.Links(); err != nil {
			return ""
		}
		pointer.Links = append(pointer.Links, link)
		return index.Resolve(link)
	})
	if err != nil {
		return nil, fmt.Errorf("resolve links: %w", err)
	}
	pointer.Links = slices.Compact(slices.Sorted(slices.Values(pointer.Links)))
	pointer.Resolved = Resolved(d.id, pointer.Links, index)
	for i := range all {
		replies[i] = &all[i]
	}
	return replies, nil
}

// Resolved is the fingerprint of where a document's links lead. It shows that a target has
// come, moved or gone, without the document being read.
func Resolved(id string, links []string, index *rules.Index) string {
	targets := make([]string, 0, 1+len(links))
	for _, link := range links {
		targets = append(targets, index.Resolve(link))
	}
	return fact.Fingerprint(append(targets, id)...)
}
