package reply

import (
	"slices"
	"strings"
	"testing"

	"graphsync/fact"
)

func outcome(raw string, read func(Line) (fact.Reply, error)) string {
	line, err := ParseLine([]byte(raw))
	var reply fact.Reply
	if err == nil {
		reply, err = read(line)
	}
	if err != nil {
		return "error: " + err.Error()
	}
	return show(reply)
}

func wantOutcome(t *testing.T, raw, got, want string) {
	t.Helper()
	words, fails := strings.CutPrefix(want, "error: ")
	if got != want && (!fails || !strings.HasPrefix(got, "error: ") || !strings.Contains(got, words)) {
		t.Errorf("%.200s\ngot  %s\nwant %s", raw, got, want)
	}
}

func TestLineFacts(t *testing.T) {
	for raw, want := range map[string]string{
		"\uFEFF" + clean + "\r\n":                                       shown,
		`{"entities": null, "relationships": null}`:                     "",
		`{"entities": [], "error": null}`:                               "",
		`{"cypher": ""}`:                                                "",
		`{"cypher": "MERGE (a:P {name: 'Ada'})"}`:                       `P: name="Ada"`,
		`{"cypher": "MATCH (n) DETACH DELETE n"}`:                       "error: outside the MERGE subset",
		`{"cypher": "MERGE (a:P)", "entities": [{}]}`:                   "error: one form",
		`{"error": "no licence", "entities": []}`:                       "error: no licence",
		`{"entities": [{"name": "Ada"}]}`:                               "error: has no id",
		`{"entities": [{"id": 1}, {"id": "1"}]}`:                        "error: must be unique",
		`{"entities": [{"id": [1]}]}`:                                   "error: neither a string nor a number",
		`{"entities": {}}`:                                              `error: "entities" in the answer cannot be a JSON object`,
		`{"entities": [`:                                                "error: on one line",
		`{}`:                                                            "error: for no facts",
		`{"level": "info"}`:                                             "error: not an answer",
		`{"entities": ` + strings.Repeat("[", MaxDepth):                 "error: deeper than",
		`{"entities": [` + ada + `], "relationships": [` + works + `]}`: "P:Ada; 1 relationship with an unknown end",
		`{"entities": [{"id": 1, "name": "A", "properties": {"n": null, "m": {}, "i": 2}}]}`: `:A i=2 m="{}"; 1 null property; 1 property stored as JSON text`,
	} {
		wantOutcome(t, raw, outcome(raw, Line.Facts), want)
	}
}

func TestAdditionsCanBeAppended(t *testing.T) {
	facts := fact.Reply{Entities: []fact.Entity{
		{ID: "1", Type: "P", Name: "Ada", Key: "exact"},
		{ID: "+3", Type: "C", Properties: fact.Values{"title": fact.String("Norvane")}},
	}}
	const before = `P:Ada; C: title="Norvane"`
	appended := func(line Line) (fact.Reply, error) {
		all, err := line.Additions(facts)
		if err != nil {
			return all, err
		}
		all.Entities = slices.Concat(facts.Entities, all.Entities)
		for _, e := range all.Entities {
			if (e.Name == "Ada") != (e.Key == "exact") {
				t.Errorf("wrong key on %+v", e)
			}
		}
		return all, all.Validate()
	}
	for raw, want := range map[string]string{
		`{}`: before,
		`{"entities": [{"id": "o", "type": "T", "name": "Oslo", "key": "exact"}], "relationships": [{"from": 1, "to": "o", "type": "IN"}]}`: before + "; T:Oslo; Ada-IN->Oslo",
		`{"entities": [{"id": 1, "properties": {"born": 1985}}]}`:                                                                           before + "; P:Ada born=1985",
		`{"entities": [{"id": "+3", "type": "C", "name": "Norvane", "properties": {"staff": 9}}]}`:                                          before + `; C: staff=9 title="Norvane"`,
		`{"cypher": "MERGE (a:T {name: 'Oslo'})-[:IN]->(:T {name: 'Norway'})"}`:                                                             before + `; T: name="Oslo"; T: name="Norway"; Oslo-IN->Norway`,
		`{"cypher": "MERGE (a:T {name: 'Oslo'})-[:IN]->(b)"}`:                                                                               "error: never declares",
		`{"entities": [{"id": 1, "name": "Bo"}]}`:                                                                                           "error: already belongs",
		`{"entities": [{"id": 1, "type": "C"}]}`:                                                                                            "error: already belongs",
		`{"entities": [{"id": "+3", "properties": {"name": "Other"}}]}`:                                                                     "error: would rename",
		`{"entities": [{"name": "Bo"}]}`:                                                                                                    "error: has no id",
		`{"relationships": [{"from": 1, "to": "z", "type": "IN"}]}`:                                                                         "error: no entity has",
	} {
		wantOutcome(t, raw, outcome(raw, appended), want)
	}
}

func BenchmarkLine(b *testing.B) {
	raw := []byte(`{"entities": [{"id": "b", "type": "P", "name": "Bo", "properties": {"born": 1985, "role": "engineer"}}, ` +
		ada + `,` + norvane + `], "relationships": [` + works + `,` + works + `]}`)
	for b.Loop() {
		line, _ := ParseLine(raw)
		if reply, err := line.Facts(); err != nil || len(reply.Entities) != 3 {
			b.Fatal(reply, err)
		}
	}
}

func TestAnEnrichersValueForAPropertyThatExistsIsCounted(t *testing.T) {
	vocabulary, err := fact.Schema{FallbackLabel: "Topic", NameProperty: "name"}.Compile(fact.Reserved{})
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"Ada", ""} {
		facts := fact.Reply{Entities: []fact.Entity{{ID: "1", Type: "P", Name: name, Properties: fact.Values{"title": fact.String("Ada"), "born": fact.Int(1985)}}}}
		line, _ := ParseLine([]byte(`{"entities": [{"id": 1, "properties": {"born": 1986}}]}`))
		added, err := line.Additions(facts)
		claims, dropped := vocabulary.Claims(facts.Extended(added))
		if err != nil || claims[0].Values["born"] != fact.Int(1985) || dropped[fact.SecondValue]+added.Dropped[fact.SecondValue] != 1 {
			t.Errorf("got %+v, dropped %v and %v, error %v", claims, dropped, added.Dropped, err)
		}
	}
}

func FuzzLine(f *testing.F) {
	f.Add(`{"entities": [` + ada + `,` + norvane + `], "relationships": [` + works + `]}`)
	f.Add(`{"entities": [{"id": 1, "properties": {"born": 1985}}]}`)
	f.Add(`{"cypher": "MERGE (a:T {name: 'Oslo'})-[:IN]->(:T {name: 'Norway'})"}`)
	facts := fact.Reply{Entities: []fact.Entity{{ID: "1", Type: "P", Name: "Ada"}}}
	f.Fuzz(func(t *testing.T, raw string) {
		line, err := ParseLine([]byte(raw))
		if err != nil {
			return
		}
		if got, err := line.Facts(); err == nil && got.Validate() != nil {
			t.Errorf("the ids of %+v collide", got)
		}
		if added, err := line.Additions(facts); err == nil && facts.Extended(added).Validate() != nil {
			t.Errorf("%+v cannot be appended", added)
		}
	})
}
