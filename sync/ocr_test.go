//go:build ocr

package sync

import (
	"encoding/hex"
	"fmt"
	"strings"
	"testing"

	"graphsync/internal/expect"
)

// scannedPage is a picture of a word of the letters E, H, L and O, with no text layer.
func scannedPage(word string) string {
	const width, height = 200, 260
	letters := map[rune]string{
		'E': "##### #.... #.... ####. #.... #.... #####", 'H': "#...# #...# #...# ##### #...# #...# #...#",
		'L': "#.... #.... #.... #.... #.... #.... #####", 'O': ".###. #...# #...# #...# #...# #...# .###.",
	}
	pixels := []byte(strings.Repeat("\xff", width*height))
	for i, letter := range word {
		for y, row := range strings.Fields(letters[letter]) {
			for x, dot := range row {
				if dot == '#' {
					pixels[(30+y)*width+30+7*i+x] = 0
				}
			}
		}
	}
	return fmt.Sprintf("q 612 0 0 792 0 0 cm BI /W %d /H %d /BPC 8 /CS /G /F /AHx ID %s> EI Q", width, height, hex.EncodeToString(pixels))
}

func TestOCRIsNeverPaidTwice(t *testing.T) {
	w := newWorld(t)
	w.settings["ocr"] = "{dpi: 100}"
	recognizes := func(want Counts, pages int) {
		t.Helper()
		expect.Same(t, "pages to recognise by the estimate", w.refresh(RefreshOptions{DryRun: true}).Estimate.OCR, pages)
		expect.Same(t, "pages recognised", w.expect(want).Work.Recognized, pages)
	}
	w.writeBytes("scan.pdf", pdfOfPages("", typedPage("One"), scannedPage("HELLO")))
	w.writeBytes("typed.pdf", pdfOfPages("", typedPage("Typed")))
	recognizes(Counts{Added: 2}, 1)
	expect.Same(t, "citations", w.cited("hello"), []string{"docs/scan.pdf 2"})

	w.writeBytes("scan.pdf", pdfOfPages("", typedPage("Edited"), scannedPage("HOLE"), scannedPage("HELLO")))
	recognizes(Counts{Changed: 1, Unchanged: 1}, 1)
	expect.Same(t, "citations", w.cited("hello"), []string{"docs/scan.pdf 3"})

	w.settings["split"] = "{max_chars: 300}"
	recognizes(Counts{Changed: 2}, 0)
	w.rename("scan.pdf", "moved.pdf")
	recognizes(Counts{Moved: 1, Unchanged: 1}, 0)

	w.calls()
	w.settings["ocr"] = "{dpi: 120}"
	recognizes(Counts{Changed: 2}, 2)
	expect.Same(t, "extractor calls for the same words", w.calls(), 0)
	w.requireSound()
}
