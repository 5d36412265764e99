package frontmatter

import (
	"regexp"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2/unstable"
)

const (
	faultTOMLValue = "this front-matter value is not valid TOML, and is kept as written: put it in quotes, or mend its brackets"
	faultTOMLLine  = "this line of front matter is no field, and is left out: write it as name = value"
)

// tomlStart matches a line that starts a table or a field, and gives the field's name.
var tomlStart = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^[ \t]*(?:\[\[?[\pL_][\pL\pN_.-]*\]\]?[ \t]*$|("[^"\n]+"|[\pL\pN_.-]+)[ \t]*=)`)
})

// table is a mapping that later lines can add to. TOML's own decoder is of no use here, since it forgets how a number was written.
type table struct {
	fields []*tomlField
	byName map[string]*tomlField
}

// tomlField has a value, or else tables: one, or those of a list.
type tomlField struct {
	Field
	tables []*table
}

func (r *reader) readTOML(start int) {
	if !tomlStart().MatchString(r.text[start:]) {
		return
	}
	root, data := &table{}, []byte(r.text)
	current := root
	for start < len(data) && r.budget >= 0 {
		var p unstable.Parser
		p.Reset(data[start:])
		read := start
		for p.NextExpression() {
			e := p.Expression()
			path, first, last := tomlKey(e)
			if e.Kind == unstable.KeyValue {
				last = e.Raw
			}
			from := strings.LastIndexByte(r.text[:start+int(first.Offset)], '\n') + 1
			read = r.lineEnd(start + int(last.Offset+last.Length))
			if e.Kind == unstable.KeyValue {
				current.set(path, Field{Value: r.tomlValue(e.Value(), 1), Start: from, End: read})
			} else {
				current = root.open(path, e.Kind == unstable.ArrayTable, Field{Start: from, End: read})
			}
		}
		if p.Error() == nil {
			break
		}
		start = r.keepTOMLAsWritten(current, read)
	}
	r.Fields = r.fieldsOf(root, 0)
}

func (r *reader) lineEnd(offset int) int {
	return offset + strings.IndexByte(r.text[offset:], '\n') + 1
}

// keepTOMLAsWritten takes the first expression from an offset on, which does not parse, and returns the offset of the next.
func (r *reader) keepTOMLAsWritten(into *table, from int) int {
	for line := range strings.Lines(r.text[from:]) {
		if rest := strings.TrimSpace(line); rest != "" && rest[0] != '#' {
			break
		}
		from += len(line)
	}
	to := r.lineEnd(from)
	key := tomlStart().FindStringSubmatch(r.text[from:to])
	if next := tomlStart().FindStringIndex(r.text[to:]); next != nil {
		to += next[0]
	} else {
		to = len(r.text)
	}
	if key == nil || key[1] == "" {
		r.fault(from, faultTOMLLine)
		return to
	}
	r.fault(from, faultTOMLValue)
	into.set([]string{strings.Trim(key[1], `"`)}, Field{Value: Value{Kind: Unparsed, Text: strings.TrimSpace(r.text[from+len(key[0]) : to])}, Start: from, End: to})
	return to
}

// tomlKey returns the parts of a dotted key, and the places of the first and the last.
func tomlKey(n *unstable.Node) (path []string, first, last unstable.Range) {
	for parts := n.Key(); parts.Next(); {
		if last = parts.Node().Raw; path == nil {
			first = last
		}
		path = append(path, string(parts.Node().Data))
	}
	return path, first, last
}

// open returns the table at a path, which it makes if need be. With another, it adds a table to the list there.
func (t *table) open(path []string, another bool, place Field) *table {
	for i, name := range path {
		f := t.byName[name]
		if f == nil || f.tables == nil {
			f = t.add(Field{Name: name, Start: place.Start, End: place.End})
		}
		if appended := another && i == len(path)-1; appended || f.tables == nil {
			if f.tables = append(f.tables, &table{}); appended {
				f.Value.Kind = List
			}
		}
		t = f.tables[len(f.tables)-1]
	}
	return t
}

func (t *table) set(path []string, f Field) {
	f.Name = path[len(path)-1]
	t.open(path[:len(path)-1], false, f).add(f)
}

func (t *table) add(f Field) *tomlField {
	if t.byName == nil {
		t.byName = map[string]*tomlField{}
	}
	added := &tomlField{Field: f}
	t.fields, t.byName[f.Name] = append(t.fields, added), added
	return added
}

// fieldsOf makes each field that is a table reach to the last line of it.
func (r *reader) fieldsOf(t *table, depth int) (fields []Field) {
	if !r.spend(0, depth) {
		return nil
	}
	for _, f := range t.fields {
		for _, inner := range f.tables {
			mapping := Value{Kind: Mapping, Fields: r.distinct(r.fieldsOf(inner, depth+1))}
			for _, each := range mapping.Fields {
				f.End = max(f.End, each.End)
			}
			if f.Value.Kind == List {
				f.Value.Items = append(f.Value.Items, mapping)
			} else {
				f.Value = mapping
			}
		}
		fields = append(fields, f.Field)
	}
	return fields
}

func (r *reader) tomlValue(n *unstable.Node, depth int) Value {
	if !r.spend(len(n.Data), depth) {
		return Value{}
	}
	switch n.Kind {
	case unstable.Array:
		list := Value{Kind: List}
		for items := n.Children(); items.Next(); {
			list.Items = append(list.Items, r.tomlValue(items.Node(), depth+1))
		}
		return list
	case unstable.InlineTable:
		inline := &table{}
		for fields := n.Children(); fields.Next(); {
			path, _, _ := tomlKey(fields.Node())
			inline.set(path, Field{Value: r.tomlValue(fields.Node().Value(), depth+len(path))})
		}
		return Value{Kind: Mapping, Fields: r.distinct(r.fieldsOf(inline, depth))}
	case unstable.Bool:
		return Value{Kind: Bool, Text: string(n.Data)}
	case unstable.Integer, unstable.Float:
		return number(string(n.Data))
	}
	return Value{Kind: Text, Text: string(n.Data)}
}
