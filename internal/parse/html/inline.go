package html

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"graphsync/internal/parse/prose"
)

const (
	// maxSpans is how many marks are written within each other. Each one copies its text.
	maxSpans = 8
	// maxJoined is the longest marked text that is joined to the next one with the same mark.
	maxJoined = 1000
)

// span is a marked part of the paragraph that is being written.
type span struct {
	mark   mark
	start  int
	target string // of a link
	// text and end are set once the span is closed.
	text string
	end  int
}

// marked writes what content adds to the text with a mark around it.
func (r *renderer) marked(s span, n *html.Node, content func()) {
	repeats := func(open span) bool { return open.mark == s.mark && s.mark != raised && s.mark != lowered }
	if s.mark == unmarked || len(r.spans) == maxSpans || slices.ContainsFunc(r.spans, repeats) {
		content()
		return
	}
	s.start = len(r.line)
	// Editors cut one raised or struck text into several elements.
	if last := r.closed; s.mark != linked && last.mark == s.mark && last.end == len(r.line) && len(last.text) < maxJoined &&
		(len(r.spans) == 0 || r.spans[len(r.spans)-1].start <= last.start) {
		r.line, s.start = append(r.line[:last.start], last.text...), last.start
	}
	r.spans, r.closed = append(r.spans, s), span{}
	content()
	r.close(r.spans[len(r.spans)-1], textAfter(n))
	r.spans = r.spans[:len(r.spans)-1]
}

func (r *renderer) close(s span, after string) {
	s.start = min(s.start, len(r.line))
	s.text = string(r.line[s.start:])
	text := s.text
	switch {
	case s.mark == linked:
		text = prose.Link(text, s.target)
	case s.mark == struck:
		text = prose.Struck(text)
	case s.mark == lowered:
		text = prose.Lowered(text, after)
	case !strings.HasPrefix(text, "["): // brackets already set a reference apart
		text = prose.Raised(string(r.line[max(0, s.start-utf8.UTFMax):s.start]), text, after)
	}
	r.line = append(r.line[:s.start], text...)
	s.end = len(r.line)
	r.closed = s
}

// textAfter returns the start of the text that follows an element on its line, if that is near.
func textAfter(n *html.Node) string {
	for range 16 {
		if isBlock(n) || n.Parent == nil {
			break
		}
		if n.NextSibling == nil {
			n = n.Parent
			continue
		}
		for n = n.NextSibling; n.FirstChild != nil && !isBlock(n); {
			n = n.FirstChild
		}
		if n.Type == html.TextNode {
			return n.Data[:min(len(n.Data), utf8.UTFMax)]
		}
		if n.DataAtom == atom.Br {
			break
		}
	}
	return ""
}

// fraction writes a raised number, a slash and a lowered number as "1/2", apart from
// any whole number before it. It returns the last node that it has written, or nil.
func (r *renderer) fraction(above *html.Node) *html.Node {
	slash := above.NextSibling
	if slash == nil || slash.NextSibling == nil || shift(above) != raised || shift(slash.NextSibling) != lowered {
		return nil
	}
	bar := slash.Data
	if slash.FirstChild != nil {
		bar = slash.FirstChild.Data
	}
	if !hasWord(bar, "/", "⁄", "∕") || len(bar) > 8 {
		return nil
	}
	if last, _ := utf8.DecodeLastRune(r.line); unicode.IsDigit(last) {
		r.text(" ")
	}
	r.text(operand(textOf(above)) + "/" + operand(textOf(slash.NextSibling)))
	return slash.NextSibling
}

func (r *renderer) anchor(n *html.Node) {
	href := strings.TrimSpace(attribute(n, "href"))
	switch target := r.links.resolve(href); {
	case !strings.HasPrefix(href, "#") && target != "":
		r.marked(span{mark: linked, target: target}, n, func() { r.children(n) })
	case !strings.HasPrefix(href, "#"), !hasWord(textOf(n), "¶", "🔗") && prose.Line(textOf(n)) != "#":
		r.children(n) // a jump within the page says nothing, and a permalink's sign is not text
	}
}

// text adds to the paragraph, with white space collapsed. A soft hyphen is no part of its word.
func (r *renderer) text(text string) {
	for _, c := range text {
		switch last := len(r.line) - 1; {
		case c == '\u00ad' || c == '\ufeff':
		case !unicode.IsSpace(c):
			r.line = utf8.AppendRune(r.line, c)
		case last >= 0 && r.line[last] != ' ' && r.line[last] != '\n':
			r.line = append(r.line, ' ')
		}
	}
}

// drawing returns the words of an SVG picture: its titles, descriptions and labels.
func drawing(svg *html.Node) string {
	var words []string
	for _, n := range outermost(svg, func(n *html.Node) bool {
		return hasWord(n.Data, "title", "desc", "text", "foreignobject", "defs", "symbol")
	}) {
		if text := textOf(n); !hasWord(n.Data, "defs", "symbol") && !strings.HasPrefix(text, "Created with ") {
			words = append(words, text)
		}
	}
	return prose.Line(strings.Join(words, " "))
}
