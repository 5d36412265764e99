package office

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"
)

const (
	secondsPerDay = 24 * 60 * 60
	// lastDay is 31 December 9999.
	lastDay = 2958465
)

func (t token) isDate() bool { return t.code != "" && strings.ContainsAny(t.code[:1], "ymdhs[") }

// displayDate shows a count of days. Names of months and days are English.
func displayDate(section []token, days float64, from1904 bool) string {
	if days < 0 || days >= lastDay+1 {
		return general(days)
	}
	epoch := time.Date(1899, time.December, 30, 0, 0, 0, 0, time.UTC)
	if from1904 {
		epoch = time.Date(1904, time.January, 1, 0, 0, 0, 0, time.UTC)
	} else if days < 60 {
		epoch = epoch.AddDate(0, 0, 1) // Excel counts a 29 February 1900
	}
	millis := int64(math.Round(days * secondsPerDay * 1000))
	if !slices.ContainsFunc(section, token.isDigits) {
		millis = (millis + 500) / 1000 * 1000
	}
	at := time.UnixMilli(epoch.UnixMilli() + millis).UTC()
	var out strings.Builder
	for i, t := range section {
		number := func(n int) { fmt.Fprintf(&out, "%0*d", min(len(t.code), 2), n) }
		switch code := t.code; {
		case code == "":
			out.WriteString(t.text)
		case code[0] == '[':
			unit := map[string]int64{"[h]": 3_600_000, "[m]": 60_000, "[s]": 1000}[code]
			fmt.Fprint(&out, millis/unit)
		case code[0] == '.':
			out.WriteString(at.Format(".000")[:min(len(code), 4)])
		case code[0] == 's':
			number(at.Second())
		case code[0] == 'h' && slices.Contains(section, token{code: "am/pm"}):
			number((at.Hour()+11)%12 + 1)
		case code[0] == 'h':
			number(at.Hour())
		case code[0] == 'm' && len(code) <= 2 && isMinutes(section, i):
			number(at.Minute())
		default:
			out.WriteString(at.Format(dateLayout(code)))
		}
	}
	return out.String()
}

func dateLayout(code string) string {
	return map[string]string{
		"y": "06", "yy": "06", "yyy": "2006", "yyyy": "2006",
		"m": "1", "mm": "01", "mmm": "Jan", "mmmm": "January",
		"d": "2", "dd": "02", "ddd": "Mon", "dddd": "Monday",
		"am/p": "PM",
	}[code[:min(len(code), 4)]]
}

// isMinutes reports whether an "m" follows hours or precedes seconds.
func isMinutes(section []token, i int) bool {
	for _, t := range slices.Backward(section[:i]) {
		if t.isDate() {
			if strings.Contains(t.code, "h") {
				return true
			}
			break
		}
	}
	next := slices.IndexFunc(section[i+1:], token.isDate)
	return next >= 0 && section[i+1+next].code[0] == 's'
}
