package distribute

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"
	"golang.org/x/sync/semaphore"

	"graphsync/internal/prepare"
	"graphsync/internal/store"
	"graphsync/manifest"
)

// grace is how long a worker that is told to stop waits for its calls. It is longer than a request's default timeout.
const grace = 10 * time.Minute

// Work does tasks until ctx ends. It then takes no more, finishes and stores the calls that it has begun, and returns nil.
// It makes as many calls at once as it has slots.
func Work(ctx context.Context, s Settings, recipe *prepare.Recipe, slots int) error {
	shared, err := store.Open(s.location(), s.Getenv)
	if err != nil {
		return err
	}
	defer shared.Close()
	storeID, err := shared.Attach(ctx, s.Timeout)
	if err != nil {
		return err
	}
	server, err := dial(ctx, s, slog.New(warnings{s.Log.Handler()}))
	if err != nil {
		return err
	}
	defer server.Close()

	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	calling, abandon := context.WithCancel(context.WithoutCancel(ctx))
	defer abandon()
	// As on one machine, extractors and enrichers share the slots. So do the two kinds of parsing.
	replies, parsers := semaphore.NewWeighted(int64(slots)), semaphore.NewWeighted(int64(slots))
	w := &taskRunner{
		store: shared, recipe: recipe, log: s.Log, stopping: ctx.Done(), calling: calling,
		slots: map[manifest.Stage]*semaphore.Weighted{
			manifest.Extract: replies, manifest.Enrich: replies, manifest.Parse: parsers, manifest.OCR: parsers, manifest.Embed: semaphore.NewWeighted(int64(slots)),
		},
	}
	skills, lacking := recipe.Skills(ctx)
	for _, reason := range lacking {
		s.Log.Warn("this worker leaves a stage to others", "reason", reason.Error())
	}
	own := announcer{Settings: s, store: shared, storeID: storeID, server: server, runner: w, presence: presence{Name: processName(), Slots: slots}}
	var stopped sync.WaitGroup
	var stages []manifest.Stage
	for _, skill := range skills {
		queue := taskQueue(s.Queue, storeID, skill)
		poller := worker.New(server.Client, queue, worker.Options{
			MaxConcurrentActivityExecutionSize: slots, WorkerStopTimeout: grace, MaxHeartbeatThrottleInterval: s.Timeout / beatsPerTimeout,
			OnFatalError: func(err error) { fail(fatal{server.explain(err)}) },
		})
		poller.RegisterWorkflowWithOptions(runTask, workflow.RegisterOptions{Name: workflowName})
		poller.RegisterActivityWithOptions(w.run, activity.RegisterOptions{Name: activityName})
		if err := poller.Start(); err != nil {
			fail(fatal{server.explain(err)})
			break
		}
		stopped.Go(func() {
			<-ctx.Done()
			poller.Stop()
		})
		own.Queues, stages = append(own.Queues, queue), append(stages, skill.Stage)
	}
	if ctx.Err() == nil {
		s.Log.Info("working", "queue", s.Queue, "temporal", server.address, "stages", fmt.Sprint(stages), "slots", slots)
	}
	go func() {
		stopped.Wait()
		abandon()
	}()
	own.announce(calling, fail)
	if cause, isFatal := errors.AsType[fatal](context.Cause(ctx)); isFatal {
		return cause.error
	}
	return nil
}

// fatal is why a worker ends by itself.
type fatal struct{ error }

// beatsPerTimeout is how often a worker shows within distribute.timeout that it is alive.
const beatsPerTimeout = 6

// announcer keeps a worker's presence in the store.
type announcer struct {
	Settings
	presence
	store   *store.Store
	storeID string
	server  connection
	runner  *taskRunner
}

// announce goes on until ctx ends. It is silent while Temporal is out of reach, since no task could come.
func (a announcer) announce(ctx context.Context, fail context.CancelCauseFunc) {
	name := workersOf(a.Queue) + "/" + randomName()
	for lastErr := ""; ctx.Err() == nil; pause(ctx, a.Timeout/beatsPerTimeout) {
		a.Busy, a.Calls, a.Stopping, a.At = int(a.runner.busy.Load()), int(a.runner.calls.Load()), a.runner.isStopping(), time.Now()
		id, err := a.store.ID(ctx)
		if err == nil && id != a.storeID {
			fail(fatal{fmt.Errorf("the store %s was replaced by another: start the worker again", a.Store)})
			continue
		}
		if err == nil {
			a.Namespace, err = a.server.namespaceID(ctx)
		}
		if err == nil {
			err = a.store.Put(ctx, name, store.Encode(a.presence))
		}
		if err != nil && ctx.Err() == nil && err.Error() != lastErr {
			a.Log.Warn("coordinators cannot see this worker", "error", err)
		}
		lastErr = fmt.Sprint(err)
	}
	ctx, cancel := briefly(ctx)
	defer cancel()
	_ = a.store.Delete(ctx, name) // a presence that stays is soon too old to count
}

// warnings passes on only the warnings and errors of Temporal's client, which tells of every start and stop.
type warnings struct{ slog.Handler }

func (h warnings) Enabled(ctx context.Context, level slog.Level) bool {
	return level >= slog.LevelWarn && h.Handler.Enabled(ctx, level)
}

func (h warnings) WithAttrs(attrs []slog.Attr) slog.Handler {
	return warnings{h.Handler.WithAttrs(attrs)}
}
