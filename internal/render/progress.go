package render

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

// Progress is one line on a terminal that is written over. A nil one shows nothing.
type Progress struct {
	out *os.File

	mu          sync.Mutex // guards what follows
	stage       string
	done, total int
	// due says that the line will be drawn, and visible that it is on the screen.
	due, visible bool
}

// redraw also keeps a quick run from flickering.
const redraw = 100 * time.Millisecond

// EraseLine goes back to the start of the line and clears it.
const EraseLine = "\r\x1b[K"

func NewProgress(stderr io.Writer) *Progress {
	if !isTerminal(stderr) {
		return nil
	}
	return &Progress{out: stderr.(*os.File)}
}

func isTerminal(out io.Writer) bool {
	file, ok := out.(*os.File)
	return ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
}

// TakesStyles reports whether out is a terminal whose user has not set NO_COLOR.
func TakesStyles(out io.Writer) bool { return isTerminal(out) && os.Getenv("NO_COLOR") == "" }

// Show draws a little later, so that the last word before a long wait is never lost.
func (p *Progress) Show(stage string, done, total int) {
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

func (p *Progress) draw() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.due {
		return
	}
	line := printable(p.stage)
	switch {
	case p.total > 0:
		line += fmt.Sprintf(" %s of %s (%d%%)", Number(p.done), Number(p.total), 100*p.done/p.total)
	case p.done > 0:
		line += " " + Number(p.done)
	}
	// A line that wrapped could not be erased.
	const noWrap, wrap = "\x1b[?7l", "\x1b[?7h"
	fmt.Fprint(p.out, EraseLine+noWrap+line+wrap)
	p.due, p.visible = false, true
}

func (p *Progress) Clear() {
	if p == nil {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.visible {
		fmt.Fprint(p.out, EraseLine)
	}
	p.due, p.visible = false, false
}

// WatchedLog is the log for a person at a terminal, who needs no time or level.
type WatchedLog struct {
	slog.Handler
	Out io.Writer
}

func (w WatchedLog) Handle(_ context.Context, record slog.Record) error {
	text := printable(record.Message) + "\n"
	for attr := range record.Attrs {
		text += printable(fmt.Sprintf("  %-14s %s", attr.Key, attr.Value)) + "\n"
	}
	_, err := io.WriteString(w.Out, text)
	return err
}

type clearing struct {
	progress *Progress
	out      io.Writer
}

func (c clearing) Write(data []byte) (int, error) {
	c.progress.Clear()
	return c.out.Write(data)
}

// Around returns a writer that takes the line away before it writes.
func (p *Progress) Around(out io.Writer) io.Writer { return clearing{p, out} }
