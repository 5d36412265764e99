package main

import (
	"bytes"
	"cmp"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"

	"graphsync/internal/config"
	"graphsync/internal/expect"
	"graphsync/internal/neo4jtest"
	"graphsync/sync"
)

const root = "../../"

// readPage takes a path from the top of the repository.
func readPage(t *testing.T, name string) string {
	page, err := os.ReadFile(root + name)
	expect.NoError(t, err)
	return string(page)
}

func manualPages(t *testing.T) (pages []string) {
	for _, pattern := range []string{"*.md", "docs/*.md", "docs/*/*.md", "bench/README.md"} {
		found, err := fs.Glob(os.DirFS(root), pattern)
		expect.NoError(t, err)
		pages = append(pages, found...)
	}
	return pages
}

// linksAndAnchors returns the targets of a page's links, and the anchors that GitHub gives its headings.
func linksAndAnchors(page string) (links, anchors []string) {
	source, punctuation := []byte(page), regexp.MustCompile(`[^\pL\pN _-]`)
	document := goldmark.New(goldmark.WithExtensions(extension.Table)).Parser().Parse(text.NewReader(source))
	_ = ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		switch node := node.(type) {
		case *ast.Link:
			links = append(links, string(node.Destination))
		case *ast.Image:
			links = append(links, string(node.Destination))
		case *ast.Heading:
			words := punctuation.ReplaceAllString(string(node.Lines().Value(source)), "")
			anchors = append(anchors, strings.ToLower(strings.ReplaceAll(words, " ", "-")))
		}
		return ast.WalkContinue, nil
	})
	return links, anchors
}

func TestManualLinksResolve(t *testing.T) {
	links, anchors := map[string][]string{}, map[string][]string{}
	for _, page := range manualPages(t) {
		links[page], anchors[page] = linksAndAnchors(readPage(t, page))
	}
	for page := range links {
		for _, link := range slices.DeleteFunc(links[page], func(link string) bool { return strings.Contains(link, "://") }) {
			file, anchor, _ := strings.Cut(link, "#")
			target := filepath.Join(filepath.Dir(page), cmp.Or(file, filepath.Base(page)))
			if _, err := os.Stat(root + target); err != nil || anchor != "" && !slices.Contains(anchors[target], anchor) {
				t.Errorf("%s: the link to %s leads nowhere", page, link)
			}
		}
	}
}

// A block of YAML is settings, unless its first line is a comment that names another file.
func TestManualExamplesOfSettingsLoad(t *testing.T) {
	file := filepath.Join(t.TempDir(), config.DefaultFile)
	for _, page := range manualPages(t) {
		for _, example := range regexp.MustCompile("(?s)```yaml\n([^#].*?)```").FindAllStringSubmatch(readPage(t, page), -1) {
			expect.NoError(t, os.WriteFile(file, []byte(example[1]), 0o600))
			if _, err := config.Load(file, func(string) string { return "" }); err != nil {
				t.Errorf("%s: %v\n%s", page, err, example[1])
			}
		}
	}
}

func TestCronLineExitsAsTheRefreshDoes(t *testing.T) {
	t.Parallel()
	match := regexp.MustCompile("```cron\n(?:\\S+ ){5}(.*)\n```").FindStringSubmatch(readPage(t, "docs/guides/nightly.md"))
	if match == nil || strings.Contains(match[1], "%") { // cron ends a command at a percent sign
		t.Fatalf("docs/guides/nightly.md has no usable cron line: %q", match)
	}
	checkNights(t, match[1])
}

func TestSystemdUnitExitsAsTheRefreshDoes(t *testing.T) {
	t.Parallel()
	match := regexp.MustCompile(`(?s)\nEnvironment=(\S+)\n.*\nExecStart=(.*?[^\\])\n`).FindStringSubmatch(readPage(t, "packaging/graph-sync.service"))
	if match == nil {
		t.Fatal("the unit has no Environment and ExecStart")
	}
	checkNights(t, "cd ~/graph-sync && . ./environment && "+match[1]+" "+strings.NewReplacer("$$", "$", "\\\n", " ").Replace(match[2]))
}

