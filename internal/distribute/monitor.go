package distribute

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/google/renameio/v2"

	"graphsync/internal/prepare"
	"graphsync/internal/result"
	"graphsync/manifest"
)

// tick is how often a coordinator looks for workers, and for the end of a task that it has joined.
func (s *session) tick() time.Duration { return min(s.Timeout/30, time.Second) }

// monitor follows the workers as they come and go. It ends a queue that has had none for the
// timeout, and the session if Temporal or the store has been out of reach for as long.
func (s *session) monitor() {
	for wasWell, recovered := time.Now(), (time.Time{}); ; {
		pause(s.ctx, s.tick())
		s.mu.Lock()
		known := s.roster
		s.mu.Unlock()
		var seen roster
		var namespaceID string
		asked, err := time.Now(), context.Cause(s.ctx)
		if err == nil {
			seen, err = known.reread(s.ctx, s.store, s.Queue)
		}
		if err == nil {
			namespaceID, err = s.server.namespaceID(s.ctx)
		}
		if err != nil || time.Since(asked) > s.Timeout/beatsPerTimeout {
			recovered = time.Now()
		}
		if err == nil {
			wasWell = time.Now()
		} else if time.Since(wasWell) > s.Timeout {
			_ = s.refuse(err)
		}

		s.mu.Lock()
		if err == nil {
			s.roster, s.namespaceID = seen, namespaceID
		}
		for _, q := range s.queues {
			// Workers are silent while Temporal or the store is away, so they get the whole timeout again after that.
			_, heard := s.roster.offer(s.namespaceID, q.name, s.Timeout)
			if len(q.waiting)+q.tasks > 0 && min(time.Since(heard), time.Since(q.since), time.Since(recovered)) > s.Timeout {
				q.end(s.noWorker(q))
			}
			s.dispatch(q)
		}
		queued, workers, ended := s.count(), s.roster.alive(s.Timeout), s.ctx.Err() != nil
		s.mu.Unlock()
		if ended && err != nil {
			return
		}
		s.show(queued, workers)
	}
}

// unfit is the error of a queue that has no worker.
type unfit string

func (u unfit) Error() string { return string(u) }

func (unfit) Is(target error) bool { return target == prepare.ErrUnfit }

func (s *session) noWorker(q *queue) error {
	missing := fmt.Sprintf("for %v, no worker on the queue %q could do the stage %s", s.Timeout, s.Queue, q.skill.Stage)
	others := names(s.roster.alive(s.Timeout))
	if others == "" {
		return unfit(fmt.Sprintf("%s, and none has announced itself in the store %s: start graph-sync worker with these settings", missing, s.Store))
	}
	astray := slices.DeleteFunc(s.roster.alive(s.Timeout), func(w sighting) bool { return w.Namespace == s.namespaceID })
	if len(astray) > 0 {
		return unfit(fmt.Sprintf("%s: some (%s) use another Temporal server or namespace, so give them this host's", missing, names(astray)))
	}
	needs := map[manifest.Stage]string{
		manifest.Parse: "this release, and the same split, redact and ocr", manifest.OCR: "Tesseract with the data for ocr.languages, this release, and the same split, redact and ocr",
		manifest.Extract: "this release, and the same model, prompt, schema and max_output_tokens, or the same command and identity",
		manifest.Enrich:  "the same command and identity under enrich", manifest.Embed: "the same model, dimensions, passage_prefix and batch_size under embed",
	}
	return unfit(fmt.Sprintf("%s: give one of those that run (%s) %s", missing, others, needs[q.skill.Stage]))
}

// names lists the first few workers.
func names(workers []sighting) string {
	const most = 3
	var all []string
	for _, w := range workers[:min(len(workers), most)] {
		all = append(all, w.Name)
	}
	if len(workers) > most {
		all = append(all, fmt.Sprintf("%d more", len(workers)-most))
	}
	return strings.Join(all, ", ")
}

// count lists the stages that have work. The caller holds mu.
func (s *session) count() (queued []result.Queued) {
	for _, q := range s.queues {
		if len(q.waiting)+q.tasks > 0 {
			queued = append(queued, result.Queued{Stage: string(q.skill.Stage), Calls: len(q.waiting), Tasks: q.tasks})
		}
	}
	slices.SortFunc(queued, func(a, b result.Queued) int { return strings.Compare(a.Stage, b.Stage) })
	return queued
}

// queuedPath is where a run tells status what is queued.
func queuedPath(state string) string { return filepath.Join(manifest.Scratch(state), "queued.json") }

func (s *session) show(queued []result.Queued, workers []sighting) {
	var parts []string
	for _, q := range queued {
		parts = append(parts, q.String())
	}
	s.Events.Remark(strings.Join(append(parts, "workers: "+cmp.Or(names(workers), "none")), "; "))
	data, _ := json.Marshal(queued) // strings and numbers always encode
	if os.MkdirAll(manifest.Scratch(s.State), 0o700) == nil {
		_ = renameio.WriteFile(queuedPath(s.State), data, 0o600, renameio.WithTempDir(manifest.Scratch(s.State))) // the run does not depend on it
	}
}
