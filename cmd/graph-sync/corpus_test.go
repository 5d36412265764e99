package main

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"graphsync/internal/expect"

	"github.com/google/go-cmp/cmp"
)

// corpus is a folder that changes and remembers every version it had. No two
// passages are equal, and all of them compete for the values of a few hubs.
type corpus struct {
	t     *testing.T
	dir   string
	files map[string][]string
	// versions holds the passages of each file there ever was, by its digest.
	versions map[string][]string
	serial   int
}

func newCorpus(t *testing.T, documents int) *corpus {
	c := &corpus{t: t, dir: t.TempDir(), files: map[string][]string{}, versions: map[string][]string{}}
	for range documents {
		c.add()
	}
	return c
}

func (c *corpus) newName() string {
	c.serial++
	return fmt.Sprintf("%04d.md", c.serial)
}

// newPassage is long enough to stand alone at max_chars: 200.
func (c *corpus) newPassage() string {
	c.serial++
	text := fmt.Sprintf(`Item "i%d" IN Hub "h%d". Hub "h%[2]d" has last "%[1]d".`, c.serial, c.serial%5)
	return text + strings.Repeat(" pad", (150-len(text))/4)
}

func (c *corpus) add() { c.save(c.newName(), c.newPassage(), c.newPassage(), c.newPassage()) }

// save replaces a file in one step, as a refresh may be reading it.
func (c *corpus) save(name string, passages ...string) {
	data, hidden := []byte(strings.Join(passages, "\n\n")), filepath.Join(c.dir, ".saving")
	expect.NoError(c.t, os.WriteFile(hidden, data, 0o600))
	expect.NoError(c.t, os.Rename(hidden, filepath.Join(c.dir, name)))
	c.files[name], c.versions[fmt.Sprintf("%x", sha256.Sum256(data))] = passages, passages
}

func (c *corpus) names() []string { return slices.Sorted(maps.Keys(c.files)) }

func (c *corpus) remove(name string) {
	expect.NoError(c.t, os.Remove(filepath.Join(c.dir, name)))
	delete(c.files, name)
}

// churn edits, replaces or moves n files. It leaves the first alone, since the guard
// holds a source that has none of its published documents left.
func (c *corpus) churn(random *rand.Rand, n int) {
	for range n {
		name := c.names()[1+random.IntN(len(c.files)-1)]
		passages := c.files[name]
		switch random.IntN(4) {
		case 0:
			c.remove(name)
			c.add()
		case 1:
			c.save(c.newName(), passages...)
			c.remove(name)
		default:
			c.save(name, c.newPassage(), passages[random.IntN(len(passages))], c.newPassage())
		}
	}
}

type exportLine struct {
	Kind, ID, SHA256, Document, Text, Key string
	SourceID                              string `json:"source_id"`
	From, To                              struct{ Key string }
	Properties                            map[string]string
	Sources                               []string
}

// requireWhole fails unless each document in the graph has exactly the passages
// of one of its versions, and the facts are exactly what those passages say.
func (h *host) requireWhole(what string) {
	h.t.Helper()
	sentences := regexp.MustCompile(`^Item "(\w+)" IN Hub "(\w+)"\. Hub "\w+" has last "(\d+)"`)
	want, got := map[string][]string{}, map[string][]string{}
	winners := map[string]string{}
	for text := range strings.Lines(h.run("export")) {
		switch line := decodeJSON[exportLine](h.t, text); line.Kind {
		case "document":
			want[line.ID] = slices.Clone(h.docs.versions[line.SHA256])
		case "passage":
			got[line.Document] = append(got[line.Document], line.Text)
			said := sentences.FindStringSubmatch(line.Text)
			item, hub := said[1], said[2]
			for _, subject := range []string{item, hub, item + " IN " + hub} {
				want[subject] = append(want[subject], line.SourceID)
			}
			if winners[hub] == "" || line.SourceID < winners[hub] {
				winners[hub], want[hub+".last"] = line.SourceID, said[3:]
			}
		case "entity":
			got[line.Key] = append(got[line.Key], line.Sources...)
			if last, ok := line.Properties["last"]; ok {
				got[line.Key+".last"] = []string{last}
			}
		case "relationship":
			subject := line.From.Key + " IN " + line.To.Key
			got[subject] = append(got[subject], line.Sources...)
		}
	}
	for subject := range want {
		slices.Sort(want[subject])
		slices.Sort(got[subject])
	}
	if diff := cmp.Diff(want, got); diff != "" || len(got) == 0 {
		h.t.Fatalf("%s: the graph is empty or half published (-want +got):\n%s", what, diff)
	}
}
