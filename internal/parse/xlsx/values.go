package xlsx

import (
	"archive/zip"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"

	"graphsync/fact"
	"graphsync/internal/parse/prose"
)

// maxValueBytes bounds the sheets, strings and styles together, which excelize holds unpacked.
const maxValueBytes = 128 << 20

// openValues gives excelize an archive of only the parts that hold values, so
// that it unpacks no picture and decodes nothing whose size is unchecked. The
// sheets are named by number, since it refuses names that other programs write.
func (a *archive) openValues(related relations, sheets []string, from1904 bool) (*excelize.File, error) {
	namespace := ` xmlns="` + excelize.NameSpaceSpreadSheet.Value + `"`
	var packed bytes.Buffer
	w := zip.NewWriter(&packed)
	var failed error
	add := func(name string, content []byte) {
		part, err := w.CreateHeader(&zip.FileHeader{Name: name})
		if err == nil {
			_, err = part.Write(content)
		}
		failed = cmp.Or(failed, err)
	}
	for _, names := range [][2]string{{"styles", "<styleSheet"}, {"sharedStrings", "<sst"}} {
		kind, root := names[0], names[1]
		if part := related.first(kind); part != "" {
			content, err := a.bytes(part, 2*maxPieceBytes)
			if err != nil {
				return nil, err
			}
			add("xl/"+kind+".xml", bytes.Replace(content, []byte(root), []byte(root+namespace), 1)) // a namespace that the part states wins
		}
	}
	var list, targets []byte
	size := uint64(packed.Len())
	for i, part := range sheets {
		file := a.parts[partKey(part)]
		if file == nil {
			return nil, damaged(part, errors.New("a sheet is missing"))
		}
		if size += max(file.UncompressedSize64, min(file.CompressedSize64, maxValueBytes)); size > maxValueBytes {
			return nil, errors.New("its sheets unpack to more than 128 MiB: split the file or exclude it")
		}
		failed = cmp.Or(failed, copyPart(w, file, fmt.Sprintf("xl/%d.xml", i)))
		list = fmt.Appendf(list, `<sheet name="%d" r:id="%[1]d"/>`, i)
		targets = fmt.Appendf(targets, `<Relationship Id="%d" Target="/xl/%[1]d.xml"/>`, i)
	}
	add("xl/scratch.xml", []byte("<worksheet"+namespace+"/>"))
	list = append(list, `<sheet name="`+scratchSheet+`" r:id="s"/>`...)
	targets = append(targets, `<Relationship Id="s" Target="/xl/scratch.xml"/>`...)
	const rels = `<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">%s</Relationships>`
	add("_rels/.rels", fmt.Appendf(nil, rels, `<Relationship Type="`+excelize.SourceRelationshipOfficeDocument+`" Target="xl/workbook.xml"/>`))
	add("xl/_rels/workbook.xml.rels", fmt.Appendf(nil, rels, targets))
	add("xl/workbook.xml", fmt.Appendf(nil, `<workbook%s xmlns:r="%s"><workbookPr date1904="%t"/><sheets>%s</sheets></workbook>`,
		namespace, excelize.SourceRelationship.Value, from1904, list))
	if err := cmp.Or(failed, w.Close()); err != nil {
		return nil, damaged("a sheet", err)
	}
	// With equal limits, excelize writes no part to a temporary file.
	values, err := excelize.OpenReader(&packed, excelize.Options{UnzipSizeLimit: maxUnpackedBytes, UnzipXMLSizeLimit: maxUnpackedBytes})
	if err != nil {
		return nil, damaged("a sheet or the styles", err)
	}
	return values, nil
}

func copyPart(w *zip.Writer, file *zip.File, name string) error {
	header := file.FileHeader
	header.Name = name
	from, openErr := file.OpenRaw()
	to, err := w.CreateRaw(&header)
	if err = cmp.Or(openErr, err); err == nil {
		_, err = io.Copy(to, from)
	}
	return err
}

// readValues returns the text of the cells that the layout lists.
func (r *reader) readValues(index int, s *layout) ([]sheetRow, error) {
	stream, err := r.values.Rows(strconv.Itoa(index))
	if err == nil {
		_, err = stream.Columns() // loads the shared strings, and reads no cell
	}
	if err != nil {
		return nil, damaged(s.part, err)
	}
	var rows []sheetRow
	number, size := 0, 0
	for i, row := range s.rows {
		// One long string can fill every cell of a row, so it is counted before excelize copies it.
		for j := range row.cells {
			c := &row.cells[j]
			if c.kind == "s" {
				if c.runs, err = r.sharedString(c.raw); err != nil {
					return nil, damaged(s.part, err)
				}
			}
			for _, run := range c.runs {
				size += max(1, len(run.Text))
			}
			if size += len("; "); size > fact.MaxTextBytes {
				return nil, prose.ErrTooLong
			}
		}
		for ; number < row.number; number++ {
			stream.Next()
		}
		shown, err := stream.Columns()
		if err = cmp.Or(err, r.archive.ctx.Err()); err != nil {
			return nil, damaged(s.part, err)
		}
		cells := make(prose.Row, 0, len(row.cells))
		for _, c := range row.cells {
			value := ""
			if int(c.column) < len(shown) {
				value = shown[c.column]
			}
			if cell := r.cell(c, value); strings.TrimSpace(cell.Text) != "" {
				cells = append(cells, cell)
			}
			if c.runs == nil {
				size += len(value)
			}
		}
		if s.rows[i].cells = nil; len(cells) > 0 {
			rows = append(rows, sheetRow{row.number, cells})
		}
	}
	return rows, stream.Close()
}

// cell takes the value that excelize shows, and corrects it where the sheet shows something else.
func (r *reader) cell(c cell, shown string) prose.Cell {
	var style style
	if c.style >= 0 && int(c.style) < len(r.styles) {
		style = r.styles[c.style]
	}
	if r.leavesOut("hidden cells", style.format.hides) {
		return prose.Cell{}
	}
	runs := c.runs
	switch c.kind {
	case "picture":
		r.omitted.Add("unread pictures", 1)
	case "s", "inlineStr":
		if !style.format.addsToText && runs != nil {
			break
		}
		fallthrough
	case "b", "e", "str":
		runs = []run{{Text: shown}}
	case "f":
		// A program that does not calculate wrote it. A cell that shares another's formula has no text of its own.
		if c.raw == "" {
			r.omitted.Add("unread formulas", 1)
			break
		}
		runs = []run{{Text: "=" + c.raw}}
	case "d":
		runs = []run{{Text: strings.TrimSuffix(strings.TrimSuffix(c.raw, "Z"), "T00:00:00")}}
	default:
		runs = []run{{Text: r.number(c, style.format, shown)}}
	}
	return prose.Cell{Column: int(c.column), Span: 1, Text: r.marked(runs, style.font), Header: isBold(runs, style.font)}
}
