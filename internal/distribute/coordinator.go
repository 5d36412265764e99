package distribute

import (
	"context"
	"log/slog"
	"path"
	"sync"

	"graphsync/internal/model"
	"graphsync/internal/prepare"
	"graphsync/internal/result"
	"graphsync/manifest"
)

// Coordinator is one command's means of having workers make its calls. It connects when it is first
// needed, so a run with nothing to do needs neither Temporal nor the store. It is safe for concurrent use.
type Coordinator struct {
	// Settings.Store is empty if the settings have no distribute. Only Erase and Sweep may then be called.
	Settings
	// State is the path of the state folder, whose lock the command holds.
	State, Collection string
	Ledger            *manifest.Store
	Events            *result.Recorder
	Budget            *model.Budget

	connecting sync.Mutex // guards what follows
	session    *session
	connectErr error
}

// Ready connects. If an earlier run left tasks, it waits for those under way, and takes all their results into the ledger.
func (c *Coordinator) Ready(ctx context.Context) error {
	_, err := c.connect(ctx)
	return err
}

func (c *Coordinator) connect(ctx context.Context) (*session, error) {
	c.connecting.Lock()
	defer c.connecting.Unlock()
	if c.session == nil && c.connectErr == nil {
		s := &session{Coordinator: c, queues: map[prepare.Skill]*queue{}}
		if c.connectErr = s.start(ctx); c.connectErr == nil {
			c.session = s
		} else {
			s.release()
		}
	}
	return c.session, c.connectErr
}

// Do returns once the call's checkpoints are in the ledger. Halted is asked just before the call is sent.
func (c *Coordinator) Do(ctx context.Context, call prepare.Call, halted func() error) (prepare.Result, error) {
	s, err := c.connect(ctx)
	if err != nil {
		return prepare.Result{}, err
	}
	p := &pending{Call: call, halted: halted, done: make(chan outcome, 1)}
	s.enqueue(p)
	select {
	case o := <-p.done:
		return o.result, o.err
	case <-ctx.Done():
		// Whatever ends one call's context ends the command.
		s.end(context.Cause(ctx))
		return prepare.Result{}, context.Cause(ctx)
	}
}

// Slots is how many calls with a skill the workers can make at once. It is 0 before Ready.
func (c *Coordinator) Slots(skill prepare.Skill) int {
	c.connecting.Lock()
	s := c.session
	c.connecting.Unlock()
	if s == nil {
		return 0
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	slots, _ := s.roster.offer(s.namespaceID, taskQueue(s.Queue, s.storeID, skill), s.Timeout)
	return slots
}

// Close empties the mailbox, unless a task may still be under way. The next run then joins that.
func (c *Coordinator) Close(ctx context.Context) error {
	s := c.disconnect()
	if s == nil || s.unfinished.Load() || ctx.Err() != nil {
		return nil
	}
	defer s.store.Close()
	return c.closeMailbox(ctx, s.store, s.box)
}

// disconnect ends the session, if there is one, and returns it.
func (c *Coordinator) disconnect() *session {
	c.connecting.Lock()
	defer c.connecting.Unlock()
	s := c.session
	if c.session = nil; s != nil {
		s.end(context.Canceled)
		s.running.Wait()
		s.release()
		c.Events.Remark("")
	}
	return s
}

// start leaves a session that release can be called on, even after an error.
func (s *session) start(ctx context.Context) (err error) {
	if err := s.open(ctx, s.Settings, slog.New(slog.DiscardHandler)); err != nil {
		return err
	}
	if s.namespaceID, err = s.server.namespaceID(ctx); err != nil {
		return err
	}
	if s.box, err = s.openMailbox(ctx, s.store, s.storeID); err != nil {
		return err
	}
	if err := s.join(ctx); err != nil {
		return err
	}
	if s.roster, err = s.roster.reread(ctx, s.store, s.Queue); err != nil {
		return err
	}
	// The first call's context may be that of one stage of the command, which ends before the next begins.
	s.ctx, s.end = context.WithCancelCause(context.WithoutCancel(ctx))
	s.running.Go(s.monitor)
	return nil
}

// join ends the tasks of an earlier run. Each worker finishes the call that it is making, and starts no other.
func (s *session) join(ctx context.Context) error {
	left, err := s.store.List(ctx, s.box.allWanted())
	if err != nil {
		return err
	}
	if len(left) > 0 {
		s.Events.Remark("waiting for the calls that an earlier run left under way")
		defer s.Events.Remark("")
	}
	for name := range left {
		// Without its task, a worker that has yet to start makes no call.
		if err := s.store.Delete(ctx, s.box.task(path.Base(name))); err != nil {
			return err
		}
		s.server.cancel(ctx, path.Base(name))
	}
	for name := range left {
		for id := path.Base(name); ; pause(ctx, s.tick()) {
			started, err := s.server.isStarted(ctx, id)
			if err != nil {
				return err
			}
			if !started {
				s.server.terminate(ctx, id)
				break
			}
		}
		if err := s.store.Delete(ctx, name); err != nil {
			return err
		}
	}
	return s.collect(ctx, s.store, s.box)
}
