package rules

import (
	"bytes"
	"slices"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// goldmark takes quadratic time on deep nesting, on very long paragraphs and on
// markup that never closes: 128 kB can cost many seconds. These limits count
// work and not time, so that a document always gives the same facts.
const (
	maxNesting        = 64
	maxParagraphLines = 512
	maxFutileBytes    = 1 << 27
)

// boundedParser leaves emphasis out, which has no bearing on links.
func boundedParser(extra ...util.PrioritizedValue) parser.Parser {
	blocks := parser.DefaultBlockParsers()
	for i, block := range blocks {
		if p, ok := block.Value.(parser.BlockParser); ok && (p == parser.NewBlockquoteParser() || p == parser.NewListParser()) {
			blocks[i].Value = shallow{p}
		}
	}
	blocks = append(blocks, util.Prioritized(shallow{admonitionParser{}}, 100))
	return parser.NewParser(
		parser.WithBlockParsers(blocks...),
		parser.WithInlineParsers(extra...),
		parser.WithInlineParsers(
			util.Prioritized(metered{parser.NewCodeSpanParser()}, 100),
			util.Prioritized(metered{parser.NewLinkParser()}, 200),
			util.Prioritized(metered{parser.NewAutoLinkParser()}, 300),
			util.Prioritized(metered{parser.NewRawHTMLParser()}, 400)),
		parser.WithParagraphTransformers(util.Prioritized(shortParagraphs{}, 100)),
	)
}

// shallow leaves what is nested too deeply as text.
type shallow struct{ parser.BlockParser }

func (s shallow) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	depth := 0
	for n := parent; n != nil; n = n.Parent() {
		depth++
	}
	if depth > maxNesting {
		return nil, parser.NoChildren
	}
	return s.BlockParser.Open(parent, reader, pc)
}

// shortParagraphs divides a paragraph, such as a long table, and then takes the
// link definitions out of each part.
type shortParagraphs struct{}

func (shortParagraphs) Transform(node *ast.Paragraph, reader text.Reader, pc parser.Context) {
	if lines := node.Lines(); lines.Len() > maxParagraphLines {
		tail := (lines.Len() - 1) / maxParagraphLines * maxParagraphLines
		for chunk := range slices.Chunk(lines.Sliced(0, tail), maxParagraphLines) {
			part := ast.NewParagraph()
			part.Lines().AppendAll(chunk)
			node.Parent().InsertBefore(node.Parent(), node, part)
			parser.LinkReferenceParagraphTransformer.Transform(part, reader, pc)
		}
		lines.SetSliced(tail, lines.Len())
	}
	parser.LinkReferenceParagraphTransformer.Transform(node, reader, pc)
}

// meter counts the bytes searched in vain for the end of some markup.
type meter struct {
	parser.Context
	futile int
}

func (m *meter) exhausted() bool { return m.futile > maxFutileBytes }

type metered struct{ parser.InlineParser }

func (m metered) Parse(parent ast.Node, reader text.Reader, pc parser.Context) ast.Node {
	work, ok := pc.(*meter)
	if !ok || work.exhausted() {
		return nil
	}
	line, at := reader.PeekLine()
	node := m.InlineParser.Parse(parent, reader, pc)
	if _, literal := node.(*ast.Text); node == nil || literal {
		if lines := parent.Lines(); line[0] == '`' || line[0] == '<' || bytes.HasPrefix(line, []byte("](")) {
			work.futile += lines.At(lines.Len()-1).Stop - at.Start
		}
	}
	return node
}

func (m metered) CloseBlock(parent ast.Node, reader text.Reader, pc parser.Context) {
	if closer, ok := m.InlineParser.(parser.CloseBlocker); ok {
		closer.CloseBlock(parent, reader, pc)
	}
}
