package sync

import (
	"bytes"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"graphsync/internal/expect"
)

// handbookSite has a start page, five pages and a hub, and 20 pages that only the hub links to.
// Its headers, script and footer differ on every request.
type handbookSite struct {
	requests atomic.Int64
	// fault, if set, is asked first, and reports whether it answered.
	fault atomic.Pointer[siteFault]
}

type siteFault func(w http.ResponseWriter, r *http.Request) bool

func (s *handbookSite) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	n := s.requests.Add(1)
	if fault := s.fault.Load(); fault != nil && (*fault)(w, r) {
		return
	}
	links := func(folder string, n int) (list string) {
		for i := range n {
			list += fmt.Sprintf(`<li><a href="/%s/%d">%[1]s %d</a>`, folder, i, i)
		}
		return "<ul>" + list + "</ul>"
	}
	body := fmt.Sprintf(`<p>Page "%s" IN Site "handbook".%s</p>`, r.URL.Path, strings.Repeat(" Words about "+r.URL.Path+".", 20))
	switch path := r.URL.Path; {
	case path == "/":
		body += `<a href="/hub">hub</a>` + links("top", 5)
	case path == "/hub":
		body += links("deep", 20)
	case !strings.HasPrefix(path, "/top/") && !strings.HasPrefix(path, "/deep/"):
		http.NotFound(w, r)
		return
	}
	w.Header().Set("ETag", fmt.Sprintf(`"%d"`, n))
	fmt.Fprintf(w, `<html><script nonce="%d">load(%[1]d)</script><main>%s</main><footer>Served at 12:%[1]d</footer></html>`, n, body)
}

func (s *handbookSite) breakWith(fault siteFault) {
	s.requests.Store(0)
	s.fault.Store(&fault)
}

func TestSiteThatCannotBeSeenLosesNothing(t *testing.T) {
	w, site := newWorld(t), &handbookSite{}
	server := httptest.NewServer(site)
	defer server.Close()
	w.settings["sources"] = fmt.Sprintf("[{name: site, url: %q}]", server.URL+"/")
	const pages = 27
	w.expect(Counts{Added: pages})
	w.calls()
	before := w.export()
	expect.Same(t, "the work for a new clock and nonce", w.expect(Counts{Unchanged: pages}).Work, Work{})

	page := func(r *http.Request) bool {
		return r.URL.Path == "/" || r.URL.Path == "/hub" || strings.HasPrefix(r.URL.Path, "/top/") || strings.HasPrefix(r.URL.Path, "/deep/")
	}
	const shell = `<html><body><div id="app"></div><script src="/app.js"></script></body></html>`
	for _, c := range []struct {
		name    string
		outcome Outcome
		unseen  int // at least
		fault   siteFault
	}{
		{"403 from the 11th request on", OutcomePartial, 17, func(w http.ResponseWriter, _ *http.Request) bool {
			if site.requests.Load() <= 10 {
				return false
			}
			w.WriteHeader(http.StatusForbidden)
			return true
		}},
		{"503 for the hub", OutcomePartial, 21, func(w http.ResponseWriter, r *http.Request) bool {
			if r.URL.Path != "/hub" {
				return false
			}
			w.Header().Set("Retry-After", "0")
			w.WriteHeader(http.StatusServiceUnavailable)
			return true
		}},
		{"a sign-in form", OutcomeHeld, pages, func(w http.ResponseWriter, r *http.Request) bool {
			if r.URL.Path == "/login" {
				fmt.Fprint(w, `<html><h1>Sign in</h1><form><input name="user"><input type="password"></form></html>`)
			} else {
				http.Redirect(w, r, "/login?next="+r.URL.Path, http.StatusFound)
			}
			return true
		}},
		{"a script shell for each page", OutcomeHeld, pages, func(w http.ResponseWriter, r *http.Request) bool {
			if page(r) {
				fmt.Fprint(w, shell)
			}
			return page(r)
		}},
		{"a script shell for any path", OutcomeHeld, pages, func(w http.ResponseWriter, _ *http.Request) bool {
			fmt.Fprint(w, shell)
			return true
		}},
		{"one long notice for each page", OutcomeHeld, pages, func(w http.ResponseWriter, r *http.Request) bool {
			if page(r) {
				fmt.Fprintf(w, "<html><main>%s</main></html>", strings.Repeat("We are down for maintenance. ", 30))
			}
			return page(r)
		}},
	} {
		site.breakWith(c.fault)
		for run := range 2 {
			report := w.refresh()
			if d := report.Documents; report.Outcome() != c.outcome || d.Unknown+d.Held < c.unseen || d.Unknown+d.Held+d.Unchanged != pages {
				t.Errorf("%s, run %d: %s with %+v", c.name, run, report.Outcome(), d)
			}
			expect.Same(t, "the export after "+c.name, w.export(), before)
		}
		site.fault.Store(nil)
		expect.Same(t, "the outcome once "+c.name+" is over", w.expect(Counts{Unchanged: pages}).Outcome(), OutcomeDone)
		expect.Same(t, "extractor calls", w.calls(), 0)
	}

	// What is really gone or edited goes through, and a linked PDF comes in with its pages.
	site.breakWith(func(w http.ResponseWriter, r *http.Request) bool {
		switch r.URL.Path {
		case "/deep/1":
			w.WriteHeader(http.StatusNotFound)
		case "/deep/2":
			w.WriteHeader(http.StatusGone)
		case "/top/0":
			fmt.Fprintf(w, `<html><main><p>%s</p><a href="/files/%s.pdf">manual</a></main></html>`, strings.Repeat("Edited words. ", 30), strings.Repeat("x", 9000))
		case "/files/" + strings.Repeat("x", 9000) + ".pdf":
			_, _ = w.Write(pdfOfPages("", "", typedPage("Impeller")))
		default:
			return false
		}
		return true
	})
	w.expect(Counts{Added: 1, Changed: 1, Deleted: 2, Unchanged: pages - 3})
	expect.Same(t, "citations", w.cited("impeller"), []string{"site/files/" + strings.Repeat("x", 9000) + ".pdf 2"})
	lacks(t, "the export", w.export(), `"key":"/deep/1"`, `"key":"/deep/2"`)
	w.requireFresh()
}

