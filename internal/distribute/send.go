package distribute

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"graphsync/fact"
	"graphsync/internal/model"
	"graphsync/internal/prepare"
	"graphsync/internal/store"
)

// A call is blamed once mostLost workers have ended over it. A frozen worker can take a few tasks without beginning
// them, but after mostUnbegun of those the workers must be unable to read them.
const mostLost, mostUnbegun = 3, 20

// send has a batch done as one task. Each call gets its outcome, or is in the ending to be sent again.
func (s *session) send(q *queue, batch []*pending, slots int) ending {
	id := randomName()
	ended, err := s.awaitStart(q, id)
	if err != nil {
		return failFirst(batch, err)
	}
	defer ended()
	t, err := s.lend(q, batch, slots)
	if err != nil {
		return failFirst(batch, err)
	}
	q.sent.Add(1)
	defer q.sent.Add(-1)
	var used model.Usage
	if lender := batch[0].Lender(); lender != nil {
		defer func() { lender.Settle(t.Allowance, batch[0].Need, used) }()
	}
	started := time.Now()
	objects, err := s.post(q.ctx, id, t)
	if err = cmp.Or(context.Cause(q.ctx), err, batch[0].halted()); err != nil {
		_ = s.store.Delete(q.ctx, objects...) // whatever stays goes with the mailbox
		return failFirst(batch, err)
	}
	if err := s.server.execute(q.ctx, q.name, id, s.box.task(id), s.Timeout); err != nil && q.ctx.Err() == nil {
		_ = s.refuse(err)
	}
	if cause := context.Cause(q.ctx); cause != nil && !s.withdraw(id) {
		failAll(batch, cause)
		return ending{}
	}
	e, err := s.receive(id, batch, objects, &used)
	s.Log.Debug("task", "stage", q.skill.Stage, "calls", len(batch), "again", len(e.again), "per_call", e.perCall, "took", time.Since(started))
	if err != nil {
		s.unfinished.Store(true)
		_ = s.refuse(err)
	}
	return e
}

// withdraw reports whether a task that is no longer waited for has ended. When the whole run
// stops it is only asked to, and is left in the store for the next run to join.
func (s *session) withdraw(id string) bool {
	if s.ctx.Err() == nil && s.server.terminate(s.ctx, id) {
		return true
	}
	s.unfinished.Store(true)
	s.server.cancel(s.ctx, id)
	return false
}

// awaitStart keeps tasks under a rate from piling up in Temporal, where they would all start at once after
// a stall. It waits for a place among those that have not begun, and gives that up once this one has.
func (s *session) awaitStart(q *queue, id string) (ended func(), _ error) {
	if q.starting == nil {
		return func() {}, nil
	}
	if q.starting.Acquire(q.ctx, 1) != nil {
		return nil, context.Cause(q.ctx)
	}
	ctx, cancel := context.WithCancel(q.ctx)
	s.running.Go(func() {
		defer q.starting.Release(1)
		for begun := false; !begun && ctx.Err() == nil; pause(ctx, 2*gatherTime) {
			begun, _ = s.store.Has(ctx, s.box.begun(id)) // the task itself meets any fault of the store
		}
	})
	return cancel, nil
}

func failFirst(batch []*pending, err error) ending {
	failAll(batch[:1], err)
	return ending{again: batch[1:], err: err}
}

// refuse ends the session for a fault of Temporal, the store or the ledger, and returns the error that all calls then get.
func (s *session) refuse(err error) error {
	if err == nil {
		return nil
	}
	s.end(prepare.Refuse(err))
	return context.Cause(s.ctx)
}

// lend waits until the budget and the rates allow a batch to start.
func (s *session) lend(q *queue, batch []*pending, slots int) (t task, err error) {
	var needs []model.Need
	for _, p := range batch {
		t.Calls, needs = append(t.Calls, p.Call), append(needs, p.Need)
	}
	if err := batch[0].halted(); err != nil || batch[0].Lender() == nil {
		return t, err
	}
	t.Allowance, err = batch[0].Lender().Lend(q.ctx, needs, slots, func() int { return int(q.sent.Load()) + 1 })
	if err != nil {
		err = cmp.Or(context.Cause(q.ctx), err)
	}
	return t, err
}

