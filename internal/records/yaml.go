package records

import (
	"errors"
	"io"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"graphsync/internal/frontmatter"
)

// maxAliased bounds the values that the aliases of one file stand for.
const maxAliased = 1_000_000

type yamlReader struct {
	*loader
	cursor yamlCursor
	// anchors holds each anchored value once it is complete.
	anchors map[*yaml.Node]value
	// aliased and aliasedBytes count what aliases have added.
	aliased, aliasedBytes int
}

func (l *loader) yaml(text string) error {
	// The library builds a whole document before its values can be counted, so the marks between them are counted first.
	if strings.Count(text, "\n")+strings.Count(text, ",")+strings.Count(text, "- ") > maxValues {
		return errors.New("too many lines and list items for YAML: split the file, or save it as JSON")
	}
	r := yamlReader{loader: l, cursor: newYAMLCursor(text), anchors: map[*yaml.Node]value{}}
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		var node yaml.Node
		if err := decoder.Decode(&node); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return yamlError(text, err)
		}
		for _, root := range node.Content {
			document, err := r.read(root, 0)
			if err == nil && !document.isBlank() {
				err = l.use(&document, "")
			}
			if err != nil {
				return err
			}
		}
	}
}

func yamlError(text string, err error) error {
	fault, ok := errors.AsType[*yaml.LoadError](err)
	if !ok {
		return lineError(1, "not valid YAML: check the file with a YAML linter")
	}
	last := strings.Count(strings.TrimRight(text, "\n"), "\n") + 1
	line := min(max(fault.Mark.Line, 1), last)
	if fault.Mark.Line == 0 {
		// The library gives no line for a character that YAML forbids.
		at := strings.IndexFunc(text, func(r rune) bool {
			return r < ' ' && r != '\t' && r != '\n' || r >= 0x7f && r < 0xa0 && r != 0x85 || r == 0xfffe || r == 0xffff
		})
		line += strings.Count(text[:max(at, 0)], "\n")
	}
	switch {
	case strings.Contains(fault.Message, "max depth"):
		return tooDeep(int32(line))
	case strings.Contains(fault.Message, "unknown anchor"):
		return lineError(int32(line), "an alias has no anchor above it: define the anchor first, or put quotes around a value that starts with *")
	case fault.ContextMark.Line > 0 && fault.ContextMark.Line < line:
		return lineError(int32(line), "not valid YAML (%s, in what starts on line %d): mend the indentation, the brackets or the quotes", fault.Message, fault.ContextMark.Line)
	}
	return lineError(int32(line), "not valid YAML (%s): mend the indentation, or put the value in quotes", fault.Message)
}

// read must be called for the nodes in the order of the file.
func (r *yamlReader) read(n *yaml.Node, depth int) (value, error) {
	r.cursor.seek(n)
	if n.Kind == yaml.AliasNode {
		anchored, complete := r.anchors[n.Alias]
		if !complete {
			return value{}, lineError(r.cursor.fileLine, "an alias stands inside the value that it refers to: remove it")
		}
		r.cursor.passWords("*" + n.Value)
		return r.copy(&anchored, depth)
	}
	v, err := r.start(r.cursor.fileLine, depth)
	if err != nil {
		return v, err
	}
	// Unlike in front matter, [[a]] is a list in a list, as it would be in any other layout.
	if single, ok := frontmatter.Single(n); ok && n.Kind != yaml.SequenceNode {
		v.kind, v.text = single.Kind, clean(single.Text)
		r.cursor.passSingle(n, single.Text)
	} else {
		bracketed := r.cursor.open(n)
		if err = r.children(&v, n, depth); bracketed {
			r.cursor.close()
		}
	}
	if v.last = r.cursor.fileLine; n.Anchor != "" {
		r.anchors[n] = v
	}
	return v, err
}

func (r *yamlReader) children(v *value, n *yaml.Node, depth int) error {
	if n.Kind == yaml.MappingNode {
		return r.fields(v, n, depth)
	}
	v.kind, v.children = listKind, make([]value, len(n.Content))
	for i, item := range n.Content {
		var err error
		if v.children[i], err = r.read(item, depth+1); err != nil {
			return err
		}
	}
	return nil
}

// fields reads a map's own fields, and then those that it merges with << and lacks itself.
func (r *yamlReader) fields(v *value, n *yaml.Node, depth int) error {
	v.kind, v.children = mapKind, make([]value, 0, len(n.Content)/2)
	var merged []value
	for pair := range slices.Chunk(n.Content, 2) {
		key, err := r.read(pair[0], depth+1)
		if err != nil {
			return err
		}
		if key.kind >= listKind {
			return lineError(key.first, "a key is a list or a map: use a single value, or put it in quotes")
		}
		field, err := r.read(pair[1], depth+1)
		if err != nil {
			return err
		}
		if pair[0].ShortTag() != "!!merge" {
			if field.key, field.first = key.text, key.first; pair[0].Kind == yaml.ScalarNode {
				field.key = pair[0].Value
			}
			field.key = cleanKey(field.key)
			v.children = append(v.children, field)
			continue
		}
		sources := []value{field}
		if field.kind == listKind {
			sources = field.children
		}
		for _, source := range sources {
			if source.kind != mapKind {
				return lineError(key.first, "<< merges something that is no map: give it the alias of a map, or a list of them")
			}
			merged = append(merged, source.children...)
		}
	}
	if err := sortFields(v.children); err != nil || merged == nil {
		return err
	}
	v.children = append(v.children, merged...)
	slices.SortStableFunc(v.children, byKey)
	v.children = slices.CompactFunc(v.children, func(a, b value) bool { return a.key == b.key })
	return nil
}

// copy returns what an alias stands for, placed on the line of the alias.
func (r *yamlReader) copy(from *value, depth int) (value, error) {
	v, err := r.start(r.cursor.fileLine, depth)
	r.aliased, r.aliasedBytes = r.aliased+1, r.aliasedBytes+len(from.key)+len(from.text)
	if r.aliased > maxAliased || r.aliasedBytes > maxTextBytes {
		return v, lineError(v.first, "aliases stand for more than %d values or %d MiB: nest fewer aliases in each other, or split the file", maxAliased, maxTextBytes>>20)
	}
	v.kind, v.key, v.text, v.children = from.kind, from.key, from.text, make([]value, len(from.children))
	for i := 0; i < len(v.children) && err == nil; i++ {
		v.children[i], err = r.copy(&from.children[i], depth+1)
	}
	return v, err
}
