package parse

import (
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"iter"
	"strings"

	"graphsync/fact"
	"graphsync/internal/parse/decode"
	"graphsync/internal/parse/prose"
)

const (
	// separators are in order of preference: a comma is the likeliest to be mere text.
	separators = "\t;|,"
	// noSeparator reads a file of one column; decoded text seldom holds it.
	noSeparator    = '\x1f'
	sampledRecords = 200
	maxColumns     = 16384
)

func readCSV(ctx context.Context, data []byte, encoding string) (fact.Text, error) {
	text, err := decode.Text(data, encoding)
	if err != nil {
		return fact.Text{}, err
	}
	for line := range strings.Lines(text) {
		if len(line) > fact.MaxTextBytes {
			return fact.Text{}, prose.ErrTooLong
		}
	}
	text, separator := separatorOf(text)
	var table prose.Table
	var shapes []record // one for each row of the table, without its fields
	for rec, err := range records(text, separator) {
		if err := errors.Join(err, ctx.Err()); err != nil {
			return fact.Text{}, err
		}
		row, err := rec.cells(nil)
		if err != nil {
			return fact.Text{}, err
		}
		if err := table.Add(row); err != nil {
			return fact.Text{}, err
		}
		if rec.fields = nil; len(table.Rows) > len(shapes) {
			shapes = append(shapes, rec)
		}
	}
	if err := checkWidths(table.Rows, shapes, separator); err != nil {
		return fact.Text{}, err
	}
	var out prose.Writer
	out.Table(table.Rows)
	return fact.Text{Pages: []fact.Page{{Text: out.Take(), Lines: out.Lines()}}}, out.Err()
}

// LineError is a fault of one line of a CSV file.
type LineError struct {
	Line int
	// Fault completes a sentence whose subject is the line.
	Fault string
}

func (e *LineError) Error() string { return fmt.Sprintf("line %d %s", e.Line, e.Fault) }

// CSVRows yields the rows of a decoded CSV file, with their empty cells. A row is valid until the next is yielded.
func CSVRows(text string) iter.Seq2[prose.Row, error] {
	return func(yield func(prose.Row, error) bool) {
		var row prose.Row
		for rec, err := range records(separatorOf(text)) {
			if err == nil {
				row, err = rec.cells(row[:0])
			}
			if !yield(row, err) || err != nil {
				return
			}
		}
	}
}

// cells appends the record's fields to a row.
func (rec record) cells(row prose.Row) (prose.Row, error) {
	if rec.width > maxColumns {
		return nil, &LineError{rec.line, fmt.Sprintf("has more than %d columns: split the file or exclude it", maxColumns)}
	}
	line := int32(rec.line)
	for i, field := range rec.fields {
		last := line + int32(strings.Count(field, "\n"))
		row, line = append(row, prose.Cell{Column: i, Text: field, FirstLine: line, LastLine: last}), last
	}
	return row, nil
}

// checkWidths refuses a row that is wider than its header, since its values
// may then stand under the wrong names. An empty row may start another table.
func checkWidths(rows []prose.Row, shapes []record, separator rune) error {
	start, end := prose.FindHeader(rows)
	for i := end; start < end && i < len(rows) && len(rows[i]) > 0; i++ {
		if header := shapes[end-1]; rows[i][len(rows[i])-1].Column >= header.width {
			return fmt.Errorf("line %d has %d fields, but the header on line %d has %d: put quotes around values that hold %q, or name every column",
				shapes[i].line, shapes[i].width, header.line, header.width, separator)
		}
	}
	return nil
}

// unfenced blanks the Markdown fence that a table has around it when it is copied from a chat.
func unfenced(text string) string {
	inner, closed := strings.CutSuffix(strings.TrimSpace(text), "\n```")
	if _, rows, _ := strings.Cut(inner, "\n"); closed && strings.HasPrefix(text, "```") {
		return "\n" + rows
	}
	return text
}

// separatorOf obeys Excel's "sep=" line, which it blanks. Otherwise it takes the
// separator that gives the most rows one width.
func separatorOf(text string) (string, rune) {
	text = unfenced(text)
	first, rest, _ := strings.Cut(text, "\n")
	if stated, ok := strings.CutPrefix(strings.ToLower(strings.Trim(first, `"`)), "sep="); ok && stated != "" && strings.ContainsAny(stated[:1], separators+": ") {
		return "\n" + rest, rune(stated[0])
	}
	best, bestRows, bestWidth := noSeparator, 0, 0
	for _, separator := range separators {
		if rows, width := agreement(text, separator); rows > bestRows || rows == bestRows && width > bestWidth {
			best, bestRows, bestWidth = separator, rows, width
		}
	}
	return text, best
}

