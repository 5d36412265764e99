package main

import (
	"context"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/neo4j/neo4j-go-driver/v5/neo4j"

	"graphsync/cypher"
	"graphsync/internal/expect"
	"graphsync/internal/neo4jtest"
)

// obstacle changes the documents and keeps the next refresh from ending.
type obstacle struct {
	// reached says that the refresh has done all it can.
	reached func() bool
	lift    func()
	// unpaid counts the calls that the refresh cannot finish.
	unpaid int
}

func stalledExtractor(h *host) obstacle {
	stall, stalled := filepath.Join(h.dir, "stall"), filepath.Join(h.dir, "stalled")
	expect.NoError(h.t, os.RemoveAll(stalled))
	expect.NoError(h.t, os.WriteFile(stall, nil, 0o600))
	h.docs.add()
	h.docs.save(h.docs.newName(), h.docs.newPassage()+" STALL")
	return obstacle{
		reached: func() bool { return fileExists(stalled) && h.states()["processed"] == len(h.docs.files)-1 },
		lift:    func() { expect.NoError(h.t, os.Remove(stall)) },
		unpaid:  1,
	}
}

func heldLock(h *host) obstacle {
	ctx := context.WithoutCancel(h.t.Context())
	driver, err := h.server.Driver()
	expect.NoError(h.t, err)
	h.t.Cleanup(func() { _ = driver.Close(ctx) })
	tx, err := driver.NewSession(ctx, neo4j.SessionConfig{DatabaseName: h.server.Database}).BeginTransaction(ctx)
	expect.NoError(h.t, err)
	result, err := tx.Run(ctx, cypher.Lock().Text, map[string]any{"collection": h.collection})
	_, err = neo4j.CollectWithContext(ctx, result, err)
	expect.NoError(h.t, err)
	h.docs.add()
	return obstacle{
		reached: func() bool { return h.states()["ambiguous"] == 1 },
		lift:    func() { expect.NoError(h.t, tx.Rollback(ctx)) },
	}
}

// stopAt starts a refresh and stops it at an obstacle with a signal or, given
// none, with --timeout. It returns how long the stop took.
func (h *host) stopAt(o obstacle, signal os.Signal, timeout time.Duration) (late time.Duration, reached bool) {
	h.t.Helper()
	args := []string{"refresh"}
	if signal == nil {
		args = append(args, "--timeout", timeout.String())
	}
	p, due := h.start(args...), time.Now().Add(timeout)
	eventually(func() bool {
		reached = o.reached()
		return reached || signal == nil && time.Until(due) < 0
	})
	if signal != nil {
		due = time.Now()
		expect.NoError(h.t, p.Process.Signal(signal))
	}
	p.expect(exitInterrupted)
	requireText(h.t, p.stderr.String(), "finished work is kept")
	return time.Since(due), reached
}

// It runs alone, since it holds a run to two seconds.
func TestStoppingKeepsFinishedWork(t *testing.T) {
	h := newHost(t, neo4jtest.Shared(t), 2)
	h.run("refresh")
	for name, place := range map[string]func(*host) obstacle{"the extractor": stalledExtractor, "the lock": heldLock} {
		for _, signal := range []os.Signal{os.Interrupt, syscall.SIGTERM, nil} {
			// A busy machine may need a longer --timeout to get as far as the obstacle.
			for timeout, reached := time.Second, false; !reached; timeout *= 2 {
				o := place(h)
				var late time.Duration
				late, reached = h.stopAt(o, signal, timeout)
				t.Logf("waiting for %s, signal %v: stopped in %s", name, signal, late)
				if late > 2*time.Second || !reached && (signal != nil || timeout > 30*time.Second) {
					t.Fatalf("the stop took %s; the run got to %s: %t", late, name, reached)
				}
				o.lift()
				h.run("refresh")
				if calls := len(h.calls(h.runs)); reached && calls != o.unpaid {
					t.Fatalf("the next run made %d calls, want %d", calls, o.unpaid)
				}
			}
		}
	}
	h.requireFresh("after the stops")
}
