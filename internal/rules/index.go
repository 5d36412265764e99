package rules

import (
	"cmp"
	"net/url"
	"path"
	"slices"
	"strings"

	"graphsync/fact"
	"graphsync/internal/upstream"
)

// Index answers the questions of Extract about one source's documents. Its
// answers do not depend on the order of Add. Once Add is done, Resolve is safe
// for concurrent use.
type Index struct {
	ids                map[string]struct{}
	paths, names, urls claims
}

// claims holds, for each spelling, the document with the best claim to it.
type claims map[string]claim

type claim struct {
	id   string
	rank int
}

// add prefers the lower rank, then the shallower document, then the smaller id.
func (c claims) add(spelling, id string, rank int) {
	old, ok := c[spelling]
	if !ok || cmp.Or(rank-old.rank, strings.Count(id, "/")-strings.Count(old.id, "/"), strings.Compare(id, old.id)) < 0 {
		c[spelling] = claim{id, rank}
	}
}

func (c claims) first(spellings ...string) string {
	for _, spelling := range spellings {
		if found, ok := c[spelling]; ok {
			return found.id
		}
	}
	return ""
}

// NewIndex returns an index of no documents.
func NewIndex() *Index {
	return &Index{ids: map[string]struct{}{}, paths: claims{}, names: claims{}, urls: claims{}}
}

// Add makes a document a possible target.
func (x *Index) Add(id, uri string) {
	x.ids[id] = struct{}{}
	if u := webURL(uri); u != nil {
		exact, loose := urlKeys(u)
		x.urls.add(exact, id, 0)
		x.urls.add(loose, id, 0)
	}
	key := fact.Key(id)
	stem, format := cutFormat(key)
	rank := 1
	if format != fact.Markdown {
		rank = 2
	}
	x.paths.add(key, id, 0)
	x.paths.add(stem, id, rank)
	x.addNames(stem, id, rank)
	if format != fact.Markdown {
		x.addNames(key, id, rank)
	}
	dir, base := path.Split(stem)
	if i := slices.Index([]string{"index", "_index", "readme"}, base); i >= 0 {
		rank += 2 * (i + 1)
		x.paths.add(dir, id, rank)
		x.addNames(strings.TrimSuffix(dir, "/"), id, rank)
	}
}

// addNames adds every tail of a path: b/c and c for source/b/c.
func (x *Index) addNames(key, id string, rank int) {
	const respelled = 10
	for {
		var ok bool
		if _, key, ok = strings.Cut(key, "/"); !ok {
			return
		}
		x.names.add(key, id, rank)
		if other := hyphenate(key); other != key {
			x.names.add(other, id, rank+respelled)
		}
	}
}

// Resolve returns the id of the document that a question leads to, or "":
//
//	path:docs/a/b   that id, give or take case, extension or a folder's index
//	wiki:docs/b     a document anywhere in the source whose path ends so
//	url:https://…   the web page at that address
func (x *Index) Resolve(link string) string {
	kind, name, _ := strings.Cut(link, ":")
	switch kind + ":" {
	case askPath:
		for _, id := range [...]string{name, name + ".md"} {
			if _, ok := x.ids[id]; ok {
				return id
			}
		}
		key := fact.Key(name)
		bare := strings.TrimSuffix(key, "/")
		// Site generators have authors link to the .html that a .md becomes.
		return x.paths.first(key, bare, bare+"/", strings.TrimSuffix(key, ".html"))
	case askWiki:
		_, key := fact.SplitID(fact.Key(name))
		if stem, format := cutFormat(key); format == fact.Markdown {
			key = stem
		}
		return x.names.first(key, hyphenate(key))
	case askURL:
		if u := webURL(name); u != nil {
			return x.urls.first(urlKeys(u))
		}
	}
	return ""
}

// cutFormat removes a document's extension, and leaves that of "v1.2".
func cutFormat(name string) (string, fact.Format) {
	format, ok := upstream.FormatOf(name)
	if !ok {
		return name, ""
	}
	return strings.TrimSuffix(name, path.Ext(name)), format
}

func hyphenate(name string) string {
	return strings.ReplaceAll(strings.ReplaceAll(name, " ", "-"), "_", "-")
}

// urlKeys spells an address without what never matters, and again without what
// a server usually redirects: the scheme, a final slash, index.html.
func urlKeys(u *url.URL) (exact, loose string) {
	host := strings.ToLower(u.Host)
	if u.Scheme == "http" {
		host = strings.TrimSuffix(host, ":80")
	} else {
		host = strings.TrimSuffix(host, ":443")
	}
	query := u.Query()
	for name := range query {
		if strings.HasPrefix(name, "utm_") {
			delete(query, name)
		}
	}
	page := strings.TrimSuffix(strings.TrimSuffix(u.Path, "/index.html"), "/index.htm")
	return u.Scheme + "://" + host + cmp.Or(u.EscapedPath(), "/") + "?" + u.RawQuery,
		host + strings.TrimSuffix(page, "/") + "\x00" + query.Encode()
}
