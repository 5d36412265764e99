package pandoc

import (
	"fmt"
	"slices"
	"strings"

	"graphsync/fact"
)

// ampersand starts a character reference that passes through pandoc as text, since pandoc
// loses the characters of an RTF file that lie beyond 16 bits. Unicode sets it aside for such use.
const ampersand = '\ufdd0'

// rtfWriter writes the paragraphs and tables of a rewritten RTF file.
type rtfWriter struct {
	out, paragraph strings.Builder
	size           int
	omitted        fact.Drops

	// heading is the paragraph's level, or 0.
	heading int
	inTable bool
	row     rtfRow
	rows    []rtfRow
}

type rtfRow struct {
	cells []string
	// edges holds the position of each cell's right edge.
	edges  []int
	header bool
}

func (w *rtfWriter) run(text string, l look) {
	start := w.paragraph.Len()
	w.paragraph.WriteString("{")
	for i, on := range []bool{l.shift > 0, l.shift < 0, l.bold, l.struck} {
		if on {
			w.paragraph.WriteString([]string{`\super `, `\sub `, `\b `, `\strike `}[i])
		}
	}
	for _, c := range text {
		switch {
		case c < ' ':
			w.paragraph.WriteByte(' ')
		case c == '\\' || c == '{' || c == '}':
			w.paragraph.WriteString(`\` + string(c))
		case c <= '~':
			w.paragraph.WriteRune(c)
		case c <= 0xffff:
			fmt.Fprintf(&w.paragraph, `\u%d ?`, c)
		default:
			fmt.Fprintf(&w.paragraph, `\u%d ?#%d;`, ampersand, c)
		}
	}
	w.paragraph.WriteString("}")
	w.size += w.paragraph.Len() - start
}

func (w *rtfWriter) layout(word string, n int) {
	const bodyText = 9
	switch word {
	case "pard":
		w.heading, w.inTable = 0, false
	case "intbl":
		w.inTable = true
	case "outlinelevel":
		if n < bodyText {
			w.heading = min(n+1, 6)
		}
	case "trowd":
		w.row.edges, w.row.header = nil, false
	case "trhdr":
		w.row.header = true
	case "cellx":
		w.row.edges = append(w.row.edges, n)
	}
}

// end ends a cell, a row, or else a paragraph.
func (w *rtfWriter) end(word string) {
	switch {
	case word == "cell":
		w.row.cells = append(w.row.cells, w.paragraph.String())
	case word == "row":
		w.rows, w.row.cells = append(w.rows, w.row), nil
	case w.inTable:
		w.paragraph.WriteString("{ }")
		return
	default:
		w.table()
		w.out.WriteString(`\pard`)
		if w.heading > 0 {
			fmt.Fprintf(&w.out, `\outlinelevel%d`, w.heading-1)
		}
		w.out.WriteString(" " + w.paragraph.String() + "\\par\n")
	}
	w.paragraph.Reset()
}

// table writes the rows so far. Empty cells pad a merged one to the columns of the longest row.
func (w *rtfWriter) table() {
	const slack, widest = 20, 64 // twips, and Word's limit on columns
	var grid []int
	for _, row := range w.rows {
		if len(row.edges) > len(grid) && len(row.edges) <= widest {
			grid = row.edges
		}
	}
	for _, row := range w.rows {
		w.out.WriteString(`\trowd`)
		column := 0
		for i, cell := range row.cells {
			if row.header {
				cell = `{\b ` + cell + "}" // the HTML reader takes bold rows for a header
			}
			span := 1
			if i < len(row.edges) && len(row.cells) < len(grid) {
				last, _ := slices.BinarySearch(grid, row.edges[i]-slack)
				span = max(last+1-column, 1)
			}
			column += span
			w.out.WriteString(`\pard\intbl ` + cell + `\cell` + strings.Repeat(`\pard\intbl \cell`, span-1))
		}
		if w.out.WriteString("\\row\n"); w.out.Len() > maxOutputBytes {
			w.size = w.out.Len()
			break
		}
	}
	w.rows = nil
}

func (w *rtfWriter) finish() []byte {
	if w.inTable = false; len(w.row.cells) > 0 {
		w.rows = append(w.rows, w.row)
	}
	w.end("par")
	return []byte(`{\rtf1\ansi\uc1 ` + w.out.String() + "}")
}
