package frontmatter

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"
)

const (
	faultYAMLValue = "this front-matter value is not valid YAML, and is kept as written: put it in quotes, or mend its brackets and indentation"
	faultYAMLLine  = "this line of front matter is no field, and is left out: write it as name: value"
)

// yamlKey matches the start of a top-level field. It allows the slip of no space after the colon, except in an address.
var yamlKey = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^("[^"\n]+"|'[^'\n]+'|<<|[\pL\pN_$][^\s:]*(?: [^\s:]+){0,4})[ \t]*:(?:[^/]|$)`)
})

func (r *reader) readYAML(start int) {
	root, err := parseYAML(r.text[start:])
	switch {
	case err != nil:
		r.readYAMLByKey(start)
	case root.Kind == yaml.MappingNode:
		// A field reaches to the line of the next one.
		starts := lineStarts(r.text, start)
		r.Fields = r.yamlFields(root, 0, func(i int) (int, int) {
			from, to := starts[min(root.Content[i].Line, len(starts))-1], len(r.text)
			if i+2 < len(root.Content) {
				to = starts[min(max(root.Content[i+2].Line, root.Content[i].Line+1), len(starts))-1]
			}
			return from, to
		})
	}
}

func parseYAML(block string) (*yaml.Node, error) {
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(block), &document); err != nil || len(document.Content) == 0 {
		return &document, err
	}
	return document.Content[0], nil
}

// lineStarts returns the offsets of the lines from start on, as YAML counts lines.
func lineStarts(text string, start int) []int {
	starts := []int{start}
	for i, c := range text[start:] {
		if strings.ContainsRune("\n\r\u0085\u2028\u2029", c) {
			starts = append(starts, start+i+utf8.RuneLen(c))
		}
	}
	return starts
}

// readYAMLByKey reads each top-level field by itself. Text in which no line starts a field is prose.
func (r *reader) readYAMLByKey(start int) {
	var keys []int
	at := start
	for line := range strings.Lines(r.text[start:]) {
		if yamlKey().MatchString(line) {
			keys = append(keys, at)
		}
		at += len(line)
	}
	if len(keys) == 0 {
		return
	}
	if root, err := parseYAML(r.text[start:keys[0]]); err != nil || root.Kind != 0 && root.Kind != yaml.DocumentNode {
		r.fault(keys[0]-len(strings.TrimLeft(r.text[start:keys[0]], "\n")), faultYAMLLine)
	}
	var anchors strings.Builder
	for i, from := range keys {
		to := len(r.text)
		if i+1 < len(keys) {
			to = keys[i+1]
		}
		if r.readYAMLField(from, to, &anchors) {
			continue
		}
		stray := from + strayLine(r.text[from:to])
		if stray == to || !r.readYAMLField(from, stray, &anchors) {
			name := yamlKey().FindStringSubmatch(r.text[from:stray])[1]
			_, written, _ := strings.Cut(r.text[from+len(name):stray], ":")
			r.Fields = append(r.Fields, Field{strings.Trim(name, `"'`), Value{Kind: Unparsed, Text: strings.TrimSpace(written)}, from, stray})
			r.fault(from, faultYAMLValue)
		}
		if stray < to {
			r.fault(stray, faultYAMLLine)
		}
	}
}

// strayLine returns the offset of the first line that cannot continue a field, or else the field's length.
func strayLine(field string) (at int) {
	for line := range strings.Lines(field) {
		if at > 0 && !strings.ContainsRune(" \t\n-#]}", rune(line[0])) {
			break
		}
		at += len(line)
	}
	return at
}

// readYAMLField reports whether some lines parse as a field. Anchors holds the earlier fields that an alias may refer to.
func (r *reader) readYAMLField(from, to int, anchors *strings.Builder) bool {
	field := r.text[from:to]
	root, err := parseYAML(field)
	if err != nil && strings.Contains(field, "*") && r.spend(anchors.Len(), 0) {
		if root, err = parseYAML(anchors.String() + field); err == nil {
			root.Content = root.Content[max(0, len(root.Content)-2):]
		}
	}
	if err != nil || root.Kind != yaml.MappingNode {
		return false
	}
	if strings.Contains(field, "&") {
		anchors.WriteString(field)
	}
	r.Fields = append(r.Fields, r.yamlFields(root, 0, func(int) (int, int) { return from, to })...)
	return true
}

// yamlFields lists a mapping's own fields, and then those that it merges with << and lacks itself.
// Place returns the offsets of the field whose key is the mapping's child i.
func (r *reader) yamlFields(mapping *yaml.Node, depth int, place func(i int) (start, end int)) []Field {
	var own, merged []Field
	taken := map[string]bool{}
	for i := 0; i+1 < len(mapping.Content); i += 2 {
		f := Field{Name: r.yamlValue(mapping.Content[i], depth+1).Text, Value: r.yamlValue(mapping.Content[i+1], depth+1)}
		if f.Start, f.End = place(i); f.Name != "<<" {
			own, taken[f.Name] = append(own, f), true
			continue
		}
		for _, from := range append(f.Value.Items, f.Value) {
			for _, each := range from.Fields {
				merged = append(merged, Field{each.Name, each.Value, f.Start, f.End})
			}
		}
	}
	return append(own, slices.DeleteFunc(merged, func(f Field) bool {
		repeated := taken[f.Name]
		taken[f.Name] = true
		return repeated
	})...)
}

// yamlValue relies on the limits to end an alias that refers to itself.
func (r *reader) yamlValue(n *yaml.Node, depth int) Value {
	if n.Kind == yaml.AliasNode && n.Alias != nil {
		n = n.Alias
	}
	if !r.spend(len(n.Value), depth) {
		return Value{}
	}
	if single, ok := Single(n); ok {
		return single
	}
	if n.Kind == yaml.MappingNode {
		return Value{Kind: Mapping, Fields: r.distinct(r.yamlFields(n, depth, func(int) (int, int) { return 0, 0 }))}
	}
	list := Value{Kind: List}
	for _, item := range n.Content {
		list.Items = append(list.Items, r.yamlValue(item, depth+1))
	}
	return list
}

// Single returns the value of a YAML node that is neither a list nor a mapping.
func Single(n *yaml.Node) (v Value, ok bool) {
	switch tag, inner := n.ShortTag(), doubled(n); {
	case inner != "":
		return Value{Kind: Text, Text: inner}, true
	case n.Kind == yaml.MappingNode || n.Kind == yaml.SequenceNode:
		return Value{}, false
	case tag == "!!null":
		return Value{}, true
	case tag == "!!bool" && isBool(n.Value):
		return Value{Kind: Bool, Text: n.Value}, true
	case tag == "!!int" || tag == "!!float":
		return number(n.Value), true
	}
	return Value{Kind: Text, Text: n.Value}, true
}

// doubled returns the text of an unquoted [[wikilink]] or {{placeholder}}, which YAML takes for nested collections.
func doubled(n *yaml.Node) string {
	brackets, children := "[[]]", 1
	if n.Kind == yaml.MappingNode {
		brackets, children = "{{}}", 2
	}
	if n.Style&yaml.FlowStyle == 0 || len(n.Content) != children {
		return ""
	}
	inner := n.Content[0]
	if inner.Kind != n.Kind || len(inner.Content) != children || inner.Content[0].Kind != yaml.ScalarNode || inner.Content[0].Style != 0 {
		return ""
	}
	return brackets[:2] + inner.Content[0].Value + brackets[2:]
}
