package sync

import (
	"errors"
	"fmt"
	"os"
	"sync"
	"testing"

	"graphsync/internal/expect"
	"graphsync/internal/model/modeltest"
)

// fullRecipe gives the world a command extractor, two enrichers and an embedder.
func (w *world) fullRecipe() *modeltest.Server {
	service := modeltest.New(w.t)
	service.SetEmbedding(8, 1)
	w.settings["extract"] = "{kind: command, " + w.program("extract") + "}"
	w.settings["enrich"] = "[{" + w.program("first") + "}, {" + w.program("second") + "}]"
	w.settings["embed"] = fmt.Sprintf("{base_url: %q, model: m, dimensions: 8, batch_size: 1}", service.URL)
	return service
}

// stageCalls returns the calls of each stage since it was last asked.
func (w *world) stageCalls(service *modeltest.Server) map[string]int {
	calls := w.programCalls()
	if n := service.EmbedCalls(); n > 0 {
		calls["embed"] = n
	}
	service.Reset()
	return calls
}

// crash fails one occurrence of a durable step, and every step after it, as if
// the process had died there. With no step it only counts them.
type crash struct {
	step       string
	occurrence int

	mu   sync.Mutex
	seen map[string]int
	dead bool
}

var errCrash = errors.New("crash")

func (c *crash) hook(step string) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.seen[step]++
	if c.dead = c.dead || step == c.step && c.seen[step] == c.occurrence; c.dead {
		return errCrash
	}
	return nil
}

// crashEverywhere runs command to its end once, and then once for each way it
// can crash, each time after reset and followed by check.
func (w *world) crashEverywhere(reset func(), command func() error, check func(step string)) {
	run := func(c *crash) error {
		reset()
		c.seen = map[string]int{}
		w.failpoint = c.hook
		defer func() { w.failpoint = nil }()
		return command()
	}
	clean := &crash{}
	w.must(run(clean))
	check("no crash")
	for step, times := range clean.seen {
		for occurrence := 1; occurrence <= times; occurrence++ {
			c := &crash{step: step, occurrence: occurrence}
			// How documents fall into batches varies, so a late occurrence may not come.
			if err := run(c); c.dead != errors.Is(err, errCrash) || !c.dead && occurrence == 1 {
				w.t.Fatalf("%s, time %d: reached %v, and the error is %v", step, occurrence, c.dead, err)
			}
			check(fmt.Sprint(step, ", time ", occurrence))
		}
	}
}

// saved returns a function that puts the state folder and the collection back as they are now.
func (w *world) saved() func() {
	backup, state := w.backUpGraph(), w.t.TempDir()
	w.must(os.CopyFS(state, os.DirFS(w.state())))
	return func() {
		w.restoreGraph(backup)
		w.must(os.RemoveAll(w.state()))
		w.must(os.CopyFS(w.state(), os.DirFS(state)))
	}
}

func TestARefreshSurvivesAFaultAtEveryStep(t *testing.T) {
	w := newWorld(t)
	service := w.fullRecipe()
	w.settings["workers"] = "1"
	w.write("edited.md", owns, `Company "Norvane" has code "old".`)
	w.write("moved.md", `Company "Tellick" has city "Oslo".`)
	w.write("gone.md", `Company "Gone" OWNS Company "Norvane".`)
	w.refresh()
	w.query(`MATCH (g {collection: $c, key: 'gone'}) SET g.rating = 1`)
	rewind := w.saved()
	w.write("edited.md", owns, `Company "Norvane" has code "new".`)
	w.rename("moved.md", "there.md")
	w.remove("gone.md")
	want := w.firstBuild()

	w.crashEverywhere(func() {
		rewind()
		w.stageCalls(service)
	}, func() error {
		_, err := w.engine().Refresh(w.context(), RefreshOptions{})
		return err
	}, func(step string) {
		w.requireSound()
		first := w.stageCalls(service)
		w.refresh()
		expect.Same(t, "the export after "+step, w.export(), want)
		repeated := 0
		for stage, n := range w.stageCalls(service) {
			repeated, first[stage] = repeated+first[stage]*n, first[stage]+n
		}
		// The one new passage passes each stage once, but for a call whose answer was not yet stored.
		for _, stage := range []string{"extract", "first", "second", "embed"} {
			if first[stage] < 1 || first[stage] > 2 || repeated > 1 || repeated > 0 && stored(step) {
				t.Fatalf("after %s the calls were %v", step, first)
			}
		}
	})
}

// stored reports whether a crash at the step leaves no paid answer unstored.
func stored(step string) bool {
	return step == "no crash" || step == "after extract checkpoint, time 1" || step == "after embed checkpoint, time 1" ||
		step == "after enrich checkpoint, time 1" || step == "after enrich checkpoint, time 2"
}

func TestAFirstRefreshAndAChangeOfSettingsSurviveAFaultAtEveryStep(t *testing.T) {
	w := newWorld(t)
	w.write("a.md", `Company "Norvane" has note "one".`, `Company "Norvane" has note "two".`)
	refresh := func() error {
		_, err := w.engine().Refresh(w.context(), RefreshOptions{})
		return err
	}
	finish := func(want string) func(string) {
		return func(step string) {
			w.refresh()
			expect.Same(t, "the export after "+step, w.export(), want)
			w.requireSound()
		}
	}
	w.crashEverywhere(func() {
		w.restoreGraph(graphDump{})
		w.must(os.RemoveAll(w.state()))
	}, refresh, finish(w.firstBuild()))

	rewind := w.saved()
	w.settings["schema"] = "{join: [note]}"
	w.crashEverywhere(rewind, refresh, finish(w.firstBuild()))
}

