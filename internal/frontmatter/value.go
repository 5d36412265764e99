package frontmatter

import (
	"slices"
	"strconv"
	"strings"

	"graphsync/fact"
)

// Kind is the type of a value.
type Kind int

// The kinds. A date is Text, and so is a number that would not be written the same way again.
const (
	Null Kind = iota
	Text
	// Unparsed is a value with a fault in its syntax.
	Unparsed
	Bool
	Integer
	Float
	List
	Mapping
)

// Value is the value of a field, or an item of a list.
type Value struct {
	Kind Kind
	// Text is a single value as written, without its quotes. It is empty for null, a list and a mapping.
	Text   string
	Items  []Value
	Fields []Field
}

// KindOf returns the kind of a single value that is written with nothing to state its type, as in a cell of a table.
func KindOf(written string) Kind {
	switch {
	case isBool(written):
		return Bool
	case written == "" || strings.ContainsFunc(strings.TrimPrefix(written, "-"), func(r rune) bool { return r != '.' && (r < '0' || r > '9') }):
		return Text
	}
	return number(written).Kind
}

func isBool(written string) bool {
	return len(written) <= len("false") && (strings.EqualFold(written, "true") || strings.EqualFold(written, "false"))
}

// number keeps 1.10, 007, 0x1F and 1234e56 as text, since as numbers they would lose what their author meant.
func number(written string) Value {
	if n, err := strconv.ParseInt(written, 10, 64); err == nil && strconv.FormatInt(n, 10) == written {
		return Value{Kind: Integer, Text: written}
	}
	f, err := strconv.ParseFloat(written, 64)
	again := strconv.FormatFloat(f, 'f', -1, 64)
	if !strings.Contains(again, ".") {
		again += ".0"
	}
	if err == nil && again == written && written != "-0.0" {
		return Value{Kind: Float, Text: written}
	}
	return Value{Kind: Text, Text: written}
}

// Property returns the value as the graph stores it. Exact is false if that is JSON
// text, because the value is a mapping or a list of more than single values.
func (v Value) Property() (property fact.Value, exact bool) {
	switch v.Kind {
	case Text:
		return fact.String(v.Text), true
	case Integer:
		return fact.Value(v.Text), true
	case Float:
		f, _ := strconv.ParseFloat(v.Text, 64) // number has parsed it
		return fact.ValueOf(f), true
	}
	// A list in Neo4j has one type, and only text can hold each item as it was written.
	single := !slices.ContainsFunc(v.Items, func(item Value) bool { return item.Kind == Null || item.Kind >= List })
	if single && slices.ContainsFunc(v.Items, func(item Value) bool { return item.Kind != v.Items[0].Kind }) {
		v.Items = slices.Clone(v.Items)
		for i := range v.Items {
			v.Items[i].Kind = Text
		}
	}
	return fact.ParseValue(v.appendJSON(nil))
}

func (v Value) appendJSON(out []byte) []byte {
	switch v.Kind {
	case Null:
		return append(out, "null"...)
	case Bool, Integer, Float:
		return append(out, strings.ToLower(v.Text)...)
	case List:
		out = append(out, '[')
		for i, item := range v.Items {
			if i > 0 {
				out = append(out, ',')
			}
			out = item.appendJSON(out)
		}
		return append(out, ']')
	case Mapping:
		out = append(out, '{')
		for i, f := range v.Fields {
			if i > 0 {
				out = append(out, ',')
			}
			out = f.Value.appendJSON(append(out, fact.String(f.Name)+":"...))
		}
		return append(out, '}')
	}
	return append(out, fact.String(v.Text)...)
}
