package office

import (
	"math"
	"regexp"
	"strconv"
	"sync"
)

// mention matches a number after a word or a sign such as §. The second group
// is what shows the number to be a part of a quantity or a time.
var mention = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:[\pL\pM][.,]?\p{Zs}+|[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}§¶#№(\[]\p{Zs}*|\pL\.)(\d+)([.,:]\d|%)?`)
})

// citable returns the definitions of the lists whose numbers may be referred to, given the
// text without those numbers. The other lists keep none, so that a new item changes no other.
func citable(tallies map[string]*tally, text string) map[string]bool {
	least := sync.OnceValue(func() int { return leastMention(text) })
	found := map[string]bool{}
	for definition, t := range tallies {
		if t.hasOthers || t.greatest > 0 && least() <= t.greatest {
			found[definition] = true
		}
	}
	return found
}

// leastMention returns the least number from 1 on that may refer to an item. It knows no word of
// any language, and so takes "has 3 pumps" for a reference too: a needless number costs less than a lost one.
func leastMention(text string) int {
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
