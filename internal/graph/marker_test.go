package graph

import (
	"context"
	"errors"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"graphsync/cypher"
	"graphsync/internal/expect"
)

func TestRacingWritersAddOneMarksNode(t *testing.T) {
	r := newRig(t)
	writers := []*Store{r.open(), r.open(), r.open(), r.open()}
	for range 5 {
		r.query(`MATCH (m:__SyncMarks__ {collection: $c}) DELETE m`)
		var group errgroup.Group
		group.Go(func() error { return writers[0].Write(t.Context(), (*Tx).SaveState) })
		group.Go(func() error { return writers[1].Write(t.Context(), ping) })
		group.Go(func() error { return writers[2].WriteForeign(t.Context(), ping) })
		group.Go(func() error { return writers[3].Create(t.Context(), State{}) })
		expect.NoError(t, group.Wait())
		for _, writer := range writers {
			writer.marker.running.Wait()
		}
		if nodes := r.query(`MATCH (m:__SyncMarks__ {collection: $c}) RETURN m.opened`); len(nodes) != 1 {
			t.Fatalf("the marks are %v", nodes)
		}
		r.requireClosed(true)
	}
}

func TestEveryCommitSetsTheMarksBeforeItsStoreCloses(t *testing.T) {
	r := newRig(t)
	for name, commit := range map[string]func(*Store, context.Context, func(*Tx) error) error{"Write": (*Store).Write, "WriteForeign": (*Store).WriteForeign} {
		before := r.marks()
		for range 5 { // Close waits only briefly, which a busy machine can outlast.
			writer := r.open()
			expect.NoError(t, commit(writer, t.Context(), ping))
			writer.Close()
			if m := r.marks(); m.opened == m.closed {
				break
			}
		}
		if r.requireClosed(true); r.marks().opened == before.opened {
			t.Errorf("%s left the marks as they were", name)
		}
	}
}

func TestTheMarksGoWithTheCollection(t *testing.T) {
	r := newRig(t)
	_, err := r.writer.Dissolve(t.Context(), nil)
	expect.NoError(t, err)
	r.requireEdition(r.open(), 0) // A collection that has a document stays.
	r.writer.marker.running.Wait()
	r.requireClosed(true)

	r.query(`MATCH (n:Source|SourceDocument {collection: $c}) DETACH DELETE n`)
	_, err = r.writer.Dissolve(t.Context(), nil)
	expect.NoError(t, err)
	expect.NoError(t, r.writer.WriteForeign(t.Context(), ping))
	r.writer.marker.running.Wait()
	if left := r.query(`MATCH (n {collection: $c}) RETURN labels(n)`); len(left) > 0 {
		t.Errorf("these nodes are left: %v", left)
	}
}

func TestAWriterThatStopsBeforeItsCommitClosesItsMark(t *testing.T) {
	r := newRig(t)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	err := r.writer.Write(ctx, func(tx *Tx) error {
		expect.NoError(t, replaceAndOpen(1)(tx))
		r.requireClosed(false)
		cancel()
		return ping(tx)
	})
	if !errors.Is(err, context.Canceled) {
		t.Fatalf("got the error %v", err)
	}
	r.writer.marker.running.Wait()
	r.requireClosed(true)
	r.requireEdition(r.open(), 0)
}

// The halted transaction stands for a commit that is still being applied: it has the lock.
func TestACommitInDoubtKeepsItsMarkOpenUntilItIsOver(t *testing.T) {
	r := newRig(t)
	for _, storeCloses := range []bool{false, true} {
		writer := r.open()
		resume := halt(t, r.open().Locked, ping)
		mark := writer.marker.newMark()
		mark.open(r.marks().opened)
		expect.NoError(t, <-mark.opened)
		mark.close(true)
		if storeCloses {
			writer.Close()
		} else {
			time.Sleep(briefWait) // A slow machine can only make the test pass.
		}
		r.requireClosed(false)
		expect.NoError(t, resume())
		writer.marker.running.Wait()
		r.requireClosed(!storeCloses)
	}
}

func TestLateMarksLeaveTheNextWritersAlone(t *testing.T) {
	r := newRig(t)
	late, earlier := r.open(), r.marks()
	resume := halt(t, r.writer.Write, replaceAndOpen(1))
	before := r.marks()
	mark := late.marker.newMark()
	mark.open(earlier.opened)
	if err := <-mark.opened; !repeatable(err) {
		t.Errorf("a late opening gives the error %v", err)
	}
	mark.close(false)
	late.marker.running.Wait()
	if after := r.marks(); !after.same(before) {
		t.Errorf("the marks went from %+v to %+v", before, after)
	}
	expect.NoError(t, resume())
}

func TestAWriterWhoseMarkDoesNotOpenTriesAgain(t *testing.T) {
	r := newRig(t)
	tries := 0
	expect.NoError(t, r.writer.Write(t.Context(), func(tx *Tx) error {
		if tries++; tries == 1 {
			r.query(`MATCH (m:__SyncMarks__ {collection: $c}) SET m.opened = 'late'`)
		}
		return replace(tries)(tx)
	}))
	r.requireEdition(r.open(), 2)
}

// A reader takes a writer that it does not find for dead, so the server must list one until its commit is whole.
func TestACommitIsListedUntilItIsApplied(t *testing.T) {
	r := newRig(t)
	const nodes = 20000
	reader := r.open()
	resume := halt(t, r.writer.Write, func(tx *Tx) error {
		err := tx.Exec(cypher.Statement{Name: "fill", Text: `UNWIND range(1, $nodes) AS i CREATE (s:Source {collection: $c}) SET s[$text] = 'valve ' + i`},
			Params{"nodes": nodes, "c": r.collection, "text": reader.textProperty()})
		return errors.Join(err, replaceAndOpen(1)(tx))
	})
	m := r.marks()
	var writer errgroup.Group
	writer.Go(resume)
	for !reader.writerIsGone(t.Context(), m) {
		if r.marks().age > time.Minute {
			t.Skip("this server does not let a reader rule out a writer")
		}
	}
	expect.NoError(t, reader.Peek(t.Context(), func(tx *Tx) error {
		if err := tx.readState(); err != nil {
			return err
		}
		found, err := tx.List(cypher.Statement{Name: "count", Text: `CALL db.index.fulltext.queryNodes($index, 'valve') YIELD node RETURN [count(node)]`},
			Params{"index": tx.State.Indexes.Keyword})
		if err == nil && (found.Int(0) != nodes || tx.State.Revision != "1") {
			t.Errorf("the writer was gone at revision %s, with %d of %d passages", tx.State.Revision, found.Int(0), nodes)
		}
		return err
	}))
	expect.NoError(t, writer.Wait())
}
