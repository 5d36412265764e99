// Package gittest makes repositories with the real git, and serves them on loopback.
package gittest

import (
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// Files holds a commit's files by path.
type Files map[string]string

// A file's text can start with one of these. The rest is then a link's target, or a submodule's commit.
const (
	Link      = "link:"
	Submodule = "submodule:"
)

// LFSPointer returns what Git LFS commits in place of a text.
func LFSPointer(text string) string {
	return fmt.Sprintf("version https://git-lfs.github.com/spec/v1\noid sha256:%x\nsize %d\n", sha256.Sum256([]byte(text)), len(text))
}

// Repo is a bare repository whose default branch is main.
type Repo struct {
	Dir string
	// Now is the date of the next commit.
	Now time.Time
	t   testing.TB
}

// New makes an empty repository named docs.git. Flags are for git init.
func New(t testing.TB, flags ...string) *Repo {
	t.Helper()
	r := &Repo{Dir: filepath.Join(t.TempDir(), "docs.git"), Now: time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC), t: t}
	r.Git(append([]string{"init", "--quiet", "--bare", "--template=", "--initial-branch=main"}, flags...)...)
	r.Git("config", "uploadpack.allowFilter", "true")
	return r
}

// Git runs a command in the repository, with none of the user's settings.
func (r *Repo) Git(args ...string) string {
	r.t.Helper()
	return Run(r.t, r.Dir, "", args...)
}

// Run runs git in a bare repository, and returns its output.
func Run(t testing.TB, dir, stdin string, args ...string) string {
	t.Helper()
	var stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), "git", args...)
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "GIT_DIR=" + dir, "GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=" + os.DevNull}
	cmd.Stdin, cmd.Stderr = strings.NewReader(stdin), &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("git %s: %v: %s", strings.Join(args, " "), err, &stderr)
	}
	return strings.TrimSpace(string(out))
}

// Commit gives main exactly these files, and returns the new commit's id.
func (r *Repo) Commit(files Files) string {
	r.t.Helper()
	return r.CommitTo("main", files, strings.Fields(r.Git("for-each-ref", "--format=%(objectname)", "refs/heads/main"))...)
}

// CommitTo makes a branch a new commit with those parents, whatever it was before. It needs no checkout, so any name will do.
func (r *Repo) CommitTo(branch string, files Files, parents ...string) string {
	r.t.Helper()
	var script strings.Builder
	fmt.Fprintf(&script, "reset refs/heads/%[1]s\ncommit refs/heads/%[1]s\ncommitter Test <test@example.org> %d +0000\ndata 4\nedit\n", branch, r.Now.Unix())
	for i, parent := range parents {
		fmt.Fprintf(&script, "%s %s\n", []string{"from", "merge"}[min(i, 1)], parent)
	}
	script.WriteString("deleteall\n")
	for _, path := range slices.Sorted(maps.Keys(files)) {
		quoted := `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace(path) + `"`
		mode, text := "100644", files[path]
		if commit, ok := strings.CutPrefix(text, Submodule); ok {
			fmt.Fprintf(&script, "M 160000 %s %s\n", commit, quoted)
			continue
		}
		if target, ok := strings.CutPrefix(text, Link); ok {
			mode, text = "120000", target
		}
		fmt.Fprintf(&script, "M %s inline %s\ndata %d\n%s\n", mode, quoted, len(text), text)
	}
	Run(r.t, r.Dir, script.String(), "fast-import", "--quiet", "--force")
	r.Now = r.Now.Add(24 * time.Hour)
	return r.Git("rev-parse", branch)
}

// Server serves a repository with git http-backend.
type Server struct {
	// URL is the repository's address.
	URL string

	mu        sync.Mutex // guards what follows
	intercept func(http.ResponseWriter, *http.Request) bool
	requests  []string
}

// Serve starts a server that lasts until the test ends.
func (r *Repo) Serve() *Server {
	r.t.Helper()
	backend := &cgi.Handler{
		Path: filepath.Join(r.Git("--exec-path"), "git-http-backend"), Stderr: io.Discard,
		Env: []string{"GIT_PROJECT_ROOT=" + filepath.Dir(r.Dir), "GIT_HTTP_EXPORT_ALL=1", "GIT_CONFIG_NOSYSTEM=1"},
	}
	s := &Server{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		s.mu.Lock()
		intercept := s.intercept
		s.requests = append(s.requests, request.Method+" "+request.URL.RequestURI())
		s.mu.Unlock()
		if intercept == nil || !intercept(w, request) {
			backend.ServeHTTP(w, request)
		}
	}))
	r.t.Cleanup(server.Close)
	s.URL = server.URL + "/" + filepath.Base(r.Dir)
	return s
}

// Intercept has each later request go to a function first, which reports whether it has answered. It may be nil.
func (s *Server) Intercept(intercept func(http.ResponseWriter, *http.Request) bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.intercept = intercept
}

// Require makes the server ask for a password.
func (s *Server) Require(user, password string) {
	s.Intercept(func(w http.ResponseWriter, request *http.Request) bool {
		if u, p, _ := request.BasicAuth(); u == user && p == password {
			return false
		}
		w.Header().Set("WWW-Authenticate", `Basic realm="git"`)
		w.WriteHeader(http.StatusUnauthorized)
		return true
	})
}

// Requests returns those since it was last asked.
func (s *Server) Requests() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	requests := s.requests
	s.requests = nil
	return requests
}
