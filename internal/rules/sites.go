package rules

import (
	"cmp"
	"net/url"
	"path"
	"slices"
	"strings"

	"graphsync/internal/upstream"
)

// site is a Site with its address taken apart.
type site struct {
	Site
	host string
	// base is the path of the source's root on the host, with a final slash.
	base string
}

// parseSites puts the longest base first, so that a site within another is asked before it.
func parseSites(given []Site) (sites []site) {
	for _, s := range given {
		if u := webURL(s.URL); u != nil {
			sites = append(sites, site{s, hostOf(u), strings.TrimSuffix(u.Path, "/") + "/"})
		}
	}
	slices.SortFunc(sites, func(a, b site) int { return cmp.Or(len(b.base)-len(a.base), strings.Compare(a.Source, b.Source)) })
	return sites
}

// atURL prefers the asking source's own pages. An address that no document has leads nowhere only
// if it lies under a public URL, since a crawled site may redirect it, or have it beyond the crawl's limits.
func (x *Index) atURL(asking string, u *url.URL) string {
	if id := x.of(asking).urls.first(urlKeys(u)); id != "" {
		return id
	}
	answer := elsewhere
	for _, s := range x.sites {
		var found string
		switch within := strings.HasPrefix(u.Path+"/", s.base); {
		case s.host != hostOf(u):
			continue
		case s.Crawled:
			found = x.of(s.Source).urls.first(urlKeys(u))
		case within:
			found = x.of(s.Source).under(s.Source, upstream.EncodePath(u.Path[len(s.base)-1:]))
			if found == "" {
				answer = ""
			}
		}
		if isDocument(found) {
			return found
		}
	}
	return answer
}

// under looks an address up from a folder that is taken for the site's root.
func (s *spellings) under(root, address string) string {
	address = path.Join("/", address)
	if id := s.atPath(root + address); id != "" {
		return id
	}
	return s.atRoute(strings.TrimSuffix(folderRoute(root)+address, "/"))
}

// onSite resolves an address from the root of the site, or one that leaves the source with "..", for a document in dir.
func (x *Index) onSite(dir, address string) string {
	source, _, _ := strings.Cut(dir, "/")
	at := slices.IndexFunc(x.sites, func(s site) bool { return s.Source == source && !s.Crawled })
	published := func(address string) string {
		return x.atURL(source, &url.URL{Scheme: "https", Host: x.sites[at].host, Path: address})
	}
	if strings.HasPrefix(address, "../") {
		if at < 0 {
			return elsewhere
		}
		return published(path.Join(x.sites[at].base, address))
	}
	// The site's root is the source's, or else the nearest folder above the document that has the address.
	s, roots := x.of(source), []string{source}
	for ; strings.Contains(dir, "/"); dir = path.Dir(dir) {
		roots = append(roots, dir)
	}
	inRoots := func(address string) string {
		return firstDocument(roots, func(root string) string { return s.under(root, address) })
	}
	found := inRoots(address)
	if at < 0 {
		return cmp.Or(found, s.withoutBase(roots, address, inRoots))
	}
	if onHost := published("/" + address); !isDocument(found) && (isDocument(onHost) || !namesFile(address)) {
		return onHost
	}
	return found
}

// withoutBase tries an address without a base of one part, such as /docs, or of two, such as /en/latest. A part that is
// the name of a folder is no base, and one name alone is too little to go by after two parts are dropped.
func (s *spellings) withoutBase(roots []string, address string, find func(string) string) string {
	for dropped := range 2 {
		first, rest, _ := strings.Cut(strings.Trim(address, "/"), "/")
		isFolder := slices.ContainsFunc(roots, func(root string) bool { return s.routes().folders[routeKey(folderRoute(root)+"/"+first)+"/"] })
		if isFolder || rest == "" || dropped > 0 && !strings.Contains(rest, "/") {
			break
		}
		if found := find(rest); found != "" {
			return found
		}
		address = rest
	}
	return ""
}

// webURL is nil unless raw is an absolute http or https URL.
func webURL(raw string) *url.URL {
	if len(raw) < 4 || !strings.EqualFold(raw[:4], "http") {
		return nil
	}
	if u, err := url.Parse(raw); err == nil && isWeb(u) {
		return u
	}
	return nil
}

func isWeb(u *url.URL) bool { return (u.Scheme == "http" || u.Scheme == "https") && u.Host != "" }

// hostOf leaves out the scheme's own port.
func hostOf(u *url.URL) string {
	port := ":443"
	if u.Scheme == "http" {
		port = ":80"
	}
	return strings.TrimSuffix(strings.ToLower(u.Host), port)
}

// urlKeys spells an address without what never matters, and again without what
// a server usually redirects: the scheme, a final slash, index.html.
func urlKeys(u *url.URL) (exact, loose string) {
	query := u.Query()
	for name := range query {
		if strings.HasPrefix(name, "utm_") {
			delete(query, name)
		}
	}
	page := strings.TrimSuffix(strings.TrimSuffix(u.Path, "/index.html"), "/index.htm")
	return u.Scheme + "://" + hostOf(u) + cmp.Or(u.EscapedPath(), "/") + "?" + u.RawQuery,
		hostOf(u) + strings.TrimSuffix(page, "/") + "\x00" + query.Encode()
}
