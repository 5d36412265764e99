package reply

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"graphsync/cypher"
	"graphsync/fact"
)

// Version changes whenever a model's reply may read as different facts.
const Version = "1"

// Merges reads a model's reply of MERGE statements.
func Merges(text string) (fact.Reply, error) {
	text, err := withoutThoughts(text)
	if err != nil {
		return fact.Reply{}, err
	}
	facts, err := cypher.ParseMerges(text)
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return fact.Reply{}, ErrCutOff
	}
	return facts, err
}

// JSON reads a model's JSON reply, wherever it stands among thoughts, prose and
// code fences.
func JSON(text string) (fact.Reply, error) {
	text, err := withoutThoughts(text)
	if err != nil {
		return fact.Reply{}, err
	}
	found, err := findAnswers(text)
	if err != nil {
		return fact.Reply{}, err
	}
	// A fence marks the answer; an empty one beside it only shows the format.
	found = prefer(found, func(a answer) bool { return a.fenced })
	found = prefer(found, func(a answer) bool { return len(a.entities)+len(a.relationships) > 0 })
	found = slices.CompactFunc(found, func(a, b answer) bool { return a.source == b.source })
	switch {
	case len(found) == 0:
		return fact.Reply{}, fmt.Errorf(`%w: it has no JSON object with a list of "entities"`, ErrNoAnswer)
	case len(found) == 2 && len(found[0].relationships)+len(found[1].entities) == 0:
		found[0].relationships = found[1].relationships
	case len(found) > 1:
		return fact.Reply{}, fmt.Errorf("%w: it has %d different ones", ErrNoAnswer, len(found))
	}
	return repair(found[0])
}

func prefer(answers []answer, better func(answer) bool) []answer {
	if !slices.ContainsFunc(answers, better) {
		return answers
	}
	return slices.DeleteFunc(answers, func(a answer) bool { return !better(a) })
}

// withoutThoughts removes a reasoning model's think blocks. A tag counts only
// where it cannot be a passage's words quoted in the answer.
func withoutThoughts(text string) (string, error) {
	if len(text) > MaxBytes {
		return "", errTooLarge()
	}
	text = strings.TrimSpace(text)
	if json.Valid([]byte(text)) {
		return text, nil
	}
	for _, tag := range [][2]string{
		{"<think>", "</think>"}, {"<thinking>", "</thinking>"}, {"<thought>", "</thought>"},
		{"<reasoning>", "</reasoning>"}, {"[THINK]", "[/THINK]"},
	} {
		for strings.HasPrefix(text, tag[0]) {
			_, after, closed := strings.Cut(text, tag[1])
			if !closed {
				return "", ErrCutOff
			}
			text = strings.TrimSpace(after)
		}
		// A block may come later, or the server's template may have opened it.
		if before, after, closed := strings.Cut(text+"\n", tag[1]); closed && startsAnswer(after) {
			kept, _, opened := strings.Cut(before, tag[0])
			if !opened {
				kept = ""
			}
			text = strings.TrimSpace(kept + "\n" + after)
		}
	}
	if text == "" {
		return "", fmt.Errorf("%w: it is empty", ErrNoAnswer)
	}
	return text, nil
}

func startsAnswer(text string) bool {
	return slices.ContainsFunc([]string{"\n", `{"`, "{\n", "```json", "```cypher", "```\n", "MERGE ("}, func(start string) bool {
		return strings.HasPrefix(strings.TrimLeft(text, " \t\r"), start)
	})
}

// answer is a JSON value of the right outline, its items still unread.
type answer struct {
	entities, relationships []json.RawMessage
	source                  string
	fenced                  bool
}

func findAnswers(text string) ([]answer, error) {
	var found []answer
	var broken error
	fenced := false
	for i := 0; i < len(text); {
		switch rest := text[i:]; {
		case strings.HasPrefix(rest, "```"):
			fenced = !fenced
			i += 3
		case startsJSON(rest):
			mended, size, err := mend(rest)
			if err != nil {
				return nil, err
			}
			if a, ok := outline(mended, 0); ok {
				a.source, a.fenced = string(mended), fenced
				found = append(found, a)
			} else if !json.Valid(mended) && (fenced || strings.Contains(strings.ToLower(rest[:size]), "entities")) {
				// What else parses may be an example, or a piece of this.
				broken = fmt.Errorf("%w: its JSON is malformed", ErrNoAnswer)
			}
			i += size
		default:
			i++
		}
	}
	if slices.ContainsFunc(found, func(a answer) bool { return a.fenced && len(a.entities) > 0 }) {
		return found, nil
	}
	return found, broken
}

// outline finds the two lists in an object, in a wrapper around one, or mixed
// in a bare list.
func outline(raw []byte, depth int) (a answer, ok bool) {
	var list []json.RawMessage
	if json.Unmarshal(raw, &list) == nil {
		if len(list) == 1 {
			if a, ok = outline(list[0], depth+1); ok {
				return a, true
			}
		}
		return sortItems(list, depth)
	}
	f, isObject := readFields(raw)
	if !isObject || depth > 2 {
		return a, false
	}
	entities, relationships := f.take("entities", "nodes", "vertices"), f.take("relationships", "relations", "edges", "links")
	if entities == nil && relationships == nil {
		for _, inner := range f.rest {
			if len(f.rest) == 1 || strings.HasPrefix(string(inner), "{") && f.count('{') == 1 {
				return outline(inner, depth+1)
			}
		}
		return a, false
	}
	ok = (entities == nil || json.Unmarshal(entities, &a.entities) == nil) &&
		(relationships == nil || json.Unmarshal(relationships, &a.relationships) == nil)
	return a, ok && (a.entities != nil || a.relationships != nil)
}

func sortItems(list []json.RawMessage, depth int) (a answer, ok bool) {
	for _, item := range list {
		f, _ := readFields(item)
		switch {
		case f.takeEnd(fromKeys()) != "" && f.takeEnd(toKeys()) != "":
			a.relationships = append(a.relationships, item)
		case f.takeText("type", "label") != "":
			a.entities = append(a.entities, item)
		default:
			return a, false
		}
	}
	// Under an unknown key, such as "errors", a list could be anything.
	return a, depth == 0 && len(a.entities) > 0
}
