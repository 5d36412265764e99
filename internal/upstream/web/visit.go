package web

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"graphsync/fact"
)

type state int

const (
	blocked state = iota // unknown
	walled               // unknown, since it asks for a sign-in
	gone
	present
)

// page is the outcome of a visit to one address.
type page struct {
	record
	state  state
	reason string
	// linked is set if a link or a sitemap names it, not just a redirect.
	linked bool
	// asked is the target of the request, with any signature.
	asked string
}

func (p *page) unknown() bool { return p.state == blocked || p.state == walled }

// route is how a visit got to an address.
type route struct {
	hops      int
	fromStart bool
	// target, if set, is asked for in place of the path's latest link.
	target string
}

func disallowed() *page {
	return &page{reason: "robots.txt disallows it; have the site allow graph-sync, or exclude it"}
}

func wall(cause string) *page {
	return &page{state: walled, reason: cause + "; pass credentials in the source's headers, or exclude it"}
}

// visit asks for an address, once in a crawl, and follows its redirects.
func (c *crawl) visit(ctx context.Context, path string, via route) *page {
	if p, ok := c.pages[path]; ok {
		return p
	}
	// A redirect that comes back here finds this.
	c.pages[path] = &page{reason: fmt.Sprintf("it redirects in a loop, or more than %d times; mend it or exclude it", maxRedirects)}
	if via.hops > maxRedirects {
		return c.pages[path]
	}
	p := c.fetch(ctx, path, via)
	c.pages[path] = p
	if c.stopped != "" {
		delete(c.pages, path) // the gap for the whole source covers it
		return &page{}
	}
	return p
}

func (c *crawl) fetch(ctx context.Context, path string, via route) *page {
	via.target = cmp.Or(via.target, c.targetOf(path))
	w := c.waysTo(path)
	w.tried = append(w.tried, via.target)
	if w.latest == "" && hasToken(path) {
		return &page{reason: needsLink}
	}
	p := c.ask(ctx, path, via)
	// After a redirect to the same path, asked is already the target that answered.
	p.asked, p.Signed = cmp.Or(p.asked, via.target), unsign(via.target) != via.target
	if p.state == gone && !p.Signed && c.past.records[path].Signed {
		p.state, p.reason = blocked, needsLink
	}
	return p
}

func (c *crawl) ask(ctx context.Context, path string, via route) *page {
	if !c.rules.allows(escape(via.target)) {
		return disallowed()
	}
	if c.requests++; c.requests > c.maxPages {
		c.stopAtMaxPages()
		return &page{}
	}
	former := c.past.records[path]
	a, err := c.client.getIfChanged(ctx, request{address: c.scope.origin + via.target, etag: former.ETag, room: c.room(), wants: readableAs(path)}, former.Modified)
	switch {
	case !c.account(ctx, a, err):
		return &page{}
	case err != nil:
		return &page{reason: err.Error()}
	case a.status == http.StatusOK:
		return c.examine(ctx, path, a, via)
	case a.status == http.StatusNotModified && former.ETag+former.Modified != "":
		for _, path := range former.Links { // a page with signed links has no validators
			c.note(link{path: path})
		}
		return &page{record: former, state: present}
	case a.location != nil:
		permanent := a.status == http.StatusMovedPermanently || a.status == http.StatusPermanentRedirect
		return c.redirect(ctx, path, a.location, permanent, via)
	case a.gone():
		return &page{state: gone}
	case a.status == http.StatusUnauthorized:
		return wall("the site answered 401 Unauthorized")
	}
	return &page{reason: a.String()}
}

// examine decides whether an answer of 200 is the document that was asked for.
func (c *crawl) examine(ctx context.Context, path string, a answer, via route) *page {
	d, err := c.interpret(ctx, path, a)
	if err != nil {
		c.account(ctx, answer{}, nil)
		return &page{reason: err.Error()}
	}
	if d.refresh != nil {
		return c.redirect(ctx, path, d.refresh, !leadsToSignIn(d.refresh), via)
	}
	former := c.past.records[path]
	missing := c.looksMissing(c.scope, path, d)
	if hasCollapsed(d, former, missing) {
		d.Before = new(former.whole())
	}
	if _, outdated := c.past.outdated[path]; d.Stamp == former.Stamp && !outdated {
		d.Body = former.Body // a nonce must not rewrite the ledger on every run
	}
	// Many sites show their start page for any path.
	isStart := via.fromStart && (!c.mapped.found || c.mapped.paths[c.scope.start] || c.past.known[path])
	switch {
	case c.isWall(d, former, missing):
		return wall("it shows a sign-in form")
	case missing && !isStart && !c.down:
		return &page{state: gone}
	case d.isPage() && c.past.known[path] && isFile(path) && former.Format != "" && former.Gist == "":
		return &page{reason: "the site answered with a page in place of the file; check the link, or exclude it"}
	case d.Format == "" && c.past.known[path] && (d.Before != nil || !d.isPage()):
		return &page{reason: "the site answered with a notice or another type of file in its place; try again later, or exclude it"}
	}
	for _, to := range d.links {
		c.note(to)
	}
	if d.Format != "" && d.Stamp != "" && c.takes(path) {
		if c.err = c.spool.put(d.Stamp, d.data); c.err != nil {
			c.stopped = c.err.Error()
		}
	}
	return &page{record: d.record, state: present}
}

func (c *crawl) redirect(ctx context.Context, path string, to *url.URL, permanent bool, via route) *page {
	// The query is left out, since it may hold a token.
	where := fmt.Sprintf("it redirects to %.200s", to.Scheme+"://"+to.Host+to.EscapedPath())
	onto, inScope := c.scope.linkTo(to)
	target := onto.path
	// A page that moved for good to "login" may be about signing in, so it is looked at.
	if inScope && !permanent && namesSignIn(target) && !namesSignIn(path) || !inScope && (namesSignIn(to.Path) || !permanent && leadsToSignIn(to)) {
		return wall(where + ", a sign-in form")
	}
	if !inScope || !c.wants(target) || isAsset(target) {
		switch {
		case via.fromStart:
			return &page{reason: where + ", which is outside the source; set url to where the site is now"}
		case !permanent && c.past.known[path]:
			return &page{reason: where + ", which is outside the source; try again later, or exclude it"}
		}
		return &page{state: present, record: record{Skip: "redirect out of the source"}}
	}
	onward := route{hops: via.hops + 1, fromStart: via.fromStart}
	// A server may answer an address with a redirect to the same one, signed.
	if target == path && onto.target != via.target && via.hops < maxRedirects {
		onward.target = onto.target
		return c.fetch(ctx, path, onward)
	}
	c.note(onto)
	next := c.visit(ctx, target, onward)
	known, start := c.past.known[path], c.scope.start
	switch {
	case next.unknown():
		return &page{state: next.state, reason: where + ": " + strings.TrimPrefix(next.reason, where+": ")}
	case next.Password && !permanent && (known || !via.fromStart) && (!c.signInBox || next.Size < little):
		return wall(where + ", a sign-in form")
	case c.sendsMissingTo(target) && !permanent && known && (via.fromStart || c.past.known[start] && c.pages[start].unknown()):
		return &page{reason: where + ", as every address does; try again later, or set url to that address"}
	case next.state == gone, c.sendsMissingTo(target) && !via.fromStart:
		return &page{state: gone}
	}
	return &page{state: present, record: record{To: target}}
}

func (p *page) gap(path string) fact.Gap {
	return fact.Gap{Path: path, Reason: p.reason, Wall: p.state == walled}
}
