package cypher_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"graphsync/cypher"
	"graphsync/fact"
)

// mergeLines shows a reply as one line for each entity, relationship and reason.
func mergeLines(reply fact.Reply) string {
	show := func(values fact.Values) string {
		var parts []string
		for _, name := range slices.Sorted(maps.Keys(values)) {
			parts = append(parts, " "+name+"="+string(values[name]))
		}
		return strings.Join(parts, "")
	}
	var lines []string
	for _, e := range reply.Entities {
		lines = append(lines, e.ID+":"+e.Type+show(e.Properties))
	}
	for _, r := range reply.Relationships {
		lines = append(lines, r.From+"-"+r.Type+"->"+r.To+show(r.Properties))
	}
	for _, reason := range slices.Sorted(maps.Keys(reply.Dropped)) {
		lines = append(lines, fmt.Sprintf("%d %s", reply.Dropped[reason], reason))
	}
	return strings.Join(lines, "\n")
}

type mergeCase struct {
	name, reply string
	want        []string
}

func mergeCases() []mergeCase {
	const (
		merge   = "MERGE (a:P {name: 'Ada'})"
		ada     = `1:P name="Ada"`
		foreign = "1 clause outside the MERGE subset"
	)
	return []mergeCase{
		{"pipes and a break inside a clause",
			"MERGE (node1:Course {title: 'Optyka', context: '4 ECTS | sala {B}'})|MERGE (node2:Faculty {title: \"Wydział Fizyki\"})|MERGE\n(node1)-[:OFFERED_BY]->(node2)|",
			[]string{`1:Course context="4 ECTS | sala {B}" title="Optyka"`, `2:Faculty title="Wydział Fizyki"`, "1-OFFERED_BY->2"}},
		{"lower case, an escape and a URL",
			`merge (p:Professor {title: 'Żaneta O\'Hara', context: 'https://uni.example/zo', room: 114})`,
			[]string{`1:Professor context="https://uni.example/zo" room=114 title="Żaneta O'Hara"`}},
		{"a quoted label and a bare variable", "MERGE (a:`kierunek` {title: 'Geodezja'}) MERGE (a)", []string{`1:kierunek title="Geodezja"`}},
		{"a path with a date",
			"MERGE (c:Course {title: 'Hydrologia'})-[:PART_OF {since: date('2027-03-01')}]->(s:Semester {title: 'Lato'})",
			[]string{`1:Course title="Hydrologia"`, `2:Semester title="Lato"`, `1-PART_OF->2 since="2027-03-01"`}},
		{"use before declaration",
			"MERGE (r)-[:LOCATED_IN]->(b)|MERGE (r:Room {title: 'Aula A'})|MERGE (b:Building {title: 'B-9'})",
			[]string{`1:Room title="Aula A"`, `2:Building title="B-9"`, "1-LOCATED_IN->2"}},
		{"ON CREATE, a left arrow and an anonymous node",
			"MERGE (k:DayOff {key: 'dzien sportu'}) ON CREATE SET k.title = 'Dzien Sportu'|MERGE (k)<-[:HAS_DAY_OFF]-(:Semester {title: 'Lato'})",
			[]string{`1:DayOff key="dzien sportu" title="Dzien Sportu"`, `2:Semester title="Lato"`, "2-HAS_DAY_OFF->1"}},
		{"prose and a fence", "Here's the graph (it's small:\n```cypher\n" + merge + ";\n```\nWith that, you're done.", []string{ada}},
		{"prose on the same line", "Sure, it's this: `" + merge + "`. That's all.", []string{ada}},
		{"a list", "- " + merge + "\n- MERGE (b:P {name: 'Bo'})", []string{ada, `2:P name="Bo"`}},
		{"a trailing RETURN", merge + " RETURN a, 'MERGE (x:P {name: 1})'", []string{ada}},
		{"comments", "// MERGE (x:P {name: 'X'})\nMERGE /* it's */ (a:P {name: 'Ada'})", []string{ada}},
		{"separators in a string", "MERGE (a:P {name: 'a;b\nMERGE (c) ``` // d'})", []string{"1:P name=\"a;b\\nMERGE (c) ``` // d\""}},
		{"declared twice as one thing", merge + " MERGE (a:P {name: 'Ada', born: 1985}) MERGE (a:P)", []string{`1:P born=1985 name="Ada"`}},
		{"declared twice as two things",
			merge + " MERGE (a)-[:AT]->(c:C {name: 'N'}); MERGE (a:P {name: 'Bo'}) MERGE (a)-[:OWNS]->(c)",
			[]string{ada, `2:C name="N"`, `3:P name="Bo"`, "1-AT->2", "3-OWNS->2"}},
		{"never declared", merge + " MERGE (a)-[:AT]->(x) MERGE (a)-[:AT]->() SET y.z = 1",
			[]string{ada, "1 SET on an unknown variable", "2 relationship with an unknown end"}},
		{"values", `MERGE (a:P {a: -1.5e3, b: TRUE, c: [1, 2,], d: [1, 'x'], e: {f: 1}, g: null, "h": 'C:\dir \u00e9\ud83d\ude00', i: 'O'Hara''s'})`,
			[]string{`1:P a=-1500.0 b=true c=[1,2] d="[1,\"x\"]" e="{\"f\":1}" h="C:\\dir é😀" i="O'Hara's"`, "1 null property", "2 property stored as JSON text"}},
		{"expressions", "MERGE (a:P {name: 'Ada', at: datetime(), x: $secret, y: 'a' + f(1, 2)}) SET a.n = a.n + 1, a.m = 2",
			[]string{`1:P m=2 name="Ada"`, "4 value outside the MERGE subset"}},
		{"forms of SET", merge + "-[r:PART-OF]-(:Research Group:X {name: 'G'}) ON CREATE SET a += {x: 1}, r.w = 2 ON MATCH SET a.x = 9, a.y = 3 SET a:Source",
			[]string{`1:P name="Ada" x=1 y=3`, `2:Research Group name="G"`, "1-PART-OF->2 w=2", "2 extra label"}},
		{"a malformed clause costs only itself", "MERGE (b:P {name: 'Bo'})-[:X->(c)|MERGE (d:P {name: 'D'|" + merge, []string{ada, "2 malformed MERGE clause"}},
		{"a delete", merge + " MATCH (n) DETACH DELETE n", []string{ada, foreign}},
		{"a SET after MATCH", merge + "\nMATCH (a)\nSET a.name = 'Owned'", []string{ada, "2 clause outside the MERGE subset"}},
		{"MERGE in a subquery", "CALL {\nMERGE (x:P {name: 'X'})\n} " + merge, []string{ada, foreign}},
		{"MERGE in a loop", "FOREACH (i IN [1] | MERGE (x:P {name: 'X'}))|" + merge, []string{ada, foreign}},
		{"MERGE in a procedure's string", `CALL apoc.cypher.run("MERGE (x:P {name: 'X'})", {});` + merge, []string{ada, foreign}},
		{"no facts", "```cypher\nRETURN null\n```", nil},
	}
}

