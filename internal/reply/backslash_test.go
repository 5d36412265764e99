package reply

import (
	"encoding/json"
	"testing"

	"graphsync/fact"
)

func TestBackslashesThatAModelDidNotDouble(t *testing.T) {
	const text = `Keep \frac{a}{b} \times \theta, \beta and \nabla in D:\new\reports, C:\users\bo, E:\r\t or \\files\team.` + "\nPrint \"\\n\".\nThe end."
	for copied, want := range map[string]string{
		`\frac{a}{b} \times \theta`: "",
		`\theta`:                    "",
		`\beta`:                     "",
		`D:\new\reports`:            "",
		`C:\users\bo`:               "",
		`\\files\team`:              "",
		`E:\r\t or`:                 "",
		`It is in D:\new.\nA note`:  `It is in D:\new.` + "\nA note",
		`D:\\new\\reports`:          `D:\new\reports`,
		`\\nabla`:                   `\nabla`,
		`.\nThe end`:                ".\nThe end",
		`one\n two \u00e9`:          "one\n two é",
	} {
		if want == "" {
			want = copied
		}
		quoted := `"` + copied + `"`
		facts, err := JSON(`{"entities": [{"id": 1, "name": ` + quoted + `, "properties": {"one": ` + quoted + `, "list": [` + quoted + `]}}],
			"relationships": [{"from": 1, "to": 1, "properties": {"one": ` + quoted + `}}]}`)
		if err != nil {
			t.Errorf("%s: %v", copied, err)
			continue
		}
		before, _ := json.Marshal(facts)
		got, value := RestoreBackslashes(facts, text), fact.String(want)
		if e := got.Entities[0]; e.Name != want || e.Properties["one"] != value || e.Properties["list"] != "["+value+"]" || got.Relationships[0].Properties["one"] != value {
			t.Errorf("%s: got %q", copied, got.Entities)
		}
		if after, _ := json.Marshal(facts); string(after) != string(before) {
			t.Errorf("%s: the argument changed", copied)
		}
	}
}

func TestBackslashesInAMergeReply(t *testing.T) {
	const path = `C:\users\new\data`
	facts, err := Merges(`MERGE (f:Folder {name: 'Reports', path: '` + path + `'})`)
	if err != nil {
		t.Fatal(err)
	}
	if got := RestoreBackslashes(facts, "Reports are in "+path).Entities[0].Properties["path"]; got != fact.String(path) {
		t.Errorf("got %s", got)
	}
}

func FuzzRestoreBackslashes(f *testing.F) {
	f.Add(`{"entities": [{"name": "\theta", "properties": {"a": ["D:\new", "\\x\u"]}}]}`, `\theta in D:\new`)
	f.Fuzz(func(t *testing.T, answer, text string) {
		facts, _ := JSON(answer)
		for _, e := range RestoreBackslashes(facts, text).Entities {
			for _, value := range e.Properties {
				if again, _ := fact.ParseValue([]byte(value)); again != value {
					t.Errorf("%s is not canonical", value)
				}
			}
		}
	})
}
