package xlsx

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"html"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"
	"github.com/xuri/nfp"
)

// maxFormatBytes is Excel's own limit on a format code, with room for symbols.
const maxFormatBytes = 512

type style struct {
	font   font
	format format
}

// format says what to do with the value that excelize shows for a number format.
// The zero value gives the plain number, which is never wrong.
type format struct {
	// code is what excelize is given. It is empty if excelize's value is not used.
	code string
	// before and after are the words around a plain number, as in General" kg".
	before, after string
	// zero is what a section for zero shows. Excelize ignores that section.
	zero string
	// unsigned says that only a colour or nothing tells a negative number from a positive one.
	unsigned          bool
	hides, addsToText bool
}

// readStyles also rewrites each style's number format in the file, to the code that excelize shows rightly.
func readStyles(file *excelize.File) []style {
	sheet := file.Styles
	if sheet.CellXfs == nil {
		return nil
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
	_ = xml.Unmarshal(append(list, "</numFmts>"...), &sheet.NumFmts) // the codes came from XML, and are escaped
	return styles
}

// builtIn gives ISO dates for the formats that follow the viewer's locale, since
// the file does not say whether the day or the month comes first.
func builtIn(id int) string {
	switch {
	case id == 14, id >= 27 && id <= 31, id == 36, id >= 50 && id <= 58, id >= 71 && id <= 74, id == 81:
		return "yyyy-mm-dd"
	case id >= 32 && id <= 35, id == 75, id == 76:
		return "h:mm:ss"
	}
	return map[int]string{
		1: "0", 2: "0.00", 3: "#,##0", 4: "#,##0.00", 9: "0%", 10: "0.00%",
		15: "d-mmm-yy", 16: "d-mmm", 17: "mmm-yy", 18: "h:mm AM/PM", 19: "h:mm:ss AM/PM", 20: "h:mm", 21: "h:mm:ss", 22: "yyyy-mm-dd h:mm",
		37: "#,##0", 38: "#,##0", 39: "#,##0.00", 40: "#,##0.00", 45: "mm:ss", 46: "[h]:mm:ss", 47: "mm:ss.0",
	}[id]
}

// parseFormat gives the plain number for conditions, which excelize ignores, and
// for fractions and exponents, which round.
func parseFormat(code string) format {
	if code != "" && strings.Trim(code, ";") == "" {
		return format{hides: true}
	}
	if code == "" || len(code) > maxFormatBytes {
		return format{}
	}
	parser := nfp.NumberFormatParser()
	sections := parser.Parse(code)
	f := format{code: code}
	var positive string
	for i, section := range sections {
		has := func(kinds ...string) int {
			return slices.IndexFunc(section.Items, func(t nfp.Token) bool { return slices.Contains(kinds, t.TType) })
		}
		words := literals(section.Items)
		switch general := has(nfp.TokenTypeGeneral); {
		case has(nfp.TokenTypeCondition) >= 0:
			return format{}
		case section.Type == nfp.TokenSectionText:
			if f.addsToText = words != "" && has(nfp.TokenTypeTextPlaceHolder) >= 0; i == 0 && !f.addsToText {
				return format{}
			}
		case i == 0 && general >= 0:
			return format{before: literalText(section.Items[:general]), after: literalText(section.Items[general:])}
		case has(nfp.TokenTypeFraction, nfp.TokenTypeExponential) >= 0 && has(nfp.TokenTypeDateTimes) < 0:
			return format{after: unitAfter(section.Items)}
		case i == 0:
			positive = words
			if slices.ContainsFunc(section.Items, func(t nfp.Token) bool {
				return t.TType == nfp.TokenTypeDateTimes && strings.ContainsAny(t.TValue, "bB")
			}) {
				return format{code: "yyyy-mm-dd"} // excelize drops a Buddhist year
			}
		case i == 1:
			f.unsigned = words == positive && general < 0
		case i == 2 && has(nfp.TokenTypeZeroPlaceHolder) < 0:
			f.zero = cmp.Or(words, "0")
		case i == 2 && words != positive:
			f.zero = "0"
		}
	}
	return f
}

func literals(tokens []nfp.Token) string { return strings.TrimSpace(literalText(tokens)) }

func literalText(tokens []nfp.Token) string {
	var text strings.Builder
	for _, t := range tokens {
		if t.TType == nfp.TokenTypeLiteral {
			text.WriteString(t.TValue)
		}
		for _, part := range t.Parts {
			if part.Token.TType == nfp.TokenSubTypeCurrencyString {
				text.WriteString(part.Token.TValue)
			}
		}
	}
	return text.String()
}

// unitAfter returns the words that end a format.
func unitAfter(tokens []nfp.Token) string {
	start := len(tokens)
	for start > 0 && tokens[start-1].TType == nfp.TokenTypeLiteral {
		start--
	}
	return literalText(tokens[start:])
}

// number chooses between a cell's raw value and what excelize shows for it.
func (f format) number(raw, shown string) string {
	value, err := strconv.ParseFloat(raw, 64)
	switch {
	case err != nil:
		return raw
	case value == 0 && f.zero != "":
		return f.zero
	case f.code == "" || strings.TrimSpace(shown) == "":
		return f.before + plain(value) + f.after
	case value < 0 && f.unsigned && !strings.HasPrefix(shown, "-"):
		return "-" + strings.TrimSpace(shown)
	}
	return shown
}

// plain keeps the 15 digits that Excel does, which hides binary rounding.
func plain(value float64) string {
	value, _ = strconv.ParseFloat(strconv.FormatFloat(value, 'e', 14, 64), 64)
	if size := math.Abs(value); size != 0 && (size < 1e-9 || size >= 1e21) {
		return strconv.FormatFloat(value, 'g', -1, 64)
	}
	return strconv.FormatFloat(value, 'f', -1, 64)
}
