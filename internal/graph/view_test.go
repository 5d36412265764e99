package graph

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"graphsync/cypher"
	"graphsync/fact"
	"graphsync/internal/expect"
	"graphsync/internal/neo4jtest"
)

func TestReadersBesideAWriterSeeWholeCommits(t *testing.T) {
	r := newRig(t)
	const editions = 40
	var done atomic.Bool
	var readers errgroup.Group
	for range 3 {
		reader := r.open()
		readers.Go(func() error {
			seen, reads := map[int]bool{}, 0
			for ; !done.Load(); reads++ {
				edition, err := viewEdition(t.Context(), reader)
				if err != nil {
					return err
				}
				seen[edition] = true
			}
			t.Logf("%d reads saw %d editions", reads, len(seen))
			return nil
		})
	}
	var err error
	for edition := 1; edition <= editions && err == nil; edition++ {
		err = r.writer.Write(t.Context(), replace(edition))
	}
	done.Store(true)
	expect.NoError(t, errors.Join(err, readers.Wait()))
	r.requireEdition(r.open(), editions)
}

func TestAStoppedReaderStallsNobody(t *testing.T) {
	r := newRig(t)
	var revisions []fact.Token
	resume := halt(t, r.open().View, func(tx *Tx) error {
		revisions = append(revisions, tx.State.Revision)
		_, err := tx.SearchText("pump", Scope{}, 10)
		return err
	})
	r.requireEdition(r.open(), 0)
	r.publish(1)
	r.requireEdition(r.open(), 1)
	expect.NoError(t, resume())
	if !slices.Equal(revisions, []fact.Token{"0", "1"}) {
		t.Errorf("the stopped reader's tries saw %v", revisions)
	}
}

func TestViewHasReadAccess(t *testing.T) {
	r := newRig(t)
	err := r.open().View(t.Context(), func(tx *Tx) error { return tx.lock() })
	if err == nil || !strings.Contains(err.Error(), "read access mode") {
		t.Errorf("a write gives the error %v", err)
	}
}

func TestViewNeedsACollection(t *testing.T) {
	if err := open(t, neo4jtest.Shared(t), "unused").View(t.Context(), ping); !errors.Is(err, ErrNoCollection) {
		t.Errorf("got the error %v", err)
	}
}

func TestOnlyTheFaultsOfAnAcceptedReadCount(t *testing.T) {
	r := newRig(t)
	reader, edition := r.open(), 0
	for name, fail := range map[string]func(*Tx) error{
		"an error":    func(*Tx) error { return errors.New("no such passage") },
		"a statement": func(tx *Tx) error { return tx.Exec(cypher.Statement{Name: "divide", Text: "RETURN 1 / 0"}, nil) },
		"a panic":     func(*Tx) error { panic("no such passage") },
	} {
		for _, overtaken := range []bool{true, false} {
			tries := 0
			err := func() (err error) {
				defer func() {
					if cause := recover(); cause != nil {
						err = fmt.Errorf("%v", cause)
					}
				}()
				return reader.View(t.Context(), func(tx *Tx) error {
					if tries++; tries > 1 {
						return nil
					}
					if overtaken {
						edition++
						r.publish(edition)
					}
					return fail(tx)
				})
			}()
			if (err == nil) != overtaken {
				t.Errorf("%s, overtaken: %t, gives the error %v", name, overtaken, err)
			}
		}
	}
}

func TestAReadThatIsAlwaysOvertakenEndsAtTheTimeout(t *testing.T) {
	r := newRig(t)
	reader, edition := r.open(), 0
	reader.settings.Timeout = 2 * time.Second
	err := reader.View(t.Context(), func(*Tx) error {
		edition++
		r.publish(edition)
		return nil
	})
	if err == nil || !strings.Contains(err.Error(), "no pause between commits") {
		t.Errorf("got the error %v", err)
	}
}

// requireWaiting gives a reader long enough to ask for the writer. A slow machine can only make it pass.
func (r rig) requireWaiting(reader *Store) {
	r.t.Helper()
	ctx, cancel := context.WithTimeout(r.t.Context(), briefWait+2*askEvery)
	defer cancel()
	if _, err := viewEdition(ctx, reader); err == nil || reader.writerIsGone(r.t.Context(), r.marks()) {
		r.t.Fatalf("the reader does not wait: %v", err)
	}
}

