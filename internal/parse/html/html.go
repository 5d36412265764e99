// Package html reads the main text and the links of a web page.
package html

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"mime"
	"net/url"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"graphsync/fact"
	"graphsync/internal/parse/decode"
	"graphsync/internal/parse/prose"
)

// Version changes whenever the same bytes can give another Page.
const Version = "2"

const (
	timeLimit    = 30 * time.Second
	maxLinkBytes = 32 << 20
)

// Page is what a web page says.
type Page struct {
	// Text is the main text, without the site's navigation, header and footer.
	Title, Text string
	// Omitted counts what the page has and Text lacks.
	Omitted fact.Drops
	// Links holds every link and frame of the whole page, in order.
	Links []string
	// Canonical and Refresh are the targets of rel=canonical and of a meta refresh.
	Canonical, Refresh                        string
	NoIndex, NoFollow, HasPassword, HasScript bool
}

// Read parses a page as a server sent it. Links are resolved against base; if
// that is nil they stay relative. A page that declares no encoding is UTF-8, or
// else windows-1252, as in a browser.
func Read(data []byte, contentType string, base *url.URL, hidden bool) (Page, error) {
	_, parameters, _ := mime.ParseMediaType(contentType) // a malformed header declares nothing
	// charset.DetermineEncoding takes UTF-8 for windows-1252 if the first 1,024 bytes are ASCII.
	fallback := "utf-8"
	if !utf8.Valid(data) {
		fallback = "windows-1252"
	}
	encoding := cmp.Or(known(parameters["charset"]), declaredEncoding(data), fallback)
	return read(context.Background(), data, encoding, base, hidden)
}

// ReadFile parses a saved page, or HTML from within another file. The encoding applies
// if the page declares none. With hidden, what the author hid is read too.
func ReadFile(ctx context.Context, data []byte, encoding string, hidden bool) (Page, error) {
	return read(ctx, data, cmp.Or(declaredEncoding(data), encoding), nil, hidden)
}

func read(ctx context.Context, data []byte, encoding string, base *url.URL, hidden bool) (Page, error) {
	source, err := decode.Text(data, encoding)
	invalid, _ := errors.AsType[*decode.InvalidError](err)
	if err != nil && invalid == nil {
		return Page{}, err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, timeLimit, fmt.Errorf("not parsed within %v", timeLimit))
	defer cancel()
	document, err := parseTree(ctx, source)
	if err != nil {
		return Page{}, err
	}
	links := resolverFor(document, base)
	page, err := describe(document, links)
	if err != nil {
		return Page{}, err
	}
	if err := placeStreamed(document); err != nil {
		return Page{}, err
	}
	applyClasses(document)
	if hidden {
		reveal(document)
	}
	nameTabPanels(document)
	if page.Text, page.Omitted, err = mainText(document, links); err != nil {
		return Page{}, err
	}
	// A stray byte in a comment or a footer harms nothing that is kept.
	if invalid != nil && strings.ContainsRune(page.Title+page.Text, utf8.RuneError) {
		return Page{}, fmt.Errorf("line %d is not valid %s: save the page as UTF-8, or declare its encoding with <meta charset>", invalid.Line, invalid.Encoding)
	}
	unknown := 0
	for _, r := range page.Text {
		if r == utf8.RuneError || r >= 0xf020 && r <= 0xf0ff { // the codes of a symbol font that the page does not name
			unknown++
		}
	}
	page.Omitted.Add("unread characters", unknown)
	return page, nil
}

// describe fills in all but the text.
func describe(document *html.Node, links resolver) (Page, error) {
	var page Page
	linked := 0
	for n := range document.Descendants() {
		if n.Type != html.ElementNode || n.Namespace != "" {
			continue
		}
		switch n.DataAtom {
		case atom.Title:
			page.Title = cmp.Or(page.Title, prose.Line(textOf(n)))
		case atom.A, atom.Area, atom.Frame, atom.Iframe:
			if link := links.resolve(cmp.Or(attribute(n, "href"), attribute(n, "src"))); link != "" {
				page.Links = append(page.Links, link)
				if linked += len(link); linked > maxLinkBytes {
					return Page{}, errors.New("more than 32 MiB of links: split the page or exclude it")
				}
			}
		case atom.Link:
			if hasWord(attribute(n, "rel"), "canonical") {
				page.Canonical = cmp.Or(page.Canonical, links.resolve(attribute(n, "href")))
			}
		case atom.Script:
			page.HasScript = true
		case atom.Input:
			page.HasPassword = page.HasPassword || hasWord(attribute(n, "type"), "password")
		case atom.Meta:
			content := attribute(n, "content")
			if hasWord(attribute(n, "http-equiv"), "refresh") && !within(n, atom.Noscript) {
				page.Refresh = cmp.Or(page.Refresh, links.resolve(refreshTarget(content)))
			}
			if hasWord(attribute(n, "name"), "robots", "graph-sync") {
				for rule := range strings.SplitSeq(content, ",") {
					if !strings.Contains(rule, ":") { // "max-image-preview: none" is not "none"
						page.NoIndex = page.NoIndex || hasWord(rule, "noindex", "none")
						page.NoFollow = page.NoFollow || hasWord(rule, "nofollow", "none")
					}
				}
			}
		}
	}
	return page, nil
}

// refreshTarget reads "5; url='next.html'". A bare delay reloads the same page.
func refreshTarget(content string) string {
	target := strings.TrimLeft(content, "0123456789. \t\n;,")
	if name, value, ok := strings.Cut(target, "="); ok && hasWord(name, "url") {
		target = value
	}
	return strings.Trim(target, `'" `)
}

// resolver makes addresses absolute, if it has a base.
type resolver struct{ base *url.URL }

func resolverFor(document *html.Node, base *url.URL) resolver {
	for n := range document.Descendants() {
		if href := attribute(n, "href"); base != nil && n.DataAtom == atom.Base && href != "" {
			if declared, err := base.Parse(strings.TrimSpace(href)); err == nil {
				return resolver{declared}
			}
		}
	}
	return resolver{base}
}

// resolve returns "" for what leads to no document.
func (r resolver) resolve(href string) string {
	href = strings.Map(func(r rune) rune {
		if r < ' ' {
			return -1
		}
		return r
	}, strings.TrimSpace(href))
	target, err := url.Parse(href)
	if err != nil {
		// Browsers take the percent sign of "100%.html" literally.
		target, err = url.Parse(strings.ReplaceAll(href, "%", "%25"))
	}
	switch {
	case href == "" || err != nil || target.Scheme == "javascript" || target.Scheme == "data":
		return ""
	case r.base == nil:
		return href
	}
	resolved := r.base.ResolveReference(target)
	resolved.User = nil // a password in the seed must not spread to the text
	return resolved.String()
}
