package operate

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"graphsync/fact"
	"graphsync/internal/plan"
	"graphsync/internal/publish"
	"graphsync/manifest"
)

// RestoreNamed undoes the last deletion of each document that the names stand for.
func (o Operator) RestoreNamed(ctx context.Context, names []string) error {
	rows, err := o.History.Find(names)
	if err != nil {
		return err
	}
	wanted := map[string]manifest.Archived{}
	for _, row := range rows {
		versions, err := o.Ledger.ArchivedVersions(row.ID)
		if err != nil {
			return err
		}
		wanted[row.ID] = append(versions, manifest.Archived{})[0]
	}
	return o.restore(ctx, wanted, false)
}

// RestoreRun undoes all that one run deleted or pruned.
func (o Operator) RestoreRun(ctx context.Context, run int64) error {
	if _, err := o.History.Run(run); err != nil {
		return err
	}
	wanted := map[string]manifest.Archived{}
	err := o.Ledger.EachArchived(func(a manifest.Archived) error {
		if a.Run == run {
			wanted[a.Pointer.ID] = a
		}
		return nil
	})
	if err != nil {
		return err
	}
	back, err := o.Foreign.PutBackPruned(ctx, run)
	if err != nil {
		return err
	}
	pruned := back != publish.PutBack{}
	if pruned {
		o.Events.Notice("what backfill pruned is back (nodes: %d, relationships: %d)", back.Nodes, back.Relationships)
		o.noteLost(back.Lost)
	}
	return o.restore(ctx, wanted, pruned)
}

// restore takes each document's archived version, or the zero value where there is none.
func (o Operator) restore(ctx context.Context, wanted map[string]manifest.Archived, restoredMore bool) error {
	var steps []plan.Step
	for _, id := range slices.Sorted(maps.Keys(wanted)) {
		s, err := o.planRestore(id, wanted[id])
		if err != nil {
			return err
		}
		if s.Removes() {
			o.Events.Notice("%s: %s", id, s.Reason)
		}
		if s.Op != nil {
			steps = append(steps, s)
		}
	}
	if len(steps) == 0 && !restoredMore {
		o.Events.Notice("there is nothing to restore: those documents are in the graph, or their archive has expired")
	}
	if _, err := o.run(ctx, "restoring", steps); err != nil {
		return err
	}
	// The restored documents' own links may lead elsewhere by now.
	if _, err := o.run(ctx, "restoring", nil); err != nil {
		return err
	}
	return o.finishRestore(ctx, wanted)
}

func (o Operator) planRestore(id string, archived manifest.Archived) (plan.Step, error) {
	row, err := o.Ledger.Document(id)
	if err != nil {
		return plan.Step{}, err
	}
	restorable := plan.Restorable{Archived: archived}
	if _, restorable.Stored, err = o.Ledger.Generation(archived.Pointer.Generation); err != nil {
		return plan.Step{}, err
	}
	last, _, err := o.Ledger.DocumentEvents(id, 1)
	restorable.Replaced = len(last) > 0 && last[0].Before == archived.Pointer.Generation
	return o.Policy.Restore(row, restorable, plan.Confirmed()), err
}

// finishRestore gives the restored entities what others had added to them. Only then do the
// documents leave the archive, so that a restore that is killed can be run again.
func (o Operator) finishRestore(ctx context.Context, wanted map[string]manifest.Archived) error {
	entities := map[string]bool{}
	var done []fact.Token
	for id, archived := range wanted {
		row, err := o.Ledger.Document(id)
		if err != nil {
			return err
		}
		if row.Decision.Verdict != fact.Restored || row.Published.SHA256 != archived.Pointer.SHA256 {
			continue
		}
		g, _, err := o.Ledger.Generation(archived.Pointer.Generation)
		if err != nil {
			return err
		}
		for _, p := range g.Passages {
			for _, c := range p.Claims {
				entities[c.Entity] = true
			}
		}
		done = append(done, archived.Pointer.Generation)
	}
	lost, err := o.Foreign.PutBackAdditions(ctx, entities)
	if o.noteLost(lost); err != nil {
		return err
	}
	return o.Ledger.Update("unarchive", func(l *manifest.Ledger) (err error) {
		for _, token := range done {
			err = cmp.Or(err, l.Unarchive(token))
		}
		return err
	})
}

func (o Operator) noteLost(relationships int) {
	if relationships > 0 {
		o.Events.Notice("%d relationships that others wrote were not put back, since their other end is gone or has changed", relationships)
	}
}
