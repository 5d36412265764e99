package simulator

import (
	"maps"
	"slices"
	"strings"

	"graphsync/sync"
)

// checkTrial compares the entities and relationships that a trial says would come and go with those that its files give.
func (w *world) checkTrial(c command, trial sync.Trial) {
	today := w.todaysCorrections()
	if w.behind != nil || w.everAdopted || w.sources[sourceOf(c.name())] != mounted || !today.areStatedBy(w.view.corrections) {
		return
	}
	after := slices.DeleteFunc(slices.Concat(w.view.passages, w.view.corrections), func(p *publishedPassage) bool { return c.covers(p.document) })
	for _, id := range union(w.files, w.published) {
		file, listed := w.listed(id)
		switch {
		case !listed && w.mayHaveMoved(id), c.covers(id) && (w.decisions[id] != "" || w.mayBeKeptOut(file)):
			return // a move, a decision or a purge has a say in what is tried
		case c.covers(id):
			for _, p := range file.passages() {
				after = append(after, &publishedPassage{claims: today.applied(w.todaysRecipe().claims(id, p))})
			}
		}
	}
	facts, got, want := fold(after, false), map[string]bool{}, map[string]bool{}
	for _, subject := range union(w.view.facts, facts) {
		if comes := w.view.facts[subject] == nil; comes || facts[subject] == nil {
			want[subject] = comes
		}
	}
	for _, change := range trial.Facts {
		subject := change.Entity.Name
		if change.To != nil {
			subject += ">" + change.To.Name
		}
		if change.Entity.Type == "Thing" && change.Property == "" {
			got[strings.ToLower(subject)] = change.Action == sync.Added
		}
	}
	w.coverage.shaping["a trial's facts are checked"]++
	w.check(maps.Equal(got, want), wrongAnswer, "what comes (true) and goes (false) is %v, and the trial says %v", want, got)
}
