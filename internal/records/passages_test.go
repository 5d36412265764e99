package records_test

import (
	"strings"
	"testing"

	"graphsync/fact"
	"graphsync/internal/records"
)

func TestTheTextOfARecord(t *testing.T) {
	r := read(t, fact.YAML, `core:
  tags: [b, "a: b", [x], {}]
  note: |
    two
    lines
  leads: [{role: chair, name: Ada}]
  code: "7"
  count: 7
  gone:
`, `[{label: T, name: "${@}"}]`)
	equal(t, "text", passages(r), []string{`core:
  code: "7"
  count: 7
  gone:
  leads:
    - name: Ada
      role: chair
  note: two
    lines
  tags:
    - b
    - "a: b"
    - - x
    - (empty)`})
}

func TestTheTextDependsOnNoLayout(t *testing.T) {
	utf16 := "\xff\xfe"
	for _, r := range "name\tv\r\nZoë\t7\r\n" {
		utf16 += string([]byte{byte(r), 0})
	}
	for _, c := range []struct {
		name   string
		format fact.Format
		data   string
	}{
		{"block", fact.YAML, "# People\n- name: Zoë\n  v: 7 # years\n"},
		{"flow, reordered and quoted", fact.YAML, `[{"v": 7, 'name': "Zo\u00eb"}]`},
		{"folded", fact.YAML, "\ufeff- name: >\r\n    Zoë\r\n  v: 7\r\n---\r\n# nothing\r\n"},
		{"JSON", fact.JSON, "\ufeff[\r\n{\"v\" : 7,\t\"name\":\"Zoë\"}]"},
		{"a lone JSON record", fact.JSON, `{"v":7,"name":"Zoë"}`},
		{"JSON Lines", fact.JSONL, "\n{\"v\":7,\"name\":\"Zoë\"}\r\n\n"},
		{"CSV", fact.CSV, "v,name,empty\n\"7\", Zoë ,\n"},
		{"a fence", fact.CSV, "```csv\r\nname,v\r\nZoë,7\r\n```\r\n"},
		{"semicolons", fact.CSV, "sep=;\r\nname;v\r\nZoë;7\r\n"},
		{"titles and blank rows", fact.CSV, "Staff list,\nExported by,Ada\n,\nname,v\n\nZoë,7\n,\nname,v\n"},
		{"UTF-16 with tabs", fact.CSV, utf16},
	} {
		equal(t, c.name, passages(read(t, c.format, c.data, byName)), []string{"name: Zoë\nv: 7"})
	}
	latin := records.Input{Data: []byte("name,v\nZo\xeb,7"), Format: fact.CSV, Encoding: "latin1"}
	equal(t, "a stated encoding", passages(readInput(t, latin, byName)), []string{"name: Zoë\nv: 7"})
}

