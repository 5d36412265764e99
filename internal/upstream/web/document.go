package web

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"maps"
	"mime"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"

	"graphsync/fact"
	"graphsync/internal/parse/decode"
	"graphsync/internal/parse/html"
	"graphsync/internal/upstream"
)

var errTooLarge = fmt.Errorf("it is larger than %d MiB; split it or exclude it", fact.MaxFileBytes>>20)

// document is an answer of 200, read.
type document struct {
	record
	data []byte
	// The rest is set for a page.
	links   []link // those that lead into the scope
	words   string // the text less its links' targets
	refresh *url.URL
	script  bool
}

func (d document) isPage() bool { return d.Gist != "" }

// formatOf tells a format by the media type, and by the name where that is vague.
func formatOf(name string, header http.Header) (fact.Format, bool) {
	const office = "application/vnd.openxmlformats-officedocument."
	media, _, _ := mime.ParseMediaType(header.Get("Content-Type"))
	if format, ok := map[string]fact.Format{
		"text/html": fact.HTML, "application/xhtml+xml": fact.HTML, "application/pdf": fact.PDF,
		"text/markdown": fact.Markdown, "text/csv": fact.CSV, "text/tab-separated-values": fact.CSV,
		office + "wordprocessingml.document":   fact.DOCX,
		office + "presentationml.presentation": fact.PPTX,
		office + "spreadsheetml.sheet":         fact.XLSX,
	}[media]; ok {
		return format, true
	}
	_, disposition, _ := mime.ParseMediaType(header.Get("Content-Disposition"))
	file := cmp.Or(disposition["filename"], fileOf(name))
	if path.Ext(file) != "" {
		return upstream.FormatOf(file)
	}
	format, ok := map[string]fact.Format{"text/plain": fact.Plain, "": fact.HTML}[media]
	return format, ok
}

// isFile reports whether a path names a document other than a page.
func isFile(name string) bool {
	format, ok := upstream.FormatOf(fileOf(name))
	return ok && format != fact.HTML
}

// isAsset reports whether a path is so plainly no document that it is not asked for.
func isAsset(name string) bool {
	const assets = " .7z .avi .avif .bmp .bz2 .css .deb .dmg .doc .eps .epub .exe .gif .gz .ico .ics .iso .jar .jpeg .jpg" +
		" .m4a .mov .mp3 .mp4 .msi .odp .ods .odt .ogg .png .ppt .rar .rpm .rtf .svg .tar .tgz .tif .tiff .ttf .wav .webm" +
		" .webp .whl .woff .woff2 .xls .xz .zip "
	extension := strings.ToLower(path.Ext(fileOf(name)))
	return extension != "" && strings.Contains(assets, " "+extension+" ")
}

func readableAs(name string) func(http.Header) bool {
	return func(header http.Header) bool {
		_, ok := formatOf(name, header)
		return ok
	}
}

// interpret reads an answer of 200. A file that is too large is a document with
// no stamp, so that Read refuses it by name.
func (s *Site) interpret(ctx context.Context, name string, a answer) (document, error) {
	var d document
	var err error
	format, ok := formatOf(name, a.header)
	switch {
	case !ok:
		d.Skip = upstream.SkipKind(fileOf(name))
	case format == fact.HTML && a.oversize:
		return d, errTooLarge
	case a.oversize:
		d.Format = format
		return d, nil
	case format == fact.HTML:
		d, err = s.readPage(ctx, name, a)
	case format == fact.Markdown, format == fact.Plain, format == fact.CSV:
		d.Format = format
		d.data, err = toUTF8(a)
	default:
		d.Format, d.data = format, a.body
	}
	if err == nil && len(d.data) > fact.MaxFileBytes {
		err = errTooLarge
	}
	if ok {
		d.Stamp = fact.Digest(d.data)
	}
	d.ETag, d.Modified = a.header.Get("ETag"), a.header.Get("Last-Modified")
	// A time in whole seconds cannot tell this version from another in the same second.
	if d.Modified == a.header.Get("Date") {
		d.Modified = ""
	}
	// No record keeps a signature, so a 304 would leave the page's links unusable.
	if slices.ContainsFunc(d.links, func(l link) bool { return l.signed }) {
		d.ETag, d.Modified = "", ""
	}
	return d, err
}

