package distribute

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"graphsync/fact"
	"graphsync/internal/prepare"
)

// session is a coordinator while it is connected.
type session struct {
	*Coordinator
	services
	box mailbox

	// ctx ends with the reason for which all calls then fail.
	ctx     context.Context
	end     context.CancelCauseFunc
	running sync.WaitGroup
	// unfinished says that a task was left that a worker may still be at.
	unfinished atomic.Bool

	mu     sync.Mutex // guards what follows, and the queues
	roster roster
	// namespaceID changes if a development server is started again with no database.
	namespaceID string
	queues      map[prepare.Skill]*queue
}

// pending is a call that has no outcome yet.
type pending struct {
	prepare.Call
	halted func() error
	done   chan outcome
	// lost counts the workers that ended while they made it, and unbegun those that took its task and never began.
	lost, unbegun int
}

func (p *pending) isPaced() bool { return p.Lender() != nil && p.Lender().Paced() }

type outcome struct {
	result prepare.Result
	err    error
}

func failAll(calls []*pending, err error) {
	for _, p := range calls {
		p.done <- outcome{err: err}
	}
}

// queue gathers the calls of one skill into tasks. It has at most two tasks out for each slot
// that the workers have, so a run that stops, or is killed, has left little for them to spend.
type queue struct {
	// name is that of Temporal's task queue.
	name  string
	skill prepare.Skill
	// ctx ends with the reason for which the queue's calls fail. Halt lets the tasks that are out finish.
	ctx  context.Context
	end  context.CancelCauseFunc
	halt error

	waiting []*pending
	// tasks counts those that are out, and sent those of them that have their allowance.
	tasks int
	sent  atomic.Int64
	// starting bounds the tasks under a rate that have had their turn and have not begun. It is nil for any other.
	starting *semaphore.Weighted
	// since is when the queue last began to have work, and due is when the calls that wait may be sent.
	since, due time.Time
	// perCall is how long a call has lately taken, or 0 if none has ended.
	perCall time.Duration
}

// A task costs Temporal some 50 ms of processor time, so it is to take between these two times. The last ones of a queue
// are the shorter, so that the workers end together. A worker leaves a task that has taken twice the longer.
const (
	taskTime, shortTaskTime = 5 * time.Second, 2 * time.Second
	// firstTaskCalls is for a queue whose calls have not been timed yet.
	taskCalls, firstTaskCalls = 100, 20
	// gatherTime is how long a call waits for others, since they come in bursts.
	gatherTime = 50 * time.Millisecond
)

func (s *session) enqueue(p *pending) {
	s.mu.Lock()
	defer s.mu.Unlock()
	q := s.queues[p.Skill]
	if q == nil {
		q = &queue{name: taskQueue(s.Queue, s.storeID, p.Skill), skill: p.Skill}
		q.ctx, q.end = context.WithCancelCause(s.ctx)
		if p.isPaced() {
			q.starting = semaphore.NewWeighted(int64(p.Lender().PerSecond(p.Need)))
		}
		s.queues[p.Skill] = q
	}
	if len(q.waiting)+q.tasks == 0 {
		q.since = time.Now()
	}
	if q.waiting = append(q.waiting, p); len(q.waiting) == 1 {
		q.due = time.Now().Add(gatherTime)
		time.AfterFunc(gatherTime, func() {
			s.mu.Lock()
			defer s.mu.Unlock()
			s.dispatch(q)
		})
	}
}

// dispatch starts tasks while there are calls and free slots. The caller holds mu.
func (s *session) dispatch(q *queue) {
	if q.halt == nil {
		q.halt = context.Cause(q.ctx)
	}
	if q.halt != nil {
		failAll(q.waiting, q.halt)
		q.waiting = nil
	}
	slots, _ := s.roster.offer(s.namespaceID, q.name, s.Timeout)
	for len(q.waiting) > 0 && q.hasRoom(slots) && !time.Now().Before(q.due) {
		size := min(len(q.waiting), q.batchSize(slots))
		batch := slices.Clone(q.waiting[:size])
		q.waiting, q.tasks = q.waiting[size:], q.tasks+1
		s.running.Go(func() {
			ended := s.send(q, batch, slots)
			s.mu.Lock()
			defer s.mu.Unlock()
			q.note(ended)
			s.dispatch(q)
		})
	}
}

// hasRoom lets a second task for each slot wait in Temporal, so that no worker waits for us. The first
// calls go without, since they may all be refused, and so do calls that must start at their turn.
func (q *queue) hasRoom(slots int) bool {
	return q.tasks < slots || q.tasks < 2*slots && q.perCall > 0 && !q.waiting[0].isPaced()
}

// batchSize is 1 for a service with a rate, since each call must then wait for its turn. A document, which may be large, goes alone too.
func (q *queue) batchSize(slots int) int {
	share := func(tasks int) int { return (len(q.waiting) + tasks - 1) / tasks }
	switch first := q.waiting[0]; {
	case first.isPaced() || first.Format != "":
		return 1
	case q.perCall == 0:
		return min(share(slots-q.tasks), firstTaskCalls)
	case q.tasks < slots:
		return min(share(slots-q.tasks), q.callsIn(taskTime))
	}
	return min(max(share(2*slots), q.callsIn(shortTaskTime)), q.callsIn(taskTime))
}

func (q *queue) callsIn(length time.Duration) int {
	return min(max(1, int(length/q.perCall)), taskCalls)
}

// ending is what became of a task.
type ending struct {
	// again holds the calls to send again.
	again []*pending
	// perCall is 0 if no call was done. Err is that of the call which failed, if one did.
	perCall time.Duration
	err     error
}

func (q *queue) note(e ending) {
	q.tasks--
	if len(e.again) > 0 {
		q.waiting = slices.Concat(e.again, q.waiting)
	}
	if e.perCall > 0 {
		q.perCall = max(e.perCall, q.perCall/2)
	}
	// The run halts on these too, but only once the call has returned, and by then this slot would have its next task.
	if q.halt == nil && (errors.Is(e.err, fact.ErrRefused) || errors.Is(e.err, fact.ErrBudget)) {
		q.halt = e.err
	}
}
