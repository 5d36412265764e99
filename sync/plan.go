package sync

import (
	"cmp"
	"time"

	"graphsync/fact"
	"graphsync/internal/config"
	"graphsync/manifest"
)

const conflictReason = manifest.ConflictReason

// making is how a step's new generation comes about.
type making int

const (
	// nothing is published; at most the row changes.
	nothing making = iota
	// build prepares the step's version under today's recipe.
	build
	// carry publishes the step's base generation again, as it is.
	carry
	// tombstone deletes the document.
	tombstone
	// attribute gives the document's passages what a backfill found for them.
	attribute
)

// step is what is to happen to one document, and why.
type step struct {
	action Action
	reason string
	make   making
	// row is the ledger's row with what the plan learnt; from is the row that a move leaves.
	row  manifest.Document
	from *manifest.Document
	// dirty says that row differs from the ledger's, and fresh that what the
	// step reports was not reported before.
	dirty, fresh bool

	version manifest.Version
	// base is the generation to carry, or whose claims may stand in for checkpoints.
	base     fact.Pointer
	decision fact.Decision
	// aside says that the step does not publish upstream's latest version, so the
	// row's failure, hold or conflict stays.
	aside bool
	// threat is set if the step would take the document's facts away.
	threat manifest.HoldKind
	// approved steps may publish even if the extractor finds nothing.
	approved bool
	// reextract lets no adopted claim stand in; rewrite trusts nothing in the graph.
	reextract, rewrite bool
	// vectorless steps call no embedder, and leave that to the next refresh.
	vectorless bool
}

// policy is all that a plan takes from the settings and the flags.
type policy struct {
	recipe      func(id string, format fact.Format) string
	guard       config.Guard
	holdChanges bool
	maxAttempts int
	retryFailed bool
	reextract   bool
	now         time.Time
}

// plan is a source's steps, in order of id.
type plan struct {
	source string
	steps  []step
	// proven counts the unchanged documents that have no step.
	proven int
	// published counts the documents that were live before.
	published int
}

// makePlan decides what brings a source up to date. It is pure: a dry run is a
// plan that is not applied.
func makePlan(s survey, p policy) plan {
	result := plan{source: s.source, proven: s.proven, published: s.proven, steps: make([]step, 0, len(s.sightings))}
	origins := findMoves(s.sightings)
	left := map[string]bool{}
	for _, origin := range origins {
		left[origin.ID] = true
	}
	collapsed := findCollapsed(s)
	listed := s.proven > 0
	for _, each := range s.sightings {
		if each.row.Published.Live() {
			result.published++
		}
		listed = listed || each.presence == present && !each.version.Blank
		if left[each.row.ID] {
			continue
		}
		next := step{row: each.row, base: each.row.Published, decision: each.row.Decision}
		switch each.presence {
		case present:
			p.planPresent(&next, each, origins[each.row.ID], collapsed[each.row.ID])
		case absent:
			p.planAbsent(&next, s.dropped)
		case unknown:
			planUnknown(&next, each.gap)
		}
		was, is := each.row, next.row
		next.dirty = was.Seen != is.Seen || was.Failure != is.Failure || was.Hold != is.Hold || !was.Conflict.Equal(is.Conflict)
		result.steps = append(result.steps, next)
	}
	result.guard(p, listed)
	return result
}

// work identifies what attempts and holds are about.
func (p policy) work(id string, v manifest.Version) string {
	return fact.Fingerprint(v.SHA256, p.recipe(id, v.Format))
}

