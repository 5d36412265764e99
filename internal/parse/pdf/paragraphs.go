package pdf

import (
	"bytes"
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// paragraphs joins lines. A PDF marks no paragraphs, so they are told by
// spacing, type size, indents and short last lines.
func paragraphs(runs [][]line) string {
	var texts, joints []string
	pitch := usualPitch(runs)
	for _, run := range runs {
		for i, l := range run {
			joint := "\n\n"
			if i > 0 {
				joint = jointAt(run, i, pitch)
			} else if n := len(texts); n > 0 && !endsSentence(texts[n-1]) && startsLower(l.text) {
				joint = " " // a sentence goes on in the next column
			}
			texts, joints = append(texts, l.text), append(joints, joint)
		}
	}
	return join(texts, joints)
}

// usualPitch is the distance between the lines of a paragraph, in line heights.
func usualPitch(runs [][]line) float64 {
	var pitches []float64
	for _, run := range runs {
		for i := 1; i < len(run); i++ {
			if startsLower(run[i].text) && run[i].height() > 0 {
				pitches = append(pitches, (run[i-1].bottom-run[i].bottom)/run[i].height())
			}
		}
	}
	if len(pitches) == 0 {
		return 1.4
	}
	slices.Sort(pitches)
	return min(max(pitches[(len(pitches)-1)/2], 1), 2.6)
}

// jointAt returns what stands between line i of a run and the line above.
func jointAt(run []line, i int, pitch float64) string {
	above, l := run[i-1], run[i]
	height := max(above.height(), l.height())
	margin := above.right
	for _, near := range run[max(0, i-4):min(len(run), i+3)] {
		margin = max(margin, near.right)
	}
	// Had the line merely wrapped, the next word would not have fitted.
	word, _, _ := strings.Cut(l.text, " ")
	short := margin-above.right > (l.right-l.left)*float64(len(word)+1)/float64(len(l.text))+height
	indented := l.left-above.left > height/2
	resized := math.Abs(above.height()-l.height()) / height
	first, _ := utf8.DecodeRuneInString(l.text)
	switch {
	case above.bottom-l.bottom > 1.25*pitch*height, strings.ContainsRune("•◦▪●■‣\uf0b7\uf0a7", first):
		return "\n\n"
	case !startsLower(l.text) && (resized > 0.3 || resized > 0.15 && (short || endsSentence(above.text)) || endsSentence(above.text) && (short || indented)):
		return "\n\n"
	case startsLower(l.text) && strings.HasSuffix(above.text, "-"):
		return " "
	case short || strings.Contains(above.text, "\t") && strings.Contains(l.text, "\t"):
		return "\n"
	}
	return " "
}

func endsSentence(text string) bool {
	last, _ := utf8.DecodeLastRuneInString(strings.TrimRight(text, `"'”’)]`))
	return strings.ContainsRune(".!?:。！？", last)
}

// join puts joints[i] before lines[i], and mends words that a wrap has broken.
func join(lines, joints []string) string {
	compounds := map[string]bool{}
	for _, l := range lines {
		for word := range strings.FieldsSeq(l) {
			if strings.Contains(word, "-") {
				compounds[bare(word)] = true
			}
		}
	}
	var out []byte
	for i, l := range lines {
		if i == 0 {
			out = append(out, l...)
			continue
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
			head := strings.TrimRight(above[strings.LastIndexByte(above, ' ')+1:], "-\u2010")
			tail, _, _ := strings.Cut(l, " ")
			if isBroken(head, tail) && !compounds[bare(head+"-"+tail)] {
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

// isBroken reports whether a hyphen between two parts is only the typesetter's,
// unlike those of ZX-41, Baden-Powell and state-of-the-art.
func isBroken(head, tail string) bool {
	last, _ := utf8.DecodeLastRuneInString(head)
	return unicode.IsLower(last) && startsLower(tail) && !strings.ContainsAny(head, "-/@") && !strings.Contains(tail, "-")
}

func bare(word string) string { return strings.ToLower(strings.TrimFunc(word, unicode.IsPunct)) }

func isUnspaced(r rune) bool {
	return unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana) || strings.ContainsRune("、。，ー", r)
}
