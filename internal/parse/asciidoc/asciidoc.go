// Package asciidoc turns AsciiDoc into Markdown-like text that keeps the file's lines.
// Markup that it does not know stays as it is written.
package asciidoc

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"strings"
	"sync"

	"graphsync/fact"
	"graphsync/internal/parse/lined"
	"graphsync/internal/parse/prose"
)

var errTooLarge = errors.New("more than 16 MiB with its attributes filled in: split the file or exclude it")

// line is a line of the file, with no spaces at its end.
type line struct {
	number int
	text   string
}

type reader struct {
	syntax *syntax
	hidden bool

	// rest is what is yet to be read, and number is the count of lines before it.
	rest   string
	number int
	// peeked is a line that was put back.
	peeked *line
	// skipping is the depth of conditionals within the one that failed, itself included.
	skipping   int
	attributes map[string]string
	// room is how many bytes attributes may still add.
	room int

	// block holds the attribute lists above the next block.
	block blockAttributes
	// open holds the delimiters of the blocks that enclose the line.
	open map[string]bool
	// inParagraph says that the last line was text, which the next one continues.
	inParagraph bool
	// lead goes before the next line of text, as NOTE: does.
	lead string

	out     lined.Builder
	title   string
	omitted fact.Drops
	err     error
}

// Read takes decoded text with LF line ends. With hidden, it reads comments too, and both sides of each conditional.
func Read(ctx context.Context, text string, hidden bool) (fact.Text, error) {
	if len(text) > 2*fact.MaxTextBytes {
		return fact.Text{}, prose.ErrTooLong
	}
	r := reader{syntax: grammar(), hidden: hidden, rest: text, open: map[string]bool{}, attributes: builtIn(), room: 2*fact.MaxTextBytes - len(text)}
	for l, ok := r.next(); ok; l, ok = r.next() {
		if r.line(l); len(r.out.String()) > fact.MaxTextBytes {
			r.err = prose.ErrTooLong
		}
		if err := cmp.Or(r.err, ctx.Err()); err != nil {
			return fact.Text{}, err
		}
	}
	return fact.Text{Title: r.title, Pages: []fact.Page{r.out.Page()}, Omitted: r.omitted}, r.err
}

// write adds a line of output.
func (r *reader) write(number int, text string) { r.out.Write(number, text+"\n") }

// blank ends the paragraph.
func (r *reader) blank(number int) {
	if text := r.out.String(); text != "" && !strings.HasSuffix(text, "\n\n") {
		r.write(number, "")
	}
	r.inParagraph = false
}

type syntax struct {
	conditional, comparison, include, entry, reference                  *regexp.Regexp
	heading, attributeList, attribute, item, term, media, cell, columns *regexp.Regexp
	literal, struck, marked, raised, lowered, link, macro, xref, anchor *regexp.Regexp
	entity, held                                                        *regexp.Regexp
}

var grammar = sync.OnceValue(func() *syntax {
	compile := regexp.MustCompile
	return &syntax{
		conditional: compile(`^(ifdef|ifndef|ifeval|endif)::([^\s\[]*)\[(.*)\]$`),
		comparison:  compile(`^(.+?) *([=!<>]=|[<>]) *(.+)$`),
		include:     compile(`^include::[^\[]+\[.*\]$`),
		entry:       compile(`^:(!?)([\pL\d_][\pL\d_-]*)(!?):(?:\s+(.*))?$`),
		reference:   compile(`\\?\{[\pL\d_][\pL\d_-]*\}`),

		heading:       compile(`^(={1,6}|#{1,6})\s+(\S.*?)(?:\s+=+)?$`),
		attributeList: compile(`^\[(?:\[[^\[\]]*\]|[\pL\d_.#%{,"'][^\]]*|)\]$`),
		attribute:     compile(`\s*(?:([\w-]+)\s*=\s*)?(?:"([^"]*)"|'([^']*)'|([^,]*))\s*(?:,|$)`),
		item:          compile(`^\s*(-|\*{1,5}|\.{1,5}|\d+\.|<\d+>)\s+(?:(\[[ x*]\])\s+)?(\S.*)$`),
		term:          compile(`^\s*(\S.*?)(?::{2,4}|;;)(\s.*)?$`),
		media:         compile(`^(image|video|audio|toc)::([^\[]*)\[(.*)\]$`),
		cell:          compile(`^(?:(\d+)?(?:\.(\d+))?([*+]))?[<^>]?(?:\.[<^>])?([adehlmsv])?$`),
		columns:       compile(`^\s*(\d+)\*`),

		literal: compile("`\\+[^`]+\\+`|\\+\\+\\+[^+]+\\+\\+\\+|\\B\\+[^\\s+](?:[^+]*[^\\s+])?\\+\\B|\\b(?:pass|stem|latexmath|asciimath):[a-z,]*\\[[^\\[\\]]*\\]|`[^`]+`"),
		struck:  compile(`\[[^\[\]]*\b(?:line-through|strike|del)\b[^\[\]]*\](?:##([^#]+)##|#([^#]+)#|\*([^*]+)\*|_([^_]+)_)`),
		marked:  compile(`\[[\w.# -]+\]##?([^#]+)##?`),
		raised:  compile(`\^[^\s^]+\^`),
		lowered: compile(`~+[^\s~]+~+`),
		link:    compile(`\b(?:link:|xref:|(https?://|mailto:))([^\s\[\]]+)\[([^\[\]]*)\]|\bhttps?://[^\s\[\]]+`),
		macro:   compile(`(footnote|image|kbd|btn|menu|anchor|indexterm):([^\s:\[\]][^\s\[\]]*|)\[([^\[\]]*)\]`),
		xref:    compile(`<<([\pL\d_#./][^<>,]*)(?:,\s*([^<>]*))?>>`),
		anchor:  compile(`\[\[[\pL_][\w:.-]*(?:,[^\[\]]*)?\]\]|\(\(\([^()]+\)\)\)`),
		entity:  compile(`&#?\w+;`),
		held:    compile("\x00\\d+\x00"),
	}
})
