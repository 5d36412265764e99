package office

import (
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
)

// maxFormatBytes is Excel's own limit on a format code, with room for symbols.
const maxFormatBytes = 512

// numberFormat is one of Excel's format codes. Its sections are for positive
// numbers, negative ones and zero. The zero value is the General format.
type numberFormat [][]token

// token is a code such as "yyyy" or "#,##0.00", or else literal text.
type token struct{ code, text string }

// builtInFormat returns ISO dates for those that follow the viewer's locale,
// since the file does not say whether the day or the month comes first.
func builtInFormat(id int) string {
	switch {
	case id == 14, id >= 27 && id <= 31, id == 36, id >= 50 && id <= 58:
		return "yyyy-mm-dd"
	case id >= 32 && id <= 35:
		return "h:mm:ss"
	}
	return map[int]string{
		1: "0", 2: "0.00", 3: "#,##0", 4: "#,##0.00", 9: "0%", 10: "0.00%",
		15: "d-mmm-yy", 16: "d-mmm", 17: "mmm-yy", 18: "h:mm AM/PM", 19: "h:mm:ss AM/PM", 20: "h:mm", 21: "h:mm:ss", 22: "yyyy-mm-dd h:mm",
		37: "#,##0", 38: "#,##0", 39: "#,##0.00", 40: "#,##0.00", 45: "mm:ss", 46: "[h]:mm:ss", 47: "mm:ss.0",
	}[id]
}

// parseFormat gives General for conditions, fractions and exponents: the plain
// value is never wrong.
func parseFormat(code string) numberFormat {
	if code == "" || len(code) > maxFormatBytes {
		return nil
	}
	format := numberFormat{nil}
	for rest := []rune(code); len(rest) > 0; {
		var t token
		length := 1
		through := func(closer rune) string {
			end := slices.Index(rest[1:], closer)
			if end < 0 {
				end = len(rest) - 1
			}
			length = min(end+2, len(rest))
			return string(rest[1 : 1+end])
		}
		runOf := func(set string) string {
			for length < len(rest) && strings.ContainsRune(set, rest[length]) {
				length++
			}
			return strings.ToLower(string(rest[:length]))
		}
		switch c, lower := rest[0], strings.ToLower(string(rest[:min(len(rest), 7)])); {
		case c == ';':
			format = append(format, nil)
		case c == '"':
			t.text = through('"')
		case c == '[':
			inner := through(']')
			if strings.ContainsAny(inner, "<>=") {
				return nil
			}
			if symbol, ok := strings.CutPrefix(inner, "$"); ok {
				t.text, _, _ = strings.Cut(symbol, "-")
			} else if inner = strings.ToLower(inner); inner != "" && strings.Trim(inner, "hms") == "" {
				t.code = "[" + inner[:1] + "]"
			}
		case (c == '\\' || c == '_' || c == '*') && len(rest) > 1:
			if length = 2; c == '\\' {
				t.text = string(rest[1])
			}
		case lower == "general":
			t.code, length = "general", len(lower)
		case c == '@':
			t.code = "general"
		case strings.HasPrefix(lower, "am/pm"):
			t.code, length = "am/pm", len("am/pm")
		case strings.HasPrefix(lower, "e+"), strings.HasPrefix(lower, "e-"), strings.HasPrefix(lower, "/?"), strings.HasPrefix(lower, "?/"):
			return nil
		case strings.ContainsRune("ymdhsYMDHS", c):
			t.code = runOf(lower[:1] + strings.ToUpper(lower[:1]))
		case strings.ContainsRune("0#?", c), strings.HasPrefix(lower, ".0"), strings.HasPrefix(lower, ".#"):
			t.code = runOf("0#?.,")
		case c == '%':
			t = token{"%", "%"}
		default:
			t.text = string(c)
		}
		if t != (token{}) {
			format[len(format)-1] = append(format[len(format)-1], t)
		}
		rest = rest[length:]
	}
	return format
}

func (f numberFormat) display(value float64, from1904 bool) string {
	if len(f) == 0 || math.IsNaN(value) || math.Abs(value) >= 1e21 {
		return general(value)
	}
	section, sign := f[0], ""
	switch {
	case value < 0 && len(f) > 1:
		section = f[1]
		if !slices.ContainsFunc(section, func(t token) bool { return strings.ContainsAny(t.text, "-−(") }) {
			sign = "-" // only a colour says that it is negative
		}
	case value < 0:
		sign = "-"
	case value == 0 && len(f) > 2:
		section = f[2]
	}
	if slices.ContainsFunc(section, token.isDate) {
		return displayDate(section, value, from1904)
	}
	return sign + displayNumber(section, math.Abs(value))
}

// general keeps the 15 digits that Excel does, which hides binary rounding.
func general(value float64) string {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'g', 15, 64), 64)
	if size := math.Abs(rounded); size != 0 && (size < 1e-9 || size >= 1e21) {
		return strconv.FormatFloat(rounded, 'g', -1, 64)
	}
	return strconv.FormatFloat(rounded, 'f', -1, 64)
}

func (t token) isDigits() bool { return t.code != "" && strings.ContainsAny(t.code[:1], "0#?.") }

func displayNumber(section []token, value float64) string {
	if slices.Contains(section, token{"%", "%"}) {
		value *= 100
	}
	var patterns []string
	for _, t := range section {
		if t.isDigits() {
			patterns = append(patterns, t.code)
		}
	}
	// The digits of a code such as 000-0000 are dealt out from the right.
	digits := fixed(strings.Join(patterns, ""), value)
	parts := make([]string, len(section))
	for i, t := range slices.Backward(section) {
		switch {
		case t.code == "general":
			parts[i] = general(value)
		case t.isDigits():
			cut := max(0, len(digits)-len(t.code))
			if patterns = patterns[1:]; len(patterns) == 0 {
				cut = 0
			}
			digits, parts[i] = digits[:cut], digits[cut:]
		default:
			parts[i] = t.text
		}
	}
	return strings.Join(parts, "")
}

// fixed applies a pattern such as "#,##0.0#".
func fixed(pattern string, value float64) string {
	for ; strings.HasSuffix(pattern, ","); pattern = pattern[:len(pattern)-1] {
		value /= 1000
	}
	wholePattern, fractionPattern, _ := strings.Cut(pattern, ".")
	// Excel rounds the decimal number half away from zero: 2.675 shows as 2.68.
	exact, _ := new(big.Rat).SetString(general(value))
	whole, fraction, _ := strings.Cut(exact.FloatString(len(fractionPattern)), ".")
	for len(fraction) > strings.Count(fractionPattern, "0") && strings.HasSuffix(fraction, "0") {
		fraction = fraction[:len(fraction)-1]
	}
	if value == 0 && strings.Trim(pattern, "?") == "" {
		return "" // the padding after an accountant's dash
	}
	whole = strings.Repeat("0", max(0, strings.Count(wholePattern, "0")-len(whole))) + whole
	for i := len(whole) - 3; i > 0 && strings.Contains(wholePattern, ","); i -= 3 {
		whole = whole[:i] + "," + whole[i:]
	}
	return strings.TrimSuffix(whole+"."+fraction, ".")
}
