package split

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// boundaries calls cut, in order, with the offsets of one level within a range.
func (c *cutter) boundaries(start, end int, at level, cut func(int)) {
	text := c.text[start:end]
	switch at {
	case betweenBlocks, withinFence, betweenLines:
		for line := range strings.Lines(text) {
			if at == betweenLines || strings.TrimSpace(line) == "" && (at == withinFence || !c.fenced(start)) {
				cut(start)
			}
			start += len(line)
		}
	case aroundFence:
		for _, f := range c.fences[c.fenceFrom(start):] {
			if f.start >= end {
				break
			}
			cut(max(start, f.start))
			cut(min(end, f.end))
		}
	case betweenSentences:
		sentences(text, func(i int) { cut(start + i) })
	case betweenWords:
		for i, r := range text {
			if unicode.IsSpace(r) {
				cut(start + i)
			}
		}
	default:
		c.runes(start, end, cut)
	}
}

// sentences finds a stop, with any closing marks, that is followed by a space.
// The stops of Chinese and Japanese need none.
func sentences(text string, cut func(int)) {
	var stop rune
	for i, r := range text {
		switch {
		case isStop(r):
			stop = r
		case stop == 0 || strings.ContainsRune(`"'”’»)]」』）*_`, r):
		default:
			if stop >= '。' || unicode.IsSpace(r) && !endsAbbreviation(text[:i]) {
				cut(i)
			}
			stop = 0
		}
	}
}

func isStop(r rune) bool {
	return r == '.' || r == '!' || r == '?' || r >= utf8.RuneSelf && strings.ContainsRune("…؟।。！？", r)
}

// endsAbbreviation knows initials and the few forms that seldom end a sentence.
func endsAbbreviation(text string) bool {
	tail := text[max(0, len(text)-len(" Prof.")):]
	word := tail[strings.LastIndexAny(tail, " (")+1:]
	switch word {
	case "e.g.", "i.e.", "cf.", "vs.", "Mr.", "Mrs.", "Ms.", "Dr.", "Prof.", "Fig.":
		return true
	}
	return len(word) == 2 && word[0] >= 'A' && word[0] <= 'Z' && word[1] == '.'
}

// runes cuts an overlong word into pieces that fit. It offers only some places,
// chosen by the runes just before them, so that megabytes without a space do not
// make millions of atoms. A combining mark stays with its letter if it can.
func (c *cutter) runes(start, end int, cut func(int)) {
	spacing := max(1, c.maxChars/32)
	var recent uint64
	count := 0
	for i, r := range c.text[start:end] {
		wanted := count > spacing/4 && mix(recent)%uint64(spacing) == 0 || count >= (c.maxChars+1)/2
		if count == c.maxChars || wanted && !unicode.IsMark(r) {
			cut(start + i)
			count = 0
		}
		recent = recent<<4 + uint64(r)
		count++
	}
}
