package upstream

import (
	"math/rand/v2"
	"path"
	"strings"
	"testing"
	"unicode/utf8"

	"graphsync/fact"
)

func TestFilter(t *testing.T) {
	for _, c := range []struct {
		include, exclude, path string
		takes, enters          bool
	}{
		{"", "", "a/b.md", true, true},
		{"**/*.md", "", "x/A.MD", true, true},
		{"**/*.MD", "", "x/a.Md", true, true},
		{"**/*.md", "", "x/a.txt", false, true},
		{"*.md", "", "x/a.md", false, true},
		{"./docs/**", "", "docs/x/a.md", true, true},
		{"docs", "", "docs/x/a.md", true, true},
		{"docs/x/a.md", "", "docs/x/a.md", true, true},
		{"docs/**", "", "docs2/a.md", false, false},
		{"{a,b}/*.md", "", "b/c.md", true, true},
		{"docs/**", "", "Docs/a.md", false, false},
		{"", "drafts/**", "drafts/a.md", false, false},
		{"", "drafts/", "drafts/a.md", false, false},
		{"", "**/vendor", "x/vendor/a.md", false, false},
		{"", "drafts", "drafts2/a.md", true, true},
		{"", "drafts/*", "drafts/x/a.md", true, true},
		{"**/*.pdf", "old/*.pdf", "old/A.PDF", false, true},
	} {
		f, err := NewFilter(strings.Fields(c.include), strings.Fields(c.exclude))
		if err != nil {
			t.Fatal(err)
		}
		enters := true
		for dir := path.Dir(c.path); dir != "."; dir = path.Dir(dir) {
			enters = enters && f.Enters(dir)
		}
		if takes := f.Takes(c.path); takes != c.takes || enters != c.enters {
			t.Errorf("%+v: takes %v, enters %v", c, takes, enters)
		}
	}
	for _, bad := range []string{"", "[a", "{a,b"} {
		if _, err := NewFilter(nil, []string{bad}); err == nil || !strings.Contains(err.Error(), "exclude") {
			t.Errorf("pattern %q: %v", bad, err)
		}
	}
}

func TestFormats(t *testing.T) {
	for name, want := range map[string]fact.Format{
		"a/B.MD": fact.Markdown, "a.rst": fact.Plain, "a.Htm": fact.HTML, "a.pdf": fact.PDF,
		"a.docx": fact.DOCX, "a.pptx": fact.PPTX, "a.xlsx": fact.XLSX, "a.tsv": fact.CSV,
	} {
		if got, ok := FormatOf(name); got != want || !ok {
			t.Errorf("FormatOf(%q) = %q, %v", name, got, ok)
		}
	}
	for name, want := range map[string]string{
		"a/~$x.docx": "Office lock file", ".~lock.x.csv#": "Office lock file", "a/._x.pdf": "AppleDouble file",
		"a.PNG": ".png", "a.md/Makefile": "no extension", "a.": "no extension", "dump.2024": "other", "a.\x1b[2J": "other",
	} {
		if _, ok := FormatOf(name); ok || SkipKind(name) != want {
			t.Errorf("%q: document %v, kind %q, want %q", name, ok, SkipKind(name), want)
		}
	}
}

func TestEncodePath(t *testing.T) {
	for _, name := range []string{"a b/100%.md", "caf%E9.md", "żółć/日本.md", `a\b#c?.md`} {
		if got := EncodePath(name); got != name {
			t.Errorf("EncodePath(%q) = %q", name, got)
		}
	}
	random := rand.New(rand.NewPCG(1, 1))
	pieces := []string{"\xe9", "\xef", "\xbf", "\xbd", escape, "E9", "EF", "%", "/", "é"}
	for range 20000 {
		raw := ""
		for range random.IntN(7) {
			raw += pieces[random.IntN(len(pieces))]
		}
		if got := EncodePath(raw); !utf8.ValidString(got) || DecodePath(got) != raw {
			t.Fatalf("%q encodes as %q and comes back as %q", raw, got, DecodePath(got))
		}
	}
}
