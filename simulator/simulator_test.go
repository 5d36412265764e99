package simulator

import (
	"context"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"graphsync/internal/localdb"
	"graphsync/internal/neo4jtest"
)

var (
	firstSeed  = flag.Uint64("seed", 1, "the seed of the first history")
	histories  = flag.Uint64("histories", 25, "how many histories to play")
	scriptFile = flag.String("script", "", "play the history in `FILE`, and no other")
	replays    = flag.Int("replays", 150, "how many replays to spend on shortening a history that fails")
)

func TestMain(m *testing.M) {
	if len(os.Args) > 5 && os.Args[1] == victim {
		runVictim(os.Args[2], os.Args[3], os.Args[4], os.Args[5:])
		return
	}
	os.Exit(m.Run())
}

func newStage(t *testing.T) stage {
	// Backfill and dedup work on the whole database, so the server is the simulator's own.
	server, _ := neo4jtest.Private(t, localdb.Server{NoAuth: true})
	driver, err := server.Driver()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = driver.Close(context.Background()) })
	return stage{server: server, driver: driver, coverage: newCoverage()}
}

func TestSimulator(t *testing.T) {
	s := newStage(t)
	if *scriptFile != "" {
		s.playFile(t, *scriptFile)
		return
	}
	kept, _ := filepath.Glob("testdata/*.txt")
	for _, file := range kept {
		t.Run("kept="+filepath.Base(file), func(t *testing.T) { s.playFile(t, file) })
	}
	s.playSeeds(t, *histories)
}

func (s stage) playSeeds(t *testing.T, count uint64) {
	for seed := *firstSeed; seed < *firstSeed+count; seed++ {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			if outcome := s.play(t, generate(seed)); outcome.violation != nil {
				t.Fatalf("after %d steps (make simulate SEED=%d HISTORIES=1), shortened:\n%v", len(outcome.played), seed, s.shorten(t, outcome))
			}
		})
	}
	t.Log(s.coverage)
}

func (s stage) playFile(t *testing.T, path string) {
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if outcome := s.play(t, parseScript(string(text))); outcome.violation != nil {
		t.Fatal(outcome)
	}
}

// script is a history, a step to a line.
type script []string

func parseScript(text string) (steps script) {
	for line := range strings.Lines(text) {
		if line, _, _ = strings.Cut(line, "#"); strings.TrimSpace(line) != "" {
			steps = append(steps, strings.TrimSpace(line))
		}
	}
	return steps
}

type outcome struct {
	// played ends with the step that broke a check, if one did.
	played    script
	violation *violation
}

func (o outcome) String() string {
	return fmt.Sprintf("%s\n# %s\n# %s", strings.Join(o.played, "\n"), o.violation.check, strings.ReplaceAll(o.violation.detail, "\n", "\n# "))
}

func (s stage) play(t *testing.T, steps script) (o outcome) {
	w := newWorld(t, s)
	defer func() {
		o.played = w.played
		s.coverage.noteHistory(w)
		switch cause := recover().(type) {
		case nil:
		case violation:
			o.violation = &cause
		default:
			panic(cause)
		}
	}()
	for _, line := range steps {
		w.step(line)
	}
	return o
}

// shorten drops steps, in ever smaller runs, for as long as the same check fails.
func (s stage) shorten(t *testing.T, failed outcome) outcome {
	s.coverage = newCoverage()
	left := *replays
	for size := len(failed.played) / 4; size > 0; size /= 2 {
		for end := len(failed.played) - 1; end > 0 && left > 0; end, left = min(end-size, len(failed.played)-1), left-1 {
			o := s.play(t, slices.Delete(slices.Clone(failed.played), max(0, end-size), end))
			if o.violation != nil && o.violation.check == failed.violation.check {
				failed = o
			}
		}
	}
	return failed
}

// coverage counts what the histories reached.
type coverage struct {
	histories, adopted, steps int
	// commands counts by command and result, and failpoints how often each one that was met was also used.
	commands, failpoints map[string]int
	// shaping counts the steps that change records, the extractors or the corrections, and the checks of changes.
	shaping map[string]int
}

func newCoverage() *coverage {
	return &coverage{commands: map[string]int{}, failpoints: map[string]int{}, shaping: map[string]int{}}
}

func (c *coverage) note(line command, i *interruption, r result) {
	for name := range i.times {
		c.failpoints[name] += 0
	}
	ending := string(r.report.Outcome())
	switch {
	case i.reached:
		name, _, _ := strings.Cut(i.where, " (")
		c.failpoints[name]++
		ending = i.how
	case r.err != nil:
		ending = "refused"
	}
	c.commands[line[0]+" "+ending]++
}

// noteRecords counts a step about files by what it does to each file of records.
func (c *coverage) noteRecords(verb string, before, after map[string]content) {
	for _, id := range union(before, after) {
		was, is := before[id], after[id]
		switch {
		case was == is || !holdsRecords(id) || verb == "move" && is == "":
		case verb != "write" || was == "":
			c.shaping["records: "+verb]++
		case lostMostRecords(was, is):
			c.shaping["records: lose most"]++
		case was.sorted() == is.sorted():
			c.shaping["records: reorder or mend"]++
		default:
			c.shaping["records: edit"]++
		}
	}
}

func (c *coverage) noteHistory(w *world) {
	if c.histories, c.steps = c.histories+1, c.steps+len(w.played); w.everAdopted {
		c.adopted++
	}
}

func (c *coverage) String() string {
	text := fmt.Sprintf("%d histories, %d of them from an adopted graph, with %d steps", c.histories, c.adopted, c.steps)
	for i, counts := range []map[string]int{c.commands, c.failpoints, c.shaping} {
		text += "\n" + []string{"commands:", "interruptions by failpoint:", "records, extractors, corrections and changes:"}[i]
		for _, name := range slices.Sorted(maps.Keys(counts)) {
			text += fmt.Sprintf("\n%8d %s", counts[name], name)
		}
	}
	return text
}
