package html

import (
	"slices"
	"strings"
	"sync"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"graphsync/fact"
	"graphsync/internal/parse/prose"
)

// mainText goes by what the markup says each part is. Scoring parts by their
// density of links, as reader views do, would discard an index page.
func mainText(document *html.Node, links resolver) (string, fact.Drops, error) {
	roots := outermost(document, func(n *html.Node) bool {
		return n.DataAtom == atom.Main || hasWord(attribute(n, "role"), "main")
	})
	page := &shared{links: links, labels: map[*html.Node]string{}}
	page.references = sync.OnceValue(func() references {
		refs := references{}
		refs.collect(document)
		return refs
	})
	r := render(roots, renderer{shared: page, inMain: true})
	if !r.hasBody {
		// A table of contents can be all that a page has to say.
		r = render(roots, renderer{shared: page, inMain: true, keepNav: true})
	}
	if !r.hasBody && !r.hasH1 {
		roots = []*html.Node{document}
		r = render(roots, renderer{shared: page})
	}
	var text prose.Writer
	if !r.hasH1 {
		text.Heading(1, strayHeading(document))
	}
	text.Paragraph(r.out.Take())
	if r.out.Err() != nil || r.overflow {
		return "", nil, prose.ErrTooLong
	}
	var omitted fact.Drops
	for _, root := range roots {
		r.count(root, &omitted)
	}
	return text.Take(), omitted, text.Err()
}

// strayHeading finds the H1 of a page that puts it outside the main text.
func strayHeading(document *html.Node) string {
	for _, h1 := range outermost(document, func(n *html.Node) bool { return n.DataAtom == atom.H1 }) {
		if text := prose.Line(textOf(h1)); text != "" && !within(h1, atom.Nav, atom.Footer, atom.Aside) {
			return text
		}
	}
	return ""
}

// outermost returns the visible elements that match, without looking inside them.
func outermost(parent *html.Node, matches func(*html.Node) bool) []*html.Node {
	var found []*html.Node
	for n := range parent.ChildNodes() {
		switch {
		case n.Type != html.ElementNode || invisible(n):
		case matches(n):
			found = append(found, n)
		default:
			found = append(found, outermost(n, matches)...)
		}
	}
	return found
}

// isCallout reports whether an aside is a note or a warning within the text, and no sidebar.
func isCallout(aside *html.Node) bool {
	names := strings.ReplaceAll(attribute(aside, "class")+" "+attribute(aside, "role"), "-", " ")
	if hasWord(names, "admonition", "callout", "alert", "warning", "caution", "danger", "important", "note", "tip", "footnote") {
		return true
	}
	before := aside.PrevSibling
	for before != nil && before.Type != html.ElementNode {
		before = before.PrevSibling
	}
	isList := func(n *html.Node) bool {
		return slices.Contains([]atom.Atom{atom.Ul, atom.Ol, atom.Nav, atom.Aside}, n.DataAtom)
	}
	return before != nil && (before.DataAtom == atom.P || headingLevel(before) > 0) && len(outermost(aside, isList)) == 0
}

// isChrome reports whether an element belongs to the site rather than the page.
func (r *renderer) isChrome(n *html.Node) bool {
	role := attribute(n, "role")
	if n.DataAtom == atom.Nav || hasWord(role, "navigation") {
		return !r.keepNav
	}
	if n.DataAtom == atom.Search || hasWord(role, "banner", "contentinfo", "search", "dialog", "alertdialog", "menu", "menubar", "timer") {
		return true
	}
	inArticle := func() bool { return within(n, atom.Article, atom.Section, atom.Blockquote, atom.Figure, atom.Li) }
	names := ""
	switch n.DataAtom {
	case atom.Header, atom.Footer, atom.Aside:
		names = n.Data
	case atom.Div, atom.Ul, atom.Ol, atom.P, atom.Span, atom.Table, atom.Td, atom.A:
		// The id of a section is made from its heading, which may be "Navigation".
		if names = attribute(n, "class"); !hasWord(names, "section") && n.DataAtom != atom.A && n.DataAtom != atom.Span {
			names += " " + attribute(n, "id")
		}
		names = strings.ReplaceAll(names, "_", "-")
	}
	switch {
	case hasWord(names, "site-header", "site-footer", "site-nav", "navbar", "breadcrumb", "breadcrumbs", "skip-link",
		"cookie-banner", "cookie-notice", "cookie-consent", "navheader", "navfooter", "sphinxsidebar"):
		return true
	case hasWord(names, "footer", "page-footer"):
		return !inArticle()
	case hasWord(role, "complementary"), hasWord(names, "header", "masthead", "aside", "sidebar", "nav", "navigation", "menu", "main-nav", "main-menu", "topnav"):
		return !r.inMain && !inArticle() && (n.DataAtom != atom.Aside || !isCallout(n))
	}
	return false
}

func isBlock(n *html.Node) bool {
	switch n.DataAtom {
	case atom.Address, atom.Article, atom.Aside, atom.Blockquote, atom.Body, atom.Caption, atom.Center, atom.Dd, atom.Details,
		atom.Div, atom.Dl, atom.Dt, atom.Fieldset, atom.Figcaption, atom.Figure, atom.Footer, atom.Form, atom.Header, atom.Hgroup,
		atom.Hr, atom.Legend, atom.Li, atom.Main, atom.Menu, atom.Nav, atom.Ol, atom.P, atom.Pre, atom.Section, atom.Summary,
		atom.Table, atom.Td, atom.Th, atom.Tr, atom.Ul:
		return true
	}
	return headingLevel(n) > 0
}

func headingLevel(n *html.Node) int {
	switch n.DataAtom {
	case atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6:
		return int(n.Data[1] - '0')
	}
	return 0
}
