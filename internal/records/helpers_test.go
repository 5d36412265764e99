package records_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"go.yaml.in/yaml/v4"

	"graphsync/fact"
	"graphsync/internal/records"
)

// byName is the plainest mapping.
const byName = `[{label: T, name: "${name}"}]`

func mappingsOf(t testing.TB, settings string) (mappings []records.Mapping) {
	t.Helper()
	if err := yaml.Load([]byte(settings), &mappings, yaml.WithKnownFields()); err != nil {
		t.Fatalf("%v in\n%s", err, settings)
	}
	return mappings
}

func extractors(t testing.TB, settings ...string) (all []*records.Extractor) {
	t.Helper()
	for _, each := range settings {
		e, err := records.New(mappingsOf(t, each))
		if err != nil {
			t.Fatalf("%v in\n%s", err, each)
		}
		all = append(all, e)
	}
	return all
}

func readInput(t testing.TB, in records.Input, settings ...string) *records.Reading {
	t.Helper()
	r, err := records.Read(t.Context(), in, extractors(t, settings...))
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func read(t testing.TB, format fact.Format, data string, settings ...string) *records.Reading {
	t.Helper()
	return readInput(t, records.Input{Data: []byte(data), Format: format, MaxChars: 2000}, settings...)
}

func passages(r *records.Reading) (texts []string) {
	for _, span := range r.Spans {
		texts = append(texts, r.Text.At(span))
	}
	return texts
}

// said writes each reply of an extractor on a line: its entities, its relationships and what it dropped.
func said(r *records.Reading, extractor int) (lines []string) {
	for span := range r.Spans {
		reply := r.Reply(extractor, span)
		var parts []string
		names := map[string]string{}
		for _, e := range reply.Entities {
			names[e.ID] = e.Name
			text := e.Type + " " + e.Name
			for _, property := range slices.Sorted(maps.Keys(e.Properties)) {
				text += fmt.Sprintf(" %s=%s", property, e.Properties[property])
			}
			parts = append(parts, text)
		}
		for _, link := range reply.Relationships {
			parts = append(parts, fmt.Sprintf("%s -%s-> %s", names[link.From], link.Type, names[link.To]))
		}
		for _, reason := range slices.Sorted(maps.Keys(reply.Dropped)) {
			parts = append(parts, fmt.Sprintf("%d × %s", reply.Dropped[reason], reason))
		}
		lines = append(lines, strings.Join(parts, " | "))
	}
	return lines
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// hasFaults compares the lines of the faults, and looks for some words in each reason.
func hasFaults(t *testing.T, r *records.Reading, want ...records.Fault) {
	t.Helper()
	got, _, _ := r.Check()
	if !slices.EqualFunc(got, want, func(a, b records.Fault) bool { return a.Line == b.Line && strings.Contains(a.Reason, b.Reason) }) {
		t.Errorf("faults: got %v, want %v", got, want)
	}
}

func fault(line int, words string) records.Fault { return records.Fault{Line: line, Reason: words} }

func claimsOf(t *testing.T, reply fact.Reply) []fact.Claim {
	t.Helper()
	vocabulary, err := fact.Schema{FallbackLabel: "Entity", NameProperty: "name"}.Compile(fact.Reserved{})
	if err != nil {
		t.Fatal(err)
	}
	claims, _ := vocabulary.Claims(reply)
	return claims
}
