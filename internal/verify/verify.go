// Package verify compares the graph with what its documents claim, and plans the repair
// of what differs. Checking takes no lock and writes nothing, so it can run beside a refresh.
package verify

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"graphsync/internal/graph"
	"graphsync/internal/pipeline"
	"graphsync/internal/plan"
	"graphsync/internal/prepare"
	"graphsync/internal/result"
	"graphsync/internal/rules"
	"graphsync/manifest"
)

// maxDifferences bounds the list in a result.
const maxDifferences = 1000

// pointerPage is few enough pointers to read between two quick commits.
const pointerPage = 200

// Checker checks one collection against one state folder.
type Checker struct {
	Graph     *graph.Store
	Ledger    *manifest.Store
	Recipe    *prepare.Recipe
	Estimator *prepare.Preparer
	Events    *result.Recorder
}

// Findings are the result of a check, with what a repair needs to know.
type Findings struct {
	result.Verification
	// documents holds the ids of those that are damaged, or that the graph lacks.
	documents      map[string]bool
	missingIndexes bool
}

func newFindings() Findings {
	return Findings{Verification: result.Verification{Version: result.Version, Differences: []result.Difference{}}, documents: map[string]bool{}}
}

func (f *Findings) add(differences ...graph.Difference) {
	for _, d := range differences {
		if f.Found, f.Remaining = f.Found+1, f.Remaining+1; len(f.Differences) < maxDifferences {
			f.Differences = append(f.Differences, result.Difference(d))
		}
	}
}

// Check compares documents and passages with the state folder's, or lacking those with
// their own ids and counts, and entities and relationships with their claims.
func (c Checker) Check(ctx context.Context) (Findings, error) {
	f, links := newFindings(), pipeline.LinkIndex(c.Ledger, c.Recipe)
	// Each page is checked by itself, so the pages need not be of one revision.
	page := c.Graph.Pages(ctx)
	if err := c.checkNothingLost(page, &f); err != nil {
		return f, err
	}
	state, err := c.checkDocuments(ctx, page, links, &f)
	if err == nil {
		err = c.checkEntities(page, &f)
	}
	// A graph without the collection is only an error if nothing should be in it.
	if err != nil && (!errors.Is(err, graph.ErrNoCollection) || f.Found == 0) {
		return f, err
	}
	missing, err := c.Graph.MissingIndexes(ctx, state.Dimensions)
	for _, name := range missing {
		f.add(differencef("index "+name, "is missing"))
	}
	f.missingIndexes = len(missing) > 0
	slices.SortStableFunc(f.Differences, func(a, b result.Difference) int { return strings.Compare(a.Subject, b.Subject) })
	return f, err
}

// checkNothingLost looks in the graph for what the ledger says was published or deleted. A
// row is read before its pointer, so a refresh beside this can only make the pointer newer.
func (c Checker) checkNothingLost(page graph.Pager, f *Findings) error {
	var rows []manifest.Document
	check := func() error {
		defer func() { rows = nil }()
		ids := make([]string, len(rows))
		for i, row := range rows {
			ids[i] = row.ID
		}
		var stored map[string]graph.Document
		err := page(func(tx *graph.Tx) (err error) {
			stored, err = tx.Documents(ids)
			return err
		})
		if err != nil && !errors.Is(err, graph.ErrNoCollection) {
			return err
		}
		for _, row := range rows {
			if row, err = c.Ledger.Merged(row, stored[row.ID].Pointer); err != nil {
				return err
			}
			if s, lacking := plan.Refill(row); lacking {
				f.add(differencef(row.ID, "%s", s.Reason))
				f.documents[row.ID] = true
			}
		}
		return nil
	}
	err := c.Ledger.Documents("", manifest.All(), func(row manifest.Document) error {
		if rows = append(rows, row); len(rows) < pointerPage {
			return nil
		}
		return check()
	})
	if err != nil {
		return err
	}
	return check()
}

func (c Checker) checkDocuments(ctx context.Context, page graph.Pager, links *rules.Index, f *Findings) (state graph.State, err error) {
	var passages map[string][]graph.Passage
	var mislisted map[string][]graph.Difference
	err = graph.Walk(page, func(tx *graph.Tx, after graph.Cursor) (documents []graph.Document, next graph.Cursor, err error) {
		state = tx.State
		documents, passages, next, err = tx.DocumentsWithPassages(after, graph.Everything)
		mislisted = tx.CheckListings(documents, passages)
		return documents, next, err
	}, func(documents []graph.Document) error {
		for _, d := range documents {
			differences, err := c.checkDocument(ctx, d.Pointer, passages[d.ID], links)
			vectors, vectorErr := c.checkVectors(passages[d.ID], state)
			if err = cmp.Or(err, vectorErr); err != nil {
				return err
			}
			if len(differences) == 0 { // a wrong text explains its wrong terms
				differences = mislisted[d.ID]
			}
			if differences = append(differences, vectors...); len(differences) > 0 {
				f.documents[d.ID] = true
			}
			f.add(differences...)
			f.Documents, f.Passages = f.Documents+1, f.Passages+len(passages[d.ID])
		}
		c.Events.Progress("checking documents", f.Documents, 0)
		return nil
	})
	return state, err
}

func (c Checker) checkEntities(page graph.Pager, f *Findings) error {
	var strays []string
	err := page(func(tx *graph.Tx) (err error) {
		strays, err = tx.StrayPassages()
		return err
	})
	if err != nil {
		return err
	}
	for _, id := range strays {
		f.add(differencef(id, "is in no document"))
	}
	var batch *graph.Batch
	var differences []graph.Difference
	return graph.Walk(page, func(tx *graph.Tx, after graph.Cursor) (entities []graph.Named, next graph.Cursor, err error) {
		if entities, next, err = tx.EntityPage(after); err == nil {
			batch, differences, err = tx.Audit(graph.IDsOf(entities))
		}
		return entities, next, err
	}, func(entities []graph.Named) error {
		f.add(differences...)
		f.Entities, f.Relationships = f.Entities+len(entities), f.Relationships+batch.Relationships()
		c.Events.Progress("checking entities", f.Entities, 0)
		return nil
	})
}
