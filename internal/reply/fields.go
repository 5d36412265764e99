package reply

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"graphsync/fact"
)

// fields is an object from which known keys are taken, under any of the names
// that models give them. What is left are properties.
type fields struct {
	rest object
	keys map[string]string // folded key to key as written
}

func readFields(raw []byte) (f fields, ok bool) {
	if json.Unmarshal(raw, &f.rest) != nil || f.rest == nil {
		return fields{}, false
	}
	f.keys = make(map[string]string, len(f.rest))
	// Sorted, so that "name" wins over "Name" every time.
	for _, key := range slices.Sorted(maps.Keys(f.rest)) {
		f.keys[strings.ReplaceAll(strings.ToLower(key), "_", "")] = key
	}
	return f, true
}

func fromKeys() []string {
	return []string{"from", "source", "fromid", "sourceid", "startnodeid", "sourcenodeid", "sourceentity", "subject", "head", "start", "src"}
}

func toKeys() []string {
	return []string{"to", "target", "toid", "targetid", "endnodeid", "targetnodeid", "targetentity", "object", "tail", "end", "dst"}
}

func (f fields) take(names ...string) json.RawMessage {
	for _, name := range names {
		if key, ok := f.keys[name]; ok && f.rest[key] != nil {
			raw := f.rest[key]
			delete(f.rest, key)
			return raw
		}
	}
	return nil
}

// takeText returns the first of the named values that is text, or a list that
// starts with text.
func (f fields) takeText(names ...string) string {
	for _, name := range names {
		raw := f.take(name)
		var list []json.RawMessage
		if len(raw) > 0 && raw[0] == '[' && json.Unmarshal(raw, &list) == nil && len(list) > 0 {
			raw = list[0]
		}
		if text, _ := textOf(raw); strings.TrimSpace(text) != "" {
			return strings.TrimSpace(text)
		}
	}
	return ""
}

// takeEnd returns a relationship's end: an id, a name, or an object with either.
func (f fields) takeEnd(names []string) string {
	raw := f.take(names...)
	if text, ok := textOf(raw); ok {
		return strings.TrimSpace(text)
	}
	inner, _ := readFields(raw)
	return inner.takeText("id", "name")
}

func (f fields) count(firstByte byte) (n int) {
	for _, raw := range f.rest {
		if raw[0] == firstByte {
			n++
		}
	}
	return n
}

// properties returns the item's properties and all keys not yet taken.
func (f fields) properties(dropped *fact.Drops) fact.Values {
	raw := f.take("properties", "attributes", "props")
	var given object
	var pairs []json.RawMessage
	switch {
	case raw == nil || json.Unmarshal(raw, &given) == nil:
		maps.Copy(f.rest, given)
	case json.Unmarshal(raw, &pairs) == nil:
		for _, item := range pairs {
			pair, _ := readFields(item)
			if name, value := pair.takeText("key", "name"), pair.take("value"); name != "" && value != nil {
				f.rest[name] = value
			} else {
				dropped.Add(badProperties, 1)
			}
		}
	default:
		dropped.Add(badProperties, 1)
	}
	return values(f.rest, dropped)
}
