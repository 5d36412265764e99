//go:build ocr

package parse_test

import (
	"encoding/hex"
	"errors"
	"strings"
	"testing"

	"graphsync/fact"
	"graphsync/internal/parse"
)

// scanOfHello is a picture of the word HELLO, with no text layer.
func scanOfHello() string {
	const width, height = 200, 260
	pixels := []byte(strings.Repeat("\xff", width*height))
	for y, row := range []string{
		"#...#..#####..#......#.......###.",
		"#...#..#......#......#......#...#",
		"#...#..#......#......#......#...#",
		"#####..####...#......#......#...#",
		"#...#..#......#......#......#...#",
		"#...#..#......#......#......#...#",
		"#...#..#####..#####..#####...###.",
	} {
		for x, dot := range row {
			if dot == '#' {
				pixels[(30+y)*width+30+x] = 0
			}
		}
	}
	return picture(width, height, hex.EncodeToString(pixels))
}

func TestOCRIsPaidOnceForEachPageAndSetting(t *testing.T) {
	saved, runs := map[[2]string]string{}, 0
	checkpoint := func(input, fingerprint string, run func() (string, error)) (string, error) {
		key := [2]string{input, fingerprint}
		if text, ok := saved[key]; ok {
			return text, nil
		}
		runs++
		text, err := run()
		saved[key] = text
		return text, err
	}
	for _, step := range []struct {
		typed     string
		dpi, runs int
	}{{"One", 100, 1}, {"Edited", 100, 1}, {"Edited", 120, 2}} {
		in := parse.Input{Data: []byte(pdfFile("", at(72, 700, step.typed), scanOfHello())), Format: fact.PDF, Recognize: checkpoint}
		text, err := newParser(t, parse.Settings{OCRDPI: step.dpi}).Parse(t.Context(), in)
		if err != nil || show(text) != "<1>"+step.typed+"<2>HELLO" || runs != step.runs {
			t.Fatalf("%+v: got %q, %v, after %d runs", step, show(text), err, runs)
		}
	}
}

func TestOCRFailures(t *testing.T) {
	in := parse.Input{Data: []byte(pdfFile("", picture(2, 1, "00ff"))), Format: fact.PDF}
	p := newParser(t, parse.Settings{OCRDPI: 72})
	if _, err := p.Parse(t.Context(), in); err == nil || !strings.Contains(err.Error(), "found no text") {
		t.Errorf("a picture of nothing: %v", err)
	}
	lacking := newParser(t, parse.Settings{OCRDPI: 72, OCRLanguages: []string{"eng", "zzz"}})
	if _, err := lacking.Parse(t.Context(), in); err == nil || !strings.Contains(err.Error(), `language "zzz"`) {
		t.Errorf("a missing language: %v", err)
	}
	full := errors.New("disk full")
	in.Recognize = func(string, string, func() (string, error)) (string, error) { return "", full }
	if _, err := p.Parse(t.Context(), in); !errors.Is(err, full) {
		t.Errorf("a failed checkpoint: %v", err)
	}
}
