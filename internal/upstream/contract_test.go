package upstream_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"graphsync/fact"
	"graphsync/internal/expect"
	"graphsync/internal/source"
	"graphsync/internal/upstream"
	"graphsync/internal/upstream/folder"
	"graphsync/internal/upstream/git"
	"graphsync/internal/upstream/git/gittest"
	"graphsync/internal/upstream/rclone"
	"graphsync/internal/upstream/rclone/rclonetest"
	"graphsync/internal/upstream/web"
)

// store is a real place with documents, of one kind of source.
type store struct {
	// put gives it exactly these files.
	put func(files map[string]string)
	// open connects as a new command would.
	open func(upstream.Filter) (source.Upstream, error)
	// takeAway makes it unreachable.
	takeAway func()
	// secret is what open was given to sign in with, if anything.
	secret string
	// escapes says that its paths are parts of addresses, and so keep some percent signs.
	escapes bool
}

func TestEveryUpstreamKeepsTheContract(t *testing.T) {
	for name, newStore := range map[string]func(*testing.T) store{
		"folder": folderStore, "site": siteStore, "git": gitStore,
		"webdav": func(t *testing.T) store { return rcloneStore(t, "webdav") },
		"sftp":   func(t *testing.T) store { return rcloneStore(t, "sftp") },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			checkContract(t, newStore(t))
		})
	}
}

// checkContract takes a store through one history, with what the engine relies on checked at each step.
func checkContract(t *testing.T, s store) {
	const exclude = "drafts"
	files := map[string]string{"a.txt": "first", "deep/er/b.txt": "second", "drafts/c.txt": "left out", "picture.png": "no document"}
	for _, name := range []string{"-rf.txt", "--config=x.txt", "$(touch made) `id`.txt", `it's "so".txt`, "a b;#1 [2] {3} *.txt", "100%25 café 计划.txt"} {
		files[name] = "named " + name
	}
	s.put(files)
	c := contract{t: t, store: s, known: map[string]fact.Entry{}}
	c.filter, _ = upstream.NewFilter([]string{"**/*.txt", "*.png"}, []string{exclude})
	want := maps.Clone(files)
	maps.DeleteFunc(want, func(path, _ string) bool { return strings.HasPrefix(path, exclude) || path == "picture.png" })
	c.sync("the first listing", want)

	first := maps.Clone(c.known)
	c.sync("a listing with no change", want)
	for path, entry := range c.known {
		if was := first[path]; entry.URI != was.URI || was.Stamp != "" && entry.Stamp != was.Stamp {
			t.Errorf("%s was listed as %+v, and with no change as %+v", path, was, entry)
		}
	}

	files["a.txt"], want["a.txt"] = "FIRST", "FIRST"
	delete(files, "deep/er/b.txt")
	delete(want, "deep/er/b.txt")
	s.put(files)
	c.sync("after an edit of the same size and a deletion", want)

	if content, err := c.open().Read(t.Context(), c.known["a.txt"]); err != nil || string(content.Data) != "FIRST" {
		t.Errorf("a read with no listing before it gives %q and %v", content.Data, err)
	}

	before := c.open()
	c.list(before)
	delete(files, "a.txt")
	s.put(files)
	if content, err := before.Read(t.Context(), c.known["a.txt"]); err == nil && string(content.Data) != "FIRST" {
		t.Errorf("a document that vanished after the listing reads as %q", content.Data)
	}

	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := c.open().List(cancelled, fact.ListRequest{}); !errors.Is(err, context.Canceled) {
		t.Errorf("an interrupted listing gives %v", err)
	}

	s.takeAway()
	listing := c.list(c.open())
	if len(listing.Gone) > 0 || !slices.ContainsFunc(listing.Gaps, func(g fact.Gap) bool { return g.Path == "" && g.Reason != "" }) {
		t.Errorf("an upstream that is away gives %+v, and not a gap for the whole source", listing)
	}
}

// contract plays the engine: it remembers entries and texts, and reads only what a stamp does not vouch for.
type contract struct {
	t *testing.T
	store
	filter upstream.Filter
	known  map[string]fact.Entry
	texts  map[string]string
}

func (c *contract) open() source.Upstream {
	opened, err := c.store.open(c.filter)
	expect.NoError(c.t, err)
	if closer, ok := opened.(io.Closer); ok {
		c.t.Cleanup(func() { expect.NoError(c.t, closer.Close()) })
	}
	return opened
}

func (c *contract) list(from source.Upstream) fact.Listing {
	listing, err := from.List(c.t.Context(), fact.ListRequest{Known: maps.Values(c.known)})
	if expect.NoError(c.t, err); c.secret != "" && strings.Contains(fmt.Sprint(listing), c.secret) {
		c.t.Errorf("the listing has the secret: %+v", listing)
	}
	return listing
}

