package localdb

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"strconv"
	"syscall"
)

// launcher becomes the server, with the locked pid file as descriptor 3. It records the pid itself, so no moment
// exists at which killing the caller leaves a server that cannot be found.
//
// Its background loop ends a server whose home was deleted or moved, which could otherwise never be stopped. That
// must be a kill: an orderly shutdown would write into whatever new home has taken the path.
const launcher = `echo $$ >&3
while sleep 2 && kill -0 $$; do
	{ read -r pid <"$0" && [ "$pid" = $$ ]; } || kill -KILL 0
done 3>&- >/dev/null 2>&1 &
exec "$@"`

// spawn runs command in a session of its own, out of reach of Ctrl-C and of the terminal closing.
func (h home) spawn(command []string) error {
	pid, err := os.OpenFile(h.pidFile(), os.O_CREATE|os.O_WRONLY|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	defer pid.Close()
	// Only the momentary probes of running can be in the way.
	if err := syscall.Flock(int(pid.Fd()), syscall.LOCK_EX); err != nil {
		return fmt.Errorf("lock %s: %w", pid.Name(), err)
	}
	log, err := os.OpenFile(h.logFile(), os.O_CREATE|os.O_WRONLY|os.O_TRUNC|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer log.Close()

	cmd := script(launcher, pid, append([]string{h.pidFile()}, command...)...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = string(h), log, log
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	return detach(cmd)
}

// script describes a shell that holds the locked file as descriptor 3, and nothing else of ours. Its arguments
// begin with $0.
func script(text string, locked *os.File, args ...string) *exec.Cmd {
	cmd := exec.Command("/bin/sh", append([]string{"-c", text}, args...)...) //nolint:noctx // outlives every context
	cmd.Env = javaEnv()
	// A nil entry closes that descriptor. Otherwise the shell would keep what we inherited, such as the lock of
	// `flock FILE graph-sync refresh`.
	cmd.ExtraFiles = make([]*os.File, highestDescriptor()-2)
	cmd.ExtraFiles[0] = locked
	return cmd
}

func detach(cmd *exec.Cmd) error {
	if err := cmd.Start(); err != nil {
		return err
	}
	go cmd.Wait() //nolint:errcheck // only reaps the process
	return nil
}

func highestDescriptor() int {
	highest := 3
	open, _ := os.ReadDir("/dev/fd")
	for _, entry := range open {
		n, _ := strconv.Atoi(entry.Name())
		highest = max(highest, n)
	}
	return highest
}

func (h home) running() (bool, error) {
	pid, err := os.Open(h.pidFile())
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	defer pid.Close()
	err = syscall.Flock(int(pid.Fd()), syscall.LOCK_SH|syscall.LOCK_NB)
	if errors.Is(err, syscall.EWOULDBLOCK) {
		return true, nil
	}
	return false, err
}

// signal sends sig to a running server and waits for it to end.
func (h home) signal(ctx context.Context, sig syscall.Signal) (wasRunning bool, err error) {
	if err := os.RemoveAll(h.readyFile()); err != nil {
		return false, err
	}
	err = poll(ctx, stopLimit, func() (bool, error) {
		running, err := h.running()
		if !running {
			return true, err
		}
		// A server spawned an instant ago has not written its pid yet.
		if pid := readNumber(h.pidFile()); pid > 1 && !wasRunning {
			wasRunning = true
			if err := syscall.Kill(-pid, sig); err != nil && !errors.Is(err, syscall.ESRCH) {
				return false, fmt.Errorf("signal process %d: %w", pid, err)
			}
		}
		return false, nil
	})
	return wasRunning, err
}
