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
	var state graph.State
	err := page(func(tx *graph.Tx) error {
		state = tx.State
		return nil
	})
	if err == nil {
		err = c.checkDocuments(ctx, page, links, &f)
	}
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

// documentPage is some documents as one transaction saw them. Its maps go by document id.
type documentPage struct {
	state     graph.State
	documents []graph.Document
	passages  map[string][]graph.Passage
	mislisted map[string][]graph.Difference
}

func readDocuments(tx *graph.Tx, after graph.Cursor) (documentPage, graph.Cursor, error) {
	documents, passages, next, err := tx.DocumentsWithPassages(after, graph.Everything)
	return documentPage{tx.State, documents, passages, tx.CheckListings(documents, passages)}, next, err
}

func (c Checker) checkDocuments(ctx context.Context, page graph.Pager, links *rules.Index, f *Findings) error {
	return graph.WalkBothHalves(page, readDocuments, func(p documentPage) error {
		for _, d := range p.documents {
			differences, err := c.checkDocument(ctx, d.Pointer, p.passages[d.ID], links)
			vectors, vectorErr := c.checkVectors(p.passages[d.ID], p.state)
			if err = cmp.Or(err, vectorErr); err != nil {
				return err
			}
			if len(differences) == 0 { // a wrong text explains its wrong terms
				differences = p.mislisted[d.ID]
			}
			if differences = append(differences, vectors...); len(differences) > 0 {
				f.documents[d.ID] = true
			}
			f.add(differences...)
			f.Documents, f.Passages = f.Documents+1, f.Passages+len(p.passages[d.ID])
		}
		c.Events.Progress("checking documents", f.Documents, 0)
		return nil
	})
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
	return graph.WalkBothHalves(page, auditEntities, func(a audit) error {
		f.add(a.differences...)
		f.Entities, f.Relationships = f.Entities+a.entities, f.Relationships+a.relationships
		c.Events.Progress("checking entities", f.Entities, 0)
		return nil
	})
}

// audit is the result of checking one page of entities.
type audit struct {
	entities, relationships int
	differences             []graph.Difference
}

func auditEntities(tx *graph.Tx, after graph.Cursor) (audit, graph.Cursor, error) {
	entities, next, err := tx.EntityPage(after)
	if err != nil {
		return audit{}, next, err
	}
	batch, differences, err := tx.Audit(graph.IDsOf(entities))
	if err != nil {
		return audit{}, next, err
	}
	return audit{len(entities), batch.Relationships(), differences}, next, nil
}
