// Package localdb runs a real Neo4j Community server on loopback, with no set-up.
//
// Everything about one server lives in its home folder. The server process holds a lock on the pid file there for
// as long as it lives, so "is it running?" is a question for the kernel, and a stale or reused pid misleads nobody.
package localdb

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"
)

const (
	username = "neo4j"

	// Recovery after a crash replays the transaction log, which can take minutes on a large graph.
	startLimit = 10 * time.Minute
	// A server killed after this long recovers from its transaction log at the next start.
	stopLimit = time.Minute
)

// Server describes a local server. Only Home is required. The other fields take effect when the server starts.
type Server struct {
	// Home holds the data, settings, password and logs.
	Home string
	// Heap is the largest Java heap, such as "2g". The default is "1g".
	Heap string
	// Notify, if not nil, is told of slow steps before they begin.
	Notify func(message string)

	// Version is DefaultVersion when empty, or LatestVersion.
	Version string
	// Settings add to or replace lines of neo4j.conf.
	Settings map[string]string
	// APOC adds that plugin. It suits only DefaultVersion.
	APOC bool
	// NoAuth lets any local user connect without a password.
	NoAuth bool
	// AnyPort leaves Neo4j's usual port to others. It is implied in tests.
	AnyPort bool
	// ForTests spends less processor time on small graphs, and is slower on large ones. It is implied in tests.
	ForTests bool
	// Fresh discards the data of earlier runs whenever the server starts.
	Fresh bool
}

// Info says how to reach a server. For a stopped one, it describes the last run, if there was one.
type Info struct {
	Running bool
	// Started reports that this call started the server.
	Started bool

	URI, Username, Password string
	PasswordFile, LogFile   string
	PID                     int
}

// Start returns once the server accepts connections, and starts it if need be. The server outlives this process,
// and goes on starting if ctx ends first.
func (s Server) Start(ctx context.Context) (Info, error) {
	h, err := openHome(s.Home)
	if err != nil {
		return Info{}, err
	}
	if info, err := h.info(); err == nil && info.Running && h.serving(ctx) {
		return info, nil
	}
	started, err := s.start(ctx, h)
	if err != nil {
		return Info{}, fmt.Errorf("start the local Neo4j: %w", err)
	}
	info, err := h.info()
	info.Started = started
	return info, err
}

func (s Server) start(ctx context.Context, h home) (started bool, err error) {
	if err := os.MkdirAll(string(h), 0o700); err != nil {
		return false, err
	}
	unlock, err := lock(ctx, h.controlLock(), func() { s.notify("waiting for another command that is starting or stopping the local Neo4j") })
	if err != nil {
		return false, err
	}
	defer unlock()

	// An interrupted command may have left a server half way up, and a signal one half way down.
	if err := h.awaitReady(ctx); !errors.Is(err, errExited) {
		return false, err
	}
	if s.Fresh {
		if err := h.erase(); err != nil {
			return false, err
		}
	}
	return true, s.startAnew(ctx, h)
}

// Stop shuts the server down and waits for it to end. The data stays.
func (s Server) Stop(ctx context.Context) (wasRunning bool, err error) {
	return s.end(ctx, syscall.SIGTERM)
}

// Kill ends the server as a crash would. It recovers at the next start.
func (s Server) Kill(ctx context.Context) (wasRunning bool, err error) {
	return s.end(ctx, syscall.SIGKILL)
}

func (s Server) end(ctx context.Context, signal syscall.Signal) (wasRunning bool, err error) {
	h, err := openHome(s.Home)
	if err != nil {
		return false, err
	}
	if _, err := os.Stat(string(h)); errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	unlock, err := lock(ctx, h.controlLock(), func() {})
	if err != nil {
		return false, fmt.Errorf("stop the local Neo4j: %w", err)
	}
	defer unlock()

	wasRunning, err = h.signal(ctx, signal)
	if errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil {
		s.notify("the local Neo4j did not stop when asked; killing it")
		_, err = h.signal(ctx, syscall.SIGKILL)
	}
	if err != nil {
		return wasRunning, fmt.Errorf("stop the local Neo4j: %w", err)
	}
	return wasRunning, nil
}

// Erase stops the server, and removes its data and its logs. The next start makes an empty database with the same password.
func (s Server) Erase(ctx context.Context) error {
	h, err := openHome(s.Home)
	if err != nil {
		return err
	}
	unlock, err := lock(ctx, h.controlLock(), func() {})
	if err != nil {
		return fmt.Errorf("erase the local Neo4j: %w", err)
	}
	defer unlock()
	// Nothing that a clean shutdown would save is wanted.
	if _, err = h.signal(ctx, syscall.SIGKILL); err == nil {
		err = h.erase()
	}
	if err != nil {
		return fmt.Errorf("erase the local Neo4j: %w", err)
	}
	return nil
}

// Status changes nothing. A server that is still starting counts as running.
func (s Server) Status() (Info, error) {
	h, err := openHome(s.Home)
	if err != nil {
		return Info{}, err
	}
	return h.info()
}

func (s Server) notify(message string) {
	if s.Notify != nil {
		s.Notify(message)
	}
}

// CacheDir is the folder, in the user's cache, for what all state folders share.
func CacheDir() (string, error) {
	dir, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("find the cache folder: %w", err)
	}
	return filepath.Join(dir, "graph-sync"), nil
}
