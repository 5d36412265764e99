package xlsx

import (
	"cmp"
	"slices"
	"strings"

	"github.com/xuri/nfp"
)

// maxFormatBytes is Excel's own limit on a format code, with room for symbols.
const maxFormatBytes = 512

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
	unsigned                  bool
	hides, addsToText, isDate bool
	// decimals is the most digits that are shown after the point.
	decimals int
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

// parseFormat gives the plain number for conditions and digits that are padded
// with spaces, which excelize ignores, and for fractions and exponents, which round.
func parseFormat(code string) format {
	if code != "" && strings.Trim(code, ";") == "" {
		return format{hides: true}
	}
	if code == "" || code == "Standard" || len(code) > maxFormatBytes {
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
		f.decimals = max(f.decimals, decimals(section.Items))
		switch general := has(nfp.TokenTypeGeneral); {
		case has(nfp.TokenTypeCondition) >= 0:
			return format{}
		case section.Type == nfp.TokenSectionText:
			if f.addsToText = words != "" && has(nfp.TokenTypeTextPlaceHolder) >= 0; i == 0 && !f.addsToText || placeholders(section.Items) > 1 {
				return format{}
			}
		case i == 0 && general >= 0:
			return format{before: literalText(section.Items[:general]), after: literalText(section.Items[general:])}
		case i < 2 && has(nfp.TokenTypeFraction, nfp.TokenTypeExponential, nfp.TokenTypeDigitalPlaceHolder) >= 0 && has(nfp.TokenTypeDateTimes) < 0:
			return format{after: unitAfter(section.Items)}
		case i == 0:
			positive, f.isDate = words, has(nfp.TokenTypeDateTimes, nfp.TokenTypeElapsedDateTimes) >= 0
			f.code = localised(code, section.Items)
		case i == 1:
			f.unsigned = (words == positive || words == "") && general < 0
		case i == 2 && has(nfp.TokenTypeZeroPlaceHolder) < 0:
			f.zero = cmp.Or(words, "0")
		case i == 2 && words != positive:
			f.zero = "0"
		}
	}
	return f
}

// localised keeps a format's locale only for the year of an era, so that months have English
// names. An era or a calendar that excelize lacks gives an ISO date, where it would drop the year.
func localised(code string, tokens []nfp.Token) string {
	hasCode := func(letters string) bool {
		return slices.ContainsFunc(tokens, func(t nfp.Token) bool {
			return t.TType == nfp.TokenTypeDateTimes && strings.ContainsAny(t.TValue, letters)
		})
	}
	switch {
	case hasCode("gGeE") && (strings.Contains(code, "[$-411]") || strings.Contains(code, "[$-404]") && !strings.Contains(code, "ee")):
		return code
	case hasCode("bB") || hasCode("gGeE") && hasCode("mM"):
		return "yyyy-mm-dd"
	}
	for _, t := range tokens {
		if t.TType == nfp.TokenTypeCurrencyLanguage && (strings.HasPrefix(t.TValue, "[$-") || !strings.HasPrefix(t.TValue, "[$")) {
			code = strings.ReplaceAll(code, t.TValue, "")
		}
	}
	return code
}

func decimals(tokens []nfp.Token) (count int) {
	point := slices.IndexFunc(tokens, func(t nfp.Token) bool { return t.TType == nfp.TokenTypeDecimalPoint })
	for _, t := range tokens[point+1:] {
		if point >= 0 && (t.TType == nfp.TokenTypeZeroPlaceHolder || t.TType == nfp.TokenTypeHashPlaceHolder) {
			count += len(t.TValue)
		}
	}
	return count
}

// placeholders counts how often excelize would repeat a text.
func placeholders(tokens []nfp.Token) (count int) {
	for _, t := range tokens {
		if t.TType == nfp.TokenTypeTextPlaceHolder || t.TType == nfp.TokenTypeZeroPlaceHolder {
			count++
		}
	}
	return count
}

func literals(tokens []nfp.Token) string { return strings.TrimSpace(literalText(tokens)) }

func literalText(tokens []nfp.Token) string {
	var text strings.Builder
	for _, t := range tokens {
		if t.TType == nfp.TokenTypeLiteral {
			text.WriteString(t.TValue)
		}
		for _, part := range t.Parts {
			if part.Token.TType == nfp.TokenSubTypeCurrencyString && strings.HasPrefix(t.TValue, "[$") {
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
