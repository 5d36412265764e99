package main

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/urfave/cli/v2"

	"graphsync/internal/page"
	"graphsync/internal/render"
	"graphsync/sync"
)

func (t *terminal) reportCommand() *cli.Command {
	return &cli.Command{
		Name:        "report",
		Usage:       "write a run and the current state as a self-contained HTML page",
		Description: "The page quotes your documents, including text that the run withdrew.",
		Flags: []cli.Flag{
			&cli.Int64Flag{Name: "run", Usage: "show the run `ID`", DefaultText: "the newest"},
			&cli.StringFlag{Name: "output", Usage: "write to `FILE`, not to stdout", TakesFile: true},
		},
		Action: t.action(func(ctx context.Context, c *cli.Context, engine *sync.Engine) error {
			if err := expectArguments(c, 0); err != nil {
				return err
			}
			switch {
			case c.IsSet("run") && c.Int64("run") < 1:
				return usagef("--run %d: give a number above 0; graph-sync log lists the runs", c.Int64("run"))
			case c.IsSet("output") && c.String("output") == "":
				return usagef("--output is empty: give it a value, or leave it out")
			}
			report, err := readReport(ctx, engine, c.Int64("run"))
			switch {
			case err != nil:
				return err
			case c.IsSet("output"):
				return t.saveReport(report, c.String("output"))
			}
			return t.printReport(report)
		}),
	}
}

func (t *terminal) printReport(report page.Report) error {
	if t.json {
		printJSON(t, report)
		return nil
	}
	html, err := report.HTML()
	if err != nil {
		return err
	}
	// The page may land on a terminal, and a name must not reorder the text beside it in a browser either.
	_, _ = io.WriteString(t, render.PrintableLines(html)) // t keeps the error
	return nil
}

func (t *terminal) saveReport(report page.Report, path string) error {
	var content bytes.Buffer
	if err := (&terminal{stdout: &content, json: t.json}).printReport(report); err != nil {
		return err
	}
	if err := writePrivate(path, content.Bytes()); err != nil {
		return fmt.Errorf("write --output: %w", err)
	}
	if !t.json && !t.Quiet {
		t.Say("wrote run %d to %s", report.Run.ID, path)
	}
	return nil
}

// readReport reads a run from the ledger. 0 means the newest but for gc, which follows every nightly refresh.
func readReport(ctx context.Context, engine *sync.Engine, run int64) (page.Report, error) {
	all, err := engine.Log(sync.LogOptions{Limit: math.MaxInt32})
	if err != nil || len(all.Runs) == 0 {
		return page.Report{}, cmp.Or(err, usagef("the log has no run yet: run graph-sync refresh first"))
	}
	newest := all.Runs[max(0, slices.IndexFunc(all.Runs, func(r sync.RunRecord) bool { return r.Operation != "gc" }))]
	in := page.Input{Run: newest, Newest: run == 0 || run == newest.ID, Runs: all.Runs[:min(len(all.Runs), page.MaxRuns)]}
	listed := run
	if run == 0 {
		if listed, err = lastChange(engine, all.Runs, newest.ID); err != nil {
			return page.Report{}, err
		}
	}
	if in.Log, err = engine.Log(sync.LogOptions{Run: listed, Limit: page.MaxDocuments, Brief: true}); err != nil {
		return page.Report{}, err
	}
	if run != 0 {
		in.Run = in.Log.Runs[0]
	}
	if ids := page.Detailed(in.Log.Events); len(ids) > 0 {
		changes, err := engine.Changes(ctx, sync.ChangesOptions{SinceRun: listed - 1, UntilRun: listed, Documents: ids, WithoutGraph: true})
		if in.Changes = changes.Documents; err != nil {
			return page.Report{}, err
		}
	}
	in.Status, err = engine.Status()
	return page.New(in), err
}

// lastChange returns the last run that changed the graph or, if none did, the newest.
func lastChange(engine *sync.Engine, runs []sync.RunRecord, newest int64) (int64, error) {
	for _, run := range runs {
		c, g := run.Documents, run.Graph
		if c.Added+c.Changed+c.Moved+c.Deleted+c.Restored+c.Refilled+c.Relinked > 0 || g.Entities != (sync.Tally{}) || g.Relationships != (sync.Tally{}) {
			return run.ID, nil
		}
		if run.Finished.IsZero() { // it has no counts, but may have published
			if log, err := engine.Log(sync.LogOptions{Run: run.ID, Limit: 1, Brief: true}); err != nil || log.EventCount > 0 {
				return run.ID, err
			}
		}
	}
	return newest, nil
}
