package plan

import (
	"cmp"
	"fmt"
	"slices"

	"graphsync/fact"
	"graphsync/internal/result"
	"graphsync/manifest"
)

// decide returns a decision that is newer than the row's.
func (p Policy) decide(row manifest.Document, verdict fact.Verdict) fact.Decision {
	return fact.Decision{Verdict: verdict, At: row.Decision.At.Next(p.Now)}
}

// Delete returns the step for a document that the operator named, and false if it is deleted already.
func (p Policy) Delete(row manifest.Document, purge bool, permit Permit) (Step, bool) {
	s := Step{Action: result.Deleted, Op: Remove{}, Row: row, Permit: permit}
	if purge {
		s.Reason, s.Decision = "an operator purged it", p.decide(row, fact.Purged)
		return s, row.Decision.Verdict != fact.Purged
	}
	s.Reason, s.Decision = "an operator deleted it", p.decide(row, fact.Deleted)
	return s, !row.Decision.Excludes() && row.State() != manifest.Gone
}

// Drop returns the step that deletes a document with its whole collection. Unlike Delete, it keeps nothing out of a later build.
func (p Policy) Drop(row manifest.Document, permit Permit) Step {
	s := Step{Action: result.Deleted, Reason: "an operator dropped the collection", Op: Remove{}, Row: row, Decision: row.Decision, Permit: permit}
	if !row.Decision.Excludes() {
		s.Decision = Cleared(row.Decision, p.Now)
	}
	return s
}

// ConfirmHold returns the step for a held document, given what upstream has now. It
// spares a document that is no longer as it was held, and never takes more than was held.
func (p Policy) ConfirmHold(o Observation, purge bool, permit Permit) Step {
	row, kind := o.Row, o.Row.Hold.Kind
	s := Step{Action: result.Deleted, Reason: string(kind), Op: Remove{}, Row: row, Decision: row.Decision, Risk: kind, Permit: permit}
	edited := kind == fact.Emptied || kind == fact.Collapsed || kind == fact.Depleted || kind == fact.Factless
	keptRestored := isRestored(row) && (o.Presence != Present || staysRestored(row, o.Version))
	same := o.Version.SHA256 == heldVersion(row) || o.Version.Blank && kind == fact.Emptied || keptRestored
	switch {
	case o.Err != nil || o.Presence == Unknown && !o.Gap.Wall:
		return Step{Action: result.Unknown, Reason: "upstream could not be asked, so it stays held", Row: row}
	case o.Presence == Present && (!edited || !same):
		row.Hold, row.Seen = fact.Hold{}, o.Version
		return Step{Action: result.Spared, Reason: "upstream has it again", Row: row, RowChanged: true}
	case purge:
		s.Reason, s.Decision = s.Reason+"; an operator purged it", p.decide(row, fact.Purged)
	case edited && keptRestored:
		s.Action, s.Op = result.Changed, rebuild(row)
	case edited && o.Presence == Present:
		s.Action, s.Op, s.Decision = result.Changed, Build{Version: o.Version}, Cleared(row.Decision, p.Now)
		s.Row.Seen = o.Version
	default:
		s.Row.Seen = manifest.Version{}
	}
	return s
}

// Restorable is what the archive has of a document.
type Restorable struct {
	// Archived is the zero value if the archive has no copy.
	manifest.Archived
	// Stored says that the state folder still has the generation.
	Stored bool
	// Unmasked says that the generation holds something that would be masked today.
	Unmasked bool
}

// Restore returns the step that undoes a document's deletion. It has no action if there is none to undo.
func (p Policy) Restore(row manifest.Document, r Restorable, permit Permit) Step {
	s, is := Step{Row: row}, row.Published
	hasFacts := is.Found("") > 0 && !lostFacts(r.Pointer, is, p.doubted(row.ID, is.Format))
	switch {
	case is.Live() && (is.SHA256 != r.ReplacedBy && is.Passages > 0 || is.SHA256 == r.Pointer.SHA256 && hasFacts):
		// The document has come back since. Only a version that lost its facts is replaced.
	case r.Stored && row.Decision.Verdict != fact.Purged: // a purge's erasure can still be due
		s.Action, s.Reason, s.Op = result.Restored, fmt.Sprintf("from run %d", r.Run), Republish{Pointer: r.Pointer}
		if r.Unmasked {
			s.Op = buildFrom(r.Pointer)
		}
		if s.Decision, s.Permit = p.decide(row, fact.Restored), permit; is.Live() {
			s.Decision.SHA256 = is.SHA256
		}
	case row.KeptOut():
		s.Action, s.Reason, s.Op = result.Restored, "no copy is archived: it returns with the next refresh, if upstream has it", Remove{}
		s.Decision, s.Permit = p.decide(row, ""), permit
		s.Decision.SHA256, s.Row.Seen.CopyOf = cmp.Or(row.Seen.SHA256, is.SHA256), ""
	}
	return s
}

// AcceptChange returns the step that publishes the changed bytes of a document in conflict.
func (p Policy) AcceptChange(row manifest.Document, permit Permit) Step {
	return Step{
		Action: result.Changed, Reason: "an operator accepted its change", Op: Build{Version: row.Seen},
		Row: row, Decision: Cleared(row.Decision, p.Now), Permit: permit,
	}
}

// KeepOld returns the step that publishes an old version under the id of row. It counts
// as restored, since upstream will never list that id.
func (p Policy) KeepOld(old, row manifest.Document) Step {
	s := Step{
		Action: result.Added, Reason: "the old version of " + old.ID, Op: Republish{Pointer: old.Published},
		Row: row, Decision: p.decide(row, fact.Restored),
	}
	// The rules put the document's id into their claims.
	if _, kinds := p.Recipe.Extractors(row.ID, old.Published.Format); slices.Contains(kinds, fact.ByRules) {
		s.Op = buildFrom(old.Published)
	}
	return s
}
