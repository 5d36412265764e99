package localdb_test

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"graphsync/internal/expect"
	"graphsync/internal/localdb"
	"graphsync/internal/neo4jtest"
)

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func client(info localdb.Info) neo4jtest.Server {
	return neo4jtest.Server{URI: info.URI, Username: info.Username, Password: info.Password, Database: "neo4j"}
}

func throwaway(t *testing.T) localdb.Server {
	server := localdb.Server{Home: filepath.Join(t.TempDir(), "café & co", "neo4j")}
	t.Cleanup(func() { must(server.Kill(context.Background()))(t) })
	return server
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("waited in vain until %s", what)
		}
	}
}

// interruptStart cancels a Start as soon as the process exists.
func interruptStart(t *testing.T, server localdb.Server) {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	result := make(chan error, 1)
	go func() {
		_, err := server.Start(ctx)
		result <- err
	}()
	eventually(t, "the process exists", func() bool { return len(result) > 0 || must(server.Status())(t).PID != 0 })
	cancel()
	if err := <-result; !errors.Is(err, context.Canceled) {
		t.Fatalf("interrupted start: %v", err)
	}
}

// A start takes ten seconds, so one server goes through every stage, and each stage builds on the last.
func TestLifeOfAServer(t *testing.T) {
	server := throwaway(t)
	var info localdb.Info
	stage := func(name string, run func(t *testing.T)) {
		if !t.Run(name, run) {
			t.FailNow()
		}
	}
	wantData := func(t *testing.T) {
		if rows := client(info).Query(t, `MATCH (n:Kept) RETURN n`, nil); len(rows) != 1 {
			t.Errorf("found %d nodes, want the one written before", len(rows))
		}
	}

	stage("it is killed while it first creates its stores", func(t *testing.T) {
		interruptStart(t, server)
		eventually(t, "a store is begun", func() bool {
			_, err := os.Stat(filepath.Join(server.Home, "data/databases/system/neostore"))
			return err == nil
		})
		must(server.Kill(t.Context()))(t)
	})

	stage("two commands start one server, which keeps none of their pipes", func(t *testing.T) {
		var pipe [2]int // unlike os.Pipe's, these are inherited
		expect.NoError(t, syscall.Pipe(pipe[:]))
		var infos [2]localdb.Info
		var errs [2]error
		var starts sync.WaitGroup
		for i := range infos {
			starts.Go(func() { infos[i], errs[i] = server.Start(t.Context()) })
		}
		starts.Wait()
		expect.NoError(t, errors.Join(errs[:]...))
		if infos[0].Started == infos[1].Started || infos[0].PID != infos[1].PID {
			t.Fatalf("started %v and %v, pids %d and %d", infos[0].Started, infos[1].Started, infos[0].PID, infos[1].PID)
		}
		info = infos[0]
		client(info).Query(t, `CREATE (:Kept)`, nil)

		expect.NoError(t, errors.Join(syscall.Close(pipe[1]), syscall.SetNonblock(pipe[0], true)))
		reader := os.NewFile(uintptr(pipe[0]), "pipe")
		defer reader.Close()
		expect.NoError(t, reader.SetDeadline(time.Now().Add(5*time.Second)))
		if _, err := io.ReadAll(reader); err != nil {
			t.Errorf("the server holds the caller's pipe: %v", err)
		}
		if group := must(syscall.Getpgid(info.PID))(t); group == syscall.Getpgrp() {
			t.Error("Ctrl-C would reach the server")
		}
	})

	stage("the password is private and needed", func(t *testing.T) {
		if mode := must(os.Stat(info.PasswordFile))(t).Mode().Perm(); mode != 0o600 {
			t.Errorf("password file has mode %o", mode)
		}
		stranger := client(info)
		stranger.Password = "neo4j"
		if _, err := stranger.Run(t.Context(), `RETURN 1`, nil); err == nil || !strings.Contains(err.Error(), "Unauthorized") {
			t.Errorf("the stock password gave %v", err)
		}
	})

	stage("after a kill and an interrupted start it recovers on the same port", func(t *testing.T) {
		expect.NoError(t, syscall.Kill(info.PID, syscall.SIGKILL))
		eventually(t, "it is seen to be dead", func() bool { return !must(server.Status())(t).Running })
		interruptStart(t, server)
		before := info
		info = must(server.Start(t.Context()))(t)
		if info.Started || info.URI != before.URI {
			t.Errorf("started %v at %s, want to join the start under way at %s", info.Started, info.URI, before.URI)
		}
		wantData(t)
	})

	stage("it stops once", func(t *testing.T) {
		if first, second := must(server.Stop(t.Context()))(t), must(server.Stop(t.Context()))(t); !first || second {
			t.Errorf("was running: %v, then %v", first, second)
		}
		if log := string(must(os.ReadFile(info.LogFile))(t)); !strings.Contains(log, "Stopped.") {
			t.Errorf("not an orderly shutdown:\n%s", log)
		}
	})

	stage("it moves when its port is taken", func(t *testing.T) {
		defer must(net.Listen("tcp", strings.TrimPrefix(info.URI, "bolt://")))(t).Close()
		before := info
		info = must(server.Start(t.Context()))(t)
		if !info.Started || info.URI == before.URI {
			t.Errorf("started %v at %s", info.Started, info.URI)
		}
		wantData(t)
	})

	stage("a fresh start discards the data, and joining it does not", func(t *testing.T) {
		must(server.Kill(t.Context()))(t)
		server.Fresh = true
		client(must(server.Start(t.Context()))(t)).Query(t, `CREATE (:Kept)`, nil)
		info = must(server.Start(t.Context()))(t)
		wantData(t)
	})

	stage("it ends when its home is deleted", func(t *testing.T) {
		expect.NoError(t, os.RemoveAll(server.Home))
		eventually(t, "it has ended", func() bool { return syscall.Kill(info.PID, 0) != nil })
	})
}

