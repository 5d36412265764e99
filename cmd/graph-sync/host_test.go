package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"graphsync/internal/expect"
	"graphsync/internal/neo4jtest"
	"graphsync/sync"
)

const hostWorkers = 3

// host is a working folder from which the real binary syncs a corpus into a collection.
type host struct {
	t          *testing.T
	server     neo4jtest.Server
	docs       *corpus
	dir        string
	collection string
	// runs counts the processes started. Each logs its extractor calls to a file of its own.
	runs int
	// reference is the collection for first builds. It is kept, since its indexes are slow to make.
	reference string
	// env holds more variables for its processes.
	env []string
}

func newHost(t *testing.T, server neo4jtest.Server, documents int) *host {
	h := &host{t: t, server: server, docs: newCorpus(t, documents)}
	return h.sibling(server.Collection(t))
}

// sibling is another state folder on the same documents.
func (h *host) sibling(collection string) *host {
	other := &host{t: h.t, server: h.server, docs: h.docs, dir: h.t.TempDir(), collection: collection}
	other.configure("split: {max_chars: 200}\nguard: {max_share: 1}")
	return other
}

func (h *host) configure(more string) {
	settings := fmt.Sprintf("collection: %s\nsources: [{name: docs, path: %q}]\nextract: {kind: command, command: [say]}\nworkers: %d\n%s\n",
		h.collection, h.docs.dir, hostWorkers, more)
	expect.NoError(h.t, os.WriteFile(filepath.Join(h.dir, "graph-sync.yaml"), []byte(settings), 0o600))
}

// process is one run of a program. Its output may be read once done is closed.
type process struct {
	*exec.Cmd
	t              *testing.T
	stdout, stderr bytes.Buffer
	// logged gets a value for each line on stderr.
	logged chan struct{}
	done   chan struct{}
}

func (h *host) start(args ...string) *process { return h.startProgram("graph-sync", args...) }

func (h *host) startProgram(program string, args ...string) *process {
	h.runs++
	p := &process{Cmd: exec.CommandContext(h.t.Context(), program, args...), t: h.t, logged: make(chan struct{}, 1<<20), done: make(chan struct{})}
	p.Dir, p.Stdout = h.dir, &p.stdout
	p.Env = append(serverEnv(h.server), "PATH="+os.Getenv("PATH"), fmt.Sprintf("SAY_LOG=calls-%d.log", h.runs))
	p.Env = append(p.Env, h.env...)
	stderr, err := p.StderrPipe()
	expect.NoError(h.t, err)
	expect.NoError(h.t, p.Start())
	go func() {
		defer close(p.done)
		for lines := bufio.NewScanner(stderr); lines.Scan(); p.logged <- struct{}{} {
			p.stderr.WriteString(lines.Text() + "\n")
		}
		_ = p.Wait() // the exit code tells
	}()
	return p
}

// exit waits for the end. The code is -1 after a signal that was not caught.
func (p *process) exit() int {
	<-p.done
	return p.ProcessState.ExitCode()
}

func (p *process) expect(codes ...int) string {
	p.t.Helper()
	if code := p.exit(); !slices.Contains(codes, code) {
		p.t.Fatalf("%s: exit code %d, want %v\n%s%s", p.Args, code, codes, &p.stdout, &p.stderr)
	}
	return p.stdout.String()
}

func (h *host) run(args ...string) string {
	h.t.Helper()
	return h.start(args...).expect(exitDone)
}

// moments picks when to strike a run: a short pause after some extractor call or
// some line of its debug log, which has one for each phase, statement and
// document. Unlike a time, that falls within the run however fast the machine is.
type moments struct {
	random *rand.Rand
	// lines is about how many a whole run logs.
	lines int
}

