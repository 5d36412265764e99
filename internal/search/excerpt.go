package search

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"graphsync/fact"
	"graphsync/internal/evidence"
	"graphsync/internal/terms"
)

// excerptWidth is the most characters in an excerpt, without its ellipses.
const excerptWidth = 240

// Excerpt is the part of a passage that best fits a question, on one line.
type Excerpt struct {
	Text string
	// Marks are the question's words in Text, as offsets in characters.
	Marks [][2]int
}

func (s *searcher) excerpt(p fact.Passage, title string) Excerpt {
	text := s.cutToWidth(s.bestSentence(p, title))
	e := Excerpt{text, [][2]int{}}
	for _, w := range s.analyzer.Words(text) {
		if _, asked := s.question.Matches(w); !asked {
			continue
		}
		mark := [2]int{utf8.RuneCountInString(text[:w.Start]), utf8.RuneCountInString(text[:w.End])}
		// The parts of ZX-41 are one mark, and so are pairs of characters that overlap.
		if last := len(e.Marks) - 1; last >= 0 && (mark[0] <= e.Marks[last][1] || mark[0] == e.Marks[last][1]+1 && strings.ContainsAny(text[w.Start-1:w.Start], "-_.")) {
			e.Marks[last][1] = mark[1]
		} else {
			e.Marks = append(e.Marks, mark)
		}
	}
	return e
}

// bestSentence returns the sentence that has most of the question. A word counts less the more sentences have it, and less again
// if the title or a heading has it. A heading, a question or a line that ends in a colon comes with what follows, which is its answer.
func (s *searcher) bestSentence(p fact.Passage, title string) string {
	text := terms.Visible(p.Text)
	var sentences []string
	var found []map[string]bool
	frequency := map[string]float64{}
	for _, r := range evidence.Sentences(text) {
		if sentence := strings.Join(strings.Fields(text[r.Start:r.End]), " "); len(s.analyzer.Words(sentence)) > 0 && !strings.HasPrefix(sentence, "```") {
			sentences, found = append(sentences, sentence), append(found, s.askedIn(sentence))
			for term := range found[len(found)-1] {
				frequency[term]++
			}
		}
	}
	if len(sentences) == 0 {
		return strings.Join(strings.Fields(text), " ")
	}
	for term := range s.askedIn(title + "\n" + p.Context.String()) {
		frequency[term] *= 4
	}
	scores := make([]float64, len(sentences))
	for i := range sentences {
		for _, term := range slices.Sorted(maps.Keys(found[i])) {
			scores[i] += cmp.Or(s.question.Weights[term], 1) / math.Sqrt(frequency[term])
		}
	}
	at := slices.Index(scores, slices.Max(scores))
	var parts []string
	for _, sentence := range sentences[at:] {
		if heading, marked := strings.CutPrefix(strings.TrimLeft(sentence, "#"), " "); marked {
			if sentence = heading; !strings.HasSuffix(heading, "?") && at+len(parts)+1 < len(sentences) {
				sentence += ":"
			}
		}
		if parts = append(parts, sentence); !strings.HasSuffix(sentence, ":") && !strings.HasSuffix(sentence, "?") || len(parts) > 3 {
			break
		}
	}
	return strings.Join(parts, " ")
}

// askedIn returns the question's terms that a text has.
func (s *searcher) askedIn(text string) map[string]bool {
	found := map[string]bool{}
	for _, term := range s.analyzer.Text(text) {
		if s.question.Weights[term] > 0 {
			found[term] = true
		}
	}
	for _, w := range s.analyzer.Words(text) {
		if term, asked := s.question.Matches(w); asked {
			found[term] = true
		}
	}
	return found
}

// cutToWidth keeps the stretch of a long sentence that has the most of the question's words.
func (s *searcher) cutToWidth(sentence string) string {
	letters := []rune(sentence)
	if len(letters) <= excerptWidth {
		return sentence
	}
	type place struct {
		at   int
		term string
	}
	var places []place
	at, counted := 0, 0
	for _, w := range s.analyzer.Words(sentence) {
		if term, asked := s.question.Matches(w); asked {
			at, counted = at+utf8.RuneCountInString(sentence[counted:w.Start]), w.Start
			places = append(places, place{at, term})
		}
	}
	const lead = excerptWidth / 6
	start, most := 0, 0
	for i, first := range places {
		distinct := map[string]bool{}
		for j := i; j < len(places) && places[j].at < first.at+excerptWidth-2*lead; j++ {
			distinct[places[j].term] = true
		}
		if len(distinct) > most {
			start, most = min(max(first.at-lead, 0), len(letters)-excerptWidth), len(distinct)
		}
	}
	text := string(letters[start : start+excerptWidth])
	if space := strings.IndexByte(text, ' '); start > 0 && space >= 0 && space < lead/2 {
		text = text[space+1:]
	}
	if start > 0 {
		text = "…" + text
	}
	if start+excerptWidth < len(letters) {
		if space := strings.LastIndexByte(text, ' '); space > len(text)-lead/2 {
			text = text[:space]
		}
		text += "…"
	}
	return text
}
