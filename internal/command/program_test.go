package command_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"graphsync/fact"
	"graphsync/internal/command"
)

func newProgram(t testing.TB, settings command.Settings) *command.Program {
	if settings.Command == nil {
		settings.Command = []string{os.Args[0], "child"}
	}
	program := command.New(settings)
	t.Cleanup(func() { _ = program.Close() })
	return program
}

// echo checks that a passage gets its own answer, and returns who gave it.
func echo(t testing.TB, program *command.Program, text string) (pid string) {
	t.Helper()
	reply, err := program.Extract(t.Context(), fact.Input{Text: text})
	if err != nil || len(reply.Entities) != 1 || reply.Entities[0].Name != text {
		t.Errorf("%.40q: got %.200s, error %v", text, fmt.Sprint(reply), err)
		return ""
	}
	return reply.Entities[0].Type
}

func TestThePoolGrowsOnlyWhileAllAreBusy(t *testing.T) {
	program := newProgram(t, command.Settings{Workers: 3})
	if first := echo(t, program, "a\n\"ż\""); echo(t, program, strings.Repeat("long", 1<<18)) != first {
		t.Error("a second process started while the first was idle")
	}
	pids, distinct := make([]string, 9), map[string]bool{}
	var all sync.WaitGroup
	for i := range pids {
		all.Go(func() { pids[i] = echo(t, program, fmt.Sprint("slow ", i)) })
	}
	all.Wait()
	for _, pid := range pids {
		distinct[pid] = true
	}
	if len(distinct) != 3 {
		t.Errorf("processes %v, want 3", distinct)
	}
}

func TestStrayOutputNeverShiftsAnswers(t *testing.T) {
	program := newProgram(t, command.Settings{})
	first := echo(t, program, "first")
	for i := range 150 {
		if echo(t, program, fmt.Sprint([]string{"twice ", "twice ", "chatty ", "plain "}[i%4], i)) != first {
			t.Fatal("the process was replaced")
		}
	}
}

func TestAFailureCostsOnlyItsPassage(t *testing.T) {
	t.Setenv("OPENAI_API_KEY", "sk-test-0123456789")
	for text, want := range map[string]string{
		"crash":   "(exit status 7); its stderr ends: ...",
		"crash 2": "KeyError with $OPENAI_API_KEY",
		"error":   "no licence",
		"garbage": `printed "this is not JSON"`,
		"flood":   "over the limit of 256 KiB",
		"hang":    "no answer within 1s",
	} {
		t.Run(text, func(t *testing.T) {
			timeout := map[string]time.Duration{"hang": time.Second}[text]
			program := newProgram(t, command.Settings{Timeout: timeout})
			before := echo(t, program, "before")
			_, err := program.Extract(t.Context(), fact.Input{Text: text})
			if err == nil || !strings.Contains(err.Error(), want) || len(err.Error()) > 1000 ||
				errors.Is(err, fact.ErrRefused) || errors.Is(err, fact.ErrUnavailable) {
				t.Errorf("got %v, want the passage's failure with %q", err, want)
			}
			if kept := echo(t, program, "after") == before; kept != (text == "error") {
				t.Errorf("process kept: %v", kept)
			}
		})
	}
}

func TestAnAnswerIsLimitedByItsPassage(t *testing.T) {
	program := newProgram(t, command.Settings{Workers: 6})
	var all sync.WaitGroup
	for range 6 {
		all.Go(func() {
			if _, err := program.Enrich(t.Context(), fact.Input{Text: "large"}, fact.Reply{}); err == nil || !strings.Contains(err.Error(), "over the limit of 256 KiB") {
				t.Errorf("a large answer to a short passage: %v", err)
			}
			if _, err := program.Extract(t.Context(), fact.Input{Text: "large " + strings.Repeat("a", 10<<10)}); err != nil {
				t.Errorf("a large answer to a long passage: %v", err)
			}
		})
	}
	all.Wait()
}

func TestOnlyARequestThatWasNotTakenIsRetried(t *testing.T) {
	var stderr strings.Builder
	program := newProgram(t, command.Settings{Stderr: &stderr})
	for i := range 5 {
		echo(t, program, fmt.Sprint("last ", i))
	}
	echo(t, program, "warm")
	if _, err := program.Extract(t.Context(), fact.Input{Text: "crash"}); err == nil || strings.Count(stderr.String(), "KeyError") != 1 {
		t.Errorf("error %v after %d crashes, want one", err, strings.Count(stderr.String(), "KeyError"))
	}
}

func TestAProgramThatCannotStartStopsTheRun(t *testing.T) {
	for want, argv := range map[string][]string{
		"command is empty": {},
		"no such file":     {"./missing"},
		"No module":        {"sh", "-c", "echo No module >&2; exit 1"},
	} {
		_, err := newProgram(t, command.Settings{Command: argv}).Extract(t.Context(), fact.Input{Text: "a"})
		if !errors.Is(err, fact.ErrRefused) || !strings.Contains(err.Error(), want) {
			t.Errorf("%v: got %v", argv, err)
		}
	}
}

func TestAScriptRunsInItsFolder(t *testing.T) {
	dir := t.TempDir()
	script := `while read -r line; do echo '{"cypher": "MERGE (:P {name: 1})"}'; done`
	if err := os.WriteFile(filepath.Join(dir, "extract.sh"), []byte(script), 0o600); err != nil {
		t.Fatal(err)
	}
	reply, err := newProgram(t, command.Settings{Command: []string{"sh", "./extract.sh"}, Dir: dir}).Extract(t.Context(), fact.Input{Text: "a"})
	if err != nil || len(reply.Entities) != 1 || reply.Entities[0].Type != "P" {
		t.Errorf("got %+v, error %v", reply, err)
	}
}

