package sync

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"graphsync/internal/expect"
)

// The oracle knows the documents as data, never as text, and shares no code
// with the engine or the extractor.

type saying struct {
	name, other string // a relationship if other is set
	property    string
	value       string
}

type oracle struct {
	documents map[string][]saying // a passage each
	aliases   map[string]string
	extracted map[saying]bool
}

func (s saying) text() string {
	switch {
	case s.other == "":
		return fmt.Sprintf(`Thing "%s" has %s "%s".`, s.name, s.property, s.value)
	case s.value == "":
		return fmt.Sprintf(`Thing "%s" NEAR Thing "%s".`, s.name, s.other)
	}
	return fmt.Sprintf(`Thing "%s" NEAR Thing "%s" with %s "%s".`, s.name, s.other, s.property, s.value)
}

// graph is one line for each passage, and one for each entity and relationship
// with its properties and sources.
func (o oracle) graph() []string {
	bySource := map[string]saying{}
	for path, sayings := range o.documents {
		repeats := map[saying]int{}
		for _, s := range sayings {
			id := fmt.Sprintf("docs/%s#%x", path, sha256.Sum256([]byte(paragraph(s.text()))))
			id = id[:len(id)-48]
			if repeats[s]++; repeats[s] > 1 {
				id += fmt.Sprint("-", repeats[s])
			}
			bySource[id] = s
		}
	}
	var lines []string
	values, sources := map[string]map[string][]string{}, map[string][]string{}
	claim := func(subject, source, property, value string) {
		if values[subject] == nil {
			values[subject] = map[string][]string{}
		}
		if !slices.Contains(sources[subject], source) {
			sources[subject] = append(sources[subject], source)
		}
		if value != "" && !slices.Contains(values[subject][property], value) {
			values[subject][property] = append(values[subject][property], value)
		}
	}
	mention := func(name, source string) string {
		if alias, ok := o.aliases[strings.ToLower(name)]; ok {
			name = alias
		}
		claim(strings.ToLower(name), source, "name", name)
		return strings.ToLower(name)
	}
	for _, id := range slices.Sorted(maps.Keys(bySource)) {
		s := bySource[id]
		lines = append(lines, id)
		subject := mention(s.name, id)
		if s.other != "" {
			subject += ">" + mention(s.other, id)
		}
		claim(subject, id, s.property, s.value)
	}
	for subject, properties := range values {
		folded := map[string]string{}
		for property, all := range properties {
			if folded[property] = all[0]; property == "description" {
				joined := strings.Join(all, "\n")
				folded[property] = joined[:min(len(joined), max(2000, len(all[0])))]
			}
		}
		lines = append(lines, fmt.Sprint(subject, folded, sources[subject]))
	}
	return slices.Sorted(slices.Values(lines))
}

// readBack is oracle.graph, by plain Cypher.
func (w *world) readBack() []string {
	var lines []string
	for _, row := range w.query(`
		MATCH (s:Source {collection: $c}) RETURN s.source_id AS subject, null AS properties, null AS sources
		UNION ALL MATCH (e:Thing {collection: $c})
		RETURN e.key AS subject, properties(e) AS properties, [(e)-[:FROM_SOURCE]->(s) | s.source_id] AS sources
		UNION ALL MATCH (a:Thing {collection: $c})-[r:NEAR]->(b)
		RETURN a.key + '>' + b.key AS subject, r {.*, _claims: toString(r._claims)} AS properties,
			[(a)-[c:FROM_SOURCE]->(s) WHERE 'NEAR:' + b.uid IN c.links | s.source_id] AS sources`) {
		var read struct {
			Subject    string
			Properties map[string]string
			Sources    []string
		}
		w.must(json.Unmarshal([]byte(row), &read))
		if read.Properties == nil {
			lines = append(lines, read.Subject)
			continue
		}
		if claims, counted := read.Properties["_claims"]; counted {
			expect.Same(w.t, "the claims of "+read.Subject, claims, strconv.Itoa(len(read.Sources)))
		}
		for _, ours := range []string{"uid", "collection", "key", "_winners", "_claims"} {
			delete(read.Properties, ours)
		}
		slices.Sort(read.Sources)
		lines = append(lines, fmt.Sprint(read.Subject, read.Properties, read.Sources))
	}
	return slices.Sorted(slices.Values(lines))
}

func randomSaying(random *rand.Rand) saying {
	names := []string{"Ada", "Ada", "Ada", "ADA", "ada", "Bo", "Bo", "Cy", "Di", "Ed", "Flo"}
	s := saying{name: names[random.IntN(len(names))], property: []string{"code", "city", "description"}[random.IntN(3)], value: fmt.Sprint("v", random.IntN(30))}
	if s.property == "description" {
		s.value += strings.Repeat(" and so on", 14)
	}
	if random.IntN(2) == 0 {
		if s.other = names[random.IntN(len(names))]; random.IntN(3) == 0 {
			s.property, s.value = "", ""
		}
	}
	return s
}

