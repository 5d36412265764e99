package graph

import (
	"context"
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"

	"graphsync/cypher"
	"graphsync/fact"
	"graphsync/internal/expect"
	"graphsync/internal/neo4jtest"
)

func TestMain(m *testing.M) { os.Exit(neo4jtest.Run(m)) }

const passagesPerEdition = 60

// rig is a collection with one document, whose editions are numbered from 0.
type rig struct {
	t          *testing.T
	server     neo4jtest.Server
	collection string
	writer     *Store
}

func newRig(t *testing.T) rig {
	server := neo4jtest.Shared(t)
	r := rig{t: t, server: server, collection: server.Collection(t)}
	r.writer = r.open()
	expect.NoError(t, r.writer.Create(t.Context(), State{Revision: "first", Shared: Shared{Folding: fact.Folding{NameProperty: "name"}}}))
	r.publish(0)
	return r
}

func (r rig) open() *Store { return open(r.t, r.server, r.collection) }

func (r rig) query(text string) []map[string]any {
	return r.server.Query(r.t, text, Params{"c": r.collection})
}

// publish commits an edition and waits until its mark is closed.
func (r rig) publish(edition int) {
	r.t.Helper()
	expect.NoError(r.t, r.writer.Write(r.t.Context(), replace(edition)))
	r.writer.marker.running.Wait()
}

func (r rig) marks() (m marks) {
	r.t.Helper()
	expect.NoError(r.t, r.writer.Peek(r.t.Context(), func(tx *Tx) (err error) {
		m, err = tx.readMarks()
		return err
	}))
	return m
}

func (r rig) requireClosed(want bool) {
	r.t.Helper()
	if m := r.marks(); m.opened == "" || (m.opened == m.closed) != want {
		r.t.Fatalf("the marks are %+v, want closed: %t", m, want)
	}
}

func (r rig) requireEdition(reader *Store, want int) {
	r.t.Helper()
	got, err := viewEdition(r.t.Context(), reader)
	if err != nil || got != want {
		r.t.Fatalf("read edition %d with the error %v, want %d", got, err, want)
	}
}

// replace is work that puts new passages in the place of all the old ones.
func replace(edition int) func(*Tx) error {
	return func(tx *Tx) error {
		revision := fact.Token(fmt.Sprint(edition))
		change := Change{Pointer: fact.Pointer{ID: "s/manual", Generation: revision}}
		if edition > 0 {
			change.Expect = tx.State.Revision
		}
		for i := range passagesPerEdition {
			change.Passages = append(change.Passages, fact.Passage{Text: fmt.Sprintf("pump %d part %d", edition, i)})
		}
		batch, err := tx.Prepare([]Change{change})
		if err == nil {
			err = batch.Write()
		}
		if err != nil {
			return err
		}
		tx.State.Revision = revision
		return tx.SaveState()
	}
}

// viewEdition reads the document by its edges and by the keyword index, and fails unless all is of one edition.
func viewEdition(ctx context.Context, reader *Store) (edition int, err error) {
	var found []string
	var revision fact.Token
	err = reader.View(ctx, func(tx *Tx) error {
		list, err := tx.List(cypher.Statement{Name: "read passages", Text: `
			MATCH (:SourceDocument {uid: $uid})<-[:IN_DOCUMENT]-(s) RETURN collect(s[$text])`,
		}, Params{"uid": reader.documentUID("s/manual"), "text": reader.textProperty()})
		if err != nil {
			return err
		}
		found, revision = texts([]any(list)), tx.State.Revision
		matches, err := tx.SearchTerms(cypher.TermQuery{Weights: map[string]float64{"pump": 1}}, Scope{}, 3*passagesPerEdition)
		if err != nil {
			return err
		}
		var elements []string
		for _, m := range matches {
			elements = append(elements, m.Element)
		}
		hits, err := tx.PassagesAt(elements, Text)
		for _, hit := range hits {
			found = append(found, hit.Text)
		}
		return err
	})
	if err != nil {
		return 0, err
	}
	if current := strings.Count(strings.Join(found, "\n"), fmt.Sprintf("pump %s part", revision)); current != len(found) || current != 2*passagesPerEdition {
		return 0, fmt.Errorf("a torn read: %d of %d passages are of revision %s", current, len(found), revision)
	}
	_, err = fmt.Sscan(string(revision), &edition)
	return edition, err
}

// halt stops a transaction's work at its end, the first time that it gets there.
// It returns once that has happened; resume lets it go on and returns its outcome.
func halt(t *testing.T, run func(context.Context, func(*Tx) error) error, work func(*Tx) error) (resume func() error) {
	halted, resumed, outcome := make(chan struct{}), make(chan struct{}), make(chan error, 1)
	wait := sync.OnceFunc(func() {
		close(halted)
		<-resumed
	})
	go func() {
		outcome <- run(t.Context(), func(tx *Tx) error {
			err := work(tx)
			wait()
			return err
		})
	}()
	resume = sync.OnceValue(func() error {
		close(resumed)
		return <-outcome
	})
	select {
	case <-halted:
	case err := <-outcome:
		t.Fatalf("the work did not run: %v", err)
	}
	t.Cleanup(func() { _ = resume() })
	return resume
}

// replaceAndOpen is replace, and ends only when readers can see its open mark.
func replaceAndOpen(edition int) func(*Tx) error {
	return func(tx *Tx) error {
		if err := replace(edition)(tx); err != nil {
			return err
		}
		err := <-tx.mark.opened
		tx.mark.opened <- err
		return err
	}
}
