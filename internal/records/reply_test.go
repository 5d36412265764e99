package records_test

import (
	"testing"

	"graphsync/fact"
)

const nameless = "1 × record without a name"

func TestReplies(t *testing.T) {
	const leads = `[{label: T, name: "${name}", related: [{each: "$.leads[*]", label: P, name: "${name}", relationship: LEADS, reverse: true}]}]`
	const withV = `[{label: T, name: "${name}", properties: {v: "${v}"}}]`
	for _, c := range []struct {
		name           string
		format         fact.Format
		data, settings string
		want           []string
	}{
		{"nested records", fact.YAML, "teams:\n- name: Core\n  contact: {chat: '#core'}\n  leads:\n  - {name: Bo, at: {site: Oslo}}\n  - {name: Ada}\n",
			`[{each: "$.teams[*]", label: T, name: "${name}", properties: {channel: "${contact.chat}"}, related: [
			  {each: "$.leads[*]", label: P, name: "${name}", relationship: LEADS, reverse: true, related: [{each: $.at, label: S, name: "${site}", relationship: AT}]}]}]`,
			[]string{`T Core channel="#core" | P Ada | P Bo | S Oslo | Ada -LEADS-> Core | Bo -LEADS-> Core | Bo -AT-> Oslo`}},
		{"a map keyed by name", fact.YAML, "core: {v: 1}\nweb:\n", `[{label: T, name: "${@}", properties: {v: "${v}"}}]`, []string{"T core v=1", "T web"}},
		{"a map of single values", fact.JSON, `{"NO": "Norway"}`, `[{label: T, name: "${.}", properties: {code: "${@}"}}]`, []string{`T Norway code="NO"`}},
		{"a map of records that have names", fact.YAML, "a: {name: A}\nname: {name: B}\n", byName, []string{"T A", "T B"}},
		{"a list item has no key", fact.YAML, "- a", `[{label: T, name: "${@}"}]`, []string{nameless}},
		{"related without each", fact.CSV, "name,site\nP1,Oslo\n", `[{label: T, name: "${name}", related: [{label: S, name: "${site}", relationship: AT}]}]`,
			[]string{"T P1 | S Oslo | P1 -AT-> Oslo"}},
		{"values stay as written in YAML", fact.YAML,
			"- {name: a, v: 1.10}\n- {name: b, v: 007}\n- {name: NO, v: NO}\n- {name: d, v: 2024-01-02}\n- {name: e, v: 1.5}\n- {name: f, v: True}\n- {name: 1.10, v: '7'}\n- {name: h, v: {{ x }}}", withV,
			[]string{`T a v="1.10"`, `T b v="007"`, `T NO v="NO"`, `T d v="2024-01-02"`, "T e v=1.5", "T f v=true", `T 1.10 v="7"`, `T h v="{{x}}"`}},
		{"values stay as written in JSON", fact.JSONL,
			`{"name":"a","v":1.10}` + "\n\n" + `{"name":"b","v":1e3}` + "\n" + `{"name":"c\u00e9","v":-4}` + "\n" + `{"name":"d","v":99999999999999999999}`, withV,
			[]string{`T a v="1.10"`, `T b v="1e3"`, "T cé v=-4", `T d v="99999999999999999999"`}},
		{"values stay as written in CSV", fact.CSV, "name,v\na,1.10\nb,007\nc,NO\nd,12\ne,FALSE\nf,null\n", withV,
			[]string{`T a v="1.10"`, `T b v="007"`, `T c v="NO"`, "T d v=12", "T e v=false", `T f v="null"`}},
		{"lists and maps as properties", fact.YAML, "- {name: a, v: [1, 2]}\n- {name: b, v: [1, x]}\n- {name: c, v: []}\n- {name: d, v: {y: 1, x: 2}}", withV,
			[]string{"T a v=[1,2]", `T b v=["1","x"]`, "T c", `T d v="{\"x\":2,\"y\":1}"`}},
		{"a joined template is text", fact.CSV, "name,v\na,7\nb,\n", `[{label: T, name: "${name}", properties: {v: "v${v}"}}]`, []string{`T a v="v7"`, "T b"}},
		{"the exact field wins", fact.JSON, `[{"NAME": "a", "name": "b"}, {" Name ": "c"}]`, byName, []string{"T b", "T c"}},
		{"a field with a dot", fact.CSV, "No.,a.b\nx,y\n", `[{label: T, name: "${No.}/${a.b}"}]`, []string{"T x/y"}},
		{"a property never names an entity", fact.CSV, "name,title\n,Boss\n", `[{label: T, name: "${name}", properties: {title: "${title}"}}]`, []string{nameless}},
		{"a filter on rows", fact.CSV, "name,v\na,1\nb,5\n", `[{each: "$[?@.v > 2]", label: T, name: "${name}"}]`, []string{"T b"}},
		{"a filter that looks at other rows", fact.CSV, "name,v\na,1\nb,5\n", `[{each: "$[?@.v > $[0].v]", label: T, name: "${name}"}]`, []string{"T b"}},
		{"indexes and slices", fact.JSON, `["a","b","c","d"]`, `[{each: "$[-1,0:2,0,9]", label: T, name: "${.}"}]`, []string{"T a", "T b", "T d"}},
		{"descendants", fact.YAML, "z: {parts: [a]}\ny: {x: {parts: [b]}}", `[{each: "$..parts[*]", label: T, name: "${.}"}]`, []string{"T a", "T b"}},
		{"several documents", fact.YAML, "name: a\n---\nname: b\n", `[{each: $, label: T, name: "${name}"}]`, []string{"T a", "T b"}},
		{"a lone map on the way", fact.YAML, "teams: {name: a, leads: [x]}", `[{each: "$.teams[*].leads[*]", label: P, name: "${.}"}]`, []string{"P x"}},
		{"a split within a split", fact.YAML, "members: a,b;c",
			`[{split: ";", each: $.members, label: T, name: "${.}", related: [{split: ",", label: P, name: "${.}", relationship: HAS}]}]`,
			[]string{"T a,b | T c | P a | P b | P c | a,b -HAS-> a | a,b -HAS-> b | c -HAS-> c"}},
		{"split at the top", fact.YAML, "- a, b", `[{split: ",", label: T, name: "${.}"}]`, []string{"T a | T b"}},

		{"f2: a mark, an unnamed column and spaces", fact.CSV, "\ufeffname,, site\nP1,x,Oslo\n", `[{label: T, name: "${name}", properties: {site: "${site}"}}]`, []string{`T P1 site="Oslo"`}},
		{"f2: another case", fact.CSV, "Name,Site\nP1,Oslo\n", `[{label: T, name: "${name}", properties: {site: "${site}"}}]`, []string{`T P1 site="Oslo"`}},
		{"f3: one value", fact.CSV, "name,v\nP1,\"Fell, Sons;Norvane\"\nP3,\n", withV, []string{`T P1 v="Fell, Sons;Norvane"`, "T P3"}},
		{"f3: split", fact.CSV, "name,Makers\nP1,\"Fell, Sons;Norvane\"\nP2,a;;b;\nP3,\n",
			`[{label: T, name: "${name}", related: [{each: $.makers, split: ";", label: M, name: "${.}", relationship: BY}]}]`,
			[]string{"T P1 | M Fell, Sons | M Norvane | P1 -BY-> Fell, Sons | P1 -BY-> Norvane", "T P2 | M a | M b | P2 -BY-> a | P2 -BY-> b", "T P3"}},
		{"f4: digits in JSON", fact.JSON, `[{"id": 9007199254740993}, {"id": 7}]`, `[{label: T, name: "${id}", properties: {n: "${id}"}}]`,
			[]string{"T 9007199254740993 n=9007199254740993", "T 7 n=7"}},
		{"f4: the same seven in CSV", fact.CSV, "id\n7\n", `[{label: T, name: "${id}", properties: {n: "${id}"}}]`, []string{"T 7 n=7"}},
		{"f5: uneven records", fact.YAML, "- {name: a, contact: {chat: x}}\n- {name: b, extra: 1}", `[{label: T, name: "${name}", properties: {chat: "${contact.chat}", extra: "${extra}"}}]`,
			[]string{`T a chat="x"`, "T b extra=1"}},
		{"f6: a lone value", fact.YAML, "- {name: a, tags: x}\n- {name: b, tags: [x]}\n- {name: c, tags: }",
			`[{label: T, name: "${name}", related: [{each: "$.tags[*]", label: G, name: "${.}", relationship: HAS}]}]`,
			[]string{"T a | G x | a -HAS-> x", "T b | G x | b -HAS-> x", "T c"}},
		{"f6: a lone map", fact.YAML, "- {name: a, leads: {name: Ada, at: {site: Oslo}}}\n- {name: b, leads: {mail: x, phone: y}}", leads,
			[]string{"T a | P Ada | Ada -LEADS-> a", "T b | " + nameless}},
		{"f9: merge keys and an empty document", fact.YAML, "- &a {name: a, v: 1}\n- &b {name: b, v: 2}\n- {<<: [*b, *a], name: c}\n- {v: 3, <<: *a}\n---\n", withV,
			[]string{"T a v=1", "T b v=2", "T c v=2", "T a v=3"}},
	} {
		t.Run(c.name, func(t *testing.T) { equal(t, "replies", said(read(t, c.format, c.data, c.settings), 0), c.want) })
	}
}

