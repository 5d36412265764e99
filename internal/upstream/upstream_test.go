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
		{"", "[old]", "[old]/a.md", false, false},
		{"", "[old]", "d/a.md", true, true},
		{"", "**/[old]/*.{md,txt}", "x/[old]/a.md", false, true},
		{"[old]", "", "[old]/a.md", true, true},
		{"", "plan[1].md", "plan[1].md", false, true},
		{"", "plan[1].md", "plan1.md", true, true},
		{"", `plan\[1\].md`, "plan[1].md", false, true},
		{"", "plan[[]1].md", "plan[1].md", false, true},
		{"", "{{name}}", "{{name}}/a.md", false, false},
		{"", "{old}", "old/a.md", true, true},
		{"", "[Dd]rafts", "drafts/a.md", false, false},
		{"", "202[34]", "2024/a.md", false, false},
		{"", "202[34]", "202[34]/a.md", false, false},
		{"", "v[a-z0-9].md", "v7.md", false, true},
		{"", "[!a]*.md", "b.md", false, true},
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
		"a.ipynb": fact.Notebook, "a.adoc": fact.AsciiDoc, "a.odt": fact.ODT, "a.epub": fact.EPUB, "a.rtf": fact.RTF,
	} {
		if got, ok := FormatOf(name); got != want || !ok {
			t.Errorf("FormatOf(%q) = %q, %v", name, got, ok)
		}
	}
	for name, want := range map[string]string{
		"a/~$x.docx": "Office lock file", ".~lock.x.csv#": "Office lock file", "a/._x.pdf": "AppleDouble file",
		"a.PNG": ".png", "a.eml": ".eml", "a.md/Makefile": "no extension", "a.": "no extension", "dump.2024": "other", "a.\x1b[2J": "other",
	} {
		if _, ok := FormatOf(name); ok || SkipKind(name) != want {
			t.Errorf("%q: document %v, kind %q, want %q", name, ok, SkipKind(name), want)
		}
	}
}

func TestFormatRules(t *testing.T) {
	rules := Formats{
		{Match: "old/new.txt", Encoding: "utf-8"}, {Match: "old", Encoding: "latin1"},
		{Match: "**/*.eml", As: fact.Mail}, {Match: "**/*.{eml,txt}", As: fact.Markdown},
	}
	for _, c := range []struct {
		path     string
		format   fact.Format
		encoding string
	}{
		{"a.EML", fact.Mail, ""},
		{"old/a.eml", fact.Mail, "latin1"},
		{"old/new.txt", fact.Markdown, "utf-8"},
		{"old/a.csv", fact.CSV, "latin1"},
		{"old/a.png", "", "latin1"},
		{"._a.eml", "", ""},
	} {
		if format, ok := rules.Of(c.path); format != c.format || ok != (format != "") || rules.EncodingOf(c.path) != c.encoding {
			t.Errorf("%+v: got %q, %v, %q", c, format, ok, rules.EncodingOf(c.path))
		}
	}
}

func TestInBin(t *testing.T) {
	for path, want := range map[string]bool{
		"#recycle/a.md": true, "x/$Recycle.Bin/S-1-5/$R1.md": true, "@Recycle": true, "RECYCLER/a.md": true, ".Trash-1000/files/a.md": true,
		"x/@eaDir/a.pdf/info.txt": true, "#snapshot/a.md": true,
		"recycle/a.md": false, "Recycler/a.md": false, "Trash/a.md": false, "#recycle.md": false, "a//b.md": false,
	} {
		if InBin(path) != want {
			t.Errorf("InBin(%q) is %v", path, !want)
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
