package main

import (
	"fmt"
	"testing"
	"time"

	"graphsync/internal/neo4jtest"
	"graphsync/sync"
)

func TestTwoHostsRace(t *testing.T) {
	t.Parallel()
	first, random := newHost(t, neo4jtest.Shared(t), 12), seeded(t, 7)
	hosts, superseded := []*host{first, first.sibling(first.collection)}, 0
	for round := range 20 {
		first.docs.churn(random, 6)
		racing := []*process{hosts[0].start("refresh", "--json"), hosts[1].start("refresh", "--json")}
		for range 4 {
			time.Sleep(time.Duration(random.IntN(30)) * time.Millisecond)
			first.docs.churn(random, 1)
		}
		for _, p := range racing {
			// A file that goes between the listing and the reading fails.
			superseded += decodeJSON[sync.Report](t, p.expect(exitDone, exitPartial)).Documents.Superseded
		}
		what := fmt.Sprint("round ", round)
		first.requireWhole(what)
		hosts[round%2].run("refresh")
		first.requireFresh(what)
	}
	if t.Logf("%d changes lost a race", superseded); superseded == 0 {
		t.Fatal("the runs never overlapped")
	}
}
