package page

import (
	"bytes"
	_ "embed"
	"fmt"
	"html/template"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"graphsync/fact"
	"graphsync/internal/render"
	"graphsync/internal/result"
)

//go:embed site/site.css
var siteStyle string

// siteAllows no script. The one image is the empty icon, without which a browser asks for one.
const siteAllows = "form-action 'self'; img-src data:"

// View is one served page. Nothing on it writes.
type View struct {
	// Template names the file in the folder site, and Title the browser's tab.
	Template, Title string
	// Content is of the type that the template takes.
	Content any
}

// Site renders views.
type Site struct{ templates map[string]*template.Template }

// NewSite reads the templates.
func NewSite() (Site, error) {
	site := Site{map[string]*template.Template{}}
	for _, name := range []string{"search", "entity", "document", "changes", "sources", "signin", "failure"} {
		parsed, err := parse(style+siteStyle, siteAllows, nil, "site/frame.html", "site/"+name+".html")
		if err != nil {
			return site, err
		}
		site.templates[name] = parsed
	}
	return site, nil
}

// Policy is the value of the header Content-Security-Policy.
func (Site) Policy() string { return policy(style+siteStyle, siteAllows) + "; frame-ancestors 'none'" }

// Render returns a view's HTML.
func (s Site) Render(v View) ([]byte, error) {
	var out bytes.Buffer
	if err := s.templates[v.Template].ExecuteTemplate(&out, "frame.html", v); err != nil {
		return nil, fmt.Errorf("render the page %q: %w", v.Template, err)
	}
	return out.Bytes(), nil
}

// SignIn is the form that stands in for any view until the token is given. It posts to its own address, which so survives.
func SignIn(refused bool) View { return View{Template: "signin", Title: "Sign in", Content: refused} }

// Failure explains why there is no view. It offers to search for a name that was not found.
func Failure(title, message, name string) View {
	return View{Template: "failure", Title: title, Content: struct{ Title, Message, Name, Search, History string }{
		title, message, name, address("/", "q", name), address("/changes", "name", name),
	}}
}

// address takes names and values in turn, and leaves out those that are empty.
func address(path string, parameters ...string) string {
	query := url.Values{}
	for pair := range slices.Chunk(parameters, 2) {
		if pair[1] != "" {
			query.Set(pair[0], pair[1])
		}
	}
	return withQuery(path, query)
}

// withQuery leaves slashes as they are, so that a document's id can be read in the address.
func withQuery(path string, query url.Values) string {
	return strings.TrimSuffix(path+"?"+strings.ReplaceAll(query.Encode(), "%2F", "/"), "?")
}

func entityAddress(m result.Mention) string {
	return address("/entity", "name", m.Name, "label", m.Type)
}

func documentAddress(id string) string { return address("/document", "id", id) }

// passageAddress has the passage as a parameter too, since a long document has several pages.
func passageAddress(sourceID string) string {
	id := fact.DocumentOf(sourceID)
	passage := passageName(sourceID)
	return address("/document", "id", id, "passage", passage) + "#" + passage
}

func passageName(sourceID string) string { return sourceID[len(fact.DocumentOf(sourceID))+1:] }

// pager leads to the other parts of a list.
type pager struct{ Text, Previous, Next string }

// newPager returns nil if the whole list is shown. Parameter holds the offset in the view's address.
func newPager(here *url.URL, parameter string, offset, size, total int, noun string) *pager {
	if offset == 0 && total <= size {
		return nil
	}
	at := func(offset int) string {
		query := here.Query()
		query.Del("passage")
		query.Set(parameter, strconv.Itoa(offset))
		return withQuery(here.Path, query)
	}
	p := &pager{Text: fmt.Sprintf("%s to %s of %s", render.Number(offset+1), render.Number(min(offset+size, total)), render.Plural(total, noun))}
	if offset >= total {
		p.Text = "past the end of " + render.Plural(total, noun)
	}
	if offset > 0 {
		p.Previous = at(max(0, min(offset, total)-size))
	}
	if offset+size < total {
		p.Next = at(offset + size)
	}
	return p
}