// play makes one random change to the oracle.
func (o oracle) play(random *rand.Rand) {
	path := func() string { return fmt.Sprintf("d%d/f%d.md", random.IntN(2), random.IntN(7)) }
	a, b := path(), path()
	first, hasA := o.documents[a]
	second, hasB := o.documents[b]
	switch move := random.IntN(10); {
	case !hasA:
		for range 1 + random.IntN(14) {
			o.documents[a] = append(o.documents[a], randomSaying(random))
		}
	case move < 3:
		at := random.IntN(len(first) + 1)
		o.documents[a] = slices.Concat(first[:at], []saying{randomSaying(random)}, first[min(len(first), at+random.IntN(3)):])
	case move == 3:
		o.documents[b] = first
	case move == 4:
		delete(o.documents, a)
		o.documents[b] = first
	case move == 5 && hasB:
		o.documents[a], o.documents[b] = second, first
	case move == 6:
		o.documents[a] = nil
	case move == 7 && len(o.aliases) > 0:
		clear(o.aliases)
	case move == 7:
		o.aliases[[]string{"bo", "cy", "di"}[random.IntN(3)]] = []string{"Ada", "Zed"}[random.IntN(2)]
	default:
		delete(o.documents, a)
	}
}

func TestAnyHistoryEndsInAFirstBuild(t *testing.T) {
	seeds := []uint64{1, 2, 3}
	if seed, err := strconv.ParseUint(os.Getenv("SEED"), 10, 64); err == nil {
		seeds = []uint64{seed}
	}
	for _, seed := range seeds {
		t.Run(fmt.Sprint("SEED=", seed), func(t *testing.T) {
			random, w := rand.New(rand.NewPCG(seed, 0)), newWorld(t)
			w.settings["guard"], w.settings["split"] = "{always_allow: 100}", "{max_chars: 220}"
			o := oracle{map[string][]saying{"anchor.md": {{name: "Anchor", property: "code", value: "v"}}}, map[string]string{}, map[saying]bool{}}
			before := map[string][]saying{}
			for round := range 30 {
				for range 1 + random.IntN(5) {
					o.play(random)
				}
				unseen := w.mirror(o, before)
				before = maps.Clone(o.documents)
				expect.Same(t, "outcome", w.refresh().Outcome(), OutcomeDone)
				expect.Same(t, fmt.Sprint("the graph in round ", round), w.readBack(), o.graph())
				expect.Same(t, fmt.Sprint("calls in round ", round), w.calls(), unseen)
			}
			w.expect(Counts{Unchanged: len(o.documents)})
			w.requireFresh()
		})
	}
}

// mirror makes the folder and the settings what the oracle says, and returns
// how many texts are new.
func (w *world) mirror(o oracle, before map[string][]saying) (unseen int) {
	for path := range before {
		if _, stays := o.documents[path]; !stays {
			w.remove(path)
		}
	}
	for path, sayings := range o.documents {
		if old, had := before[path]; had && slices.Equal(old, sayings) {
			continue
		}
		var texts []string
		for _, s := range sayings {
			if texts = append(texts, s.text()); !o.extracted[s] {
				o.extracted[s], unseen = true, unseen+1
			}
		}
		w.write(path, texts...)
	}
	aliases, err := json.Marshal(o.aliases)
	w.must(err)
	w.settings["schema"] = fmt.Sprintf("{aliases: %s}", aliases)
	return unseen
}

func TestAWinnerLeavesAPopularEntity(t *testing.T) {
	w := newWorld(t)
	w.settings["guard"], w.settings["split"] = "{always_allow: 1000}", "{max_chars: 220}"
	o := oracle{map[string][]saying{}, map[string]string{}, map[saying]bool{}}
	for i := range 200 {
		// The first 100 repeat one description, so a rescan must read past its first page.
		description := fmt.Sprint("v", max(i, 100), strings.Repeat(" and so on", 14))
		o.documents[fmt.Sprintf("%03d.md", i)] = []saying{
			{name: "Hub", property: "description", value: description},
			{name: "Hub", other: "Rim", property: "code", value: fmt.Sprint("v", i)},
		}
	}
	before := map[string][]saying{}
	for _, gone := range []int{0, 1, 12, 90, 150} {
		for i := range gone {
			delete(o.documents, fmt.Sprintf("%03d.md", i))
		}
		w.mirror(o, before)
		before = maps.Clone(o.documents)
		w.refresh()
		expect.Same(t, fmt.Sprint("the graph without ", gone), w.readBack(), o.graph())
		w.requireSound()
	}
}
