package records

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"graphsync/internal/frontmatter"
	"graphsync/internal/parse"
	"graphsync/internal/parse/prose"
	"graphsync/internal/parse/xlsx"
)

// headerSearch is the number of rows among which the header is looked for.
const headerSearch = 30

func (l *loader) csv(text string) error {
	t := table{loader: l, bounded: true}
	for row, err := range parse.CSVRows(text) {
		if fault, ok := errors.AsType[*parse.LineError](err); ok {
			return lineError(int32(fault.Line), "it %s", fault.Fault)
		}
		if err := cmp.Or(err, t.add(row)); err != nil {
			return err
		}
	}
	return t.end()
}

func (l *loader) workbook(data []byte, hidden bool) error {
	sheets, omitted, err := parse.Sheets(l.ctx, data, hidden)
	if err != nil {
		return cmp.Or(l.ctx.Err(), err)
	}
	l.omitted.Merge(omitted)
	isMapped := func(s xlsx.Sheet) bool {
		return slices.ContainsFunc(s.Rows[:min(len(s.Rows), headerSearch)], func(row prose.Row) bool { return l.askedIn(row) > 0 })
	}
	// If no sheet is mapped, all are read, so that their columns can be reported.
	anyMapped := slices.ContainsFunc(sheets, isMapped)
	for i, sheet := range sheets {
		if anyMapped && len(sheet.Rows) > 0 && !isMapped(sheet) {
			l.omitted.Add("unread sheets without a mapped column", 1)
			continue
		}
		t := table{loader: l, sheet: prose.Line(clean(sheet.Name))}
		for j := 0; j < len(sheet.Rows) && err == nil; j++ {
			err = t.add(sheet.Rows[j])
		}
		if err == nil {
			err = t.end()
		}
		if err != nil {
			return fmt.Errorf("%w (in sheet %d)", err, i+1)
		}
	}
	return nil
}

// table turns rows into maps, whose keys are the names in the header.
type table struct {
	*loader
	sheet string
	// bounded refuses a value beyond the header's last cell. In CSV, the values before it may be in the wrong columns.
	bounded bool
	// top holds the first rows until the header is known.
	top []prose.Row
	// names has the name of each column, and "" where the header has none.
	names      []string
	headerLine int32
}

func isEmpty(c prose.Cell) bool { return strings.TrimSpace(c.Text) == "" }

func isFilled(c prose.Cell) bool { return !isEmpty(c) }

func (t *table) add(row prose.Row) error {
	if t.names != nil {
		return t.record(row)
	}
	// One empty row is kept for a run of them, since a gap sets titles apart.
	if slices.ContainsFunc(row, isFilled) {
		t.top = append(t.top, slices.Clone(row))
	} else if len(t.top) > 0 && t.top[len(t.top)-1] != nil {
		t.top = append(t.top, nil)
	}
	if len(t.top) < headerSearch {
		return nil
	}
	return t.readTop()
}

func (t *table) end() error {
	if t.names == nil && len(t.top) > 0 {
		if err := t.readTop(); err != nil {
			return err
		}
	}
	return t.endRows(t.sheet)
}

func (t *table) readTop() error {
	at := t.findHeader()
	header := t.top[at]
	t.names, t.headerLine = make([]string, header[len(header)-1].Column+1), header[0].FirstLine
	seen := map[string]int{}
	for _, cell := range header {
		name := prose.Line(clean(cell.Text))
		if other, twice := seen[name]; twice && name != "" {
			return lineError(t.headerLine, "columns %d and %d have the same name: rename one, or add a header if this row is none", other+1, cell.Column+1)
		}
		t.names[cell.Column], seen[name] = name, cell.Column
	}
	for i, row := range t.top {
		if i < at && row != nil {
			t.omitted.Add("unread rows above a header", 1)
		} else if i > at {
			if err := t.record(row); err != nil {
				return err
			}
		}
	}
	return nil
}

// findHeader returns the first row with the most names that the mappings ask for.
// The row that looks like a header wins a tie, as when no row has any.
func (t *table) findHeader() (best int) {
	rows, asked := make([]prose.Row, len(t.top)), make([]int, len(t.top))
	for i, row := range t.top {
		for _, cell := range row {
			if cell.Text, cell.Span = prose.Line(cell.Text), max(cell.Span, 1); cell.Text != "" {
				rows[i] = append(rows[i], cell)
			}
		}
		asked[i] = t.askedIn(row)
	}
	best, end := prose.FindHeader(rows)
	// Above the row that names the columns, another may name groups of them.
	for i := best; i < end; i++ {
		if len(rows[i]) > len(rows[best]) {
			best = i
		}
	}
	if most := slices.Max(asked); asked[best] < most {
		return slices.Index(asked, most)
	}
	return best
}

// askedIn counts the different names in a row that the mappings ask for.
func (l *loader) askedIn(row prose.Row) int {
	found := map[string]bool{}
	for _, cell := range row {
		if name := strings.ToLower(prose.Line(cell.Text)); l.columns[name] {
			found[name] = true
		}
	}
	return len(found)
}

// record leaves out empty cells, empty rows, and rows that repeat the header.
func (t *table) record(row prose.Row) error {
	if !slices.ContainsFunc(row, isFilled) || t.repeatsHeader(row) {
		return nil
	}
	v, err := t.start(row[0].FirstLine, 0)
	if err != nil {
		return err
	}
	v.kind, v.last, v.children = mapKind, row[len(row)-1].LastLine, make([]value, 0, len(row))
	for _, cell := range row {
		if isEmpty(cell) {
			continue
		}
		if t.bounded && cell.Column >= len(t.names) {
			return lineError(v.first, "it has %d fields, but the header on line %d has %d: put quotes around values that hold the separator, or name every column",
				len(row), t.headerLine, len(t.names))
		}
		field, err := t.start(cell.FirstLine, 0)
		if err != nil {
			return err
		}
		field.key, field.text, field.last = t.name(cell.Column), clean(cell.Text), cell.LastLine
		field.kind = frontmatter.KindOf(field.text)
		v.children = append(v.children, field)
	}
	slices.SortFunc(v.children, byKey)
	return t.addRow(v, t.sheet)
}

func (t *table) name(column int) string {
	if column < len(t.names) && t.names[column] != "" {
		return t.names[column]
	}
	return "column " + strconv.Itoa(column+1)
}

// repeatsHeader needs two names, since a single word may well be a value.
func (t *table) repeatsHeader(row prose.Row) bool {
	same := 0
	for _, cell := range row {
		if isEmpty(cell) {
			continue
		}
		if same++; strings.TrimSpace(cell.Text) != t.name(cell.Column) {
			return false
		}
	}
	return same > 1
}
