package parse

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"graphsync/fact"
)

func TestCSVLines(t *testing.T) {
	text, err := readCSV(t.Context(), []byte("sep=;\r\nName;Note\r\nAda;\"one\r\ntwo\r\nthree\"\r\n\r\n;\r\nBo;four\r\n"), "")
	if err != nil {
		t.Fatal(err)
	}
	var spans []fact.Span
	start := 0
	for row := range strings.SplitSeq(text.Pages[0].Text, "\n\n") {
		spans = append(spans, fact.Span{Start: start, End: start + len(row)})
		start += len(row) + len("\n\n")
	}
	if got, want := text.LinesOf(spans), []fact.Lines{{3, 5}, {8, 8}}; !slices.Equal(got, want) {
		t.Errorf("got the lines %v, want %v", got, want)
	}
}

func FuzzCSV(f *testing.F) {
	f.Add("sep=;\nName;Note\nAda;\"one\ntwo\"\n\nCity;2024\nOslo;5\n")
	f.Add(",2023,,2024,\nSite,Q1,Q2,Q1,Q2\n,kg,kg,m,m\nOslo,1,2,3,4\n")
	f.Add("Title\nName,Team,,Item,Count\nDana,Pumps,,Seal,4\nIvo,Seals\n\nSupplier,Norvane\nCity,Oslo\n")
	f.Fuzz(func(t *testing.T, data string) {
		text, err := readCSV(t.Context(), []byte(data), "")
		if err != nil {
			return
		}
		page := text.Pages[0]
		if !utf8.ValidString(page.Text) || len(page.Text) > fact.MaxTextBytes {
			t.Fatalf("got %.200q", page.Text)
		}
		last, lines := -1, 1+strings.Count(data, "\n")+strings.Count(data, "\r")
		for _, mark := range page.Lines {
			if mark.Offset <= last || mark.Offset >= len(page.Text) || mark.Line < 1 || mark.Line > lines {
				t.Fatalf("the marks %v do not fit %q", page.Lines, page.Text)
			}
			last = mark.Offset
		}
	})
}
