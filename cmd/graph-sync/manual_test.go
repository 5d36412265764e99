package main

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/urfave/cli/v2"

	"graphsync/internal/neo4jtest"
	"graphsync/sync"
)

func readPage(t *testing.T, name string) string {
	page, err := os.ReadFile("../../docs/" + name)
	noError(t, err)
	return string(page)
}

func TestManualHasEveryCommandAndFlag(t *testing.T) {
	names := func(flags []cli.Flag) (all []string) {
		for _, flag := range flags {
			all = append(all, flag.Names()[0])
		}
		slices.Sort(all)
		return all
	}
	common := names(commonFlags())
	want := map[string][]string{"": common}
	for _, command := range newApp(&terminal{}).Commands {
		if len(command.Subcommands) == 0 {
			want[command.Name] = append([]string(nil), slices.DeleteFunc(names(command.Flags), func(name string) bool { return slices.Contains(common, name) })...)
		}
		for _, sub := range command.Subcommands {
			want[command.Name+" "+sub.Name] = nil
		}
	}

	// A command is a heading in code type, and its flags start the rows of a table under it.
	got, command := map[string][]string{}, ""
	heading, row := regexp.MustCompile("^#+ `([a-z]+(?: [a-z]+)?)[ `]"), regexp.MustCompile("^\\| `--([a-z-]+)")
	for line := range strings.Lines(readPage(t, "commands.md")) {
		if match := heading.FindStringSubmatch(line); match != nil {
			command = match[1]
			got[command] = nil
		} else if match := row.FindStringSubmatch(line); match != nil {
			got[command] = slices.Sorted(slices.Values(append(got[command], match[1])))
		}
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatalf("docs/commands.md differs from the code (-code +manual):\n%s", diff)
	}
}

func TestManualHasEveryJSONField(t *testing.T) {
	page := readPage(t, "commands.md")
	var check func(reflect.Type)
	check = func(kind reflect.Type) {
		if kind.Kind() == reflect.Pointer || kind.Kind() == reflect.Slice {
			check(kind.Elem())
		}
		for i := 0; kind.Kind() == reflect.Struct && i < kind.NumField(); i++ {
			field := kind.Field(i)
			name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			if name != "" && name != "-" && !strings.Contains(page, "`"+name+"`") {
				t.Errorf("docs/commands.md lacks the field %q of %s", name, kind)
			}
			if field.IsExported() && name != "-" {
				check(field.Type)
			}
		}
	}
	for _, result := range []any{
		sync.Report{}, sync.Status{}, sync.SearchResult{}, sync.Explanation{}, sync.Log{}, sync.Verification{},
		sync.Collected{}, sync.Backfilled{}, sync.Deduplicated{}, sync.Server{}, sync.Trial{},
		sync.Changes{}, sync.Dropped{}, sync.Shown{}, sync.Schema{}, sync.Evaluation{}, failure{}, written{}, suggested{},
	} {
		check(reflect.TypeOf(result))
	}
}

func TestCronLineExitsAsTheRefreshDoes(t *testing.T) {
	t.Parallel()
	match := regexp.MustCompile("```cron\n(?:\\S+ ){5}(.*)\n```").FindStringSubmatch(readPage(t, "operations.md"))
	if match == nil || strings.Contains(match[1], "%") { // cron ends a command at a percent sign
		t.Fatalf("docs/operations.md has no usable cron line: %q", match)
	}
	checkNights(t, match[1])
}

func TestSystemdUnitExitsAsTheRefreshDoes(t *testing.T) {
	t.Parallel()
	match := regexp.MustCompile(`(?s)\nEnvironment=(\S+)\n.*\nExecStart=(.*?[^\\])\n`).FindStringSubmatch(readPage(t, "../packaging/graph-sync.service"))
	if match == nil {
		t.Fatal("the unit has no Environment and ExecStart")
	}
	checkNights(t, "cd ~/graph-sync && . ./environment && "+match[1]+" "+strings.NewReplacer("$$", "$", "\\\n", " ").Replace(match[2]))
}

func TestAlertsUseMetricsThatExist(t *testing.T) {
	file := filepath.Join(t.TempDir(), "sync.prom")
	noError(t, metrics{status: sync.Status{Sources: []sync.SourceStatus{{Name: "docs", Documents: map[string]int{"waiting": 0}}}}}.write(file, exitDone))
	written, err := os.ReadFile(file)
	noError(t, err)
	selectors := regexp.MustCompile(`(graph_sync_\w+)(?:\{(.*?)\})?`).FindAllStringSubmatch(readPage(t, "../packaging/graph-sync.rules.yml"), -1)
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
		noError(t, os.MkdirAll(filepath.Dir(path), 0o700))
		noError(t, os.WriteFile(path, []byte(text), 0o600))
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
	noError(t, os.Remove(filepath.Join(home, "graph-sync/docs/a.md")))
	night("a held deletion", exitHeld)
	write("environment", environment+"export NEO4J_CA_FILE=absent.pem\n")
	night("no connection", exitFailed)
}

// TestTutorial types the tutorial's commands into one shell, and compares what they print.
func TestTutorial(t *testing.T) {
	t.Parallel()
	const separator = "--- next command ---\n"
	var script strings.Builder
	var commands, outputs []string
	for _, block := range regexp.MustCompile("(?s)```console(\n.*?)\n```").FindAllStringSubmatch(readPage(t, "tutorial.md"), -1) {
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
	shell.Dir, shell.Env, shell.Stderr = "../..", append(localServerEnv(), "TMPDIR="+t.TempDir()), &stderr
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
