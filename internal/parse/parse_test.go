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

func allFormats() []fact.Format {
	return []fact.Format{fact.Markdown, fact.Plain, fact.HTML, fact.CSV, fact.PDF, fact.DOCX, fact.PPTX, fact.XLSX}
}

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

func TestSavedHTML(t *testing.T) {
	check(t, fact.HTML, []example{
		{name: "setting", data: "<p>Zo\xeb", encoding: "latin1", want: "Zoë"},
		{name: "declaration wins", data: `<meta charset="utf-8"><a href="b.html">Zoë</a>`, encoding: "latin1", want: "[Zoë](b.html)"},
		{name: "never guessed", data: "<p>Zo\xeb", refusal: "not valid utf-8"},
		{name: "script shell", data: `<div id="app"></div><script>go()</script>`},
	})
}

func TestEmptiedFileOfAnyFormat(t *testing.T) {
	for _, format := range allFormats() {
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
		want     []fact.Format
	}{
		{parse.Settings{OCRLanguages: []string{"eng"}, OCRDPI: 300, CacheDir: "elsewhere"}, "UTF8", nil},
		{parse.Settings{}, "latin1", []fact.Format{fact.Markdown, fact.Plain, fact.HTML, fact.CSV}},
		{parse.Settings{OCRLanguages: []string{"deu"}}, "", []fact.Format{fact.PDF}},
		{parse.Settings{OCRDPI: 200}, "", []fact.Format{fact.PDF}},
	} {
		changed := slices.DeleteFunc(allFormats(), func(format fact.Format) bool {
			return plain.Fingerprint(format, "") == parse.New(c.settings).Fingerprint(format, c.encoding)
		})
		if !slices.Equal(changed, c.want) {
			t.Errorf("%+v, %q: changed %v, want %v", c.settings, c.encoding, changed, c.want)
		}
	}
}

func TestOnlyAPDFStartsTheEngine(t *testing.T) {
	cache := t.TempDir()
	p := parse.New(parse.Settings{CacheDir: cache})
	p.Fingerprint(fact.PDF, "")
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
	for _, format := range allFormats() {
		if _, err := newParser(t, parse.Settings{}).Parse(ctx, parse.Input{Data: []byte("a"), Format: format}); !errors.Is(err, context.Canceled) {
			t.Errorf("%s: %v", format, err)
		}
	}
}
