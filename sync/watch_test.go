package sync

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"graphsync/fact"
	"graphsync/internal/expect"
	"graphsync/internal/model/modeltest"
	"graphsync/internal/saytest"
	"graphsync/manifest"
)

// watched is a world with a watch.
type watched struct {
	*world
	passes chan Pass
	stop   func()
}

// watch returns after the first pass. The files that are there must have settled by then, so it waits for that.
func (w *world) watch(settle, poll time.Duration) watched {
	w.t.Helper()
	w.settings["watch"] = fmt.Sprintf("{settle: %s, poll: %s}", settle, poll)
	engine, passes, ended := w.engine(), make(chan Pass, 1<<16), make(chan error, 1)
	time.Sleep(settle + 20*time.Millisecond)
	ctx, cancel := context.WithCancel(w.t.Context())
	go func() {
		defer close(ended)
		ended <- engine.Watch(ctx, WatchOptions{Passed: func(pass Pass) { passes <- pass }})
	}()
	stop := func() {
		cancel()
		w.must(<-ended)
	}
	w.t.Cleanup(stop)
	watching := watched{w, passes, stop}
	watching.news()
	return watching
}

func (w watched) next() Pass {
	w.t.Helper()
	select {
	case pass := <-w.passes:
		return pass
	case <-time.After(2 * time.Minute):
		w.t.Fatal("no pass came")
		return Pass{}
	}
}

// news returns the next pass that has any, without the count of what it left alone.
func (w watched) news() Report {
	w.t.Helper()
	for {
		if pass := w.next(); pass.News {
			w.must(pass.Err)
			pass.Report.Documents.Unchanged = 0
			return pass.Report
		}
	}
}

// reader is an engine that does not write the settings again, which would make the watch start anew.
func (w watched) reader() *Engine {
	engine, err := Open(w.options())
	w.must(err)
	return engine
}

func (w watched) runs() int {
	log, err := w.reader().Log(LogOptions{Limit: 1000})
	w.must(err)
	return len(log.Runs)
}

const (
	// quick is a settling time for tests that make each change in one step, and patient for those that pause within a change.
	quick, patient = 100 * time.Millisecond, 3 * time.Second
	never          = time.Hour
)

func TestAWatchSeesEachWayOfSavingAsOneEdit(t *testing.T) {
	t.Parallel()
	world := newWorld(t)
	world.write("a.md", `Company "A" has code "0".`)
	w := world.watch(patient, never)
	text := func(code int) []byte { return []byte(paragraph(fmt.Sprintf(`Company "A" has code "%d".`, code))) }
	for i, save := range []func(data []byte){
		func(data []byte) {
			w.writeBytes("a.tmp", data)
			w.rename("a.tmp", "a.md")
		},
		func(data []byte) {
			w.rename("a.md", "a.md~")
			time.Sleep(200 * time.Millisecond)
			w.writeBytes("a.md", data)
		},
		func(data []byte) {
			for _, end := range []int{0, 10, 20, len(data)} {
				w.writeBytes("a.md", data[:end])
				time.Sleep(100 * time.Millisecond)
			}
		},
	} {
		w.calls()
		save(text(i + 1))
		expect.Same(t, "the pass", w.news().Documents, Counts{Changed: 1})
		expect.Same(t, "the calls", w.calls(), 1)
	}
	expect.Same(t, "the runs in the log", w.runs(), 4)
	w.stop()
	w.requireFresh()
}

func TestAPassLeavesAloneWhatIsInTheMiddleOfAChange(t *testing.T) {
	t.Parallel()
	world := newWorld(t)
	world.writeMany("a", 3)
	world.write("c.md", `Company "C" has code "0".`)
	world.write("d.md", `Company "D" has code "1".`)
	w := world.watch(patient, never)
	// The renamed folder makes the next pass list the whole source, while one file is away and another is half written.
	w.rename("a", "b")
	w.rename("b", "a")
	w.write("a/00.md", `Item "a 0" IN Folder "b".`)
	for start := time.Now(); len(w.passes) == 0 && time.Since(start) < time.Minute; time.Sleep(100 * time.Millisecond) {
		w.writeBytes("c.md", []byte(`Company "C" has`))
		w.write("d.md", `Company "D" has code "1".`)
		w.remove("d.md")
	}
	expect.Same(t, "the pass", w.news().Documents, Counts{Changed: 1})
	w.write("d.md", `Company "D" has code "1".`)
	w.write("c.md", `Company "C" has code "1".`)
	expect.Same(t, "the next", w.news().Documents, Counts{Changed: 1})

	w.rename("c.md", "e.md")
	time.Sleep(patient / 3)
	w.must(os.Chmod(w.path("e.md"), 0o640))
	expect.Same(t, "a move whose two ends settle at different times", w.news().Documents, Counts{Moved: 1})
	w.write("f.md", `Company "C" has code "1".`)
	time.Sleep(patient / 3)
	w.remove("e.md")
	expect.Same(t, "a copy whose original goes a moment later", w.news().Documents, Counts{Moved: 1})
}

