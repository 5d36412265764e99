package diff

import (
	"strings"
	"unicode"

	"graphsync/fact"
	"graphsync/internal/alike"
	"graphsync/internal/evidence"
)

// Sentence is a sentence, a list item, a table's row, a field or a record. The zero Sentence is none.
type Sentence struct {
	// Text is on one line.
	Text string
	// Passage is the index of its passage, and Range its place there.
	Passage int
	Range   evidence.Range
}

// Edit is a sentence that came, went, or became another.
type Edit struct{ Was, Is Sentence }

// Edits compares two versions of a document. Prose is compared by sentences, so that line breaks and the
// bounds of passages make no difference. Records and corrections are compared whole, since one field says too little.
func Edits(before, after []fact.Passage, document fact.Pointer) (edits []Edit) {
	units := appendSentences
	if document.Records > 0 || document.ID == fact.CorrectionsID {
		units = appendPassages
	}
	var was, is []Sentence
	for _, h := range hunks(passageTexts(before), passageTexts(after)) {
		was, is = units(was, before, h.Start, h.End), units(is, after, h.ReplStart, h.ReplEnd)
	}
	oldTexts, newTexts := texts(was), texts(is)
	for _, h := range hunks(oldTexts, newTexts) {
		// Other line breaks can cut the same words into other sentences.
		if strings.Join(oldTexts[h.Start:h.End], " ") != strings.Join(newTexts[h.ReplStart:h.ReplEnd], " ") {
			edits = append(edits, pair(was[h.Start:h.End], is[h.ReplStart:h.ReplEnd])...)
		}
	}
	return edits
}

func passageTexts(passages []fact.Passage) []string {
	all := make([]string, len(passages))
	for i, p := range passages {
		all[i] = p.Text
	}
	return all
}

func texts(sentences []Sentence) []string {
	all := make([]string, len(sentences))
	for i, s := range sentences {
		all[i] = s.Text
	}
	return all
}

func appendPassages(all []Sentence, passages []fact.Passage, from, to int) []Sentence {
	for i := from; i < to; i++ {
		text := passages[i].Text
		all = append(all, Sentence{strings.Join(strings.Fields(strings.ReplaceAll(text, "\n", "; ")), " "), i, evidence.Range{End: len(text)}})
	}
	return all
}

// appendSentences leaves out fences, and the lines that have no letter or digit.
func appendSentences(all []Sentence, passages []fact.Passage, from, to int) []Sentence {
	for i := from; i < to; i++ {
		text := passages[i].Text
		for _, r := range evidence.Sentences(text) {
			written := strings.TrimRightFunc(text[r.Start:r.End], unicode.IsSpace)
			s := Sentence{strings.Join(strings.Fields(written), " "), i, evidence.Range{Start: r.Start, End: r.Start + len(written)}}
			switch last := len(all) - 1; {
			case strings.HasPrefix(s.Text, "```") && !strings.Contains(s.Text, " "):
			case !strings.ContainsFunc(written, func(c rune) bool { return unicode.In(c, unicode.L, unicode.N) }):
			case r.Start == 0 && i > from && last >= 0 && goesOn(all[last], passages[i-1].Text, s):
				all[last].Text += " " + s.Text
			default:
				all = append(all, s)
			}
		}
	}
	return all
}

// goesOn reports whether a passage ends in the middle of its last sentence, of which the next one has the rest.
func goesOn(last Sentence, passage string, rest Sentence) bool {
	return strings.HasSuffix(strings.Join(strings.Fields(passage), " "), last.Text) && len(evidence.Sentences(last.Text+"\n"+rest.Text)) == 1
}

// pair takes sentences that went and those that came in their place. Two that share half their words are one edit.
func pair(went, came []Sentence) (edits []Edit) {
	successors, predecessors := alike.Successors(sketches(went), sketches(came), 0.5), map[int]int{}
	for o, n := range successors {
		predecessors[n] = o
	}
	next := 0
	addWithdrawn := func() {
		for ; next < len(went); next++ {
			if _, paired := successors[next]; !paired {
				edits = append(edits, Edit{Was: went[next]})
			} else if successors[next] >= 0 {
				return
			}
		}
	}
	for n, s := range came {
		addWithdrawn()
		edit := Edit{Is: s}
		if o, paired := predecessors[n]; paired {
			edit.Was, successors[o] = went[o], -1
		}
		edits = append(edits, edit)
	}
	addWithdrawn()
	return edits
}

func sketches(sentences []Sentence) []alike.Sketch {
	const mostWords = 256
	all := make([]alike.Sketch, len(sentences))
	for i, s := range sentences {
		all[i] = alike.NewSketch(alike.Words(s.Text), mostWords)
	}
	return all
}
