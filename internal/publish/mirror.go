package publish

import (
	"cmp"
	"context"
	"slices"

	"graphsync/fact"
	"graphsync/internal/graph"
	"graphsync/internal/plan"
	"graphsync/internal/result"
	"graphsync/manifest"
)

const pointerPage = 1000

// Mirror keeps the ledger's copy of the graph's pointers and generations.
type Mirror struct{ c *Collection }

// Reconcile makes the ledger's pointers agree with the graph's. It must come before any
// upstream is read, or old bytes could get a new pointer. Unless it is thorough, it trusts
// an equal revision.
func (m *Mirror) Reconcile(ctx context.Context, thorough bool) error {
	c := m.c
	if agrees, err := m.agrees(); err != nil || agrees && !thorough {
		c.revision = c.state.Revision
		return cmp.Or(err, c.watchArrivals())
	}
	if err := c.Ledger.SetNote(manifest.Revision, ""); err != nil {
		return err
	}
	inGraph := map[string]bool{}
	if c.Exists() {
		if err := m.readPointers(ctx, inGraph); err != nil {
			return err
		}
	}
	var lost []graph.Document
	err := c.Ledger.Documents("", manifest.All(), func(row manifest.Document) error {
		if !inGraph[row.ID] && (row.GraphGeneration != "" || row.Pending != "") {
			lost = append(lost, graph.Document{Pointer: fact.Pointer{ID: row.ID}})
		}
		return nil
	})
	if err != nil {
		return err
	}
	for some := range slices.Chunk(lost, pointerPage) {
		if err := m.mergePointers(ctx, some); err != nil {
			return err
		}
	}
	c.revision = c.state.Revision
	return c.Ledger.Update("note", func(l *manifest.Ledger) error {
		return cmp.Or(l.SetNote(manifest.Revision, string(c.revision)), l.SetNote(manifest.Unfinished, unfinished(c.state)))
	})
}

// agrees reports whether the ledger has the graph's revision, and no commit of unknown outcome.
func (m *Mirror) agrees() (bool, error) {
	revision, err := m.c.Ledger.Note(manifest.Revision)
	if err != nil || revision == "" || fact.Token(revision) != m.c.state.Revision || m.c.tampered {
		return false, err
	}
	unsettled, err := m.c.Ledger.First(manifest.Unsettled())
	return unsettled.ID == "", err
}

// readPointers takes the collection's state from its first page. Taking the lock there waits
// for any commit whose answer was lost. If another host commits between pages, that
// revision is out of date, and the next run reads all pointers again.
func (m *Mirror) readPointers(ctx context.Context, inGraph map[string]bool) error {
	first := true
	for _, tombstones := range []bool{false, true} {
		for after, more := graph.Cursor(""), true; more; {
			var page []graph.Document
			var next graph.Cursor
			err := m.c.Graph.Locked(ctx, func(tx *graph.Tx) (err error) {
				if first {
					m.c.state = tx.State
				}
				page, next, err = tx.DocumentPage(tombstones, after, pointerPage)
				return err
			})
			if err != nil {
				return err
			}
			first, after, more = false, next, len(page) == pointerPage
			for _, d := range page {
				inGraph[d.ID] = true
			}
			if err := m.mergePointers(ctx, page); err != nil {
				return err
			}
			m.c.Events.Progress("reading the graph", len(inGraph), 0)
		}
	}
	return nil
}

// mergePointers brings rows into line with what the graph has.
func (m *Mirror) mergePointers(ctx context.Context, documents []graph.Document) error {
	var before, after []manifest.Document
	var unknown []fact.Pointer
	for _, d := range documents {
		row, err := m.c.Ledger.Document(d.ID)
		if err != nil {
			return err
		}
		if row.GraphGeneration == d.Generation && row.Pending == "" && (row.Published.HoldRevision == d.HoldRevision || row.Behind()) {
			continue
		}
		merged, err := m.c.Ledger.Merged(row, d.Pointer)
		if err != nil {
			return err
		}
		before, after = append(before, row), append(after, merged)
		// The text of a source that only other hosts have is not copied into this state folder. Corrections are every host's.
		source, _ := fact.SplitID(d.ID)
		if (slices.Contains(m.c.Sources, source) || m.c.Owns(source) || d.ID == fact.CorrectionsID) && d.Live() && !merged.Behind() && d.Generation != row.Pending && d.Generation != row.GraphGeneration {
			unknown = append(unknown, d.Pointer)
		}
	}
	if err := m.pull(ctx, unknown); err != nil || len(after) == 0 {
		return err
	}
	// What a state folder finds when it first meets the collection is where its history starts.
	settings, err := m.c.Ledger.Note(manifest.Settings)
	if err != nil {
		return err
	}
	return m.c.Ledger.Update("reconcile", func(l *manifest.Ledger) error {
		for i, row := range after {
			if was := before[i]; was.Pending != "" && was.Pending != row.GraphGeneration {
				if err := l.Unlog(row.ID, was.Pending); err != nil {
					return err
				}
			}
			if event, changed := m.observed(before[i], row.Published); changed && settings != "" {
				if err := l.Log(event); err != nil {
					return err
				}
			}
			if err := savePublished(l, before[i], row); err != nil {
				return err
			}
		}
		return nil
	})
}

// observed returns the event of a change that another host made to a document, if the row's new pointer shows one.
func (m *Mirror) observed(row manifest.Document, is fact.Pointer) (_ manifest.Event, changed bool) {
	was := row.Published
	event := manifest.Event{
		Run: m.c.Run, At: m.c.Events.Now(), Document: row.ID, Action: string(result.Observed), Reason: "another host published it",
		After: is.Generation, Live: is.Live(),
	}
	if was.Live() {
		event.Before = was.Generation
	}
	if is.MovedTo != "" {
		event.Reason = manifest.MovedAnew + is.MovedTo
	} else if !is.Live() {
		event.Reason = "another host deleted it"
	}
	return event, is.Generation > was.Generation && is.Generation != row.Pending && (was.Live() || is.Live())
}

// ResetToGraph makes a row whose generation is lost start again from what the graph has.
func (m *Mirror) ResetToGraph(ctx context.Context, row manifest.Document) error {
	err := m.c.Graph.Locked(ctx, func(tx *graph.Tx) error {
		stored, err := tx.Documents([]string{row.ID})
		// GraphGeneration stays, so that a pointer that has moved since is still noticed.
		row.Published = stored[row.ID].Pointer
		return err
	})
	if err != nil {
		return err
	}
	return m.c.Ledger.SaveRows("plan", []manifest.Document{row})
}

// CountDeleted returns how many of the graph's documents the ledger has as deleted, other than
// by a purge, and how many the graph has. A refill would remove the first.
func (m *Mirror) CountDeleted(ctx context.Context) (deleted, published int, err error) {
	if !m.c.Exists() {
		return 0, 0, nil
	}
	err = graph.Walk(m.c.Graph.Pages(ctx), func(tx *graph.Tx, after graph.Cursor) ([]graph.Document, graph.Cursor, error) {
		return tx.DocumentPage(false, after, pointerPage)
	}, func(page []graph.Document) error {
		for _, d := range page {
			row, err := m.c.Ledger.Document(d.ID)
			if err == nil {
				row, err = m.c.Ledger.Merged(row, d.Pointer)
			}
			if err != nil {
				return err
			}
			if s, _ := plan.Refill(row); s.Removes() && row.Decision.Verdict != fact.Purged {
				deleted++
			}
		}
		published += len(page)
		return nil
	})
	return deleted, published, err
}
