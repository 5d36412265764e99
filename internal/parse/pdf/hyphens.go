package pdf

import (
	"bytes"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// join puts joints[i] before lines[i], and mends words that a wrap has broken.
func join(lines, joints []string) string {
	known := sync.OnceValue(func() map[string]bool {
		words := map[string]bool{}
		for _, l := range lines {
			for word := range strings.FieldsSeq(l) {
				words[bare(word)] = true
			}
		}
		return words
	})
	var out []byte
	for i, l := range lines {
		if i == 0 {
			out = append(out, l...)
			continue
		}
		if joints[i] == " " && bytes.HasSuffix(out, []byte("~~")) && strings.HasPrefix(l, "~~") {
			out, l = out[:len(out)-2], l[2:] // one struck text
		}
		last, size := utf8.DecodeLastRune(out)
		before, _ := utf8.DecodeLastRune(out[:len(out)-size])
		first, _ := utf8.DecodeRuneInString(l)
		switch {
		case joints[i] != " ":
			out = append(out, joints[i]...)
		case last == '\u00ad':
			out = out[:len(out)-size]
		case (last == '-' || last == '\u2010') && (unicode.IsLetter(before) || unicode.IsDigit(before)):
			above := lines[i-1]
			head := strings.TrimRight(above[strings.LastIndexByte(above, ' ')+1:], "-\u2010~")
			tail, _, _ := strings.Cut(l, " ")
			if isSuspended(head, tail, known()) {
				out = append(out, ' ')
			} else if isBroken(head, tail, known()) {
				out = out[:len(out)-size]
			}
		case isUnspaced(last) && isUnspaced(first):
		default:
			out = append(out, ' ')
		}
		out = append(out, l...)
	}
	return string(bytes.ReplaceAll(out, []byte("\u00ad"), nil))
}

// isSuspended finds the hyphen of "pre- and post-war".
func isSuspended(head, tail string, known map[string]bool) bool {
	return slices.Contains([]string{"and", "und", "oder", "bzw."}, tail) && !known[bare(head+tail)] &&
		!slices.Contains([]string{"thous", "dem", "comm", "exp"}, bare(head))
}

// isBroken reports whether a hyphen between two parts is only the typesetter's, unlike those of
// ZX-41, Baden-Powell, state-of-the-art, e-mail and self-made. The words on the page settle most doubts.
func isBroken(head, tail string, known map[string]bool) bool {
	const prefixes = " self well non half cross twenty thirty forty fifty sixty seventy eighty ninety "
	last, _ := utf8.DecodeLastRuneInString(head)
	switch {
	case !unicode.IsLower(last) || !startsLower(tail) || strings.ContainsAny(head, "-/@") || strings.Contains(tail, "-"), known[bare(head+"-"+tail)]:
		return false
	case known[bare(head+tail)]:
		return true
	}
	return utf8.RuneCountInString(bare(head)) > 1 && !strings.Contains(prefixes, " "+bare(head)+" ")
}

func bare(word string) string { return strings.ToLower(strings.TrimFunc(word, unicode.IsPunct)) }

func isUnspaced(r rune) bool {
	return unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana) || strings.ContainsRune("、。，ー", r)
}
