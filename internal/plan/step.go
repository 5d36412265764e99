package plan

import (
	"cmp"
	"time"

	"graphsync/fact"
	"graphsync/internal/adopt"
	"graphsync/internal/result"
	"graphsync/manifest"
)

// Step is what is to happen to one document.
type Step struct {
	// Action and Reason are what the report and the log say. The empty action is not reported.
	Action result.Action
	Reason string
	// Op is the change to the graph, or nil if at most the row changes.
	Op Op

	// Row is the ledger's row with what planning learnt. RowChanged says that it must be saved.
	Row        manifest.Document
	RowChanged bool
	// From is set for a move. It is the row of the old id, which is removed in the same transaction.
	From *manifest.Document
	// Decision is the operator's decision that goes with the new pointer.
	Decision fact.Decision

	// Risk says why the document would lose its facts, if it would.
	Risk fact.HoldKind
	// Permit is needed by a step that removes a document or has a Risk.
	Permit Permit
	// Loss is what the step adds to its source's losses once it is committed.
	Loss fact.Loss
	// Successor is set if the step removes a document whose text arrives under another id.
	Successor Successor

	// KeepStatus says that the step does not publish upstream's latest version, so
	// the row's failure, hold or conflict outlasts it.
	KeepStatus bool
	// FirstReport says that no earlier run reported this hold, conflict or failure.
	FirstReport bool
	// refilled says that this run has counted the document as refilled.
	refilled bool
	// failedBefore says that an earlier run could not publish the same bytes under another recipe.
	failedBefore bool
	// recordsLeft counts the records of the new version, once Assess has seen it.
	recordsLeft int
	// lifted is the hold that planning took off the row. It is put back if the document is still at risk.
	lifted fact.Hold
}

// Successor is a new document that has the text of one that is gone, which is then not at risk.
type Successor struct {
	ID string
	// Same says that it is the same document, so that what others added follows it and a purge knows both names.
	// That takes the same bytes or the same file name, since different documents can share a template.
	Same bool
}

// MovedTo returns the id that the document has once the step has removed this one, if it has any.
func (s Step) MovedTo() string {
	if s.Successor.Same {
		return s.Successor.ID
	}
	return s.Row.Published.MovedTo
}

// Move returns the ids between which the step is to move a document, if it is.
func (s Step) Move() (from, to string, moves bool) {
	if s.From != nil {
		return s.From.ID, s.Row.ID, true
	}
	return s.Row.ID, s.Successor.ID, s.Successor.Same
}

// Op is a Build, a Republish or a Remove.
type Op interface{ isOp() }

// Build makes a generation from a version's bytes, under today's recipe.
type Build struct {
	Version manifest.Version
	// base is set if Step.Base is not the generation that the step replaces.
	base *fact.Pointer
	// Reextract says that adopted claims are not reused.
	Reextract bool
	// KeepPaid allows an interim generation, which keeps the work that was paid for before an upgrade.
	// OldText asks for one with the passages of Step.Base, because today's would cost something.
	KeepPaid, OldText bool
}

// edits reports whether upstream has other content than the base was built from.
func (b Build) edits(base fact.Pointer) bool {
	return b.Version.SHA256 != base.SHA256 && b.Version.Rereads != base.SHA256
}

// Republish publishes a stored generation as it is.
type Republish struct {
	Pointer fact.Pointer
	// New says that the generation was stored for this step, and so needs no other token.
	New bool
	// Rewrite replaces the document's nodes, and trusts nothing that they hold.
	Rewrite bool
	// SkipVectors leaves embedding to the next refresh.
	SkipVectors bool
	// Adoption is set if the claims describe another pipeline's nodes, which become ours.
	Adoption *Adoption
}

// Adoption is what a backfill attributed to one document.
type Adoption struct {
	Plan     *adopt.Plan
	Document *adopt.Document
}

// Remove replaces a document with a tombstone.
type Remove struct{}

func (Build) isOp()     {}
func (Republish) isOp() {}
func (Remove) isOp()    {}

// Previous returns the pointer that the step replaces. For a move, that is the pointer of the old id.
func (s Step) Previous() fact.Pointer { return cmp.Or(s.From, &s.Row).Published }

// Base returns the generation whose claims a Build reuses for equal passages.
func (s Step) Base() fact.Pointer {
	if build, _ := s.Op.(Build); build.base != nil {
		return *build.base
	}
	return s.Previous()
}

// Removes reports whether the step's Op is Remove.
func (s Step) Removes() bool {
	_, removes := s.Op.(Remove)
	return removes
}

// Outcome returns the step as the report gives it.
func (s Step) Outcome() result.Step {
	if s.refilled && s.Action == result.Unchanged {
		s.Action = ""
	}
	return result.Step{Action: s.Action, Document: s.Row.ID, Reason: s.Reason}
}

// Stopped returns the step without its change to the graph, and with another outcome.
func (s Step) Stopped(action result.Action, reason string) Step {
	s.Action, s.Reason, s.Op = action, reason, nil
	return s
}

// Waits returns the step with a row that says what its document waits for.
func (s Step) Waits(wait result.Wait) Step {
	s.Row.Waiting, s.RowChanged = string(wait), true
	return s
}

// Modified returns the date of the generation that a step publishes, given its pointer with upstream's time.
// The same bytes keep their date, since a checkout or a copy gives a new time to every file.
func (s Step) Modified(next fact.Pointer, now time.Time) int64 {
	was := s.Previous()
	if build, _ := s.Op.(Build); was.Live() && (was.SHA256 == next.SHA256 || was.SHA256 == build.Version.Rereads) {
		return min(cmp.Or(was.Modified, next.Modified, was.Date().Unix()), now.Unix())
	}
	return min(cmp.Or(next.Modified, now.Unix()), now.Unix())
}

// VersionOf returns the version from which a generation was built.
func VersionOf(p fact.Pointer) manifest.Version {
	return manifest.Version{URI: p.URI, Format: p.Format, SHA256: p.SHA256, Size: p.Size, Modified: p.Modified, Permalink: p.Permalink, Omitted: fact.OmittedOf(p.Omitted)}
}

// rebuild returns a Build of the version that is published.
func rebuild(row manifest.Document) Build { return Build{Version: VersionOf(row.Published)} }

// buildFrom returns a Build of the version of a generation that the step's document does not have now.
func buildFrom(base fact.Pointer) Build { return Build{Version: VersionOf(base), base: &base} }

// Cleared returns a decision with no verdict. It is newer than d, so that a copy
// of d on another host or in a backup does not win.
func Cleared(d fact.Decision, now time.Time) fact.Decision {
	if d.Verdict == "" {
		return d
	}
	return fact.Decision{At: d.At.Next(now)}
}

// Work identifies the bytes and the recipe that attempts are spent on, or that a hold is about.
func (p Policy) Work(id string, v manifest.Version) string {
	return fact.Fingerprint(v.SHA256, p.Recipe.Of(id, v.Format))
}
