package web

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"
)

// dated serves an article with a Last-Modified and no ETag, and notes the methods that ask for it.
func dated(name string, year int, methods *[]string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		*methods = append(*methods, r.Method)
		http.ServeContent(w, r, "a.html", time.Date(year, 1, 1, 0, 0, 0, 0, time.UTC), strings.NewReader(article(name)))
	}
}

func TestOlderFileThatIsPutBackIsNoticed(t *testing.T) {
	s := newTestSite(t)
	var methods []string
	stamp := func(name string, year int, want ...string) string {
		methods = nil
		s.set("/", dated(name, year, &methods))
		listing := s.sync("index")
		if !slices.Equal(methods, want) {
			t.Errorf("%s was asked for with %q, want %q", name, methods, want)
		}
		return listing.Entries[0].Stamp
	}
	old, edited := stamp("old", 2020, "GET"), stamp("new", 2021, "HEAD", "GET")
	if edited == old || stamp("new", 2021, "HEAD") != edited || stamp("old", 2020, "HEAD", "GET") != old {
		t.Error("a stamp does not follow the page")
	}

	s.set("/", func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodHead {
			w.WriteHeader(http.StatusMethodNotAllowed)
			return
		}
		dated("new", 2021, &methods)(w, r)
	})
	if s.sync("index").Entries[0].Stamp != edited {
		t.Error("a server that refuses HEAD hid an edit")
	}
}

func TestUpgradeIsToldFromAnEdit(t *testing.T) {
	s := newTestSite(t)
	unproven := func(text string) http.HandlerFunc { return dynamic(func(*http.Request) string { return text }) }
	s.page("/", "/dated", "/plain", "/edited", "/redated", "/clock")
	s.set("/dated", dated("dated", 2020, new([]string)))
	s.set("/plain", unproven(article("plain")))
	s.page("/edited")
	s.set("/redated", dated("redated", 2020, new([]string)))
	s.set("/clock", unproven(article("clock")+"<footer>12:00</footer>"))
	const all = "index dated plain edited redated clock"
	s.sync(all)
	for path, entry := range s.known {
		m, _ := decodeMemo(entry.Memo)
		m.Recipe, m.Self.Stamp = "earlier", "earlier "+path
		if path != "plain" {
			m.Self.Body = ""
		}
		entry.Memo = new(memoWriter).encode(m)
		s.known[path] = entry
	}
	s.set("/edited", body("text/html", article("another")))
	s.set("/redated", dated("yet another", 2019, new([]string)))
	s.set("/clock", unproven(article("clock")+"<footer>12:01</footer>"))
	for _, entry := range s.sync(all).Entries {
		want := ""
		if slices.Contains([]string{"index", "dated", "plain"}, entry.Path) {
			want = "earlier " + entry.Path
		}
		if entry.Rereads != want {
			t.Errorf("%s rereads %q, want %q", entry.Path, entry.Rereads, want)
		}
	}
}
