package fact

import (
	"strings"
	"testing"
	"time"
)

func compile(s Schema) (*Vocabulary, error) {
	s.FallbackLabel, s.NameProperty = "Topic", "name"
	return s.Compile(Reserved{Labels: []string{"Source"}, Types: []string{"FROM_SOURCE"}, Properties: []string{"uid"}})
}

func TestKeys(t *testing.T) {
	for name, want := range map[string]string{
		"\tNorvane \t LTD\n": "norvane ltd", "C++": "c++", "C#": "c#", "Straße": "strasse", "ＡＢＣ\u00a0ﬁ": "abc fi", "e\u0301": "é",
	} {
		if got := Key(name); got != want {
			t.Errorf("Key(%q) = %q, want %q", name, got, want)
		}
	}
	if got := Loose("Wydział Żółć"); got != "wydzial zolc" {
		t.Errorf("Loose gives %q", got)
	}
}

func TestLabelsAndTypesAreSafe(t *testing.T) {
	v, err := compile(Schema{})
	if err != nil {
		t.Fatal(err)
	}
	for written, want := range map[string][2]string{
		"":                      {"Topic", "RELATED_TO"},
		"Tool/Part":             {"ToolPart", "TOOL_PART"},
		"works`at":              {"WorksAt", "WORKS_AT"},
		"worksAt":               {"WorksAt", "WORKS_AT"},
		"source":                {"Topic", "SOURCE"},
		"from source":           {"FromSource", "RELATED_TO"},
		"__Entity__":            {"Entity", "ENTITY"},
		"wydział":               {"Wydział", "WYDZIAŁ"},
		strings.Repeat("é", 40): {"Topic", "RELATED_TO"},
	} {
		label, _ := v.Label(written)
		kind, _ := v.Type(written)
		if got := [2]string{label, kind}; got != want {
			t.Errorf("%q gives %q, want %q", written, got, want)
		}
	}
}

func TestAliasesChain(t *testing.T) {
	v, err := compile(Schema{Aliases: map[string]string{"NVL": "Norvane", "norvane": "Norvane Ltd", "norvane ltd": "Norvane Ltd"}})
	if err != nil {
		t.Fatal(err)
	}
	if key, name := v.Name("nvl"); key != "norvane ltd" || name != "Norvane Ltd" {
		t.Errorf("got %q, %q", key, name)
	}
}

func TestABadSchemaIsRefusedByName(t *testing.T) {
	for want, s := range map[string]Schema{
		"circle":               {Aliases: map[string]string{"a": "b", "b": "a"}},
		"stands for both":      {Aliases: map[string]string{"a": "b", "A": "c"}},
		`"Source" is internal`: {Labels: []string{"Source"}},
		"not a plain name":     {Labels: []string{"a`b"}},
		"not in schema.labels": {Labels: []string{"A"}, LabelAliases: map[string]string{"B": "C"}},
		"schema.relationships": {Relationships: []string{"FROM_SOURCE"}},
	} {
		if _, err := compile(s); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: the error is %v, want %q", s, err, want)
		}
	}
}

func TestTokensSortAfterTheirPredecessorWhateverTheClock(t *testing.T) {
	now := time.Now()
	first := Token("").Next(now)
	if second := first.Next(now.Add(-time.Hour)); second <= first || Token("").Next(now) == first {
		t.Errorf("%s is followed by %s", first, second)
	}
}

func TestAMaskedNameIsNoEntity(t *testing.T) {
	v, _ := compile(Schema{})
	claims, dropped := v.Claims(Reply{Entities: []Entity{
		{ID: "1", Name: Mask}, {ID: "2", Name: "Dr " + Mask}, {ID: "3", Name: "Ada", Properties: Values{"phone": String(Mask)}},
	}})
	if len(claims) != 1 || claims[0].Values["phone"] != String(Mask) || dropped["entity with a masked name"] != 2 {
		t.Errorf("got %+v, and dropped %v", claims, dropped)
	}
}