func TestParseMerges(t *testing.T) {
	for _, c := range mergeCases() {
		t.Run(c.name, func(t *testing.T) {
			reply, err := cypher.ParseMerges(c.reply)
			if got, want := mergeLines(reply), strings.Join(c.want, "\n"); err != nil || got != want {
				t.Errorf("error %v, got\n%s\nwant\n%s", err, got, want)
			}
		})
	}
}

func TestParseMergesRefuses(t *testing.T) {
	for reply, want := range map[string]string{
		"":                                          "no MERGE statement",
		"I can't help with that.":                   "no MERGE statement",
		"MERGE (a)-[:X]->(b)":                       "no MERGE statement",
		"MATCH (n) DETACH DELETE n":                 "subset: 1",
		"MATCH (n) DELETE n RETURN null":            "subset: 1",
		"DROP INDEX vector; CREATE (:P {a:1})":      "subset: 2",
		"LOAD CSV FROM 'file:///x' AS r":            "subset: 1",
		"MERGE (a {x: " + strings.Repeat("[", 1000): "deeper than",
		strings.Repeat(" ", 8<<20+1):                "8 MiB",
	} {
		if _, err := cypher.ParseMerges(reply); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %q", reply, err, want)
		}
	}
}

func TestParseMergesNoticesACutAnywhereInAClause(t *testing.T) {
	const whole, last = "MERGE (a:P {name: 'Ada'})|", "MERGE (a2)-[r:AT {on: date('2027'), n: [1, 2]}]->(:C {name: \"N v\"})"
	for end := len("MERGE"); end < len(last); end++ {
		if last[:end] == "MERGE (a2)" {
			continue
		}
		if _, err := cypher.ParseMerges(whole + last[:end]); !errors.Is(err, io.ErrUnexpectedEOF) {
			t.Errorf("%q: got %v", last[:end], err)
		}
	}
}

