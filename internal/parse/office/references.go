package office

import (
	"regexp"
	"slices"
	"strconv"
	"sync"
)

// mention matches a number after a word or a sign such as §. The second group
// is what shows the number to be a part of a quantity or a time.
var mention = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:[\pL\pM][.,]?\p{Zs}+|[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}§¶#№(\[]\p{Zs}*|\pL\.)(\d+)([.,:]\d|%)?`)
})

// citable returns the lists whose numbers the text may refer to, given that
// text without the numbers. The others keep none, so that a new item changes no
// other. It knows no word of any language, and so takes "has 3 pumps" for a
// reference too: a needless number costs less than a lost one.
func citable(uses map[*list]*listUse, text string) map[*list]bool {
	mentioned := sync.OnceValue(func() []int {
		var numbers []int
		for rest := text; ; {
			match := mention().FindStringSubmatchIndex(rest)
			if match == nil {
				break
			}
			if number, err := strconv.Atoi(rest[match[2]:match[3]]); err == nil && match[4] < 0 {
				numbers = append(numbers, number)
			}
			rest = rest[match[1]:]
		}
		slices.Sort(numbers)
		return numbers
	})
	found := map[*list]bool{}
	for l, use := range uses {
		if use.isOutline {
			found[l] = true
		} else if use.least <= use.greatest {
			if i, _ := slices.BinarySearch(mentioned(), use.least); i < len(mentioned()) && mentioned()[i] <= use.greatest {
				found[l] = true
			}
		}
	}
	return found
}