// agreement returns the commonest width above one, and how many rows have it.
func agreement(text string, separator rune) (rows, width int) {
	counts := map[int]int{}
	seen, split, titles := 0, 0, 0
	var top []record // from the first record that the separator splits
	var previous record
	underTitle := false
	for rec, err := range records(text[:min(len(text), 1<<20)], separator) {
		if err != nil || seen == sampledRecords {
			break
		}
		if split == 0 {
			underTitle, previous = previous.width == 1, rec
		}
		if rec.width == 0 {
			continue
		}
		if seen++; rec.width == 1 {
			if split == 0 {
				titles++
			}
			continue
		}
		split, top = split+1, append(top, rec)
		counts[rec.width]++
		if n := counts[rec.width]; n > rows || n == rows && rec.width > width {
			rows, width = n, rec.width
		}
	}
	if 2*split < seen-titles || split == 1 && seen > 1 || underTitle && separator != '\t' && areValues(top, separator) {
		return 0, 0 // punctuation in a file of one column
	}
	return rows, width
}

// areValues reports whether records right under a line with no separator are
// the values of one column that this line names, and not a table with a title.
func areValues(records []record, separator rune) bool {
	var table prose.Table
	spaced, decimals, ragged := true, separator == ',', false
	for _, rec := range records {
		var row prose.Row
		for i, field := range rec.fields {
			row = append(row, prose.Cell{Column: i, Text: field})
		}
		_ = table.Add(row) // the sample is far below the limit
		spaced = spaced && strings.Count(rec.raw, string(separator)+" ") >= rec.width-1
		decimals = decimals && rec.width == 2 && strings.Trim(rec.raw, "0123456789,.-+%€$£ \n") == ""
		ragged = ragged || rec.width > records[0].width
	}
	return (spaced || decimals || ragged && separator != ',') && !prose.LooksLikeHeader(table.Rows)
}

type record struct {
	fields      []string
	raw         string
	line, width int
}

// records yields an empty record for blank lines. It accepts a stray quote, as
// in 5" disk, but not an open one, which would swallow the rows after it.
func records(text string, separator rune) iter.Seq2[record, error] {
	return func(yield func(record, error) bool) {
		reader := newCSVReader(text, separator)
		for line := 1; ; {
			offset := reader.InputOffset()
			fields, err := reader.Read()
			if errors.Is(err, io.EOF) {
				return
			}
			read := text[offset:reader.InputOffset()]
			raw := strings.TrimLeft(read, "\n")
			line += len(read) - len(raw)
			if len(raw) < len(read) && !yield(record{}, nil) {
				return
			}
			if err != nil {
				fields, err = strayQuotes(strings.TrimSuffix(raw, "\n"), separator, err)
			}
			if err != nil {
				yield(record{}, &LineError{line, "has a quote that is not closed where its value ends: close it and double any quote inside, or copy the file again if it is cut off"})
				return
			}
			if !yield(record{fields, raw, line, len(fields)}, nil) {
				return
			}
			line += strings.Count(raw, "\n")
		}
	}
}

// strayQuotes reads again one record that the strict reader refused.
func strayQuotes(raw string, separator rune, refusal error) ([]string, error) {
	switch {
	case strings.Contains(raw, "\n"):
	case errors.Is(refusal, csv.ErrBareQuote):
		lazy := newCSVReader(raw+"\n", separator)
		lazy.LazyQuotes = true
		// A field that took in the line's end was left open.
		if fields, err := lazy.Read(); err == nil && !strings.HasSuffix(fields[len(fields)-1], "\n") {
			return fields, nil
		}
	case separator == '\t' && strings.Count(raw, `"`)%2 == 0:
		return strings.Split(raw, "\t"), nil // most writers of TSV quote nothing
	}
	return nil, refusal
}

func newCSVReader(text string, separator rune) *csv.Reader {
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma, reader.FieldsPerRecord = separator, -1
	reader.TrimLeadingSpace = separator != '\t' && separator != ' '
	return reader
}
