package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// trial is one contender's run through the phases, from an empty database and a new corpus.
type trial struct {
	contender contender
	documents int
	db        database
	uri       string
	timeout   time.Duration
	// search times searches after the last phase.
	search bool

	dir    string
	corpus corpus
	random *rand.Rand
	model  *slowModel // nil unless the contender asks one
}

// outcome is what one trial measured. A trial that fails keeps the phases that it finished.
type outcome struct {
	Phases map[string]cost `json:"phases"`
	// Extra holds figures that only some contenders have, by the title of their row.
	Extra map[string]float64 `json:"extra,omitempty"`
	Audit *findings          `json:"audit,omitempty"`
	Error string             `json:"error,omitempty"`
}

func (t trial) run(ctx context.Context, phases []phase) outcome {
	out := outcome{Phases: map[string]cost{}, Extra: map[string]float64{}}
	if err := t.fill(ctx, phases, &out); err != nil {
		out.Error = err.Error()
		progress(t.contender.name + ": " + out.Error)
	}
	return out
}

func (t *trial) fill(ctx context.Context, phases []phase, out *outcome) (err error) {
	if t.dir, err = os.MkdirTemp("", "graph-sync-bench"); err != nil {
		return err
	}
	defer os.RemoveAll(t.dir)
	t.corpus, t.random = corpus(t.path("corpus")), rand.New(rand.NewPCG(2, 2))
	if t.contender.ours && t.contender.extractor == nil && !t.contender.rules {
		t.model = startSlowModel(t.path("calls"), modelDelay)
		defer t.model.Close()
	}
	if err := errors.Join(t.db.erase(ctx), os.Mkdir(t.path("state"), 0o700), t.writeSettings()); err != nil {
		return err
	}

	for _, p := range phases {
		if p.oursOnly && !t.contender.ours || p.name != "load" && t.contender.loadOnly {
			continue
		}
		c, err := t.time(ctx, p)
		if err != nil {
			return fmt.Errorf("%s: %w", p.name, err)
		}
		out.Phases[p.name] = c
		progress(fmt.Sprintf("%s, %d documents, %s: %s", t.contender.name, t.documents, p.name, c))
		if p.name == "load" {
			t.noteLoad(c, out.Extra)
		}
	}

	if t.search && t.contender.ours {
		if err := timeSearches(ctx, t, out.Extra); err != nil {
			return err
		}
	}

	if t.contender.rules {
		return nil
	}
	found, err := audit(ctx, t.db, t.contender.layout, t.corpus)
	if err != nil {
		return err
	}
	out.Audit = &found
	if t.contender.exact && found.faults() > 0 {
		return fmt.Errorf("the graph is wrong: %+v", found)
	}
	return nil
}

func (t *trial) path(name string) string { return filepath.Join(t.dir, name) }

func (t *trial) time(ctx context.Context, p phase) (cost, error) {
	if p.change != nil {
		if err := p.change(ctx, t); err != nil {
			return cost{}, err
		}
	}
	if err := os.WriteFile(t.path("calls"), nil, 0o600); err != nil {
		return cost{}, err
	}
	command := slices.Clone(t.contender.command)
	if t.contender.ours {
		command = append(command, cmp.Or(p.subcommand, "refresh"))
	}
	ctx, cancel := context.WithTimeout(ctx, t.timeout)
	defer cancel()
	c, err := timeProcess(ctx, command, t.dir, t.env())
	if err != nil {
		return c, err
	}
	calls, err := os.ReadFile(t.path("calls"))
	c.Calls = float64(len(calls))
	return c, err
}

func (t *trial) noteLoad(load cost, extra map[string]float64) {
	if t.model != nil {
		extra["model busy, whole load (%)"] = busyPercent(load.Calls, load.Seconds)
		extra["model busy, first to last call (%)"] = busyPercent(load.Calls, t.model.span().Seconds())
	}
	written, _ := os.ReadFile(filepath.Join(t.path("state"), floorTimeFile))
	if writes, err := time.ParseDuration(string(written)); err == nil {
		extra["load, writes alone (s)"] = writes.Seconds()
	}
}

// env keeps the user's own server and keys from every contender, and turns off the peers' telemetry.
func (t *trial) env() []string {
	inherited := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		return strings.HasPrefix(variable, "NEO4J_") || strings.HasPrefix(variable, "OPENAI_")
	})
	return append(inherited,
		"NEO4J_URI="+t.uri,
		"BENCH_CORPUS="+string(t.corpus), "BENCH_STATE="+t.path("state"), "BENCH_CALLS="+t.path("calls"),
		"COCOINDEX_DISABLE_USAGE_TRACKING=1", "LANGSMITH_TRACING=false", "LANGCHAIN_TRACING_V2=false",
	)
}

// writeSettings writes graph-sync.yaml as JSON, which YAML includes.
func (t *trial) writeSettings() error {
	settings := map[string]any{
		"state":   "state",
		"sources": []map[string]string{{"name": sourceName, "path": "corpus"}},
		"split":   map[string]int{"max_chars": 1000},
		"extract": map[string]any{"kind": "command", "command": t.contender.extractor, "identity": "v1"},
	}
	if t.model != nil {
		settings["extract"] = map[string]string{"kind": "llm", "base_url": t.model.URL + "/v1", "model": "scripted"}
		settings["workers"] = modelWorkers
	}
	if t.contender.rules {
		settings["extract"] = map[string]string{"kind": "rules"}
	}
	content, err := json.Marshal(settings)
	if err != nil {
		return err
	}
	return os.WriteFile(t.path("graph-sync.yaml"), content, 0o600)
}
