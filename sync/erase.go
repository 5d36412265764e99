package sync

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"graphsync/internal/pipeline"
	"graphsync/internal/publish"
	"graphsync/internal/result"
	"graphsync/manifest"
)

// Neo4j keeps deleted text in its store, its indexes and its transaction logs. The local
// server's files are in the state folder, so a purge removes them and refills the graph.

// decideServerErasure reports whether the local server's files are to be removed now. If a refill
// would not bring back all that the server holds, it reports a problem and gives the erasure up.
func (e *Engine) decideServerErasure(ctx context.Context, p *pipeline.Pipeline) (bool, error) {
	due, err := p.Ledger.Note(manifest.ServerEraseDue)
	if err != nil || due == "" {
		return false, err
	}
	// The graph may hold purged words until the rest of the erasure is done.
	if unfinished, err := p.Ledger.Note(manifest.EraseDue); err != nil || unfinished != "" {
		return false, err
	}
	if e.settings.Neo4j.URI == "" {
		obstacle, err := refillObstacle(ctx, p)
		if err != nil {
			return false, err
		}
		if obstacle == "" {
			p.Events.Notice("the purge also removes the local server's files, and refills the graph from the state folder")
			return true, nil
		}
		home := e.localServer().Home
		p.Events.NewProblem(result.Remains, home, "the purged text is out of the graph, but stays in Neo4j's freed space, indexes and logs there, since "+obstacle+
			", and run the purge again; or, to give up all but the documents, run graph-sync db stop, remove that folder, and refresh")
	}
	return false, p.Ledger.SetNote(manifest.ServerEraseDue, "")
}

// refillObstacle says why the server's files cannot be removed and what to do about it, if there is a reason.
func refillObstacle(ctx context.Context, p *pipeline.Pipeline) (string, error) {
	state := p.Publisher.Collection.State()
	others, err := p.Publisher.Collection.Graph.Census(ctx, state.Dimensions)
	if err != nil {
		return "", err
	}
	var kinds []string
	for _, kind := range slices.Sorted(maps.Keys(others)) {
		kinds = append(kinds, fmt.Sprintf("%s: %d", kind, others[kind]))
	}
	if len(kinds) > 0 {
		return fmt.Sprintf("removing those files would lose what others wrote (%s): move that out of the server", strings.Join(kinds, ", ")), nil
	}
	lacking, err := p.Publisher.Mirror.PullAll(ctx)
	switch {
	case lacking > 0:
		return fmt.Sprintf("the state folder has no copy of %d documents: run graph-sync verify --repair and graph-sync refresh", lacking), err
	case state.Vectors != "":
		return "some passages have no vector yet: finish a graph-sync refresh", err
	}
	return "", err
}

// eraseServer removes the local server's files and refills the graph. If it is stopped, the next command refills it.
func (e *Engine) eraseServer(ctx context.Context, s openState, wanted pipelineOptions) error {
	defer s.events.Phase("erase")()
	s.disconnect()
	if err := e.localServer().Erase(ctx); err != nil {
		return err
	}
	if err := s.ledger.SetNote(manifest.ServerEraseDue, ""); err != nil {
		return err
	}
	events := s.events
	s.events = events.Silent() // the report is of the purge, and not of every document
	err := e.openPipeline(ctx, s, wanted, func(p *pipeline.Pipeline) error {
		_, err := p.Begin(ctx, publish.OwnChange)
		return err
	})
	for _, problem := range s.events.Report().Problems {
		events.Problem(problem)
	}
	return cmp.Or(err, context.Cause(ctx))
}
