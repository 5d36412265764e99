// Package alike tells which texts are edited versions of which, by the words that they share.
package alike

import (
	"hash/fnv"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"graphsync/fact"
)

// Words returns the words of a text, with case and diacritics folded. In a script
// that puts no space between words, each character counts as one.
func Words(text string) []string {
	var spaced strings.Builder
	for _, r := range text {
		switch {
		case r >= utf8.RuneSelf && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai):
			spaced.WriteString(" " + string(r) + " ")
		case unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r):
			spaced.WriteRune(r)
		default:
			spaced.WriteByte(' ')
		}
	}
	return strings.Fields(fact.Loose(spaced.String()))
}

// Pairs returns each word joined to the next.
func Pairs(words []string) (pairs []string) {
	for i := 1; i < len(words); i++ {
		pairs = append(pairs, words[i-1]+" "+words[i])
	}
	return pairs
}

// Sketch holds the hashes of some terms, sorted and with no repeats.
type Sketch []uint32

// NewSketch returns the smallest hashes of the terms, up to a limit. Those are
// a random sample that is much the same for two texts that are much the same.
func NewSketch(terms []string, limit int) Sketch {
	sketch, hash := make(Sketch, len(terms)), fnv.New32a()
	for i, term := range terms {
		hash.Reset()
		_, _ = hash.Write([]byte(term)) // a hash takes every write
		sketch[i] = hash.Sum32()
	}
	slices.Sort(sketch)
	sketch = slices.Compact(sketch)
	return slices.Clone(sketch[:min(len(sketch), limit)])
}

const (
	// margin is how much more alike a pair must be than any other that has one of its two texts.
	margin = 0.1
	// common is the number of new texts above which a term is ignored. That keeps the work linear.
	common = 500
)

// Successors returns, by the place of an old text, the place of the new text that clearly
// replaces it. The two share at least that part of their terms, by Dice's coefficient.
func Successors(before, after []Sketch, atLeast float64) map[int]int {
	holders := map[uint32][]int{}
	for n, sketch := range after {
		for _, term := range sketch {
			holders[term] = append(holders[term], n)
		}
	}
	rare := func(sketch Sketch) Sketch {
		return slices.DeleteFunc(slices.Clone(sketch), func(term uint32) bool { return len(holders[term]) > common })
	}
	sizes := make([]int, len(after))
	for n, sketch := range after {
		sizes[n] = len(rare(sketch))
	}
	forward, backward := make([]ranking, len(before)), make([]ranking, len(after))
	for o, sketch := range before {
		terms, shared := rare(sketch), map[int]int{}
		for _, term := range terms {
			for _, n := range holders[term] {
				shared[n]++
			}
		}
		for n, count := range shared {
			score := 2 * float64(count) / float64(len(terms)+sizes[n])
			forward[o].add(n, score)
			backward[n].add(o, score)
		}
	}
	successors := map[int]int{}
	for o, r := range forward {
		if r.best >= atLeast && r.clear() && backward[r.leader].leader == o && backward[r.leader].clear() {
			successors[o] = r.leader
		}
	}
	return successors
}

// ranking keeps the two highest scores, and who has the highest.
type ranking struct {
	leader       int
	best, second float64
}

func (r *ranking) add(candidate int, score float64) {
	if score > r.best {
		r.leader, r.best, score = candidate, score, r.best
	}
	r.second = max(r.second, score)
}

func (r ranking) clear() bool { return r.best-r.second >= margin }
