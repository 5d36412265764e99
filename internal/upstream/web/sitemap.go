package web

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	"golang.org/x/net/html/charset"

	"graphsync/fact"
)

const maxSitemaps = 1000

var errNoSitemap = errors.New("it is not an XML sitemap; mend it, or check the source's headers")

// sitemaps is what a site's sitemaps list within the scope.
type sitemaps struct {
	paths map[string]bool
	// found is set if they name anything in scope, whether or not it is wanted.
	found bool
	// doubtful is set if there may be a sitemap that was not read, and fault if
	// there is one.
	doubtful bool
	fault    string
}

// provenance says how a sitemap's address came to us, and so what its absence means.
type provenance int

const (
	guessed provenance = iota
	declared
	nested
)

func (c *crawl) readSitemaps(ctx context.Context) sitemaps {
	m := sitemaps{paths: map[string]bool{}, doubtful: c.rules.hidden}
	seen := map[string]bool{}
	for _, address := range c.rules.sitemaps {
		c.readSitemap(ctx, &m, seen, address, declared)
	}
	for _, folder := range []string{c.scope.folder, "/"} {
		if !m.found && c.rules.allows(folder+"sitemap.xml") {
			c.readSitemap(ctx, &m, seen, folder+"sitemap.xml", guessed)
		}
	}
	return m
}

func (c *crawl) readSitemap(ctx context.Context, m *sitemaps, seen map[string]bool, address string, from provenance) {
	u, err := c.scope.seed.Parse(address)
	if err != nil || !c.scope.owns(u) {
		m.doubtful = true
		return
	}
	target := canonical(u)
	if len(seen) == maxSitemaps && !seen[target] {
		m.fault = fmt.Sprintf("the site has more than %d sitemaps; list fewer in robots.txt", maxSitemaps)
		return
	}
	if seen[target] || c.stopped != "" {
		return
	}
	seen[target] = true
	a, err := c.follow(ctx, c.scope.origin+target, c.room())
	if !c.account(ctx, a, err) {
		return
	}
	var pages, children []string
	switch {
	case err != nil:
	case a.gone() && from != nested:
		m.doubtful = m.doubtful || from == declared
		return
	case a.status != http.StatusOK:
		err = errors.New(a.String())
	default:
		pages, children, err = parseSitemap(a)
	}
	// Many sites answer a missing file with 403, a redirect or a page.
	if from == guessed && (errors.Is(err, errNoSitemap) || a.status/100 == 3 || a.status/100 == 4) {
		m.doubtful = true
	} else if err != nil {
		m.fault = fmt.Sprintf("sitemap %s: %v", fileOf(target), err)
	}
	for _, page := range pages {
		if u, err := u.Parse(page); err == nil {
			path, ok := c.scope.pathOf(u)
			m.found = m.found || ok
			// One more than the limit is enough to end the crawl as incomplete.
			if ok && len(m.paths) <= c.maxPages && c.admits(path) {
				m.paths[path] = true
			}
		}
	}
	for _, child := range children {
		if u, err := u.Parse(child); err == nil {
			c.readSitemap(ctx, m, seen, u.String(), nested)
		}
	}
}

func parseSitemap(a answer) (pages, children []string, err error) {
	if a.oversize {
		return nil, nil, errTooLarge
	}
	var source io.Reader = bytes.NewReader(a.body)
	if bytes.HasPrefix(a.body, []byte("\x1f\x8b")) {
		if source, err = gzip.NewReader(source); err != nil {
			return nil, nil, fmt.Errorf("it is damaged (%w); mend it", err)
		}
	}
	var root struct {
		XMLName  xml.Name
		Pages    []string `xml:"url>loc"`
		Children []string `xml:"sitemap>loc"`
	}
	decoder := xml.NewDecoder(io.LimitReader(source, fact.MaxFileBytes))
	decoder.CharsetReader = charset.NewReaderLabel
	decoder.Strict = false // a bare & in an address is common
	err = decoder.Decode(&root)
	if !slices.Contains([]string{"urlset", "sitemapindex"}, root.XMLName.Local) {
		return nil, nil, errNoSitemap
	}
	if err != nil {
		return nil, nil, fmt.Errorf("it is cut off, damaged, or unpacks to more than %d MiB; mend it", fact.MaxFileBytes>>20)
	}
	for _, list := range [][]string{root.Pages, root.Children} {
		for i := range list {
			list[i] = strings.TrimSpace(list[i])
		}
	}
	return root.Pages, root.Children, nil
}
