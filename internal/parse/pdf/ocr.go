package pdf

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"graphsync/fact"
	"graphsync/internal/parse/prose"
)

const (
	defaultDPI = 300
	ocrLimit   = 5 * time.Minute
)

// ErrNoOCR is matched by the error for a scan on a machine that lacks Tesseract, or a language's data.
var ErrNoOCR = errors.New("a scan")

// OCR runs the tesseract program.
type OCR struct {
	languages []string
	dpi       int
	installed atomic.Pointer[installation]
}

type installation struct {
	version string
	// segmentation 1 also turns a page upright, but needs the osd data.
	segmentation string
}

// NewOCR starts nothing. The defaults are English at 300 dpi.
func NewOCR(languages []string, dpi int) *OCR {
	return &OCR{
		languages: strings.Split(cmp.Or(strings.Join(languages, "+"), "eng"), "+"),
		dpi:       cmp.Or(max(dpi, 0), defaultDPI),
	}
}

// Settings names the languages and the resolution.
func (o *OCR) Settings() string { return strings.Join(o.languages, "+") + "@" + strconv.Itoa(o.dpi) }

func (o *OCR) recognize(ctx context.Context, scan *image, checkpoint Checkpoint) (string, error) {
	found, err := o.probe(ctx)
	if err != nil {
		return "", err
	}
	run := func() (string, error) {
		return tesseract(ctx, scan.pgm, "stdin", "stdout", "-l", strings.Join(o.languages, "+"), "--dpi", strconv.Itoa(scan.dpi), "--psm", found.segmentation)
	}
	// The checkpoint holds Tesseract's own words, so that better tidying costs no OCR.
	var raw string
	if checkpoint == nil {
		raw, err = run()
	} else {
		raw, err = checkpoint(fact.Digest(scan.pgm), fact.Fingerprint(o.Settings(), found.version, found.segmentation), run)
	}
	return tidy(raw), err
}

// Check says why no scan could be read.
func (o *OCR) Check(ctx context.Context) error {
	_, err := o.probe(ctx)
	return err
}

// probe checks the languages, since Tesseract goes on without one that it lacks.
func (o *OCR) probe(ctx context.Context) (*installation, error) {
	if found := o.installed.Load(); found != nil {
		return found, nil
	}
	about, err := tesseract(ctx, nil, "--version")
	if err != nil {
		return nil, err
	}
	listed, err := tesseract(ctx, nil, "--list-langs")
	if err != nil {
		return nil, err
	}
	available := strings.Fields(listed)
	for _, language := range o.languages {
		if !slices.Contains(available, language) {
			return nil, fmt.Errorf("%w, and Tesseract has no data for the language %q: install it, or change ocr.languages", ErrNoOCR, language)
		}
	}
	found := &installation{segmentation: "3"}
	found.version, _, _ = strings.Cut(about, "\n")
	if slices.Contains(available, "osd") {
		found.segmentation = "1"
	}
	o.installed.Store(found)
	return found, nil
}

func tesseract(ctx context.Context, input []byte, arguments ...string) (string, error) {
	limited, cancel := context.WithTimeout(ctx, ocrLimit)
	defer cancel()
	command := exec.CommandContext(limited, "tesseract", arguments...)
	command.Stdin = bytes.NewReader(input)
	// Documents are already read in parallel, and its own threads then slow it badly.
	command.Env = append(os.Environ(), "OMP_THREAD_LIMIT=1")
	command.WaitDelay = 500 * time.Millisecond
	output, err := command.Output()
	exit, exited := errors.AsType[*exec.ExitError](err)
	switch {
	case err == nil:
		return strings.ToValidUTF8(string(output), ""), nil
	case ctx.Err() != nil:
		return "", ctx.Err()
	case limited.Err() != nil:
		return "", fmt.Errorf("a scan that Tesseract did not read within %v: lower ocr.dpi, or exclude the file", ocrLimit)
	case errors.Is(err, exec.ErrNotFound):
		return "", fmt.Errorf("%w, and Tesseract is not installed: install it (apt install tesseract-ocr, or brew install tesseract), or exclude the file", ErrNoOCR)
	case exited:
		return "", fmt.Errorf("run tesseract: %w: %.300s", err, prose.Line(string(exit.Stderr)))
	}
	return "", fmt.Errorf("run tesseract: %w", err)
}

// tidy joins the lines of each of Tesseract's paragraphs.
func tidy(raw string) string {
	var lines, joints []string
	joint := " "
	for l := range strings.Lines(raw) {
		if l = strings.TrimSpace(printable(l)); l == "" {
			joint = "\n\n"
			continue
		}
		// Tesseract also breaks a sentence that wraps; a heading is shorter than that.
		if n := len(lines); n > 0 && startsLower(l) && len(lines[n-1]) > 30 && !endsSentence(lines[n-1]) {
			joint = " "
		}
		lines, joints, joint = append(lines, l), append(joints, joint), " "
	}
	return join(lines, joints)
}
