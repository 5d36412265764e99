package graph

import (
	"testing"

	"graphsync/fact"
	"graphsync/internal/expect"
	"graphsync/internal/neo4jtest"
)

func TestAFirstLoadNoticesWhatAnotherHostLinked(t *testing.T) {
	server := neo4jtest.Shared(t)
	collection := server.Collection(t)
	first, second := open(t, server, collection), open(t, server, collection)
	expect.NoError(t, first.Create(t.Context(), State{Revision: "0", Shared: Shared{Folding: fact.Folding{NameProperty: "name"}}}))
	publish := func(store *Store, id string, kinds ...string) {
		claim := fact.Claim{Entity: fact.EntityID("Thing", "a"), Label: "Thing", Key: "a", Name: "a"}
		for _, kind := range kinds {
			claim.Links = append(claim.Links, fact.Link{Type: kind, To: claim.Entity})
		}
		expect.NoError(t, store.Write(t.Context(), func(tx *Tx) error {
			batch, err := tx.Prepare([]Change{{Pointer: fact.Pointer{ID: id, Generation: "1"}, Passages: []fact.Passage{{Text: id, Claims: []fact.Claim{claim}}}}})
			expect.NoError(t, err)
			expect.NoError(t, batch.Write())
			tx.State.Revision = fact.Token(id)
			return tx.SaveState()
		}))
	}
	publish(first, "s/1", "OURS")
	publish(first, "s/2", "OURS")
	if !first.created.lacks(linkID{kind: "THEIRS"}) {
		t.Fatal("a store that made every revision proves nothing")
	}
	publish(second, "s/3", "THEIRS")
	publish(first, "s/4", "THEIRS")
	rows := server.Query(t, `MATCH (a {collection: $c})-[r]->(a) RETURN r._claims AS claims`, map[string]any{"c": collection})
	if len(rows) != 2 || rows[0]["claims"] != int64(2) || rows[1]["claims"] != int64(2) {
		t.Fatalf("want two relationships of two claims each, got %v", rows)
	}
}
