package command

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"
)

const (
	retireGrace = 500 * time.Millisecond
	// pipeGrace bounds the wait for pipes that an ended process's children hold.
	pipeGrace = 200 * time.Millisecond
)

// process is one run of the program, in a process group of its own.
type process struct {
	cmd    *exec.Cmd
	stdin  *os.File
	unread *os.File // the program's end of stdin, kept to see what it has read
	stdout *os.File
	lines  *bufio.Reader
	stderr *tail
	exited chan struct{}
	kill   func() // ends the whole group; safe to repeat
	primed bool   // the next request's first byte is already written
}

func start(settings Settings) (*process, error) {
	group, kill, err := startGroup()
	if err != nil {
		return nil, err
	}
	p := &process{stderr: &tail{copyTo: settings.Stderr}, exited: make(chan struct{}), kill: kill}
	if err := p.run(settings, group); err != nil {
		kill()
		p.closePipes()
		return nil, err
	}
	go func() {
		_ = p.cmd.Wait() // ProcessState has the outcome
		kill()
		close(p.exited)
		time.AfterFunc(pipeGrace, p.interrupt)
	}()
	return p, nil
}

func (p *process) run(settings Settings, group int) (err error) {
	if p.unread, p.stdin, err = os.Pipe(); err != nil {
		return err
	}
	var childOut *os.File
	if p.stdout, childOut, err = os.Pipe(); err != nil {
		return err
	}
	defer func() { _ = childOut.Close() }()
	p.lines = bufio.NewReaderSize(p.stdout, 64<<10)
	p.cmd = exec.Command(settings.Command[0], settings.Command[1:]...) //nolint:noctx // it outlives the call that starts it
	p.cmd.Dir = settings.Dir
	p.cmd.Env = slices.DeleteFunc(p.cmd.Environ(), func(v string) bool { return strings.HasPrefix(v, "NEO4J_PASSWORD=") })
	// Python holds back what it prints to a pipe, so an answer would never arrive.
	p.cmd.Env = append(p.cmd.Env, "PYTHONUNBUFFERED=1")
	p.cmd.Stdin, p.cmd.Stdout, p.cmd.Stderr = p.unread, childOut, p.stderr
	p.cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: group}
	p.cmd.WaitDelay = pipeGrace
	return p.cmd.Start()
}

// startGroup starts a shell that leads a new process group and kills it when
// our end of a pipe closes, as it does even if we get SIGKILL. Linux's
// parent-death signal would miss the program's own children.
func startGroup() (id int, kill func(), err error) {
	leader := exec.Command("/bin/sh", "-c", "read line; kill -s KILL 0") //nolint:noctx // it outlives the call that starts it
	leader.Env = []string{}
	leader.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if _, err = leader.StdinPipe(); err == nil {
		err = leader.Start()
	}
	if err != nil {
		return 0, nil, fmt.Errorf("start a process group: %w", err)
	}
	id = leader.Process.Pid
	return id, sync.OnceFunc(func() {
		// The leader is not reaped yet, so the id cannot be another group's.
		_ = syscall.Kill(-id, syscall.SIGKILL)
		_ = leader.Wait()
	}), nil
}

// interrupt fails the read in progress, and all later ones.
func (p *process) interrupt() { _ = p.stdout.SetReadDeadline(time.Now()) }

func (p *process) hasExited() bool {
	select {
	case <-p.exited:
		return true
	default:
		return false
	}
}

func (p *process) awaitExit(limit time.Duration) {
	select {
	case <-p.exited:
	case <-time.After(limit):
	}
}

func (p *process) retire() {
	// A primed program would read half a request.
	if !p.primed {
		_ = p.stdin.Close()
		p.awaitExit(retireGrace)
	}
	p.stop()
}

func (p *process) stop() {
	p.kill()
	_ = p.cmd.Process.Kill() // in case it left the group
	<-p.exited
	p.closePipes()
}

func (p *process) closePipes() {
	for _, pipe := range []*os.File{p.stdin, p.unread, p.stdout} {
		_ = pipe.Close()
	}
}
