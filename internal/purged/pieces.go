package purged

import (
	"regexp"
	"slices"
	"strings"

	"graphsync/fact"
	"graphsync/internal/alike"
)

// Unrelated documents share by chance a sentence of fewer bytes, or of fewer distinct words.
const minSentence, minWords = 20, 3

// piece is the words of a passage or of a sentence, whatever their case, spacing and markup.
type piece struct {
	digest              string
	size, distinctWords int
}

func pieceOf(text string) piece {
	words := alike.Words(text)
	joined := strings.Join(words, " ")
	slices.Sort(words)
	return piece{short(fact.Digest([]byte(joined))), len(joined), len(slices.Compact(words))}
}

func (p piece) telling() bool { return p.size >= minSentence && p.distinctWords >= minWords }

var (
	// A paragraph ends at a line that is empty, or that has only the marks of a quoted mail.
	sentenceEnd       = regexp.MustCompile(`[.!?]\s|[。！？]|\n[\s>]*\n`)
	sentenceOrLineEnd = regexp.MustCompile(sentenceEnd.String() + `|\n`)
)

// divisions cuts a text in two ways. Whole sentences survive a change of line breaks, and
// lines serve for lists and tables. Each leaves out the pieces that are too short to be known by.
func divisions(text string) (all [2][]piece) {
	for i, end := range []*regexp.Regexp{sentenceEnd, sentenceOrLineEnd} {
		for _, part := range end.Split(text, -1) {
			if p := pieceOf(part); p.telling() {
				all[i] = append(all[i], p)
			}
		}
	}
	return all
}

// piecesOf returns a text as one piece, if it has any words, and the pieces of its divisions.
func piecesOf(text string) []piece {
	both := divisions(text)
	return slices.DeleteFunc(slices.Concat(both[0], both[1], []piece{pieceOf(text)}), func(p piece) bool { return p.size == 0 })
}

func pieces(passages []fact.Passage) (all []piece) {
	for _, p := range passages {
		all = append(all, piecesOf(p.Text)...)
	}
	return all
}
