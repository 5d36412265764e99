package operate

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"graphsync/fact"
	"graphsync/internal/plan"
	"graphsync/internal/result"
	"graphsync/internal/source"
	"graphsync/manifest"
)

// Deletion says what to delete. With no Names and no Source, that is what the guard holds.
type Deletion struct {
	Names  []string
	Source string
	Purge  bool
	// Expect, if set, must be the digest of the set of documents.
	Expect string
}

func (d Deletion) named() bool { return len(d.Names) > 0 || d.Source != "" }

// Delete removes documents. One that is named stays out, even while upstream has it.
func (o Operator) Delete(ctx context.Context, d Deletion) error {
	rows, err := o.rowsToDelete(d)
	if err != nil {
		return err
	}
	ids := make([]string, len(rows))
	for i, row := range rows {
		if ids[i] = row.ID; row.ID == fact.CorrectionsID {
			return result.Usagef("%s holds the corrections: take them out of their file instead, and refresh", row.ID)
		}
	}
	var steps []plan.Step
	if d.named() {
		steps = o.planNamed(rows, d.Purge)
	} else {
		if steps, err = o.planHeld(ctx, ids, d.Purge); err != nil {
			return err
		}
		rows = nil
		for _, s := range steps {
			if s.Removes() {
				rows = append(rows, s.Row)
			}
		}
	}
	if d.Purge {
		relatives, err := o.relatives(rows)
		if err != nil {
			return err
		}
		if steps, err = o.planPurge(ctx, steps, relatives); err != nil {
			return err
		}
		ids = slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(ids, maps.Keys(relatives)))))
	}
	if err := o.checkDigest(d, ids); err != nil {
		return err
	}
	if d.Purge {
		if err := o.beginErasure(ids); err != nil {
			return err
		}
	}
	if _, err := o.run(ctx, "deleting", steps); err != nil {
		return err
	}
	return ErasePurged(ctx, o.Pipeline)
}

func (o Operator) rowsToDelete(d Deletion) ([]manifest.Document, error) {
	switch {
	case !d.named():
		return o.heldRows()
	case d.Source == "" && d.Purge:
		return o.History.FindTried(d.Names)
	case d.Source == "":
		return o.History.Find(d.Names)
	case len(d.Names) > 0:
		return nil, result.Usagef("give documents or --source, not both")
	}
	if rows, err := o.Ledger.Rows(d.Source, manifest.All()); err != nil || len(rows) > 0 {
		return rows, err
	}
	inUse, err := o.Ledger.SourcesInUse()
	return nil, cmp.Or(err, result.Usagef("there is no source %q with documents; there are %q", d.Source, inUse))
}

// heldRows leaves out the holds in another host's sources, since this one cannot see whether they have come back.
func (o Operator) heldRows() ([]manifest.Document, error) {
	rows, err := o.Ledger.Rows("", manifest.OnHold())
	told := map[string]bool{}
	return slices.DeleteFunc(rows, func(row manifest.Document) bool {
		name, _ := fact.SplitID(row.ID)
		foreign := !o.Sources.Has(name) && !o.Sources.Had(name) && !o.Pipeline.Publisher.Collection.Owns(name)
		if foreign && !told[name] {
			o.Events.Notice("documents of the source %q are held too, which this state folder never had: confirm those on the host that refreshes it", name)
		}
		told[name] = true
		return foreign
	}), err
}

// checkDigest refuses any other set of documents than the one that was previewed.
func (o Operator) checkDigest(d Deletion, ids []string) error {
	digest := fact.Fingerprint(ids...)[:12]
	o.Events.Update(func(r *result.Report) { r.Digest = digest })
	begun, err := o.Ledger.Note(manifest.Confirming)
	switch {
	case err != nil:
		return err
	case d.Expect != "" && d.Expect != digest && (d.named() || d.Expect != begun):
		return result.Usagef("the set of documents has the digest %s, not %s, and nothing was deleted: review it again with graph-sync delete", digest, d.Expect)
	case d.named():
		return nil
	}
	// The digest is saved so that the same --expect can resume an interrupted deletion. A new hold clears it.
	return o.Ledger.SetNote(manifest.Confirming, cmp.Or(d.Expect, digest))
}

func (o Operator) planNamed(rows []manifest.Document, purge bool) (steps []plan.Step) {
	for _, row := range rows {
		if s, due := o.Policy.Delete(row, purge, plan.Confirmed()); due {
			steps = append(steps, s)
		}
	}
	if len(steps) == 0 {
		o.Events.Notice("all of those documents are deleted already")
	}
	return steps
}

// planHeld looks upstream again for the held documents, which are in order of id.
func (o Operator) planHeld(ctx context.Context, ids []string, purge bool) (steps []plan.Step, _ error) {
	if len(ids) == 0 {
		o.Events.Notice("no deletion is held")
	}
	names := make([]string, len(ids))
	for i, id := range ids {
		names[i], _ = fact.SplitID(id)
	}
	for _, name := range slices.Compact(names) {
		held, err := o.Sources.ObserveHeld(ctx, source.Request{Source: name, Recipe: o.Policy.Recipe.Of})
		if err != nil {
			return nil, err
		}
		for _, observation := range held {
			s := o.Policy.ConfirmHold(observation, purge, plan.Confirmed())
			if steps = append(steps, s); s.Action == result.Unknown {
				o.Events.NewProblem(s.Action, s.Row.ID, s.Reason)
			}
		}
	}
	return steps, nil
}
