package pipeline

import (
	"maps"
	"path"
	"slices"

	"graphsync/fact"
	"graphsync/internal/alike"
	"graphsync/internal/plan"
)

// The moves that planning cannot see: those with an edit, and those into another source.

const (
	// A new document succeeds one that is gone if they share this part of a sample of their word pairs.
	successorShare = 0.75
	sampleSize     = 128
)

func isGone(s plan.Step) bool { return s.Removes() && s.Risk != "" && !s.Permit.Granted() }

func isNew(s plan.Step) bool {
	_, built := s.Op.(plan.Build)
	return built && !s.Previous().Live()
}

// movesBetweenSources pairs documents that are gone with new ones that have their bytes.
// A source that left the settings is held whatever became of its documents.
func movesBetweenSources(plans []plan.Plan) map[string]plan.Successor {
	gone, moves := map[string][]string{}, map[string]plan.Successor{}
	for _, p := range plans {
		for _, s := range p.Steps() {
			if was := s.Previous(); isGone(s) && s.Risk != fact.Dropped && was.Passages > 0 {
				gone[was.SHA256] = append(gone[was.SHA256], s.Row.ID)
			}
		}
	}
	for _, p := range plans {
		for _, s := range p.Steps() {
			digest := s.Row.Seen.SHA256
			if candidates := gone[digest]; len(candidates) > 0 && isNew(s) {
				at := max(0, slices.IndexFunc(candidates, func(id string) bool { return path.Base(id) == path.Base(s.Row.ID) }))
				moves[candidates[at]] = plan.Successor{ID: s.Row.ID, Same: true}
				gone[digest] = slices.Delete(candidates, at, at+1)
			}
		}
	}
	return moves
}

func sample(passages []fact.Passage) alike.Sketch {
	var pairs []string
	for _, p := range passages {
		pairs = append(pairs, alike.Pairs(alike.Words(p.Text))...)
	}
	return alike.NewSketch(pairs, sampleSize)
}

// addSuccessors pairs the samples of documents that are gone with those of new ones: first
// among files of one name, and then among the rest. It leaves alone the documents that successors has.
func addSuccessors(successors map[string]plan.Successor, gone, added map[string]alike.Sketch) {
	type candidates struct {
		from, to      []string
		before, after []alike.Sketch
	}
	for _, groupOf := range []func(id string) string{path.Base, func(string) string { return "" }} {
		for from, successor := range successors {
			delete(gone, from)
			delete(added, successor.ID)
		}
		groups := map[string]candidates{}
		for _, id := range slices.Sorted(maps.Keys(gone)) {
			g := groups[groupOf(id)]
			g.from, g.before = append(g.from, id), append(g.before, gone[id])
			groups[groupOf(id)] = g
		}
		for _, id := range slices.Sorted(maps.Keys(added)) {
			g := groups[groupOf(id)]
			g.to, g.after = append(g.to, id), append(g.after, added[id])
			groups[groupOf(id)] = g
		}
		for name, g := range groups {
			for old, successor := range alike.Successors(g.before, g.after, successorShare) {
				successors[g.from[old]] = plan.Successor{ID: g.to[successor], Same: name != ""}
			}
		}
	}
}
