package graph

import (
	"fmt"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/neo4j/neo4j-go-driver/v5/neo4j"

	"graphsync/cypher"
	"graphsync/fact"
	"graphsync/internal/expect"
	"graphsync/internal/neo4jtest"
)

func open(t *testing.T, server neo4jtest.Server, collection string) *Store {
	store, err := Open(t.Context(), Settings{
		URI: server.URI, Username: server.Username, Password: server.Password, Database: server.Database, CAFile: server.CAFile,
		Collection: collection, Timeout: time.Minute, Log: slog.New(slog.DiscardHandler),
	})
	expect.NoError(t, err)
	t.Cleanup(store.Close)
	return store
}

func scans(plan neo4j.Plan) (found []string) {
	if strings.Contains(plan.Operator(), "Scan") {
		found = append(found, plan.Operator())
	}
	for _, child := range plan.Children() {
		found = append(found, scans(child)...)
	}
	return found
}

// A plan is cached, so one that scans while the database is small goes on
// scanning for every row once it is large.
func TestNoStatementOfAnEditScans(t *testing.T) {
	server := neo4jtest.Shared(t)
	store := open(t, server, server.Collection(t))
	expect.NoError(t, store.Create(t.Context(), State{Revision: "1", Shared: Shared{Folding: fact.Folding{NameProperty: "name"}}}))

	readRelationships, err := cypher.ReadRelationships("Planned")
	expect.NoError(t, err)
	statements := []cypher.Statement{
		cypher.Lock(), cypher.ReadPointers(), cypher.PagePointers(false), cypher.ReadPassages(), cypher.ReadPassagesAt(), cypher.ListPassages(),
		cypher.ReadEntities(), cypher.PageEntities(),
		cypher.LeadingClaims(), cypher.ReadAdditions(), cypher.DeleteNodes(), cypher.UpdateNodes(), cypher.SetVectors(), cypher.NameEntities(),
		cypher.CreatePassages(), cypher.UpdatePassages(), cypher.UpdateEntities(), cypher.WholeEntities(), cypher.MergeEntities(), cypher.CreateEntities(),
		cypher.CreateRelationships(), cypher.RelabelClaimants(), cypher.Surroundings(), readRelationships,
	}
	explain := func(when string) {
		expect.NoError(t, store.Peek(t.Context(), func(tx *Tx) error {
			for _, statement := range statements {
				result, err := tx.inner.Run(tx.deadline, "CYPHER 5 replan=force EXPLAIN "+strings.TrimPrefix(statement.Text, "CYPHER replan=skip"), nil)
				expect.NoError(t, err)
				summary, err := result.Consume(tx.deadline)
				expect.NoError(t, err)
				if found := scans(summary.Plan()); len(found) > 0 {
					t.Errorf("%s, %s has %v", when, statement.Name, found)
				}
			}
			return nil
		}))
	}
	explain("before loading")

	changes := make([]Change, 500)
	for i := range changes {
		claim := fact.Claim{Entity: fact.EntityID("Planned", fmt.Sprint(i)), Label: "Planned", Key: fmt.Sprint(i), Name: fmt.Sprint(i)}
		claim.Links = []fact.Link{{Type: "Planned", To: claim.Entity}}
		changes[i] = Change{Pointer: fact.Pointer{ID: fmt.Sprint("s/", i), Generation: "1"}, Passages: []fact.Passage{{Text: "text", Claims: []fact.Claim{claim}}}}
	}
	expect.NoError(t, store.Write(t.Context(), func(tx *Tx) error {
		batch, err := tx.Prepare(changes)
		if err != nil {
			return err
		}
		return batch.Write()
	}))
	for _, byElement := range []cypher.Statement{cypher.DeleteRelationships(), cypher.UpdateRelationships()} {
		if statements = append(statements, byElement); !strings.Contains(seeking(byElement, 10000).Text, "replan=force") {
			t.Errorf("%s could keep the plan of an empty database", byElement.Name)
		}
	}
	explain("after loading")
}

func TestAnOldServerIsRefusedWithTheVersionNeeded(t *testing.T) {
	for agent, accepted := range map[string]bool{
		"Neo4j/4.4.40": false, "Neo4j/5.25.1": false, "Other/9": false, "Neo4j/5.26.0": true, "Neo4j/5.27-aura": true, "Neo4j/2026.08.1": true,
	} {
		if err := checkVersion("bolt://host", agent); (err == nil) != accepted || err != nil && !strings.Contains(err.Error(), agent+", and graph-sync needs Neo4j 5.26") {
			t.Errorf("%s: %v", agent, err)
		}
	}
}
