package sync

import (
	"cmp"
	"context"
	"errors"
	"time"

	"graphsync/internal/changes"
	"graphsync/internal/cite"
	"graphsync/internal/history"
	"graphsync/internal/query"
	"graphsync/internal/result"
	"graphsync/manifest"
)

// ChangesOptions choose two moments, each by a run or by a time. The zero value is the whole history.
type ChangesOptions struct {
	// SinceRun is the last run that is left out. Since, if set, takes its place, and leaves out the runs that had ended before it.
	SinceRun int64
	Since    time.Time
	// UntilRun is the last run that is included, and by default the newest. Until, if set, takes its place.
	UntilRun int64
	Until    time.Time
	// Name is a document, a folder or a glob, as Delete takes them, or else an entity. It may be gone.
	Name string
	// Entity takes Name for an entity's even if a document has it.
	Entity bool
	// Documents, if there are any, are the ids of the only ones whose changes are wanted. Name is then not used.
	Documents []string
	// Offset and Limit select some of the documents that have changes, by default all.
	Offset, Limit int
	// WithoutGraph reads the state folder alone, so it works when Neo4j is down. That takes longer in a large
	// collection, finds no entity by Name, and overlooks what only other hosts' sources state.
	WithoutGraph bool
}

// Changes returns the net difference between the graph at two moments, with the sentences that differ.
func (e *Engine) Changes(ctx context.Context, options ChangesOptions) (all Changes, err error) {
	if err := checkPage(options.Offset, options.Limit); err != nil {
		return all, err
	}
	err = e.readLedger(func(h history.History, _ manifest.Binding) error {
		if all, err = h.Window(history.Bound{Run: options.SinceRun, At: options.Since}, history.Bound{Run: options.UntilRun, At: options.Until}); err != nil {
			return err
		}
		request := changes.Request{Since: all.Since.Run, Until: all.Until.Run, Offset: options.Offset, Limit: options.Limit}
		noDocument := narrowToDocuments(&request, options, h)
		if noDocument != nil && (options.WithoutGraph || !errors.As(noDocument, new(*UsageError))) {
			return noDocument
		}
		if options.WithoutGraph {
			return e.withResources(func(s *resources) error {
				past := e.changesReader(h.Ledger, e.citing(s))
				all.Documents, all.Total, err = past.Between(ctx, request, past.InLedger)
				return err
			})
		}
		return e.readGraph(ctx, func(r query.Reader) error {
			past := e.changesReader(h.Ledger, r.Citing)
			if request.Name = options.Name; noDocument != nil {
				if request.Entities, err = r.Named(ctx, past, options.Name); err != nil || len(request.Entities) == 0 {
					return cmp.Or(err, result.NotFoundf("no entity in the graph or its history is named %q; %w", options.Name, noDocument))
				}
			}
			documents, total, revision, err := r.Changes(ctx, past, request)
			if all.Documents, all.Total = documents, total; err != nil {
				return err
			}
			notice, err := h.Lag(revision)
			if notice != "" {
				all.Notices = append(all.Notices, notice)
			}
			return err
		})
	})
	return all, err
}

// narrowToDocuments returns a UsageError if the options have a name that stands for none.
func narrowToDocuments(request *changes.Request, options ChangesOptions, h history.History) error {
	ids := options.Documents
	switch {
	case len(ids) > 0:
	case options.Name == "":
		return nil
	case options.Entity:
		return result.Usagef("graph-sync search finds passages by their words")
	default:
		rows, err := h.Find([]string{options.Name})
		if err != nil {
			return err
		}
		for _, row := range rows {
			ids = append(ids, row.ID)
		}
	}
	request.Documents = map[string]bool{}
	for _, id := range ids {
		request.Documents[id] = true
	}
	return nil
}

func (e *Engine) changesReader(ledger *manifest.Store, citing cite.Settings) changes.Reader {
	return changes.Reader{Ledger: ledger, Folding: e.schema.Folding, Citing: citing, PublicURLs: e.settings.PublicURLs(), Masker: e.masker}
}

// withdrawals is empty on a host that has no state folder.
func (e *Engine) withdrawals(ctx context.Context, r query.Reader, options WhyOptions) (all []Withdrawal, err error) {
	if !manifest.Exists(e.settings.State) {
		return nil, nil
	}
	err = e.readLedger(func(h history.History, _ manifest.Binding) error {
		all, err = r.Withdrawals(ctx, e.changesReader(h.Ledger, r.Citing), options.Name, options.Type, options.Other)
		return err
	})
	return all, err
}
