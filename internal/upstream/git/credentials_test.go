package git

import (
	"fmt"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"graphsync/internal/expect"
	"graphsync/internal/upstream/git/gittest"
	"graphsync/internal/upstream/rclone/rclonetest"
)

func writeScript(t *testing.T, dir, name, text string) string {
	path := filepath.Join(dir, name)
	expect.NoError(t, os.WriteFile(path, []byte("#!/bin/sh\n"+text+"\n"), 0o700))
	return path
}

func TestATokenInTheAddressGoesOnlyToTheServer(t *testing.T) {
	const token = "tok3n$(id)'\"-of-the-test"
	repo, dir := gittest.New(t), t.TempDir()
	server := repo.Serve()
	repo.Commit(gittest.Files{"a.md": "a"})
	// Git's own trace has the command line of every program that it starts.
	program, err := exec.LookPath("git")
	expect.NoError(t, err)
	writeScript(t, dir, "git", fmt.Sprintf(`GIT_TRACE=%s/trace exec %s "$@"`, dir, program))
	t.Setenv("PATH", dir+":"+os.Getenv("PATH"))
	useSettings(t, "[credential]\nhelper = store --file "+dir+"/stored\n")
	with := func(login string) string { return strings.Replace(server.URL, "://", "://"+login+"@", 1) }

	h := newHost(t, with("ada:"+url.QueryEscape(token)))
	server.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
		_, password, _ := r.BasicAuth()
		w.Header().Set("WWW-Authenticate", `Basic realm="git"`)
		http.Error(w, "the token "+password+" has expired", http.StatusUnauthorized)
		return true
	})
	reason := h.requireUnknown("has expired", "valid token")
	server.Require("ada", token)
	expect.Same(t, "the texts", h.read(), gittest.Files{"a.md": "a"})
	everything := fmt.Sprint(reason, h.list(), filesUnder(t, h.Cache), filesUnder(t, dir))
	if strings.Contains(everything, "tok3n") || !strings.Contains(everything, "remote-http") {
		t.Errorf("the token is in a message, a file or a command line, or nothing was traced:\n%s", everything)
	}

	server.Require("a-token-in-place-of-the-name", "")
	h.use(with("a-token-in-place-of-the-name"))
	expect.Same(t, "the texts with a token as the user's name", h.read(), gittest.Files{"a.md": "a"})
	expect.Same(t, "what the user's helper stored", filesUnder(t, dir)[dir+"/stored"], "")

	useSettings(t, "[credential]\nhelper = \"!echo password=from-the-helper #\"\n")
	server.Require("ada", "from-the-helper")
	h.use(with("ada"))
	expect.Same(t, "the texts with a name in the address and a password from the user's helper", h.read(), gittest.Files{"a.md": "a"})
}

func TestNothingPrompts(t *testing.T) {
	dir := t.TempDir()
	prompt := writeScript(t, t.TempDir(), "prompt", "touch "+dir+"/prompted; echo yes")
	useSettings(t, "[core]\naskPass = "+prompt+"\n")
	for name, value := range map[string]string{
		"GIT_ASKPASS": prompt, "SSH_ASKPASS": prompt, "SSH_ASKPASS_REQUIRE": "force", "DISPLAY": ":0",
		"GIT_SSH_COMMAND": "ssh -F /dev/null -o UserKnownHostsFile=" + dir + "/known_hosts",
	} {
		t.Setenv(name, value)
	}
	server := gittest.New(t).Serve()
	server.Require("ada", "secret")
	newHost(t, server.URL).requireUnknown("credential helper")

	port := regexp.MustCompile(`port=(\d+)`).FindStringSubmatch(rclonetest.Serve(t, "sftp", t.TempDir()).Address)[1]
	newHost(t, "ssh://git@127.0.0.1:"+port+"/docs.git").requireUnknown("Host key verification failed", "connect once")
	expect.Same(t, "what prompts and ssh left", filesUnder(t, dir), map[string]string{})
}

func TestAStalledServerIsUnknown(t *testing.T) {
	t.Parallel()
	server, hungUp := gittest.New(t).Serve(), make(chan struct{})
	server.Intercept(func(_ http.ResponseWriter, r *http.Request) bool {
		<-r.Context().Done()
		close(hungUp)
		return true
	})
	h := newHost(t, server.URL)
	h.MaxTime = 3 * time.Second
	h.requireUnknown("stopped after 3s")
	<-hungUp // the connection is that of git's child
}

func TestAMissingGitIsNamed(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	newHost(t, "/docs.git").requireUnknown("apt install git")
}
