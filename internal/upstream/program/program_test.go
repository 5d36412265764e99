package program

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

// holder is a script that stays for long, and whose child holds the named pipe $0 open.
const holder = `sleep 300 >"$0" & wait`

// TestMain lets the test binary be a graph-sync that is killed while its program runs.
func TestMain(m *testing.M) {
	if pipe := os.Getenv("HOLD_PIPE"); pipe != "" {
		// The program waits for its output to be read, by when Run has made it end with us.
		_ = shell(`head -c 1000000 /dev/zero; `+holder, pipe).Run(context.Background(), nil)
		return
	}
	os.Exit(m.Run())
}

func shell(script string, args ...string) Command {
	return Command{Name: "sh", Args: append([]string{"-c", script}, args...), Env: os.Environ()}
}

func output(t *testing.T, c Command) (out string, err error) {
	err = c.Run(t.Context(), func(from io.Reader) error {
		data, err := io.ReadAll(from)
		out = string(data)
		return err
	})
	return out, err
}

// newPipe returns a named pipe, and channels that close when something has opened it and when nothing holds it any more.
func newPipe(t *testing.T) (path string, opened, released chan struct{}) {
	path, opened, released = filepath.Join(t.TempDir(), "pipe"), make(chan struct{}), make(chan struct{})
	if err := syscall.Mkfifo(path, 0o600); err != nil {
		t.Fatal(err)
	}
	go func() {
		if file, err := os.Open(path); err == nil {
			close(opened)
			_, _ = io.Copy(io.Discard, file)
			_ = file.Close()
			close(released)
		}
	}()
	return path, opened, released
}

func await(t *testing.T, event chan struct{}, otherwise string) {
	t.Helper()
	select {
	case <-event:
	case <-time.After(time.Minute):
		t.Fatal(otherwise)
	}
}

func TestADeadlineEndsTheProgramAndItsChildren(t *testing.T) {
	for name, limits := range map[string][2]time.Duration{"raise max_time": {time.Second, 0}, "no answer": {0, time.Second}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			pipe, _, released := newPipe(t)
			c := shell(holder, pipe)
			c.Limit, c.Silence = limits[0], limits[1]
			if err := c.Run(t.Context(), nil); !errors.Is(err, ErrDeadline) || !strings.Contains(err.Error(), name) {
				t.Errorf("got %v", err)
			}
			await(t, released, "the child still runs")
		})
	}
}

func TestAProgramEndsWithUs(t *testing.T) {
	pipe, opened, released := newPipe(t)
	us := exec.Command(os.Args[0])
	us.Env = append(os.Environ(), "HOLD_PIPE="+pipe)
	if err := us.Start(); err != nil {
		t.Fatal(err)
	}
	await(t, opened, "the program did not start")
	_ = us.Process.Kill()
	_ = us.Wait()
	await(t, released, "the child still runs")
}

func TestAProgramLeadsASessionAndSoHasNoTerminal(t *testing.T) {
	c := shell(`echo $$; echo "$NEO4J_PASSWORD"; exec sleep 300`)
	c.Env = append(c.Env, "NEO4J_PASSWORD=secret")
	enough := errors.New("enough")
	err := c.Run(t.Context(), func(from io.Reader) error {
		lines := bufio.NewReader(from)
		first, _ := lines.ReadString('\n')
		pid, _ := strconv.Atoi(strings.TrimSpace(first))
		if session, err := unix.Getsid(pid); err != nil || session != pid {
			t.Errorf("process %d is in the session %d: %v", pid, session, err)
		}
		if password, _ := lines.ReadString('\n'); password != "\n" {
			t.Errorf("it was given Neo4j's password %q", password)
		}
		return enough
	})
	if !errors.Is(err, enough) {
		t.Errorf("a reader that stops early gets %v", err)
	}
}

func TestAFailureComesWithItsOutputAndMessages(t *testing.T) {
	var messages []string
	c := shell(`cat; printf '10%%\r20%%\nlast' >&2; exit 6`)
	c.Stdin, c.Message = "input", func(line string) { messages = append(messages, line) }
	if out, err := output(t, c); out != "input" || ExitCode(err) != 6 || !slices.Equal(messages, []string{"10%", "20%", "last"}) {
		t.Errorf("got %q, %v and %q", out, err, messages)
	}
}

func TestAMissingProgramIsNamedWithHowToInstallIt(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	if _, err := output(t, Command{Name: "rclone"}); err == nil || !strings.Contains(err.Error(), "apt install rclone") {
		t.Errorf("got %v", err)
	}
}

func TestQuotableDropsSecrets(t *testing.T) {
	got := Quotable(`Get "https://ada:p@ss@example.org/a?tempauth=abc": bad key hunter2`, []string{"", "hunter2"})
	if want := `Get "https://example.org/a": bad key ***`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
