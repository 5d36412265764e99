package records

import (
	"context"
	"errors"
	"fmt"

	"graphsync/fact"
	"graphsync/internal/parse"
	"graphsync/internal/parse/decode"
)

// The limits on one file.
const (
	maxRecords   = 250_000
	maxTextBytes = 32 << 20
	maxValues    = 4_000_000
	maxDepth     = 64
)

var errTooLong = fmt.Errorf("more than %d MiB of text: split the file", maxTextBytes>>20)

// lineError never quotes the file, since the file has not been masked yet.
func lineError(line int32, format string, args ...any) error {
	return fmt.Errorf("line %d: "+format, append([]any{line}, args...)...)
}

func tooDeep(line int32) error {
	return lineError(line, "values are nested more than %d deep: flatten them, or exclude the file", maxDepth)
}

// loader turns a file into documents. A document is what $ stands for.
type loader struct {
	ctx context.Context
	// use takes each document, with the name of its sheet if it has one.
	use func(document *value, sheet string) error
	// rowsAlone lets each row be a document of its own, so that a table is never in memory as a whole.
	rowsAlone bool
	// columns holds the names that the mappings ask for, in lower case. They show which row is a header.
	columns map[string]bool

	rows    []value
	values  int32
	omitted fact.Drops
}

func (l *loader) load(in Input) error {
	if !Reads(in.Format) {
		return fmt.Errorf("the format %q has no records: use YAML, JSON, JSON Lines, CSV or XLSX, or leave the file out of the extractor's match", in.Format)
	}
	if err := errors.Join(l.ctx.Err(), parse.CheckFile(in.Data)); err != nil || len(in.Data) == 0 {
		return err
	}
	if in.Format == fact.XLSX {
		return l.workbook(in.Data, in.Hidden)
	}
	text, err := decode.Text(in.Data, in.Encoding)
	if invalid, ok := errors.AsType[*decode.InvalidError](err); ok {
		return lineError(int32(invalid.Line), "it is not valid %s: save the file as UTF-8, or set the source's encoding to the one it uses", invalid.Encoding)
	}
	switch {
	case err != nil:
		return err
	case len(text) > maxTextBytes:
		return errTooLong
	case in.Format == fact.YAML:
		return l.yaml(text)
	case in.Format == fact.JSON:
		return l.json(text)
	case in.Format == fact.JSONL:
		return l.jsonLines(text)
	}
	return l.csv(text)
}

// start begins a value on a line, if the limits allow for one more.
func (l *loader) start(line int32, depth int) (v value, err error) {
	switch l.values++; {
	case depth > maxDepth:
		err = tooDeep(line)
	case l.values > maxValues:
		err = lineError(line, "the file has more than %d values: split the file", maxValues)
	case l.values%4096 == 0:
		err = l.ctx.Err()
	}
	return value{first: line, last: line, order: l.values}, err
}

func (l *loader) addRow(row value, sheet string) error {
	if l.rows = append(l.rows, row); l.rowsAlone {
		return l.endRows(sheet)
	}
	return nil
}

// endRows hands over the rows so far as one list.
func (l *loader) endRows(sheet string) error {
	rows := l.rows
	if l.rows = rows[:0]; len(rows) == 0 {
		return nil
	}
	return l.use(&value{kind: listKind, children: rows, first: rows[0].first, last: rows[len(rows)-1].last}, sheet)
}
