package simulator

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// passage is a paragraph or a record, known by a number from which all that it says follows.
type passage int

// content is a document as a script writes it: its passages' numbers, such as "3 7 12".
type content string

func contentOf(passages []passage) content {
	return content(strings.Trim(fmt.Sprint(passages), "[]"))
}

func (c content) passages() (all []passage) {
	for word := range strings.FieldsSeq(string(c)) {
		if n, err := strconv.Atoi(word); err == nil {
			all = append(all, passage(n))
		}
	}
	return all
}

func (c content) sorted() content { return contentOf(slices.Sorted(slices.Values(c.passages()))) }

func (c content) has(p passage) bool { return slices.Contains(c.passages(), p) }

// size counts the bytes of the passages that wanted takes.
func (c content) size(wanted func(passage) bool) (size int) {
	for _, p := range c.passages() {
		if wanted(p) {
			size += len(p.text())
		}
	}
	return size
}

func anyPassage(passage) bool { return true }

// shares reports whether two versions are the same, or have a passage in common.
func (c content) shares(other content) bool {
	return c == other || slices.ContainsFunc(c.passages(), other.has)
}

func (c content) bytes() []byte {
	var text strings.Builder
	if c.isRecords() {
		text.WriteString("things:\n")
	}
	for _, p := range c.passages() {
		text.WriteString(c.written(p) + "\n\n")
	}
	if c.is(broken) {
		text.WriteString("  - name: [\n")
	}
	return []byte(text.String())
}

// written is a passage as the file has it.
func (c content) written(p passage) string {
	if p.isRecord() {
		return c.entry(p)
	}
	return p.text()
}

// word is in the passage's text and in its facts, and in no other passage's. Its ending is long because
// SQLite's free space keeps cut-off words: with one letter, the start of zq21x and any next byte could spell zq2x.
func (p passage) word() string { return fmt.Sprintf("zq%dxyz", p) }

var wordPattern = regexp.MustCompile(`zq(\d+)xyz`)

// passagesIn returns the passages whose words are in text.
func passagesIn(text string) (found []passage) {
	for _, match := range wordPattern.FindAllStringSubmatch(text, -1) {
		found = append(found, content(match[1]).passages()...)
	}
	return found
}

// saying is a value of the subject or, if there is an object, of a relationship to it.
type saying struct{ subject, object, property, value string }

func (p passage) saying() saying {
	random := rand.New(rand.NewPCG(uint64(p), 1))
	person := pick(random, []string{"Adam", "ADAM", "Bonnie", "Cyrus", "Dinah"})
	city := pick(random, []string{"Oslo", "Bergen", "Turku"})
	return []saying{
		{person, "", "code", p.word()},
		{person, "", "description", p.word()},
		{person, city, "code", p.word()},
		{"Lone " + p.word(), city, "code", p.word()},
	}[p%4]
}

func (p passage) sentence() string {
	s := p.saying()
	if s.object == "" {
		return fmt.Sprintf("Thing %q has %s %q.", s.subject, s.property, s.value)
	}
	return fmt.Sprintf("Thing %q NEAR Thing %q with %s %q.", s.subject, s.object, s.property, s.value)
}

const publicURL = "https://a.example/"

// passageChars is split.max_chars. A paragraph is padded to be one passage of its own.
const passageChars = 200

// notice is the error message that a failed export leaves in place of a document. It says nothing.
const notice passage = 9000

func (p passage) text() string {
	if p == notice {
		return "Denied " + p.word()
	}
	if p.isRecord() {
		return strings.Join(p.fields(), "\n")
	}
	text := fmt.Sprintf("Recall %s. %s", p.word(), p.sentence()) // the first sentence is a wrong one to quote
	if p%3 == 0 {                                                // for the rules extractor
		text += fmt.Sprintf(" See [[f%d]].", p%5)
	}
	if p%12 == 1 { // it leads into the source a, while that has a public_url
		text += fmt.Sprintf(" <%sd/f%d>", publicURL, p%5)
	}
	if p.isHeading() {
		text = "# Part " + p.word() + "\n" + text
	}
	text += " Pad " + p.word() // so that no two passages have a sentence in common
	return (text + strings.Repeat(" pad", passageChars/4))[:passageChars*3/4-1] + "."
}

// isHeading reports whether the passage starts with a heading, which is the context of those after it.
func (p passage) isHeading() bool { return p%7 == 2 && !p.isRecord() }

// input is a passage with the one whose heading it stands under, or with 0.
type input struct{ passage, under passage }

// inputOf reads a text that may start with a context.
func inputOf(text string) input {
	all := append([]passage{0}, passagesIn(text)...)
	if last := all[len(all)-1]; len(all) > 1 && all[1] != last {
		return input{last, all[1]}
	}
	return input{passage: all[len(all)-1]}
}

// inputs returns a document's passages in order, each with its context.
func (c content) inputs() (all []input) {
	var above passage
	for _, p := range c.passages() {
		if p.isHeading() {
			all, above = append(all, input{passage: p}), p
		} else {
			all = append(all, input{p, above})
		}
	}
	return all
}

// lines returns the first and the last line of each place that a passage has in the document.
func (c content) lines(wanted passage) (all [][2]int) {
	line := 1
	if c.isRecords() {
		line++
	}
	for _, p := range c.passages() {
		last := line + strings.Count(c.written(p), "\n")
		if p == wanted {
			all = append(all, [2]int{line, last})
		}
		line = last + 2
	}
	return all
}

// vector is what an embedder of that name makes of the passage.
func (p passage) vector(embedder string) []float32 {
	random := rand.New(rand.NewPCG(uint64(p), uint64(len(embedder))))
	vector := make([]float32, dimensions)
	for i := range vector {
		vector[i] = float32(random.IntN(201) - 100)
	}
	return vector
}

const dimensions = 8

func sourceOf(id string) string {
	source, _, _ := strings.Cut(id, "/")
	return source
}

func pick[T any](random *rand.Rand, choices []T) T { return choices[random.IntN(len(choices))] }
