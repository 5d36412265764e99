package terms

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// maxHumps keeps a hash or a key from being cut into dozens of parts.
const maxHumps = 5

// humps returns the parts of a word such as parseHTTPHeader or ZX41, and none for a plain word.
func humps(word string) (parts []string) {
	if strings.HasPrefix(word, "0x") {
		return nil
	}
	letters, start := []rune(word), 0
	for i := 1; i < len(letters); i++ {
		before, r := letters[i-1], letters[i]
		// The s of URLs starts no word.
		startsWord := i+2 < len(letters) && unicode.IsLower(letters[i+1]) && unicode.IsLower(letters[i+2])
		if unicode.IsDigit(before) != unicode.IsDigit(r) || unicode.IsUpper(r) && (unicode.IsLower(before) || startsWord) {
			parts, start = append(parts, string(letters[start:i])), i
		}
	}
	if len(parts) == 0 || len(parts) >= maxHumps {
		return nil
	}
	return append(parts, string(letters[start:]))
}

// identifiers returns, with their punctuation and unstemmed, the likes of ZX-41, retry_limit, __init__, C++ and 3.11.
// For self.retry_limit it gives retry_limit too.
func identifiers(text string, words []Word) (all []string) {
	add := func(chain []Word) {
		start, end := chain[0].Start, chain[len(chain)-1].End
		if strings.HasSuffix(text[:start], "__") && strings.HasPrefix(text[end:], "__") {
			start, end = start-len("__"), end+len("__")
		}
		if end += suffix(text[end:]); len(chain) > 1 || end > chain[0].End {
			all = append(all, strings.Map(plainHyphen, fold(text[start:end])))
		}
	}
	for first, piece, i := 0, 0, 0; i < len(words); i++ {
		between := " "
		if i+1 < len(words) && words[i].End < words[i+1].Start {
			between = text[words[i].End:words[i+1].Start]
		}
		if first == i && strings.HasPrefix(text[words[i].End:], " ") { // most words stand alone
			first, piece = i+1, i+1
			continue
		}
		switch strings.Map(plainHyphen, between) {
		case "-", "_", "__":
		case ".", "::":
			add(words[piece : i+1])
			piece = i + 1
		default:
			if add(words[piece : i+1]); first < piece {
				add(words[first : i+1])
			}
			first, piece = i+1, i+1
		}
	}
	return all
}

// suffix returns the length of the ++ of C++ or the # of C#, if the rest of a text starts with one.
func suffix(rest string) int {
	if strings.HasPrefix(rest, "++") {
		return len("++")
	}
	after, sharp := strings.CutPrefix(rest, "#")
	if next, _ := utf8.DecodeRuneInString(after); sharp && classOf(next) != spaced {
		return len("#")
	}
	return 0
}

func plainHyphen(r rune) rune {
	if r == '‐' || r == '‑' || r == '–' || r == '−' {
		return '-'
	}
	return r
}
