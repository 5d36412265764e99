package html

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"graphsync/internal/parse/decode"
)

const (
	// maxDepth is the parser's own limit on open elements.
	maxDepth    = 512
	maxElements = 2_000_000
	// declarationBytes is how far a <meta charset> is looked for. Browsers stop
	// at 1,024, but start again when they meet a later one.
	declarationBytes = 64 << 10
)

var errTooDeep = errors.New("HTML nested more than 512 deep: close its tags or exclude the page")

func parseTree(ctx context.Context, source string) (*html.Node, error) {
	if tooManyElements(ctx, source) {
		return nil, errors.New("more than 2 million HTML elements, counting those left unclosed: split the page or exclude it")
	}
	document, err := html.ParseWithOptions(cancellable{ctx, strings.NewReader(source)}, html.ParseOptionEnableScripting(false))
	if err != nil && strings.Contains(err.Error(), "open stack") {
		return nil, errTooDeep
	}
	if err != nil {
		return nil, fmt.Errorf("read HTML: %w", err)
	}
	return document, nil
}

// tooManyElements bounds the tree before it is built. An unclosed <b> or <font>
// is opened again in each later paragraph, so a small page can give a vast tree.
func tooManyElements(ctx context.Context, source string) bool {
	if strings.Count(source, "<") < maxElements/maxDepth {
		return false
	}
	tokens := html.NewTokenizer(cancellable{ctx, strings.NewReader(source)})
	for elements, unclosed := 0, 0; elements <= maxElements; {
		kind := tokens.Next()
		if kind == html.ErrorToken {
			return false
		}
		if kind == html.TextToken {
			continue
		}
		name, _ := tokens.TagName()
		step := 1
		if kind == html.EndTagToken {
			step = -1
		} else {
			elements += 1 + min(unclosed, maxDepth)
		}
		switch atom.Lookup(name) {
		case atom.B, atom.Big, atom.Code, atom.Em, atom.Font, atom.I, atom.S, atom.Small, atom.Strike, atom.Strong, atom.Tt, atom.U:
			unclosed = max(0, unclosed+step)
		}
	}
	return true
}

type cancellable struct {
	ctx    context.Context
	reader io.Reader
}

func (c cancellable) Read(p []byte) (int, error) {
	if c.ctx.Err() != nil {
		return 0, context.Cause(c.ctx)
	}
	return c.reader.Read(p[:min(len(p), 4096)])
}

// declaredEncoding returns the encoding that a meta element names, if any.
// charset.DetermineEncoding would miss one after the first 1,024 bytes, and does
// not say whether its answer was declared or guessed.
func declaredEncoding(data []byte) string {
	tokens := html.NewTokenizer(bytes.NewReader(data[:min(len(data), declarationBytes)]))
	for tokens.Next() != html.ErrorToken {
		token := tokens.Token()
		if token.DataAtom == atom.Body {
			break
		}
		if token.DataAtom != atom.Meta {
			continue
		}
		meta := &html.Node{Attr: token.Attr}
		label := attribute(meta, "charset")
		if hasWord(attribute(meta, "http-equiv"), "content-type") {
			_, inContent, _ := strings.Cut(strings.ToLower(attribute(meta, "content")), "charset=")
			label = cmp.Or(label, strings.Trim(inContent, `"'; `))
		}
		// A declaration that can be read as ASCII is not in UTF-16.
		if name := known(label); name != "" && !strings.HasPrefix(name, "utf-16") {
			return name
		}
	}
	return ""
}

// known returns the name of an encoding, or "" for a label that names none.
func known(label string) string {
	if name, err := decode.Name(label); label != "" && err == nil {
		return name
	}
	return ""
}

func attribute(n *html.Node, name string) string {
	value, _ := lookupAttribute(n, name)
	return value
}

func hasAttribute(n *html.Node, name string) bool {
	_, has := lookupAttribute(n, name)
	return has
}

func lookupAttribute(n *html.Node, name string) (string, bool) {
	for _, a := range n.Attr {
		if a.Key == name {
			return a.Val, true
		}
	}
	return "", false
}

// hasWord reports whether a list such as a class attribute holds one of the
// lower-case words.
func hasWord(list string, words ...string) bool {
	for word := range strings.FieldsSeq(list) {
		if slices.Contains(words, strings.ToLower(word)) {
			return true
		}
	}
	return false
}

func within(n *html.Node, tags ...atom.Atom) bool {
	for ancestor := range n.Ancestors() {
		if slices.Contains(tags, ancestor.DataAtom) {
			return true
		}
	}
	return false
}

// textOf returns the text under n with its white space as it is, less drawings and form controls.
func textOf(n *html.Node) string {
	var text strings.Builder
	var walk func(*html.Node)
	walk = func(parent *html.Node) {
		for child := range parent.ChildNodes() {
			switch {
			case child.Type == html.TextNode:
				text.WriteString(child.Data)
			case child.DataAtom == atom.Br:
				text.WriteByte('\n')
			case child.DataAtom == atom.Svg || child.DataAtom == atom.Select || child.DataAtom == atom.Textarea || invisible(child):
			case isStruck(child) && child.FirstChild != nil:
				text.WriteString("~~")
				walk(child)
				text.WriteString("~~")
			default:
				if child.DataAtom == atom.Sup {
					text.WriteByte('^')
				}
				walk(child)
				if isBlock(child) && !strings.HasSuffix(text.String(), "\n") {
					text.WriteByte('\n')
				}
			}
		}
	}
	walk(n)
	return text.String()
}

func removeAttribute(n *html.Node, name string) {
	n.Attr = slices.DeleteFunc(n.Attr, func(a html.Attribute) bool { return a.Key == name })
}

func setAttribute(n *html.Node, name, value string) {
	removeAttribute(n, name)
	n.Attr = append(n.Attr, html.Attribute{Key: name, Val: value})
}
