package sync

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"

	"graphsync/fact"
	"graphsync/internal/expect"
	"graphsync/internal/failpoint"
	"graphsync/internal/neo4jtest"
	"graphsync/internal/saytest"
)

// TestMain lets the test binary be the command extractor and the enrichers.
func TestMain(m *testing.M) {
	if len(os.Args) == 4 && os.Args[1] == "say" {
		if err := saytest.Serve(os.Args[2], os.Args[3], os.Stdin, os.Stdout); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
		return
	}
	os.Exit(neo4jtest.Run(m))
}

// world is a folder of documents, a state folder and a collection on a real Neo4j.
type world struct {
	t      *testing.T
	server neo4jtest.Server
	// dir holds the settings and the state folder; docs is the source "docs".
	dir, docs, collection string
	// settings holds YAML by top-level key. With no "extract", the engine gets
	// saytest's extractor in process, and extracted counts its calls.
	settings  map[string]string
	env       map[string]string
	identity  string
	extracted atomic.Int64
	// extract, if set, replaces saytest's.
	extract func(ctx context.Context, text string) (fact.Reply, error)
	// tune, if set, has the last word on each engine.
	tune func(*Engine)
	// failpoint, if set, is called around the durable steps of commands that run under w.context.
	failpoint failpoint.Hook
}

func newWorld(t *testing.T) *world {
	t.Helper()
	return newWorldOn(t, neo4jtest.Shared(t))
}

func newWorldOn(t *testing.T, server neo4jtest.Server) *world {
	t.Helper()
	w := &world{t: t, server: server, dir: t.TempDir(), docs: t.TempDir(), collection: server.Collection(t), identity: "v1"}
	w.settings = map[string]string{"sources": fmt.Sprintf("[{name: docs, path: %q}]", w.docs), "split": "{max_chars: 200}"}
	w.env = map[string]string{
		"NEO4J_URI": server.URI, "NEO4J_USERNAME": server.Username, "NEO4J_PASSWORD": server.Password,
		"NEO4J_DATABASE": server.Database, "NEO4J_CA_FILE": server.CAFile,
	}
	return w
}

// host is another state folder on the same documents and collection.
func (w *world) host() *world {
	return &world{
		t: w.t, server: w.server, dir: w.t.TempDir(), docs: w.docs, collection: w.collection,
		settings: maps.Clone(w.settings), env: maps.Clone(w.env), identity: w.identity, extract: w.extract,
	}
}

func (w *world) context() context.Context {
	if w.failpoint == nil {
		return w.t.Context()
	}
	return failpoint.With(w.t.Context(), w.failpoint)
}

func (w *world) state() string { return filepath.Join(w.dir, ".graph-sync") }

func (w *world) path(name string) string { return filepath.Join(w.docs, name) }

func (w *world) Fingerprint() string { return w.identity }

func (w *world) Extract(ctx context.Context, text string) (fact.Reply, error) {
	w.extracted.Add(1)
	if w.extract != nil {
		return w.extract(ctx, text)
	}
	return saytest.Extract(text)
}

// calls returns the extractor's calls since it was last asked.
func (w *world) calls() int { return int(w.extracted.Swap(0)) }

// program is the settings for a saytest process: "extract", or an enricher's name.
func (w *world) program(role string) string {
	return fmt.Sprintf("command: [%q, say, %s, calls.log]", os.Args[0], role)
}

// programCalls returns the calls of each role since it was last asked.
func (w *world) programCalls() map[string]int {
	path := filepath.Join(w.dir, "calls.log")
	log, _ := os.ReadFile(path) // no file, no calls
	w.must(os.RemoveAll(path))
	calls := map[string]int{}
	for line := range strings.Lines(string(log)) {
		calls[strings.Fields(line)[0]]++
	}
	return calls
}