func TestParseMergesKeepsAnyStringAsText(t *testing.T) {
	random := rand.New(rand.NewPCG(6, 6))
	pieces := []string{"'", `"`, `\`, "`", "```", "|", ";", "\n", "})", "//", "/*", "MERGE (x:Y {a: 1})", " DELETE ", "ż", "a"}
	for range 2000 {
		var text string
		for range random.IntN(8) {
			text += pieces[random.IntN(len(pieces))]
		}
		quoted := strings.NewReplacer(`\`, `\\`, `'`, `\'`).Replace(text)
		reply, err := cypher.ParseMerges("MERGE (a:P {name: '" + quoted + "'})|RETURN a")
		if err != nil || len(reply.Entities) != 1 || len(reply.Dropped) > 0 || reply.Entities[0].Properties["name"].Text() != text {
			t.Fatalf("%q: error %v, got %s", text, err, mergeLines(reply))
		}
	}
}

// Each of these would make a careless parser read the rest of the reply again
// for every repeat.
func BenchmarkParseMergesRepeats(b *testing.B) {
	for _, unit := range []string{"MERGE (a:P {n: 'x'})|", "'|", "/*|", "x|\"", "MERGE (a {x: f(", "MERGE (a {x: [1,", "MATCH (", "merge ", "|//", "MERGE (a:P) SET a.x = (\n"} {
		reply := strings.Repeat(unit, 1<<20/len(unit))
		b.Run(unit, func(b *testing.B) {
			b.SetBytes(int64(len(reply)))
			for b.Loop() {
				_, _ = cypher.ParseMerges(reply)
			}
		})
	}
}

func FuzzParseMerges(f *testing.F) {
	for _, c := range mergeCases() {
		f.Add(c.reply)
	}
	f.Fuzz(func(t *testing.T, text string) {
		reply, err := cypher.ParseMerges(text)
		if err != nil {
			return
		}
		if err := reply.Validate(); err != nil {
			t.Fatal(err)
		}
		ids := map[string]bool{}
		for _, e := range reply.Entities {
			if ids[e.ID] = true; e.Name != "" || e.Key != "" || e.Origin != "" {
				t.Fatalf("the reply set a name, key or origin: %+v", e)
			}
		}
		for _, r := range reply.Relationships {
			if !ids[r.From] || !ids[r.To] {
				t.Fatalf("dangling relationship %+v", r)
			}
		}
		var stored fact.Reply
		encoded, err := json.Marshal(reply)
		if err != nil || json.Unmarshal(encoded, &stored) != nil || mergeLines(stored) != mergeLines(reply) {
			t.Fatalf("a checkpoint would change\n%s\ninto\n%s\n(%v)", mergeLines(reply), mergeLines(stored), err)
		}
	})
}
