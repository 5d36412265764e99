package publish

import (
	"cmp"
	"context"
	"slices"
	"time"

	"graphsync/fact"
	"graphsync/internal/plan"
	"graphsync/internal/result"
	"graphsync/manifest"
)

// The ledger's side of a commit.

// Record saves the rows that planning changed, logs the holds, conflicts and failures that
// are new, and shares the holds.
func (d *Documents) Record(ctx context.Context, stage string, steps []plan.Step) error {
	for some := range slices.Chunk(steps, 2000) {
		if !slices.ContainsFunc(some, func(s plan.Step) bool { return s.RowChanged }) {
			continue
		}
		if err := d.c.Ledger.Update(stage, func(l *manifest.Ledger) error { return d.record(l, some) }); err != nil {
			return err
		}
	}
	return d.shareHolds(ctx, steps)
}

func (d *Documents) record(l *manifest.Ledger, steps []plan.Step) error {
	for _, s := range steps {
		if !s.RowChanged {
			continue
		}
		if s.FirstReport && s.Action == result.Held { // a confirmation that was begun does not cover this document
			if err := l.SetNote(manifest.Confirming, ""); err != nil {
				return err
			}
		}
		if s.FirstReport && s.Row.Seen.CopyOf != "" { // it may have been staged and parsed
			if err := l.SetNote(manifest.EraseDue, "due"); err != nil {
				return err
			}
		}
		if s.FirstReport {
			if err := l.Log(d.event(s)); err != nil {
				return err
			}
		}
		if err := l.Save(s.Row); err != nil {
			return err
		}
	}
	return nil
}

func (d *Documents) event(s plan.Step) manifest.Event {
	return manifest.Event{Run: d.c.Run, At: d.c.Events.Now(), Document: s.Row.ID, Action: string(cmp.Or(s.Action, result.Changed)), Reason: s.Reason}
}

// eachRow visits the rows that the updates touch, with their new pointers. A move touches two.
func eachRow(updates []Update, visit func(u Update, row manifest.Document, p fact.Pointer) error) error {
	for _, u := range updates {
		if err := visit(u, u.Step.Row, u.Change.Pointer); err != nil {
			return err
		}
		if from := u.Step.From; from != nil {
			if err := visit(u, *from, u.Change.From.Pointer); err != nil {
				return err
			}
		}
	}
	return nil
}

// logIntent records, before the transaction begins, all that the ledger would miss if
// the commit took effect and its answer were lost: the log's events and the archive.
func (d *Documents) logIntent(updates []Update) error {
	update := d.c.Ledger.Update
	if slices.ContainsFunc(updates, Update.Archives) {
		update = d.c.Ledger.UpdateDurably
	}
	return update("announce", func(l *manifest.Ledger) error {
		return eachRow(updates, func(u Update, row manifest.Document, p fact.Pointer) error {
			event, was := d.event(u.Step), u.Step.Previous()
			row.Pending, event.After, event.Live = p.Generation, p.Generation, p.Live()
			if row.ID != u.Step.Row.ID {
				event.Document, event.Reason = row.ID, manifest.MovedWhole+u.Step.Row.ID
				return cmp.Or(l.Log(event), l.Save(row))
			}
			if was.Live() {
				event.Before = was.Generation
			}
			if u.Archives() {
				was.ID = row.ID
				archived := manifest.Archived{Pointer: was, Run: d.c.Run, At: event.At, Reason: u.Step.Reason}
				if p.Live() {
					archived.ReplacedBy = p.SHA256
				}
				if err := l.Archive(archived); err != nil {
					return err
				}
			}
			return cmp.Or(l.Log(event), l.Save(row))
		})
	})
}

// withdrawIntent takes back logIntent, for a batch that is known not to have committed.
func (d *Documents) withdrawIntent(updates []Update) error {
	return d.c.Ledger.Update("withdraw", func(l *manifest.Ledger) error {
		return eachRow(updates, func(u Update, row manifest.Document, p fact.Pointer) error { return withdraw(l, u, row, p) })
	})
}

