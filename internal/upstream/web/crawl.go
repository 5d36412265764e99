package web

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"graphsync/fact"
	"graphsync/internal/upstream"
)

// maxFaults is the number of addresses in a row that may go unanswered before
// the site is taken to be down.
const maxFaults = 10

// crawl is one listing in the making.
type crawl struct {
	*Site
	judge
	past    memory
	rules   *robots
	mapped  sitemaps
	reach   int // the depth that applies: zero where sitemaps name the pages
	pages   map[string]*page
	depths  map[string]int
	queue   []string
	skipped map[string]string // the kind of each address that was passed over
	ways    map[string]*ways
	// overflow is set if an address was left out of a full queue.
	overflow bool

	requests, faults int
	downloaded       int64
	// stopped says why the crawl ended early, and err is a local fault.
	stopped string
	err     error
}

// List crawls the site. A fault of the site, or a limit, is a gap.
func (s *Site) List(ctx context.Context, req fact.ListRequest) (fact.Listing, error) {
	c := &crawl{
		Site: s, past: s.recall(req.Known, req.Full), rules: &robots{},
		pages: map[string]*page{}, depths: map[string]int{}, skipped: map[string]string{}, ways: map[string]*ways{},
	}
	limited, cancel := context.WithTimeout(ctx, s.maxTime)
	defer cancel()
	c.run(limited)
	former := c.formerTokens()
	// A feed's old addresses are visited from memory, and would otherwise stay unknown for ever.
	maps.DeleteFunc(c.pages, func(path string, _ *page) bool { return former.moved[path] })
	shadows := c.shadows(former)
	c.lookBehind(limited, shadows)
	if err := errors.Join(ctx.Err(), c.err); err != nil {
		return fact.Listing{}, err
	}
	asked := map[string]string{}
	for path, p := range c.pages {
		asked[path] = p.asked
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.asked = asked
	return c.listing(shadows), nil
}

func (c *crawl) run(ctx context.Context) {
	rules, err := c.readRobots(ctx)
	if err != nil {
		if c.account(ctx, answer{}, err) {
			c.stopped = err.Error()
		}
		return
	}
	c.mu.Lock()
	c.rules, c.Site.rules = rules, rules
	c.mu.Unlock()

	c.mapped = c.readSitemaps(ctx)
	remembered := c.mapped.remember(c.past.records)
	if c.reach = c.depth; c.mapped.found || remembered && c.mapped.fault != "" {
		c.reach = 0
	}
	if c.stopped != "" {
		return
	}
	var a answer
	c.judge, a, err = c.probe(ctx, rules, c.room())
	c.account(ctx, a, err)

	seed, _ := c.scope.linkTo(c.scope.seed)
	c.note(seed)
	c.depths[c.scope.start], c.queue = 0, []string{c.scope.start}
	for _, path := range slices.Sorted(maps.Keys(c.mapped.paths)) {
		c.enqueue(path, 0)
	}
	for i := 0; i < len(c.queue) && c.stopped == ""; i++ {
		c.expand(ctx, c.queue[i])
		for again := true; again && i == len(c.queue)-1; {
			again = c.tryOtherLinks(ctx)
		}
	}
	if c.overflow && c.stopped == "" {
		c.stopAtMaxPages()
	}
}

// expand visits an address and queues what it links to.
func (c *crawl) expand(ctx context.Context, path string) {
	depth := c.depths[path]
	p := c.visit(ctx, path, route{fromStart: path == c.scope.start})
	p.linked = true
	for p.state == present && p.To != "" && c.pages[p.To] != nil {
		if _, queued := c.depths[p.To]; !queued {
			c.depths[p.To] = depth
		}
		p = c.pages[p.To]
	}
	if p.state != present {
		return
	}
	if path == c.scope.start {
		c.signInBox = p.Password
		c.down = p.Before != nil && p.Gist == c.missing.Gist
	}
	for _, link := range p.Links {
		c.enqueue(link, depth+1)
		// A signature can expire before the file's turn comes.
		if _, queued := c.depths[link]; queued && isFile(link) && c.waysTo(link).latest != "" && c.stopped == "" {
			c.visit(ctx, link, route{})
		}
	}
	for _, file := range p.Outside {
		c.skipped[c.scope.origin+file] = "file outside the url's path"
	}
}

func (c *crawl) enqueue(path string, depth int) {
	if _, queued := c.depths[path]; queued || !c.follows(path, depth) || !c.admits(path) {
		return
	}
	if len(c.queue) > c.maxPages {
		c.overflow = true
		return
	}
	c.depths[path] = depth
	c.queue = append(c.queue, path)
}

func (c *crawl) stopAtMaxPages() {
	c.stopped = fmt.Sprintf("the crawl reached its limit of %d pages; raise max_pages, set depth, or exclude part of the site", c.maxPages)
}

// follows reports whether a link is near enough. Every page brings its files.
func (c *crawl) follows(path string, depth int) bool {
	return depth <= c.reach || depth == c.reach+1 && (isFile(path) || isAsset(path))
}

// admits reports whether an address is to be asked for, and notes why if not.
func (c *crawl) admits(name string) bool {
	switch {
	case !c.wants(name):
	case isAsset(name):
		if c.takes(name) {
			c.skipped[name] = upstream.SkipKind(fileOf(name))
		}
	case !c.rules.allows(escape(c.targetOf(name))):
		c.pages[name], c.depths[name] = disallowed(), 0
		c.skipped[name] = "disallowed by robots.txt"
	default:
		return true
	}
	return false
}

func (c *crawl) room() int64 { return c.maxBytes - c.downloaded }

// account books an answer against the limits, and reports whether the crawl goes on.
func (c *crawl) account(ctx context.Context, a answer, err error) bool {
	c.downloaded += int64(len(a.body))
	if c.faults++; err == nil && !a.busy() {
		c.faults = 0
	}
	switch {
	case c.stopped != "":
	case ctx.Err() != nil:
		c.stopped = fmt.Sprintf("the crawl reached its limit of %v; raise max_time, or narrow the url", c.maxTime)
	case c.room() < 0:
		c.stopped = fmt.Sprintf("the crawl reached its limit of %d bytes; raise max_bytes, or narrow the url", c.maxBytes)
	case errors.Is(err, errSlowDown):
		c.stopped = errSlowDown.Error()
	case c.faults >= maxFaults:
		c.stopped = fmt.Sprintf("%d addresses in a row got no answer, or 502 to 504; try again later", maxFaults)
	}
	return c.stopped == ""
}
