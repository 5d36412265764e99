package xlsx

import (
	"encoding/xml"
	"fmt"
	"html"

	"github.com/xuri/excelize/v2"
)

// maxFormats is a limit because excelize searches the list of formats for every cell. Excel allows about 250.
const maxFormats = 4096

type style struct {
	font   font
	format format
}

// readStyles also rewrites each style's number format in the file, to the code that excelize shows rightly.
func readStyles(file *excelize.File) ([]style, error) {
	sheet := file.Styles
	if sheet.CellXfs == nil || len(sheet.CellXfs.Xf) == 0 {
		return nil, nil
	}
	codes := map[int]string{}
	if sheet.NumFmts != nil {
		for _, f := range sheet.NumFmts.NumFmt {
			codes[f.NumFmtID] = f.FormatCode
		}
	}
	formats := map[int]format{}
	styles := make([]style, len(sheet.CellXfs.Xf))
	for i, xf := range sheet.CellXfs.Xf {
		if xf.NumFmtID != nil {
			id := *xf.NumFmtID
			if _, known := formats[id]; !known {
				code, own := codes[id]
				if !own {
					code = builtIn(id)
				}
				formats[id] = parseFormat(code)
			}
			if len(formats) > maxFormats {
				return nil, fmt.Errorf("has more than %d number formats: remove the unused styles, or exclude the file", maxFormats)
			}
			styles[i].format = formats[id]
		}
		if id := xf.FontID; id != nil && sheet.Fonts != nil && *id >= 0 && *id < len(sheet.Fonts.Font) {
			f := sheet.Fonts.Font[*id]
			styles[i].font = font{bold: f.B != nil && *f.B.Val, struck: f.Strike != nil && *f.Strike.Val}
			if f.Name != nil && f.Name.Val != nil {
				styles[i].font.name = *f.Name.Val
			}
		}
	}
	// The list's type is not exported, so it is made by decoding.
	sheet.NumFmts = nil
	list := []byte("<numFmts>")
	for id, f := range formats {
		list = fmt.Appendf(list, `<numFmt numFmtId="%d" formatCode="%s"/>`, id, html.EscapeString(f.code))
	}
	// Excelize applies no format to style 0, so a copy of it follows the others.
	sheet.CellXfs.Xf = append(sheet.CellXfs.Xf, sheet.CellXfs.Xf[0])
	return styles, xml.Unmarshal(append(list, "</numFmts>"...), &sheet.NumFmts)
}
