// Package office reads Word and PowerPoint files in their Open XML forms, and the charts of Excel files.
package office

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/url"
	"path"
	"strings"

	"graphsync/fact"
)

const (
	maxUnpackedBytes = 256 << 20
	maxParts         = 50_000
)

var errUnpacked = errors.New("unpacks to more than 256 MiB: split the file or exclude it")

// archive is an open Office file. It lives for one call, whose context it holds.
type archive struct {
	ctx   context.Context
	parts map[string]*zip.File
	// unpacked counts a part each time it is read: many slides can name one part.
	unpacked uint64
	// held is about the memory that is in use for the file; see hold.
	held  int
	main  *part
	title string
	// wrongKind is the error for a file of another type.
	wrongKind error
	// hidden asks for what the author hid.
	hidden  bool
	omitted fact.Drops
}

// part is an XML file of the archive, with the files and addresses it refers to.
type part struct {
	name      string
	root      *node
	relations []relation
	targets   map[string]string
	linked    int // bytes of addresses handed out
}

type relation struct{ kind, target string }

// open finds the main part, and leaves reading it to readMain.
func open(ctx context.Context, data []byte, kind string) (*archive, error) {
	wrongKind := fmt.Errorf("not %s file: give it the extension of its real type, or exclude it", kind)
	if bytes.HasPrefix(data, []byte("\xd0\xcf\x11\xe0")) {
		return nil, errors.New("encrypted, or in the Office 97-2003 format: save a copy in the current format without a password, or exclude it")
	}
	if !bytes.HasPrefix(data, []byte("PK")) {
		return nil, wrongKind
	}
	// The entries are counted by their signature, since archive/zip would hold them all.
	if bytes.Count(data, []byte("PK\x01\x02")) > maxParts {
		return nil, fmt.Errorf("holds more than %d parts: split the file or exclude it", maxParts)
	}
	reader, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, errors.New("the file is cut off or damaged: copy or download it again")
	}
	a := &archive{ctx: ctx, parts: map[string]*zip.File{}, wrongKind: wrongKind}
	// The stated sizes can be trusted: archive/zip fails a part that outgrows its own.
	var total uint64
	for _, file := range reader.File {
		if total += min(file.UncompressedSize64, maxUnpackedBytes+1); total > maxUnpackedBytes {
			return nil, errUnpacked
		}
		a.parts[partKey(file.Name)] = file
	}
	top := &part{}
	if err := a.readRelations(top); err != nil {
		return nil, err
	}
	a.main = &part{name: top.related("officeDocument")}
	if a.main.name == "" {
		return nil, wrongKind
	}
	if err := a.readRelations(a.main); err != nil {
		return nil, err
	}
	defer a.releaseTo(a.held)
	// A document is worth reading even if its properties are not.
	if properties, err := a.read(top.related("core-properties")); err == nil {
		a.title = properties.root.child("title").content()
	}
	return a, nil
}

// readMain reads the main part, whose root element must have the given name.
func (a *archive) readMain(root string, visit visitor) (err error) {
	a.main.root, err = a.parse(a.main.name, func(ancestors []*node, n *node) (bool, error) {
		if ancestors[0].name != root {
			return false, a.wrongKind
		}
		return visit(ancestors, n)
	})
	if err == nil && a.main.root.name != root {
		return a.wrongKind
	}
	return err
}

func partKey(name string) string {
	if unescaped, err := url.PathUnescape(name); err == nil {
		name = unescaped
	}
	return strings.ToLower(path.Clean("/" + strings.ReplaceAll(name, `\`, "/")))
}

// read parses a whole part. The empty name gives an empty part.
func (a *archive) read(name string) (*part, error) { return a.readWith(name, takeNothing) }

func (a *archive) readWith(name string, visit visitor) (*part, error) {
	p := &part{name: name}
	if name == "" {
		return p, nil
	}
	var err error
	if p.root, err = a.parse(name, visit); err != nil {
		return nil, err
	}
	return p, a.readRelations(p)
}

// parseRelated reads the main part's related part of a kind. It returns nil if there is none.
func (a *archive) parseRelated(kind string, visit visitor) (*node, error) {
	if name := a.main.related(kind); name != "" {
		return a.parse(name, visit)
	}
	return nil, nil
}

func (a *archive) readRelations(p *part) error {
	folder, file := path.Split(p.name)
	name := folder + "_rels/" + file + ".rels"
	if a.parts[partKey(name)] == nil {
		return nil
	}
	p.targets = map[string]string{}
	_, err := a.parse(name, takeEach("Relationship", func(n *node) error {
		id, kind, target := n.attribute("Id"), n.attribute("Type"), n.attribute("Target")
		if n.attribute("TargetMode") != "External" && !strings.HasPrefix(target, "/") {
			target = path.Join(folder, target)
		}
		p.targets[id] = target
		p.relations = append(p.relations, relation{path.Base(kind), target})
		return a.hold(4*stringBytes + len(id) + len(kind) + len(target))
	}))
	return err
}

// related returns the first target of a kind, such as "styles", or "".
func (p *part) related(kind string) string {
	for _, r := range p.relations {
		if r.kind == kind {
			return r.target
		}
	}
	return ""
}

// address returns the target of a link. One long address can be used without
// end, so it stops once the addresses alone are past the limit on text.
func (p *part) address(id string) string {
	if p.linked > 2*fact.MaxTextBytes {
		return ""
	}
	p.linked += len(p.targets[id])
	return p.targets[id]
}

func damaged(name string, cause error) error {
	return fmt.Errorf("the file is damaged (%.100s: %.100s): copy it again, or open it and save it again", name, cause.Error())
}