// post stores a task, and returns the names of its objects. The first is the one that says it is wanted.
func (s *session) post(ctx context.Context, id string, t task) (objects []string, err error) {
	put := func(name string, data []byte) {
		objects = append(objects, name)
		if err == nil {
			err = s.store.Put(ctx, name, data)
		}
		if ctx.Err() == nil {
			err = s.refuse(err)
		}
	}
	put(s.box.wanted(id), nil)
	for i, call := range t.Calls {
		if call.Format != "" {
			data, found := s.Ledger.Snapshot(call.Keys[0].Input)
			if !found {
				return objects, cmp.Or(err, prepare.ErrNoSnapshot)
			}
			put(s.box.snapshot(id, i), data)
		}
	}
	put(s.box.task(id), store.Encode(t))
	return objects, err
}

// receive goes by the store and not by the workflow's outcome, since a worker can die after it has stored a result.
// If it fails, the calls that have no outcome are still in the ending.
func (s *session) receive(id string, batch []*pending, objects []string, used *model.Usage) (e ending, err error) {
	ctx := context.WithoutCancel(s.ctx)
	e.again = batch
	// A worker that was only frozen must start no more calls when it wakes.
	if err := s.store.Delete(ctx, objects[0]); err != nil {
		return e, err
	}
	r, reported, err := store.Load[report](ctx, s.store, s.box.report(id))
	if err != nil {
		return e, err
	}
	*used = r.Usage
	if r.Done > 0 {
		e.perCall = max(r.Took/time.Duration(r.Done), 1)
	}
	var results []prepare.Result
	for i := 0; i < len(batch) && (!reported || i < r.Done); i++ {
		result, found, err := s.take(ctx, batch[i].Name(), reported)
		if err != nil {
			return e, err
		}
		if !found {
			break
		}
		results, objects = append(results, result), append(objects, s.box.result(batch[i].Name()))
	}
	begun := reported
	if !reported {
		if begun, err = s.store.Has(ctx, s.box.begun(id)); err != nil {
			return e, err
		}
	}
	// The objects go before the callers hear, so that a call which is made again finds no result of this one.
	if err := s.store.Delete(ctx, append(objects[1:], s.box.begun(id), s.box.report(id))...); err != nil {
		return e, err
	}
	for i, result := range results {
		batch[i].done <- outcome{result: result}
		if !reported {
			used.Tokens += result.Tokens
		}
	}
	switch e.again = batch[len(results):]; {
	case len(e.again) == 0:
	case !reported || len(results) < r.Done:
		return s.lose(ctx, e.again, begun, used)
	case r.Failure != nil:
		return failFirst(e.again, explainFailure(r)), nil
	}
	return e, nil
}

// explainFailure names the worker in an error that may lie in its settings or its server.
func explainFailure(r report) error {
	switch {
	case errors.Is(r.Failure, fact.ErrBudget): // the worker's own message counts only its allowance
		return fmt.Errorf("%w: what was left did not cover a call; run again, or raise --max-tokens or budget.max_tokens", fact.ErrBudget)
	case r.Failure.Kind == 0: // a document's own error must read the same on each attempt
		return r.Failure
	}
	return fmt.Errorf("on the worker %s: %w", r.Worker, r.Failure)
}

// take saves the checkpoints of a result, if the store has it. Expected says that a worker has reported it.
func (s *session) take(ctx context.Context, name string, expected bool) (result prepare.Result, found bool, err error) {
	result, found, err = store.Load[prepare.Result](ctx, s.store, s.box.result(name))
	if !found && err == nil && expected { // it is damaged, and would keep another from being stored
		err = s.store.Delete(ctx, s.box.result(name))
	}
	for _, checkpoint := range result.Checkpoints {
		err = cmp.Or(err, s.save(checkpoint))
	}
	return result, found, err
}

// lose deals with calls whose worker ended, or whose result is damaged. Only the first can have been under way,
// and it counts against the budget with the most that its first request could take.
func (s *session) lose(ctx context.Context, calls []*pending, begun bool, used *model.Usage) (ending, error) {
	first, again := calls[0], ending{again: calls}
	if open, err := s.store.Has(ctx, s.box.open()); !open {
		return again, cmp.Or(err, fmt.Errorf("the store %s was emptied, as by a purge on another host: run again", s.Store))
	}
	if !begun {
		if first.unbegun++; first.unbegun == mostUnbegun {
			return again, fmt.Errorf("workers take tasks, and cannot read them from the store %s: see their logs, and run them as the user that runs this", s.Store)
		}
		pause(s.ctx, s.tick())
		return again, nil
	}
	used.Tokens += first.Need.Most
	if first.lost++; first.lost == mostLost {
		return failFirst(calls, fmt.Errorf("%d workers ended, or lost the store, while they worked on it: see their logs, and their memory", mostLost)), nil
	}
	return again, nil
}
