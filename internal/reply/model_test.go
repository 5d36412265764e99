package reply

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"graphsync/fact"
)

// show puts a reply on one line, with names in place of ids.
func show(reply fact.Reply) string {
	properties := func(values fact.Values) (text string) {
		for _, name := range slices.Sorted(maps.Keys(values)) {
			text += " " + name + "=" + string(values[name])
		}
		return text
	}
	var parts []string
	names := map[string]string{}
	for _, e := range reply.Entities {
		names[e.ID], _ = e.NameUnder("")
		parts = append(parts, e.Type+":"+e.Name+properties(e.Properties))
	}
	for _, r := range reply.Relationships {
		parts = append(parts, names[r.From]+"-"+r.Type+"->"+names[r.To]+properties(r.Properties))
	}
	for _, reason := range slices.Sorted(maps.Keys(reply.Dropped)) {
		parts = append(parts, fmt.Sprint(reply.Dropped[reason], " ", reason))
	}
	return strings.Join(parts, "; ")
}

const (
	ada     = `{"id": "a", "type": "P", "name": "Ada"}`
	norvane = `{"id": "n", "type": "C", "name": "Norvane"}`
	works   = `{"from": "a", "to": "n", "type": "AT"}`
	clean   = `{"entities": [` + ada + `, ` + norvane + `], "relationships": [` + works + `]}`
	decoy   = `{"entities": [{"id": "x", "type": "P", "name": "Decoy"}]}`
	shown   = "P:Ada; C:Norvane; Ada-AT->Norvane"
)

func repairs() [][3]string {
	return [][3]string{
		{"clean", clean, shown},
		{"empty lists", `{"entities": [], "relationships": []}`, ""},
		{"think, fence and remark", "<think>Try " + decoy + "</think>\n```json\n" + clean + "\n```\nThat's {all}.", shown},
		{"think with a fence and an open brace", "<think>```json\n" + decoy + "\n``` {\"a\": [</think>" + clean, shown},
		{"think opened by the template", "Maybe " + decoy + "\n</think>\n\n" + clean, shown},
		{"think after prose", "Sure. <think>" + decoy + "</think>\n" + clean, shown},
		{"tags quoted in a name", "```\n" + `{"entities": [{"type": "T", "name": "<think> and </think> ` + "```" + `"}]}` + "\n```", "T:<think> and </think> ```"},
		{"an example beside a fence", "Like " + decoy + ":\n```\n" + clean + "\n```", shown},
		{"the format beside the answer", `In the form {"entities": []}, it's ` + clean, shown},
		{"twice", clean + "\n" + clean, shown},
		{"two objects", `{"entities": [` + ada + `,` + norvane + `]} {"relationships": [` + works + `]}`, shown},
		{"a wrapper", `{"ok": true, "result": ` + clean + `}`, shown},
		{"in a list", "[" + clean + "]", shown},
		{"a bare list", "[" + ada + "," + works + "," + norvane + "]", shown},
		{"other keys", `{"Nodes": [{"ID": 1, "label": "P", "name": "Ada", "born": 1985}, {"id": 2, "entity_type": "C", "text": "Norvane"}],
			"edges": [{"source": "1", "target": {"id": 2}, "relation": "AT", "attributes": [{"key": "since", "value": 2020}]}]}`,
			"P:Ada born=1985; C:Norvane; Ada-AT->Norvane since=2020"},
		{"the name as the id", `{"nodes": [{"id": "Ada", "type": "P"}, {"id": "e2", "type": "P"}]}`, `P: id="Ada"; 1 malformed entity`},
		{"ends by name", `{"entities": [{"type": "P", "name": "Ada"}, {"type": "C", "name": "Norvane"}], "relationships": [{"source": "ADA", "target": "norvane", "type": "AT"}]}`, shown},
		{"JavaScript and Python", "{entities: [ // it's one\n{'type': 'P', /* } */ 'name': 'O\\'Hara \"Z\"\nC:\\dir', 'ok': True, 'no': None,},],}",
			"P:O'Hara \"Z\"\nC:\\dir ok=true; 1 null property"},
		{"values", `{"entities": [{"type": "P", "name": 7, "properties": {"m": {"a": 1}, "l": [1, "x"], "n": null, "uid": "u"}}]}`,
			`P:7 l="[1,\"x\"]" m="{\"a\":1}" uid="u"; 1 null property; 2 property stored as JSON text`},
		{"key and origin are only properties", `{"entities": [{"name": "Ada", "key": "k", "origin": "inferred"}], "tokens": 9, "dropped": {"x": 1}}`, `:Ada key="k" origin="inferred"`},
		{"bad items", `{"entities": [3, null, {}, "Oslo", {"name": "Ada", "properties": "none"}], "relationships": ["x", {"from": "Ada"}, {"from": "Ada", "to": "Bo"}]}`,
			":Oslo; :Ada; 3 malformed entity; 1 malformed properties; 2 malformed relationship; 1 relationship with an unknown end"},
		{"colliding ids", `{"entities": [{"id": 1, "name": "Ada"}, {"id": "1", "name": "Bo"}, {"id": 2, "name": "Cy"}],
			"relationships": [{"from": 1, "to": 2, "type": "X"}, {"from": "Bo", "to": 2, "type": "Y"}]}`,
			":Ada; :Bo; :Cy; Bo-Y->Cy; 1 relationship with an ambiguous end"},
		{"an entity listed twice", `{"entities": [` + ada + `,` + ada + `,` + norvane + `], "relationships": [` + works + `]}`, "P:Ada; " + shown},
		{"one name of two types", `{"entities": [{"type": "P", "name": "Ada"}, {"type": "L", "name": "Ada"}], "relationships": [{"from": "Ada", "to": "Ada"}]}`,
			"P:Ada; L:Ada; 1 relationship with an ambiguous end"},
	}
}

