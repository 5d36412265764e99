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

// applyRules returns the replies of a rules extractor. It adds the document's links
// to the pointer, with a fingerprint of where they lead.
func (p *Preparer) applyRules(d *Draft, e *extractor, job Job) (func(passage int) fact.Reply, error) {
	index, pointer, first := job.Links, &d.Pointer, d.Pointer.Resolved == ""
	document := rules.Document{ID: d.id, URI: pointer.URI, Format: pointer.Format, Text: d.parsed.Text, Spans: d.parsed.Spans, NameProperty: p.recipe.settings.Schema.NameProperty}
	resolve := func(link string) string {
		if answer, known := job.Answers[link]; known {
			return answer
		}
		return index.Resolve(link)
	}
	read := e.rules.Extract(document, func(link string) string {
		pointer.Links = append(pointer.Links, link)
		return resolve(link)
	})
	if err := index.Err(); err != nil {
		return nil, fmt.Errorf("resolve links: %w", err)
	}
	pointer.Links = slices.Compact(slices.Sorted(slices.Values(pointer.Links)))
	d.Answers = Answers(pointer.Links, resolve)
	pointer.Resolved = Resolved(d.id, d.Answers)
	pointer.DeadLinks, pointer.LinkNames = slices.Compact(slices.Sorted(slices.Values(append(pointer.DeadLinks, read.DeadLinks...)))), read.Names
	if first {
		p.tellOfReading(d, job.Base, read)
	}
	for i, reply := range read.Replies {
		// A page that every record claimed would be a hub that says nothing.
		if i > 0 && uses(d.pool.members, fact.ByRecords) && len(reply.Entities) == 1 {
			read.Replies[i] = fact.Reply{}
		}
	}
	return func(passage int) fact.Reply { return read.Replies[passage] }, nil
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

// Answers returns where each of a document's links leads.
func Answers(links []string, resolve func(link string) string) (answers []string) {
	for _, link := range links {
		answers = append(answers, resolve(link))
	}
	return answers
}

// Resolved is the fingerprint of where a document's links lead. It shows that a target has
// come, moved or gone, without the document being read.
func Resolved(id string, answers []string) string {
	return fact.Fingerprint(append(slices.Clip(answers), id)...)
}
