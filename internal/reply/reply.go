// Package reply reads what extractors answer. A program's answer is held to the
// protocol; a model's is repaired where its meaning is clear.
package reply

import (
	"encoding/json"
	"errors"
	"fmt"
	"strconv"

	"graphsync/fact"
)

// The limits of one reply.
const (
	MaxBytes = 8 << 20
	MaxDepth = 32
)

var (
	// ErrNoAnswer marks text that holds nothing shaped like an answer.
	ErrNoAnswer = errors.New("the reply is not an answer")
	// ErrCutOff marks an answer that ends too early.
	ErrCutOff = errors.New("the reply is cut off")
)

// Reasons for fact.Drops. The MERGE parser uses the same words.
const (
	unknownEnd      = "relationship with an unknown end"
	ambiguousEnd    = "relationship with an ambiguous end"
	badEntity       = "malformed entity"
	badRelationship = "malformed relationship"
	badProperties   = "malformed properties"
	nullValue       = "null property"
	inexactValue    = "property stored as JSON text"
)

func errTooLarge() error { return fmt.Errorf("the reply is over the limit of %d MiB", MaxBytes>>20) }

func errTooDeep() error { return fmt.Errorf("the reply nests deeper than the limit of %d", MaxDepth) }

// Join appends replies to parts of one passage, keeping their ids apart.
func Join(parts ...fact.Reply) fact.Reply {
	var joined fact.Reply
	for i, part := range parts {
		prefix := strconv.Itoa(i+1) + "."
		for _, e := range part.Entities {
			e.ID = prefix + e.ID
			joined.Entities = append(joined.Entities, e)
		}
		for _, r := range part.Relationships {
			r.From, r.To = prefix+r.From, prefix+r.To
			joined.Relationships = append(joined.Relationships, r)
		}
		joined.Dropped.Merge(part.Dropped)
		joined.Tokens += part.Tokens
	}
	return joined
}

// object is a JSON object whose values are still to be read.
type object map[string]json.RawMessage

// values converts properties, counting those that Neo4j cannot hold as they are.
func values(properties object, dropped *fact.Drops) fact.Values {
	var out fact.Values
	for name, raw := range properties {
		value, exact := valueOf(raw)
		if value == "" {
			dropped.Add(nullValue, 1)
			continue
		}
		if !exact {
			dropped.Add(inexactValue, 1)
		}
		if out == nil {
			out = make(fact.Values, len(properties))
		}
		out[name] = value
	}
	return out
}

// valueOf is fact.ParseValue, sparing strings and integers the cost of a decoder.
func valueOf(raw []byte) (value fact.Value, exact bool) {
	if raw[0] != '"' {
		if n, err := strconv.ParseInt(string(raw), 10, 64); err == nil {
			return fact.Int(n), true
		}
		return fact.ParseValue(raw)
	}
	err := value.UnmarshalJSON(raw)
	return value, err == nil
}

// textOf returns a JSON string or number as text.
func textOf(raw []byte) (text string, ok bool) {
	switch {
	case len(raw) == 0:
		return "", false
	case raw[0] == '"':
		value, _ := valueOf(raw)
		return value.Text(), true
	case raw[0] == '-' || '0' <= raw[0] && raw[0] <= '9':
		return string(raw), true
	}
	return "", false
}

// freshID returns an id that is not taken, and takes it.
func freshID(taken map[string]bool) string {
	for n := len(taken) + 1; ; n++ {
		if id := "+" + strconv.Itoa(n); !taken[id] {
			taken[id] = true
			return id
		}
	}
}
