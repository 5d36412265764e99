package xlsx

import (
	"cmp"
	"math"
	"strconv"
	"strings"
	"unicode"
)

// scratchSheet is an empty sheet in which excelize formats a number again.
const scratchSheet = "scratch"

// number chooses between a cell's plain value and what excelize shows for it.
func (r *reader) number(c cell, f format, shown string) string {
	value, err := strconv.ParseFloat(c.raw, 64)
	if err != nil {
		return c.raw
	}
	if value == 0 && f.zero != "" {
		return f.zero
	}
	digits := plain(value)
	// Excelize rounds in binary, which makes 1.005 into 1.00 where Excel shows 1.01. So a half is nudged.
	nudged := digits
	if _, fraction, _ := strings.Cut(digits, "."); !f.isDate && len(fraction) > f.decimals && len(digits) < 13 && strings.HasSuffix(fraction, "5") && !strings.Contains(fraction, "e") {
		nudged += strings.Repeat("0", 14-len(digits)) + "1"
	}
	if f.code != "" && (nudged != digits || c.style == 0) {
		// The copy of style 0 follows the other styles.
		if shown = r.formatted(nudged, cmp.Or(int(c.style), len(r.styles))); shown == nudged {
			shown = digits
		}
	}
	switch shown = strings.TrimSpace(shown); {
	case f.code == "" || shown == "":
		return f.before + digits + f.after
	case r.bareNumbers && !f.isDate && isAmount(shown):
		return digits
	case value < 0 && f.unsigned && !strings.HasPrefix(shown, "-"):
		return "-" + shown
	}
	return shown
}

// isAmount accepts 1,250.50 and ($7), but not a code such as 007, a percentage or a number with a unit.
func isAmount(shown string) bool {
	number := strings.TrimFunc(shown, func(r rune) bool { return strings.ContainsRune("-() ", r) || unicode.Is(unicode.Sc, r) })
	padded := len(number) > 1 && number[0] == '0' && number[1] != '.'
	return number != "" && !padded && strings.Trim(number, "0123456789.,") == ""
}

// formatted shows a number in a style. It gives "" if excelize cannot.
func (r *reader) formatted(number string, style int) string {
	if cmp.Or(r.values.SetCellDefault(scratchSheet, "A1", number), r.values.SetCellStyle(scratchSheet, "A1", "A1", style)) != nil {
		return ""
	}
	shown, _ := r.values.GetCellValue(scratchSheet, "A1")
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