func (w *world) must(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

// engine opens an engine on today's settings.
func (w *world) engine() *Engine {
	w.t.Helper()
	settings := "collection: " + w.collection + "\n"
	for _, key := range slices.Sorted(maps.Keys(w.settings)) {
		settings += key + ": " + w.settings[key] + "\n"
	}
	w.must(os.WriteFile(w.options().ConfigFile, []byte(settings), 0o600))
	engine, err := Open(w.options())
	w.must(err)
	if w.tune != nil {
		w.tune(engine)
	}
	return engine
}

func (w *world) options() Options {
	options := Options{ConfigFile: filepath.Join(w.dir, "graph-sync.yaml"), Getenv: func(name string) string { return w.env[name] }}
	if w.settings["extract"] == "" {
		options.Extractor = w
	}
	return options
}

// paragraph pads sentences so that, at the world's max_chars, they are one passage of their own.
func paragraph(sentences string) string {
	return sentences + strings.Repeat(" pad", max(0, 150-len(sentences))/4)
}

// write saves a document with a passage for each of the texts.
func (w *world) write(path string, passages ...string) {
	w.t.Helper()
	var text string
	for _, p := range passages {
		text += paragraph(p) + "\n\n"
	}
	w.writeBytes(path, []byte(text))
}

func (w *world) writeBytes(path string, data []byte) {
	w.t.Helper()
	path = filepath.Join(w.docs, path)
	w.must(os.MkdirAll(filepath.Dir(path), 0o700))
	w.must(os.WriteFile(path, data, 0o600))
}

// writeMany saves documents folder/00.md and so on, each with an entity of its own.
func (w *world) writeMany(folder string, n int) {
	w.t.Helper()
	for i := range n {
		w.write(fmt.Sprintf("%s/%02d.md", folder, i), fmt.Sprintf(`Item "%s %d" IN Folder "%s".`, folder, i, folder))
	}
}

func (w *world) remove(path string) {
	w.t.Helper()
	w.must(os.RemoveAll(filepath.Join(w.docs, path)))
}

func (w *world) rename(from, to string) {
	w.t.Helper()
	w.must(os.MkdirAll(filepath.Dir(filepath.Join(w.docs, to)), 0o700))
	w.must(os.Rename(filepath.Join(w.docs, from), filepath.Join(w.docs, to)))
}

// refresh runs a refresh that must not fail as a whole.
func (w *world) refresh(options ...RefreshOptions) Report {
	w.t.Helper()
	report, err := w.engine().Refresh(w.context(), append(options, RefreshOptions{})[0])
	w.must(err)
	return report
}

// expect runs a refresh and checks its counts.
func (w *world) expect(want Counts) Report {
	w.t.Helper()
	report := w.refresh()
	if report.Documents != want {
		w.t.Fatalf("counts (-want +got):\n%s\nproblems: %+v", cmp.Diff(want, report.Documents), report.Problems)
	}
	return report
}

func (w *world) export() string {
	w.t.Helper()
	var out bytes.Buffer
	w.must(w.engine().Export(w.t.Context(), &out))
	return out.String()
}

// firstBuild returns the export of a new collection made from today's documents.
func (w *world) firstBuild() string {
	w.t.Helper()
	fresh := w.host()
	var remove func()
	fresh.collection, remove = w.server.Borrow(w.t)
	defer remove()
	fresh.refresh()
	return fresh.export()
}

// requireFresh checks the promise.
func (w *world) requireFresh() {
	w.t.Helper()
	expect.Same(w.t, "the export against a first build's", w.export(), w.firstBuild())
	w.requireSound()
}

func (w *world) requireSound() {
	w.t.Helper()
	v, err := w.engine().Verify(w.t.Context(), false)
	if w.must(err); v.Found > 0 {
		w.t.Fatalf("verify found %+v", v.Differences)
	}
}

// query runs Cypher with $c set to the collection, and returns each row as a JSON
// object, sorted.
func (w *world) query(cypher string) []string {
	w.t.Helper()
	var rows []string
	for _, row := range w.server.Query(w.t, cypher, map[string]any{"c": w.collection}) {
		line, err := json.Marshal(row)
		w.must(err)
		rows = append(rows, string(line))
	}
	slices.Sort(rows)
	return rows
}

func contains(t *testing.T, what, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Fatalf("%s lacks %q:\n%s", what, part, text)
		}
	}
}

func lacks(t *testing.T, what, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Fatalf("%s still has %q:\n%s", what, part, text)
		}
	}
}
