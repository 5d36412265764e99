package sync

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"graphsync/fact"
	"graphsync/internal/expect"
)

func TestABadFileIsNamedAndKeepsItsFacts(t *testing.T) {
	w := newWorld(t)
	bad := map[string][]byte{"binary.md": {'a', 0, 1, 2}, "latin.md": []byte("caf\xe9"), "wordy.md": []byte(strings.Repeat("word ", 2<<20)), "huge.md": nil}
	for name := range bad {
		w.write(name, fmt.Sprintf(`File "%s" has state "good".`, name))
	}
	w.refresh()
	for name, data := range bad {
		w.writeBytes(name, data)
	}
	w.must(os.Truncate(filepath.Join(w.docs, "huge.md"), fact.MaxFileBytes+1))
	w.write("fine.md", owns)
	report := w.expect(Counts{Added: 1, Failed: 4})
	for i, want := range [][2]string{{"binary.md", "binary"}, {"huge.md", "64 MiB"}, {"latin.md", "encoding"}, {"wordy.md", "8 MiB"}} {
		expect.Same(t, "subject", report.Problems[i].Subject, "docs/"+want[0])
		contains(t, "the reason", report.Problems[i].Reason, want[1])
	}
	expect.Same(t, "old facts", len(w.query(`MATCH (f:File {collection: $c, state: 'good'}) RETURN f.name`)), 4)
	for _, p := range w.expect(Counts{Unchanged: 1, Failed: 4}).Problems {
		expect.Same(t, p.Subject+" is new", p.New, false)
	}
}

func TestOddNamesAndValuesStayText(t *testing.T) {
	w := newWorld(t)
	long, nested := strings.Repeat("né", 20000), strings.Repeat(strings.Repeat("d", 200)+"/", 15)
	w.extract = func(_ context.Context, text string) (fact.Reply, error) {
		values := fact.Values{"uid": fact.String("mine"), "_winners": fact.String("mine"), "a`b }": fact.String("'\"\\\t\n\x00<&>\u2028"), "none": ""}
		for name, raw := range map[string]string{"map": `{"b": 1, "a": [null]}`, "mixed": `[1, "a"]`, "numbers": `[1, 2.5]`, "whole": `2.0`, "empty": `[]`} {
			values[name], _ = fact.ParseValue([]byte(raw))
		}
		return fact.Reply{
			Entities: []fact.Entity{
				{ID: "1", Type: "X`) DETACH DELETE e //", Name: long, Properties: values},
				{ID: "2", Type: "Source", Name: "C++"}, {ID: "3", Type: `\u0060`, Name: "C#"}, {ID: "4", Name: text[:1]},
			},
			Relationships: []fact.Relationship{{From: "1", To: "2", Type: "FROM_SOURCE", Properties: values}, {From: "2", To: "9", Type: "LOST"}},
		}, nil
	}
	names := []string{"a#b.md", "tab\tand\nline.MD", "\xff\xfe.txt", "é.md", "e\u0301.md", "😀.md", "\uFFFF.md", nested + "deep.md"}
	for i, name := range names {
		w.write(name, fmt.Sprint(i))
	}
	w.expect(Counts{Added: len(names)})
	expect.Same(t, "labels", w.query(`MATCH (e:__Entity__ {collection: $c}) UNWIND labels(e) AS label RETURN DISTINCT label`),
		[]string{`{"label":"Topic"}`, `{"label":"U0060"}`, `{"label":"XDETACHDELETEE"}`, `{"label":"__Entity__"}`})
	contains(t, "the export", w.export(), `"map":"{\"a\":[null],\"b\":1}"`, `"mixed":"[1,\"a\"]"`, `"numbers":[1.0,2.5]`, `"whole":2.0`, `"type":"RELATED_TO"`)
	lacks(t, "the export", w.export(), "mine", "LOST")
	w.requireSound()
	for _, name := range names[:4] {
		w.remove(name)
	}
	w.expect(Counts{Deleted: 4, Unchanged: 4})
	w.requireFresh()
}

func TestAnIDMayBeLongerThanAnIndexKey(t *testing.T) {
	w := newWorld(t)
	long := strings.Repeat("x", 9000)
	pages := shelf{long: owns, "other": "Nothing."}
	w.wrapFolder(func(Upstream) Upstream { return pages })
	w.expect(Counts{Added: 2})
	expect.Same(t, "citations", w.query(ownership), []string{`{"cites":"docs/` + long + `"}`})
	delete(pages, long)
	w.expect(Counts{Deleted: 1, Unchanged: 1})
	expect.Same(t, "entities", w.query(entityNames), nil)
}

