package graph

import (
	"context"
	"slices"

	"graphsync/cypher"
	"graphsync/fact"
)

// Census counts, by kind, all that the server holds besides what a refill of the collection would write.
func (s *Store) Census(ctx context.Context, dimensions int) (found fact.Drops, err error) {
	for kind, statement := range map[string]cypher.Statement{"nodes": cypher.CountOtherNodes(), "users": cypher.CountUsers()} {
		var count Row
		err := s.Peek(ctx, func(tx *Tx) (err error) {
			count, err = tx.List(statement, Params{"collection": s.settings.Collection})
			return err
		})
		if err != nil {
			return nil, err
		}
		if kind == "users" {
			found.Add(kind, count.Int(0)-1) // one is graph-sync's
		} else {
			found.Add(kind, count.Int(0))
		}
	}
	shown, err := s.showIndexes(ctx)
	if err != nil {
		return nil, err
	}
	for _, index := range shown {
		ours := slices.ContainsFunc(s.wantedIndexes(dimensions), func(want cypher.Index) bool {
			_, same := covering([]shownIndex{index}, want)
			return same
		})
		if !ours && index.Kind != "LOOKUP" {
			found.Add("indexes", 1)
		}
	}
	for _, read := range []func(*Tx, Cursor) ([]Additions, Cursor, error){(*Tx).nextDocumentAdditions, (*Tx).nextTombstoneAdditions, (*Tx).nextEntityAdditions} {
		err := Walk(s.LockedPages(ctx), read, func(page []Additions) error {
			found.Add("additions to our nodes", len(page))
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return found, nil
}

func (tx *Tx) nextDocumentAdditions(after Cursor) ([]Additions, Cursor, error) {
	documents, passages, next, err := tx.DocumentsWithPassages(after, 0)
	if err != nil {
		return nil, next, err
	}
	page, err := tx.DocumentAdditions(documents, passages)
	return page, next, err
}

func (tx *Tx) nextTombstoneAdditions(after Cursor) ([]Additions, Cursor, error) {
	tombstones, next, err := tx.DocumentPage(true, after, pageDocuments)
	if err != nil {
		return nil, next, err
	}
	page, err := tx.DocumentAdditions(tombstones, nil)
	return page, next, err
}

func (tx *Tx) nextEntityAdditions(after Cursor) ([]Additions, Cursor, error) {
	entities, next, err := tx.EntityPage(after)
	if err != nil {
		return nil, next, err
	}
	page, err := tx.EntityAdditions(IDsOf(entities))
	return page, next, err
}

// Written is a node or a relationship on which someone else has written text.
type Written struct {
	Element string
	// Kinds are its labels, or its type.
	Kinds []string
	// Collection is set if it is a passage or an entity of another collection.
	Collection string
}

// OthersTexts returns what has a text of others that wanted takes. It leaves out the nodes that go with some documents.
func (s *Store) OthersTexts(ctx context.Context, documents []string, wanted func(text string) bool) (found []Written, err error) {
	params := Params{"collection": s.settings.Collection, "documents": documents, "own": s.ownProperties()}
	err = s.Peek(ctx, func(tx *Tx) error {
		found = nil
		return tx.Each(cypher.OthersTexts(), params, func(row Row) error {
			if slices.ContainsFunc(row.Row(2), func(value any) bool { return wanted(as[string](value)) || slices.ContainsFunc(texts(value), wanted) }) {
				found = append(found, Written{row.Text(0), row.Texts(1), row.Text(3)})
			}
			return nil
		})
	})
	return found, err
}
