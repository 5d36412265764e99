// Package command runs extractors and enrichers that are programs: long-lived
// processes that read one JSON line and answer with one.
package command

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"graphsync/fact"
	"graphsync/internal/reply"
)

const (
	protocol       = "command/1"
	defaultTimeout = 2 * time.Minute
	// soloTime is how long the first process works alone. A few quick calls are over before more processes would have started.
	soloTime = 100 * time.Millisecond
)

var errClosed = errors.New("it was closed")

// Settings configures a Program.
type Settings struct {
	// Command is run without a shell, in Dir.
	Command []string
	Dir     string
	// Identity stands for the program's version, which it cannot report.
	Identity string
	// Timeout bounds one answer, start-up included; 0 is two minutes.
	Timeout time.Duration
	// Workers is the most processes; 0 is one.
	Workers int
	// Stderr, if set, receives what the processes write to theirs.
	Stderr io.Writer
}

// Program is a pool of processes, which grows only while all are busy. It is
// safe for concurrent use.
type Program struct {
	settings Settings
	slots    *semaphore.Weighted
	// open frees the slots of all processes but the first, after soloTime.
	open   func()
	large  chan struct{} // holds a place for each large answer in memory
	worked atomic.Bool   // some process has taken a request

	mu     sync.Mutex
	idle   []*process
	busy   map[*process]bool
	closed bool
}

// New starts nothing: the first call does.
func New(settings Settings) *Program {
	settings.Timeout = cmp.Or(settings.Timeout, defaultTimeout)
	if settings.Stderr != nil {
		settings.Stderr = &serialWriter{to: settings.Stderr}
	}
	settings.Workers = max(1, settings.Workers)
	slots, others := semaphore.NewWeighted(int64(settings.Workers)), int64(settings.Workers-1)
	slots.TryAcquire(others)
	return &Program{
		settings: settings, busy: map[*process]bool{}, slots: slots, large: make(chan struct{}, largeAnswers),
		open: sync.OnceFunc(func() { time.AfterFunc(soloTime, func() { slots.Release(others) }) }),
	}
}

// Fingerprint covers what can change the program's answers.
func (p *Program) Fingerprint() string {
	return fact.Fingerprint(append([]string{protocol, p.settings.Identity}, p.settings.Command...)...)
}

// Check says why the program could not be started. It starts nothing.
func (p *Program) Check() error {
	name := p.settings.Command[0]
	if strings.Contains(name, "/") && !filepath.IsAbs(name) {
		name = filepath.Join(p.settings.Dir, name)
	}
	_, err := exec.LookPath(name)
	return err
}

// Extract asks for the facts in a passage.
func (p *Program) Extract(ctx context.Context, passage fact.Input) (fact.Reply, error) {
	return p.call(ctx, passage.Text, passage, reply.Line.Facts)
}

// Enrich asks for additions to a passage's facts, which can be appended to them.
func (p *Program) Enrich(ctx context.Context, passage fact.Input, facts fact.Reply) (additions fact.Reply, err error) {
	return p.call(ctx, passage.Text, newEnrichRequest(passage, facts), func(line reply.Line) (fact.Reply, error) {
		return line.Additions(facts)
	})
}

func (p *Program) call(ctx context.Context, text string, request any, read func(reply.Line) (fact.Reply, error)) (fact.Reply, error) {
	if len(p.settings.Command) == 0 {
		return fact.Reply{}, fmt.Errorf("%w: the command is empty: name a program", fact.ErrRefused)
	}
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(request); err != nil {
		return fact.Reply{}, fmt.Errorf("encode the request: %w", err)
	}
	room := newRoom(text, p.large)
	defer room.release()
	line, err := p.ask(ctx, encoded.Bytes(), room)
	if err == nil {
		var facts fact.Reply
		if facts, err = read(line); err == nil {
			return facts, nil
		}
		err = errors.New(quotable(err.Error()))
	}
	return fact.Reply{}, fmt.Errorf("run %s: %w", p.settings.Command[0], err)
}

func (p *Program) ask(ctx context.Context, request []byte, room *room) (reply.Line, error) {
	p.open()
	if err := p.slots.Acquire(ctx, 1); err != nil {
		return reply.Line{}, err
	}
	defer p.slots.Release(1)
	for reuse := true; ctx.Err() == nil; reuse = false {
		proc, fresh, err := p.acquire(reuse)
		if err != nil {
			return reply.Line{}, err
		}
		line, err := proc.exchange(ctx, request, room, p.settings.Timeout)
		p.release(proc, err == nil)
		switch {
		case !errors.Is(err, errUntaken):
			p.worked.Store(true)
			return line, err
		case fresh && p.worked.Load():
			return line, fmt.Errorf("%w: %w", fact.ErrUnavailable, err)
		case fresh:
			return line, fmt.Errorf("%w: %w", fact.ErrRefused, err)
		}
	}
	return reply.Line{}, ctx.Err()
}

func (p *Program) acquire(reuse bool) (proc *process, fresh bool, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed {
		return nil, false, fmt.Errorf("%w: %w", fact.ErrRefused, errClosed)
	}
	if last := len(p.idle) - 1; last >= 0 && (reuse || len(p.idle)+len(p.busy) >= p.settings.Workers) {
		proc, p.idle = p.idle[last], p.idle[:last]
		if reuse {
			p.busy[proc] = true
			return proc, false, nil
		}
		proc.stop() // its place goes to the fresh one, or the pool would outgrow Workers
	}
	if proc, err = start(p.settings); err != nil {
		return nil, false, fmt.Errorf("%w: %w; check the command setting", fact.ErrRefused, err)
	}
	p.busy[proc] = true
	return proc, true, nil
}

// release ends a process whose exchange failed: what it writes next could be
// taken for the answer to another passage.
func (p *Program) release(proc *process, sound bool) {
	p.mu.Lock()
	delete(p.busy, proc)
	keep := sound && !p.closed
	if keep {
		p.idle = append(p.idle, proc)
	}
	p.mu.Unlock()
	if !keep {
		proc.stop()
	}
}

// Close ends every process and whatever it started. Idle ones first get the
// end of their input and half a second to finish.
func (p *Program) Close() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.closed = true
	var all sync.WaitGroup
	for _, proc := range p.idle {
		all.Go(proc.retire)
	}
	for proc := range p.busy {
		all.Go(proc.kill)
	}
	all.Wait()
	p.idle = nil
	return nil
}
