package web

import (
	"cmp"
	"maps"
	"net/http"
	"path"
	"slices"
	"strings"

	"graphsync/fact"
)

func (c *crawl) listing(shadows map[string]string) fact.Listing {
	listing := fact.Listing{Rendered: true}
	listed := c.documents()
	listing.Entries = c.entries(listed, shadows)
	if reason := c.incomplete(len(listed)); reason != "" {
		listing.Gaps = append(listing.Gaps, fact.Gap{Reason: reason})
	}
	incomplete := len(listing.Gaps) > 0
	for _, name := range slices.Sorted(maps.Keys(c.pages)) {
		p, known := c.pages[name], c.past.known[name] && c.takes(name)
		switch {
		case p.state == gone && known && incomplete:
			listing.Gone = append(listing.Gone, name)
		case p.state == present && p.Skip != "" && c.takes(name):
			c.skipped[name] = p.Skip
		case !p.unknown():
		case known:
			delete(c.skipped, name)
			listing.Gaps = append(listing.Gaps, p.gap(name))
		case p.state == walled && namesSignIn(name) && name != c.scope.start:
			c.skipped[name] = "sign-in form"
		case name == c.scope.start && c.mapped.found && !c.mapped.paths[name]:
			// Sitemaps name the pages, and the url need not be one.
		case p.linked:
			listing.Gaps = append(listing.Gaps, p.gap(name))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(shadows)) {
		if c.pages[name] == nil && c.past.known[name] && c.takes(name) {
			listing.Gaps = append(listing.Gaps, c.gapBehind(name, shadows[name]))
		}
	}
	for name, kind := range c.skipped {
		path, _, _ := strings.Cut(name, "?") // a query can hold a token
		listing.Skip(path, kind)
	}
	c.coverSignedPaths(&listing, listed)
	return listing
}

// coverSignedPaths gives a document that is stored under a signed path the fate of
// its path without the signature. If that is listed, the engine sees a move.
func (c *crawl) coverSignedPaths(listing *fact.Listing, listed []string) {
	for _, gap := range listing.Gaps {
		for _, stored := range c.past.signedAs[gap.Path] {
			listing.Gaps = append(listing.Gaps, fact.Gap{Path: stored, Reason: gap.Reason, Wall: gap.Wall})
		}
	}
	for _, path := range slices.Concat(listed, listing.Gone) {
		listing.Gone = append(listing.Gone, c.past.signedAs[path]...)
	}
}

// incomplete says why the listing as a whole is, if it is. A sign-in wall has a
// gap for each page instead, so that the guard can count them.
func (c *crawl) incomplete(documents int) string {
	if reason := cmp.Or(c.stopped, c.mapped.fault); reason != "" || documents > 0 {
		return reason
	}
	switch start := c.pages[c.scope.start]; {
	case start.state == blocked:
		return "the url gave no page: " + start.reason
	case start.state == gone && len(c.past.known) == 0:
		return "the site has no page at the url; check it"
	}
	return ""
}

// documents returns the paths to list. Of two addresses for the same text, it
// keeps the one that the page calls canonical, or else the plainer one.
func (c *crawl) documents() []string {
	listed := map[string]bool{}
	for name, p := range c.pages {
		// The target of a redirect that proved a page gone or walled has no depth.
		if _, reached := c.depths[name]; p.state == present && p.Format != "" && (reached || p.Before != nil) && c.takes(name) {
			listed[name] = true
		}
	}
	repeats := func(p *page, other string) bool {
		if twin := c.pages[other]; twin != nil && twin.unknown() && c.past.known[other] {
			return c.past.records[other].Gist == p.Gist
		}
		return listed[other] && c.pages[other].Gist == p.Gist
	}
	for _, twins := range []func(name string) []string{
		func(name string) []string { return []string{c.pages[name].Canonical} },
		plainerNames,
	} {
		for _, name := range slices.Sorted(maps.Keys(listed)) {
			p := c.pages[name]
			// A collapsed page stays, or a fault of the site would pass for a deletion.
			if p.Gist != "" && p.Before == nil && slices.ContainsFunc(twins(name), func(other string) bool { return repeats(p, other) }) {
				delete(listed, name)
			}
		}
	}
	return slices.Sorted(maps.Keys(listed))
}

func plainerNames(name string) []string {
	var names []string
	file := fileOf(name)
	if file != name {
		names = append(names, file)
	}
	switch {
	case file == rootName:
		return append(names, indexName, indexName+".html")
	case path.Base(file) == indexName:
		return append(names, file+".html", file+".htm", file+".php")
	}
	return append(names, file+"/"+indexName)
}

func (c *crawl) entries(listed []string, shadows map[string]string) []fact.Entry {
	var entries []fact.Entry
	var writer memoWriter
	recipe := c.recipe()
	sharing := map[string]int{}
	for _, name := range listed {
		sharing[c.scope.address(name)]++
	}
	for i, name := range listed {
		uri := c.scope.address(name)
		// A link in a page's text has no token, and must not resolve to just any of several documents.
		if sharing[uri] > 1 {
			uri = c.scope.origin + c.scope.target(name)
		}
		m := memo{Recipe: recipe, Hidden: c.hidden, Self: c.recordOf(name)}
		if i == 0 {
			m.Carrier, m.Others = c.past.carrier, c.unlisted(listed, shadows)
			if name != c.past.carrierPath {
				m.Carrier++
			}
		}
		entry := fact.Entry{Path: name, URI: uri, Format: m.Self.Format, Stamp: m.Self.Stamp, Memo: writer.encode(m), Omitted: m.Self.Omitted}
		entry.Modified, _ = http.ParseTime(m.Self.Modified) // the zero time stands for none
		if former := c.past.outdated[name]; former.Stamp != entry.Stamp && former.sameContent(m.Self) {
			entry.Rereads = former.Stamp
		}
		entries = append(entries, entry)
	}
	return entries
}

func (c *crawl) recordOf(name string) record {
	r := c.pages[name].record
	r.Mapped = c.mapped.whole[name]
	r.Fed = c.mapped.paths[name] && !r.Mapped
	return r
}

// unlisted gathers the records that no entry of their own keeps: today's, and
// the former ones of addresses that could not be seen.
func (c *crawl) unlisted(listed []string, shadows map[string]string) map[string]record {
	records := map[string]record{}
	for name, r := range c.past.records {
		p := c.pages[name]
		if !c.past.known[name] && (p != nil && p.unknown() || p == nil && (shadows[name] != "" || c.stopped != "")) {
			records[name] = r
		}
	}
	for name, p := range c.pages {
		if _, isListed := slices.BinarySearch(listed, name); p.state == present && !isListed {
			records[name] = c.recordOf(name)
		}
	}
	return records
}
