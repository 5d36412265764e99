package html

import (
	"errors"
	"strconv"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"graphsync/fact"
)

// count notes what the content under parent has, and its text lacks.
func (r *renderer) count(parent *html.Node, omitted *fact.Drops) {
	for n := range parent.ChildNodes() {
		switch {
		case n.Type != html.ElementNode || r.isChrome(n):
		case isHidden(n) && !isFurniture(n):
			if strings.TrimSpace(textOf(n)) != "" {
				omitted.Add("hidden elements", 1)
			}
		case isHidden(n) || attribute(n, "aria-hidden") == "true" && !isBlock(n):
		case unreadKind(n) != "":
			omitted.Add(unreadKind(n), 1)
		case !isFurniture(n) && !isEquation(n) && n.DataAtom != atom.Svg:
			r.count(n, omitted)
		}
	}
}

func unreadKind(n *html.Node) string {
	width, err := strconv.Atoi(strings.TrimSuffix(attribute(n, "width"), "px"))
	isIcon := err == nil && width <= 48
	switch n.DataAtom {
	case atom.Iframe, atom.Frame:
		return "unread frames"
	case atom.Object, atom.Embed, atom.Applet:
		return "unread embedded objects"
	case atom.Audio, atom.Video:
		return "unread recordings"
	case atom.Canvas:
		return "unread pictures"
	case atom.Img:
		// An empty alt is how an author says that a picture only decorates.
		if !hasAttribute(n, "alt") && !isIcon {
			return "unread pictures"
		}
	case atom.Svg:
		if (err == nil && !isIcon || within(n, atom.Figure)) && drawing(n) == "" {
			return "unread pictures"
		}
	}
	if isEquation(n) {
		if _, read := equation(n); !read {
			return "unread equations"
		}
	}
	return ""
}

// Content returns the text of a saved page. It refuses a page that only points
// to its content, which would otherwise pass for one that was emptied.
func (p Page) Content() (fact.Text, error) {
	// maxNotice is the length of a text that may only say where a page has moved.
	const maxNotice = 300
	words := strings.ToLower(strings.Trim(p.Text, ".… "))
	switch {
	case p.Refresh != "" && len(p.Text) < maxNotice:
		return fact.Text{}, errors.New("the page only redirects to another: save that page in its place, or exclude it")
	case words == "" && p.Omitted["unread frames"]+p.Omitted["unread embedded objects"] > 0:
		return fact.Text{}, errors.New("the page only frames other files: add those to the source, and exclude it")
	case p.HasScript && (words == "" || words == "loading"):
		return fact.Text{}, errors.New("the page has no text until its scripts run: save it from a browser as a complete page, or exclude it")
	}
	return fact.Text{Title: p.Title, Pages: []fact.Page{{Text: p.Text}}, Omitted: p.Omitted}, nil
}
