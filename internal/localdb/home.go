package localdb

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

const pollEvery = 25 * time.Millisecond

// home is the absolute path of a server's folder.
type home string

func openHome(dir string) (home, error) {
	if dir == "" {
		return "", errors.New("the local Neo4j has no home folder")
	}
	abs, err := filepath.Abs(dir)
	return home(abs), err
}

func (h home) path(name string) string { return filepath.Join(string(h), filepath.FromSlash(name)) }

func (h home) controlLock() string  { return h.path("control.lock") } // held while starting or stopping
func (h home) pidFile() string      { return h.path("pid") }          // locked by the server itself
func (h home) portFile() string     { return h.path("port") }
func (h home) readyFile() string    { return h.path("ready") }       // present once this run has finished starting
func (h home) unusedFile() string   { return h.path("data/unused") } // present until the first start finishes
func (h home) passwordFile() string { return h.path("password") }
func (h home) classList() string    { return h.path("classes.txt") }
func (h home) logFile() string      { return h.path("logs/console.log") }

// layOut makes the server's folders. Neo4j cannot recover from being killed while it first creates its stores, so
// those are discarded, but only if no client can ever have written to them.
func (h home) layOut() error {
	log, _ := os.ReadFile(h.logFile())
	if exists(h.unusedFile()) {
		discard := h.unusedFile()
		if len(log) > 0 && !strings.Contains(string(log), "Bolt enabled") {
			discard = h.path("data")
		}
		if err := os.RemoveAll(discard); err != nil {
			return err
		}
	}
	for _, dir := range []string{"conf", "logs", "data/dbms"} {
		if err := os.MkdirAll(h.path(dir), 0o700); err != nil {
			return err
		}
	}
	if exists(h.path("data/databases")) {
		return nil
	}
	return os.WriteFile(h.unusedFile(), nil, 0o600)
}

// erase renames the data first, so that a crash never leaves Neo4j half a database.
func (h home) erase() error {
	discarded := h.path("discarded")
	if err := os.RemoveAll(discarded); err != nil {
		return err
	}
	if err := os.Rename(h.path("data"), discarded); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return errors.Join(os.RemoveAll(discarded), os.RemoveAll(h.path("logs")))
}

func (h home) info() (Info, error) {
	info := Info{Username: username, PasswordFile: h.passwordFile(), LogFile: h.logFile()}
	var err error
	if info.Running, err = h.running(); err != nil {
		return Info{}, fmt.Errorf("look for the local Neo4j: %w", err)
	}
	if info.Running {
		info.PID = readNumber(h.pidFile())
	}
	if port := readNumber(h.portFile()); port != 0 {
		info.URI = "bolt://" + address(port)
	}
	if info.Password, err = h.password(); err != nil {
		return Info{}, err
	}
	return info, nil
}

// readNumber gives 0 for a file that is missing or damaged: each start writes these files anew.
func readNumber(file string) int {
	text, _ := os.ReadFile(file)
	n, _ := strconv.ParseUint(strings.TrimSpace(string(text)), 10, 31)
	return int(n)
}

func exists(file string) bool {
	_, err := os.Stat(file)
	return !errors.Is(err, fs.ErrNotExist)
}

// lock takes an exclusive lock on file, calling waiting first if somebody else has it.
func lock(ctx context.Context, file string, waiting func()) (unlock func(), err error) {
	l := flock.New(file)
	held, err := l.TryLock()
	if err == nil && !held {
		waiting()
		_, err = l.TryLockContext(ctx, pollEvery)
	}
	if err != nil {
		return nil, fmt.Errorf("lock %s: %w", file, err)
	}
	return func() { _ = l.Unlock() }, nil
}

// poll asks done until it says yes or fails, for at most limit.
func poll(ctx context.Context, limit time.Duration, done func() (bool, error)) error {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	for {
		if ok, err := done(); ok || err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pollEvery):
		}
	}
}
