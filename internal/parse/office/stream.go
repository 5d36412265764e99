package office

import (
	"bufio"
	"bytes"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"

	"graphsync/fact"
)

const (
	maxDepth = 256
	// maxHeldBytes bounds the memory for one file's XML and cells. Four files can
	// be read at once.
	maxHeldBytes = 56 << 20
	// maxTokenBytes has room for a document's whole text in one run. The decoder
	// builds a run of text or a tag whole, before it can be counted.
	maxTokenBytes = fact.MaxTextBytes + 1<<20
)

// What things take in memory, in bytes, besides their text.
const (
	elementBytes   = 112
	attributeBytes = 64
	cellBytes      = 56
	stringBytes    = 24
	// textCopies is how often a text is copied on its way to the page.
	textCopies = 4
)

var errTooDense = errors.New("a paragraph, table row, slide, chart or set of notes is too large to hold in memory: split it, or exclude the file")

// hold counts memory against the limit. The count is an estimate from the file
// alone, so that a file is refused on every machine or on none.
func (a *archive) hold(size int) error {
	if a.held += size; a.held > maxHeldBytes {
		return errTooDense
	}
	return nil
}

// releaseTo forgets what was held since the count had an earlier value.
func (a *archive) releaseTo(held int) { a.held = held }

// visitor is offered each element as it ends, with its ancestors from the root
// down. An element that it takes stays out of the tree, so that a large part is
// never whole in memory.
type visitor func(ancestors []*node, n *node) (taken bool, err error)

func takeNothing([]*node, *node) (bool, error) { return false, nil }

// takeEach makes a visitor that takes the elements of one name.
func takeEach(name string, visit func(*node) error) visitor {
	return func(_ []*node, n *node) (bool, error) {
		if n.name != name {
			return false, nil
		}
		return true, visit(n)
	}
}

// isUnread knows the elements that can be large and add no text. A Fallback
// repeats, for older programs, what stands beside it, and custGeom is an outline.
func isUnread(name string) bool { return name == "Fallback" || name == "custGeom" }

// parse reads a part, and returns what visit has left of it.
func (a *archive) parse(name string, visit visitor) (*node, error) {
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
	return a.decode(name, content, visit)
}

func (a *archive) decode(name string, content io.Reader, visit visitor) (*node, error) {
	input := &tokenReader{ctx: a.ctx, reader: content}
	decoder := xml.NewDecoder(bufio.NewReader(input))
	t := tree{archive: a, visit: visit, open: []*node{{}}}
	for {
		input.pending = 0
		token, err := decoder.Token()
		switch top := t.open[0]; {
		case errors.Is(err, io.EOF) && len(top.children) > 0:
			return top.children[0], nil
		case errors.Is(err, errTooDense):
			return nil, err
		case err != nil:
			return nil, damaged(name, err)
		}
		switch token := token.(type) {
		case xml.StartElement:
			if len(t.open) > maxDepth {
				return nil, fmt.Errorf("%.100s is nested more than %d deep: simplify the file or exclude it", name, maxDepth)
			}
			err = t.start(token)
		case xml.CharData:
			err = t.addText(token)
		case xml.EndElement:
			err = t.end()
		}
		if err != nil {
			return nil, err
		}
	}
}

// tree is a part that is being read.
type tree struct {
	archive *archive
	visit   visitor
	// open holds a parent for the root, and then the elements that have not ended.
	open []*node
	// unread counts the open elements for which isUnread is true.
	unread int
}

func (t *tree) start(tag xml.StartElement) error {
	n := &node{name: tag.Name.Local, attributes: tag.Attr, size: elementBytes + len(tag.Name.Local)}
	for _, a := range tag.Attr {
		n.size += attributeBytes + len(a.Name.Local) + len(a.Value)
	}
	if isUnread(n.name) {
		t.unread++
	}
	t.open = append(t.open, n)
	return t.archive.hold(n.size)
}

func (t *tree) addText(text []byte) error {
	n := t.open[len(t.open)-1]
	if len(n.children) > 0 || t.unread > 0 {
		return nil
	}
	n.text, n.size = append(n.text, text...), n.size+textCopies*len(text)
	return t.archive.hold(textCopies * len(text))
}

func (t *tree) end() (err error) {
	last := len(t.open) - 1
	n, parent := t.open[last], t.open[last-1]
	t.open[last], t.open = nil, t.open[:last]
	taken := t.unread > 0
	if isUnread(n.name) {
		t.unread--
	}
	if !taken && last > 1 {
		taken, err = t.visit(t.open[1:], n)
	}
	if !taken {
		parent.children, parent.size = append(parent.children, n), parent.size+n.size
		return err
	}
	// The white space between taken elements would otherwise pile up in their parent.
	spacing := textCopies * len(parent.text)
	parent.text, parent.size = nil, parent.size-spacing
	t.archive.held -= n.size + spacing
	return err
}

// tokenReader ends a token that grows too large, and any token once the context ends.
type tokenReader struct {
	ctx    context.Context
	reader io.Reader
	// pending is about the memory that the current token takes.
	pending int
}

func (r *tokenReader) Read(p []byte) (int, error) {
	if err := r.ctx.Err(); err != nil {
		return 0, err
	}
	if r.pending > maxTokenBytes {
		return 0, errTooDense
	}
	n, err := r.reader.Read(p)
	r.pending += n + attributeBytes*bytes.Count(p[:n], []byte("="))
	return n, err
}
