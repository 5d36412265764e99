package operate

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"graphsync/fact"
	"graphsync/internal/plan"
	"graphsync/internal/publish"
	"graphsync/internal/result"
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
		if len(versions) > 1 && isStubOf(versions[0], versions[1]) {
			versions = versions[1:]
		}
		wanted[row.ID] = append(versions, manifest.Archived{})[0]
	}
	outcomes, err := o.restore(ctx, wanted)
	if err == nil && !attempted(outcomes) {
		o.Events.Notice(nothingToRestore)
	}
	return err
}

// isStubOf reports whether an archived version is the short text that an earlier one collapsed to, and was
// archived only because another recipe found no facts in it. It must not hide the earlier one from a restore.
func isStubOf(a, earlier manifest.Archived) bool {
	return a.ReplacedBy == a.Pointer.SHA256 && earlier.ReplacedBy == a.Pointer.SHA256 && 2*a.Pointer.Size < earlier.Pointer.Size
}

const nothingToRestore = "there is nothing to restore: those documents are in the graph, or their archive has expired"

func attempted(outcomes plan.Outcomes) bool {
	return len(outcomes.With(result.Restored, result.Failed, result.Parked, result.Waiting, result.Superseded)) > 0
}

// RestoreRun undoes all that one run deleted or pruned, and says what else the run did.
func (o Operator) RestoreRun(ctx context.Context, run int64) error {
	record, err := o.History.Run(run)
	if err != nil {
		return err
	}
	wanted := map[string]manifest.Archived{}
	err = o.Ledger.EachArchived(func(a manifest.Archived) error {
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
	if back != (publish.Recreated{}) {
		o.Events.Notice("what backfill pruned is back (nodes: %d, relationships: %d)", back.Nodes, back.Relationships)
	}
	if back.Lost > 0 {
		o.Events.Notice("%d relationships that others wrote were not put back, since their other end is gone or has changed", back.Lost)
	}
	outcomes, err := o.restore(ctx, wanted)
	if err != nil {
		return err
	}
	if !attempted(outcomes) && back == (publish.Recreated{}) {
		o.Events.Notice(nothingToRestore)
	}
	if record.Operation == "dedup" {
		o.Events.Notice("restore does not undo the merges of run %d: the archive keeps each node as it was", run)
	}
	return o.noteUncovered(run, outcomes.With(result.Restored))
}

// noteUncovered tells of the changes of a run that a restore has left as they are.
func (o Operator) noteUncovered(run int64, restored map[string]bool) error {
	const named = 3
	byReason := map[string][]string{}
	err := o.Ledger.RunChanges(run, func(id, action string) error {
		row, err := o.Ledger.Document(id)
		reason := "it " + action + " them, and archived no earlier version that could take their place"
		switch {
		case restored[id] || action == string(result.Refilled) || action == string(result.Observed):
			return err
		case action != string(result.Deleted):
		case row.Published.Live():
			reason = "they are in the graph again"
		case row.Decision.Verdict == fact.Purged:
			reason = "they are purged"
		default:
			reason = "the archive no longer has them, or they could not be published"
		}
		byReason[reason] = append(byReason[reason], id)
		return err
	})
	for _, reason := range slices.Sorted(maps.Keys(byReason)) {
		ids := byReason[reason]
		o.Events.Notice("this does not undo what run %d did to other documents (%d, such as %s): %s", run, len(ids), strings.Join(ids[:min(len(ids), named)], ", "), reason)
	}
	return err
}

// restore takes each document's archived version, or the zero value where there is none.
func (o Operator) restore(ctx context.Context, wanted map[string]manifest.Archived) (plan.Outcomes, error) {
	var steps []plan.Step
	for _, id := range slices.Sorted(maps.Keys(wanted)) {
		s, err := o.planRestore(ctx, id, wanted[id])
		if err != nil {
			return nil, err
		}
		if s.Removes() {
			o.Events.Notice("%s: %s", id, s.Reason)
		}
		if s.Op != nil {
			steps = append(steps, s)
		}
	}
	outcomes, err := o.run(ctx, "restoring", steps)
	if err != nil {
		return nil, err
	}
	// The restored documents' own links may lead elsewhere by now.
	if _, err := o.run(ctx, "restoring", nil); err != nil {
		return nil, err
	}
	return outcomes, o.unarchiveRestored(wanted)
}

func (o Operator) planRestore(ctx context.Context, id string, archived manifest.Archived) (plan.Step, error) {
	row, err := o.Ledger.Document(id)
	if err != nil {
		return plan.Step{}, err
	}
	restorable := plan.Restorable{Archived: archived}
	_, restorable.Stored, err = o.Ledger.Generation(archived.Pointer.Generation)
	if restorable.Stored {
		restorable.Unmasked, err = o.Pipeline.Unmasked(ctx, archived.Pointer)
	}
	return o.Policy.Restore(row, restorable, plan.Confirmed()), err
}

// unarchiveRestored comes last, so that a restore that is killed can be run again.
func (o Operator) unarchiveRestored(wanted map[string]manifest.Archived) error {
	var done []fact.Token
	for id, archived := range wanted {
		row, err := o.Ledger.Document(id)
		if err != nil {
			return err
		}
		if row.Decision.Verdict == fact.Restored && row.Published.SHA256 == archived.Pointer.SHA256 {
			done = append(done, archived.Pointer.Generation)
		}
	}
	return o.Ledger.Update("unarchive", func(l *manifest.Ledger) (err error) {
		for _, token := range done {
			err = cmp.Or(err, l.Unarchive(token))
		}
		return err
	})
}