func TestDeleteAndRestoreSurviveAFaultAtEveryStep(t *testing.T) {
	w := newWorld(t)
	w.write("a.md", `Company "Xyzzy" OWNS Company "Tellick".`)
	w.write("b.md", owns)
	w.refresh()
	w.query(`MATCH (x {collection: $c, key: 'xyzzy'}), (t {collection: $c, key: 'tellick'}) CREATE (t)-[:ADMIRES]->(x)`)
	whole, published := w.export(), w.saved()
	again := func(command func() error, check func(string)) (func() error, func(string)) {
		return command, func(step string) {
			w.must(command())
			check(step)
		}
	}
	deleting := func(purge bool) func() error {
		return func() error {
			_, err := w.engine().Delete(w.context(), DeleteOptions{Names: []string{"docs/a.md"}, Confirm: true, Purge: purge})
			return err
		}
	}
	restoring := func() error {
		_, err := w.engine().Restore(w.context(), RestoreOptions{Names: []string{"docs/a.md"}})
		return err
	}
	restored := func(step string) {
		expect.Same(t, "the export after "+step, w.export(), whole)
		expect.Same(t, "the hand-made relationship after "+step, len(w.query(`MATCH ({collection: $c})-[r:ADMIRES]->() RETURN 1`)), 1)
	}

	command, check := again(deleting(true), func(string) { w.requireNoTrace("xyzzy") })
	w.crashEverywhere(published, command, check)
	command, check = again(deleting(false), func(step string) {
		lacks(t, "the export after "+step, w.export(), "docs/a.md")
		w.must(restoring())
		restored(step)
	})
	w.crashEverywhere(published, command, check)
	w.must(deleting(false)())
	command, check = again(restoring, restored)
	w.crashEverywhere(w.saved(), command, check)
}

func TestEachSettingRepeatsExactlyItsStages(t *testing.T) {
	w := newWorld(t)
	service := w.fullRecipe()
	w.write("a.md", owns, `Company "Norvane" has code "1".`)
	w.refresh()
	all := map[string]int{"extract": 2, "first": 2, "second": 2, "embed": 2}
	expect.Same(t, "the first build's calls", w.stageCalls(service), all)
	first, second := "{"+w.program("first")+"}", "{"+w.program("second")+"}"
	embed := func(more string) string { return fmt.Sprintf("{base_url: %q, dimensions: 8, %s}", service.URL, more) }

	for _, c := range []struct {
		key, value string
		parsed     int
		calls      map[string]int
	}{
		{"workers", "9", 0, nil},
		{"max_attempts", "9", 0, nil},
		{"guard", "{max_share: 0.5}", 0, nil},
		{"on_change", "hold", 0, nil},
		{"budget", "{max_tokens: 100000}", 0, nil},
		{"retention", "{work: 1d}", 0, nil},
		{"ocr", "{languages: [deu]}", 0, nil},
		{"schema", "{aliases: {Tellick: Other}, labels: [Company], join: [code], name_property: title}", 0, nil},
		{"extract", "{kind: command, timeout: 1m, " + w.program("extract") + "}", 0, nil},
		{"embed", embed("model: m, batch_size: 7, requests_per_minute: 6000"), 0, nil},
		{"sources", fmt.Sprintf("[{name: docs, path: %q, encoding: windows-1252}]", w.docs), 1, nil},
		{"split", "{max_chars: 210}", 1, nil},
		{"extract", "{kind: command, identity: v2, " + w.program("extract") + "}", 0, map[string]int{"extract": 2, "first": 2, "second": 2}},
		{"enrich", "[" + first + ", {identity: v2, " + w.program("second") + "}]", 0, map[string]int{"second": 2}},
		{"enrich", "[{identity: v2, " + w.program("first") + "}, " + second + "]", 0, map[string]int{"first": 2, "second": 2}},
		{"enrich", "[" + second + ", " + first + "]", 0, map[string]int{"first": 2, "second": 2}},
		{"enrich", "[" + second + "]", 0, nil},
		{"embed", embed("model: other"), 0, map[string]int{"embed": 2}},
		{"embed", embed("model: other, identity: v2"), 0, map[string]int{"embed": 2}},
		{"embed", embed("model: m"), 0, nil},
		{"split", "{max_chars: 1000}", 1, map[string]int{"extract": 1, "second": 1, "embed": 1}},
	} {
		w.settings[c.key] = c.value
		report := w.refresh()
		what := c.key + ": " + c.value
		expect.Same(t, "outcome of "+what, report.Outcome(), OutcomeDone)
		expect.Same(t, "calls for "+what, fmt.Sprint(w.stageCalls(service)), fmt.Sprint(c.calls))
		expect.Same(t, "parsing for "+what, report.Work.Parsed, c.parsed)
		w.requireSound()
	}
	w.requireFresh()
}
