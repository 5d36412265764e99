package page

import (
	_ "embed"
	"fmt"
	"html/template"
	"strings"

	"graphsync/internal/render"
)

//go:embed report.js
var script string

// HTML renders the report as one file that needs no other.
func (r Report) HTML() (string, error) {
	all := newRows(r)
	parsed, err := parse(style, "form-action 'none'; script-src "+digest(script), template.FuncMap{
		"script": func() template.JS { return template.JS(script) },
		"rows":   func() rows { return all }, "runs": runRows, "took": took, "quote": render.ShellQuote,
		"attention": func() attention { return attention{r.alerts, render.Losses(r.Run.Losses), r.Next} },
		"previous":  func(run int64) int64 { return run - 1 },
	}, "report*.html")
	if err != nil {
		return "", err
	}
	var out strings.Builder
	if err := parsed.ExecuteTemplate(&out, "report.html", r); err != nil {
		return "", fmt.Errorf("render run %d: %w", r.Run.ID, err)
	}
	return out.String(), nil
}
