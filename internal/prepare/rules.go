package prepare

import (
	"fmt"
	"maps"
	"slices"

	"graphsync/fact"
	"graphsync/internal/result"
	"graphsync/internal/rules"
)

// maxWarnings bounds the faults that are named in one document.
const maxWarnings = 20

// applyRules returns the rules extractor's reply for each passage, or else nils. It
// records the document's links in the pointer, with a fingerprint of where they lead.
func (p *Preparer) applyRules(d *Draft, job Job) ([]*fact.Reply, error) {
	replies := make([]*fact.Reply, len(d.Passages))
	if p.recipe.Rules == nil {
		return replies, nil
	}
	index, pointer := job.Links, &d.Pointer
	document := rules.Document{ID: d.id, URI: pointer.URI, Format: pointer.Format, Text: d.parsed.Text, Spans: d.parsed.Spans, NameProperty: p.recipe.settings.Schema.NameProperty}
	read := p.recipe.Rules.Extract(document, func(link string) string {
		pointer.Links = append(pointer.Links, link)
		return index.Resolve(link)
	})
	if err := index.Err(); err != nil {
		return nil, fmt.Errorf("resolve links: %w", err)
	}
	pointer.Links = slices.Compact(slices.Sorted(slices.Values(pointer.Links)))
	pointer.Resolved = Resolved(d.id, pointer.Links, index)
	pointer.DeadLinks, pointer.LinkNames = read.DeadLinks, read.Names
	for i := range read.Replies {
		replies[i] = &read.Replies[i]
	}
	p.tellOfReading(d, job.Base, read)
	return replies, nil
}

// tellOfReading counts the dead links, and names the faults in front matter unless these rules have read the same bytes before.
func (p *Preparer) tellOfReading(d *Draft, base fact.Pointer, read rules.Reading) {
	if base.Live() && base.SHA256 == d.Pointer.SHA256 && base.Resolved != "" && !p.recipe.Upgraded(base) {
		read.Faults = nil
	}
	p.events.Update(func(r *result.Report) {
		r.DeadLinks += len(read.DeadLinks)
		for _, fault := range read.Faults[:min(len(read.Faults), maxWarnings)] {
			r.Warnings = append(r.Warnings, result.Warning{Document: d.id, Line: fault.Line, Reason: fault.Reason})
		}
	})
}

// LinkNames returns the names that the document gives itself.
func (d *Draft) LinkNames() []string { return rules.Names(d.Pointer.Format, d.parsed.Text) }

// Sites lists the sources that links can reach by a web address, in order of name.
func (r *Recipe) Sites() (sites []rules.Site) {
	for _, name := range slices.Sorted(maps.Keys(r.sources)) {
		if s := r.sources[name]; s.PublicURL != "" {
			sites = append(sites, rules.Site{Source: name, URL: s.PublicURL})
		}
		if s := r.sources[name]; s.URL != "" {
			sites = append(sites, rules.Site{Source: name, URL: s.URL, Crawled: true})
		}
	}
	return sites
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
