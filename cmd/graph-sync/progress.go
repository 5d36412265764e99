package main

import (
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"golang.org/x/term"
)

// progress is one line on a terminal that is written over. A nil one shows nothing.
type progress struct {
	mu      sync.Mutex
	out     *os.File
	next    time.Time
	visible bool
}

// redraw also keeps a quick run from flickering.
const redraw = 100 * time.Millisecond

func newProgress(stderr io.Writer) *progress {
	file, ok := stderr.(*os.File)
	if !ok || !term.IsTerminal(int(file.Fd())) || os.Getenv("TERM") == "dumb" {
		return nil
	}
	return &progress{out: file, next: time.Now().Add(redraw)}
}

func (p *progress) show(stage string, done, total int) {
	if p == nil {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	// The start of a stage is always shown once anything has been: it may be a long one.
	if time.Now().Before(p.next) && (done > 0 || !p.visible) {
		return
	}
	line := printable(stage)
	switch {
	case total > 0:
		line += fmt.Sprintf(" %s of %s (%d%%)", number(done), number(total), 100*done/total)
	case done > 0:
		line += " " + number(done)
	}
	fmt.Fprint(p.out, "\r\x1b[K", line)
	p.visible, p.next = true, time.Now().Add(redraw)
}

func (p *progress) clear() {
	if p == nil {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.visible {
		fmt.Fprint(p.out, "\r\x1b[K")
		p.visible = false
	}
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
