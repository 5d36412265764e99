// Package rclonetest serves folders with the real rclone on loopback, and stages the habits of cloud services.
package rclonetest

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"graphsync/internal/expect"
)

// Password is that of every Server.
const Password = "open-sesame-password"

// Server is rclone serve.
type Server struct {
	// Address is a connection string, which holds the password as rclone obscures it.
	Address, Obscured string
	// Kill ends the server at once.
	Kill func()
}

// Serve starts a webdav or an sftp server for a folder. It lasts until the test ends.
func Serve(t testing.TB, protocol, dir string) Server {
	t.Helper()
	obscured, err := exec.CommandContext(t.Context(), "rclone", "obscure", Password).Output()
	expect.NoError(t, err)
	cmd := exec.CommandContext(t.Context(), "rclone", "serve", protocol, dir, "--addr=127.0.0.1:0", "--user=ada", "--pass="+Password, "--dir-cache-time=0",
		"--config=", "--cache-dir="+t.TempDir())
	log, err := cmd.StderrPipe()
	expect.NoError(t, err)
	expect.NoError(t, cmd.Start())
	s := Server{Obscured: strings.TrimSpace(string(obscured)), Kill: sync.OnceFunc(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait() // it reports the kill
	})}
	t.Cleanup(s.Kill)
	listening := regexp.MustCompile(`127\.0\.0\.1:([1-9]\d+)`)
	for lines := bufio.NewScanner(log); lines.Scan(); {
		if found := listening.FindStringSubmatch(lines.Text()); found != nil {
			go func() { _, _ = io.Copy(io.Discard, log) }()
			place := map[string]string{"webdav": "url='http://" + found[0] + "'", "sftp": "host=127.0.0.1,port=" + found[1]}[protocol]
			s.Address = fmt.Sprintf(":%s,%s,user=ada,pass='%s':", protocol, place, s.Obscured)
			return s
		}
	}
	t.Fatalf("rclone serve %s did not start", protocol)
	return s
}

// Write saves a file with a time that is long past, so that its stamp holds.
func Write(t testing.TB, dir, path, text string, modified time.Time) {
	t.Helper()
	path = filepath.Join(dir, path)
	expect.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
	expect.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	expect.NoError(t, os.Chtimes(path, modified, modified))
}

// StandIn takes the place of rclone on the PATH. It runs the real one, unless a command has been given a script.
type StandIn struct {
	t   testing.TB
	dir string
}

// NewStandIn lasts until the test ends, which cannot be a parallel one.
func NewStandIn(t testing.TB) StandIn {
	t.Helper()
	program, err := exec.LookPath("rclone")
	expect.NoError(t, err)
	s := StandIn{t, t.TempDir()}
	script := fmt.Sprintf("#!/bin/sh\nhere='%s' real='%s'\n", s.dir, program) + `echo "$*" >>"$here/calls"
[ ! -f "$here/$1.sh" ] || . "$here/$1.sh"
exec "$real" "$@"
`
	expect.NoError(t, os.WriteFile(filepath.Join(s.dir, "rclone"), []byte(script), 0o700))
	t.Setenv("PATH", s.dir+string(os.PathListSeparator)+os.Getenv("PATH"))
	t.Setenv("RCLONE_CONFIG", filepath.Join(s.dir, "rclone.conf"))
	return s
}

// Before runs a shell script before each later run of a command, such as copy. Unless the script exits, the real rclone, $real, follows.
func (s StandIn) Before(command, script string) {
	expect.NoError(s.t, os.WriteFile(filepath.Join(s.dir, command+".sh"), []byte(script), 0o600))
}

// Item is a line of rclone lsjson.
type Item struct {
	Path    string
	Size    int64
	ModTime time.Time
	IsDir   bool
	ID      string            `json:",omitempty"`
	Hashes  map[string]string `json:",omitempty"`
}

// Lists makes the recursive listing print these items, whatever the folder has.
func (s StandIn) Lists(items ...Item) {
	listing, err := json.Marshal(append([]Item{}, items...))
	expect.NoError(s.t, err)
	expect.NoError(s.t, os.WriteFile(filepath.Join(s.dir, "listing.json"), listing, 0o600))
	s.Before("lsjson", `case "$*" in *--recursive*) exec cat "$here/listing.json" ;; esac`)
}

// Calls returns the arguments of each run of a command since it was last asked for any.
func (s StandIn) Calls(commands ...string) (calls []string) {
	path := filepath.Join(s.dir, "calls")
	log, _ := os.ReadFile(path) // no file, no calls
	expect.NoError(s.t, os.RemoveAll(path))
	for line := range strings.Lines(string(log)) {
		for _, command := range commands {
			if strings.HasPrefix(line, command+" ") {
				calls = append(calls, strings.TrimSpace(line))
			}
		}
	}
	return calls
}
