package simulator

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	gosync "sync"
	"syscall"
	"time"

	"graphsync/internal/failpoint"
	"graphsync/sync"
)

// command is a command line, with at most one name after the command's own.
type command []string

func (c command) has(flag string) bool { return slices.Contains(c, flag) }

func (c command) name() string {
	if len(c) < 2 || strings.HasPrefix(c[1], "--") {
		return ""
	}
	return c[1]
}

// covers reports whether a refresh is of a document, as opposed to other paths only.
func (c command) covers(id string) bool {
	return c.name() == "" || strings.HasPrefix(id+"/", c.name()+"/")
}

// refreshesAll reports whether the command is a refresh with no path.
func (c command) refreshesAll() bool { return c[0] == "refresh" && c.name() == "" }

// writes reports whether the command is neither a preview nor a question.
func (c command) writes() bool {
	switch c[0] {
	case "refresh", "gc":
		return !c.has("--dry-run")
	case "restore", "resolve":
		return true
	}
	return c.has("--confirm") || c.has("--repair")
}

// publishes reports whether the command may give documents their claims.
func (c command) publishes() bool { return c.writes() && c.readsPointers() }

// readsPointers reports whether a command that writes first learns what other hosts have published.
func (c command) readsPointers() bool { return c[0] != "gc" && c[0] != "dedup" }

// result is what came of a command. Only the field of its own kind is set.
type result struct {
	err error
	// interrupted says that it failed or was killed at a failpoint.
	interrupted  bool
	report       sync.Report
	verification sync.Verification
	search       sync.SearchResult
	// followed is the same search in mode graph, and only in the source a.
	followed    sync.SearchResult
	explanation sync.Explanation
	trial       sync.Trial
	changes     sync.Changes
	status      sync.Status
	export      string
}

// upToDate reports whether a refresh said that all is well, and that no work waits for consent.
func (r result) upToDate() bool {
	return r.exit0() && !slices.ContainsFunc(r.report.Notices, func(notice string) bool { return strings.Contains(notice, "--accept-recipe") })
}

// exit0 reports whether a refresh or an operator's command said that all is well.
func (r result) exit0() bool { return r.err == nil && r.report.Outcome() == sync.OutcomeDone }

func (c command) execute(ctx context.Context, config string, ahead time.Duration) (r result) {
	engine, err := sync.Open(sync.Options{
		ConfigFile: config, SwitchServer: c.has("--switch-server"),
		Getenv: func(string) string { return "" }, Now: func() time.Time { return time.Now().Add(ahead) },
	})
	if err != nil {
		panic(err)
	}
	names, confirm := strings.Fields(c.name()), c.has("--confirm")
	var paths []string
	for _, id := range names {
		paths = append(paths, filepath.Join(config, "../..", id))
	}
	switch c[0] {
	case "try":
		r.trial, r.err = engine.Try(ctx, sync.TryOptions{Paths: paths})
		r.report = r.trial.Report
	case "refresh":
		options := sync.RefreshOptions{
			Paths: paths, DryRun: c.has("--dry-run"), Full: c.has("--full"), RetryFailed: c.has("--retry-failed"),
			AcceptRecipe: c.has("--accept-recipe"), Reextract: c.has("--reextract"), IgnoreUnadopted: true,
		}
		if c.has("--watch") {
			r.report, r.err = watchBriefly(ctx, engine, options)
		} else {
			r.report, r.err = engine.Refresh(ctx, options)
		}
	case "delete":
		r.report, r.err = engine.Delete(ctx, sync.DeleteOptions{Names: names, Confirm: confirm, Purge: c.has("--purge")})
	case "restore":
		run, _ := strconv.ParseInt(c[len(c)-1], 10, 64) // 0 after a name
		r.report, r.err = engine.Restore(ctx, sync.RestoreOptions{Names: names, Run: run})
	case "resolve":
		r.report, r.err = engine.Resolve(ctx, sync.ResolveOptions{Names: names, NewDocument: c.has("--new-document")})
	case "verify":
		r.verification, r.err = engine.Verify(ctx, c.has("--repair"))
	case "gc":
		_, r.err = engine.GC(ctx, sync.GCOptions{DryRun: c.has("--dry-run"), Retention: new(time.Duration)})
	case "backfill":
		var done sync.Backfilled
		done, r.err = engine.Backfill(ctx, sync.BackfillOptions{Confirm: confirm, Undo: c.has("--undo"), PruneUnattributed: c.has("--prune-unattributed")})
		r.report.Run = done.Run
	case "dedup":
		_, r.err = engine.Dedup(ctx, confirm)
	case "search":
		r.search, r.err = engine.Search(ctx, sync.SearchOptions{Query: c.about().word(), Mode: sync.Keyword, Limit: 100})
		if r.err == nil {
			r.followed, r.err = engine.Search(ctx, sync.SearchOptions{Query: c.about().word(), Paths: []string{"a/**"}, Hops: 2, Limit: 1000})
		}
	case "nearest":
		r.search, r.err = engine.Search(ctx, sync.SearchOptions{Query: c.about().text(), Mode: sync.Vector, Limit: 1})
	case "why":
		r.explanation, r.err = engine.Why(ctx, sync.WhyOptions{Name: c.about().saying().subject, Limit: 100})
	case "export":
		var out strings.Builder
		r.err = engine.Export(ctx, &out)
		r.export = out.String()
	case "changes":
		run, _ := strconv.ParseInt(c[len(c)-1], 10, 64) // 0 without --since
		r.changes, r.err = engine.Changes(ctx, sync.ChangesOptions{SinceRun: run, Name: c.name()})
	case "drop":
		var done sync.Dropped
		done, r.err = engine.Drop(ctx, sync.DropOptions{Confirm: confirm})
		r.report = done.Report
	case "status":
		r.status, r.err = engine.Status()
	case "log":
		_, r.err = engine.Log(sync.LogOptions{Document: c.name()})
	default:
		panic(fmt.Sprintf("no such step: %q", c))
	}
	return r
}

