package simulator

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"graphsync/sync"
)

// oracle is what must be true of the graph. Where the promise leaves a choice,
// as after a crash, it checks that what happened was allowed, and goes on from there.
type oracle struct {
	// view is the graph as it was last seen.
	view view
	// behind is the graph as a loss left it, until it is refilled. Meanwhile
	// published and decisions are what the refill must bring back.
	behind    *view
	published map[string]content
	decisions map[string]string
	// clean says that the last command that wrote was a refresh that exited 0.
	clean bool
	// steady says that no setting and no correction has changed since such a refresh.
	steady bool
	// undone says that a backfill was undone since the last such refresh.
	undone bool

	// versions holds all that was ever written under each id.
	versions map[string][]content
	// deletedAs holds the bytes by which an operator's deletion must follow a move.
	deletedAs map[string]content
	// restoredOver holds the version that a restore undid, which stays out.
	restoredOver map[string]content
	guard
	// recipes and corrected hold all that a command which wrote has run under, the latest first.
	recipes   []recipe
	corrected []corrections
	// correctedBy holds the hosts that may have been the last to publish corrections.
	correctedBy map[*host]bool
	// settled are the calls to models whose replies are published under today's schema and contexts.
	settled      map[call]bool
	notes        map[string]*note
	notesWritten int
	// valueNoted holds the entities on which others have set a property that passages claim too.
	valueNoted map[string]bool
	purges

	everUnlisted, everDamaged, everAdopted, everRecords, otherPipelineRan bool
}

// The decisions of an operator.
const (
	deleted  = "deleted"
	purged   = "purged"
	restored = "restored"
)

func excludes(decision string) bool { return decision == deleted || decision == purged }

func newOracle() oracle {
	return oracle{
		published: map[string]content{}, decisions: map[string]string{}, versions: map[string][]content{},
		deletedAs: map[string]content{}, restoredOver: map[string]content{}, guard: newGuard(), notes: map[string]*note{}, valueNoted: map[string]bool{}, purges: newPurges(),
		corrected: []corrections{nil}, correctedBy: map[*host]bool{},
	}
}

func (w *world) noteWritten(id string, c content) {
	w.versions[id] = append(slices.Clip(w.versions[id]), c)
	w.everRecords = w.everRecords || holdsRecords(id)
	delete(w.held, id)
}

// forget is for a host whose state folder is lost.
func (w *world) forget(h *host) {
	h.memory = newMemory()
	maps.DeleteFunc(w.notes, func(_ string, n *note) bool { return n.archivedBy == h })
}

func (w *world) do(words ...string) result { return w.command(words, newInterruption("")) }

// command runs a command and checks all the rules.
func (w *world) command(c command, i *interruption) result {
	if c.has("--run") {
		c = append(c, fmt.Sprint(w.host.lastDeletion))
	}
	if c.has("--pruned") { // restore --run, for the last pruning
		c = append(c, fmt.Sprint(w.host.lastPruning))
	}
	if (c[0] == "refresh" || c[0] == "try") && c.name() != "" && w.sources[sourceOf(c.name())] == unlisted {
		return result{} // the path would become a source of its own
	}
	if w.correctionsAreRefused() && c.publishes() {
		return w.checkRefusal(c)
	}
	if !c.writes() {
		w.noteCopies(c, i)
		return w.ask(c, i)
	}
	if w.behind != nil && (c[0] == "gc" || c[0] == "dedup" || c[0] == "backfill") {
		return result{} // these leave the refill to a later command
	}
	w.noteSettings()
	w.noteListing(c)
	w.noteCopies(c, i)
	r := w.run(c, i)
	w.checkPayments(c, r, w.services.takeCalls())
	// These are finished only when they are run again, as their manual says.
	if r.interrupted && (w.behind != nil || c.has("--purge") || c[0] == "backfill") {
		if c[0] != "backfill" {
			w.checkWhole(w.look(), false)
		}
		r = w.run(c, newInterruption(""))
		w.checkPayments(c, r, w.services.takeCalls())
		r.report.Run = 0
	}
	w.checkError(c, r)
	after := w.look()
	if w.behind != nil && r.err != nil && maps.Equal(after.documents, w.behind.documents) && maps.Equal(after.decisions, w.behind.decisions) {
		w.view = after
		return r
	}
	wasClean := w.clean
	w.clean = c.refreshesAll() && r.upToDate()
	w.undone = !w.clean && (w.undone || c.has("--undo"))
	if w.checkWhole(after, w.clean); w.clean {
		w.checkListings(after)
	}
	w.checkChanges(c, after)
	w.checkCorrections(c, r, after)
	w.checkDecisions(c, r, after)
	w.checkGuard(c, r, after, wasClean)
	w.checkArchive(c, r, after)
	w.checkPruning(c, r, after)
	w.checkOthers(c, r, after)
	w.checkPurges(c, r, after)
	if c[0] == "refresh" && r.upToDate() {
		w.checkFirstBuild(c, after)
	}
	w.advance(c, r, after)
	w.checkHistory(c, r)
	return r
}

// checkError accepts a refusal, and an error that the history gives cause for.
func (w *world) checkError(c command, r result) {
	switch {
	case r.err == nil, r.interrupted, errors.As(r.err, new(*sync.UsageError)):
	case !w.view.exists && !w.look().exists, w.host.damaged && !c.writes():
	case c.has("--prune-unattributed") && slices.Contains(slices.Collect(maps.Values(w.sources)), missing):
	case c.has("--prune-unattributed") && slices.ContainsFunc(slices.Collect(maps.Values(w.files)), func(file content) bool { return file.is(broken) }):
	default:
		w.check(false, commandFails, "%v", r.err)
	}
}

// noteSettings records what a command may publish under.
func (w *world) noteSettings() {
	if today := w.todaysRecipe(); !slices.Contains(w.recipes, today) {
		w.recipes = slices.Insert(w.recipes, 0, today)
	}
	if today := w.todaysCorrections(); !slices.Equal(w.corrected[0], today) {
		w.corrected = slices.Insert(w.corrected, 0, today)
	}
}

// noteListing records what a command may see upstream.
func (w *world) noteListing(c command) {
	h := w.host
	for _, state := range w.sources {
		w.everUnlisted = w.everUnlisted || state == unlisted
		h.incomplete = h.incomplete || state == unlisted && !h.upToDate
	}
	for id := range w.files {
		if version, listed := w.listed(id); listed && c[0] != "gc" {
			h.listed[id] = append(slices.Clip(h.listed[id]), version)
		}
	}
}

// advance takes a checked step as the new truth.
func (w *world) advance(c command, r result, after view) {
	h := w.host
	for _, other := range w.hosts {
		other.upToDate = other.upToDate && after.text == w.view.text
	}
	if r.err == nil && c.readsPointers() {
		h.upToDate = true
	}
	if c.refreshesAll() && r.err == nil {
		for source, state := range w.sources {
			h.sources[source] = h.sources[source] || state != unlisted
		}
	}
	for id, is := range after.documents {
		if was := w.published[id]; c[0] == "restore" && (was != is || w.decisions[id] != after.decisions[id]) {
			w.restoredOver[id] = was
		}
	}
	w.everAdopted = w.everAdopted || slices.ContainsFunc(after.passages, func(p *publishedPassage) bool { return p.adopted })
	w.view, w.published, w.decisions, w.behind = after, after.documents, after.decisions, nil
	w.steady = w.steady || w.clean
	w.advancePayments(c, r)
}
