package markdown

import (
	"fmt"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
)

// maxDepth bounds the nesting of lists and quotations, which costs goldmark quadratic time.
const maxDepth = 200

// block is a paragraph, a heading, or a block of code or HTML.
type block struct {
	start, end int
	code, html bool
}

// blocks returns the blocks that follow an offset, in order.
func blocks(source string, from int) ([]block, error) {
	if err := checkNesting(source); err != nil {
		return nil, err
	}
	// With no inline parser and no transformer, a paragraph keeps its link definitions.
	root := parser.NewParser(parser.WithBlockParsers(parser.DefaultBlockParsers()...)).Parse(text.NewReader([]byte(source[from:])))
	var all []block
	err := ast.Walk(root, func(n ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering || n.Type() != ast.TypeBlock || n.Lines().Len() == 0 {
			return ast.WalkContinue, nil
		}
		lines := n.Lines()
		b := block{start: from + lines.At(0).Start, end: from + lines.At(lines.Len()-1).Stop}
		switch n := n.(type) {
		case *ast.CodeBlock, *ast.FencedCodeBlock:
			b.code = true
		case *ast.HTMLBlock:
			if b.html = true; n.HasClosure() {
				b.end = from + n.ClosureLine.Stop
			}
		}
		all = append(all, b)
		return ast.WalkSkipChildren, nil
	})
	return all, err
}

func checkNesting(source string) error {
	number := 0
	for line := range strings.Lines(source) {
		number++
		rest := strings.TrimLeft(line, " \t>-+*0123456789.)")
		prefix := line[:len(line)-len(rest)]
		depth := strings.Count(prefix, ">")
		for _, marker := range []string{"- ", "+ ", "* ", ". ", ") ", "\t"} {
			depth += strings.Count(prefix, marker)
		}
		if depth > maxDepth {
			return fmt.Errorf("line %d nests lists or quotations more than %d deep: flatten it, or read the file as text under formats", number, maxDepth)
		}
	}
	return nil
}
