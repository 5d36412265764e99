package asciidoc

import (
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode/utf8"

	"graphsync/internal/parse/prose"
)

const (
	maxColumns = 1000
	maxCells   = 1_000_000
)

var errTableTooLarge = errors.New("a table has more than 1,000 columns or a million cells: split it, or exclude the file")

// cell is a cell as it is written, before it has a column.
type cell struct {
	parts []string
	// first and last are the lines that hold its text.
	first, last          int
	across, down, copies int
	header               bool
}

func (r *reader) table(all []line, delimiter byte, block blockAttributes) {
	var lines []line
	for _, l := range all {
		if isComment(l.text) {
			r.omitted.Add("hidden comments", 1)
		} else {
			lines = append(lines, l)
		}
	}
	separator := cmp.Or(block["separator"], map[string]string{"csv": ",", "tsv": "\t", "dsv": ":"}[block["format"]], string(delimiter))
	var cells []cell
	if delimiter == '|' && cmp.Or(block["format"], "psv") == "psv" {
		cells = r.prefixedCells(lines, separator)
	} else {
		cells = r.separatedCells(lines, separator)
	}
	if len(cells) == 0 {
		return
	}
	// A first line that a blank one follows is the header, unless the table says otherwise.
	hasHeader := block.hasOption("header") || !block.hasOption("noheader") && len(lines) > 2 && lines[0].text != "" && lines[1].text == ""
	rows, spans := r.arrange(cells, r.width(block["cols"], cells), hasHeader)
	var text prose.Writer
	if hasHeader && len(rows) > 1 {
		text.Rows(rows[:1], rows[1:])
		rows, spans = rows[1:], spans[1:]
	} else {
		text.Rows(nil, rows)
	}
	r.err = cmp.Or(r.err, text.Err())
	r.writeRows(text.Take(), rows, spans)
}

// prefixedCells reads the usual form, in which a separator starts each cell, and 2+ or the like may precede it.
func (r *reader) prefixedCells(lines []line, separator string) (cells []cell) {
	for _, l := range lines {
		pieces := strings.Split(strings.ReplaceAll(l.text, `\`+separator, "\x00"), separator)
		if len(cells)+len(pieces) > maxCells {
			r.err = errTableTooLarge
			return nil
		}
		for i, piece := range pieces {
			var specifier []string
			if word := strings.LastIndexAny(piece, " \t") + 1; i+1 < len(pieces) && (word > 0 || i == 0) {
				if specifier = r.syntax.cell.FindStringSubmatch(piece[word:]); specifier != nil {
					piece = piece[:word]
				}
			}
			if piece = strings.TrimSpace(strings.ReplaceAll(piece, "\x00", separator)); piece != "" {
				if len(cells) == 0 {
					cells = append(cells, newCell(l.number, nil))
				}
				c := &cells[len(cells)-1]
				c.parts, c.last = append(c.parts, piece), l.number
			}
			if i+1 < len(pieces) {
				cells = append(cells, newCell(l.number, specifier))
			}
		}
	}
	return cells
}

func newCell(number int, specifier []string) cell {
	c := cell{first: number, last: number, across: 1, down: 1, copies: 1}
	if specifier == nil {
		return c
	}
	if c.header = specifier[4] == "h"; specifier[3] == "*" {
		c.copies = count(specifier[1])
	} else {
		c.across, c.down = count(specifier[1]), count(specifier[2])
	}
	return c
}

// count reads a number of rows or columns. It is at least 1, and at most one past the limit.
func count(digits string) int {
	n, _ := strconv.Atoi(digits)
	return min(max(n, 1), maxColumns+1)
}

func (r *reader) separatedCells(lines []line, separator string) (cells []cell) {
	var text strings.Builder
	for _, l := range lines {
		text.WriteString(l.text + "\n")
	}
	records := csv.NewReader(strings.NewReader(text.String()))
	records.Comma, _ = utf8.DecodeRuneInString(strings.ReplaceAll(separator, `\t`, "\t"))
	records.FieldsPerRecord, records.LazyQuotes, records.TrimLeadingSpace = -1, true, records.Comma != '\t'
	for len(cells) <= maxCells && len(lines) > 0 {
		record, err := records.Read()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			r.err = fmt.Errorf("the table on line %d has a separator that cannot be used: choose another", lines[0].number)
			return nil
		}
		for i, field := range record {
			at, _ := records.FieldPos(i)
			c := newCell(lines[at-1].number, nil)
			c.parts = []string{field}
			cells = append(cells, c)
		}
	}
	return cells
}

// width counts the columns that cols lists, or else those of the first line.
func (r *reader) width(cols string, cells []cell) (width int) {
	if _, err := strconv.Atoi(cols); err == nil {
		return count(cols)
	}
	for column := range strings.SplitSeq(strings.ReplaceAll(cols, ";", ","), ",") {
		if found := r.syntax.columns.FindStringSubmatch(column); found != nil {
			width += count(found[1])
		} else if cols != "" {
			width++
		}
	}
	for i := 0; cols == "" && i < len(cells) && cells[i].first == cells[0].first; i++ {
		width += cells[i].across * cells[i].copies
	}
	return width
}