// strike runs a command and calls blow at a random moment. It returns once the
// command has ended, and says whether the blow came before that.
func (m *moments) strike(h *host, blow func(*process), args ...string) (*process, bool) {
	const someCalls = 16
	line, call := m.random.IntN(m.lines), 1+m.random.IntN(someCalls)
	pause := time.Duration(m.random.IntN(1<<m.random.IntN(16))) * time.Microsecond
	p := h.start(append(args, "--log-level", "debug")...)
	for line > 0 && len(h.calls(h.runs)) < call {
		select {
		case <-p.logged:
			line--
		case <-p.done:
			line = 0
		case <-time.After(time.Millisecond):
		}
	}
	select {
	case <-time.After(pause):
		blow(p)
		<-p.done
		return p, true
	case <-p.done:
		m.lines = max(1, strings.Count(p.stderr.String(), "\n"))
		return p, false
	}
}

// kill strikes with SIGKILL, and says whether the run died of it.
func (m *moments) kill(h *host, args ...string) bool {
	h.t.Helper()
	p, _ := m.strike(h, func(p *process) { _ = p.Process.Kill() }, args...)
	p.expect(exitDone, -1)
	return p.exit() == -1
}

func numberFromEnv(t *testing.T, name string, otherwise int) int {
	if os.Getenv(name) == "" {
		return otherwise
	}
	n, err := strconv.Atoi(os.Getenv(name))
	expect.NoError(t, err)
	return n
}

func seeded(t *testing.T, stream uint64) *rand.Rand {
	seed := numberFromEnv(t, "GRAPH_SYNC_SEED", 1)
	t.Logf("GRAPH_SYNC_SEED=%d", seed)
	return rand.New(rand.NewPCG(uint64(seed), stream))
}

// calls returns a line for each passage that the extractor was sent in a run.
func (h *host) calls(run int) []string {
	log, _ := os.ReadFile(filepath.Join(h.dir, fmt.Sprintf("calls-%d.log", run))) // no file, no calls
	return slices.Collect(strings.Lines(string(log)))
}

// requireFewRepeats fails if any run lost more calls than can be in flight at once.
func (h *host) requireFewRepeats(inFlight int) {
	h.t.Helper()
	paidIn, lost, repeats := map[string]int{}, map[int]int{}, 0
	for run := 1; run <= h.runs; run++ {
		for _, call := range h.calls(run) {
			if earlier, paid := paidIn[call]; paid {
				repeats++
				if lost[earlier]++; lost[earlier] > inFlight {
					h.t.Fatalf("more than %d calls of process %d were repeated, the last in process %d", inFlight, earlier, run)
				}
			}
			paidIn[call] = run
		}
	}
	if h.t.Logf("%d passages, %d calls repeated", len(paidIn), repeats); len(paidIn) == 0 {
		h.t.Fatal("no call was logged")
	}
}

func decodeJSON[T any](t *testing.T, text string) (value T) {
	t.Helper()
	expect.NoError(t, json.Unmarshal([]byte(text), &value))
	return value
}

// states counts the documents by state.
func (h *host) states() map[string]int {
	h.t.Helper()
	return decodeJSON[sync.Status](h.t, h.run("status", "--json")).Sources[0].Documents
}

func (h *host) requireExport(what, want string) {
	h.t.Helper()
	if diff := cmp.Diff(want, h.run("export")); diff != "" {
		h.t.Fatalf("%s: the export differs (-want +got):\n%s", what, diff)
	}
}

// requireFresh checks the promise: the graph is a first build's.
func (h *host) requireFresh(what string) {
	h.t.Helper()
	if h.reference == "" {
		h.reference = h.server.Collection(h.t)
	}
	h.server.Query(h.t, `MATCH (n:__Entity__|Source|SourceDocument|SyncState|__SyncMarks__ {collection: $c}) DETACH DELETE n`, map[string]any{"c": h.reference})
	fresh := h.sibling(h.reference)
	fresh.run("refresh")
	h.requireExport(what, fresh.run("export"))
	h.run("verify")
}
