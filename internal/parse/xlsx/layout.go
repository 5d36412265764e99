package xlsx

import (
	"encoding/xml"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"
)

const (
	// maxCells bounds the filled cells and the rows of one sheet.
	maxCells = 1_000_000
	// maxAddresses bounds the filled rows' widths added up, for excelize allocates each row up to its last cell.
	maxAddresses = 50_000_000
	maxDepth     = 256
)

// layout is all that a sheet says besides its values. Rows count from 1 and columns from 0.
type layout struct {
	part             string
	rows             []layoutRow
	merged, filtered []area
	hiddenRows       map[int]bool
	// hiddenTo gives, for the first column of a hidden run, the column after its last.
	hiddenTo      map[int]int
	hiddenColumns []bool
	// shown gives the number of columns before each that are not hidden.
	shown            []int
	size, addresses  int
	lastRow, lastCol int
}

type layoutRow struct {
	number int
	cells  []cell
}

// cell is a cell that holds a value or a formula.
type cell struct {
	column, style int32
	// kind is the cell's type in the file, "f" for a formula with no saved result, or "picture".
	kind, raw string
	runs      []run
}

// area is a range of cells, edges included.
type area struct{ top, left, bottom, right int }

func parseArea(ref string) (area, bool) {
	from, to, isRange := strings.Cut(ref, ":")
	if !isRange {
		to = from
	}
	left, top, fromErr := excelize.CellNameToCoordinates(from)
	right, bottom, toErr := excelize.CellNameToCoordinates(to)
	return area{top, left - 1, bottom, right - 1}, fromErr == nil && toErr == nil && top <= bottom && left <= right
}

// filter is an autoFilter element. It hides rows only if one of its columns has a condition.
type filter struct {
	Ref     string `xml:"ref,attr"`
	Columns []struct {
		Conditions []struct{} `xml:",any"`
	} `xml:"filterColumn"`
}

func (s *layout) addFilter(f filter) {
	for _, column := range f.Columns {
		if a, ok := parseArea(f.Ref); ok && len(column.Conditions) > 0 {
			s.filtered = append(s.filtered, a)
			return
		}
	}
}

type cellElement struct {
	Ref     string  `xml:"r,attr"`
	Style   int32   `xml:"s,attr"`
	Kind    string  `xml:"t,attr"`
	Value   *string `xml:"v"`
	Formula *string `xml:"f"`
	// Metadata leads to a picture in the cell, whose value is then an error.
	Metadata string    `xml:"vm,attr"`
	Inline   *richText `xml:"is"`
}

func (a *archive) readLayout(part string) (*layout, error) {
	s := &layout{part: part, hiddenRows: map[int]bool{}, hiddenTo: map[int]int{}}
	err := a.read(part, maxPieceBytes, func(m *meter) error {
		tokens := &sheetTokens{decoder: xml.NewDecoder(m)}
		for decoder, started := xml.NewTokenDecoder(tokens), false; ; m.cost = 0 {
			token, err := decoder.Token()
			if errors.Is(err, io.EOF) && started {
				return nil
			}
			if tag, ok := token.(xml.StartElement); ok {
				started, err = true, s.add(decoder, tag, tokens)
			}
			if err != nil {
				return err
			}
			if s.size > maxCells || s.addresses > maxAddresses {
				return errTooDense
			}
		}
	})
	end := 0
	for column := 0; len(s.hiddenTo) > 0 && column < excelize.MaxColumns; column++ {
		end = max(end, s.hiddenTo[column])
		s.hiddenColumns = append(s.hiddenColumns, column < end)
	}
	return s, err
}

