package sync

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"graphsync/fact"
	"graphsync/internal/graph"
	"graphsync/manifest"
)

// RestoreOptions say what to restore: documents by name, or all that one run deleted.
type RestoreOptions struct {
	Names []string
	Run   int64
}

// Restore undoes deletions from the archive, with no extraction. A restored
// document stays until upstream has it again or it is deleted.
func (e *Engine) Restore(ctx context.Context, options RestoreOptions) (Report, error) {
	if (len(options.Names) == 0) == (options.Run == 0) {
		return Report{Version: jsonVersion}, usagef("give the documents to restore, or --run ID for all that one run deleted; graph-sync log lists the runs")
	}
	return e.intervene(ctx, operation{name: "restore"}, func(r *run) error {
		wanted, err := r.restorationSet(options)
		if err != nil {
			return err
		}
		var steps []step
		for _, id := range slices.Sorted(maps.Keys(wanted)) {
			s, err := r.planRestore(id, wanted[id])
			if err != nil {
				return err
			}
			steps = append(steps, s)
		}
		if err := r.carryOut(ctx, "restoring", steps); err != nil {
			return err
		}
		// The restored documents' own links may lead elsewhere by now.
		if err := r.carryOut(ctx, "restoring", nil); err != nil {
			return err
		}
		if r.report.Documents.Restored == 0 && len(r.report.Notices)+len(r.report.Problems) == 0 {
			r.notice("there is nothing to restore: those documents are in the graph, or their archive has expired")
		}
		return r.finishRestore(ctx, wanted)
	})
}

// restorationSet returns the archived version of each document, or the zero
// value where there is none.
func (r *run) restorationSet(options RestoreOptions) (map[string]manifest.Archived, error) {
	wanted := map[string]manifest.Archived{}
	if options.Run != 0 {
		if runs, err := r.ledger.Runs(options.Run, 1); err != nil {
			return nil, err
		} else if len(runs) == 0 || runs[0].ID != options.Run {
			return nil, usagef("the log has no run %d: graph-sync log lists the runs", options.Run)
		}
		return wanted, r.ledger.EachArchived(func(a manifest.Archived) error {
			if a.Run == options.Run {
				wanted[a.Pointer.ID] = a
			}
			return nil
		})
	}
	rows, err := r.history(r.ledger, r.home).Find(options.Names)
	for _, row := range rows {
		versions, err := r.ledger.ArchivedVersions(row.ID)
		if err != nil {
			return nil, err
		}
		wanted[row.ID] = append(versions, manifest.Archived{})[0]
	}
	return wanted, err
}

func (r *run) planRestore(id string, archived manifest.Archived) (step, error) {
	row, err := r.ledger.Document(id)
	if err != nil {
		return step{}, err
	}
	s := step{row: row}
	_, kept, err := r.ledger.Generation(archived.Pointer.Generation)
	replaced := false
	if events, _, _ := r.ledger.DocumentEvents(id, 1); len(events) > 0 {
		replaced = events[0].Before == archived.Pointer.Generation || row.Published.Passages == 0
	}
	switch {
	case row.Published.Live() && (!replaced || row.Published.SHA256 == archived.Pointer.SHA256 && row.Published.Claims > 0):
		// It has come back since. Only a version that was emptied is replaced.
	case kept:
		s.action, s.reason, s.make, s.base = Restored, fmt.Sprintf("from run %d", archived.Run), carry, archived.Pointer
		s.decision = fact.Decision{Verdict: fact.Restored, At: row.Decision.At.Next(r.now())}
	case row.Decision.Excludes():
		s.action, s.make, s.decision = Restored, tombstone, lapsed(row.Decision, r.now())
		s.reason = "no copy is archived: it returns with the next refresh, if upstream has it"
		r.notice("%s: %s", id, s.reason)
	}
	return s, err
}

// finishRestore gives the restored entities what others had added to them, and
// only then lets go of the archive, so that a restore that is killed can be run again.
func (r *run) finishRestore(ctx context.Context, wanted map[string]manifest.Archived) error {
	entities := map[string]bool{}
	var done []fact.Token
	for id, archived := range wanted {
		row, err := r.ledger.Document(id)
		if err != nil {
			return err
		}
		if row.Decision.Verdict != fact.Restored || row.Published.SHA256 != archived.Pointer.SHA256 {
			continue
		}
		g, _, err := r.ledger.Generation(archived.Pointer.Generation)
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
	var salvaged []manifest.Salvage
	err := r.ledger.EachSalvage(additionsKind, func(s manifest.Salvage) error {
		if entities[s.Subject] {
			salvaged = append(salvaged, s)
		}
		return nil
	})
	if err == nil {
		err = r.putBack(ctx, salvaged)
	}
	if err != nil {
		return err
	}
	return r.update("unarchive", func(l *manifest.Ledger) error {
		for _, token := range done {
			if err := l.Unarchive(token); err != nil {
				return err
			}
		}
		for _, s := range salvaged {
			if err := l.DropSalvage(s); err != nil {
				return err
			}
		}
		return nil
	})
}

func (r *run) putBack(ctx context.Context, salvaged []manifest.Salvage) error {
	lost := 0
	for some := range slices.Chunk(salvaged, 200) {
		lostHere := 0
		err := r.mutate(ctx, func(tx *graph.Tx) error {
			lostHere = 0
			for _, s := range some {
				additions, err := readSalvage[graph.Additions](s)
				if err != nil {
					return err
				}
				n, err := tx.PutBack(additions)
				if lostHere += n; err != nil {
					return err
				}
			}
			return nil
		})
		if lost += lostHere; err != nil {
			return err
		}
	}
	if lost > 0 {
		r.notice("%d relationships that others wrote were not put back, since their other end is gone or has changed", lost)
	}
	return nil
}
