package plan

import (
	"cmp"
	"path"
	"time"

	"graphsync/fact"
	"graphsync/internal/result"
	"graphsync/manifest"
)

const (
	reasonRecipe    = "the recipe changed"
	reasonReextract = "its adopted claims are replaced"
)

// Refresh decides what brings a source up to date. The steps are in order of id, and the guard has yet to judge them.
func (p Policy) Refresh(survey Survey) Plan {
	plan := Plan{
		source: survey.Source, steps: make([]Step, 0, len(survey.Observations)), published: survey.Unobserved, partial: survey.Partial, complete: !survey.Partial && !survey.Unsettled,
		guard: p.Guard, listsNothing: survey.Unobserved == 0 && !survey.Unsettled, rendered: survey.Rendered, emptyFolders: map[string]bool{},
	}
	for _, folder := range survey.EmptyFolders {
		plan.emptyFolders[path.Join(survey.Source, folder)] = true
	}
	if !survey.Partial {
		plan.unchanged = survey.Unobserved
	}
	origins := findMoves(survey.Observations)
	movedAway := map[string]bool{}
	for _, origin := range origins {
		movedAway[origin.Row.ID] = true
	}
	for _, o := range survey.Observations {
		if o.Row.Published.Live() {
			plan.published++
		}
		if o.Presence == Present && !o.Version.Blank {
			plan.listsNothing = false
		}
		if o.Presence == Unknown || o.Err != nil {
			plan.complete = false
		}
		if movedAway[o.Row.ID] {
			continue
		}
		origin := origins[o.Row.ID]
		s := Step{Row: o.Row, Decision: o.Row.Decision, refilled: o.Refilled}
		switch o.Presence {
		case Present:
			s = p.present(s, o, origin)
		case Absent:
			s = p.absent(s, whyAbsent(survey, o))
		case Unknown:
			s = unknown(s, o.Gap)
		}
		if o.Presence != Unknown { // the step finds out again whether it must wait
			s.Row.Waiting = ""
		}
		was, is := o.Row, s.Row
		s.RowChanged = was.Waiting != is.Waiting || was.Seen != is.Seen || was.Failure != is.Failure || was.Hold != is.Hold || !was.Conflict.Equal(is.Conflict)
		if o.Outside && (origin == nil || origin.Outside) {
			plan.outside = append(plan.outside, s)
		} else {
			plan.steps = append(plan.steps, s)
		}
	}
	return plan
}

// present plans a document that upstream lists. Origin is the document that it moved from, or nil.
func (p Policy) present(s Step, o Observation, origin *Observation) Step {
	row, v := &s.Row, o.Version
	if v.SHA256 == row.Seen.SHA256 {
		v.CopyOf, s.failedBefore = row.Seen.CopyOf, row.Failure.Work != "" && row.Failure.Work != p.Work(row.ID, v)
	}
	row.NewlyReadable = row.NewlyReadable && !row.Published.Live()
	if row.Seen = v; origin != nil {
		s.From = new(origin.Row)
	}
	switch {
	case row.Decision.Excludes():
		return s.Stopped(result.Excluded, "an operator deleted it")
	case o.Err != nil:
		// Reading costs nothing, so it is tried on every run and never parked.
		if s.FirstReport = row.Failure.Error == "" || row.Failure.Work != ""; s.FirstReport {
			row.Failure = manifest.Failure{Since: p.Now}
		}
		row.Failure.Error = o.Err.Error()
		return s.Stopped(result.Failed, o.Err.Error())
	case s.From != nil && s.From.Decision.Excludes():
		s.Action, s.Reason, s.Op, s.Permit = result.Excluded, "an operator deleted it as "+s.From.ID, Remove{}, recorded
		s.Decision = s.From.Decision
		s.Decision.At = max(s.From.Decision.At, row.Decision.At).Next(p.Now)
		return s
	case staysRestored(*row, v):
		return p.restored(s)
	}
	work := p.Work(row.ID, v)
	if row.Failure.Work != work {
		row.Failure = manifest.Failure{}
	} else if p.RetryFailed {
		row.Failure.Attempts = 0
	}
	row.Failure.Parked = row.Failure.Attempts >= p.MaxAttempts
	s.Decision = Cleared(row.Decision, p.Now)
	hold, conflict := cmp.Or(s.From, row).Hold, row.Conflict
	s.lifted, row.Hold, row.Conflict = row.Hold, fact.Hold{}, time.Time{}
	if s.Action, s.Reason = p.difference(s, v); s.Reason == "" {
		row.Failure = manifest.Failure{}
		return s
	}
	build := Build{Version: v, Reextract: p.Reextract}
	s.Op = build
	edited := s.Action == result.Changed && build.edits(s.Base())
	switch {
	case edited && p.HoldChanges:
		row.Conflict, s.FirstReport = cmp.Or(conflict, p.Now), conflict.IsZero()
		return s.Stopped(result.Conflict, manifest.ConflictReason)
	case row.Failure.Parked:
		return s.Stopped(result.Parked, row.Failure.Error)
	case hold.Work == work:
		s.Risk = hold.Kind
	case edited && v.Blank && row.Published.Passages > 0:
		s.Risk, s.Reason = fact.Emptied, string(fact.Emptied)
	case edited && hold.Kind == fact.Collapsed && v.SHA256 == heldVersion(o.Row):
		s.Risk = fact.Collapsed
	}
	if s.Risk != "" {
		row.Hold = s.lifted
	}
	return s
}

