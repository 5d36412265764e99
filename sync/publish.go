package sync

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"graphsync/fact"
)

// A batch ends at whichever limit it reaches first. Weight is roughly the
// records that a change writes or deletes.
const (
	batchDocuments = 500
	batchWeight    = 20000
)

// publish prepares steps in parallel while one writer commits whatever is ready.
// A step that fails is recorded and does not stop the others.
func (r *run) publish(ctx context.Context, stage string, steps []*step) error {
	if len(steps) == 0 {
		return nil
	}
	defer r.timed(stage)()
	group, working := errgroup.WithContext(ctx)
	ready := make(chan *update, batchDocuments)
	var next, done atomic.Int64
	progress := func(n int) { r.options.Progress(stage, int(done.Add(int64(n))), len(steps)) }
	progress(0)
	var preparing sync.WaitGroup
	// There are more preparers than calls, so that the next documents are always waiting their turn.
	for range min(len(steps), r.settings.Workers+16) {
		preparing.Add(1)
		group.Go(func() error {
			defer preparing.Done()
			for i := next.Add(1) - 1; int(i) < len(steps) && !errors.Is(r.calls.halted(), fact.ErrRefused); i = next.Add(1) - 1 {
				u, err := r.prepare(working, steps[i], nil)
				if err != nil {
					if err := r.setBack(working, steps[i], err); err != nil {
						return err
					}
					progress(1)
					continue
				}
				select {
				case ready <- u:
				case <-working.Done():
					return context.Cause(working)
				}
			}
			return nil
		})
	}
	go func() {
		preparing.Wait()
		close(ready)
	}()
	group.Go(func() error { return r.commitAll(working, ready, progress) })
	if err := group.Wait(); err != nil {
		return err
	}
	if err := r.calls.halted(); errors.Is(err, fact.ErrRefused) {
		return err
	}
	return cmp.Or(context.Cause(ctx), r.chargeAttempts())
}

func (r *run) commitAll(ctx context.Context, ready <-chan *update, progress func(int)) error {
	if err := r.graph.Warm(ctx); err != nil { // while the first documents are prepared
		return err
	}
	for first := range ready {
		batch, weight := []*update{first}, first.weight()
		// Only this goroutine receives, so a length above 0 means no wait.
		for len(batch) < batchDocuments && weight < batchWeight && len(ready) > 0 {
			u := <-ready
			batch, weight = append(batch, u), weight+u.weight()
		}
		if err := r.commit(ctx, batch); err != nil {
			return err
		}
		for _, u := range batch {
			r.calls.memory.Release(u.reserved)
		}
		progress(len(batch))
	}
	return nil
}

func (u *update) weight() int {
	was, is := cmp.Or(u.from, &u.row).Published, u.change.Pointer
	weight := 1 + was.Passages + was.Claims + is.Claims
	for _, p := range u.change.Passages {
		weight += 1 + (len(p.Text)+9*len(p.Vector))/500
	}
	return weight
}
