// Package source lists upstreams, compares what they have with the ledger, and
// snapshots the documents that are new or changed.
package source

import (
	"context"
	"errors"
	"io"
	"maps"
	"slices"
	"strings"

	"graphsync/fact"
	"graphsync/internal/config"
	"graphsync/internal/result"
	"graphsync/internal/upstream"
	"graphsync/manifest"
)

// Upstream is sync.Upstream.
type Upstream interface {
	List(ctx context.Context, request fact.ListRequest) (fact.Listing, error)
	Read(ctx context.Context, entry fact.Entry) (fact.Content, error)
}

// Settings say what the sources are.
type Settings struct {
	Config config.Config
	// Remembered holds the sources from command lines, as manifest.Binding has them.
	Remembered map[string]string
	// Given are a program's own upstreams, by name.
	Given  map[string]Upstream
	Getenv func(name string) string
}

// Set is the sources of one command.
type Set struct {
	ledger *manifest.Store
	events *result.Recorder
	// state is the path of the state folder.
	state string

	remembered  map[string]string
	definitions map[string]config.Source
	upstreams   map[string]Upstream
	filters     map[string]upstream.Filter
	// mapped reports whether a records extractor is for a document.
	mapped func(id string) bool
	// records holds the sources that the state folder has had.
	records map[string]manifest.Source
	commits map[string]Commit
	closers []io.Closer
}

// Open connects each source to its upstream, and reads nothing there yet.
func Open(settings Settings, ledger *manifest.Store, events *result.Recorder) (_ *Set, err error) {
	s := &Set{
		ledger: ledger, events: events, state: settings.Config.State, remembered: maps.Clone(settings.Remembered),
		definitions: Definitions(settings.Config, settings.Remembered), upstreams: map[string]Upstream{}, filters: map[string]upstream.Filter{},
		mapped: settings.Config.Mapped(), commits: map[string]Commit{},
	}
	defer func() {
		if err != nil {
			_ = s.Close() // the first error is the one to tell
		}
	}()
	for name, definition := range s.definitions {
		if s.filters[name], err = upstream.NewFilter(definition.Include, definition.Exclude); err != nil {
			return nil, result.Usagef("source %q: %w", name, err)
		}
		opened, err := s.open(definition, settings)
		if err != nil {
			return nil, result.Usagef("source %q: %w", name, err)
		}
		s.upstreams[name] = opened
		if closer, ok := opened.(io.Closer); ok {
			s.closers = append(s.closers, closer)
		}
	}
	for name, given := range settings.Given {
		if s.Has(name) || name == "" || name == fact.CorrectionsSource || strings.Contains(name, "/") {
			return nil, result.Usagef("source %q: the name is taken, empty or holds a slash: choose another", name)
		}
		s.upstreams[name] = given
	}
	s.records, err = ledger.Sources()
	return s, err
}

// Close ends the upstreams' connections and removes their downloads.
func (s *Set) Close() (err error) {
	for _, closer := range s.closers {
		err = errors.Join(err, closer.Close())
	}
	return err
}

// Names lists the sources that have an upstream.
func (s *Set) Names() []string { return slices.Sorted(maps.Keys(s.upstreams)) }

// Has reports whether a source has an upstream.
func (s *Set) Has(name string) bool { return s.upstreams[name] != nil }

// Definition returns the settings of a source, which are empty for a program's own upstream.
func (s *Set) Definition(name string) config.Source { return s.definitions[name] }

// Commit is what Observe saw of a whole source.
type Commit struct {
	// Permalink is empty for a source that is no repository.
	Permalink fact.Permalink
	// Unknown holds the ids of the published documents that could not be seen.
	Unknown []string
}

// Commit reports false unless Observe has listed all of a source.
func (s *Set) Commit(name string) (_ Commit, listed bool) {
	commit, listed := s.commits[name]
	return commit, listed
}
