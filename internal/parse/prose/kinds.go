package prose

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// fieldNames are English words that usually name a column or a key and seldom are a value.
const fieldNames = " account address age amount answer author budget category city client code color colour comment comments company contact cost count" +
	" country currency customer date deadline definition department description details email e-mail employee field id item key label language location" +
	" manufacturer meaning model month name note notes number owner parameter part person phone price priority product project property qty quantity" +
	" question reference region result role score setting site size status subject supplier task team term time title town type unit url value vendor" +
	" version website weight year "

// unitNames are common units, in lower case. Compound units are made of them.
const unitNames = " % ‰ ° °c °f k € $ £ ¥ eur usd gbp chf nok sek dkk jpy cny k€ m€ keur µm μm nm mm cm m km in ft mi µg μg mg g kg t lb lbs oz ml l gal" +
	" ms s sec min h hr hrs hours d days weeks months yr years pa hpa kpa mpa bar mbar psi n kn j kj mj w kw mw wh kwh mwh gwh v mv kv a ma ah ω hz khz mhz ghz" +
	" rpm db ppm ppb mol mmol kb mb gb tb pcs ha mph "

// listed looks a word up in a list that has a space on both sides of each.
func listed(list, word string) bool {
	const longest = 20
	return len(word) <= longest && !strings.Contains(word, " ") && strings.Contains(list, " "+strings.ToLower(word)+" ")
}

// isFieldName goes by the last word, so that "Order date" counts. A capital on that word shows a proper name, such as "Kansas City".
func isFieldName(text string) bool {
	text = strings.TrimSuffix(text, ":")
	last := text[strings.LastIndexAny(text, " _")+1:]
	return listed(fieldNames, last) && (last == text || last == strings.ToLower(last) && strings.Count(text, " ") < 2)
}

func allFieldNames(row Row) bool {
	return !slices.ContainsFunc(row, func(c Cell) bool { return !isFieldName(c.Text) })
}

func isUnit(text string) bool {
	if isBracketed(text) {
		return isWord(text) && len(text) <= 20 || isUnit(strings.Trim(text, "()[]"))
	}
	parts := strings.FieldsFunc(text, func(r rune) bool { return r == '/' || r == '·' })
	return len(parts) > 0 && !isPlaceholder(text) && !slices.ContainsFunc(parts, func(part string) bool {
		return !listed(unitNames, strings.TrimRight(part, "^23²³"))
	})
}

func isPlaceholder(text string) bool {
	return listed(" n/a na nan none null unknown tbd ? - -- — – #n/a ", text)
}

// isWord accepts text that has no digit and does not stand for a missing value.
func isWord(text string) bool {
	return !strings.ContainsAny(text, "0123456789") && !isPlaceholder(text)
}

func isNumber(text string) bool {
	text = strings.Trim(text, "+-−$€£¥%()~ ")
	return text != "" && '0' <= text[0] && text[0] <= '9' && strings.Trim(text, "0123456789.,' ") == ""
}

func isYear(text string) bool {
	year, _ := strconv.Atoi(text)
	return year >= 1800 && year <= 2200
}

// shape is the same for two dates, times, telephone numbers or addresses of one style. It is empty for other text.
func shape(text string) string {
	switch {
	case strings.Contains(text, "://"):
		return "://"
	case strings.Index(text, "@") > 0 && !strings.Contains(text, " "):
		return "@"
	case isWord(text) || strings.ContainsFunc(text, func(r rune) bool { return unicode.IsLetter(r) && r != 'T' && r != 'Z' }):
		return ""
	}
	return strings.Map(func(r rune) rune {
		if unicode.IsDigit(r) {
			return -1
		}
		return r
	}, text)
}