func TestTheSchemaAppliesWithNoExtraction(t *testing.T) {
	w := newWorld(t)
	w.write("a.md", `Employee "Ada" WORKS_AT Firm "NVL". Employee "Ada" has note "first". Employee "Ada" LIKES Note "Tea".`)
	w.write("b.md", `Person "ADA" WORKS_AT Firm "Norvane Ltd". Person "ADA" has note "second".`)
	w.refresh()
	w.calls()
	plain := w.export()
	for _, c := range []struct {
		schema    string
		has, lost []string
	}{
		{`{label_aliases: {Employee: Person}}`, []string{`"note":"first"`}, []string{`"type":"Employee"`, `"note":"second"`}},
		{`{label_aliases: {Employee: Person}, join: [note]}`, []string{`"note":"first\nsecond"`}, nil},
		{`{labels: [Person], fallback_label: Other}`, []string{`"type":"Other","key":"tea"`, `"type":"Person"`}, []string{`"type":"Firm"`}},
		{`{relationships: [WORKS_AT]}`, []string{`"type":"RELATED_TO"`, `"type":"WORKS_AT"`}, []string{`"type":"LIKES"`}},
		{`{aliases: {nvl: Norvane Ltd}}`, []string{`"name":"Norvane Ltd"`}, []string{`"key":"nvl"`}},
		{`{name_property: title}`, []string{`"title":"Tea"`}, []string{`"name":`}},
		{`{internal_labels: [Note]}`, []string{`"type":"Topic","key":"tea"`}, []string{`"type":"Note"`}},
	} {
		w.settings["schema"] = c.schema
		w.refresh()
		contains(t, c.schema, w.export(), c.has...)
		lacks(t, c.schema, w.export(), c.lost...)
		w.requireSound()
	}
	delete(w.settings, "schema")
	w.refresh()
	expect.Same(t, "the export with the first schema again", w.export(), plain)
	expect.Same(t, "calls", w.calls(), 0)
}

func TestLinksEndAsInAFirstBuild(t *testing.T) {
	w := newWorld(t)
	w.settings["extract"] = "{kind: rules}"
	links := func(want ...string) {
		t.Helper()
		expect.Same(t, "links", w.query(`MATCH (a {collection: $c})-[:LINKS_TO]->(b) RETURN a.key + '>' + b.key AS l`), want)
	}
	w.write("a.md", "See [b](b.md) and [[Notes]].")
	w.refresh()
	links()
	w.write("b.md", "Back to [a](a.md).")
	w.write("x/notes.md", "Notes.")
	w.expect(Counts{Added: 2, Relinked: 1})
	links(`{"l":"docs/a.md\u003edocs/b.md"}`, `{"l":"docs/a.md\u003edocs/x/notes.md"}`, `{"l":"docs/b.md\u003edocs/a.md"}`)
	w.rename("x", "y")
	w.expect(Counts{Moved: 1, Relinked: 1, Unchanged: 1})
	w.requireFresh()

	before := w.export()
	preview := w.delete(DeleteOptions{Names: []string{"b.md"}})
	done := w.delete(DeleteOptions{Names: []string{"b.md"}, Confirm: true})
	expect.Same(t, "the effect against the preview's", done.Graph, preview.Graph)
	lacks(t, "the export", w.export(), "docs/b.md")
	w.restore(RestoreOptions{Run: done.Run})
	expect.Same(t, "the export after restore", w.export(), before)

	w.expect(Counts{Unchanged: 3})
	w.remove("b.md")
	w.expect(Counts{Deleted: 1, Relinked: 1, Unchanged: 1})
	links(`{"l":"docs/a.md\u003edocs/y/notes.md"}`)
	w.requireFresh()
}

func TestALinkFollowsAFailedTargetThroughACrash(t *testing.T) {
	w := newWorld(t)
	w.settings["extract"] = "{kind: rules}"
	w.write("a.md", "See [b](b.md).")
	w.refresh()
	w.writeBytes("b.md", []byte{0})
	rewind, want := w.saved(), w.firstBuild()
	contains(t, "a first build", want, "LINKS_TO")
	w.crashEverywhere(rewind, func() error {
		_, err := w.engine().Refresh(w.context(), RefreshOptions{})
		return err
	}, func(step string) {
		w.refresh()
		expect.Same(t, "the export after a crash "+step, w.export(), want)
	})
}
