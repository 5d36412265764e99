// Package pandoc reads ODT, EPUB and RTF through the pandoc program, as HTML. Pandoc's
// readers drop or misread much without a word, so each file is first rewritten into the
// part of its format that they read rightly.
package pandoc

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"time"

	"graphsync/fact"
	"graphsync/internal/parse/html"
	"graphsync/internal/parse/prose"
)

const (
	maxOutputBytes = 64 << 20
	maxDepth       = 256
)

var errTooDeep = fmt.Errorf("it is nested more than %d deep: save it as DOCX or PDF, or exclude it", maxDepth)

// Reads reports whether a format needs pandoc.
func Reads(format fact.Format) bool {
	return format == fact.ODT || format == fact.EPUB || format == fact.RTF
}

// Installed reports whether pandoc is on the PATH.
func Installed() bool {
	_, err := exec.LookPath("pandoc")
	return err == nil
}

// rewritten is a file that is ready for pandoc, with what pandoc would not tell of it.
type rewritten struct {
	data    []byte
	title   string
	omitted fact.Drops
}

// Read reads a document in one of the formats that Reads accepts.
func Read(ctx context.Context, data []byte, format fact.Format, hidden bool) (fact.Text, error) {
	rewrite := map[fact.Format]func([]byte, bool) (rewritten, error){fact.ODT: rewriteODT, fact.EPUB: rewriteEPUB, fact.RTF: rewriteRTF}[format]
	file, err := rewrite(data, hidden)
	if err != nil {
		return fact.Text{}, err
	}
	output, err := convert(ctx, file.data, format)
	if err != nil {
		return fact.Text{}, err
	}
	// Within <main>, no part is taken for a site's header or sidebar.
	page, err := html.ReadFile(ctx, []byte("\ufeff<main>"+mend(output, format)), "", hidden)
	file.omitted.Merge(page.Omitted)
	return fact.Text{Title: file.title, Pages: []fact.Page{{Text: page.Text}}, Omitted: file.omitted}, err
}

// convert runs pandoc with no access to files or the network, and with 1 GiB of memory.
func convert(ctx context.Context, data []byte, format fact.Format) (string, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	command := exec.CommandContext(ctx, "pandoc", "+RTS", "-M1024m", "-RTS",
		"--sandbox", "--quiet", "--from", string(format), "--to", "html", "--wrap", "none", "--mathml", "--no-highlight")
	var complaint strings.Builder
	command.Stdin, command.Stderr, command.WaitDelay = bytes.NewReader(data), &complaint, 500*time.Millisecond
	pipe, err := command.StdoutPipe()
	if err == nil {
		err = command.Start()
	}
	if errors.Is(err, exec.ErrNotFound) {
		return "", errors.New("pandoc is not installed: install it (apt install pandoc, or brew install pandoc), or exclude the file")
	} else if err != nil {
		return "", fmt.Errorf("run pandoc: %w", err)
	}
	output, readErr := io.ReadAll(io.LimitReader(pipe, maxOutputBytes+1))
	if len(output) > maxOutputBytes {
		cancel()
	}
	const unknownOption, outOfMemory = 6, 251
	switch err := errors.Join(readErr, command.Wait()); {
	case len(output) > maxOutputBytes:
		return "", prose.ErrTooLong
	case err == nil:
		return string(output), nil
	case command.ProcessState.ExitCode() == unknownOption:
		return "", errors.New("this pandoc is too old: install version 2.15 or later")
	case command.ProcessState.ExitCode() == outOfMemory:
		return "", errors.New("pandoc needs more than 1 GiB of memory for it: split the file or exclude it")
	default:
		return "", fmt.Errorf("pandoc cannot read it (%w: %.200s): save the file again or exclude it", err, prose.Line(complaint.String()))
	}
}