func withdraw(l *manifest.Ledger, u Update, row manifest.Document, p fact.Pointer) error {
	if u.Archives() {
		if err := l.Unarchive(u.Step.Previous().Generation); err != nil {
			return err
		}
	}
	return cmp.Or(l.Unlog(row.ID, p.Generation), l.Save(row))
}

// confirm records a commit.
func (d *Documents) confirm(updates []Update, a attempt) ([]Outcome, error) {
	if len(a.superseded) > 0 {
		a.from = "" // the ledger has missed a change, whatever the revision said
	}
	err := d.c.Ledger.Update("confirm", func(l *manifest.Ledger) error {
		err := eachRow(updates, func(u Update, row manifest.Document, p fact.Pointer) error {
			if slices.Contains(a.superseded, u.Step.Row.ID) {
				return withdraw(l, u, row, p)
			}
			return savePublished(l, row, u.committedRow(row, p))
		})
		return cmp.Or(err, d.c.advance(l, a.transition))
	})
	if err != nil {
		return nil, err
	}
	d.c.Target.committed(updates, a)
	var outcomes []Outcome
	for _, u := range updates {
		if slices.Contains(a.superseded, u.Step.Row.ID) {
			outcomes = append(outcomes, Outcome{u.Step, ErrSuperseded})
			continue
		}
		outcomes = append(outcomes, Outcome{Step: u.Step})
		d.c.arrivals.add(u)
		if err := d.tidyArchive(u); err != nil {
			return outcomes, err
		}
	}
	return outcomes, nil
}

// committedRow is a row once the graph has its new pointer.
func (u Update) committedRow(row manifest.Document, p fact.Pointer) manifest.Document {
	row.Published, row.GraphGeneration, row.Decision, row.Answers = p, p.Generation, p.Decision, u.Answers
	if row.ID != u.Step.Row.ID {
		row.Seen, row.Answers = manifest.Version{}, nil
	}
	if !u.Step.KeepStatus || p.Deleted {
		row.Failure, row.Hold, row.Conflict = manifest.Failure{}, fact.Hold{}, time.Time{}
	}
	if !u.Step.KeepStatus && u.Step.Action != result.Waiting || p.Deleted {
		row.Waiting = ""
	}
	return row
}

// savePublished saves a row whose published pointer changed. If it learns of a purge, it
// leaves a note, so that the state folder is erased even if this run dies first.
func savePublished(l *manifest.Ledger, was, is manifest.Document) error {
	// A graph that is restored from a backup may have the text again. One that is emptied, as by the purge itself, has not.
	replaced := is.GraphGeneration != was.GraphGeneration && was.GraphGeneration != "" && is.GraphGeneration != ""
	if is.Decision.Verdict == fact.Purged && (is.Decision != was.Decision || replaced) {
		is.Seen.Memo, is.Failure, is.Erased = "", manifest.Failure{}, false
		if err := l.NoteErasureDue(); err != nil {
			return err
		}
	}
	if is.Hold.Kind != "" && was.Hold.Kind == "" { // a confirmation that was begun does not cover another host's hold
		if err := l.SetNote(manifest.Confirming, ""); err != nil {
			return err
		}
	}
	return l.Save(is)
}

// tidyArchive follows a commit. If a crash leaves it undone, nothing is lost.
func (d *Documents) tidyArchive(u Update) error {
	s := u.Step
	if u.Archives() {
		return d.c.Ledger.ArchiveSnapshot(s.Previous().SHA256)
	}
	if s.From == nil || !s.Removes() {
		return nil
	}
	// A deleted document has moved, and is to be restored under its new name.
	versions, err := d.c.Ledger.ArchivedVersions(s.From.ID)
	if err != nil {
		return err
	}
	return d.c.Ledger.Update("archive", func(l *manifest.Ledger) error {
		for _, a := range versions {
			a.Pointer.ID, a.Pointer.URI, a.Pointer.Recipe = s.Row.ID, s.Row.Seen.URI, ""
			if err := l.Archive(a); err != nil {
				return err
			}
		}
		return nil
	})
}