func TestARecordSelectedTwiceIsOnePassage(t *testing.T) {
	r := read(t, fact.CSV, "name,site\nP1,Oslo\nP2,Rome\n",
		`[{label: T, name: "${name}"}, {label: S, name: "${site}"}]`, `[{each: "$[?@.site == 'Rome']", label: U, name: "${name}"}]`)
	equal(t, "records", r.Records, 2)
	equal(t, "first extractor", said(r, 0), []string{"T P1 | S Oslo", "T P2 | S Rome"})
	equal(t, "second extractor", said(r, 1), []string{"", "U P2"})
}

func TestF7EqualRowsEachStateTheirFacts(t *testing.T) {
	const settings = `[{label: T, name: "${name}", related: [{label: S, name: "${site}", relationship: AT}]}]`
	const one = "T P1 | S Oslo | P1 -AT-> Oslo"
	both, last := read(t, fact.CSV, "name,site\nP1,Oslo\nP1,Oslo\n", settings), read(t, fact.CSV, "name,site\nP1,Oslo\n", settings)
	equal(t, "both", said(both, 0), []string{one, one})
	equal(t, "the last", said(last, 0), []string{one})
	equal(t, "its text", passages(both), append(passages(last), passages(last)...))
	equal(t, "none", said(read(t, fact.CSV, "name,site\n", settings), 0), nil)
	hasFaults(t, both)
}
