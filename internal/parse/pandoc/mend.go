package pandoc

import (
	"regexp"
	"strings"
	"sync"

	"graphsync/fact"
)

type patterns struct{ backlink, noteMark, firstRow, number *regexp.Regexp }

var converted = sync.OnceValue(func() patterns {
	return patterns{
		backlink: regexp.MustCompile(`<a [^<>]*class="footnote-back"[^<>]*>[^<]*</a>`),
		noteMark: regexp.MustCompile(`(?:<sup[^<>]*>)?<a [^<>]*class="footnote-ref"[^<>]*><sup>(\d+)</sup></a>`),
		firstRow: regexp.MustCompile(`(?s)<tbody>\n<tr.*?</tr>`),
		number:   regexp.MustCompile(`>[^\pL<>]*\d[^\pL<>]*<`),
	}
})

// mend prepares pandoc's HTML for the HTML reader.
func mend(page string, format fact.Format) string {
	page = converted().backlink.ReplaceAllString(page, "")
	page = converted().noteMark.ReplaceAllString(page, "[^$1]") // a raised number would read as a power
	if format == fact.EPUB {
		return page
	}
	return converted().firstRow.ReplaceAllStringFunc(strings.ReplaceAll(page, string(ampersand), "&"), markHeader)
}

// markHeader makes a header of a table's first row if it is all bold, or has three or more
// plain cells and no number. People who use a word processor seldom mark their headers.
func markHeader(row string) string {
	cells, bold := strings.Split(row, "<td")[1:], 0
	for _, cell := range cells {
		if strings.Contains(cell, "<strong>") {
			bold++
		}
	}
	if bold > 1 && bold == len(cells) || bold == 0 && len(cells) > 2 && !converted().number.MatchString(row) {
		return strings.NewReplacer("<td", "<th", "</td>", "</th>").Replace(row)
	}
	return row
}
