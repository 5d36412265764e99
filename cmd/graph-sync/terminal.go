package main

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"log/slog"

	"github.com/urfave/cli/v2"

	"graphsync/internal/config"
	"graphsync/internal/render"
	"graphsync/sync"
)

// terminal is one command's streams and the flags that say how to use them.
// Results go to stdout; progress and logs go to stderr.
type terminal struct {
	render.Printer
	stdout, stderr io.Writer
	// command is the command line as typed, and ordered its words as they were parsed.
	command string
	ordered []string

	json, jsonLogs bool
	log            *slog.Logger
	progress       *render.Progress

	// printed says that a result went out, and broken why it could not.
	printed bool
	broken  error

	// onTrouble is the command of that flag, and concluded the report that it gets.
	onTrouble string
	concluded reportJSON
}

// reportJSON is the result of a run.
type reportJSON struct {
	sync.Report
	// Error is set if the run ended halfway.
	Error string `json:"error,omitempty"`
}

// action adapts a command that needs the engine.
func (t *terminal) action(do func(context.Context, *cli.Context, *sync.Engine) error) cli.ActionFunc {
	return func(c *cli.Context) error {
		if err := t.configure(c); err != nil {
			return err
		}
		t.protectStdout()
		ctx := c.Context
		if c.IsSet("timeout") {
			limit, err := config.ParseDuration(c.String("timeout"))
			if err != nil || limit == 0 {
				return usagef("--timeout %s: give a duration such as 90s, 45m or 2h", c.String("timeout"))
			}
			var cancel context.CancelFunc
			ctx, cancel = context.WithTimeoutCause(ctx, limit, errTimeout)
			defer cancel()
		}
		if c.IsSet("max-tokens") && c.Int("max-tokens") <= 0 {
			return usagef("--max-tokens: give a number above 0")
		}
		engine, err := sync.Open(sync.Options{
			ConfigFile: c.String("config"), SwitchServer: c.Bool("switch-server"), MaxTokens: c.Int("max-tokens"),
			Command: t.command, Logger: t.log, Progress: t.progress.Show,
		})
		if err != nil {
			return err
		}
		if err = do(ctx, c, engine); err != nil && ctx.Err() != nil {
			return context.Cause(ctx)
		}
		return err
	}
}

func (t *terminal) configure(c *cli.Context) error {
	t.json, t.Printer = c.Bool("json"), render.Printer{Out: t, Quiet: c.Bool("quiet"), Bold: render.TakesStyles(t.stdout), Config: c.String("config")}
	if err := refuseEmpty(c); err != nil {
		return err
	}
	var level slog.Level
	if err := level.UnmarshalText([]byte(c.String("log-level"))); err != nil {
		return usagef("--log-level %s: give debug, info, warn or error", c.String("log-level"))
	}
	if t.Quiet && !c.IsSet("log-level") {
		level = slog.LevelError
	}
	if !t.Quiet {
		t.progress = render.NewProgress(t.stderr)
	}
	out, options := t.progress.Around(t.stderr), &slog.HandlerOptions{Level: level}
	switch format := c.String("log-format"); format {
	case "json":
		t.log, t.jsonLogs = slog.New(slog.NewJSONHandler(out, options)), true
	case "text":
		var handler slog.Handler = slog.NewTextHandler(out, options)
		if t.progress != nil && level > slog.LevelDebug {
			handler = render.WatchedLog{Handler: handler, Out: out}
		}
		t.log = slog.New(handler)
	default:
		return usagef("--log-format %s: give text or json", format)
	}
	return nil
}

// Write sends part of a result to stdout.
func (t *terminal) Write(data []byte) (int, error) {
	t.progress.Clear()
	n, err := t.stdout.Write(data)
	if t.printed = true; t.broken == nil {
		t.broken = err
	}
	return n, err
}

func printJSON[T any](t *terminal, result T) {
	encoder := json.NewEncoder(t)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(result); t.broken == nil {
		t.broken = err
	}
}

// show prints a result for a person or, with --json, for a program.
func show[T any](t *terminal, result T, err error, forPerson func(T)) error {
	switch {
	case err != nil:
	case t.json:
		printJSON(t, result)
	default:
		forPerson(result)
	}
	return err
}

// conclude prints a report and turns it into the command's outcome. A run that
// failed halfway still says what it got done.
func (t *terminal) conclude(report sync.Report, err error, forPerson func(sync.Report)) error {
	if t.concluded.Report = report; err != nil {
		t.concluded.Error = err.Error()
	}
	if err != nil && render.Idle(report.Documents) {
		return err
	}
	switch {
	case t.json:
		printJSON(t, t.concluded)
	case t.Quiet && !report.Preview:
		t.SayTrouble(report)
	default:
		forPerson(report)
		t.SayTrouble(report)
	}
	return cmp.Or[error](err, outcome(report.Outcome()))
}