func TestAlertsUseMetricsThatExist(t *testing.T) {
	file := filepath.Join(t.TempDir(), "sync.prom")
	expect.NoError(t, metrics{status: sync.Status{Sources: []sync.SourceStatus{{Name: "docs", Documents: map[string]int{"waiting": 0}}}}}.write(file, exitDone))
	written, err := os.ReadFile(file)
	expect.NoError(t, err)
	selectors := regexp.MustCompile(`(graph_sync_\w+)(?:\{(.*?)\})?`).FindAllStringSubmatch(readPage(t, "packaging/graph-sync.rules.yml"), -1)
	for _, selector := range selectors {
		if !regexp.MustCompile(`(?m)^` + selector[1] + `\{.*` + selector[2]).Match(written) {
			t.Errorf("no sample fits %s", selector[0])
		}
	}
	if len(selectors) < 5 {
		t.Errorf("the alerts use only %q", selectors)
	}
}

// checkNights runs a shell command that refreshes ~/graph-sync, and then collects its garbage.
func checkNights(t *testing.T, command string) {
	server, home := neo4jtest.Shared(t), t.TempDir()
	write := func(name, text string) {
		path := filepath.Join(home, "graph-sync", name)
		expect.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
		expect.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	}
	night := func(what string, want int) {
		t.Helper()
		shell := exec.CommandContext(t.Context(), "sh", "-c", command)
		shell.Env = []string{"HOME=" + home, "PATH=" + os.Getenv("PATH")}
		if out, err := shell.CombinedOutput(); shell.ProcessState.ExitCode() != want {
			t.Fatalf("%s: %v, want exit code %d\n%s", what, err, want, out)
		}
	}
	environment := "export '" + strings.Join(serverEnv(server), "' '") + "'\n"
	write("environment", environment)
	write("graph-sync.yaml", "collection: "+server.Collection(t)+"\nsources: [{path: docs}]\n")
	write("docs/a.md", "Pumps.\n")
	night("a good refresh", exitDone)
	write("docs/b.md", "Binary\x00")
	night("a document that fails", exitPartial)
	expect.NoError(t, os.Remove(filepath.Join(home, "graph-sync/docs/a.md")))
	night("a held deletion", exitHeld)
	write("environment", environment+"export NEO4J_CA_FILE=absent.pem\n")
	night("no connection", exitFailed)
}

// TestTutorial types the tutorial's commands into one shell, and compares what they print. Before the last block,
// which cleans up, it follows the guides that continue in the tutorial's folder.
func TestTutorial(t *testing.T) {
	t.Parallel()
	const separator = "--- next command ---\n"
	var script strings.Builder
	var commands, outputs []string
	console := regexp.MustCompile("(?s)```console(\n.*?)\n```")
	blocks := console.FindAllStringSubmatch(readPage(t, "docs/tutorial.md"), -1)
	guides := console.FindAllStringSubmatch(readPage(t, "docs/guides/shaping.md")+readPage(t, "docs/guides/held-deletion.md"), -1)
	for _, block := range slices.Insert(blocks, len(blocks)-1, guides...) {
		for _, step := range strings.Split(block[1], "\n$ ")[1:] {
			command, output, _ := strings.Cut(step, "\n")
			if strings.HasSuffix(command, "<<'END'") {
				command, output = step, ""
			}
			commands, outputs = append(commands, command), append(outputs, output)
			script.WriteString(command + "\nprintf '%s' '" + separator + "'\n")
		}
	}
	var stderr bytes.Buffer
	shell := exec.CommandContext(t.Context(), "sh", "-c", script.String())
	// Should the tutorial fail, its server ends when this folder goes.
	shell.Dir, shell.Env, shell.Stderr = root, append(localServerEnv(), "TMPDIR="+t.TempDir()), &stderr
	stdout, err := shell.Output()
	printed := strings.Split(string(stdout), separator)
	if err != nil || len(commands) == 0 || len(printed) != len(commands)+1 {
		t.Fatalf("%d commands: %v\n%s%s", len(commands), err, stdout, &stderr)
	}
	for i, command := range commands {
		pattern := strings.NewReplacer("\n…\n", "\n(?s:.*)", "…", ".*").Replace(regexp.QuoteMeta("\n" + outputs[i] + "\n"))
		if !regexp.MustCompile(`\A` + pattern + `\z`).MatchString("\n" + strings.TrimSuffix(printed[i], "\n") + "\n") {
			t.Errorf("$ %s\nprinted:\n%s\nand the tutorial says:\n%s", command, printed[i], outputs[i])
		}
	}
	t.Logf("stderr:\n%s", &stderr)
}
