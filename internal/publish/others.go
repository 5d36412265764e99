package publish

import (
	"fmt"
	"maps"
	"slices"

	"graphsync/internal/graph"
	"graphsync/internal/result"
)

// othersTally counts what a command does to the data of others.
type othersTally struct {
	result.Others
	// relationships counts those of theirs that left.
	relationships int
	// counted holds what is counted already. A transaction can be tried twice, and a relationship be seen from both ends.
	counted map[string]bool
}

func (t *othersTally) add(what string, counter *int, n int) {
	if n == 0 || t.counted[what] {
		return
	}
	if t.counted == nil {
		t.counted = map[string]bool{}
	}
	t.counted[what], *counter = true, *counter+n
}

// addLeaving counts additions that leave the graph, and returns those that are to be archived.
func (t *othersTally) addLeaving(all []graph.Additions, purges func(graph.Additions) bool) (kept []graph.Additions) {
	for _, a := range all {
		node, counter := fmt.Sprint(a.Identity, a.Labels, slices.Sorted(maps.Keys(a.Properties))), &t.Purged
		if purges == nil || !purges(a) {
			kept, counter = append(kept, a), &t.Archived
			public, credentials := a.Public()
			t.add(node+" credentials", &t.Credentials, credentials)
			a = public
		}
		t.add(node, counter, len(a.Labels)+len(a.Properties))
		for _, r := range a.Relationships {
			if r.Ours {
				t.add(r.Element, counter, len(r.Properties))
				continue
			}
			t.add(r.Element, counter, 1)
			t.add(r.Element+" left", &t.relationships, 1)
		}
	}
	return kept
}
