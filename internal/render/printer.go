// Package render turns results into text for people and for Prometheus.
package render

import (
	"fmt"
	"io"
	"strings"
)

// Printer writes lines for a person. It leaves write errors for Out to keep.
type Printer struct {
	Out   io.Writer
	Quiet bool
	// AllNotices prints every notice, however many there are.
	AllNotices bool
	// Bold says that Out is a terminal that may be sent styles.
	Bold bool
	// Config is the value of --config, which every suggested command needs too.
	Config string
}

// Say prints a line. Documents, models and file names reach the terminal only
// through here, and cannot send it control characters.
func (p Printer) Say(format string, args ...any) {
	fmt.Fprintln(p.Out, printable(fmt.Sprintf(format, args...)))
}

// SayMarked prints a line with some ranges of its characters in bold, if Out shows that.
func (p Printer) SayMarked(indent, text string, marks [][2]int) {
	letters, line, at := []rune(text), indent, 0
	for _, mark := range marks {
		if p.Bold {
			line, at = line+printable(string(letters[at:mark[0]]))+"\x1b[1m"+printable(string(letters[mark[0]:mark[1]]))+"\x1b[0m", mark[1]
		}
	}
	fmt.Fprintln(p.Out, line+printable(string(letters[at:])))
}

// Advise prints a line that ends in a command to paste.
func (p Printer) Advise(format string, args ...any) {
	line := fmt.Sprintf(format, args...)
	if p.Config != "" && strings.Contains(line, ":  graph-sync ") {
		line += " --config " + ShellQuote(p.Config)
	}
	p.Say("%s", line)
}

func (p Printer) SayHeadline(what string, preview bool, run int64) {
	if preview {
		p.Say("preview: %s; nothing was done", what)
	} else {
		p.Say("%s (run %d)", what, run)
	}
}

// Shown is how many lines of a long list a person gets; --json has them all.
const Shown = 20

// List prints the first items, and how many more there are.
func List[T any](p Printer, items []T, total, limit int, line func(T)) {
	for _, item := range items[:min(len(items), limit)] {
		line(item)
	}
	if more := total - min(len(items), limit); more > 0 {
		p.Say("  … and %s more", Number(more))
	}
}