func (p policy) planPresent(s *step, seen sighting, origin *manifest.Document, collapsed bool) {
	row, v := &s.row, seen.version
	row.Seen, s.version = v, v
	switch {
	case row.Decision.Excludes():
		s.action, s.reason = Excluded, "an operator deleted it"
		return
	case seen.err != nil:
		// Reading costs nothing, so it is tried on every run and never parked.
		s.action, s.reason, s.fresh = Failed, seen.err.Error(), row.Failure.Error == "" || row.Failure.Work != ""
		if s.fresh {
			row.Failure = manifest.Failure{Since: p.now}
		}
		row.Failure.Error = s.reason
		return
	case origin != nil && origin.Decision.Excludes():
		s.action, s.reason, s.make = Excluded, "an operator deleted it as "+origin.ID, tombstone
		s.from, s.decision = origin, fact.Decision{Verdict: origin.Decision.Verdict, At: max(origin.Decision.At, row.Decision.At).Next(p.now)}
		return
	case row.Decision.Verdict == fact.Restored && row.Published.Live() && v.Blank && v.SHA256 != row.Published.SHA256:
		p.planRestored(s)
		return
	}
	work := p.work(row.ID, v)
	if row.Failure.Work != work || p.retryFailed {
		row.Failure = rearmed(row.Failure, work)
	}
	s.decision = lapsed(row.Decision, p.now)
	hold, conflict := row.Hold, row.Conflict
	row.Hold, row.Conflict = manifest.Hold{}, time.Time{}
	p.planVersion(s, origin)
	edited := s.action == Changed && v.SHA256 != row.Published.SHA256
	switch {
	case s.make != build:
		row.Failure = manifest.Failure{}
	case edited && p.holdChanges:
		s.action, s.reason, s.make, s.fresh = Conflict, conflictReason, nothing, conflict.IsZero()
		row.Conflict = cmp.Or(conflict, p.now)
	case row.Failure.Attempts >= p.maxAttempts:
		s.action, s.reason, s.make = Parked, row.Failure.Error, nothing
		row.Failure.Parked = true
	case hold.Kind == manifest.Factless && hold.Work == work:
		s.threat, row.Hold = manifest.Factless, hold
	case edited && v.Blank && row.Published.Passages > 0:
		s.threat, s.reason, row.Hold = manifest.Emptied, string(manifest.Emptied), hold
	case edited && (collapsed || hold.Kind == manifest.Collapsed && v.SHA256 == seen.row.Seen.SHA256):
		s.threat, row.Hold = manifest.Collapsed, hold
	}
}

// rearmed forgets a failure of other work, and the attempts at this one.
func rearmed(f manifest.Failure, work string) manifest.Failure {
	if f.Work != work {
		return manifest.Failure{}
	}
	f.Attempts, f.Parked = 0, false
	return f
}

// lapsed is a decision that no longer applies. It is newer than the one it
// ends, so that no copy of that one can win.
func lapsed(d fact.Decision, now time.Time) fact.Decision {
	if d.Verdict == "" {
		return d
	}
	return fact.Decision{At: d.At.Next(now)}
}

// planVersion compares a readable document with its receipt.
func (p policy) planVersion(s *step, origin *manifest.Document) {
	published, v := s.row.Published, s.version
	s.action, s.make = Changed, build
	switch {
	case origin != nil:
		s.action, s.reason, s.from, s.base = Moved, "from "+origin.ID, origin, origin.Published
	case !published.Live():
		s.action, s.reason = Added, "new upstream"
	case v.SHA256 != published.SHA256:
		s.reason = "its bytes changed"
	case p.reextract && published.Adopted:
		s.reason = "its adopted claims are replaced"
	case p.recipe(s.row.ID, v.Format) != published.Recipe:
		s.reason = "the recipe changed"
	case v.URI != published.URI:
		s.reason = "its address changed"
	case s.decision != s.row.Decision:
		s.action, s.reason, s.make = Unchanged, "it was restored, and upstream has it again", carry
	default:
		s.action, s.make = Unchanged, nothing
	}
	s.reextract = p.reextract
}

func (p policy) planAbsent(s *step, dropped bool) {
	row := &s.row
	row.Seen, row.Conflict = manifest.Version{}, time.Time{}
	if row.Decision.Verdict == fact.Restored && row.Published.Live() {
		p.planRestored(s)
		return
	}
	row.Failure = manifest.Failure{}
	if !row.Published.Live() || row.Decision.Excludes() {
		return
	}
	s.action, s.make, s.threat = Deleted, tombstone, manifest.Missing
	if dropped {
		s.threat = manifest.Dropped
	}
	s.reason = string(s.threat)
}

// planRestored keeps a document that only the operator vouches for, and keeps it
// up to date with the recipe from its snapshot.
func (p policy) planRestored(s *step) {
	s.action, s.aside, s.version, s.reextract = Unchanged, true, versionOf(s.row.Published), p.reextract
	switch {
	case p.reextract && s.row.Published.Adopted:
		s.action, s.reason, s.make = Changed, "its adopted claims are replaced", build
	case p.recipe(s.row.ID, s.version.Format) != s.row.Published.Recipe:
		s.action, s.reason, s.make = Changed, "the recipe changed", build
	}
}

func versionOf(p fact.Pointer) manifest.Version {
	return manifest.Version{URI: p.URI, Format: p.Format, SHA256: p.SHA256, Size: p.Size}
}

func planUnknown(s *step, gap fact.Gap) {
	switch row := s.row; {
	case !row.Published.Live() || row.Decision.Excludes():
	case row.Hold.Kind != "":
		s.threat = row.Hold.Kind
	default:
		s.action, s.reason = Unknown, gap.Reason
		if gap.Wall && row.Decision.Verdict != fact.Restored {
			s.threat = manifest.Walled
		}
	}
}
