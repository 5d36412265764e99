package pipeline

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"graphsync/fact"
	"graphsync/internal/plan"
	"graphsync/internal/publish"
)

// A batch ends at whichever limit it reaches first. Weight is roughly the number of
// records that a change writes or deletes.
const (
	batchDocuments = 500
	batchWeight    = 20000
	// batchWait is how long a batch that is not full waits for more. It is about what another commit would cost.
	batchWait = 30 * time.Millisecond
	// readyDocuments is how many may wait for the writer. A longer queue only takes memory, since the writer sets the pace.
	readyDocuments = 250
)

// publish prepares steps in parallel, while one writer commits whatever is ready.
func (e *execution) publish(ctx context.Context, stage string, steps []*plan.Step) error {
	if len(steps) == 0 {
		return nil
	}
	defer e.Events.Phase(stage)()
	group, working := errgroup.WithContext(ctx)
	ready := make(chan *prepared, readyDocuments)
	var next, done atomic.Int64
	progress := func(n int) { e.Events.Progress(stage, int(done.Add(int64(n))), len(steps)) }
	progress(0)
	var preparing sync.WaitGroup
	for range min(len(steps), e.documents) {
		preparing.Add(1)
		group.Go(func() error {
			defer preparing.Done()
			for i := next.Add(1) - 1; int(i) < len(steps) && e.refusal() == nil; i = next.Add(1) - 1 {
				p := &prepared{}
				if err := e.prepare(working, *steps[i], p); err != nil {
					e.memory.Release(p.reserved)
					if err := e.handleUnpublished(working, p.Step, err); err != nil {
						return err
					}
					progress(1)
					continue
				}
				select {
				case ready <- p:
				case <-working.Done():
					return context.Cause(working)
				}
			}
			return nil
		})
	}
	warming, stopWarming := context.WithCancel(working)
	defer stopWarming()
	group.Go(func() error {
		preparing.Wait()
		close(ready)
		return nil
	})
	group.Go(func() error {
		// The server plans an edit's statements while its documents are prepared. After a load it plans them for
		// the next command, once the processor has time. A removal would be there before the plans.
		if !steps[0].Previous().Live() {
			preparing.Wait()
		}
		if !steps[0].Removes() {
			e.Publisher.Documents.Warm(warming)
		}
		return nil
	})
	group.Go(func() error {
		defer stopWarming()
		return e.commitAll(working, ready, progress)
	})
	err := cmp.Or(group.Wait(), context.Cause(ctx), e.refusal())
	return cmp.Or(err, e.recordFailures(ctx, err != nil))
}

// refusal returns the fault that every further call would meet, if a service has reported one.
func (e *execution) refusal() error {
	if err := e.Preparer.Halted(); errors.Is(err, fact.ErrRefused) {
		return err
	}
	return nil
}

func (e *execution) commitAll(ctx context.Context, ready <-chan *prepared, progress func(int)) error {
	for first := range ready {
		batch, reserved := gather(first, ready)
		outcomes, err := e.Publisher.Documents.Commit(ctx, batch)
		for _, o := range outcomes {
			if o.Err != nil {
				err = cmp.Or(err, e.handleUnpublished(ctx, o.Step, o.Err))
				continue
			}
			e.Events.Log().Debug("document", "action", o.Step.Action, "id", o.Step.Row.ID, "reason", o.Step.Reason)
			e.report(o.Step)
		}
		if err != nil {
			return err
		}
		e.memory.Release(reserved)
		progress(len(batch))
	}
	return nil
}

// gather returns a batch that starts with first, and the memory that is reserved for it.
func gather(first *prepared, ready <-chan *prepared) (batch []publish.Update, reserved int64) {
	deadline := time.Now().Add(batchWait)
	for p, weight := first, 0; p != nil; {
		batch, weight, reserved = append(batch, p.Update), weight+p.weight(), reserved+p.reserved
		if len(batch) == batchDocuments || weight >= batchWeight {
			break
		}
		// Only this goroutine receives, so a length above 0 means no wait.
		if len(ready) > 0 {
			p = <-ready
			continue
		}
		select {
		case p = <-ready:
		case <-time.After(time.Until(deadline)):
			p = nil
		}
	}
	return batch, reserved
}

func (p *prepared) weight() int {
	was, is := p.Step.Previous(), p.Change.Pointer
	weight := 1 + was.Passages + was.Claims + is.Claims
	for _, passage := range p.Change.Passages {
		weight += 1 + (len(passage.Text)+9*len(passage.Vector))/500
	}
	return weight
}
