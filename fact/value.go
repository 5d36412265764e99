package fact

import (
	"bytes"
	"encoding/json"
	"math"
	"strconv"
	"strings"
)

// Value is a property value that Neo4j can store: a string, an integer, a
// float, a boolean, or a list of one of those. It holds canonical JSON, so equal
// values compare equal. Make one with String, Int or ParseValue.
type Value string

// Values maps property names to their values.
type Values map[string]Value

// String returns s as a value.
func String(s string) Value {
	plain := !strings.ContainsFunc(s, func(r rune) bool { return r < ' ' || r > '~' || r == '"' || r == '\\' })
	if plain {
		return Value(`"` + s + `"`)
	}
	return Value(CompactJSON(strings.ToValidUTF8(s, "\uFFFD")))
}

// Int returns n as a value.
func Int(n int64) Value { return Value(strconv.FormatInt(n, 10)) }

// ParseValue reads JSON. What Neo4j cannot store, such as a map, a mixed list
// or a number out of range, becomes a string of its JSON text, and exact is
// false. Null and malformed JSON give the empty Value.
func ParseValue(raw []byte) (v Value, exact bool) {
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber()
	var decoded any
	if decoder.Decode(&decoded) != nil || decoded == nil {
		return "", false
	}
	if list, ok := decoded.([]any); ok {
		v = listValue(list)
	} else {
		v, _ = scalarValue(decoded)
	}
	if v == "" {
		return String(CompactJSON(decoded)), false
	}
	return v, true
}

type scalarKind int

const (
	notScalar scalarKind = iota
	stringKind
	boolKind
	intKind
	floatKind
)

func scalarValue(decoded any) (Value, scalarKind) {
	switch x := decoded.(type) {
	case string:
		return String(x), stringKind
	case bool:
		return Value(strconv.FormatBool(x)), boolKind
	case json.Number:
		if n, err := x.Int64(); err == nil {
			return Int(n), intKind
		}
		// A long integer is an identifier; as a float it would lose digits.
		if f, err := x.Float64(); err == nil && strings.ContainsAny(string(x), ".eE") {
			return floatValue(f), floatKind
		}
	}
	return "", notScalar
}

func floatValue(f float64) Value {
	if f == 0 {
		f = math.Abs(f)
	}
	text := strconv.FormatFloat(f, 'g', -1, 64)
	if !strings.ContainsAny(text, ".e") {
		text += ".0"
	}
	return Value(text)
}

func listValue(list []any) Value {
	items := make([]string, len(list))
	kinds := map[scalarKind]bool{}
	for i, item := range list {
		v, kind := scalarValue(item)
		items[i], kinds[kind] = string(v), true
	}
	switch {
	case len(kinds) == 2 && kinds[intKind] && kinds[floatKind]:
		for i, item := range items {
			f, _ := strconv.ParseFloat(item, 64)
			items[i] = string(floatValue(f))
		}
	case len(kinds) > 1 || kinds[notScalar]:
		return ""
	}
	return Value("[" + strings.Join(items, ",") + "]")
}

// CompactJSON returns a value as one line of JSON. It does not escape <, > and &, so that people can read the text.
// The value must be one that always encodes, such as strings, Values and what was decoded from JSON.
func CompactJSON(value any) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value)
	return strings.TrimSuffix(out.String(), "\n")
}

// ValueOf converts what the Neo4j driver returns. Types that no claim can hold,
// such as dates, give a Value that is only good for display.
func ValueOf(native any) Value {
	switch x := native.(type) {
	case nil:
		return ""
	case string:
		return String(x)
	case int64:
		return Int(x)
	case bool:
		return Value(strconv.FormatBool(x))
	case float64:
		if math.IsNaN(x) || math.IsInf(x, 0) {
			return String(strconv.FormatFloat(x, 'g', -1, 64))
		}
		return floatValue(x)
	case []any:
		items := make([]string, len(x))
		for i, item := range x {
			items[i] = string(ValueOf(item))
		}
		return Value("[" + strings.Join(items, ",") + "]")
	case interface{ String() string }:
		return String(x.String())
	}
	return String(CompactJSON(native))
}

// Native returns the value as the Neo4j driver takes it; nil for the empty Value.
func (v Value) Native() any {
	switch {
	case v == "":
		return nil
	case v[0] == '"':
		return v.Text()
	case v[0] == '[':
		var items []json.RawMessage
		_ = json.Unmarshal([]byte(v), &items) // canonical by construction
		list := make([]any, len(items))
		for i, item := range items {
			list[i] = Value(item).Native()
		}
		return list
	case v == "true" || v == "false":
		return v == "true"
	}
	if n, err := strconv.ParseInt(string(v), 10, 64); err == nil {
		return n
	}
	f, _ := strconv.ParseFloat(string(v), 64)
	return f
}

// Text returns a string as it is, and any other value as JSON.
func (v Value) Text() string {
	if len(v) < 2 || v[0] != '"' {
		return string(v)
	}
	if !strings.Contains(string(v), `\`) {
		return string(v[1 : len(v)-1])
	}
	var s string
	_ = json.Unmarshal([]byte(v), &s) // canonical by construction
	return s
}

// MarshalJSON writes the value itself, not a string that holds it.
func (v Value) MarshalJSON() ([]byte, error) {
	if v == "" {
		return []byte("null"), nil
	}
	return []byte(v), nil
}

// UnmarshalJSON is ParseValue.
func (v *Value) UnmarshalJSON(raw []byte) error {
	if raw[0] == '"' && !bytes.Contains(raw, []byte(`\`)) {
		*v = String(string(raw[1 : len(raw)-1]))
		return nil
	}
	*v, _ = ParseValue(raw)
	return nil
}

// Brief returns the value as JSON, cut to fit a line.
func (v Value) Brief() string {
	const width = 80
	return Clip(string(v), width)
}

// Clip cuts a text after so many characters, and marks the cut with an ellipsis.
func Clip(text string, characters int) string {
	for at := range text {
		if characters--; characters < 0 {
			return text[:at] + "…"
		}
	}
	return text
}
