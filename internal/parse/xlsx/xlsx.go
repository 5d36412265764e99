// Package xlsx reads Excel workbooks. Excelize reads the values, strings and
// styles. Its stream of rows tells nothing else about a cell and takes broken XML
// for the end of the sheet, and its full model allocates every cell up to the
// farthest address. So each sheet's layout is read here first.
package xlsx

import (
	"cmp"
	"context"
	"encoding/xml"
	"fmt"

	"github.com/xuri/excelize/v2"

	"graphsync/fact"
	"graphsync/internal/parse/prose"
)

// maxSheets is a limit because excelize compares every sheet with every other.
const maxSheets = 5000

type workbookPart struct {
	XMLName    xml.Name
	Properties struct {
		From1904 bool `xml:"date1904,attr"`
	} `xml:"workbookPr"`
	Sheets []struct {
		Name     string `xml:"name,attr"`
		State    string `xml:"state,attr"`
		Relation string `xml:"id,attr"`
	} `xml:"sheets>sheet"`
}

type reader struct {
	archive *archive
	values  *excelize.File
	styles  []style
	// people are the authors of threaded comments, by id.
	people  map[string]string
	hidden  bool
	out     prose.Writer
	omitted fact.Drops
	// bareNumbers leaves out a format that only rounds a number, groups its digits or adds a currency.
	bareNumbers bool
	// use takes the cells of each sheet that is read.
	use func(*reader, sheet) error
}

// sheet is a worksheet without what is hidden in it.
type sheet struct {
	name    string
	layout  *layout
	related relations
	defined []definedTable
	rows    []sheetRow
}

// Read gives one page, with a heading for each sheet. Hidden asks for hidden sheets, rows and columns too.
func Read(ctx context.Context, data []byte, hidden bool) (fact.Text, error) {
	return (&reader{hidden: hidden, use: (*reader).write}).read(ctx, data)
}

func (r *reader) read(ctx context.Context, data []byte) (fact.Text, error) {
	a, err := open(ctx, data)
	if err != nil {
		return fact.Text{}, err
	}
	top, err := a.relations("")
	main := top.first("officeDocument")
	if err != nil || main == "" {
		return fact.Text{}, cmp.Or(err, errNotExcel)
	}
	r.archive = a
	if err := r.workbook(main); err != nil {
		return fact.Text{}, err
	}
	// A workbook is worth reading even if its properties are not.
	properties, _ := decode[struct {
		Title string `xml:"title"`
	}](a, top.first("core-properties"))
	return fact.Text{Title: properties.Title, Pages: []fact.Page{{Text: r.out.Take()}}, Omitted: r.omitted}, nil
}

func (r *reader) workbook(part string) error {
	book, err := decode[workbookPart](r.archive, part)
	if book.XMLName.Local != "workbook" && book.XMLName.Local != "" {
		return errNotExcel
	}
	related, relationsErr := r.archive.relations(part)
	if err := cmp.Or(err, relationsErr, r.readPeople(related.first("person"))); err != nil {
		return err
	}
	if len(book.Sheets) > maxSheets {
		return fmt.Errorf("has more than %d sheets: split the file or exclude it", maxSheets)
	}
	var names, parts []string
	targets := related.byID()
	for _, sheet := range book.Sheets {
		if !r.leavesOut("hidden sheets", sheet.State == "hidden" || sheet.State == "veryHidden") {
			names, parts = append(names, sheet.Name), append(parts, targets[sheet.Relation])
		}
	}
	if r.values, err = r.archive.openValues(related, parts, book.Properties.From1904); err != nil {
		return err
	}
	if r.styles, err = readStyles(r.values); err != nil {
		return err
	}
	for i, name := range names {
		if err := cmp.Or(r.sheet(i, name, parts[i]), r.out.Err()); err != nil {
			return fmt.Errorf("sheet %.40q: %w", name, err)
		}
	}
	return r.values.Close()
}

// leavesOut reports whether something hidden stays out of the text, and counts it if so.
func (r *reader) leavesOut(kind string, hidden bool) bool {
	if hidden && !r.hidden {
		r.omitted.Add(kind, 1)
	}
	return hidden && !r.hidden
}

func (r *reader) sheet(index int, name, part string) error {
	s, err := r.archive.readLayout(part)
	if err != nil {
		return err
	}
	related, err := r.archive.relations(part)
	if err != nil {
		return err
	}
	defined, err := r.definedTables(s, related)
	if err != nil {
		return err
	}
	rows, err := r.readValues(index, s)
	if err != nil {
		return err
	}
	if rows, err = merge(rows, s.merged); err != nil {
		return err
	}
	return r.use(r, sheet{name, s, related, defined, r.dropHidden(s, rows)})
}

func (r *reader) write(s sheet) error {
	loose, err := r.addComments(s.layout, s.rows, s.related)
	if err != nil {
		return err
	}
	var body prose.Writer
	if err := cmp.Or(r.writeTables(&body, s.layout, s.rows, s.defined), r.writeDrawings(&body, s.related)); err != nil {
		return err
	}
	for _, comment := range loose {
		body.Paragraph(comment)
	}
	if text := body.Take(); text != "" {
		r.out.Heading(1, s.name)
		r.out.Paragraph(text)
	}
	return body.Err()
}
