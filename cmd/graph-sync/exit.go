package main

import (
	"context"
	"errors"
	"fmt"

	"graphsync/internal/render"
	"graphsync/manifest"
	"graphsync/sync"
)

// The exit codes, which scripts rely on.
const (
	exitDone        = 0
	exitFailed      = 1
	exitUsage       = 2
	exitPartial     = 3
	exitHeld        = 4
	exitLocked      = 5
	exitInterrupted = 130
)

// outcome ends a command whose result has been printed and says it all.
type outcome sync.Outcome

func (o outcome) Error() string { return string(o) }

func usagef(format string, args ...any) error {
	return &sync.UsageError{Err: fmt.Errorf(format, args...)}
}

var errTimeout = errors.New("stopped at --timeout; finished work is kept, and the next run goes on")

func exitCode(ctx context.Context, err error) int {
	switch {
	case err == nil, errors.Is(err, outcome(sync.OutcomeDone)):
		return exitDone
	case errors.Is(err, outcome(sync.OutcomeHeld)):
		return exitHeld
	case errors.Is(err, outcome(sync.OutcomePartial)):
		return exitPartial
	case ctx.Err() != nil, errors.Is(err, errTimeout):
		return exitInterrupted
	case errors.As(err, new(*sync.UsageError)):
		return exitUsage
	case errors.As(err, new(*manifest.HeldError)):
		return exitLocked
	}
	return exitFailed
}

// failure is printed by a command that fails with no result.
type failure struct {
	Version int    `json:"version"`
	Error   string `json:"error"`
	Exit    int    `json:"exit"`
}

// exit reports an error and returns the exit code.
func (t *terminal) exit(ctx context.Context, err error) int {
	t.progress.Clear()
	if t.broken != nil && exitCode(ctx, err) == exitDone {
		err = fmt.Errorf("write the result: %w", t.broken)
	}
	code := exitCode(ctx, err)
	if err == nil || errors.As(err, new(outcome)) {
		t.reportTrouble(ctx, code, nil)
		return code
	}
	if ctx.Err() != nil {
		if t.progress != nil {
			fmt.Fprint(t.stderr, render.EraseLine) // the terminal's echo of ^C
		}
		err = errors.New("interrupted; finished work is kept, and the next run goes on")
	}
	if t.json && !t.printed {
		printJSON(t, failure{1, err.Error(), code})
	}
	t.sayError(err, code)
	t.reportTrouble(ctx, code, err)
	return code
}

func (t *terminal) sayError(err error, code int) {
	if t.jsonLogs {
		t.log.Error(err.Error(), "exit", code)
	} else {
		fmt.Fprintln(t.stderr, "graph-sync:", render.PrintableLines(err.Error()))
	}
}
