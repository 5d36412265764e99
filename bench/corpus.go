package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
)

const (
	paragraphsPerDocument = 10
	namesPerDocument      = 4
)

// corpus is a folder of generated documents. Each paragraph is 700 to 900 characters, so under split.max_chars 1000
// it is one passage for every contender. It states three links and one value, and the rest is filler.
type corpus string

func (c corpus) files() ([]string, error) {
	return filepath.Glob(filepath.Join(string(c), "*", "*.md"))
}

func documentPath(n int) string { return fmt.Sprintf("%02d/doc%06d.md", n%100, n) }

// generate writes the documents. If they are linked, each ends in a link by path, a wiki link, a dead link and a web address.
func (c corpus) generate(documents int, linked bool) error {
	random := rand.New(rand.NewPCG(1, 1))
	for i := range documents {
		file := filepath.Join(string(c), documentPath(i))
		if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
			return err
		}
		paragraphs := make([]string, paragraphsPerDocument)
		for j := range paragraphs {
			paragraphs[j] = paragraph(random, documents)
		}
		if linked {
			paragraphs = append(paragraphs, fmt.Sprintf("See [this](../%s), [[doc%06d]], [that](gone.md) and <https://example.org/>.",
				documentPath(random.IntN(documents)), random.IntN(documents)))
		}
		if err := writeParagraphs(file, paragraphs); err != nil {
			return err
		}
	}
	return nil
}

// edit rewrites one paragraph in each of count documents.
func (c corpus) edit(random *rand.Rand, count int) error {
	files, err := c.files()
	if err != nil {
		return err
	}
	for _, i := range random.Perm(len(files))[:min(count, len(files))] {
		paragraphs, err := readParagraphs(files[i])
		if err != nil {
			return err
		}
		paragraphs[random.IntN(paragraphsPerDocument)] = paragraph(random, len(files))
		if err := writeParagraphs(files[i], paragraphs); err != nil {
			return err
		}
	}
	return nil
}

func (c corpus) remove(random *rand.Rand, count int) error {
	files, err := c.files()
	if err != nil {
		return err
	}
	for _, i := range random.Perm(len(files))[:min(count, len(files))] {
		if err := os.Remove(files[i]); err != nil {
			return err
		}
	}
	return nil
}

// each visits the documents in order of their paths.
func (c corpus) each(visit func(path string, paragraphs []string)) error {
	files, err := c.files()
	if err != nil {
		return err
	}
	for _, file := range files {
		paragraphs, err := readParagraphs(file)
		if err != nil {
			return err
		}
		visit(strings.TrimPrefix(file, string(c)+"/"), paragraphs)
	}
	return nil
}

func readParagraphs(file string) ([]string, error) {
	text, err := os.ReadFile(file)
	return strings.Split(strings.TrimSpace(string(text)), "\n\n"), err
}

func writeParagraphs(file string, paragraphs []string) error {
	return os.WriteFile(file, []byte(strings.Join(paragraphs, "\n\n")+"\n"), 0o600)
}

func paragraph(random *rand.Rand, documents int) string {
	shapes := [][3]string{
		{"Person", "WORKS_AT", "Company"},
		{"Company", "MAKES", "Product"},
		{"Company", "BASED_IN", "City"},
		{"Person", "KNOWS", "Person"},
		{"Product", "ABOUT", "Topic"},
	}
	// Log-uniform numbers make a few entities very popular and most of them rare, as names in real text are.
	pick := func(kind string) entity {
		number := int(math.Pow(float64(namesPerDocument*documents), random.Float64()))
		return entity{kind, fmt.Sprintf("%.2s%d", kind, number)}
	}

	var text []byte
	var subject entity
	for _, i := range random.Perm(len(shapes))[:3] {
		subject = pick(shapes[i][0])
		text = fmt.Appendf(text, "%s %s %s. ", subject, shapes[i][1], pick(shapes[i][2]))
	}
	text = append(text, codeSentence(random, subject)...)

	const initials = "bcdfhjlmnrstw"
	middles, endings := []string{"ar", "el", "in", "ob", "um"}, []string{"e", "an", "ist", "y", "or"}
	for length := 700 + random.IntN(190); len(text) < length; {
		text = append(text, ' ', initials[random.IntN(len(initials))])
		text = append(text, middles[random.IntN(len(middles))]...)
		text = append(text, endings[random.IntN(len(endings))]...)
	}
	return string(text) + "."
}

func codeSentence(random *rand.Rand, subject entity) string {
	return fmt.Sprintf(`%s has code "z%d".`, subject, random.IntN(1_000_000))
}