func (c *contract) sync(when string, want map[string]string) {
	from := c.open()
	listing, known, texts := c.list(from), map[string]fact.Entry{}, map[string]string{}
	if len(listing.Gaps) > 0 {
		c.t.Errorf("%s has the gaps %+v", when, listing.Gaps)
	}
	for _, entry := range listing.Entries {
		if _, twice := known[entry.Path]; twice || entry.URI == "" || entry.Format != fact.Plain {
			c.t.Errorf("%s has the entry %+v, which is there twice or lacks a field", when, entry)
		}
		if texts[entry.Path] = c.texts[entry.Path]; entry.Stamp == "" || entry.Stamp != c.known[entry.Path].Stamp {
			content, err := from.Read(c.t.Context(), entry)
			expect.NoError(c.t, err)
			texts[entry.Path], entry.Stamp = string(content.Data), content.Stamp
		}
		known[entry.Path] = entry
	}
	got := map[string]string{}
	for path, text := range texts {
		if c.escapes {
			path, _ = url.PathUnescape(path)
		}
		got[path] = text
	}
	if diff := cmp.Diff(want, got); diff != "" {
		c.t.Fatalf("%s (-want +got):\n%s", when, diff)
	}
	c.known, c.texts = known, texts
}

// putInto returns a put for a folder. Each gives the files that it changes another old time.
func putInto(t *testing.T, dir string) func(map[string]string) {
	had, modified := map[string]string{}, time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC)
	return func(files map[string]string) {
		for path := range had {
			if _, stays := files[path]; !stays {
				expect.NoError(t, os.Remove(filepath.Join(dir, path)))
			}
		}
		for path, text := range files {
			if had[path] != text {
				rclonetest.Write(t, dir, path, text, modified)
			}
		}
		had, modified = maps.Clone(files), modified.Add(time.Hour)
	}
}

func folderStore(t *testing.T) store {
	dir := t.TempDir()
	return store{
		put: putInto(t, dir), takeAway: func() { expect.NoError(t, os.RemoveAll(dir)) },
		open: func(filter upstream.Filter) (source.Upstream, error) {
			return folder.New(folder.Settings{Root: dir, Filter: filter}), nil
		},
	}
}

func siteStore(t *testing.T) store {
	var files atomic.Pointer[map[string]string]
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if text, found := (*files.Load())[r.URL.Path[1:]]; found {
			w.Header().Set("ETag", `"`+fact.Digest([]byte(text))+`"`)
			http.ServeContent(w, r, r.URL.Path, time.Time{}, strings.NewReader(text))
		} else if r.URL.Path == "/" {
			_, _ = io.WriteString(w, "<!doctype html><title>Files</title>")
			for path := range *files.Load() {
				_, _ = fmt.Fprintf(w, `<p><a href="/%s">A file</a>`, strings.ReplaceAll(url.PathEscape(path), "%2F", "/"))
			}
		} else {
			http.NotFound(w, r)
		}
	}))
	t.Cleanup(server.Close)
	return store{
		put: func(all map[string]string) { files.Store(new(maps.Clone(all))) }, takeAway: server.Close, escapes: true,
		open: func(filter upstream.Filter) (source.Upstream, error) {
			return web.New(web.Settings{URL: server.URL + "/", Filter: filter, SpoolDir: t.TempDir()})
		},
	}
}

func gitStore(t *testing.T) store {
	const token = "token-of-the-test"
	repo, cache := gittest.New(t), t.TempDir()
	server := repo.Serve()
	server.Require("ada", token)
	return store{
		put: func(files map[string]string) { repo.Commit(files) }, takeAway: func() { expect.NoError(t, os.RemoveAll(repo.Dir)) }, secret: token,
		open: func(filter upstream.Filter) (source.Upstream, error) {
			address, err := git.ParseAddress(strings.Replace(server.URL, "://", "://ada:"+token+"@", 1))
			return git.New(git.Settings{Address: address, Selector: upstream.Selector{Filter: filter}, Cache: cache, Scratch: t.TempDir()}), err
		},
	}
}

func rcloneStore(t *testing.T, protocol string) store {
	dir := t.TempDir()
	server := rclonetest.Serve(t, protocol, dir)
	return store{
		put: putInto(t, dir), takeAway: server.Kill, secret: server.Obscured,
		open: func(filter upstream.Filter) (source.Upstream, error) {
			address, err := rclone.ParseAddress(server.Address)
			return rclone.New(rclone.Settings{Address: address, Selector: upstream.Selector{Filter: filter}, Scratch: t.TempDir()}), err
		},
	}
}
