package rules

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"sync"

	"graphsync/fact"
	"graphsync/internal/upstream"
)

// spellings holds the ways in which links can name the documents of one source.
type spellings struct {
	ids                map[string]bool
	paths, names, urls claims
	// routes are made only once a link is not found by its path, since most sources never need them.
	routes func() *routes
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

func newSpellings(targets []Target, fail func(error)) *spellings {
	s := &spellings{ids: map[string]bool{}, paths: claims{}, names: claims{}, urls: claims{}}
	for _, t := range targets {
		s.add(t.ID, t.URI)
	}
	s.routes = sync.OnceValue(func() *routes {
		r, err := newRoutes(targets)
		fail(err)
		return r
	})
	return s
}

func (s *spellings) add(id, uri string) {
	s.ids[id] = true
	if u := webURL(uri); u != nil {
		exact, loose := urlKeys(u)
		s.urls.add(exact, id, 0)
		s.urls.add(loose, id, 0)
	}
	key := fact.Key(id)
	stem, format := cutFormat(key)
	rank := rankOf(format)
	s.paths.add(key, id, 0)
	s.paths.add(stem, id, rank)
	s.addNames(stem, id, rank)
	if format != fact.Markdown {
		s.addNames(key, id, rank)
	}
	dir, base := path.Split(stem)
	if i := indexRank(base); i > 0 {
		s.paths.add(dir, id, rank+i)
		s.addNames(strings.TrimSuffix(dir, "/"), id, rank+i)
	}
}

func rankOf(format fact.Format) int {
	if format == fact.Markdown {
		return 1
	}
	return 2
}

// indexRank is above 0 for the name of a document that stands for its folder.
func indexRank(name string) int {
	return 2 * (slices.Index([]string{"index", "_index", "readme"}, name) + 1)
}

// addNames adds every tail of a path: b/c and c for source/b/c.
func (s *spellings) addNames(key, id string, rank int) {
	const respelled = 10
	for {
		var ok bool
		if _, key, ok = strings.Cut(key, "/"); !ok {
			return
		}
		s.names.add(key, id, rank)
		if other := hyphenate(key); other != key {
			s.names.add(other, id, rank+respelled)
		}
	}
}

func exactPath(name string, has func(id string) bool) string {
	for _, id := range [...]string{name, name + ".md"} {
		if has(id) {
			return id
		}
	}
	return ""
}

func (s *spellings) atPath(name string) string {
	if id := exactPath(name, func(id string) bool { return s.ids[id] }); id != "" {
		return id
	}
	key := fact.Key(name)
	bare := strings.TrimSuffix(key, "/")
	// Site generators have authors link to the .html that a .md becomes.
	return s.paths.first(key, bare, bare+"/", strings.TrimSuffix(key, ".html"))
}

func (s *spellings) named(name string) string {
	_, key := fact.SplitID(fact.Key(name))
	if stem, format := cutFormat(key); format == fact.Markdown {
		key = stem
	}
	if id := s.names.first(key, hyphenate(key)); id != "" {
		return id
	}
	return s.routes().aliases.first(key)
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