func TestAPassThatKeepsFailingHoldsUpNoOtherChange(t *testing.T) {
	t.Parallel()
	rig := newModelRig(t)
	rig.useChat("m")
	rig.script(map[string]modeltest.Response{"Refused": {Status: http.StatusUnauthorized}})
	rig.writeMany("a", 3)
	w := rig.watch(quick, never)
	w.write("b.md", `Company "Refused" has code "1".`)
	expect.Same(t, "the pass failed", w.next().Err != nil, true)
	w.remove("a/00.md")
	for w.next().Report.Documents.Deleted == 0 {
	}
	rig.script(nil)
	for w.next().Report.Documents.Added == 0 {
	}

	_, err := w.reader().Drop(t.Context(), DropOptions{Confirm: true})
	w.must(err)
	w.write("c.md", `Company "C" has code "1".`)
	expect.Same(t, "the pass after a drop", w.news().Documents, Counts{Added: 4})
}

func TestPartsOfASlowSaveUseUpNoAttempt(t *testing.T) {
	t.Parallel()
	world := newWorld(t)
	world.settings["max_attempts"] = "1"
	world.write("a.md", `Company "A" has code "0".`)
	w := world.watch(quick, never)
	w.writeBytes("a.md", nil)
	expect.Same(t, "the empty file", w.news().Documents, Counts{Held: 1})
	w.write("a.md", "POISON")
	for w.news().Documents.Parked == 0 {
	}
	w.write("a.md", `Company "A" has code "1".`)
	for w.news().Documents.Changed == 0 {
	}
	w.stop()
	w.requireFresh()
}

func TestAWatchSeesABranchSwitchAsMoves(t *testing.T) {
	t.Parallel()
	world := newWorld(t)
	world.writeMany("stays", 40)
	checkOut := func(from, to string) {
		for i := range 20 {
			world.remove(fmt.Sprintf("%s-%d.md", from, i))
		}
		for i := range 20 { // half of them are the same on both branches
			world.write(fmt.Sprintf("%s-%d.md", to, i), fmt.Sprintf(`Item "%d" IN Branch "%s".`, i, []string{"both", strings.Repeat(to+" ", 20)}[i%2]))
		}
	}
	checkOut("", "main")
	w := world.watch(patient, never)
	checkOut("main", "side")
	expect.Same(t, "the switch", w.news().Documents, Counts{Moved: 10, Added: 10, Deleted: 10})
	w.calls()
	checkOut("side", "main")
	expect.Same(t, "the switch back", w.news().Documents, Counts{Moved: 10, Added: 10, Deleted: 10})
	expect.Same(t, "its calls", w.calls(), 0)
	w.stop()
	w.requireFresh()
}

func TestAWatchHoldsASlowRemovalUntilAnOperatorConfirms(t *testing.T) {
	t.Parallel()
	world := newWorld(t)
	world.writeMany("a", 20)
	w := world.watch(quick, never)
	for i := 0; i < 20; i += 4 {
		for j := range 4 {
			w.remove(fmt.Sprintf("a/%02d.md", i+j))
		}
		w.news()
	}
	documents := func() map[string]int {
		status, err := w.reader().Status()
		w.must(err)
		return status.Sources[0].Documents
	}
	for documents()["processed"] > 0 {
		w.next()
	}
	held := documents()["held"]
	expect.Same(t, "at most always_allow passed the guard", held >= 15, true)
	report, err := w.reader().Delete(t.Context(), DeleteOptions{Confirm: true})
	w.must(err)
	expect.Same(t, "the confirmation", report.Documents, Counts{Deleted: held})
}

func TestACommandWaitsForAPassAndASecondWatchIsRefused(t *testing.T) {
	t.Parallel()
	world := newWorld(t)
	extracting, resume := make(chan struct{}), make(chan struct{})
	world.extract = func(_ context.Context, text string) (fact.Reply, error) {
		if strings.Contains(text, "Slow") {
			close(extracting)
			<-resume
		}
		return saytest.Extract(text)
	}
	world.writeMany("a", 2)
	w := world.watch(quick, never)
	expect.Same(t, "a second watch is refused", errors.As(w.reader().Watch(t.Context(), WatchOptions{}), new(*manifest.HeldError)), true)
	w.write("slow.md", `Company "Slow" has code "1".`)
	<-extracting
	time.AfterFunc(200*time.Millisecond, func() { close(resume) })
	report, err := w.reader().Delete(t.Context(), DeleteOptions{Names: []string{"slow.md"}, Confirm: true})
	w.must(err)
	expect.Same(t, "the deletion", report.Documents, Counts{Deleted: 1})
}

