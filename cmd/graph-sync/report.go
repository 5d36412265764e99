package main

import (
	"bytes"
	"context"
	"fmt"
	"io"

	"github.com/urfave/cli/v2"

	"graphsync/internal/page"
	"graphsync/internal/render"
	"graphsync/sync"
)

func (t *terminal) reportCommand() *cli.Command {
	return &cli.Command{
		Name: "report", Usage: "write one run, and the state now, as an HTML page that needs no network",
		Description: "It works while a refresh runs and when Neo4j is down. The page quotes your documents.",
		Flags: []cli.Flag{
			&cli.Int64Flag{Name: "run", Usage: "show the run `ID`", DefaultText: "the last that changed something"},
			&cli.StringFlag{Name: "output", Usage: "write to `FILE`, not to stdout", TakesFile: true},
		},
		Action: t.action(func(_ context.Context, c *cli.Context, engine *sync.Engine) error {
			if err := expectArguments(c, 0); err != nil {
				return err
			}
			switch {
			case c.IsSet("run") && c.Int64("run") < 1:
				return usagef("--run %d: give a number above 0; graph-sync log lists the runs", c.Int64("run"))
			case c.IsSet("output") && c.String("output") == "":
				return usagef("--output is empty: give it a value, or leave it out")
			}
			report, err := readReport(engine, c.Int64("run"))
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

// readReport reads a run from the ledger; 0 means the last that changed something.
func readReport(engine *sync.Engine, run int64) (page.Report, error) {
	recent, err := engine.Log(sync.LogOptions{Limit: page.MaxRuns})
	if err != nil {
		return page.Report{}, err
	}
	if len(recent.Runs) == 0 {
		return page.Report{}, usagef("the log has no run yet: run graph-sync refresh first")
	}
	if run == 0 {
		if run, err = lastChange(engine, recent.Runs[0].ID); err != nil {
			return page.Report{}, err
		}
	}
	log, err := engine.Log(sync.LogOptions{Run: run, Limit: page.MaxDocuments})
	if err != nil {
		return page.Report{}, err
	}
	status, err := engine.Status()
	return page.New(log, recent.Runs, status), err
}

// lastChange returns the last run that changed the graph or, if none did, the newest.
func lastChange(engine *sync.Engine, newest int64) (int64, error) {
	all, err := engine.Log(sync.LogOptions{Limit: int(newest)})
	for _, run := range all.Runs {
		c, g := run.Documents, run.Graph
		if c.Added+c.Changed+c.Moved+c.Deleted+c.Restored+c.Refilled > 0 || g.Entities != (sync.Tally{}) || g.Relationships != (sync.Tally{}) {
			return run.ID, nil
		}
		if run.Finished.IsZero() { // it has no counts, but may have published
			if log, err := engine.Log(sync.LogOptions{Run: run.ID, Limit: 1}); err != nil || log.EventCount > 0 {
				return run.ID, err
			}
		}
	}
	return newest, err
}