func TestWhatAProgramIsGiven(t *testing.T) {
	t.Setenv("NEO4J_PASSWORD", "graph-password")
	t.Setenv("OPENAI_API_KEY", "key")
	program := newProgram(t, command.Settings{})
	facts := fact.Reply{Entities: []fact.Entity{{ID: "a", Type: "P", Name: "Ada", Key: "k"}}, Tokens: 5}
	given := func(reply fact.Reply, err error) string {
		if err != nil {
			t.Fatal(err)
		}
		return reply.Entities[0].Name
	}
	for _, c := range [][2]string{
		{given(program.Extract(t.Context(), fact.Input{Text: "environment"})), "|key"},
		{given(program.Extract(t.Context(), fact.Input{Text: "request <a>"})), `{"text":"request <a>"}`},
		{given(program.Enrich(t.Context(), fact.Input{Text: "request"}, facts)),
			`{"text":"request","entities":[{"id":"a","type":"P","name":"Ada","properties":{}}],"relationships":[]}`},
	} {
		if c[0] != c[1] {
			t.Errorf("got %s, want %s", c[0], c[1])
		}
	}
}

func TestFingerprint(t *testing.T) {
	of := func(s command.Settings) string { return command.New(s).Fingerprint() }
	argv := []string{"a", "b"}
	base := of(command.Settings{Command: argv})
	if of(command.Settings{Command: argv, Dir: "x", Timeout: 1, Workers: 9}) != base {
		t.Error("a setting that cannot change an answer changed the fingerprint")
	}
	if of(command.Settings{Command: argv, Identity: "v2"}) == base || of(command.Settings{Command: []string{"a b"}}) == base {
		t.Error("another program has the same fingerprint")
	}
}

// readPids waits for the child to report itself and the process that it spawned.
func readPids(t *testing.T, from io.Reader) []string {
	t.Helper()
	pids := make([]string, 2)
	if _, err := fmt.Fscanln(from, &pids[0], &pids[1]); err != nil || !running(pids[0]) || !running(pids[1]) {
		t.Fatalf("processes %v are not running: %v", pids, err)
	}
	return pids
}

func running(pid string) bool {
	if stat, err := os.ReadFile("/proc/" + pid + "/stat"); err == nil {
		return !strings.Contains(string(stat), ") Z ")
	}
	return exec.Command("sh", "-c", `kill -0 "$0"`, pid).Run() == nil
}

func wantEnded(t *testing.T, pids []string) {
	t.Helper()
	for deadline := time.Now().Add(10 * time.Second); running(pids[0]) || running(pids[1]); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("one of the processes %v lives on", pids)
		}
	}
}

func TestCancelAndCloseEndTheWholeGroup(t *testing.T) {
	for _, how := range []string{"cancel", "close"} {
		reader, writer := io.Pipe()
		program := newProgram(t, command.Settings{Stderr: writer})
		ctx, cancel := context.WithCancel(t.Context())
		failed := make(chan error)
		go func() {
			_, err := program.Extract(ctx, fact.Input{Text: "spawn and hang"})
			failed <- err
		}()
		pids := readPids(t, reader)
		if how == "cancel" {
			cancel()
		} else if err := program.Close(); err != nil {
			t.Error(err)
		}
		if err := <-failed; err == nil || errors.Is(err, context.Canceled) != (how == "cancel") {
			t.Errorf("%s: got %v", how, err)
		}
		cancel()
		wantEnded(t, pids)
	}
}

func TestCloseLetsAnIdleProgramFinish(t *testing.T) {
	var stderr strings.Builder
	program := newProgram(t, command.Settings{Stderr: &stderr})
	echo(t, program, "a")
	if err := program.Close(); err != nil || stderr.String() != "finished" {
		t.Errorf("stderr %q, error %v", stderr.String(), err)
	}
	if _, err := program.Extract(t.Context(), fact.Input{Text: "b"}); err == nil {
		t.Error("a closed program answered")
	}
}

func TestChildrenDoNotOutliveAKilledParent(t *testing.T) {
	parent := exec.Command(os.Args[0], "parent")
	output, err := parent.StdoutPipe()
	if err != nil || parent.Start() != nil {
		t.Fatal("the parent did not start", err)
	}
	pids := readPids(t, output)
	if err := parent.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	_ = parent.Wait()
	wantEnded(t, pids)
}

func BenchmarkRoundTrip(b *testing.B) {
	program := newProgram(b, command.Settings{})
	for b.Loop() {
		echo(b, program, "Ada works at Norvane.")
	}
}

func TestARequestHasAContextOnlyIfThereIsOne(t *testing.T) {
	program := newProgram(t, command.Settings{})
	for passage, fields := range map[fact.Input]string{
		{Text: "request"}:                       `{"text":"request"`,
		{Context: "Fell pump", Text: "request"}: `{"context":"Fell pump","text":"request"`,
	} {
		facts, err := program.Extract(t.Context(), passage)
		if err != nil || facts.Entities[0].Name != fields+"}" {
			t.Errorf("an extractor got %+v, error %v", facts, err)
		}
		facts, err = program.Enrich(t.Context(), passage, fact.Reply{})
		if err != nil || facts.Entities[0].Name != fields+`,"entities":[],"relationships":[]}` {
			t.Errorf("an enricher got %+v, error %v", facts, err)
		}
	}
}
