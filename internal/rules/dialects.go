package rules

import (
	"bytes"
	"regexp"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// These parsers read what Obsidian and the site generators add to CommonMark.

// extra is the base of their inline nodes. The tree is walked by type and not rendered, so Kind is never consulted.
type extra struct{ ast.BaseInline }

func (*extra) Kind() ast.NodeKind { return ast.KindString }
func (*extra) Dump([]byte, int)   {}

// wikiLink is [[inner]], or the embedding ![[inner]].
type wikiLink struct {
	extra
	inner string
}

type wikiParser struct{}

func (wikiParser) Trigger() []byte { return []byte("![") }

func (wikiParser) Parse(_ ast.Node, reader text.Reader, _ parser.Context) ast.Node {
	line, _ := reader.PeekLine()
	rest, ok := bytes.CutPrefix(bytes.TrimPrefix(line, []byte("!")), []byte("[["))
	if !ok {
		return nil
	}
	end := bytes.IndexAny(rest, "[]")
	// [[1]](notes.md) is an inline link whose text is in brackets.
	if end <= 0 || !bytes.HasPrefix(rest[end:], []byte("]]")) || bytes.HasPrefix(rest[end:], []byte("]](")) {
		return nil
	}
	reader.Advance(len(line) - len(rest) + end + len("]]"))
	return &wikiLink{inner: string(rest[:end])}
}

// wikiTarget drops the alias and the anchor. In a table the bar is written \|.
func wikiTarget(inner string) string {
	inner, _, _ = strings.Cut(inner, "|")
	inner, _, _ = strings.Cut(inner, "#")
	return strings.TrimSpace(strings.TrimSuffix(inner, `\`))
}

// looseLink is a link that CommonMark takes for text, because its destination has spaces or is a template.
type looseLink struct {
	extra
	destination string
	start, end  int
}

// maxLooseBytes bounds the search for either end of a loose link.
const maxLooseBytes = 500

var spacedDestination = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^\]\(((?:[^()\[\]{}<>"\n]|\([^()\[\]\n]*\))+?)(?: +"[^"\n\]]*")?\)`)
})

type looseParser struct{}

func (looseParser) Trigger() []byte { return []byte("]{") }

func (looseParser) Parse(_ ast.Node, reader text.Reader, _ parser.Context) ast.Node {
	line, at := reader.PeekLine()
	line = line[:min(len(line), maxLooseBytes)]
	n, before := &looseLink{start: at.Start}, reader.Source()[max(0, at.Start-maxLooseBytes):at.Start]
	if line[0] == '{' {
		if !bytes.HasPrefix(line, []byte("{{")) && !bytes.HasPrefix(line, []byte("{%")) {
			return nil
		}
		n.destination = string(linkTemplate().Find(line))
		n.end = at.Start + len(n.destination)
	} else if bytes.HasPrefix(line, []byte("](")) {
		match, open := spacedDestination().FindSubmatch(line), bytes.LastIndexAny(before, "[]")
		if match == nil || open < 0 || before[open] == ']' || open > 0 && (before[open-1] == '\\' || before[open-1] == '!') {
			return nil
		}
		n.destination, n.start, n.end = string(bytes.TrimSpace(match[1])), at.Start-len(before)+open, at.Start+len(match[0])
	}
	if n.destination == "" {
		return nil
	}
	reader.Advance(n.end - at.Start)
	return n
}

// inlineTag is Obsidian's #name.
type inlineTag struct {
	extra
	name string
}

type tagParser struct{}

func (tagParser) Trigger() []byte { return []byte("#") }

// Parse leaves out what only looks like a tag: an issue's number, a colour, the id in { #id }, and a heading that lacks its space.
func (tagParser) Parse(_ ast.Node, reader text.Reader, _ parser.Context) ast.Node {
	line, at := reader.PeekLine()
	before := reader.Source()[:at.Start]
	if previous, _ := utf8.DecodeLastRune(before); len(before) > 0 && !unicode.IsSpace(previous) {
		return nil
	}
	rest := line[1:]
	if end := bytes.IndexFunc(rest, func(r rune) bool { return notInName(r) && r != '-' && r != '/' }); end >= 0 {
		rest = rest[:end]
	}
	name := strings.TrimRight(string(rest), "-/")
	first, _ := utf8.DecodeRuneInString(name)
	next, _ := utf8.DecodeRune(bytes.TrimPrefix(line[1+len(rest):], []byte(" ")))
	isColour := strings.Trim(name, "0123456789abcdefABCDEF") == "" && (len(name) == 3 || len(name) == 4 || len(name) == 6 || len(name) == 8)
	isHeading := (len(before) == 0 || before[len(before)-1] == '\n') && unicode.IsUpper(first) && unicode.IsLetter(next)
	if !unicode.IsLetter(first) || isColour || isHeading || bytes.HasSuffix(before, []byte("{ ")) || bytes.HasSuffix(before, []byte("{: ")) {
		return nil
	}
	reader.Advance(1 + len(name))
	return &inlineTag{name: name}
}

// admonitionParser reads the indented body of MkDocs's "!!! note", "??? note" and === "Tab" as text, and not as code.
type admonitionParser struct{}

var admonitionStart = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^ {0,3}(?:(?:!!!|\?\?\?\+?) *\w|===[+!]* +")`) })

func (admonitionParser) Trigger() []byte { return []byte("!?=") }

func (admonitionParser) Open(_ ast.Node, reader text.Reader, _ parser.Context) (ast.Node, parser.State) {
	line, _ := reader.PeekLine()
	if !admonitionStart().Match(line) {
		return nil, parser.NoChildren
	}
	// The rest of the line becomes the first paragraph, so that a link in the title is read too.
	reader.Advance(bytes.IndexAny(line, "!?=") + len("!!!"))
	return ast.NewBlockquote(), parser.HasChildren
}

func (admonitionParser) Continue(_ ast.Node, reader text.Reader, _ parser.Context) parser.State {
	const indent = 4
	line, _ := reader.PeekLine()
	if util.IsBlank(line) {
		return parser.Continue | parser.HasChildren
	}
	at, padding := util.IndentPosition(line, reader.LineOffset(), indent)
	if at < 0 {
		return parser.Close
	}
	reader.AdvanceAndSetPadding(at, padding)
	return parser.Continue | parser.HasChildren
}

func (admonitionParser) Close(ast.Node, text.Reader, parser.Context) {}
func (admonitionParser) CanInterruptParagraph() bool                 { return true }
func (admonitionParser) CanAcceptIndentedLine() bool                 { return false }