func TestAReaderWaitsForALiveWriter(t *testing.T) {
	r := newRig(t)
	reader := r.open()
	resume := halt(t, r.writer.Write, replaceAndOpen(1))
	r.requireWaiting(reader)
	expect.NoError(t, resume())
	r.requireEdition(reader, 1)
}

func TestMarksThatCountAsClosed(t *testing.T) {
	for name, edit := range map[string]string{
		"missing":     `DELETE m`,
		"stale":       `SET m.opened = 'lost', m.user = 'unseen', m.at = timestamp() - 3600000`,
		"dead writer": `SET m.opened = 'lost', m.at = timestamp() + 3600000`, // It does not go stale during the test.
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.query(`MATCH (m:__SyncMarks__ {collection: $c}) ` + edit)
			before := r.marks()
			r.requireEdition(r.open(), 0)
			expect.NoError(t, r.writer.Locked(t.Context(), ping))
			if after := r.marks(); !after.same(before) {
				t.Errorf("reading changed the marks from %+v to %+v", before, after)
			}

			reader, tries := r.open(), 0
			expect.NoError(t, reader.View(t.Context(), func(*Tx) error {
				if tries++; tries == 1 {
					r.publish(1)
				}
				return nil
			}))
			if tries != 2 {
				t.Errorf("a read that the next commit overtook ran %d times", tries)
			}
			r.requireClosed(true)
		})
	}
}

func TestAWriterThatCannotBeSeenIsNotTakenForDead(t *testing.T) {
	r := newRig(t)
	if r.server.Password == "" {
		t.Skip("a server with no authentication hides no transaction")
	}
	r.query(`MATCH (m:__SyncMarks__ {collection: $c}) SET m.opened = 'lost', m.user = 'unseen', m.at = timestamp()`)
	r.requireWaiting(r.open())
}

func TestConsistentlyMakesUpToThreePasses(t *testing.T) {
	r := newRig(t)
	reader, edition := r.open(), 0
	for _, each := range []struct {
		disturbed, passes int
		oneRevision       bool
	}{{0, 1, true}, {1, 2, true}, {2, 3, false}, {3, 3, false}} {
		passes := 0
		var seen []fact.Token
		oneRevision, err := reader.Consistently(t.Context(), func(page Pager) error {
			passes, seen = passes+1, nil
			for step := range 2 {
				if step == 1 && passes <= each.disturbed {
					edition++
					r.publish(edition)
				}
				var revision fact.Token
				err := page(func(tx *Tx) error {
					revision = tx.State.Revision
					return nil
				})
				if err != nil {
					return err
				}
				seen = append(seen, revision)
			}
			return nil
		})
		expect.NoError(t, err)
		if passes != each.passes || oneRevision != each.oneRevision || (seen[0] != seen[1]) != (each.disturbed == 3) {
			t.Errorf("%+v: %d passes, one revision: %t, and the last saw %v", each, passes, oneRevision, seen)
		}
	}
}

func TestARejectedFirstPageCostsNoPass(t *testing.T) {
	r := newRig(t)
	passes, tries := 0, 0
	oneRevision, err := r.open().Consistently(t.Context(), func(page Pager) error {
		passes++
		return errors.Join(page(func(*Tx) error {
			if tries++; tries == 1 {
				r.publish(1)
			}
			return nil
		}), page(ping))
	})
	if err != nil || !oneRevision || passes != 1 {
		t.Errorf("%d passes, one revision: %t, and the error %v", passes, oneRevision, err)
	}
}

func TestPagesShrinkUntilOneFitsBetweenCommits(t *testing.T) {
	r := newRig(t)
	page, edition := r.open().Pages(t.Context()), 0
	var sizes []int
	for range 6 {
		expect.NoError(t, page(func(tx *Tx) error {
			if sizes = append(sizes, tx.pageSize(64)); tx.pageSize(64) > 16 {
				edition++
				r.publish(edition)
			}
			return nil
		}))
	}
	if want := []int{64, 32, 16, 32, 16, 16, 16, 16, 32, 16}; !slices.Equal(sizes, want) {
		t.Errorf("the sizes tried were %v, want %v", sizes, want)
	}
}
