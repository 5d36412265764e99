package records

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"
)

// yamlCursor finds the line on which a node ends, since the library tells only where it starts. It only moves forward.
type yamlCursor struct {
	rest string
	// line and column count as the library does, for which more characters than LF end a line.
	line, column int
	fileLine     int32
}

func newYAMLCursor(text string) yamlCursor { return yamlCursor{text, 1, 1, 1} }

// step passes one character and returns it.
func (c *yamlCursor) step() rune {
	r, size := utf8.DecodeRuneInString(c.rest)
	c.rest, c.column = c.rest[size:], c.column+1
	switch r {
	case '\n':
		c.fileLine++
		fallthrough
	case '\u0085', '\u2028', '\u2029':
		c.line, c.column = c.line+1, 1
	}
	return r
}

// at reports whether the next character is one of a set of ASCII characters.
func (c *yamlCursor) at(set string) bool {
	return c.rest != "" && strings.IndexByte(set, c.rest[0]) >= 0
}

func (c *yamlCursor) passTo(set string) {
	for c.rest != "" && !c.at(set) {
		c.step()
	}
}

func (c *yamlCursor) seek(n *yaml.Node) {
	for c.rest != "" && (c.line < n.Line || c.line == n.Line && c.column < n.Column) {
		c.step()
	}
}

// passPrelude passes the anchor, the tag and the comments before a node's content.
func (c *yamlCursor) passPrelude() {
	for c.at("&!# \t\n") {
		switch c.step() {
		case '&', '!':
			c.passTo(" \t\n")
		case '#':
			c.passTo("\n")
		}
	}
}

// passWords passes as many visible characters as a text has. YAML folds only white space.
func (c *yamlCursor) passWords(text string) {
	for _, r := range text {
		for !unicode.IsSpace(r) && c.rest != "" && unicode.IsSpace(c.step()) {
			continue
		}
	}
}

// passSingle passes a single value, whose text is given because a {{placeholder}} is no scalar to the library.
func (c *yamlCursor) passSingle(n *yaml.Node, text string) {
	quoted := n.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0
	if n.Kind == yaml.ScalarNode {
		text = n.Value
	}
	if text == "" && !quoted {
		return
	}
	c.passPrelude()
	if quoted {
		c.passQuoted()
		return
	}
	if n.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 {
		c.passTo("\n")
	}
	c.passWords(text)
}

func (c *yamlCursor) passQuoted() {
	for quote := c.step(); c.rest != ""; {
		switch r := c.step(); {
		case quote == '"' && r == '\\', quote == '\'' && r == quote && c.at("'"):
			c.step()
		case r == quote:
			return
		}
	}
}

// open passes the opening bracket of a list or a map, and reports whether it has one.
func (c *yamlCursor) open(n *yaml.Node) bool {
	if n.Style&yaml.FlowStyle == 0 {
		return false
	}
	c.passPrelude()
	if !c.at("[{") { // the pair in [a: b] has none
		return false
	}
	c.step()
	return true
}

func (c *yamlCursor) close() {
	for c.passTo("]}#"); c.step() == '#'; c.passTo("]}#") {
		c.passTo("\n")
	}
}
