package office

import (
	"bufio"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
)

const (
	maxDepth = 256
	// maxElements bounds the elements of one part that are in memory at once.
	maxElements = 3_000_000
)

// node is an XML element, named without its namespace, since strict and
// transitional files differ in little else. Its methods accept nil.
type node struct {
	name       string
	attributes []xml.Attr
	children   []*node
	text       []byte
}

// parse reads a part. Elements named streamed go to visit and not into the
// tree, so that a large sheet is never whole in memory.
func (a *archive) parse(name, streamed string, visit func(*node) error) (*node, error) {
	file := a.parts[partKey(name)]
	if file == nil {
		return nil, damaged(name, errors.New("missing"))
	}
	if a.unpacked += file.UncompressedSize64; a.unpacked > maxUnpackedBytes {
		return nil, errUnpacked
	}
	content, err := file.Open()
	if err != nil {
		return nil, damaged(name, err)
	}
	defer func() { _ = content.Close() }() // reads from memory
	decoder := xml.NewDecoder(bufio.NewReader(cancellable{a.ctx, content}))
	stack := []*node{{}}
	for held, heldBefore := 0, 0; ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) && len(stack[0].children) > 0 {
			return stack[0].children[0], nil
		}
		if err != nil {
			return nil, damaged(name, err)
		}
		top := stack[len(stack)-1]
		switch token := token.(type) {
		case xml.StartElement:
			if token.Name.Local == streamed {
				heldBefore = held
			}
			if held++; held > maxElements {
				return nil, fmt.Errorf("%.100s has more than 3 million elements: split the file or exclude it", name)
			}
			if len(stack) > maxDepth {
				return nil, fmt.Errorf("%.100s is nested more than %d deep: simplify the file or exclude it", name, maxDepth)
			}
			stack = append(stack, &node{name: token.Name.Local, attributes: token.Attr})
		case xml.CharData:
			if len(top.children) == 0 {
				top.text = append(top.text, token...)
			}
		case xml.EndElement:
			stack = stack[:len(stack)-1]
			switch parent := stack[len(stack)-1]; top.name {
			case "Fallback": // repeats, for older programs, what stands beside it
			case streamed:
				if err := visit(top); err != nil {
					return nil, err
				}
				held, parent.text = heldBefore, nil
			default:
				parent.children = append(parent.children, top)
			}
		}
	}
}

type cancellable struct {
	ctx    context.Context
	reader io.Reader
}

func (c cancellable) Read(p []byte) (int, error) {
	if err := c.ctx.Err(); err != nil {
		return 0, err
	}
	return c.reader.Read(p)
}

// child follows a path of names, taking the first match at each step.
func (n *node) child(names ...string) *node {
	if n == nil || len(names) == 0 {
		return n
	}
	for _, c := range n.children {
		if c.name == names[0] {
			return c.child(names[1:]...)
		}
	}
	return nil
}

// all returns the descendants with a name, without looking inside them.
func (n *node) all(name string) []*node {
	if n == nil {
		return nil
	}
	var found []*node
	for _, c := range n.children {
		if c.name == name {
			found = append(found, c)
		} else {
			found = append(found, c.all(name)...)
		}
	}
	return found
}

func (n *node) content() string {
	if n == nil {
		return ""
	}
	return string(n.text)
}

// attribute takes a name such as "val", or "r:id" for a reference to another part.
func (n *node) attribute(name string) string {
	if n == nil {
		return ""
	}
	name, reference := strings.CutPrefix(name, "r:")
	for _, a := range n.attributes {
		if a.Name.Local == name && strings.HasSuffix(a.Name.Space, "/relationships") == reference {
			return a.Value
		}
	}
	return ""
}

// number returns an attribute as a count: 0 if it is missing or out of range.
func (n *node) number(name string) int {
	value, err := strconv.ParseUint(n.attribute(name), 10, 24)
	if err != nil {
		return 0
	}
	return int(value)
}

func (n *node) flag(name string) bool { return n.attribute(name) == "1" || n.attribute(name) == "true" }

// on reads one of Word's switches, which are on unless they say otherwise.
func (n *node) on() bool {
	return n != nil && (n.attribute("val") == "" || n.attribute("val") == "on" || n.flag("val"))
}
