package server

import (
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"graphsync/internal/ask"
	"graphsync/internal/expect"
	"graphsync/internal/neo4jtest"
	"graphsync/sync"
)

func TestMain(m *testing.M) { os.Exit(neo4jtest.Run(m)) }

const (
	token = "a token for the tests"
	// hubSources is how many documents name the tag "hub", and longPassages the size of long.md.
	hubSources, longPassages = 130, 500
	markup                   = `<img src=x onerror="alert(1)">`
)

// rig serves a collection on loopback, under the public address https://graph.example.org.
type rig struct {
	*httptest.Server
	engine *sync.Engine
	dir    string
}

func requireText(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Fatalf("%q is missing from:\n%s", part, text[max(0, strings.Index(text, "<body")):])
		}
	}
}

func (r rig) write(t *testing.T, name, text string) {
	expect.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(r.dir, name)), 0o700))
	expect.NoError(t, os.WriteFile(filepath.Join(r.dir, name), []byte(text), 0o600))
}

func (r rig) refresh(t *testing.T) {
	_, err := r.engine.Refresh(t.Context(), sync.RefreshOptions{})
	expect.NoError(t, err)
}

// newRig has no documents yet.
func newRig(t *testing.T, neo neo4jtest.Server, collection string) rig {
	r := rig{dir: t.TempDir()}
	r.write(t, "graph-sync.yaml", "collection: "+collection+"\nsources: [{path: docs, public_url: 'https://docs.example.org'}]\nsplit: {max_chars: 300}\n")
	environment := map[string]string{
		"NEO4J_URI": neo.URI, "NEO4J_USERNAME": neo.Username, "NEO4J_PASSWORD": neo.Password, "NEO4J_DATABASE": neo.Database, "NEO4J_CA_FILE": neo.CAFile,
	}
	var err error
	r.engine, err = sync.Open(sync.Options{ConfigFile: filepath.Join(r.dir, "graph-sync.yaml"), Getenv: func(name string) string { return environment[name] }})
	expect.NoError(t, err)
	public, err := ParsePublicURL("https://Graph.example.org:443/")
	expect.NoError(t, err)
	asker := ask.New(r.engine)
	t.Cleanup(asker.Close)
	handler, err := New(Settings{Asker: asker, Token: token, PublicURL: public, Version: "test", Log: slog.New(slog.NewTextHandler(t.Output(), nil))})
	expect.NoError(t, err)
	r.Server = httptest.NewServer(handler)
	t.Cleanup(r.Close)
	return r
}

// TestServing shares one collection, which has had two runs, between the tests that only read.
func TestServing(t *testing.T) {
	neo := neo4jtest.Shared(t)
	r := newRig(t, neo, neo.Collection(t))
	for i := range hubSources {
		r.write(t, fmt.Sprintf("docs/notes/%03d.md", i), fmt.Sprintf("---\ntags: [hub]\n---\nThe pump of note %d. %s\n", i, strings.Repeat("More words. ", 15)))
	}
	var long strings.Builder
	for i := range longPassages {
		fmt.Fprintf(&long, "Paragraph %d of the manual.%s\n\n", i, strings.Repeat(" filler", 30))
	}
	r.write(t, "docs/long.md", long.String())
	r.write(t, "docs/pump.md", "---\ntitle: Tarn pump\nauthor: Ada Holt\nstatus: draft\n---\nSee [the manual](long.md).\n")
	r.write(t, "docs/"+markup+".md", "---\ntitle: '"+markup+"'\ntags: ['"+markup+"']\n'"+markup+"': '"+markup+"'\n---\n# "+markup+"\n\nhostile "+markup+"\n")
	r.refresh(t)
	r.write(t, "docs/pump.md", "---\ntitle: Tarn pump\nauthor: Grace Fell\nstatus: final\n---\nSee [the manual](long.md).\n")
	r.refresh(t)

	t.Run("the API gives what the engine does", r.testAPI)
	t.Run("the description fits the answers", r.testDescription)
	t.Run("wrong questions", r.testWrongQuestions)
	t.Run("the token", r.testToken)
	t.Run("signing in", r.testSignIn)
	t.Run("hosts and origins", r.testHostsAndOrigins)
	t.Run("the tools' schemas", r.testToolSchemas)
	t.Run("the tools' answers", r.testToolAnswers)
	t.Run("the tools' budget", r.testToolBudget)
	t.Run("an old session", r.testOldSession)
	t.Run("the pages", r.testPages)
	t.Run("links between pages", r.testLinks)
	t.Run("a document that changes between two calls", r.testChangedDocument)
}

// reply is a response that has been read.
type reply struct {
	status int
	header http.Header
	body   string
}

// send follows no redirect. It takes names and values of headers in turn.
func (r rig) send(t *testing.T, method, path, body string, headers ...string) reply {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, r.URL+path, strings.NewReader(body))
	expect.NoError(t, err)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	request.Host = request.Header.Get("Host")
	response, err := r.Client().Transport.RoundTrip(request)
	expect.NoError(t, err)
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	expect.NoError(t, err)
	return reply{response.StatusCode, response.Header, string(data)}
}

// get has the token, and requires a status.
func (r rig) get(t *testing.T, path string, status int, headers ...string) string {
	t.Helper()
	got := r.send(t, http.MethodGet, path, "", append(headers, "Authorization", "Bearer "+token)...)
	if got.status != status {
		t.Fatalf("%s with %q: status %d, want %d\n%.2000s", path, headers, got.status, status, got.body)
	}
	return got.body
}
