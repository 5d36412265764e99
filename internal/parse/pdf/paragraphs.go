package pdf

import (
	"math"
	"slices"
	"strings"
	"unicode/utf8"
)

// paragraphs joins lines. A PDF marks no paragraphs, so they are told by
// spacing, type size, indents and short last lines.
// A comment follows the paragraph that it is nearest to.
func paragraphs(runs [][]line, comments []line) string {
	all := slices.Concat(runs...)
	notes := map[int][]string{} // by the index of a line
	for _, comment := range comments {
		// A note in the margin is far from its own line, but level with it.
		far := func(l line) float64 {
			return l.distance(comment.box) + 8*max(0, l.bottom-comment.top, comment.bottom-l.top)
		}
		nearest := 0
		for i, l := range all {
			if far(l) < far(all[nearest]) {
				nearest = i
			}
		}
		notes[nearest] = append(notes[nearest], comment.text)
	}
	if len(all) == 0 {
		return strings.Join(notes[0], "\n\n")
	}
	var texts, joints, pending []string
	addNotes := func() {
		texts, joints, pending = append(texts, pending...), append(joints, slices.Repeat([]string{"\n\n"}, len(pending))...), nil
	}
	pitch, n := usualPitch(runs), 0
	for _, run := range runs {
		for i, l := range run {
			joint := "\n\n"
			switch {
			case n == 0 || l.apart || all[n-1].apart:
			case i > 0:
				joint = jointAt(run, i, pitch)
			case !endsSentence(all[n-1].text) && startsLower(l.text):
				joint = " " // a sentence goes on in the next column
			}
			if joint == "\n\n" {
				addNotes()
			}
			texts, joints, pending = append(texts, l.text), append(joints, joint), append(pending, notes[n]...)
			n++
		}
	}
	addNotes()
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
	case above.bottom-l.bottom > 1.25*pitch*height, strings.ContainsRune("•◦▪●■‣☐☑☒\uf0b7\uf0a7", first):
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
	last, _ := utf8.DecodeLastRuneInString(strings.TrimRight(text, `"'”’)]~`))
	return strings.ContainsRune(".!?:。！？", last)
}
