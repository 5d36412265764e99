// Package page renders results as HTML: the report of one run, and the pages that are served. Both
// are made of the same parts, so that a fact looks the same everywhere. Neither fetches anything.
package page

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"fmt"
	"html/template"

	"graphsync/fact"
	"graphsync/internal/render"
)

var (
	//go:embed *.html site/*.html
	templates embed.FS
	//go:embed page.css
	style string
)

// parse reads some templates with the shared parts. Allowed is what the content security policy allows beside the style.
func parse(style, allowed string, functions template.FuncMap, patterns ...string) (*template.Template, error) {
	parsed, err := template.New("").Funcs(template.FuncMap{
		"number": render.Number, "plural": render.Plural, "moment": render.Moment, "day": render.Day,
		"counts": render.DocumentCounts, "tallies": render.Tallies, "remarks": render.Remarks,
		"policy": func() string { return policy(style, allowed) },
		"style":  func() template.CSS { return template.CSS(style) },
		"figure": newFigure, "sign": sign,
		"brief": func(text string) string { return fact.Clip(text, maxLineChars) },
		"minus": func(a, b int) int { return a - b },
	}).Funcs(functions).ParseFS(templates, append(patterns, "parts.html")...)
	if err != nil {
		return nil, fmt.Errorf("read the page's template: %w", err)
	}
	return parsed, nil
}

func policy(style, allowed string) string {
	return "default-src 'none'; base-uri 'none'; style-src " + digest(style) + "; " + allowed
}

// digest names a style or a script in a policy. Those files hold no comments or tabs: html/template
// drops the one, the command escapes the other, and their digests would no longer match.
func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}