// watchBriefly returns the first pass of a watch. If that says that all is well, the next listing must find nothing to log.
func watchBriefly(ctx context.Context, engine *sync.Engine, options sync.RefreshOptions) (sync.Report, error) {
	time.Sleep(20 * time.Millisecond) // the files must have settled
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	var passes []sync.Pass
	err := engine.Watch(ctx, sync.WatchOptions{RefreshOptions: options, Passed: func(pass sync.Pass) {
		if passes = append(passes, pass); len(passes) == 2 || !(result{err: pass.Err, report: pass.Report}).upToDate() {
			stop()
		}
	}})
	if err != nil {
		return sync.Report{}, err
	}
	last := passes[len(passes)-1]
	if len(passes) == 2 && last.News && last.Err == nil {
		panic(fmt.Sprintf("an idle watch logged %+v", last.Report))
	}
	return passes[0].Report, last.Err
}

// about is the passage that a question is about.
func (c command) about() passage { return content(c.name()).passages()[0] }

// interruption stops a command at a failpoint. "fail" fails that step alone,
// "crash" also every later one, and "kill" sends the process SIGKILL.
type interruption struct {
	how string
	// where is "at N" for the Nth failpoint that the command meets, or a name such as
	// "after commit (2)". Once it is reached, it is the name.
	where string

	mu      gosync.Mutex
	times   map[string]int
	met     int
	reached bool
}

var errFailpoint = errors.New("stopped at a failpoint")

func (i *interruption) hook(name string) error {
	i.mu.Lock()
	defer i.mu.Unlock()
	if i.reached && i.how == "crash" {
		return errFailpoint
	}
	// Counting only the first two of each name keeps rare steps within reach.
	if i.times[name]++; i.times[name] <= 2 {
		i.met++
	}
	here := fmt.Sprintf("%s (%d)", name, i.times[name])
	if i.reached || i.where != here && i.where != fmt.Sprint("at ", i.met) {
		return nil
	}
	if i.reached, i.where = true, here; i.how == "kill" {
		fmt.Print(here)
		_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
		select {}
	}
	return errFailpoint
}

func newInterruption(text string) *interruption {
	how, where, _ := strings.Cut(text, " ")
	return &interruption{how: how, where: where, times: map[string]int{}}
}

// victim is the first argument of the process that is killed.
const victim = "victim"

func runVictim(config, clock, interruption string, c command) {
	ahead, _ := time.ParseDuration(clock) // the parent process wrote it
	c.execute(failpoint.With(context.Background(), newInterruption(interruption).hook), config, ahead)
}

// unchecked carries out a command that the oracle is not told of.
func (w *world) unchecked(config string, words ...string) result {
	defer w.startWorker(config, words)()
	return command(words).execute(w.t.Context(), config, w.ahead)
}

// run carries out a command on the current host.
func (w *world) run(c command, i *interruption) (r result) {
	config := w.writeSettings(c.has("--switch-server"))
	defer w.startWorker(config, c)()
	if i.how == "kill" {
		var where, stderr bytes.Buffer
		process := exec.Command(os.Args[0], append([]string{victim, config, w.ahead.String(), "kill " + i.where}, c...)...)
		process.Stdout, process.Stderr = &where, &stderr
		err := process.Run()
		if i.reached = where.Len() > 0; i.reached {
			i.where = where.String()
		} else if err != nil {
			w.t.Fatalf("%v: %s", err, &stderr)
		}
		// A process that was not killed has not told its result either.
		r = result{err: errFailpoint, interrupted: true}
	} else {
		r = c.execute(failpoint.With(w.t.Context(), i.hook), config, w.ahead)
		if r.interrupted = i.reached; i.reached {
			w.check(!r.exit0(), failureIgnored, "the command failed %s and said that all is well", i.where)
			r.err = errFailpoint
		}
	}
	if i.reached {
		// A commit that was on its way can take effect after its command has ended. It holds this lock until then.
		w.cypher(`MATCH (s:SyncState {collection: 'default'}) SET s._lock = true REMOVE s._lock`, nil)
	}
	w.coverage.note(c, i, r)
	return r
}

// startWorker runs one for the length of a command that may pay, if the stage has a Temporal server.
func (w *world) startWorker(config string, c command) (stop func()) {
	if w.temporal == "" || !c.publishes() && c[0] != "try" {
		return func() {}
	}
	engine, err := sync.Open(sync.Options{ConfigFile: config, Getenv: func(string) string { return "" }})
	w.must(err)
	ctx, cancel := context.WithCancel(w.t.Context())
	ended := make(chan error)
	go func() { ended <- engine.Work(ctx) }()
	return func() {
		cancel()
		w.must(<-ended)
	}
}
