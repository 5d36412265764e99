package simulator

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/neo4j/neo4j-go-driver/v5/neo4j"

	"graphsync/internal/neo4jtest"
	"graphsync/internal/upstream/git/gittest"
)

// stage is what all histories of a test share.
type stage struct {
	server   neo4jtest.Server
	driver   neo4j.DriverWithContext
	coverage *coverage
	// temporal is the address of a server, if a worker is to make all calls.
	temporal string
}

// world is two folders, two hosts and a database, in the course of one history.
type world struct {
	stage
	t        *testing.T
	dir      string
	services *services
	// contents holds each version that was written, by its SHA-256.
	contents map[string]content

	files    map[string]content
	sources  map[string]sourceState
	settings map[string]string
	// entries are those of the file of corrections.
	entries corrections
	hosts   map[string]*host
	host    *host
	backup  *dump
	// repository is set if the source b is read through git.
	repository *gittest.Repo
	// ahead is how far the hosts' clocks have been put forward.
	ahead time.Duration

	oracle
	played script
}

// sourceState is how a source's folder looks to graph-sync.
type sourceState string

const (
	mounted sourceState = "mounted"
	// A missing folder cannot be listed, and an empty one is a mount point with nothing on it.
	missing sourceState = "missing"
	empty   sourceState = "empty"
	// An unlisted source has left the settings.
	unlisted sourceState = "unlisted"
)

func sourceNames() []string { return []string{"a", "b"} }

func newWorld(t *testing.T, s stage) *world {
	w := &world{
		stage: s, t: t, dir: t.TempDir(), services: newServices(t), oracle: newOracle(),
		contents: map[string]content{}, files: map[string]content{}, sources: map[string]sourceState{}, hosts: map[string]*host{},
		settings: map[string]string{"extractor": firstModel, "embedder": "small", "aliases": "off", "join": "on", "context": "on", "public_url": "on", "stemming": "on", "on_change": "replace"},
	}
	for _, name := range sourceNames() {
		w.sources[name] = mounted
		w.must(os.MkdirAll(filepath.Join(w.dir, "disks", name), 0o700))
		w.mount(name, mounted)
	}
	w.useHost("1")
	w.cypher(`MATCH (n) DETACH DELETE n`, nil)
	return w
}

func (w *world) must(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

func (w *world) useHost(name string) {
	if w.hosts[name] == nil {
		w.hosts[name] = &host{dir: filepath.Join(w.dir, "host"+name), memory: newMemory()}
		w.must(os.Mkdir(w.hosts[name].dir, 0o700))
	}
	w.host = w.hosts[name]
}

// mount makes a source's path lead to its files, to an empty folder or nowhere.
func (w *world) mount(source string, state sourceState) {
	path := filepath.Join(w.dir, source)
	w.must(os.RemoveAll(path))
	switch w.sources[source] = state; state {
	case empty:
		w.must(os.Mkdir(path, 0o700))
	case mounted, unlisted:
		w.must(os.Symlink(filepath.Join("disks", source), path))
	}
	w.push()
}

// listed returns the file that graph-sync can see under an id.
func (w *world) listed(id string) (content, bool) {
	c, found := w.files[id]
	return c, found && w.sources[sourceOf(id)] == mounted
}

// setFiles makes the folders hold exactly these files, and touches only those that differ.
func (w *world) setFiles(files map[string]content) {
	path := func(id string) string { return filepath.Join(w.dir, "disks", id) }
	for id := range w.files {
		if _, stays := files[id]; !stays {
			w.must(os.Remove(path(id)))
			_ = os.Remove(filepath.Dir(path(id))) // only an empty folder goes
		}
	}
	for id, c := range files {
		if old, had := w.files[id]; had && old == c {
			continue
		}
		w.must(os.MkdirAll(filepath.Dir(path(id)), 0o700))
		w.must(os.WriteFile(path(id), c.bytes(), 0o600))
		w.contents[fmt.Sprintf("%x", sha256.Sum256(c.bytes()))] = c
		w.noteWritten(id, c)
	}
	w.files = files
	w.push()
}

// guardAllows is guard.always_allow, low enough for small sources to meet the guard.
const (
	guardAllows = 2
	guardWindow = 7 * day
	day         = 24 * time.Hour
	workers     = 2
)

// writeSettings returns the path of the current host's settings.
func (w *world) writeSettings(staging bool) string {
	var sources []string
	published := map[string]string{"a": onlyIf(w.settings["public_url"], ", public_url: "+publicURL)}
	for _, name := range sourceNames() {
		switch {
		case w.sources[name] == unlisted:
		case w.isRepository(name):
			sources = append(sources, fmt.Sprintf("{name: %s, git: %q, public_url: %q}", name, w.repository.Dir, commitURL))
		default:
			sources = append(sources, fmt.Sprintf("{name: %s, path: ../%s%s}", name, name, published[name]))
		}
	}
	settings := map[string]string{
		"state": "state", "neo4j": fmt.Sprintf("{uri: %q}", w.server.URI), "sources": "[" + strings.Join(sources, ", ") + "]",
		"split": fmt.Sprintf("{max_chars: %d}", passageChars), "guard": fmt.Sprintf("{always_allow: %d}", guardAllows),
		"retention": "{archive: 9999d, runs: 9999d}", "watch": "{settle: 1ms, poll: 1ms}",
		"workers": fmt.Sprint(workers), "on_change": w.settings["on_change"],
		"schema": fmt.Sprintf("{aliases: {%s}, join: [%s]}", onlyIf(w.settings["aliases"], "Bonnie: Adam"), onlyIf(w.settings["join"], "description")),
	}
	if w.temporal != "" {
		settings["distribute"] = fmt.Sprintf("{temporal: %q, store: ../store}", w.temporal)
	}
	if w.settings["stemming"] == "off" {
		settings["language"] = "none"
	}
	settings["extract"], settings["corrections"] = w.extractSetting(), w.correctionsSetting()
	maps.DeleteFunc(settings, func(_, value string) bool { return value == "" })
	if model := w.settings["embedder"]; model != "none" {
		settings["embed"] = fmt.Sprintf("{base_url: %q, model: %s, dimensions: %d, context: %t}", w.services.url, model, dimensions, w.settings["context"] == "on")
	}
	if staging {
		settings["collection"] = "staging"
		delete(settings, "extract")
		delete(settings, "embed")
		delete(settings, "corrections")
	}
	var text strings.Builder
	for _, key := range slices.Sorted(maps.Keys(settings)) {
		fmt.Fprintf(&text, "%s: %s\n", key, settings[key])
	}
	file := filepath.Join(w.host.dir, "graph-sync.yaml")
	w.must(os.WriteFile(file, []byte(text.String()), 0o600))
	return file
}

func onlyIf(setting, text string) string {
	if setting == "on" {
		return text
	}
	return ""
}
