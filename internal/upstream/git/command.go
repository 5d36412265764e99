package git

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"graphsync/internal/upstream/program"
)

// remoteName is not origin, for which a user's global settings may have values.
const remoteName = "graph-sync"

// The server must begin to answer within the first of these. After that, the second bounds each pause.
const answerTime, pauseTime = 30 * time.Second, 2 * time.Minute

// setting is one of git's.
type setting struct{ key, value string }

// local returns a command that reads or makes the clone. It has none of the user's settings, which could
// change what git prints. It knows no remote either, so git cannot fetch missing blobs one at a time.
func (r *Repository) local(args ...string) program.Command {
	env := append(inherited("GIT_EXEC_PATH="), "GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_DIR="+r.clone, "LC_ALL=C")
	return program.Command{Name: "git", Args: args, Env: env, Limit: r.MaxTime}
}

// remote returns a command that talks to the server, with the user's settings for doing so.
func (r *Repository) remote(args []string, settings ...setting) program.Command {
	env := append(inherited("GIT_EXEC_PATH=", "GIT_CONFIG_", "GIT_SSH", "GIT_SSL_", "GIT_PROXY_", "GIT_HTTP_", "GIT_ALLOW_PROTOCOL="),
		"GIT_DIR="+r.clone, "LC_ALL=C", "GIT_TERMINAL_PROMPT=0", "GIT_ASKPASS=", "SSH_ASKPASS_REQUIRE=never", "GCM_INTERACTIVE=never")
	// Otherwise a fetch from a shallow repository starts another for the commit that it lacks, and so on without end.
	env = append(env, "GIT_NO_LAZY_FETCH=1")
	const remote = "remote." + remoteName
	settings = append(settings, []setting{
		{remote + ".url", r.Address.remote}, {"remote.lfsdefault", remoteName}, {"lfs.storage", r.Scratch},
		{"core.hooksPath", os.DevNull}, {"maintenance.auto", "false"}, {"gc.auto", "0"}, {"fetch.writeCommitGraph", "false"},
		{"fetch.unpackLimit", "1"}, {"credential.interactive", "false"},
	}...)
	if !r.unfiltered {
		settings = append(settings, setting{remote + ".promisor", "true"}, setting{remote + ".partialCloneFilter", "blob:none"})
	}
	if r.Address.location.Scheme == "file" {
		settings = append(settings, setting{remote + ".uploadPack", "git -c uploadpack.allowFilter=true upload-pack"})
	}
	if login := r.Address.login; login != nil {
		scope := "credential." + r.Address.location.Scheme + "://" + r.Address.location.Host
		password, _ := login.Password()
		if r.Address.secret() != "" { // the empty value turns the user's helpers off, so that none stores the secret
			settings = append(settings, setting{scope + ".helper", ""})
		}
		// The shell's printf is built in, so the password is on no command line.
		const helper = `!f() { test "$1" != get || printf 'password=%s\n' "$GRAPH_SYNC_GIT_PASSWORD"; }; f`
		settings = append(settings, setting{scope + ".username", login.Username()}, setting{scope + ".helper", helper})
		env = append(env, "GRAPH_SYNC_GIT_PASSWORD="+password)
	}
	count, _ := strconv.Atoi(os.Getenv("GIT_CONFIG_COUNT")) // ours follow the user's, if there are any
	for _, s := range settings {
		env = append(env, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", count, s.key), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", count, s.value))
		count++
	}
	return program.Command{Name: "git", Args: args, Env: append(env, fmt.Sprint("GIT_CONFIG_COUNT=", count)), Limit: r.MaxTime, Silence: pauseTime}
}

// inherited returns our environment, with only those of git's variables that start with one of the prefixes.
// In a hook the others name the user's repository, and git would write there.
func inherited(prefixes ...string) []string {
	return slices.DeleteFunc(os.Environ(), func(variable string) bool {
		return strings.HasPrefix(variable, "GIT_") && !slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(variable, prefix) })
	})
}

// run returns an error that quotes git, and adds the remedy.
func (r *Repository) run(ctx context.Context, c program.Command, read func(io.Reader) error) error {
	const quoted = 4
	var messages []string
	c.Message = func(line string) {
		if !isChatter(line) {
			messages = append(messages[max(0, len(messages)-quoted+1):], strings.TrimSuffix(strings.TrimPrefix(line, "fatal: "), "."))
		}
	}
	err := c.Run(ctx, read)
	switch {
	case errors.Is(err, program.ErrDeadline):
		return fmt.Errorf("git %s: %w", c.Args[0], err)
	case program.ExitCode(err) == 0:
		return err
	case len(messages) == 0:
		messages = []string{err.Error()}
	}
	said := strings.Join(messages, "; ")
	password, _ := r.Address.login.Password()
	return fmt.Errorf("git %s: %s: %s", c.Args[0], program.Quotable(said, []string{password, r.Address.secret()}), remedy(said))
}

func (r *Repository) output(ctx context.Context, c program.Command) (string, error) {
	var out strings.Builder
	err := r.run(ctx, c, func(from io.Reader) error {
		_, err := io.Copy(&out, from)
		return err
	})
	return out.String(), err
}

// isChatter matches progress, and the advice that git adds to every failed connection.
func isChatter(line string) bool {
	return containsAny(line, "objects: ", "deltas: ", "remote: Total ", "Could not read from remote", "Please make sure you have", "and the repository exists")
}

func remedy(message string) string {
	switch {
	case containsAny(message, "Host key verification failed"):
		return "connect once with ssh as this user, to check and accept the host's key"
	case containsAny(message, "Permission denied (", "passphrase"):
		return "give ssh a key that the server accepts, in an agent if it has a passphrase"
	case containsAny(message, "could not read Username", "could not read Password", "unable to get password", "Authentication failed", "error: 401", "error: 403"):
		return "give git a credential helper with a valid token, or put one in the address as https://USER:TOKEN@HOST/PATH; GIT_ASKPASS is not run, since it may prompt"
	case containsAny(message, "does not appear to be a git repository"):
		return "check the path, or start a server's address with https://"
	}
	return "check the address and the server, as with git ls-remote"
}

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}
