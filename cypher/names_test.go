package cypher

import (
	"slices"
	"strings"
	"testing"

	"graphsync/fact"
)

func TestOnlyPlainNamesReachAStatement(t *testing.T) {
	for _, build := range []func(string) (Statement, error){ReadRelationships, MarkNodes} {
		for _, name := range []string{"", "a`b", `\u0060`, "a b", "a\x00"} {
			if s, err := build(name); err == nil {
				t.Errorf("%q gives %s", name, s.Text)
			}
		}
		if s, err := build("NAME_é"); err != nil || strings.Count(s.Text, "`NAME_é`") != 1 {
			t.Errorf("a plain name gives %s, %v", s.Text, err)
		}
	}
	if s, err := KeywordIndex("a`b").Create(); err == nil {
		t.Errorf("a backtick gives %s", s.Text)
	}
}

func TestTheMarksAreInternalAndOutsideTheRecipe(t *testing.T) {
	internal := InternalLabels(nil)
	if !slices.Contains(internal, marksLabel) || slices.Contains(Reserved(internal).Labels, marksLabel) {
		t.Errorf("%s must be internal, and not among the recipe's labels", marksLabel)
	}
	if _, err := (fact.Schema{NameProperty: "name", FallbackLabel: marksLabel}).Compile(Reserved(internal)); err == nil {
		t.Errorf("the settings can make %s a type", marksLabel)
	}
	vocabulary, err := fact.Schema{NameProperty: "name", FallbackLabel: "Topic"}.Compile(Reserved(internal))
	if err != nil {
		t.Fatal(err)
	}
	if label, _ := vocabulary.Label("/" + marksLabel + "/"); label != "Topic" {
		t.Errorf("a reply can make %s a type", label)
	}
}

func TestAnEntityIsNeverWrittenWithoutItsProvenance(t *testing.T) {
	for _, s := range []Statement{MergeEntities(), CreateEntities(), UpdateEntities()} {
		if !strings.Contains(s.Text, "CREATE (e)-[:FROM_SOURCE") {
			t.Errorf("%s writes no claims", s.Name)
		}
	}
}

func TestPlainQuery(t *testing.T) {
	for text, want := range map[string]string{`in/out AND`: `in\/out and`, `C++ "`: `c\+\+`, `a:b* ~`: `a\:b\*`, `( )`: ``} {
		if got := PlainQuery(text); got != want {
			t.Errorf("PlainQuery(%q) = %q, want %q", text, got, want)
		}
	}
}
