package localdb

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
)

var errExited = errors.New("the server exited")

// startAnew gathers what a server needs, and starts one.
func (s Server) startAnew(ctx context.Context, h home) error {
	heap := cmp.Or(s.Heap, "1g")
	if !regexp.MustCompile(`^[1-9][0-9]*[mMgG]$`).MatchString(heap) {
		return fmt.Errorf("heap size %q: write it like 512m or 2g", heap)
	}
	release, err := findRelease(s.Version)
	if err != nil {
		return err
	}
	java, err := findJava(ctx, javaCandidates(), release)
	if err != nil {
		return err
	}
	lib, err := release.jars.Fetch(ctx, s.notify)
	if err != nil {
		return err
	}
	classPath := []string{filepath.Join(lib, "*")}
	if s.APOC {
		if plugins, err := s.addAPOC(ctx, release); err != nil {
			return err
		} else if plugins != "" {
			classPath = append(classPath, filepath.Join(plugins, "*"))
		}
	}
	if err := h.layOut(); err != nil {
		return err
	}
	if !s.NoAuth {
		if err := h.ensurePassword(); err != nil {
			return err
		}
	}

	archive := classArchive{java, lib}
	command := []string{java.path, "-Xmx" + heap}
	// An idle server gives back the memory that a large document took.
	command = append(command, "-XX:G1PeriodicGCInterval=60000")
	if s.ForTests || testing.Testing() {
		// Tests do too little work to repay the optimising compiler. Without that compiler, Java shrinks its cache of
		// compiled code to 48 MB, which Neo4j overflows.
		command = append(command, "-XX:TieredStopAtLevel=1", "-XX:ReservedCodeCacheSize=240m", "-XX:+UseSerialGC")
	}
	command = slices.Concat(command, archive.flags(h), arguments(h, release, strings.Join(classPath, string(filepath.ListSeparator))))
	s.notify("starting the local Neo4j")
	if err := s.launch(ctx, h, release, command); err != nil {
		return err
	}
	_ = archive.prepare(h) // the next start tries again
	return nil
}

func arguments(h home, release release, classPath string) []string {
	// A server that has run out of memory answers nothing; one that has exited is started again.
	args := []string{"-XX:+ExitOnOutOfMemoryError", "-Dfile.encoding=UTF-8"}
	for _, pkg := range []string{"java.nio", "java.io", "sun.nio.ch", "java.util.concurrent"} {
		args = append(args, "--add-opens=java.base/"+pkg+"=ALL-UNNAMED")
	}
	return append(args, "-cp", classPath, release.mainClass, "--home-dir="+string(h), "--config-dir="+h.path("conf"), "--console-mode")
}

// launch tries again when the port, free at the time of choosing, is taken in the seconds before the server binds it.
func (s Server) launch(ctx context.Context, h home, release release, command []string) error {
	const attempts = 3
	for attempt := 1; ; attempt++ {
		port, err := s.choosePort(ctx, readNumber(h.portFile()))
		if err != nil {
			return err
		}
		err = errors.Join(
			os.RemoveAll(h.readyFile()),
			os.WriteFile(h.portFile(), []byte(strconv.Itoa(port)+"\n"), 0o600),
			s.writeSettings(h, release, port),
		)
		if err != nil {
			return err
		}
		if err := h.spawn(command); err != nil {
			return err
		}
		if err := h.awaitReady(ctx); !errors.Is(err, errExited) {
			return err
		}
		log, _ := os.ReadFile(h.logFile())
		if attempt == attempts || !strings.Contains(string(log), "already in use") {
			return fmt.Errorf("%w: %s (see %s)", errExited, cause(string(log)), h.logFile())
		}
	}
}

// serving reports that the server finished starting and has not begun to shut down.
func (h home) serving(ctx context.Context) bool {
	return exists(h.readyFile()) && accepts(ctx, readNumber(h.portFile()))
}

// awaitReady returns errExited if no server is running, or when it ends.
func (h home) awaitReady(ctx context.Context) error {
	err := poll(ctx, startLimit, func() (bool, error) {
		if running, err := h.running(); !running {
			return false, cmp.Or(err, errExited)
		}
		// An open port proves nothing alone: it may be somebody else's.
		if log, _ := os.ReadFile(h.logFile()); strings.Contains(string(log), " Started.\n") {
			if err := errors.Join(os.RemoveAll(h.unusedFile()), os.WriteFile(h.readyFile(), nil, 0o600)); err != nil {
				return false, err
			}
		}
		return h.serving(ctx), nil
	})
	if errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil {
		_, err := h.signal(ctx, syscall.SIGKILL)
		return errors.Join(fmt.Errorf("no answer after %v, so it was stopped (see %s)", startLimit, h.logFile()), err)
	}
	return err
}

// cause picks the line of a Java log that says most: the innermost exception, or else the last message.
func cause(log string) string {
	innermost, last := "", "it logged nothing"
	for line := range strings.Lines(log) {
		if rest, ok := strings.CutPrefix(line, "Caused by: "); ok {
			innermost = rest
		} else if line[0] > ' ' && !strings.Contains(line, " INFO ") {
			last = line
		}
	}
	return strings.TrimSpace(cmp.Or(innermost, last))
}
