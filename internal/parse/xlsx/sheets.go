package xlsx

import (
	"context"

	"graphsync/fact"
	"graphsync/internal/parse/prose"
)

// Sheet holds the rows of a worksheet that have text. The lines of a cell are its row's number.
type Sheet struct {
	Name string
	// Rows has one empty row for each run of them.
	Rows []prose.Row
}

// Sheets returns the cells of a workbook as Read shows them, but for amounts, which are plain numbers.
// It counts what is hidden or is no cell.
func Sheets(ctx context.Context, data []byte, hidden bool) (sheets []Sheet, omitted fact.Drops, err error) {
	use := func(r *reader, s sheet) error {
		var rows []prose.Row
		for i, row := range s.rows {
			if i > 0 && row.number > s.rows[i-1].number+1 {
				rows = append(rows, nil)
			}
			for j := range row.cells {
				row.cells[j].FirstLine, row.cells[j].LastLine = int32(row.number), int32(row.number)
			}
			rows = append(rows, row.cells)
		}
		sheets = append(sheets, Sheet{s.name, rows})
		return r.countUnread(s)
	}
	text, err := (&reader{hidden: hidden, bareNumbers: true, use: use}).read(ctx, data)
	return sheets, text.Omitted, err
}

func (r *reader) countUnread(s sheet) error {
	comments, err := r.readComments(s.related)
	if err != nil {
		return err
	}
	r.omitted.Add("unread comments", len(comments))
	var drawn prose.Writer
	if err = r.writeDrawings(&drawn, s.related); drawn.Take() != "" {
		r.omitted.Add("unread drawings", 1)
	}
	return err
}
