package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"graphsync/internal/expect"
	"graphsync/internal/localdb"
	"graphsync/internal/neo4jtest"
	"graphsync/sync"
)

func TestKilledRefresh(t *testing.T) {
	t.Parallel()
	h, random := newHost(t, neo4jtest.Shared(t), 16), seeded(t, 1)
	h.run("refresh")
	at := moments{seeded(t, 2), 30}
	for kills := 0; kills < numberFromEnv(t, "GRAPH_SYNC_KILLS", 50); {
		h.docs.churn(random, 4)
		if at.kill(h, "refresh") {
			kills++
		}
		h.requireWhole(fmt.Sprint("after kill ", kills))
	}
	h.run("refresh")
	h.requireFewRepeats(hostWorkers)
	h.requireFresh("after the kills")
}

func TestKilledDeleteAndRestore(t *testing.T) {
	t.Parallel()
	h := newHost(t, neo4jtest.Shared(t), 30)
	h.configure("split: {max_chars: 200}")
	h.run("refresh")
	whole, victims := h.run("export"), h.docs.names()[:20]
	restore := append([]string{"restore"}, victims...)
	h.run(append([]string{"delete", "--confirm"}, victims...)...)
	without := h.run("export")
	h.run(restore...)

	deleting, restoring, kills := moments{seeded(t, 3), 40}, moments{seeded(t, 4), 40}, 0
	twice := func(at *moments, want string, args ...string) {
		t.Helper()
		if at.kill(h, args...) {
			kills++
		}
		h.requireWhole("a killed " + args[0])
		h.run(args...)
		h.requireExport(args[0]+", killed and run again", want)
	}
	for round := 0; kills < numberFromEnv(t, "GRAPH_SYNC_KILLS", 50)/3; round++ {
		if round%2 == 0 {
			twice(&deleting, without, append([]string{"delete", "--confirm"}, victims...)...)
			twice(&restoring, whole, restore...)
		} else {
			away := t.TempDir()
			moveFiles(t, victims, h.docs.dir, away)
			h.start("refresh").expect(exitHeld)
			twice(&deleting, without, "delete", "--confirm", "--expect", decodeJSON[sync.Report](t, h.run("delete", "--json")).Digest)
			twice(&restoring, whole, restore...)
			moveFiles(t, victims, away, h.docs.dir)
		}
		h.run("refresh")
		if states := h.states(); states["processed"] != len(h.docs.files) {
			t.Fatalf("round %d left %v", round, states)
		}
	}
	h.requireFewRepeats(0)
	h.requireFresh("after the kills")
}

func moveFiles(t *testing.T, names []string, from, to string) {
	for _, name := range names {
		expect.NoError(t, os.Rename(filepath.Join(from, name), filepath.Join(to, name)))
	}
}

func TestKilledServer(t *testing.T) {
	t.Parallel()
	server, local := neo4jtest.Private(t, localdb.Server{Heap: "512m"})
	h, random := newHost(t, server, 16), seeded(t, 5)
	h.run("refresh")
	at := moments{seeded(t, 6), 40}
	for kills := 0; kills < (numberFromEnv(t, "GRAPH_SYNC_KILLS", 50)+24)/25; {
		h.docs.churn(random, 8)
		p, struck := at.strike(h, func(*process) {
			_, err := local.Kill(t.Context())
			expect.NoError(t, err)
			info, err := local.Start(t.Context())
			expect.NoError(t, err)
			if info.URI != server.URI {
				t.Fatalf("the server moved from %s to %s", server.URI, info.URI)
			}
		}, "refresh")
		if p.expect(exitDone, exitFailed); p.exit() == exitFailed && !strings.Contains(p.stderr.String(), "Neo4j at "+server.URI) {
			t.Fatalf("the error does not name the server:\n%s", &p.stderr)
		}
		if struck {
			kills++
			t.Logf("kill %d: exit code %d", kills, p.exit())
		}
		h.requireWhole(fmt.Sprint("after kill ", kills))
	}
	h.run("refresh")
	h.requireFewRepeats(hostWorkers)
	h.requireFresh("after the kills")
}

func TestLargeDeletionOnASmallHeap(t *testing.T) {
	if os.Getenv("GRAPH_SYNC_LARGE") == "" {
		t.Skip("it takes minutes: set GRAPH_SYNC_LARGE=1")
	}
	server, _ := neo4jtest.Private(t, localdb.Server{Heap: "512m"})
	h := newHost(t, server, 1)
	h.configure("")
	h.run("refresh")
	before := h.run("export")
	expect.NoError(t, os.Mkdir(filepath.Join(h.docs.dir, "bulk"), 0o700))
	const documents, items = 600, 100
	for d := range documents {
		var text strings.Builder
		for i := range items {
			fmt.Fprintf(&text, "Item \"bulk %d.%d\" IN Hub \"h%d\".\n\n", d, i, i%5)
		}
		h.docs.save(fmt.Sprintf("bulk/%d.md", d), text.String())
	}
	h.run("refresh")

	preview := decodeJSON[sync.Report](t, h.run("delete", "docs/bulk", "--json"))
	done := decodeJSON[sync.Report](t, h.run("delete", "docs/bulk", "--json", "--confirm", "--expect", preview.Digest))
	t.Logf("the preview took %.1f s and the deletion %.1f s", preview.Seconds["total"], done.Seconds["total"])
	was, is := preview.Graph, done.Graph
	if is.Entities.Removed < documents*items || was.Entities != is.Entities || was.Relationships != is.Relationships || was.Values != is.Values {
		t.Fatalf("the preview counted %+v, and the deletion %+v", was, is)
	}
	h.requireExport("after the deletion", before)
}
