package sync

import (
	"cmp"
	"context"
	"errors"
	"sync/atomic"

	"golang.org/x/sync/semaphore"

	"graphsync/internal/graph"
	"graphsync/internal/prepare"
)

// Session is an Engine that stays up. Between commands it keeps the connections to Neo4j,
// the PDF engine, the extractor's and enrichers' processes, and the models' rate limits.
//
// It is safe for concurrent use. The commands that only read, such as Search, Show and Verify, run beside each other and beside a
// command that writes. Such a command, or its preview, holds the state folder's lock from its
// start to its end, and a second one fails at once, as it would in another process. Between
// commands nothing is locked. Each command has a token budget of its own.
type Session struct {
	*Engine
}

// Session returns a session with the engine's settings. It connects when a command first needs to.
func (e *Engine) Session() (*Session, error) {
	kept, err := e.newResources()
	if err != nil {
		return nil, err
	}
	staying := *e
	staying.kept = kept
	return &Session{&staying}, nil
}

// Close ends the session's connections and processes. No command may be running.
func (s *Session) Close() error { return s.kept.close() }

// resources are what outlasts a command in a Session.
type resources struct {
	recipe *prepare.Recipe

	// forQuestions is graph.Settings.ForQuestions.
	forQuestions bool
	closed       atomic.Bool

	// dialing guards what follows. Unlike a mutex, it can be waited for with a deadline.
	dialing *semaphore.Weighted
	graph   *graph.Store
	// serverPID is the process of the local server that graph is connected to.
	serverPID int
}

// ErrUnavailable is wrapped by the error of a command that may succeed later as it is, as when Neo4j is away.
var ErrUnavailable = graph.ErrUnavailable

// ErrNoCollection is wrapped by the error of a question that comes before the first refresh.
var ErrNoCollection = graph.ErrNoCollection

var errClosed = errors.New("the session is closed")

func (e *Engine) newResources() (*resources, error) {
	recipe, err := prepare.NewRecipe(e.settings, e.schema.Vocabulary, e.masker, e.options.Extractor, e.options.Getenv)
	return &resources{recipe: recipe, dialing: semaphore.NewWeighted(1)}, err
}

func (r *resources) close() error {
	r.closed.Store(true)
	r.disconnect()
	return r.recipe.Close()
}

// disconnect drops the connection to a server whose data is about to be replaced, and so whose bookmarks will mean nothing.
func (r *resources) disconnect() {
	_ = r.dialing.Acquire(context.Background(), 1) // that context never ends
	defer r.dialing.Release(1)
	if r.graph != nil {
		r.graph.Close()
	}
	r.graph = nil
}

// withResources runs a command on the resources of the engine's Session, or else on its own.
func (e *Engine) withResources(command func(*resources) error) error {
	if e.kept != nil {
		return command(e.kept)
	}
	own, err := e.newResources()
	if err != nil {
		return err
	}
	return cmp.Or(command(own), own.close())
}

// dial returns the connection to the collection, and starts the local server if the settings name no other.
func (e *Engine) dial(ctx context.Context, r *resources) (_ *graph.Store, err error) {
	if err := e.checkBinding(); err != nil {
		return nil, err
	}
	if err := r.dialing.Acquire(ctx, 1); err != nil {
		return nil, context.Cause(ctx)
	}
	defer r.dialing.Release(1)
	if r.closed.Load() {
		return nil, errClosed
	}
	if r.graph != nil {
		if e.settings.Neo4j.URI != "" {
			return r.graph, nil
		}
		// The local server may have been stopped since the last command, or been made anew by a purge.
		if server, err := e.ServerStatus(); err == nil && server.PID == r.serverPID {
			return r.graph, nil
		}
		r.graph.Close()
		r.graph = nil
	}
	neo := e.settings.Neo4j
	if neo.URI == "" {
		server, err := e.StartServer(ctx)
		if err != nil {
			return nil, err
		}
		neo.URI, neo.Username, neo.Password, r.serverPID = server.URI, server.Username, server.password, server.PID
	}
	r.graph, err = graph.Open(ctx, graph.Settings{
		URI: neo.URI, Username: neo.Username, Password: neo.Password, Database: neo.Database,
		CAFile: neo.CAFile, Collection: e.settings.Collection, Timeout: neo.Timeout, Log: e.log, ForQuestions: r.forQuestions,
	})
	return r.graph, err
}