func TestSignatureReachesNeitherTheGraphNorTheStateFolder(t *testing.T) {
	var issued atomic.Int64
	signature := func(n int64) string { return fmt.Sprintf("X-Amz-Expires=%d&X-Amz-Signature=SECRET%[1]d", n) }
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Path == "/":
			fmt.Fprintf(w, `<html><p>Read <a href="notes.txt?%s">the notes</a>.</p></html>`, signature(issued.Add(1)))
		case r.URL.Path == "/notes.txt" && r.URL.RawQuery == signature(issued.Load()):
			fmt.Fprint(w, `Person "Ada" WORKS_AT Company "Norvane".`)
		default:
			w.WriteHeader(http.StatusForbidden)
		}
	}))
	defer server.Close()
	w := newWorld(t)
	w.settings["sources"] = fmt.Sprintf("[{name: site, url: %q}]", server.URL+"/")
	w.expect(Counts{Added: 2})
	expect.Same(t, "the work for a new signature", w.expect(Counts{Unchanged: 2}).Work, Work{})
	expect.Same(t, "citations", w.cited("Norvane"), []string{"site/notes.txt 0"})
	lacks(t, "the graph", fmt.Sprint(w.query("MATCH (n {collection: $c}) RETURN properties(n) AS all")), "SECRET")
	w.must(filepath.WalkDir(w.state(), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(path)
		expect.Same(t, "a signature in "+path, bytes.Contains(data, []byte("SECRET")), false)
		return err
	}))
	w.requireFresh()
}

func TestDocumentsThatATokenNames(t *testing.T) {
	const documents = 12
	var issue, edition atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var issued, n int64
		_, err := fmt.Sscanf(r.URL.RawQuery, "token=SECRET%d-%d", &issued, &n)
		switch {
		case r.URL.Path == "/":
			fmt.Fprint(w, "<html><p>Read")
			for n := range documents {
				fmt.Fprintf(w, ` <a href="%s?token=SECRET%d-%d">this</a>`, []string{"view", "get.txt"}[n%2], issue.Load(), n)
			}
		case err != nil || issued != issue.Load():
			http.NotFound(w, r)
		case r.URL.Path == "/view":
			fmt.Fprintf(w, `<html><p>Person "Ada %d" WORKS_AT Company "Norvane %d".`, n, edition.Load())
		default:
			fmt.Fprintf(w, `Person "Bo %d" WORKS_AT Company "Norvane %d".`, n, edition.Load())
		}
	}))
	defer server.Close()
	w := newWorld(t)
	w.settings["sources"] = fmt.Sprintf("[{name: site, url: %q}]", server.URL+"/")
	w.expect(Counts{Added: documents + 1})
	edition.Add(1)
	w.expect(Counts{Changed: documents, Unchanged: 1})
	w.calls()
	for range 2 {
		issue.Add(1)
		expect.Same(t, "the outcome of new tokens", w.expect(Counts{Moved: documents, Unchanged: 1}).Outcome(), OutcomeDone)
		expect.Same(t, "extractor calls", w.calls(), 0)
	}
	lacks(t, "the graph", fmt.Sprint(w.query("MATCH (n {collection: $c}) RETURN properties(n) AS all")), "SECRET")
	w.requireFresh()
}

func TestASitesPageTellsWhatItLeavesOut(t *testing.T) {
	var hidden atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/" {
			http.NotFound(w, r)
			return
		}
		fmt.Fprint(w, `<html><main><p>Person "Ada" WORKS_AT Company "Norvane".</p>`, strings.Repeat("<p hidden>Draft.</p>", int(hidden.Load())))
	}))
	defer server.Close()
	w := newWorld(t)
	w.settings["sources"] = fmt.Sprintf("[{name: site, url: %q}]", server.URL+"/")
	hidden.Store(2)
	expect.Same(t, "what was left out", w.expect(Counts{Added: 1}).Omitted, []Omission{{Document: "site/index", Kinds: map[string]int{"hidden elements": 2}}})
	w.requireFresh()
	w.calls()
	hidden.Store(3)
	expect.Same(t, "the work for other counts", w.expect(Counts{Unchanged: 1}).Work, Work{})
	expect.Same(t, "calls", w.calls(), 0)
	w.requireSound()
}