// oneNote is an upstream with one document that never changes.
type oneNote struct{}

func (oneNote) List(context.Context, fact.ListRequest) (fact.Listing, error) {
	return fact.Listing{Entries: []fact.Entry{{Path: "note.md", URI: "note:1", Format: fact.Markdown, Stamp: "1"}}}, nil
}

func (oneNote) Read(context.Context, fact.Entry) (fact.Content, error) {
	return fact.Content{Data: []byte("A note."), Stamp: "1"}, nil
}

func TestTimedListingsLogNothingAndFindWhatHadNoEvent(t *testing.T) {
	t.Parallel()
	world := newWorld(t)
	world.settings["state"] = fmt.Sprintf("%q", world.path("state"))
	world.tune = func(e *Engine) { e.options.Upstreams = map[string]Upstream{"remote": oneNote{}} }
	world.write("a.md", `Company "A" has code "0".`)
	world.write("fails.md", "POISON")
	// A write through a link from outside the folder has no event in it.
	unseen := world.dir + "/a.md"
	world.must(os.Link(world.path("a.md"), unseen))
	w := world.watch(quick, 2*quick)
	const revision = `MATCH (s:SyncState {collection: $c}) RETURN s.revision AS revision`
	before := w.query(revision)
	for range 5 {
		expect.Same(t, "an idle pass has news", w.next().News, false)
	}
	expect.Same(t, "the revision", w.query(revision), before)
	expect.Same(t, "the calls, of which max_attempts failed", w.calls(), 2+3)

	w.must(os.WriteFile(unseen, []byte(paragraph(`Company "A" has code "1".`)), 0o600))
	report := w.news()
	expect.Same(t, "the changed documents, and the run", []int64{int64(report.Documents.Changed), report.Run}, []int64{1, 2})
	status, err := w.reader().Status()
	w.must(err)
	expect.Same(t, "what is polled", []string{status.Sources[0].Polled, status.Sources[1].Polled}, []string{"", "it is not a folder"})
	expect.Same(t, "the watch's process", status.Watch.PID, os.Getpid())
	w.stop()
	status, err = w.reader().Status()
	w.must(err)
	expect.Same(t, "the watch after its end", status.Watch, nil)
}

func TestAWatchsBudgetCountsOverADay(t *testing.T) {
	t.Parallel()
	rig := newModelRig(t)
	rig.useChat("m", "max_output_tokens: 100")
	const limit = 2000
	rig.settings["budget"] = fmt.Sprintf("{max_tokens: %d}", limit)
	rig.writeMany("a", 1)
	w := rig.watch(quick, never)
	for i := range 10 {
		w.write(fmt.Sprint(i, ".md"), fmt.Sprintf(`Item "%d" IN Folder "b".`, i))
		w.news()
	}
	spent := rig.model.Tokens()
	w.stop()
	w = rig.watch(quick, 2*quick)
	expect.Same(t, "a timed listing tells of the wait again", w.next().News, false)
	w.stop()
	if rig.model.Tokens() != spent || spent > limit {
		t.Fatalf("the passes spent %d tokens, and with a restart %d", spent, rig.model.Tokens())
	}
	rig.tune = func(e *Engine) { e.options.Now = func() time.Time { return time.Now().Add(26 * time.Hour) } }
	rig.watch(quick, never).stop()
	expect.Same(t, "the next day goes on", rig.model.Tokens() > spent, true)
}

func TestAWatchAndAServiceFollowTheSettings(t *testing.T) {
	t.Parallel()
	world := newWorld(t)
	world.write("a.md", `Person "Dana Holt" has code "1".`)
	w := world.watch(quick, never)
	service := w.reader().Service()
	defer service.Close()
	history := func() (text string, err error) {
		err = service.Ask(func(e *Engine) error {
			changes, err := e.Changes(t.Context(), ChangesOptions{UntilRun: 1})
			text = fmt.Sprint(changes.Documents[0].Facts[0].Entity)
			return err
		})
		return text, err
	}
	told, err := history()
	w.must(err)
	contains(t, "the history", told, "Dana")

	w.must(os.WriteFile(w.dir+"/graph-sync.yaml", []byte("redact: ["), 0o600))
	contains(t, "the pass under broken settings", fmt.Sprint(w.next().Err), "not valid YAML")
	_, err = history()
	expect.Same(t, "a question is put off", errors.Is(err, ErrUnavailable), true)

	w.settings["redact"] = "[{phrase: Dana Holt}]"
	w.engine()
	expect.Same(t, "the pass under new ones", w.news().Documents, Counts{Changed: 1})
	told, err = history()
	w.must(err)
	lacks(t, "the history and the graph", told+w.export(), "Dana")
}
