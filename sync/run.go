package sync

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/user"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"graphsync/fact"
	"graphsync/internal/failpoint"
	"graphsync/internal/graph"
	"graphsync/internal/rules"
	"graphsync/manifest"
)

// run is one command that holds the state folder.
type run struct {
	*Engine
	failpoint failpoint.Hook
	// id is 0 in a preview, which leaves the graph and the ledger as they are.
	id      int64
	started time.Time
	ledger  *manifest.Store
	home    manifest.Home
	recipe  *recipe
	sources map[string]source
	// known holds the sources that the state folder has had.
	known map[string]manifest.Source
	calls *calls
	// indexes answer the rules extractor's links, by source.
	indexes map[string]func() (*rules.Index, error)
	closers []io.Closer

	// listSteps puts each document into the report, not only into its counts.
	listSteps bool

	// backfill is set in the run of one.
	backfill *backfill

	// These are set by connect.
	graph *graph.Store
	state graph.State
	// revision is the graph's revision that the ledger agrees with, or empty.
	revision fact.Token

	mu       sync.Mutex // guards what follows
	report   Report
	effects  effects
	failures []failure
	// refilled holds the documents that were refilled and have had no other step.
	refilled map[string]bool
}

// operation says how a command uses the state folder.
type operation struct {
	name    string
	preview bool
}

// operate runs work with the state folder locked and open. A damaged database
// there is recovered and the work begins again, except in a preview.
func (e *Engine) operate(ctx context.Context, op operation, work func(*run) error) (Report, error) {
	started := e.now()
	holder := fmt.Sprintf("%q (%s, process %d, since %s)", cmp.Or(e.options.Command, op.name), whoami(), os.Getpid(), started.Format(time.DateTime))
	lock, err := manifest.Acquire(e.settings.State, holder)
	if err != nil {
		return Report{Version: jsonVersion}, err
	}
	defer lock.Release()
	var notices []string
	for {
		r := &run{Engine: e, failpoint: failpoint.From(ctx), started: started, report: Report{Version: jsonVersion, Preview: op.preview, Notices: notices, Seconds: map[string]float64{}}}
		err := r.perform(ctx, op, work)
		var damage *manifest.Error
		const databases = 2
		if !errors.As(err, &damage) || !damage.Corrupt || op.preview || len(notices) == databases {
			return r.report, err
		}
		recovery, err := damage.Recover()
		if err != nil {
			return r.report, err
		}
		notices = append(slices.Clip(notices), fmt.Sprintf("%s was damaged, and was made anew from the %d rows that could be read: "+
			"the damaged file is kept as %s until you remove it", damage.Path, recovery.Rows, filepath.Base(recovery.Kept)))
		e.log.Error(notices[len(notices)-1]) // a quiet run prints no notices, and neither does one that fails
	}
}

func (r *run) perform(ctx context.Context, op operation, work func(*run) error) (err error) {
	defer func() {
		if r.graph != nil {
			r.graph.Close()
		}
		for _, closer := range slices.Backward(r.closers) {
			err = cmp.Or(err, closer.Close())
		}
	}()
	if r.home, err = manifest.ReadHome(r.settings.State); err != nil {
		return err
	}
	open := manifest.Open
	if op.preview {
		open = manifest.Preview
	}
	if r.ledger, err = open(r.settings.State); err != nil {
		return err
	}
	r.closers = append(r.closers, r.ledger)
	if r.recipe, err = r.newRecipe(); err != nil {
		return err
	}
	r.closers, r.calls = append(r.closers, r.recipe), newCalls(r.settings.Workers)
	r.indexes, r.refilled = map[string]func() (*rules.Index, error){}, map[string]bool{}
	if !op.preview {
		entry := manifest.Run{Command: cmp.Or(r.options.Command, op.name), Who: whoami(), Started: r.started}
		entry.Summary, _ = json.Marshal(summary{Operation: op.name}) // only numbers and a name
		if r.id, err = r.ledger.StartRun(entry); err != nil {
			return err
		}
	}
	err = work(r)
	if ctx.Err() != nil && err != nil {
		err = context.Cause(ctx)
	}
	return cmp.Or(err, r.finish(op, err))
}

// summary is what the log keeps of a Report: counts, and none of a document's words.
type summary struct {
	Operation string `json:"operation"`
	Documents Counts `json:"documents"`
	Graph     Effect `json:"graph"`
	Work      Work   `json:"work"`
}

func (r *run) finish(op operation, failure error) error {
	report := &r.report
	report.Run, report.Graph = r.id, r.effects.total()
	report.Work.TokensSpent += r.recipe.budget.Spent()
	report.Seconds["total"] = r.now().Sub(r.started).Seconds()
	slices.SortStableFunc(report.Problems, func(a, b Problem) int { return cmp.Compare(a.Subject, b.Subject) })
	if r.id == 0 {
		return nil
	}
	counts := summary{op.name, report.Documents, report.Graph, report.Work}
	counts.Graph.Withdrawn = nil
	entry := manifest.Run{ID: r.id, Finished: r.now(), Outcome: string(report.Outcome())}
	entry.Summary, _ = json.Marshal(counts) // only numbers and a name
	switch {
	case errors.Is(failure, context.Canceled):
		entry.Outcome = string(OutcomeInterrupted)
	case failure != nil:
		entry.Outcome, entry.Error = string(OutcomeFailed), failure.Error()
	}
	return r.ledger.FinishRun(entry)
}

func whoami() string {
	name := fmt.Sprint("uid ", os.Getuid())
	if account, err := user.Current(); err == nil {
		name = account.Username
	}
	host, _ := os.Hostname() // a run needs no host name
	return name + "@" + host
}

// tell changes the report, from any goroutine.
func (r *run) tell(change func(*Report)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	change(&r.report)
}

func (r *run) notice(format string, args ...any) {
	r.tell(func(report *Report) { report.Notices = append(report.Notices, fmt.Sprintf(format, args...)) })
}

// timed adds the time until the returned function is called to a phase.
func (r *run) timed(phase string) func() {
	start := r.now()
	return func() {
		took := r.now().Sub(start)
		r.log.Debug("phase ended", "phase", phase, "took", took)
		r.tell(func(report *Report) { report.Seconds[phase] += took.Seconds() })
	}
}

// durably runs a step whose effect outlasts the process.
func (r *run) durably(step string, do func() error) error {
	if err := r.failpoint("before " + step); err != nil {
		return abort{err}
	}
	if err := do(); err != nil {
		return err
	}
	return asAbort(r.failpoint("after " + step))
}

// update is a durable step in the ledger.
func (r *run) update(step string, write func(*manifest.Ledger) error) error {
	return r.durably(step, func() error { return r.ledger.Update(write) })
}

func (r *run) setNote(name manifest.Note, value string) error {
	return r.update("note", func(l *manifest.Ledger) error { return l.SetNote(name, value) })
}

// saveRows writes rows in transactions of bounded size.
func (r *run) saveRows(step string, rows []manifest.Document) error {
	for some := range slices.Chunk(rows, 2000) {
		err := r.update(step, func(l *manifest.Ledger) error {
			for _, row := range some {
				if err := l.Save(row); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (e *Engine) requireState() error {
	if !manifest.Exists(e.settings.State) {
		return usagef("there is no state folder at %s: run graph-sync refresh DIR first, or use the folder or --config of an earlier run", e.settings.State)
	}
	return nil
}
