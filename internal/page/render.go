package page

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"strings"
	"time"

	"graphsync/fact"
	"graphsync/internal/render"
	"graphsync/internal/result"
)

var (
	//go:embed *.html
	templates embed.FS
	//go:embed page.css
	style string
	//go:embed page.js
	script string
)

// HTML renders the page.
func (r Report) HTML() (string, error) {
	all := newRows(r)
	parsed, err := template.New("page.html").Funcs(template.FuncMap{
		"number": render.Number, "plural": render.Plural, "moment": render.Moment,
		"counts": render.DocumentCounts, "tallies": render.Tallies,
		"policy": policy,
		"style":  func() template.CSS { return template.CSS(style) },
		"script": func() template.JS { return template.JS(script) },
		"figure": newFigure, "bar": r.bar, "took": took, "sign": sign, "losses": render.Losses, "remarks": render.Remarks,
		"rows": func() rows { return all }, "alerts": func() []alert { return r.alerts }, "quote": render.ShellQuote,
		"brief": func(text string) string { return fact.Clip(text, maxLineChars) },
		"minus": func(a, b int) int { return a - b }, "previous": func(run int64) int64 { return run - 1 },
	}).ParseFS(templates, "*.html")
	if err != nil {
		return "", fmt.Errorf("read the page's template: %w", err)
	}
	var out strings.Builder
	if err := parsed.Execute(&out, r); err != nil {
		return "", fmt.Errorf("render run %d: %w", r.Run.ID, err)
	}
	return out.String(), nil
}

// policy allows the page's own style and script, and nothing else. Those two
// files hold no comments or tabs: html/template drops the one, the command
// escapes the other, and their digests would no longer match.
func policy() string {
	digest := func(text string) string {
		sum := sha256.Sum256([]byte(text))
		return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
	}
	return "default-src 'none'; base-uri 'none'; form-action 'none'; style-src " + digest(style) + "; script-src " + digest(script)
}

// segment is a part of a run's bar, in hundredths of the longest.
type segment struct {
	Class    string
	X, Width float64
}

func segments(c result.Counts) (all []segment, total float64) {
	all = []segment{
		{Class: "added", Width: float64(c.Added + c.Restored + c.Refilled)}, {Class: "changed", Width: float64(c.Changed + c.Moved + c.Relinked)},
		{Class: "withdrawn", Width: float64(c.Deleted)}, {Class: "trouble", Width: float64(c.Held + c.Failed + c.Conflict)},
	}
	for _, s := range all {
		total += s.Width
	}
	return all, total
}

func (r Report) bar(c result.Counts) (bar []segment) {
	longest := 1.0
	for _, run := range r.Runs {
		_, total := segments(run.Documents)
		longest = max(longest, total)
	}
	all, _ := segments(c)
	x := 0.0
	for _, s := range all {
		if s.Width > 0 {
			// One document beside a first build of thousands must still be seen.
			const least, rest = 1.5, 94
			s.X, s.Width = x, least+rest*s.Width/longest
			bar, x = append(bar, s), x+s.Width
		}
	}
	return bar
}

func took(run result.RunRecord) time.Duration {
	d := run.Finished.Sub(run.Started)
	if d < 10*time.Second {
		return d.Round(10 * time.Millisecond)
	}
	return d.Round(time.Second)
}
