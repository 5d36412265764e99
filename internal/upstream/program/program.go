// Package program runs git and rclone, so that they cannot prompt and do not outlive their deadline or graph-sync.
package program

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// DefaultLimit is the default of the setting max_time.
const DefaultLimit = time.Hour

// ErrDeadline means that a program was ended because it took too long.
var ErrDeadline = errors.New("it was stopped")

// Command is one run of a program.
type Command struct {
	Name string
	Args []string
	// Env is the whole environment. Secrets belong here, since every user can read a command line.
	Env   []string
	Stdin string
	// Limit bounds the run, and is DefaultLimit if zero. Silence, if set, bounds the time between two outputs.
	Limit, Silence time.Duration
	// Message is called with each line of standard error.
	Message func(line string)
}

// Require returns an error that says how to install a program, if it is missing.
func Require(name string) error {
	if _, err := exec.LookPath(name); err != nil {
		return fmt.Errorf("%[1]s is not installed, or is not on the PATH: install it, as with apt install %[1]s or brew install %[1]s", name)
	}
	return nil
}

// Run passes the program's output to read, which may be nil. If read fails before the output ends, the program is ended.
// A program that fails by itself gives an *exec.ExitError.
func (c Command) Run(ctx context.Context, read func(io.Reader) error) error {
	if err := Require(c.Name); err != nil {
		return err
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	limit := cmp.Or(c.Limit, DefaultLimit)
	silence := cmp.Or(c.Silence, 2*limit)
	deadline := time.AfterFunc(limit, func() { stop(fmt.Errorf("%w after %v: check the server, or raise max_time", ErrDeadline, limit)) })
	defer deadline.Stop()
	stall := time.AfterFunc(silence, func() {
		stop(fmt.Errorf("%w after %v with no answer: check the server and the network", ErrDeadline, silence))
	})
	defer stall.Stop()
	heard := func() { stall.Reset(silence) }

	cmd := exec.CommandContext(ctx, c.Name, c.Args...)
	messages := &lineWriter{line: c.Message, heard: heard}
	cmd.Env = slices.DeleteFunc(slices.Clone(c.Env), func(v string) bool { return strings.HasPrefix(v, "NEO4J_PASSWORD=") })
	cmd.Stdin, cmd.Stderr = strings.NewReader(c.Stdin), messages
	// A session of its own has no terminal, which ssh would otherwise open to ask for a password.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.WaitDelay = 100 * time.Millisecond // a shared ssh connection stays, and keeps standard error open
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	cmd.Cancel = func() error { return errors.Join(syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL), stdout.Close()) }
	if err := cmd.Start(); err != nil {
		return cmp.Or(context.Cause(ctx), err)
	}
	if dismiss, err := killWithUs(cmd.Process.Pid); err != nil {
		stop(err)
	} else {
		defer dismiss()
	}

	output := &outputReader{Reader: stdout, heard: heard}
	var readErr error
	if read != nil {
		readErr = read(output)
	}
	if readErr != nil && !output.ended {
		stop(readErr)
	}
	_, _ = io.Copy(io.Discard, output) // Wait reports why the output ended
	if err = cmd.Wait(); errors.Is(err, exec.ErrWaitDelay) {
		err = nil
	}
	messages.flush()
	return cmp.Or(context.Cause(ctx), err, readErr)
}

// killWithUs starts a shell that kills a process group when our end of a pipe closes, as it does even if we get SIGKILL.
func killWithUs(group int) (dismiss func(), _ error) {
	shell := exec.Command("/bin/sh", "-c", `read line; kill -s KILL -- "-$0"`, strconv.Itoa(group)) //nolint:noctx // it must outlive us
	shell.Env, shell.SysProcAttr = []string{}, &syscall.SysProcAttr{Setpgid: true}
	_, err := shell.StdinPipe()
	if err = cmp.Or(err, shell.Start()); err != nil {
		return nil, fmt.Errorf("start a shell: %w", err)
	}
	return func() {
		_ = shell.Process.Kill()
		_ = shell.Wait() // it reports the kill
	}, nil
}

// ExitCode returns the status with which a program failed by itself, or 0 if err is of another kind.
func ExitCode(err error) int {
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exit.ExitCode()
	}
	return 0
}