func toUTF8(a answer) ([]byte, error) {
	_, parameters, _ := mime.ParseMediaType(a.header.Get("Content-Type"))
	encoding, err := decode.Name(parameters["charset"])
	if err != nil {
		return nil, fmt.Errorf("its charset %.40q is unknown; mend the site's Content-Type", parameters["charset"])
	}
	if encoding == "utf-8" {
		return a.body, nil // the parser names a bad byte, where decoding would hide it
	}
	return decode.ToUTF8(a.body, encoding)
}

func (s *Site) readPage(ctx context.Context, name string, a answer) (document, error) {
	page, err := parse(ctx, a, s.hidden)
	if err != nil {
		return document{}, err
	}
	text := page.Text
	if page.Title != "" && !hasTitle(text) {
		text = strings.TrimRight("# "+page.Title+"\n\n"+text, "\n") + "\n"
	}
	text = unsignText(text, page.Links)
	d := document{data: []byte(text), words: withoutTargets(text)}
	d.Format, d.Password, d.Omitted = fact.Markdown, page.HasPassword, fact.OmittedOf(page.Omitted)
	d.Gist, d.Size, d.Body = fact.Fingerprint(d.words)[:16], len(d.words), fact.Digest(a.body)[:16]
	d.script = d.Size < little && bytes.Contains(bytes.ToLower(a.body), []byte("<script"))
	if page.NoIndex || robotsTag(a.header, "noindex") {
		d.Format, d.Skip = "", "noindex page"
	}
	// The engine recognises its output in any source, but it gets only a page's text.
	if upstream.IsOwnOutput(a.body) {
		d.Format, d.Skip = "", upstream.OwnOutput
	}
	if u, err := url.Parse(page.Refresh); err == nil && page.Refresh != "" && d.Size < little && u.String() != a.url.String() {
		d.refresh = u
	}
	if u, err := url.Parse(page.Canonical); err == nil {
		if other, ok := s.scope.pathOf(u); ok && other != name {
			d.Canonical = other
		}
	}
	if !page.NoFollow && !robotsTag(a.header, "nofollow") {
		d.Links, d.Outside, d.links = s.sortLinks(name, append(page.Links, page.Canonical))
	}
	return d, nil
}

// parse returns at once when ctx ends; the parser has a time limit of its own.
func parse(ctx context.Context, a answer, hidden bool) (html.Page, error) {
	var page html.Page
	done := make(chan error, 1)
	go func() {
		defer func() {
			if fault := recover(); fault != nil {
				done <- fmt.Errorf("the HTML parser crashed (%v); exclude the page", fault)
			}
		}()
		var err error
		page, err = html.Read(a.body, a.header.Get("Content-Type"), a.url, hidden)
		done <- err
	}()
	select {
	case err := <-done:
		return page, err
	case <-ctx.Done():
		return html.Page{}, ctx.Err()
	}
}

func (s *Site) sortLinks(name string, links []string) (inside, outside []string, written []link) {
	in, out := map[string]bool{}, map[string]bool{}
	for _, address := range links {
		u, err := url.Parse(address)
		if err != nil || !s.scope.owns(u) {
			continue
		}
		if to, ok := s.scope.linkTo(u); ok {
			in[to.path], written = true, append(written, to)
		} else if isFile(u.Path) {
			out[u.EscapedPath()] = true
		}
	}
	delete(in, name)
	return slices.Sorted(maps.Keys(in)), slices.Sorted(maps.Keys(out)), written
}

// hasTitle looks for a first-level heading before any code, where # starts a comment.
func hasTitle(text string) bool {
	prose, _, _ := strings.Cut(text, "```")
	return strings.Contains("\n"+prose, "\n# ")
}

func withoutTargets(text string) string {
	var out strings.Builder
	for text != "" {
		label, rest, _ := strings.Cut(text, "](")
		out.WriteString(label)
		var closed bool
		if _, text, closed = strings.Cut(rest, ")"); !closed {
			out.WriteString(rest)
		}
	}
	return out.String()
}

// robotsTag reports whether X-Robots-Tag gives a directive to us or to everyone.
func robotsTag(header http.Header, directive string) bool {
	for _, value := range header.Values("X-Robots-Tag") {
		for rule := range strings.SplitSeq(strings.TrimPrefix(strings.ToLower(value), "graph-sync:"), ",") {
			rule = strings.TrimSpace(rule)
			if rule == directive || rule == "none" {
				return true
			}
			if name, _, ok := strings.Cut(rule, ":"); ok && !strings.HasPrefix(name, "max-") {
				break // the rest is for the crawler named
			}
		}
	}
	return false
}
