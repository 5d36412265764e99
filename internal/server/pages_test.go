package server

import (
	"html"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"graphsync/internal/upstream"
)

func (r rig) testPages(t *testing.T) {
	for path, parts := range map[string][]string{
		"/":                             {"133 documents"},
		"/?q=Grace+Fell":                {"<mark>Grace</mark>", `All that is said of <span class="chip"><small>Person</small>`},
		"/?q=pump&where=&path=notes/**": {`value="notes/**"`, "<details open>", "More passages"},
		"/?q=zzz&utm_source=chat":       {"No passage matches"},
		"/entity?name=tarn+pump":        {"<q dir=\"auto\">status: final</q>", `aria-label="Person Grace Fell"`, "Tarn pump"},
		"/entity?name=hub&offset=120":   {"121 to 130 of 130 relationships", "offset=80"},
		"/why?name=hub&offset=40":       {"41 to 80 of 130 passages", "notes/040.md"},
		"/entity?name=Ada+Holt":         {"Withdrawn on", "Ada Holt</mark>"},
		"/document?id=docs/pump.md":     {`href="https://docs.example.org/pump.md"`, `<a href="/document?id=docs/long.md">the manual</a></mark>`},
		"/document?id=docs/long.md":     {"1 to 100 of 500 passages"},
		"/changes":                      {"1 document changed", "<del>draft</del><ins>final</ins>"},
		"/changes?since=0&offset=130":   {"131 to 133 of 133 documents"},
		"/changes?name=hub&label=Tag":   {"History of hub", "130 documents changed"},
		"/sources":                      {"133 processed", "Nothing to do", "/changes?since=1&amp;until=2"},
	} {
		page := r.get(t, path, http.StatusOK)
		if requireText(t, page, parts...); !upstream.IsOwnOutput([]byte(page)) {
			t.Errorf("%s, if it is saved, would be taken for a document", path)
		}
	}
	requireText(t, r.get(t, "/?q=pump&since=soon", http.StatusBadRequest), `value="soon"`, "give a date")
	requireText(t, r.get(t, "/entity?name=Grace+Fel", http.StatusNotFound), "did you mean")

	hostile := url.QueryEscape("docs/" + markup + ".md")
	for _, path := range []string{"/?q=hostile", "/?q=" + hostile, "/entity?name=" + hostile, "/why?name=" + hostile, "/document?id=" + hostile, "/changes?name=" + hostile} {
		if page := r.get(t, path, http.StatusOK); strings.Contains(page, "<img") || !strings.Contains(page, "&lt;img") {
			t.Errorf("%s has markup, or lacks its text:\n%s", path, page)
		}
	}
	policy := r.send(t, http.MethodGet, "/signin", "").header.Get("Content-Security-Policy")
	if requireText(t, policy, "default-src 'none'", "frame-ancestors 'none'"); strings.Contains(policy, "script") || strings.Contains(policy, "unsafe") {
		t.Errorf("the policy is %q", policy)
	}
}

// testLinks follows the links of some pages, and requires that each leads to a page that has its anchor.
func (r rig) testLinks(t *testing.T) {
	seen := map[string]bool{}
	for _, start := range []string{"/?q=paragraph+321&limit=1", "/?q=hostile", "/entity?name=tarn+pump", "/document?id=docs/pump.md", "/changes", "/sources"} {
		for _, match := range regexp.MustCompile(`href="([/#][^"]*)"`).FindAllStringSubmatch(r.get(t, start, http.StatusOK), -1) {
			path, anchor, _ := strings.Cut(html.UnescapeString(match[1]), "#")
			if path == "" {
				path = start
			}
			if !seen[path+anchor] {
				seen[path+anchor] = true
				if page := r.get(t, path, http.StatusOK); anchor != "" && !strings.Contains(page, `id="`+anchor+`"`) {
					t.Errorf("%s, which %s links to, lacks the anchor %s", path, start, anchor)
				}
			}
		}
	}
	if len(seen) < 30 {
		t.Errorf("the links are only %v", seen)
	}
}
