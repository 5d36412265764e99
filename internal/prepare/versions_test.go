package prepare

import (
	"strings"
	"testing"

	"graphsync/fact"
	"graphsync/internal/model"
	"graphsync/internal/rules"
)

func TestOnlyAStageThatBothRecipesUseMakesAnUpgrade(t *testing.T) {
	with := func(e extractor) *Recipe {
		e.matches = func(string) bool { return true }
		return &Recipe{extractors: []*extractor{&e}, vocabulary: &fact.Vocabulary{}}
	}
	byRules, byModel := with(extractor{rules: &rules.Extractor{}}), with(extractor{llm: &model.Extractor{}})
	today := func(r *Recipe) string { return strings.Join(r.poolOf("", fact.Markdown).versions(fact.Markdown), " ") }
	older := func(r *Recipe, stage string) string { return strings.Replace(today(r), stage+"/", stage+"/0", 1) }
	for name, c := range map[string]struct {
		recipe *Recipe
		built  string
		want   bool
	}{
		"the same versions":                     {byModel, today(byModel), false},
		"another parser":                        {byRules, older(byRules, "parse"), true},
		"another prompt":                        {byModel, older(byModel, "model"), true},
		"the user's change from rules to model": {byModel, older(byRules, "rules"), false},
		"the user's change from model to rules": {byRules, older(byModel, "model"), false},
	} {
		if got := c.recipe.Upgraded(fact.Pointer{Format: fact.Markdown, Versions: c.built}); got != c.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}
