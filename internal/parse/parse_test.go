package parse_test

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"testing"

	"graphsync/fact"
	"graphsync/internal/parse"
)

func TestText(t *testing.T) {
	check(t, fact.Markdown, []example{
		{name: "as written", data: "---\ntitle: a_b\n---\n# *Zoë*  \n", want: "---\ntitle: a_b\n---\n# *Zoë*  \n"},
		{name: "line ends", data: "a\r\n\r\nb\rc", want: "a\n\nb\nc"},
		{name: "UTF-8 mark wins", data: "\xef\xbb\xbfZoë", encoding: "latin1", want: "Zoë"},
		{name: "UTF-16LE mark", data: "\xff\xfeZ\x00\xeb\x00\r\x00\n\x00", want: "Zë\n"},
		{name: "UTF-16BE mark", data: "\xfe\xff\x00Z\x00\xeb", want: "Zë"},
		{name: "stated encoding", data: "Zo\xeb \x80", encoding: "Windows-1252", want: "Zoë €"},
		{name: "own U+FFFD", data: "a\ufffd", want: "a\ufffd"},
		{name: "own U+FFFD in UTF-16", data: "\xff\xfe\xfd\xff", want: "\ufffd"},
		{name: "blank", data: "\xef\xbb\xbf \r\n\t"},
		{name: "other encoding", data: "a\r\nZo\xeb\n", refusal: "line 2 is not valid utf-8"},
		{name: "invalid in stated encoding", data: "\x82", encoding: "shift_jis", refusal: "not valid shift_jis"},
		{name: "invalid after a UTF-8 mark", data: "\xef\xbb\xbfa\nZo\xeb", encoding: "latin1", refusal: "line 2 is not valid utf-8"},
		{name: "cut UTF-16", data: "\xff\xfeZ\x00o", refusal: "not valid utf-16le"},
		{name: "UTF-16 without a mark", data: "Z\x00o\x00", refusal: "binary"},
		{name: "binary", data: "\x89PNG\r\n\x1a\n\x00", refusal: "binary"},
		{name: "at the limit", data: strings.Repeat("a", fact.MaxTextBytes), want: strings.Repeat("a", fact.MaxTextBytes)},
		{name: "past the limit", data: strings.Repeat("a", fact.MaxTextBytes+1), refusal: "8 MiB"},
		{name: "oversized file", data: strings.Repeat(" ", fact.MaxFileBytes+1), refusal: "64 MiB"},
	})
}

func TestLinesOfText(t *testing.T) {
	p := newParser(t, parse.Settings{})
	for _, data := range []string{"\na\n\nb", "\r\na\r\n\r\nb", "\ra\r\rb", "\xef\xbb\xbf\na\r\n\rb", "\xff\xfe\n\x00a\x00\r\x00\n\x00\n\x00b\x00"} {
		for _, format := range []fact.Format{fact.Markdown, fact.Plain} {
			text, err := p.Parse(t.Context(), parse.Input{Data: []byte(data), Format: format})
			if err != nil || show(text) != "\na\n\nb" || !slices.Equal(text.Pages[0].Lines, []fact.LineMark{{Offset: 0, Line: 1}}) {
				t.Errorf("%s %q: %+v, %v", format, data, text, err)
			}
		}
	}
}

func TestAPageOfASiteIsTakenAsItIs(t *testing.T) {
	const page = "Write <!-- and --> around a comment."
	text, err := newParser(t, parse.Settings{}).Parse(t.Context(), parse.Input{Data: []byte(page), Format: fact.Markdown, Extracted: true})
	if err != nil || show(text) != page || text.Pages[0].Lines != nil {
		t.Errorf("%+v, %v", text, err)
	}
}

func TestSavedHTML(t *testing.T) {
	check(t, fact.HTML, []example{
		{name: "setting", data: "<p>Zo\xeb", encoding: "latin1", want: "Zoë"},
		{name: "declaration wins", data: `<meta charset="utf-8"><a href="b.html">Zoë</a>`, encoding: "latin1", want: "[Zoë](b.html)"},
		{name: "never guessed", data: "<p>Zo\xeb", refusal: "not valid utf-8"},
		{name: "script shell", data: `<div id="app"></div><script>go()</script>`},
	})
}

func TestEmptiedFileOfAnyFormat(t *testing.T) {
	for _, format := range fact.Formats() {
		check(t, format, []example{{name: string(format)}})
	}
}

func TestCheckEncoding(t *testing.T) {
	for name, valid := range map[string]bool{"": true, "UTF8": true, "cp1252": true, "utf-16": true, "klingon": false, "iso-2022-kr": false} {
		if err := parse.CheckEncoding(name); (err == nil) != valid {
			t.Errorf("%q: %v", name, err)
		}
	}
}

func TestFingerprintChangesOnlyWithWhatApplies(t *testing.T) {
	plain := parse.New(parse.Settings{})
	for _, c := range []struct {
		settings parse.Settings
		encoding string
		hidden   bool
		want     []fact.Format
	}{
		{parse.Settings{OCRLanguages: []string{"eng"}, OCRDPI: 300, CacheDir: "elsewhere"}, "UTF8", false, nil},
		{parse.Settings{}, "latin1", false, []fact.Format{fact.Markdown, fact.Plain, fact.HTML, fact.CSV, fact.AsciiDoc, fact.Mail}},
		{parse.Settings{}, "", true, slices.DeleteFunc(fact.Formats(), func(f fact.Format) bool { return f == fact.Plain || f == fact.CSV })},
		{parse.Settings{OCRLanguages: []string{"deu"}}, "", false, []fact.Format{fact.PDF}},
		{parse.Settings{OCRDPI: 200}, "", false, []fact.Format{fact.PDF}},
	} {
		changed := slices.DeleteFunc(fact.Formats(), func(format fact.Format) bool {
			return plain.Fingerprint(format, "", false) == parse.New(c.settings).Fingerprint(format, c.encoding, c.hidden)
		})
		if !slices.Equal(changed, c.want) {
			t.Errorf("%+v, %q: changed %v, want %v", c.settings, c.encoding, changed, c.want)
		}
	}
}

func TestOnlyAPDFStartsTheEngine(t *testing.T) {
	cache := t.TempDir()
	p := parse.New(parse.Settings{CacheDir: cache})
	p.Fingerprint(fact.PDF, "", false)
	_, err := p.Parse(t.Context(), parse.Input{Data: []byte("a"), Format: fact.Plain})
	if err := errors.Join(err, p.Close()); err != nil {
		t.Fatal(err)
	}
	if files, err := os.ReadDir(cache); err != nil || len(files) > 0 {
		t.Errorf("the cache holds %v, %v", files, err)
	}
}

func TestCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for _, format := range fact.Formats() {
		if _, err := newParser(t, parse.Settings{}).Parse(ctx, parse.Input{Data: []byte("a"), Format: format}); !errors.Is(err, context.Canceled) {
			t.Errorf("%s: %v", format, err)
		}
	}
}
