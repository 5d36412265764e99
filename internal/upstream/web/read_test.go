package web

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"
	"sync"
	"testing"

	"graphsync/fact"
)

func TestRead(t *testing.T) {
	s := newTestSite(t)
	s.set("/", body("text/html", `<title>Pumps</title><nav><a href=get?id=1>1</a><a href=latin.txt>2</a><a href=a.csv>3</a></nav><main><p>Ten bar.</main>`))
	s.set("/get?id=1", body("application/pdf", "%PDF\xff"))
	s.set("/latin.txt", body("text/plain; charset=ISO-8859-1", "caf\xe9"))
	s.set("/a.csv", body("text/plain; charset=utf-8", "a,\xff"))
	want := map[string]string{"index": "markdown # Pumps\n\nTen bar.", "get?id=1": "pdf %PDF\xff", "latin.txt": "text café", "a.csv": "csv a,\xff"}
	site := s.open()
	listing, err := site.List(t.Context(), fact.ListRequest{})
	if err != nil || len(listing.Entries) != len(want) {
		t.Fatal(listing, err)
	}
	readAll := func(site *Site) {
		var readers sync.WaitGroup
		for _, entry := range listing.Entries {
			readers.Go(func() {
				content, err := site.Read(t.Context(), entry)
				got := strings.TrimSpace(fmt.Sprintf("%s %s", entry.Format, content.Data))
				if err != nil || got != want[entry.Path] || content.Stamp != entry.Stamp || entry.Stamp != fact.Digest(content.Data) {
					t.Errorf("%s: %q, %v", entry.Path, got, err)
				}
			})
		}
		readers.Wait()
	}
	s.requests()
	if readAll(site); len(s.requests()) != 0 {
		t.Error("a listed body was downloaded again")
	}
	if err := site.Close(); err != nil {
		t.Fatal(err)
	}
	if _, err := os.Stat(s.SpoolDir); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("the spool outlives Close: %v", err)
	}
	readAll(s.open())
}

func TestReadWithoutListingTakesAnEditButNoFault(t *testing.T) {
	s := hubSite(t)
	s.SpoolDir, s.fallback = "", body("text/html", article("not found"))
	entry := s.known["hub"]
	for name, handler := range map[string]http.HandlerFunc{
		"503": status(503), "404": status(404), "redirect": status(302, "Location", "/login"), "soft 404": s.fallback,
		"form": body("text/html", signInForm), "shell": body("text/html", shell), "file": body("application/pdf", "%PDF"),
	} {
		s.set("/hub", handler)
		if _, err := s.open().Read(t.Context(), entry); !errors.Is(err, fact.ErrUnavailable) {
			t.Errorf("%s: %v", name, err)
		}
	}
	s.set("/hub", body("text/html", article("an edit", "/child")))
	if content, err := s.open().Read(t.Context(), entry); err != nil || !strings.Contains(string(content.Data), "an edit") || content.Stamp != fact.Digest(content.Data) {
		t.Errorf("%+v, %v", content, err)
	}
}

func TestOversizeFileIsListedAndRefused(t *testing.T) {
	s := newTestSite(t)
	s.page("/", "/big.pdf")
	s.set("/big.pdf", status(200, "Content-Length", fmt.Sprint(fact.MaxFileBytes+1)))
	s.sync("index big.pdf")
	if _, err := s.open().Read(t.Context(), s.known["big.pdf"]); !errors.Is(err, errTooLarge) || errors.Is(err, fact.ErrUnavailable) {
		t.Error(err)
	}
}
