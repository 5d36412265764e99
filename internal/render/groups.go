package render

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"graphsync/internal/result"
)

// group is the documents of one folder that have the same action and reason.
type group struct {
	action         result.Action
	folder, reason string
}

// SayGroups lists steps by folder and reason. No group is left out. If one reason has
// more than a screenful of folders, its subfolders are summed up under their parents.
func (p Printer) SayGroups(steps []result.Step) {
	if len(steps) <= Shown {
		p.SaySteps(steps, Shown)
		return
	}
	const maxGroups, examples = 2 * Shown, 3
	byReason, deepest := map[string][]result.Step{}, 0
	for _, s := range steps {
		byReason[s.Reason], deepest = append(byReason[s.Reason], s), max(deepest, strings.Count(s.Document, "/"))
	}
	groups := map[group][]string{}
	for _, some := range byReason {
		depth := deepest
		for depth > 2 && len(groupSteps(some, depth)) > maxGroups {
			depth--
		}
		maps.Copy(groups, groupSteps(some, depth))
	}
	for _, g := range slices.SortedFunc(maps.Keys(groups), func(a, b group) int {
		return cmp.Or(cmp.Compare(a.folder, b.folder), cmp.Compare(a.reason, b.reason), cmp.Compare(a.action, b.action))
	}) {
		names := groups[g]
		if len(names) == 1 {
			p.Say("  %-9s %s%s: %s", g.action, g.folder, names[0], g.reason)
			continue
		}
		listed := strings.Join(names[:min(len(names), examples)], ", ")
		if len(names) > examples {
			listed += ", …"
		}
		p.Say("  %-9s %s in %s: %s (%s)", g.action, Plural(len(names), "document"), g.folder, g.reason, listed)
	}
}

// groupSteps returns the documents' paths within their groups' folders, which are at most depth deep.
func groupSteps(steps []result.Step, depth int) map[group][]string {
	groups := map[group][]string{}
	for _, s := range steps {
		parts := strings.Split(s.Document, "/")
		g := group{s.Action, strings.Join(parts[:min(len(parts)-1, depth)], "/") + "/", s.Reason}
		groups[g] = append(groups[g], strings.TrimPrefix(s.Document, g.folder))
	}
	return groups
}