func (s *layout) add(decoder *xml.Decoder, tag xml.StartElement, at *sheetTokens) error {
	attribute := func(name string) string {
		for _, a := range slices.Backward(tag.Attr) {
			if a.Name.Local == name {
				return a.Value
			}
		}
		return ""
	}
	number := func(name string) int {
		n, _ := strconv.Atoi(attribute(name))
		return n
	}
	hidden := func(size string) bool {
		return attribute("hidden") == "1" || attribute("hidden") == "true" || attribute(size) == "0"
	}
	switch name := tag.Name.Local; {
	case name == "row" && !at.pastData:
		row := number("r")
		if row == 0 {
			row = s.lastRow + 1
		}
		if row <= s.lastRow || row > excelize.TotalRows {
			return errors.New("its rows are out of order")
		}
		if s.lastRow, s.lastCol = row, -1; hidden("ht") {
			s.hiddenRows[row] = true
		}
	case name == "c" && !at.pastData:
		var c cellElement
		if err := decoder.DecodeElement(&c, &tag); err != nil {
			return err
		}
		return s.addCell(c)
	case name == "col" && hidden("width"):
		first := min(max(number("min"), 1), excelize.MaxColumns) - 1
		s.hiddenTo[first] = max(s.hiddenTo[first], number("max"))
	case name == "mergeCell":
		if a, ok := parseArea(attribute("ref")); ok {
			s.merged, s.size = append(s.merged, a), s.size+1
		}
	case name == "autoFilter" && at.depth == 2 && len(s.filtered) == 0:
		var f filter
		err := decoder.DecodeElement(&f, &tag)
		s.addFilter(f)
		return err
	}
	return nil
}

func (s *layout) addCell(e cellElement) error {
	column := s.lastCol + 1
	if e.Ref != "" {
		stated, _, err := excelize.CellNameToCoordinates(e.Ref)
		if column = stated - 1; err != nil {
			return err
		}
	}
	if column <= s.lastCol || column >= excelize.MaxColumns || s.lastRow == 0 {
		return errors.New("its cells are out of order")
	}
	s.addresses, s.lastCol = s.addresses+1, column
	c := cell{column: int32(column), style: e.Style, kind: e.Kind}
	switch {
	case e.Metadata != "" && e.Kind == "e":
		c.kind = "picture"
	case e.Inline != nil && e.Kind != "s":
		c.kind, c.runs = "inlineStr", e.Inline.runs()
	case e.Value != nil && (*e.Value != "" || e.Kind == "str"):
		c.raw = strings.TrimSpace(*e.Value)
	case e.Formula != nil:
		c.kind, c.raw = "f", *e.Formula
	default:
		return nil
	}
	if len(s.rows) == 0 || s.rows[len(s.rows)-1].number != s.lastRow {
		s.rows, s.size = append(s.rows, layoutRow{number: s.lastRow}), s.size+1
	}
	row := &s.rows[len(s.rows)-1]
	if len(row.cells) > 0 {
		s.addresses -= int(row.cells[len(row.cells)-1].column)
	}
	row.cells, s.size, s.addresses = append(row.cells, c), s.size+max(1, len(c.runs)), s.addresses+column
	return nil
}

// isHiddenRow is false for a row that a filter hides: a filter is a passing view, which any reader may change.
func (s *layout) isHiddenRow(row int) bool {
	return s.hiddenRows[row] && !slices.ContainsFunc(s.filtered, func(a area) bool { return a.top < row && row <= a.bottom })
}

// sheetTokens refuses a row or a cell that is out of its place, since excelize
// would read it though the layout has not counted it.
type sheetTokens struct {
	decoder  *xml.Decoder
	depth    int
	pastData bool
}

func (t *sheetTokens) Token() (xml.Token, error) {
	token, err := t.decoder.RawToken()
	switch tag := token.(type) {
	case xml.StartElement:
		t.depth++
		if name := tag.Name.Local; t.depth > maxDepth || !t.pastData && (name == "row" && t.depth != 3 || name == "c" && t.depth != 4) {
			return nil, errors.New("its elements are wrongly nested")
		}
	case xml.EndElement:
		t.pastData = t.pastData || t.depth == 2 && tag.Name.Local == "sheetData"
		t.depth--
	}
	return token, err
}
