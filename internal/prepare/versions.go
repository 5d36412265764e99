package prepare

import (
	"slices"
	"strings"

	"graphsync/fact"
	"graphsync/internal/ground"
	"graphsync/internal/model"
	"graphsync/internal/parse"
	"graphsync/internal/reply"
	"graphsync/internal/rules"
	"graphsync/internal/split"
)

// A fingerprint cannot tell an upgrade from a change of the user's settings. So each
// pointer also has the versions of the stages that built it, as "parse/1 split/1 rules/1".

// versions returns the stages of graph-sync that the recipe uses for a format.
func (r *Recipe) versions(format fact.Format) []string {
	stages := []string{"parse/" + parse.Version(format), "split/" + split.Version}
	if r.Rules != nil {
		stages = append(stages, "rules/"+rules.Version)
	}
	if r.llm != nil {
		stages = append(stages, "model/"+model.Version, "reply/"+reply.Version)
	}
	if r.grounded {
		stages = append(stages, "ground/"+ground.Version)
	}
	return stages
}

// Upgraded reports whether a document was built with another version of a stage that the recipe uses too.
func (r *Recipe) Upgraded(p fact.Pointer) bool {
	built := p.Versions
	if built == "" { // the first release stored none, and only its rules filled in Resolved
		if built = "parse/1 split/1 model/1 reply/1 ground/1"; p.Resolved != "" {
			built = "parse/1 split/1 rules/1"
		}
	}
	return slices.ContainsFunc(r.versions(p.Format), func(today string) bool {
		stage, _, _ := strings.Cut(today, "/")
		return strings.Contains(built, stage+"/") && !slices.Contains(strings.Fields(built), today)
	})
}

// Release identifies the versions that the recipe uses for all formats.
func (r *Recipe) Release() string {
	var all []string
	for _, format := range fact.Formats() {
		all = append(all, r.versions(format)...)
	}
	return fact.Fingerprint(all...)
}
