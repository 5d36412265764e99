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
	"graphsync/manifest"
)

// grace is how long a worker that is told to stop waits for its calls. It is longer than a request's default timeout.
const grace = 10 * time.Minute

// Work does tasks until ctx ends. It then takes no more, finishes and stores the calls that it has begun, and returns nil.
// It makes as many calls at once as it has slots.
func Work(ctx context.Context, s Settings, recipe *prepare.Recipe, slots int) error {
	var shared services
	defer shared.release()
	if err := shared.open(ctx, s, slog.New(warnings{s.Log.Handler()})); err != nil {
		return err
	}
	server := shared.server

	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	calling, abandon := context.WithCancel(context.WithoutCancel(ctx))
	defer abandon()
	// As on one machine, extractors and enrichers share the slots. So do the two kinds of parsing.
	replies, parsers := semaphore.NewWeighted(int64(slots)), semaphore.NewWeighted(int64(slots))
	w := &taskRunner{
		store: shared.store, recipe: recipe, log: s.Log, stopping: ctx.Done(), calling: calling,
		slots: map[manifest.Stage]*semaphore.Weighted{
			manifest.Extract: replies, manifest.Enrich: replies, manifest.Parse: parsers, manifest.OCR: parsers, manifest.Embed: semaphore.NewWeighted(int64(slots)),
		},
	}
	skills, lacking := recipe.Skills(ctx)
	for _, reason := range lacking {
		s.Log.Warn("this worker leaves a stage to others", "reason", reason.Error())
	}
	own := announcer{Settings: s, services: shared, runner: w, presence: presence{Name: processName(), Slots: slots}}
	var stopped sync.WaitGroup
	var stages []manifest.Stage
	for _, skill := range skills {
		queue := taskQueue(s.Queue, shared.storeID, skill)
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

// warnings passes on only the warnings and errors of Temporal's client, which tells of every start and stop.
type warnings struct{ slog.Handler }

func (h warnings) Enabled(ctx context.Context, level slog.Level) bool {
	return level >= slog.LevelWarn && h.Handler.Enabled(ctx, level)
}

func (h warnings) WithAttrs(attrs []slog.Attr) slog.Handler {
	return warnings{h.Handler.WithAttrs(attrs)}
}
