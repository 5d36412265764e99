package parse_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"graphsync/fact"
	"graphsync/internal/parse"
)

func TestPDF(t *testing.T) {
	t.Setenv("PATH", t.TempDir()) // no Tesseract
	left := []string{"The pump was built in the", "north and sold in the south", "to those who had a well."}
	right := []string{"Its valve was made of the", "best brass that one could", "buy in the town at the time."}
	columns := "<1>" + paragraphs(strings.Join(left, " "), strings.Join(right, " "))
	across := ""
	for i := range left {
		across += at(72, 700-12*i, left[i]) + at(320, 700-12*i, right[i])
	}
	table := ""
	for i, row := range [][2]string{{"Name", "Born"}, {"Ada Lee", "1985"}, {"Bo", "1990"}} {
		table += at(72, 700-12*i, row[0]) + at(200, 700-12*i, row[1])
	}
	twoParagraphs := at(72, 300, "It runs at ten bar and it", "stops at twelve bar if it") + at(72, 260, "Next")
	const twoParagraphsText = "<1>It runs at ten bar and it stops at twelve bar if it\n\nNext"
	whole := pdfFile("", at(72, 700, "One"))
	key := strings.Repeat("ab", 32)
	scan := picture(2, 1, "00ff")
	check(t, fact.PDF, []example{
		{name: "blank pages keep their numbers", data: pdfFile("", at(72, 700, "One"), "", picture(1, 1, "ff"), at(72, 700, "a_b *c*")), want: "<1>One<4>a_b *c*"},
		{name: "all blank", data: pdfFile("", "")},
		{name: "paragraphs", data: pdfFile("", twoParagraphs), want: twoParagraphsText},
		{name: "turned left", data: pdfFile("", "0 1 -1 0 612 0 cm "+twoParagraphs), want: twoParagraphsText},
		{name: "turned right", data: pdfFile("", "0 -1 1 0 0 792 cm "+twoParagraphs), want: twoParagraphsText},
		{name: "hyphens", data: pdfFile("", at(72, 700, "a well-known and reli-", "able pump, the old ZX-", "41, which is also well-", "known in the far north")),
			want: "<1>a well-known and reliable pump, the old ZX-41, which is also well-known in the far north"},
		{name: "columns", data: pdfFile("", at(72, 700, left...)+at(320, 700, right...)), want: columns},
		{name: "columns drawn across", data: pdfFile("", across), want: columns},
		{name: "right column drawn first", data: pdfFile("", at(320, 700, right...)+at(72, 700, left...)), want: columns},
		{name: "table", data: pdfFile("", table), want: "<1>Name\tBorn\nAda Lee\t1985\nBo\t1990"},
		{name: "beyond 16 bits", data: pdfFile("", "BT /F2 10 Tf 72 700 Td (let A be one) Tj ET"), want: "<1>let 𝑥 be one"},
		{name: "scan with a text layer", data: pdfFile("", scan+"3 Tr "+at(72, 700, "One")), want: "<1>One"},
		{name: "title on a picture", data: pdfFile("", scan+"BT /F1 30 Tf 72 700 Td (One) Tj ET"), want: "<1>One"},
		{name: "scan", data: pdfFile("", at(72, 700, "One"), scan), refusal: "page 2: a scan, and Tesseract is not installed"},
		{name: "stamped scan", data: pdfFile("", scan+at(500, 20, "Page 7")), refusal: "page 1: a scan"},
		{name: "encrypted", data: pdfFile("/ID[<01><01>]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<"+key+">/U<"+key+">>>", ""), refusal: "encrypted"},
		{name: "cut off", data: whole[:len(whole)-40], refusal: "cut off"},
		{name: "cut off in an update", data: whole + "9 0 obj\n<<", refusal: "cut off"},
		{name: "damaged", data: "%PDF-1.4\nnothing\n%%EOF", refusal: "damaged"},
		{name: "error page", data: "<html>Not found</html>", refusal: "not a PDF"},
		{name: "content that does not unpack", data: strings.Replace(pdfFile("", "0123456789abcdefghijklmnopqrstuvwxyz"), "<</Length 36>>\nstream\n0123456789abcdefghi", "<</Length 17/Filter/FlateDecode>>\nstream\n", 1), refusal: "damaged"},
		{name: "content that is zeroed", data: strings.Replace(whole, "8 0 obj", "\x00\x00\x00\x00\x00\x00\x00", 1), refusal: "damaged"},
		{name: "too many pages", data: pdfFile("", make([]string, 10_001)...), refusal: "10000 pages"},
	})
}

func TestPDFsInParallel(t *testing.T) {
	p := newParser(t, parse.Settings{})
	var group sync.WaitGroup
	for i := range 8 {
		group.Go(func() {
			want := fmt.Sprint("Pump ", i)
			text, err := p.Parse(t.Context(), parse.Input{Data: []byte(pdfFile("", at(72, 700, want))), Format: fact.PDF})
			if err != nil || show(text) != "<1>"+want {
				t.Errorf("got %q, %v, want %q", show(text), err, want)
			}
		})
	}
	group.Wait()
}

func TestInterruptedPDFsLeaveTheEngineUsable(t *testing.T) {
	p := newParser(t, parse.Settings{})
	quick := parse.Input{Data: []byte(pdfFile("", at(72, 700, "One"))), Format: fact.PDF}
	// Painting the page this often would take minutes.
	slow := parse.Input{Data: []byte(pdfFile("", strings.Repeat("0 0 m 612 0 l 612 792 l f\n", 20_000))), Format: fact.PDF}
	for range 5 { // more than the engine has instances
		if text, err := p.Parse(t.Context(), quick); err != nil || show(text) != "<1>One" {
			t.Fatalf("got %q, %v", show(text), err)
		}
		ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
		_, err := p.Parse(ctx, slow)
		cancel()
		if !errors.Is(err, context.DeadlineExceeded) {
			t.Fatal(err)
		}
	}
}

func BenchmarkPDF500Pages(b *testing.B) {
	lines := slices.Repeat([]string{"the pump runs at ten bar until the valve opens and the water reaches the upper tank"}, 40)
	in := parse.Input{Data: []byte(pdfFile("", slices.Repeat([]string{at(72, 720, lines...)}, 500)...)), Format: fact.PDF}
	p := newParser(b, parse.Settings{})
	for b.Loop() {
		if text, err := p.Parse(b.Context(), in); err != nil || len(text.Pages) != 500 {
			b.Fatal(len(text.Pages), err)
		}
	}
}