func TestLines(t *testing.T) {
	for _, c := range []struct {
		name   string
		format fact.Format
		data   string
		want   []fact.Lines
	}{
		{"CSV", fact.CSV, "Title\n\nname,b,a\nx,1,2\n\ny,\"two\nlines\",3\nz,1,2", []fact.Lines{{4, 4}, {6, 7}, {8, 8}}},
		{"JSON", fact.JSON, "[\n{\n\"z\": 1,\n\"name\": \"a\\nb\\nc\"\n},\n{\"name\": \"b\", \"c\": [1, 2]}, {\"name\":\n\"c\"}\n]", []fact.Lines{{2, 5}, {6, 6}, {6, 7}}},
		{"JSON keyed by name", fact.JSON, "{\"z\":\n{\"name\": 1},\n\"a\": {\"name\": 2\n}}", []fact.Lines{{1, 2}, {3, 4}}},
		{"JSON Lines", fact.JSONL, "{\"name\":1,\"a\":2}\n\n{\"name\":2}\n", []fact.Lines{{1, 1}, {3, 3}}},
		{"comments between records", fact.YAML, "- name: a\n  b:\n\n# next\n- name: b # last\n\n", []fact.Lines{{1, 2}, {5, 5}}},
		{"block texts", fact.YAML, "- name: !!str |+ # why\n    a\n\n    # b\n\n- name: >-\n    a\n    b\n# c\n- name: |\n- name: c", []fact.Lines{{1, 4}, {6, 8}, {10, 10}, {11, 11}}},
		{"folded texts", fact.YAML, "- name: a\n    b\n- name: \"a\\\"\n    \"\n- name: &n 'it''s\n    b'\n- name: *n\n", []fact.Lines{{1, 2}, {3, 4}, {5, 6}, {7, 7}}},
		{"brackets", fact.YAML, "[\n {name: é, b: [x: y, {{ z }}], # }\n },\n {\n name: b, c: {}\n }\n]", []fact.Lines{{2, 3}, {4, 6}}},
		{"aliases", fact.YAML, "- &a\n  name: a\n  b: 1\n- *a\n- <<: *a\n  c: 2\n", []fact.Lines{{1, 3}, {4, 4}, {5, 6}}},
		{"documents", fact.YAML, "---\nname: a\n...\n---\n---\nname: b\nc: d\n", []fact.Lines{{2, 2}, {6, 7}}},
		{"a line separator in a text", fact.YAML, "- name: \"a\u2028  b\"\n- name: c\n", []fact.Lines{{1, 1}, {2, 2}}},
	} {
		r := read(t, c.format, c.data, byName)
		equal(t, c.name, r.Text.LinesOf(r.Spans), c.want)
		equal(t, c.name+": contexts", r.Contexts, nil)
	}
}

func TestALongRecordIsCutAtLines(t *testing.T) {
	const settings = `[{label: T, name: "${name}", properties: {about: "${about}", zone: "${zone}"}, related: [{each: "$.people[*]", label: P, name: "${.}", relationship: HAS}]}]`
	const data = `- name: Core
  zone: north of the river
  people:
    - Ada Lovelace
    - Grace Hopper
  about: the first team of all
- name: Web
`
	cut := func(data string) *records.Reading {
		return readInput(t, records.Input{Data: []byte(data), Format: fact.YAML, MaxChars: 36}, settings)
	}
	r := cut(data)
	equal(t, "passages", passages(r), []string{"about: the first team of all", "name: Core\npeople:\n  - Ada Lovelace", "- Grace Hopper", "zone: north of the river", "name: Web"})
	equal(t, "replies", said(r, 0), []string{
		`T Core about="the first team of all"`, "T Core | P Ada Lovelace | Core -HAS-> Ada Lovelace", "P Grace Hopper | T Core | Core -HAS-> Grace Hopper", `T Core zone="north of the river"`, "T Web",
	})
	equal(t, "lines", r.Text.LinesOf(r.Spans), []fact.Lines{{6, 6}, {1, 4}, {5, 5}, {2, 2}, {7, 7}})
	core := fact.Context{Headings: []string{"Core"}}
	equal(t, "contexts", r.Contexts, []fact.Context{{}, core, core, core, {}})
	equal(t, "records", r.Records, 2)
	equal(t, "after an edit of another record", passages(cut("- name: New\n" + data))[1:], passages(r))
}

func TestEachPartOfALongCellGoesToItsPassage(t *testing.T) {
	data := "name,skills\nAda,alpha; bravo; charlie; delta; echo; foxtrot; golf; hotel\n"
	r := readInput(t, records.Input{Data: []byte(data), Format: fact.CSV, MaxChars: 30},
		`[{label: P, name: "${name}", related: [{each: $.skills, split: ";", label: S, name: "${.}", relationship: KNOWS}]}]`)
	skills := 0
	for span, text := range passages(r) {
		for _, e := range r.Reply(0, span).Entities {
			if e.Type != "S" {
				continue
			}
			if skills++; !strings.Contains(text, e.Name) || len(text) > 30 {
				t.Errorf("%s is stated by %q", e.Name, text)
			}
		}
		equal(t, "lines", r.Text.LinesOf(r.Spans)[span], fact.Lines{2, 2})
	}
	equal(t, "skills", skills, 8)
}
