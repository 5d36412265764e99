// Package saytest is the extractor and the enricher of the tests. It stands in
// for a paid service, and reads sentences of three forms:
//
//	Company "Norvane" has code "ZX-41".
//	Company "Norvane" OWNS Company "Tellick".
//	Company "Norvane" OWNS Company "Tellick" with share "60".
//
// A passage with the word POISON fails.
package saytest

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"

	"graphsync/fact"
)

var (
	valueSentence = regexp.MustCompile(`(\w+) "([^"]+)" has (\w+) "([^"]+)"\.`)
	linkSentence  = regexp.MustCompile(`(\w+) "([^"]+)" ([A-Z_]+) (\w+) "([^"]+)"(?: with (\w+) "([^"]+)")?\.`)
)

// Extract returns what text says.
func Extract(text string) (fact.Reply, error) {
	reply := fact.Reply{Entities: []fact.Entity{}, Relationships: []fact.Relationship{}}
	if strings.Contains(text, "POISON") {
		return reply, errors.New("the passage is poisoned")
	}
	entity := func(kind, name string) fact.Entity {
		id := kind + ":" + name
		at := slices.IndexFunc(reply.Entities, func(e fact.Entity) bool { return e.ID == id })
		if at < 0 {
			at, reply.Entities = len(reply.Entities), append(reply.Entities, fact.Entity{ID: id, Type: kind, Name: name, Properties: fact.Values{}})
		}
		return reply.Entities[at]
	}
	for _, m := range valueSentence.FindAllStringSubmatch(text, -1) {
		entity(m[1], m[2]).Properties[m[3]] = fact.String(m[4])
	}
	for _, m := range linkSentence.FindAllStringSubmatch(text, -1) {
		r := fact.Relationship{From: entity(m[1], m[2]).ID, Type: m[3], To: entity(m[4], m[5]).ID}
		if m[6] != "" {
			r.Properties = fact.Values{m[6]: fact.String(m[7])}
		}
		reply.Relationships = append(reply.Relationships, r)
	}
	return reply, nil
}

// enrich relates the first entity to a Tag that says how many entities it was given.
func enrich(name string, given []fact.Entity) fact.Reply {
	if len(given) == 0 {
		return fact.Reply{Entities: []fact.Entity{}, Relationships: []fact.Relationship{}}
	}
	return fact.Reply{
		Entities:      []fact.Entity{{ID: name, Type: "Tag", Name: fmt.Sprintf("%s saw %d", name, len(given))}},
		Relationships: []fact.Relationship{{From: given[0].ID, To: name, Type: "TAGGED"}},
	}
}

// Serve is a command: the extractor if role is "extract", else an enricher of
// that name. Before each answer it appends a line to the file log: the role, a
// space, and the digest of the passage.
func Serve(role, log string, in io.Reader, out io.Writer) error {
	calls, err := os.OpenFile(log, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer calls.Close()
	requests, answers := json.NewDecoder(bufio.NewReader(in)), json.NewEncoder(out)
	for requests.More() {
		var request struct {
			Text     string        `json:"text"`
			Entities []fact.Entity `json:"entities"`
		}
		if err := requests.Decode(&request); err != nil {
			return err
		}
		fmt.Fprintln(calls, role, fact.Digest([]byte(request.Text)))
		reply, failure := Extract(request.Text)
		if role != "extract" {
			reply, failure = enrich(role, request.Entities), nil
		}
		if failure != nil {
			err = answers.Encode(map[string]string{"error": failure.Error()})
		} else {
			err = answers.Encode(reply)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
