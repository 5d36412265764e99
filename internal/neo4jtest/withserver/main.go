// Withserver runs a command with NEO4J_TEST_URI and its companions set, and then stops any server it started.
//
//	withserver shared|latest|routing|tls COMMAND [ARGUMENT...]
//	withserver stop
//
// "shared" is the server that a bare `go test` would use, and "stop" stops that one if it is local. The others are
// throwaway local servers: the latest Neo4j with Cypher 25, one reached by neo4j://, and one by neo4j+s:// under a
// private certificate authority.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"

	"graphsync/internal/localdb"
	"graphsync/internal/neo4jtest"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, os.Args[1:])
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "withserver:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, args []string) error {
	switch {
	case len(args) == 1 && args[0] == "stop":
		local, err := neo4jtest.SharedLocal()
		if err != nil {
			return err
		}
		_, err = local.Stop(ctx)
		return err
	case len(args) < 2:
		return errors.New("usage: withserver shared|latest|routing|tls COMMAND [ARGUMENT...], or withserver stop")
	case args[0] == "shared":
		fmt.Fprintln(os.Stderr, "finding or starting a Neo4j for the tests (the first time downloads it)")
		server, release, err := neo4jtest.Acquire(ctx)
		if err != nil {
			return err
		}
		return errors.Join(use(ctx, server, args[1:]), release(context.WithoutCancel(ctx)))
	}
	return withThrowaway(ctx, args[0], args[1:])
}

func withThrowaway(ctx context.Context, kind string, command []string) (err error) {
	dir, err := os.MkdirTemp("", "graph-sync-"+kind)
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)

	local := localdb.Server{Home: filepath.Join(dir, "neo4j"), AnyPort: true, Notify: func(m string) { fmt.Fprintln(os.Stderr, m) }}
	server, scheme := neo4jtest.Server{Database: "neo4j"}, "bolt"
	switch kind {
	case "latest":
		local.Version = localdb.LatestVersion
		if err := os.Setenv(neo4jtest.VersionVariable, local.Version); err != nil {
			return err
		}
	case "routing":
		scheme = "neo4j"
	case "tls":
		scheme = "neo4j+s"
		if server.CAFile, local.Settings, err = requireTLS(dir); err != nil {
			return err
		}
	default:
		return fmt.Errorf("unknown kind of server %q", kind)
	}

	defer func() {
		_, killErr := local.Kill(context.WithoutCancel(ctx))
		err = errors.Join(err, killErr)
	}()
	info, err := local.Start(ctx)
	if err != nil {
		return err
	}
	server.URI, server.Username, server.Password = scheme+strings.TrimPrefix(info.URI, "bolt"), info.Username, info.Password
	return use(ctx, server, command)
}

func use(ctx context.Context, server neo4jtest.Server, command []string) error {
	rows, err := server.Run(ctx, `CALL dbms.components() YIELD name, versions WHERE name = 'Neo4j Kernel' RETURN versions[0] AS version`, nil)
	if err != nil {
		return err
	}
	for _, row := range rows {
		fmt.Fprintf(os.Stderr, "testing against Neo4j %s at %s\n", row["version"], server.URI)
	}
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.Env = append(os.Environ(), server.Env()...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("%s: %w", command[0], err)
	}
	return nil
}
