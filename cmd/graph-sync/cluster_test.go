//go:build temporal

package main

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	gosync "sync"
	"sync/atomic"
	"testing"

	"graphsync/internal/distribute/temporaltest"
	"graphsync/internal/expect"
	"graphsync/internal/model/modeltest"
	"graphsync/internal/neo4jtest"
	"graphsync/sync"
)

// cluster is a coordinator with its own queue, store and model. Each worker is a real process in a folder of its own.
type cluster struct {
	*host
	temporal *temporaltest.Server
	model    *modeltest.Server
	store    string
	// extract and distribute hold more keys of those settings, and more holds other settings.
	extract, distribute, more string
}

func newCluster(t *testing.T, temporal *temporaltest.Server, passages int) *cluster {
	c := &cluster{host: newHost(t, neo4jtest.Shared(t), 0), temporal: temporal, model: modeltest.New(t), store: t.TempDir()}
	for i := range passages / 2 {
		c.write(fmt.Sprintf("%03d.md", i), fmt.Sprint("item", 2*i), fmt.Sprint("item", 2*i+1), "item0")
	}
	c.model.OnChat(answer)
	return c
}

// write saves a document with a passage for each word.
func (c *cluster) write(name string, words ...string) {
	var text string
	for _, word := range words {
		text += "This is about " + word + "." + strings.Repeat(" pad", 35) + "\n\n"
	}
	expect.NoError(c.t, os.WriteFile(filepath.Join(c.docs.dir, name), []byte(text), 0o600))
}

func wordOf(r modeltest.Request) string {
	return regexp.MustCompile(`about (\w+)`).FindStringSubmatch(r.Text + " about nothing")[1]
}

func answerWith(word, code string) modeltest.Response {
	return modeltest.Response{Content: fmt.Sprintf(`{"entities": [{"id": "1", "type": "Thing", "name": %q, "properties": {"code": %q}}], "relationships": []}`, word, code)}
}

func answer(r modeltest.Request) modeltest.Response { return answerWith(wordOf(r), "pad") }

// save writes the settings of a host. A worker's name no source that exists, and it is given no Neo4j.
func (c *cluster) save(h *host, docs string, distributed bool) {
	settings := fmt.Sprintf("collection: %s\nsources: [{name: docs, path: %q}]\nsplit: {max_chars: 200}\n"+
		"extract: {kind: llm, base_url: %q, model: m, context: false, grounding: false, %s}\n%s\n", h.collection, docs, c.model.URL, c.extract, c.more)
	if distributed {
		settings += fmt.Sprintf("distribute: {temporal: %q, queue: %s, store: %q, %s}\n", c.temporal.Address, c.collection, c.store, c.distribute)
	}
	expect.NoError(c.t, os.WriteFile(filepath.Join(h.dir, "graph-sync.yaml"), []byte(settings), 0o600))
}

func (c *cluster) start(args ...string) *process {
	c.save(c.host, c.docs.dir, true)
	return c.host.start(args...)
}

func (c *cluster) refresh(code int, args ...string) reportJSON {
	c.t.Helper()
	return decodeJSON[reportJSON](c.t, c.start(append(args, "refresh", "--json")...).expect(code))
}

func (c *cluster) distribution() *sync.Distribution {
	return decodeJSON[sync.Status](c.t, c.start("status", "--json").expect(exitDone)).Distribution
}

// startWorkers returns once status shows them.
func (c *cluster) startWorkers(n int) (workers []*process) {
	for range n {
		h := &host{t: c.t, dir: c.t.TempDir(), collection: c.collection, env: c.env}
		c.save(h, "/nowhere", true)
		p := h.start("worker")
		c.t.Cleanup(func() { <-p.done })
		workers = append(workers, p)
	}
	for _, p := range workers {
		c.await("a worker to announce itself", func() bool {
			return slices.ContainsFunc(c.distribution().Workers, func(w sync.Worker) bool { return strings.HasSuffix(w.Name, fmt.Sprint(":", p.Process.Pid)) })
		})
	}
	return workers
}

func (c *cluster) await(what string, condition func() bool) {
	c.t.Helper()
	if !eventually(condition) {
		c.t.Fatal("gave up waiting for " + what)
	}
}

// alone returns a host that does the same work on one machine.
func (c *cluster) alone() *host {
	h := c.sibling(c.server.Collection(c.t))
	c.save(h, c.docs.dir, false)
	return h
}

// requireSameAsAlone also requires that no text is left in the store.
func (c *cluster) requireSameAsAlone() {
	c.t.Helper()
	c.model.OnChat(answer)
	h := c.alone()
	h.run("refresh")
	c.requireExport("after a run with workers", h.run("export"))
	expect.Same(c.t, "the work in the store", c.stored(""), nil)
}

// stored lists the objects of mailboxes that hold a word.
func (c *cluster) stored(word string) (names []string) {
	_ = filepath.WalkDir(filepath.Join(c.store, "work"), func(path string, entry fs.DirEntry, err error) error {
		if data, _ := os.ReadFile(path); err == nil && !entry.IsDir() && strings.Contains(string(data), word) {
			names = append(names, path)
		}
		return nil // objects come and go
	})
	return names
}

// repeats counts the calls beyond one for each passage.
func (c *cluster) repeats() int {
	words := map[string]bool{}
	for _, r := range c.model.Chats() {
		words[wordOf(r)] = true
	}
	return c.model.ChatCalls() - len(slices.Collect(maps.Keys(words)))
}

// dam is a model that answers some calls, and holds the next ones until it is opened.
type dam struct {
	held atomic.Int64
	open func()
}

func (c *cluster) holdAfter(answered int, reply func(modeltest.Request) modeltest.Response) *dam {
	var calls atomic.Int64
	opened := make(chan struct{})
	d := &dam{open: gosync.OnceFunc(func() { close(opened) })}
	c.t.Cleanup(d.open)
	c.model.OnChat(func(r modeltest.Request) modeltest.Response {
		if int(calls.Add(1)) > answered {
			d.held.Add(1)
			<-opened
		}
		return reply(r)
	})
	return d
}

func (c *cluster) awaitHeld(d *dam, calls int) {
	c.t.Helper()
	c.await(fmt.Sprint(calls, " calls in flight"), func() bool { return int(d.held.Load()) >= calls })
}

func has(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Fatalf("%q is not in:\n%s", part, text)
		}
	}
}
