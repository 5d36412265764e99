package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"graphsync/internal/expect"
	"graphsync/internal/localdb"
	"graphsync/internal/neo4jtest"
)

// TestScripts runs testdata/scripts; the README there describes their commands.
func TestScripts(t *testing.T) {
	t.Parallel()
	server := neo4jtest.Shared(t)
	addresses := []string{"REFUSING=" + refusingAddress(t), "SILENT=" + silentAddress(t), "ECHOING=" + echoingService(t)}
	testscript.Run(t, testscript.Params{
		Dir: "../../testdata/scripts", RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Vars = append(append(append(env.Vars, localServerEnv()...), serverEnv(server)...), addresses...)
			env.Defer(func() { // in case the script failed before its "db stop"
				_, _ = localdb.Server{Home: filepath.Join(env.WorkDir, ".graph-sync", "neo4j")}.Kill(context.Background())
			})
			file := filepath.Join(env.WorkDir, "graph-sync.yaml")
			settings, err := os.ReadFile(file)
			if err != nil {
				return nil // a script with no settings uses no collection of the shared server
			}
			collection := server.Collection(env.T().(testing.TB))
			env.Setenv("COLLECTION", collection)
			return os.WriteFile(file, fmt.Appendf(settings, "collection: %s\n", collection), 0o600)
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": plainly(scriptExits), "calls": plainly(scriptCalls), "field": plainly(scriptField),
			"capture": plainly(scriptCapture), "put": plainly(scriptPut), "set": plainly(scriptSet),
			"await": plainly(scriptAwait), "anywhere": scriptAnywhere,
			"cypher": plainly(func(ts *testscript.TestScript, args []string) {
				server := server
				server.URI, server.Password, server.CAFile = ts.Getenv("NEO4J_URI"), ts.Getenv("NEO4J_PASSWORD"), ts.Getenv("NEO4J_CA_FILE")
				rows, err := server.Run(t.Context(), args[0], map[string]any{"c": ts.Getenv("COLLECTION")})
				ts.Check(err)
				ts.Check(json.NewEncoder(ts.Stdout()).Encode(rows))
			}),
		},
	})
}

func plainly(do func(*testscript.TestScript, []string)) func(*testscript.TestScript, bool, []string) {
	return func(ts *testscript.TestScript, negated bool, args []string) {
		if negated {
			ts.Fatalf("this command takes no !")
		}
		do(ts, args)
	}
}

func scriptExits(ts *testscript.TestScript, args []string) {
	code, err := 0, ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code, err = exit.ExitCode(), nil
	}
	if ts.Check(err); strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}

func scriptCalls(ts *testscript.TestScript, args []string) {
	log, _ := os.ReadFile(ts.MkAbs("calls.log")) // no file, no calls
	ts.Check(os.RemoveAll(ts.MkAbs("calls.log")))
	if n := bytes.Count(log, []byte("\n")); strconv.Itoa(n) != args[0] {
		ts.Fatalf("%d extractor calls, want %s", n, args[0])
	}
}

func scriptField(ts *testscript.TestScript, args []string) {
	value := json.RawMessage(ts.ReadFile("stdout"))
	for step := range strings.SplitSeq(args[0], ".") {
		if at, err := strconv.Atoi(step); err == nil {
			var items []json.RawMessage
			if ts.Check(json.Unmarshal(value, &items)); at >= len(items) {
				ts.Fatalf("%s has no item %d", value, at)
			}
			value = items[at]
			continue
		}
		var fields map[string]json.RawMessage
		if ts.Check(json.Unmarshal(value, &fields)); fields[step] == nil {
			ts.Fatalf("%s has no field %q", value, step)
		}
		value = fields[step]
	}
	if len(args) > 1 && string(value) != args[1] {
		ts.Fatalf("%s is %s, want %s", args[0], value, args[1])
	}
}

func scriptCapture(ts *testscript.TestScript, args []string) {
	match := regexp.MustCompile("(?m)" + args[1]).FindStringSubmatch(ts.ReadFile("stdout"))
	if match == nil {
		ts.Fatalf("stdout has no match for %s", args[1])
	}
	ts.Setenv(args[0], match[1])
}

func scriptPut(ts *testscript.TestScript, args []string) {
	unescape := func(text string) string {
		text, err := strconv.Unquote(`"` + strings.ReplaceAll(text, `"`, `\"`) + `"`)
		ts.Check(err)
		return text
	}
	path := ts.MkAbs(unescape(args[0]))
	ts.Check(os.MkdirAll(filepath.Dir(path), 0o700))
	ts.Check(os.WriteFile(path, []byte(unescape(args[1])), 0o600))
}

func scriptSet(ts *testscript.TestScript, args []string) {
	old := regexp.MustCompile(`(?m)^` + args[0] + `:.*\n`)
	settings := old.ReplaceAllString(ts.ReadFile("graph-sync.yaml"), "") + args[0] + ": " + args[1] + "\n"
	ts.Check(os.WriteFile(ts.MkAbs("graph-sync.yaml"), []byte(settings), 0o600))
}

func scriptAwait(ts *testscript.TestScript, args []string) {
	if !eventually(func() bool { return fileExists(ts.MkAbs(args[0])) }) {
		ts.Fatalf("%s never appeared", args[0])
	}
}

func scriptAnywhere(ts *testscript.TestScript, negated bool, args []string) {
	if args[0] == "" {
		ts.Fatalf("the word to look for is empty")
	}
	var found []string
	ts.Check(filepath.WalkDir(ts.MkAbs(args[1]), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		data, err := os.ReadFile(path)
		if bytes.Contains(bytes.ToLower(data), bytes.ToLower([]byte(args[0]))) {
			found = append(found, path)
		}
		return err
	}))
	if negated == (len(found) > 0) {
		ts.Fatalf("the files that hold %q are %q", args[0], found)
	}
}

// refusingAddress is a port that is bound and not listened on, so nobody else can take it.
func refusingAddress(t *testing.T) string {
	socket, err := syscall.Socket(syscall.AF_INET, syscall.SOCK_STREAM, 0)
	expect.NoError(t, err)
	syscall.CloseOnExec(socket)
	t.Cleanup(func() { _ = syscall.Close(socket) })
	expect.NoError(t, syscall.Bind(socket, &syscall.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}}))
	bound, err := syscall.Getsockname(socket)
	expect.NoError(t, err)
	return fmt.Sprint("127.0.0.1:", bound.(*syscall.SockaddrInet4).Port)
}

// silentAddress takes connections and never answers.
func silentAddress(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	expect.NoError(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	return listener.Addr().String()
}

// echoingService refuses every request and repeats its credentials, as careless services do.
func echoingService(t *testing.T) string {
	service := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(http.StatusUnauthorized)
		fmt.Fprintf(w, `{"error": {"message": "bad credentials: %s"}}`, r.Header.Get("Authorization"))
	}))
	t.Cleanup(service.Close)
	return service.URL
}
