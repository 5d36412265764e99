package distribute

import (
	"cmp"
	"context"
	"encoding/json"
	"os"
	"slices"

	"graphsync/internal/prepare"
	"graphsync/internal/result"
	"graphsync/internal/store"
	"graphsync/manifest"
)

// Describe says which workers run, what each can do of the needs, and what a run in the state folder has queued. It only reads, and needs no Temporal.
func Describe(ctx context.Context, s Settings, state string, needs []prepare.Skill) result.Distribution {
	d := result.Distribution{Queue: s.Queue, Workers: []result.Worker{}}
	if data, err := os.ReadFile(queuedPath(state)); err == nil && manifest.Holder(state) != "" {
		_ = json.Unmarshal(data, &d.Queued) // the file is written whole
	}
	shared, err := store.Open(s.location(), s.Getenv)
	if err != nil {
		d.Error = err.Error()
		return d
	}
	defer shared.Close()
	ctx, cancel := briefly(ctx)
	defer cancel()
	id, idErr := shared.ID(ctx)
	seen, err := roster{}.reread(ctx, shared, s.Queue)
	if err = cmp.Or(idErr, err); err != nil {
		d.Error = err.Error()
	}
	for _, w := range seen.alive(s.Timeout) {
		worker := result.Worker{Name: w.Name, Slots: w.Slots, Tasks: w.Busy, Calls: w.Calls, Stopping: w.Stopping}
		for _, skill := range needs {
			if !slices.Contains(w.Queues, taskQueue(s.Queue, id, skill)) {
				worker.Lacks = append(worker.Lacks, string(skill.Stage))
			}
		}
		worker.Lacks = slices.Compact(worker.Lacks)
		d.Workers = append(d.Workers, worker)
	}
	return d
}
