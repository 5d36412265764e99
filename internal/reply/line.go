package reply

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"graphsync/cypher"
	"graphsync/fact"
)

// Line is a program's answer.
type Line struct {
	Entities []struct {
		ID         scalar `json:"id"`
		Type       string `json:"type"`
		Name       scalar `json:"name"`
		Properties object `json:"properties"`
	} `json:"entities"`
	Relationships []struct {
		From       scalar `json:"from"`
		To         scalar `json:"to"`
		Type       string `json:"type"`
		Properties object `json:"properties"`
	} `json:"relationships"`
	Cypher *string    `json:"cypher"`
	Error  fact.Value `json:"error"`

	bare bool // the answer was {}
}

// scalar is a string, or a number as text.
type scalar string

func (s *scalar) UnmarshalJSON(raw []byte) error {
	text, ok := textOf(raw)
	if !ok && string(raw) != "null" {
		return errors.New("an id, name, from or to is neither a string nor a number")
	}
	*s = scalar(text)
	return nil
}

// ParseLine reads one line of a program's output. It returns ErrNoAnswer for a
// line that does not try to be an answer, such as a log message.
func ParseLine(raw []byte) (Line, error) {
	raw = bytes.TrimSpace(bytes.TrimPrefix(raw, []byte("\uFEFF")))
	switch {
	case !bytes.HasPrefix(raw, []byte("{")):
		return Line{}, ErrNoAnswer
	case len(raw) > MaxBytes:
		return Line{}, errTooLarge()
	case tooDeep(raw):
		return Line{}, errTooDeep()
	}
	var line Line
	if err := json.Unmarshal(raw, &line); err != nil {
		if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
			return Line{}, fmt.Errorf("%q in the answer cannot be a JSON %s", mismatch.Field, mismatch.Value)
		}
		return Line{}, fmt.Errorf("the answer is not one JSON object of the right shape on one line: %w", err)
	}
	if line.Entities == nil && line.Relationships == nil && line.Cypher == nil && !line.failed() {
		// Go programs write an empty list as null.
		var fields object
		_ = json.Unmarshal(raw, &fields) // it was an object above
		if line.bare = len(fields) == 0; !line.bare && fields["entities"] == nil && fields["relationships"] == nil {
			return Line{}, ErrNoAnswer
		}
	}
	return line, nil
}

func tooDeep(raw []byte) bool {
	depth, quoted := 0, false
	for i := 0; i < len(raw) && depth <= MaxDepth; i++ {
		switch c := raw[i]; {
		case c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case quoted:
		case c == '{' || c == '[':
			depth++
		case c == '}' || c == ']':
			depth--
		}
	}
	return depth > MaxDepth
}

func (l Line) failed() bool { return l.Error.Text() != "" && l.Error != "false" }

// Facts returns an extractor's answer.
func (l Line) Facts() (fact.Reply, error) {
	if l.bare {
		return fact.Reply{}, errors.New(`the answer is {}: for no facts, write {"entities": []}`)
	}
	facts, err := l.read()
	if err != nil {
		return fact.Reply{}, err
	}
	known := idsOf(facts)
	facts.Relationships = slices.DeleteFunc(facts.Relationships, func(r fact.Relationship) bool {
		dangling := !known[r.From] || !known[r.To]
		if dangling {
			facts.Dropped.Add(unknownEnd, 1)
		}
		return dangling
	})
	return facts, nil
}

func (l Line) read() (fact.Reply, error) {
	var out fact.Reply
	switch {
	case l.failed():
		return out, errors.New(l.Error.Text())
	case l.hasMerges() && len(l.Entities)+len(l.Relationships) > 0:
		return out, errors.New(`the answer has both "cypher" and lists of facts: give one form`)
	case l.hasMerges():
		return cypher.ParseMerges(*l.Cypher)
	}
	out.Entities = slices.Grow(out.Entities, len(l.Entities))
	for _, e := range l.Entities {
		out.Entities = append(out.Entities, fact.Entity{
			ID: string(e.ID), Type: e.Type, Name: string(e.Name), Properties: values(e.Properties, &out.Dropped),
		})
	}
	for _, r := range l.Relationships {
		out.Relationships = append(out.Relationships, fact.Relationship{
			From: string(r.From), To: string(r.To), Type: r.Type, Properties: values(r.Properties, &out.Dropped),
		})
	}
	return out, out.Validate()
}

// A program that joins no statements has found no facts.
func (l Line) hasMerges() bool { return l.Cypher != nil && strings.TrimSpace(*l.Cypher) != "" }

func idsOf(reply fact.Reply) map[string]bool {
	ids := make(map[string]bool, len(reply.Entities))
	for _, e := range reply.Entities {
		ids[e.ID] = true
	}
	return ids
}