func TestJSONRepairs(t *testing.T) {
	for _, c := range repairs() {
		t.Run(c[0], func(t *testing.T) {
			if reply, err := JSON(c[1]); err != nil || show(reply) != c[2] {
				t.Errorf("error %v, got\n%s\nwant\n%s", err, show(reply), c[2])
			}
		})
	}
}

func TestJSONRefusesWhatIsNoAnswer(t *testing.T) {
	for _, text := range []string{
		"", " \n", "I cannot help with that.", "{}", "[]", "null", `{"error": "overloaded"}`, `{"errors": [{"type": "x"}]}`,
		`{"entities": "none"}`, `{"entities": null}`, `{"entities": [1, 2]}`, `{"relationships": [` + works + `]}`,
		"<think>" + decoy + "</think>", decoy + " or " + clean,
		`Like {"entities": []}: {"entities": [` + ada + norvane + `]}`,
	} {
		if reply, err := JSON(text); !errors.Is(err, ErrNoAnswer) {
			t.Errorf("%q: got %q, error %v", text, show(reply), err)
		}
	}
}

func TestNoPrefixOfAReplyIsAnAnswer(t *testing.T) {
	text := "<think>" + decoy + "</think>```json\n" + clean
	for end := range len(text) {
		_, err := JSON(text[:end])
		if err == nil || end > len(text)-len(clean) && !errors.Is(err, ErrCutOff) {
			t.Errorf("%q: got %v", text[:end], err)
		}
	}
}

func TestJSONLimits(t *testing.T) {
	for text, want := range map[string]string{
		`{"entities": ` + strings.Repeat("[", 100000): "deeper than",
		strings.Repeat(" ", MaxBytes+1):               "8 MiB",
	} {
		if _, err := JSON(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestMergesSkipsThoughtsAndNoticesACut(t *testing.T) {
	reply, err := Merges("<think>MERGE (x:P {name: 'Decoy'})</think>MERGE (a:P {name: 'Ada'})")
	if want := `P: name="Ada"`; err != nil || show(reply) != want {
		t.Errorf("got %q, error %v", show(reply), err)
	}
	if _, err := Merges("MERGE (a:P {name: 'Ada'}) MERGE (b:P {name: 'B"); !errors.Is(err, ErrCutOff) {
		t.Errorf("got %v", err)
	}
}

func FuzzJSON(f *testing.F) {
	for _, c := range repairs() {
		f.Add(c[1])
	}
	f.Fuzz(func(t *testing.T, text string) {
		check := func(reply fact.Reply, err error) {
			if err != nil {
				return
			}
			if _, err := json.Marshal(reply); err != nil || reply.Validate() != nil || reply.Tokens != 0 {
				t.Fatalf("not fit for a checkpoint: %+v", reply)
			}
			ids := idsOf(reply)
			if slices.ContainsFunc(reply.Relationships, func(r fact.Relationship) bool { return !ids[r.From] || !ids[r.To] }) ||
				slices.ContainsFunc(reply.Entities, func(e fact.Entity) bool { return e.Key != "" || e.Origin != "" }) {
				t.Fatalf("a dangling relationship, a key or an origin: %+v", reply)
			}
		}
		check(JSON(text))
		if line, err := ParseLine([]byte(text)); err == nil {
			check(line.Facts())
		}
	})
}
