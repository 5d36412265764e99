package records_test

import (
	"strings"
	"testing"

	"graphsync/fact"
	"graphsync/internal/records"
)

func TestSuggestedMappingsGiveEntities(t *testing.T) {
	for _, c := range []struct {
		name   string
		format fact.Format
		data   string
		want   []string
	}{
		{"nested lists", fact.YAML, "version: 1\ntags: [x]\nteams:\n- {id: 1, name: Core, contact: {chat: c}, leads: [{name: Ada}], skills: [Go]}\n",
			[]string{`Team Core contact_chat="c" id=1 | Lead Ada | Skill Go | Core -HAS_LEAD-> Ada | Core -HAS_SKILL-> Go`}},
		{"keyed maps", fact.YAML, "companies:\n  fell: {name: Fell, key: 1}\n  norvane: {name: Norvane}\n", []string{`Company fell company_key=1 company_name="Fell"`, `Company norvane company_name="Norvane"`}},
		{"names that repeat", fact.JSON, `{"3166-2": [{"code": "A", "name": "North"}, {"code": "B", "name": "North"}]}`, []string{`Record A record_name="North"`, `Record B record_name="North"`}},
		{"odd fields", fact.CSV, "Part name,\"a: \"\"b\"\" #c\",no,007,x}\nP1,1,2,3,4\n", []string{"Record P1 007=3 a_b_c=1 no=2"}},
		{"a stream", fact.YAML, "metadata: {name: a}\nports: [{port: 80}]\n---\nmetadata: {name: b}\n", []string{"Record a | Port 80 | a -HAS_PORT-> 80", "Record b"}},
		{"one record", fact.JSON, `{"name": "a", "tags": ["x"]}`, []string{"Record a | Tag x | a -HAS_TAG-> x"}},
		{"single values", fact.JSONL, "\"a\"\n\"b\"\n", []string{"Record a", "Record b"}},
		{"a workbook", fact.XLSX, string(workbook(t)), []string{"Pump P1 v=7", `Pump P2 v="007"`, "Pump p1 v=1.5"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			settings, err := records.Suggest([]byte(c.data), c.format)
			if err != nil || !strings.HasPrefix(settings, "# ") {
				t.Fatalf("got %q, %v", settings, err)
			}
			equal(t, settings, said(read(t, c.format, c.data, settings), 0), c.want)
		})
	}
}

func TestSuggestSaysWhyItCannot(t *testing.T) {
	for data, want := range map[string]string{"": "no records", "[{}, null]": "no records", "[1,": "line 1: "} {
		if _, err := records.Suggest([]byte(data), fact.JSON); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", data, err, want)
		}
	}
}
