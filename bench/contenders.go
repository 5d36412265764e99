package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"graphsync/internal/localdb"
)

const sourceName = "docs"

// contender is a program that brings the graph in step with the corpus.
type contender struct {
	name    string
	command []string
	layout  layout

	// ours marks graph-sync, which has subcommands and reads a settings file.
	ours bool
	// extractor is graph-sync's command extractor. Without one, or the rules, it asks the scripted model.
	extractor []string
	// rules gives graph-sync the rules extractor, and the corpus links for it to read. That graph is not audited.
	rules    bool
	loadOnly bool
	// slowLoad marks one whose load takes minutes.
	slowLoad bool
	// exact makes a fault in the audit fail the benchmark. A peer's faults are only reported.
	exact bool
}

// findContender installs a peer if need be.
func findContender(ctx context.Context, name string, o options) (c contender, err error) {
	c = contender{name: name, layout: layout{"__Entity__", "Source", kindFromLabel}}
	peers, err := filepath.Abs(o.peers)
	if err != nil {
		return c, err
	}
	switch name {
	case "graph-sync", "graph-sync-llm", "graph-sync-rules":
		binary, err := filepath.Abs(o.graphSync)
		if err != nil {
			return c, err
		}
		c.command, c.ours, c.exact, c.rules = []string{binary}, true, true, name == "graph-sync-rules"
		if name == "graph-sync" {
			python, err := environment(ctx, name, "")
			c.extractor = []string{python, filepath.Join(peers, "extractor.py")}
			return c, err
		}
		return c, nil
	case "floor":
		self, err := os.Executable()
		c.command, c.loadOnly, c.exact = []string{self, "floor"}, true, true
		return c, err
	case "neo4j-graphrag":
		c.layout.passageLabel = "Chunk"
	case "langchain":
		c.layout.passageLabel, c.slowLoad = "Document", true
	case "cocoindex":
		c.layout, c.slowLoad = layout{"Entity", "Chunk", "%[1]s.type"}, true
	default:
		return c, fmt.Errorf("unknown contender %q: choose from graph-sync, graph-sync-llm, graph-sync-rules, floor, neo4j-graphrag, cocoindex and langchain", name)
	}
	python, err := environment(ctx, name, filepath.Join(peers, name+".txt"))
	c.command = []string{python, filepath.Join(peers, "run_"+strings.ReplaceAll(name, "-", "_")+".py")}
	return c, err
}

// environment returns the Python of a virtual environment in the user's cache that meets requirements, if any.
// graph-sync's extractor gets one too, so that no version manager's shim stands in its start-up time.
func environment(ctx context.Context, name, requirements string) (string, error) {
	cache, err := localdb.CacheDir()
	if err != nil {
		return "", err
	}
	dir := filepath.Join(cache, "bench", name)
	python := filepath.Join(dir, "bin", "python")
	var steps [][]string
	if _, err := os.Stat(filepath.Join(dir, "bin", "pip")); err != nil {
		progress("installing " + name + "'s Python environment in " + dir)
		steps = append(steps, []string{"python3", "-m", "venv", "--clear", dir})
	}
	if requirements != "" {
		steps = append(steps, []string{python, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "-r", requirements})
	}
	for _, step := range steps {
		if out, err := exec.CommandContext(ctx, step[0], step[1:]...).CombinedOutput(); err != nil {
			return "", fmt.Errorf("install %s: %w\n%s", name, err, out)
		}
	}
	return python, nil
}
