package main

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"os"
	"sync"
	"time"

	"golang.org/x/term"
)

// progress is one line on a terminal that is written over. A nil one shows nothing.
type progress struct {
	out *os.File

	mu          sync.Mutex // guards what follows
	stage       string
	done, total int
	// due says that the line will be drawn, and visible that it is on the screen.
	due, visible bool
}

// redraw also keeps a quick run from flickering.
const redraw = 100 * time.Millisecond

// eraseLine goes back to the start of the line and clears it.
const eraseLine = "\r\x1b[K"

func newProgress(stderr io.Writer) *progress {
	file, ok := stderr.(*os.File)
	if !ok || !term.IsTerminal(int(file.Fd())) || os.Getenv("TERM") == "dumb" {
		return nil
	}
	return &progress{out: file}
}

// show draws a little later, so that the last word before a long wait is never lost.
func (p *progress) show(stage string, done, total int) {
	if p == nil {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.stage, p.done, p.total = stage, done, total; !p.due {
		p.due = true
		time.AfterFunc(redraw, p.draw)
	}
}

func (p *progress) draw() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.due {
		return
	}
	line := printable(p.stage)
	switch {
	case p.total > 0:
		line += fmt.Sprintf(" %s of %s (%d%%)", number(p.done), number(p.total), 100*p.done/p.total)
	case p.done > 0:
		line += " " + number(p.done)
	}
	// A line that wrapped could not be erased.
	const noWrap, wrap = "\x1b[?7l", "\x1b[?7h"
	fmt.Fprint(p.out, eraseLine+noWrap+line+wrap)
	p.due, p.visible = false, true
}

func (p *progress) clear() {
	if p == nil {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.visible {
		fmt.Fprint(p.out, eraseLine)
	}
	p.due, p.visible = false, false
}

// watchedLog is the log for a person at a terminal, who needs no time or level.
type watchedLog struct {
	slog.Handler
	out io.Writer
}

func (w watchedLog) Handle(_ context.Context, record slog.Record) error {
	text := printable(record.Message) + "\n"
	for attr := range record.Attrs {
		text += printable(fmt.Sprintf("  %-14s %s", attr.Key, attr.Value)) + "\n"
	}
	_, err := io.WriteString(w.out, text)
	return err
}

type clearing struct {
	progress *progress
	out      io.Writer
}

func (c clearing) Write(data []byte) (int, error) {
	c.progress.clear()
	return c.out.Write(data)
}

// around returns a writer that takes the line away before it writes.
func (p *progress) around(out io.Writer) io.Writer { return clearing{p, out} }
