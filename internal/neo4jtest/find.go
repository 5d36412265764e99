// Package neo4jtest gives tests a real Neo4j. Tests share one server and keep apart by collection.
package neo4jtest

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"graphsync/internal/localdb"
)

const (
	defaultUsername = "neo4j"
	defaultDatabase = "neo4j"
)

// Server says how to reach a server that tests may write to.
type Server struct {
	URI, Username, Password, Database string
	// CAFile holds the authority that signed the server's certificate, if it is a private one.
	CAFile string
}

// Shared returns the server that all tests share. It fails the test, and never skips it, when there is none.
func Shared(tb testing.TB) Server {
	tb.Helper()
	server, err := Find(tb.Context())
	if err != nil {
		tb.Fatal(err)
	}
	server.outlivesTests()
	return server
}

// Find returns the server at NEO4J_TEST_URI, else a container where Docker answers, else the local server that all
// test processes share, which it leaves running. It never reads NEO4J_URI: that may be somebody's real graph.
func Find(ctx context.Context) (Server, error) {
	server, _, err := Acquire(ctx)
	return server, err
}

// Acquire is Find for a caller that cleans up. The function it returns stops the local server if this call started
// it. A container is removed by testcontainers once the processes that use it have ended.
func Acquire(ctx context.Context) (Server, func(context.Context) error, error) {
	keep := func(context.Context) error { return nil }
	if uri := os.Getenv("NEO4J_TEST_URI"); uri != "" {
		return Server{
			URI:      uri,
			Username: cmp.Or(os.Getenv("NEO4J_TEST_USERNAME"), defaultUsername),
			Password: os.Getenv("NEO4J_TEST_PASSWORD"),
			Database: cmp.Or(os.Getenv("NEO4J_TEST_DATABASE"), defaultDatabase),
			CAFile:   os.Getenv("NEO4J_TEST_CA"),
		}, keep, nil
	}
	if dockerAnswers(ctx) {
		server, err := container(ctx)
		return server, keep, err
	}
	local, err := SharedLocal()
	if err != nil {
		return Server{}, keep, err
	}
	info, err := local.Start(ctx)
	if err != nil {
		return Server{}, keep, fmt.Errorf("tests need a Neo4j, and neither NEO4J_TEST_URI nor Docker gave one: %w", err)
	}
	if !info.Started {
		return fromInfo(info), keep, nil
	}
	return fromInfo(info), func(ctx context.Context) error {
		_, err := local.Stop(ctx)
		return err
	}, nil
}

// SharedLocal describes the local server that all test processes share. It starts empty, because a purge
// reads the whole database, and what a killed test left there would slow every later run.
func SharedLocal() (localdb.Server, error) {
	cache, err := localdb.CacheDir()
	return localdb.Server{Home: filepath.Join(cache, "test-server"), AnyPort: true, ForTests: true, Fresh: true}, err
}

// VersionVariable names the release that Private starts, if not the default.
const VersionVariable = "NEO4J_TEST_VERSION"

// Private starts a throwaway local server, for a test that kills it or needs other settings. An empty Home is
// filled in with a temporary folder. The second result stops, kills and restarts the server.
func Private(tb testing.TB, local localdb.Server) (Server, localdb.Server) {
	tb.Helper()
	if local.Home == "" {
		local.Home = filepath.Join(tb.TempDir(), "neo4j")
	}
	local.Version = cmp.Or(local.Version, os.Getenv(VersionVariable))
	tb.Cleanup(func() {
		if _, err := local.Kill(context.Background()); err != nil {
			tb.Error(err)
		}
	})
	info, err := local.Start(tb.Context())
	if err != nil {
		tb.Fatal(err)
	}
	return fromInfo(info), local
}

func fromInfo(info localdb.Info) Server {
	return Server{URI: info.URI, Username: info.Username, Password: info.Password, Database: defaultDatabase}
}

// Env is the environment under which Find returns s.
func (s Server) Env() []string {
	return []string{
		"NEO4J_TEST_URI=" + s.URI,
		"NEO4J_TEST_USERNAME=" + s.Username,
		"NEO4J_TEST_PASSWORD=" + s.Password,
		"NEO4J_TEST_DATABASE=" + s.Database,
		"NEO4J_TEST_CA=" + s.CAFile,
	}
}
