package rules

import (
	"cmp"
	"net/url"
	"strings"
	"sync"

	"graphsync/fact"
)

// The kinds of question that an Index answers.
const (
	askPath  = "path:"
	askRoute = "route:"
	askSite  = "site:"
	askWiki  = "wiki:"
	askHost  = "host:"
	askURL   = "url:"
)

// elsewhere is the answer for a place that may exist and is no document, such as a folder or another site.
const elsewhere = "/"

// Target is a document that links can lead to.
type Target struct {
	ID, URI string
	// Names returns what the function Names gives for the document. It is called only if
	// some link is not found by its path, and may be nil.
	Names func() ([]string, error)
}

// Site is a source that links can reach by a web address, from any source.
type Site struct {
	Source string
	// URL is where the source's files are published, or where its crawl starts.
	URL     string
	Crawled bool
}

// Index answers the questions of Extract. It lists a source when it is first asked about it, and its
// answers do not depend on the order of that list. Resolve is safe for concurrent use.
type Index struct {
	// Has, if set, reports whether the list has a document. A link to an exact path is then answered without listing the source.
	Has func(id string) (bool, error)

	sites   []site
	list    func(source string) ([]Target, error)
	sources sync.Map

	mu  sync.Mutex
	err error
}

// NewIndex returns an index of the documents that list gives.
func NewIndex(sites []Site, list func(source string) ([]Target, error)) *Index {
	return &Index{sites: parseSites(sites), list: list}
}

// Err returns the first error in listing a source or reading names. No answer can be trusted after one.
func (x *Index) Err() error {
	x.mu.Lock()
	defer x.mu.Unlock()
	return x.err
}

func (x *Index) note(err error) {
	x.mu.Lock()
	defer x.mu.Unlock()
	x.err = cmp.Or(x.err, err)
}

// of returns the spellings of the source that an id or a folder lies in.
func (x *Index) of(id string) *spellings {
	source, _, _ := strings.Cut(id, "/")
	build, ok := x.sources.Load(source)
	if !ok {
		build, _ = x.sources.LoadOrStore(source, sync.OnceValue(func() *spellings {
			targets, err := x.list(source)
			x.note(err)
			return newSpellings(targets, x.note)
		}))
	}
	return build.(func() *spellings)()
}

// Resolve returns the id of the document that a question leads to. It returns "" if the
// question leads nowhere, and a slash if it leads to something that is no document.
//
//	path:docs/a/b        that id, give or take case, extension or a folder's index
//	route:docs/a/b       the document that a site generator would publish there
//	site:docs/a//b/c     the address /b/c, on the site of the documents in docs/a
//	wiki:docs/b          a document anywhere in the source whose path ends so, or that has the alias
//	host:example.org     a slash if some source is published on that host
//	url:docs/https://…   the document at that address, in docs or else in any site
func (x *Index) Resolve(link string) string {
	kind, name, _ := strings.Cut(link, ":")
	switch kind + ":" {
	case askPath:
		if id := x.exactly(name); id != "" {
			return id
		}
		return x.of(name).atPath(name)
	case askRoute:
		return x.of(name).atRoute(name)
	case askSite:
		dir, address, _ := strings.Cut(name, "//")
		return x.onSite(dir, address)
	case askWiki:
		return x.of(name).named(name)
	case askHost:
		for _, s := range x.sites {
			if s.host == name {
				return elsewhere
			}
		}
	case askURL:
		source, address := fact.SplitID(name)
		if u, err := url.Parse(address); err == nil {
			return x.atURL(source, u)
		}
	}
	return ""
}

// exactly returns the document that Has finds under a path as it is written, if any.
func (x *Index) exactly(name string) string {
	if x.Has == nil {
		return ""
	}
	return exactPath(name, func(id string) bool {
		has, err := x.Has(id)
		x.note(err)
		return has
	})
}

func isDocument(answer string) bool { return answer != "" && answer != elsewhere }

// firstDocument returns the first answer that is a document, or else the best of the others.
func firstDocument(questions []string, ask func(string) string) (best string) {
	for _, question := range questions {
		answer := ask(question)
		if isDocument(answer) {
			return answer
		}
		best = cmp.Or(best, answer)
	}
	return best
}
