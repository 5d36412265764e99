package prose

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"
)

// Numeral writes a count in the kind of numeral that HTML and ODT name by its first: a, A, i or I.
// Any other kind gives digits.
func Numeral(n int, kind string) (text string) {
	switch {
	case n > 0 && strings.EqualFold(kind, "a"):
		for ; n > 0; n = (n - 1) / 26 {
			text = string(rune('a'+(n-1)%26)) + text
		}
	case n > 0 && n < 4000 && strings.EqualFold(kind, "i"):
		signs := strings.Fields("m cm d cd c xc l xl x ix v iv i")
		for i, value := range []int{1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1} {
			text, n = text+strings.Repeat(signs[i], n/value), n%value
		}
	default:
		return strconv.Itoa(n)
	}
	if kind == "A" || kind == "I" {
		return strings.ToUpper(text)
	}
	return text
}

// mention matches a number after a word or a sign such as §. The second group
// is what shows the number to be a part of a quantity or a time.
var mention = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:[\pL\pM][.,]?\p{Zs}+|[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}§¶#№(\[]\p{Zs}*|\pL\.)(\d+)([.,:]\d|%)?`)
})

// LeastMention returns the least number from 1 on that may refer to an item. It knows no word of
// any language, and so takes "has 3 pumps" for a reference too: a needless number costs less than a lost one.
func LeastMention(text string) int {
	least := math.MaxInt
	for least > 1 {
		match := mention().FindStringSubmatchIndex(text)
		if match == nil {
			break
		}
		if number, err := strconv.Atoi(text[match[2]:match[3]]); err == nil && number > 0 && match[4] < 0 {
			least = min(least, number)
		}
		text = text[match[1]:]
	}
	return least
}
