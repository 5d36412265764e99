package main

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"graphsync/internal/neo4jtest"
	"graphsync/internal/saytest"
)

// TestMain puts two programs on the PATH: the real graph-sync, and this test
// binary under the name "say", as the extractor.
func TestMain(m *testing.M) {
	var err error
	code := 0
	if filepath.Base(os.Args[0]) == "say" {
		err = serveSay()
	} else {
		code, err = runWithPrograms(m)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		code = 1
	}
	os.Exit(code)
}

// runWithPrograms builds the command, unless GRAPH_SYNC_BINARY names one to test.
func runWithPrograms(m *testing.M) (int, error) {
	bin, err := os.MkdirTemp("", "graph-sync-bin")
	if err != nil {
		return 0, err
	}
	defer os.RemoveAll(bin)
	if binary := os.Getenv("GRAPH_SYNC_BINARY"); binary != "" {
		err = os.Symlink(binary, filepath.Join(bin, "graph-sync"))
	} else if out, failure := exec.Command("go", "build", "-o", bin, ".").CombinedOutput(); failure != nil {
		err = fmt.Errorf("build the command: %w\n%s", failure, out)
	}
	self, lost := os.Executable()
	err = errors.Join(err, lost, os.Symlink(self, filepath.Join(bin, "say")), os.Setenv("PATH", bin+":"+os.Getenv("PATH")))
	if err != nil {
		return 0, err
	}
	return neo4jtest.Run(m), nil
}

// serveSay logs each call to SAY_LOG or calls.log. It holds back its answer to a
// passage with the word STALL for as long as the file "stall" exists, and says
// so by making the file "stalled".
func serveSay() error {
	requests := bufio.NewScanner(os.Stdin)
	for requests.Scan() {
		var answer bytes.Buffer
		if err := saytest.Serve("extract", cmp.Or(os.Getenv("SAY_LOG"), "calls.log"), strings.NewReader(requests.Text()), &answer); err != nil {
			return err
		}
		for strings.Contains(requests.Text(), "STALL") && fileExists("stall") {
			if err := os.WriteFile("stalled", nil, 0o600); err != nil {
				return err
			}
			time.Sleep(20 * time.Millisecond)
		}
		if _, err := answer.WriteTo(os.Stdout); err != nil {
			return err
		}
	}
	return requests.Err()
}

func fileExists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// eventually waits for a condition, with room for a busy machine.
func eventually(condition func() bool) bool {
	for deadline := time.Now().Add(2 * time.Minute); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		if condition() {
			return true
		}
	}
	return false
}

func serverEnv(s neo4jtest.Server) []string {
	return []string{
		"NEO4J_URI=" + s.URI, "NEO4J_USERNAME=" + s.Username, "NEO4J_PASSWORD=" + s.Password,
		"NEO4J_DATABASE=" + s.Database, "NEO4J_CA_FILE=" + s.CAFile,
	}
}

// localServerEnv lets a command find Java and the cached jars.
func localServerEnv() []string {
	return []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + os.Getenv("HOME"),
		"XDG_CACHE_HOME=" + os.Getenv("XDG_CACHE_HOME"), "JAVA_HOME=" + os.Getenv("JAVA_HOME"),
	}
}
