package source

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"graphsync/fact"
	"graphsync/internal/config"
	"graphsync/internal/expect"
	"graphsync/manifest"
)

func TestScope(t *testing.T) {
	some := Scope{"guides/pumps", "index.md"}
	for _, c := range []struct {
		name              string
		scope             Scope
		path              string
		contains, touches bool
	}{
		{"the empty scope is the whole source", nil, "a.md", true, true},
		{"a file is named by its path", some, "index.md", true, true},
		{"a folder holds all that is below it", some, "guides/pumps/old/a.md", true, true},
		{"a longer name is another file", some, "index.md.bak", false, false},
		{"a longer name is another folder", some, "guides/pumps2/a.md", false, false},
		{"a gap above the scope touches it", some, "guides/", false, true},
		{"a gap over the whole source touches it", some, "", false, true},
		{"a gap beside the scope does not", some, "guide/", false, false},
	} {
		if contains, touches := c.scope.contains(c.path), c.scope.touches(c.path); contains != c.contains || touches != c.touches {
			t.Errorf("%s: contains is %v and touches is %v", c.name, contains, touches)
		}
	}
}

// workIn makes a working folder in which docs and docs/inner are sources.
func workIn(t *testing.T) config.Config {
	t.Helper()
	root := t.TempDir()
	t.Chdir(root)
	for _, dir := range []string{"docs/guides", "docs/inner", "notes/sub", "other/docs", "other/notes"} {
		expect.NoError(t, os.MkdirAll(dir, 0o700))
	}
	for _, file := range []string{"docs/a.md", "docs/inner/b.md", "notes/c.md"} {
		expect.NoError(t, os.WriteFile(file, nil, 0o600))
	}
	for link, target := range map[string]string{"shortcut": "docs", "docs/alias": "guides", "docs/out": "../notes", "docs/broken": "nowhere"} {
		expect.NoError(t, os.Symlink(target, link))
	}
	return config.Config{State: filepath.Join(root, ".graph-sync"), Sources: []config.Source{
		{Name: "docs", Path: filepath.Join(root, "docs")}, {Name: "inner", Path: filepath.Join(root, "docs/inner")},
	}}
}

func TestSelect(t *testing.T) {
	type (
		scopes = map[string]Scope
		names  = map[string]string
	)
	settings, notes := workIn(t), names{"notes": "../notes"}
	for _, c := range []struct {
		name, paths string
		remembered  names
		want        Selection
	}{
		{"no paths select no scope", "", notes, Selection{Remembered: notes}},
		{"a source's folder is all of it", "docs", nil, Selection{Scopes: scopes{"docs": nil}}},
		{"files and folders add up", "docs/a.md ./docs/guides/", nil, Selection{Scopes: scopes{"docs": {"a.md", "guides"}}}},
		{"the whole source wins over a part, in either order", "docs/a.md docs docs/guides", nil, Selection{Scopes: scopes{"docs": nil}}},
		{"the nearest source has the path", "docs/inner/b.md", nil, Selection{Scopes: scopes{"inner": {"b.md"}}}},
		{"a link to a source leads into it", "shortcut/a.md", nil, Selection{Scopes: scopes{"docs": {"a.md"}}}},
		{"a link within a source stands for both paths", "docs/alias", nil, Selection{Scopes: scopes{"docs": {"guides", "alias"}}}},
		{"a link out of a source is a path in it", "docs/out", nil, Selection{Scopes: scopes{"docs": {"out"}}}},
		{"a broken link is on disk", "docs/broken", nil, Selection{Scopes: scopes{"docs": {"broken"}}}},
		{"a missing path may be a deletion", "docs/old/x.md", nil, Selection{Scopes: scopes{"docs": {"old/x.md"}}, Missing: names{"docs/old/x.md": "docs/old/x.md"}}},
		{"a missing path is found through a link", "shortcut/x.md", nil, Selection{Scopes: scopes{"docs": {"x.md"}}, Missing: names{"docs/x.md": "shortcut/x.md"}}},
		{"a folder in no source becomes one", "notes notes/c.md", nil, Selection{Remembered: notes, Scopes: scopes{"notes": nil}}},
		{"a remembered folder is a source", "notes/c.md", notes, Selection{Remembered: notes, Scopes: scopes{"notes": {"c.md"}}}},
		{"the settings take over a remembered name", "", names{"docs": "../other/docs"}, Selection{}},
		{"a remembered folder inside a source is forgotten", "", names{"guides": "../docs/guides"}, Selection{Notices: []string{
			"the folder " + filepath.Join(settings.Sources[0].Path, "guides") + ` is part of the source "docs", so it is no longer the source "guides"`,
		}}},
	} {
		got, err := Select(settings, c.remembered, strings.Fields(c.paths))
		if diff := cmp.Diff(c.want, got, cmpopts.EquateEmpty()); err != nil || diff != "" {
			t.Errorf("%s: error %v, difference (-want +got):\n%s", c.name, err, diff)
		}
	}
}

func TestSelectRefuses(t *testing.T) {
	settings := workIn(t)
	for _, c := range []struct {
		paths []string
		want  string
	}{
		{[]string{""}, "a path is empty"},
		{[]string{"nowhere"}, "is not a folder, and lies in no source"},
		{[]string{"notes/c.md"}, "is not a folder, and lies in no source"},
		{[]string{"."}, `holds the source "docs"`},
		{[]string{"notes/sub", "notes"}, `holds the source "sub"`},
		{[]string{"other/docs"}, `another source named "docs"`},
		{[]string{"notes", "other/notes"}, `another source named "notes"`},
	} {
		if _, err := Select(settings, nil, c.paths); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q: got %v, want %q", c.paths, err, c.want)
		}
	}
}

func TestWhatAStampProves(t *testing.T) {
	for _, c := range []struct {
		name, seenStamp string
		entry           fact.Entry
		full            bool
		digest          string
	}{
		{"the same stamp proves the same bytes", "1", fact.Entry{URI: "file:///first/a.md", Stamp: "1"}, false, "old"},
		{"a stamp proves nothing at another address", "1", fact.Entry{URI: "file:///second/a.md", Stamp: "1"}, false, ""},
		{"another stamp proves nothing", "1", fact.Entry{URI: "file:///first/a.md", Stamp: "2"}, false, ""},
		{"an empty stamp proves nothing", "", fact.Entry{URI: "file:///first/a.md"}, false, ""},
		{"--full trusts no stamp", "1", fact.Entry{URI: "file:///first/a.md", Stamp: "1"}, true, ""},
	} {
		row := manifest.Document{Seen: manifest.Version{URI: "file:///first/a.md", Stamp: c.seenStamp, SHA256: "old"}}
		if got := observeListed(row, c.entry, c.full).Version.SHA256; got != c.digest {
			t.Errorf("%s: the digest is %q, want %q", c.name, got, c.digest)
		}
	}
}
