package rules

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"graphsync/fact"
	"graphsync/internal/frontmatter"
)

// A route is the path at which a site generator publishes a document, after the name of its source.

// The kinds of name that a document can give itself. None depends on its id, so a move keeps them.
const (
	nameAddress = "address:"
	nameSlug    = "slug:"
	nameAlias   = "alias:"
)

// Names returns the addresses, slugs and aliases that a document's front matter gives it.
func Names(format fact.Format, text fact.Text) []string {
	if format != fact.Markdown || len(text.Pages) == 0 {
		return nil
	}
	return namesIn(frontmatter.Parse(text.Pages[0].Text))
}

func namesIn(front frontmatter.Matter) (names []string) {
	for _, f := range front.Fields {
		var kind string
		switch strings.ToLower(f.Name) {
		case "slug", "id":
			kind = nameSlug
		case "permalink", "url", "redirect_from":
			kind = nameAddress
		case "aliases", "alias":
			kind = nameAlias
		default:
			continue
		}
		for _, item := range items(f.Value, splitList) {
			switch {
			case hasScheme(item) && kind != nameAlias || len(item) > maxLinkBytes:
			case item[0] == '/':
				names = append(names, nameAddress+item)
			default:
				names = append(names, kind+item)
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

// routes holds what the documents of a source are published as.
type routes struct {
	// pages are keyed by route, and addresses by their path on the site.
	pages, addresses, aliases claims
	folders                   map[string]bool
}

func newRoutes(targets []Target) (*routes, error) {
	r := &routes{pages: claims{}, addresses: claims{}, aliases: claims{}, folders: map[string]bool{}}
	for _, t := range targets {
		route, isIndex := routeOf(t.ID)
		_, format := cutFormat(t.ID)
		r.pages.add(route, t.ID, rankOf(format))
		for dir := path.Dir(t.ID); dir != "." && !r.folders[dir]; dir = path.Dir(dir) {
			r.folders[dir], r.folders[folderRoute(dir)+"/"] = true, true
		}
		if t.Names == nil {
			continue
		}
		names, err := t.Names()
		if err != nil {
			return r, err
		}
		for _, name := range names {
			switch kind, name, _ := strings.Cut(name, ":"); kind + ":" {
			case nameAddress:
				r.addresses.add(routeKey(path.Join("/", name)), t.ID, 0)
			case nameAlias:
				r.aliases.add(fact.Key(name), t.ID, 0)
			case nameSlug:
				r.pages.add(routeKey(path.Join(folderRoute(path.Dir(t.ID)), name)), t.ID, 0)
				if isIndex { // Hugo gives the slug of a bundle's index to the bundle
					r.pages.add(routeKey(path.Join(path.Dir(route), name)), t.ID, 0)
				}
			}
		}
	}
	return r, nil
}

// atRoute takes the route of a folder, joined with a link as it was written.
func (s *spellings) atRoute(route string) string {
	r, key := s.routes(), routeKey(route)
	_, address := fact.SplitID(key)
	if id := r.pages.first(key); id != "" {
		return id
	}
	if id := r.addresses.first("/" + address); id != "" {
		return id
	}
	if r.folders[key+"/"] || r.folders[route] {
		return elsewhere
	}
	return ""
}

// routeKey spells a route without what servers and generators make no difference of.
func routeKey(route string) string {
	route = strings.TrimSuffix(strings.TrimSuffix(fact.Key(route), ".html"), "/index")
	if len(route) > 1 {
		route = strings.TrimSuffix(route, "/")
	}
	return strings.ReplaceAll(route, " ", "-")
}

// routeOf returns a document's route, and whether the document stands for its folder.
func routeOf(id string) (route string, isIndex bool) {
	stem, _ := cutFormat(id)
	if indexRank(strings.ToLower(path.Base(stem))) > 0 {
		return folderRoute(path.Dir(stem)), true
	}
	return folderRoute(stem), false
}

// orderPrefix matches the date of a post, or else the number by which Docusaurus sorts. A version such as 1.2 is neither.
var orderPrefix = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:(\d{4})-(\d\d)-(\d\d)-(.)|\d+ *[-_.]+ *([^-_. \d]))`)
})

// folderRoute also drops Jekyll's folder of posts, and the underscore before the name of a collection.
func folderRoute(dir string) string {
	parts := strings.Split(dir, "/")
	route := parts[0]
	for _, part := range parts[1:] {
		if part != "_posts" {
			route = path.Join(route, orderPrefix().ReplaceAllString(strings.TrimPrefix(part, "_"), "$1/$2/$3/$4$5"))
		}
	}
	return routeKey(route)
}
