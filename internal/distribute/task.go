package distribute

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync/atomic"
	"time"

	"go.temporal.io/sdk/activity"
	"golang.org/x/sync/semaphore"

	"graphsync/fact"
	"graphsync/internal/model"
	"graphsync/internal/prepare"
	"graphsync/internal/store"
	"graphsync/manifest"
)

// taskRunner is the activity of one worker.
type taskRunner struct {
	store  *store.Store
	recipe *prepare.Recipe
	log    *slog.Logger
	slots  map[manifest.Stage]*semaphore.Weighted
	// stopping is closed once the worker is told to stop.
	stopping <-chan struct{}
	// calling outlasts that, and an activity's own context, so that a call which has begun is not paid for in vain.
	calling context.Context

	busy, calls atomic.Int64
}

func (w *taskRunner) isStopping() bool {
	select {
	case <-w.stopping:
		return true
	default:
		return false
	}
}

var (
	// errNoReport is the only error that Temporal is told.
	errNoReport = errors.New("no report was stored")
	// errLeft ends a task whose other calls are for another worker, or for none.
	errLeft = errors.New("the task was left")
)

func (w *taskRunner) run(ctx context.Context, name string) (err error) {
	w.busy.Add(1)
	defer w.busy.Add(-1)
	defer keepBeating(ctx)()
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("crashed: %v", cause)
		}
		if err != nil {
			w.log.Warn("a task was not finished", "error", err)
			err = errNoReport
		}
	}()
	box, id, ok := parseTask(name)
	if !ok {
		return errors.New("its name is not that of a task")
	}
	t, found, err := store.Load[task](w.calling, w.store, name)
	if !found {
		return err // the coordinator has given it up
	}
	if err := w.deliver(box, box.begun(id), nil); err != nil {
		return err
	}
	r := (&attempt{taskRunner: w, box: box, id: id, cancelled: ctx.Done()}).makeCalls(t)
	return w.deliver(box, box.report(id), store.Encode(r))
}

// keepBeating sends heartbeats from a timer, so that a slow call or a long pause does not look like a dead worker.
func keepBeating(ctx context.Context) (stop func()) {
	ticker, done := time.NewTicker(max(activity.GetInfo(ctx).HeartbeatTimeout/beatsPerTimeout, time.Millisecond)), make(chan struct{})
	go func() {
		defer ticker.Stop()
		for {
			select {
			case <-ticker.C:
				activity.RecordHeartbeat(ctx)
			case <-done:
				return
			}
		}
	}()
	return func() { close(done) }
}

// deliver creates an object in a mailbox, unless a purge has closed that. A purge closes it before it
// lists what to remove, so the second look finds any purge that missed the object.
func (w *taskRunner) deliver(box mailbox, name string, data []byte) error {
	if open, err := w.store.Has(w.calling, box.open()); !open {
		return err
	}
	err := w.store.Create(w.calling, name, data)
	if open, openErr := w.store.Has(w.calling, box.open()); !open && openErr == nil {
		return w.store.Delete(w.calling, name)
	}
	return err
}

// attempt is one worker's work on one task.
type attempt struct {
	*taskRunner
	box       mailbox
	id        string
	cancelled <-chan struct{}
}

func (a *attempt) makeCalls(t task) report {
	ctx, meter := model.WithMeter(a.calling, t.Allowance)
	r, started := report{Worker: processName()}, time.Now()
	for i, call := range t.Calls {
		if i > 0 && (!meter.Covers(call.Need) || time.Since(started) > 2*taskTime) {
			break
		}
		if err := a.makeCall(ctx, i, call); err != nil {
			if !errors.Is(err, errLeft) && ctx.Err() == nil {
				r.Failure = newFailure(err)
			}
			break
		}
		r.Done++
	}
	r.Usage, r.Took = meter.Usage(), time.Since(started)
	return r
}

func (a *attempt) makeCall(ctx context.Context, index int, call prepare.Call) error {
	slots := a.slots[call.Skill.Stage]
	if slots == nil {
		return prepare.ErrUnfit
	}
	if err := slots.Acquire(ctx, 1); err != nil {
		return err
	}
	defer slots.Release(1)
	_, err := a.once(call.Name(), func() (_ prepare.Result, err error) {
		var snapshot []byte
		if call.Format != "" {
			var found bool
			if snapshot, found, err = a.store.Get(ctx, a.box.snapshot(a.id, index)); !found {
				return prepare.Result{}, cmp.Or(outage(err), errLeft)
			}
		}
		a.calls.Add(1)
		return a.recipe.Perform(ctx, call, snapshot, func(page manifest.Key, ocr func() (prepare.Result, error)) (prepare.Result, error) {
			return a.once(page.Name(), ocr)
		})
	})
	return err
}

// once returns the result that the store has under a name. If it has none, and the task is still wanted, it makes and stores one.
func (a *attempt) once(name string, work func() (prepare.Result, error)) (prepare.Result, error) {
	result, found, err := store.Load[prepare.Result](a.calling, a.store, a.box.result(name))
	if found || err != nil {
		return result, outage(err)
	}
	if wanted, err := a.store.Has(a.calling, a.box.wanted(a.id)); !wanted {
		return result, cmp.Or(outage(err), errLeft)
	}
	select {
	case <-a.cancelled:
		return result, errLeft
	case <-a.stopping:
		return result, errLeft
	default:
	}
	if result, err = work(); err != nil {
		return result, err
	}
	return result, outage(a.deliver(a.box, a.box.result(name), store.Encode(result)))
}

// outage marks a fault of the store as one that is no document's.
func outage(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w: %w", fact.ErrUnavailable, err)
}
