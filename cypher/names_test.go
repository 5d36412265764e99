package cypher

import (
	"strings"
	"testing"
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