func TestPortTakenWhileStarting(t *testing.T) {
	server := throwaway(t)
	result := make(chan error, 1)
	go func() {
		_, err := server.Start(t.Context())
		result <- err
	}()
	eventually(t, "a port is chosen", func() bool { return len(result) > 0 || must(server.Status())(t).URI != "" })
	first := must(server.Status())(t).URI
	defer must(net.Listen("tcp", strings.TrimPrefix(first, "bolt://")))(t).Close()
	expect.NoError(t, <-result)

	info := must(server.Status())(t)
	if info.URI == first {
		t.Fatalf("took another program's port %s for the server's", first)
	}
	client(info).Query(t, `RETURN 1`, nil)
}

func TestReusedPidIsLeftAlone(t *testing.T) {
	server := localdb.Server{Home: t.TempDir()}
	expect.NoError(t, os.WriteFile(filepath.Join(server.Home, "pid"), []byte(strconv.Itoa(os.Getpid())), 0o600))
	if must(server.Status())(t).Running || must(server.Stop(t.Context()))(t) {
		t.Error("took this process for the server")
	}
}

func TestLookingCreatesNothing(t *testing.T) {
	server := localdb.Server{Home: filepath.Join(t.TempDir(), "neo4j")}
	if must(server.Status())(t).Running || must(server.Stop(t.Context()))(t) {
		t.Error("a server that never ran is running")
	}
	if _, err := os.Stat(server.Home); err == nil {
		t.Error("the home folder was created")
	}
}

func TestFailedStartNamesTheCause(t *testing.T) {
	for want, spoil := range map[string]func(*localdb.Server){
		"like 512m":       func(s *localdb.Server) { s.Heap = "1 GB" },
		"no digests":      func(s *localdb.Server) { s.Version = "4.4.0" },
		"no.such.setting": func(s *localdb.Server) { s.Settings = map[string]string{"no.such.setting": "1"} },
		"password is missing": func(s *localdb.Server) {
			expect.NoError(t, os.MkdirAll(filepath.Join(s.Home, "data/databases/system"), 0o700))
		},
	} {
		server := throwaway(t)
		spoil(&server)
		if _, err := server.Start(t.Context()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func TestAPOCServesToolsAndReachesNoFileOrAddress(t *testing.T) {
	t.Parallel()
	local := throwaway(t)
	local.APOC = true
	server := client(must(local.Start(t.Context()))(t))
	server.Query(t, `CALL apoc.merge.node(['Pump'], {name: 'Tarn'}) YIELD node RETURN node.name`, nil)
	if rows := server.Query(t, `CALL apoc.meta.data() YIELD label, property RETURN label + '.' + property AS found`, nil); len(rows) != 1 || rows[0]["found"] != "Pump.name" {
		t.Errorf("apoc.meta.data gives %v", rows)
	}

	file := filepath.Join(t.TempDir(), "private.json")
	expect.NoError(t, os.WriteFile(file, []byte(`{"private": 1}`), 0o600))
	site := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the server made a request") }))
	defer site.Close()
	for _, address := range []string{"file://" + file, site.URL} {
		for query, refusal := range map[string]string{
			`LOAD CSV FROM $address AS row RETURN row`:                                              "",
			`CALL apoc.cypher.run('LOAD CSV FROM $address AS row RETURN row', {address: $address})`: "",
			`CALL apoc.load.json($address)`:                                                         "no procedure",
			`CALL apoc.import.json($address)`:                                                       "no procedure",
			`CALL apoc.export.csv.all($address, {})`:                                                "no procedure",
		} {
			_, err := server.Run(t.Context(), query, map[string]any{"address": address})
			if err == nil || !strings.Contains(err.Error(), refusal) {
				t.Errorf("%s with %s gives %v", query, address, err)
			}
		}
	}
}