// difference says why a readable version must be built. The reason is empty if it need not be.
func (p Policy) difference(s Step, v manifest.Version) (result.Action, string) {
	switch published := s.Row.Published; {
	case s.From != nil:
		return result.Moved, "from " + s.From.ID
	case !published.Live():
		return result.Added, "new upstream"
	case v.SHA256 != published.SHA256 && v.Rereads == published.SHA256:
		return result.Changed, reasonRecipe
	case v.SHA256 != published.SHA256:
		return result.Changed, "its bytes changed"
	case p.Reextract && published.Adopted:
		return result.Changed, reasonReextract
	case p.Recipe.Of(s.Row.ID, v.Format) != published.Recipe:
		return result.Changed, reasonRecipe
	case v.URI != published.URI:
		return result.Changed, "its address changed"
	case p.Trial:
		return result.Changed, "it is tried"
	case s.Decision != s.Row.Decision:
		return result.Unchanged, "it was restored, and upstream has it again"
	}
	return result.Unchanged, ""
}

func whyAbsent(survey Survey, o Observation) fact.HoldKind {
	switch {
	case survey.Dropped:
		return fact.Dropped
	case o.LeftOut:
		return fact.LeftOut
	}
	return fact.Missing
}

// absent plans a document that a complete listing lacks.
func (p Policy) absent(s Step, risk fact.HoldKind) Step {
	row := &s.Row
	row.Seen, row.Conflict, row.NewlyReadable = manifest.Version{}, time.Time{}, false
	if isRestored(*row) {
		return p.restored(s)
	}
	row.Failure = manifest.Failure{}
	if !row.Published.Live() || row.Decision.Excludes() {
		return s
	}
	s.Action, s.Reason, s.Op, s.Risk = result.Deleted, string(risk), Remove{}, risk
	return s
}

func isRestored(row manifest.Document) bool {
	return row.Decision.Verdict == fact.Restored && row.Published.Live()
}

// staysRestored reports whether upstream has a restored document only as an empty file,
// or in the version that the restore undid.
func staysRestored(row manifest.Document, v manifest.Version) bool {
	return isRestored(row) && (v.Blank || v.SHA256 == row.Decision.SHA256) && v.SHA256 != row.Published.SHA256
}

// heldVersion returns the digest of the version that a hold keeps out. A hold that names
// none is about the version that its own state folder saw last.
func heldVersion(row manifest.Document) string { return cmp.Or(row.Hold.SHA256, row.Seen.SHA256) }

// restored plans a document that an operator restored, and that upstream does not have
// again. The document stays, and is kept up to date with the recipe.
func (p Policy) restored(s Step) Step {
	build := rebuild(s.Row)
	build.Reextract, s.KeepStatus, s.Row.Conflict = p.Reextract, true, time.Time{}
	switch {
	case p.Reextract && s.Base().Adopted:
		s.Action, s.Reason, s.Op = result.Changed, reasonReextract, build
	case p.Recipe.Of(s.Row.ID, build.Version.Format) != s.Base().Recipe:
		s.Action, s.Reason, s.Op = result.Changed, reasonRecipe, build
	default:
		s.Action, s.Row.Failure = result.Unchanged, manifest.Failure{}
	}
	if s.Op != nil && s.Row.Hold.Work == p.Work(s.Row.ID, build.Version) {
		s.Risk = s.Row.Hold.Kind
	} else {
		s.lifted, s.Row.Hold = s.Row.Hold, fact.Hold{}
	}
	return s
}

// unknown plans a document that could not be seen. It never gets an Op, but it can be held.
func unknown(s Step, gap fact.Gap) Step {
	switch row := s.Row; {
	case !row.Published.Live() || row.Decision.Excludes():
	case row.Hold.Kind != "":
		s.Risk = row.Hold.Kind
	default:
		s.Action, s.Reason = result.Unknown, gap.Reason
		if gap.Wall && row.Decision.Verdict != fact.Restored {
			s.Risk = fact.Walled
		}
	}
	return s
}
