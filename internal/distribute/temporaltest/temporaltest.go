// Package temporaltest starts Temporal's real development server on loopback.
package temporaltest

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/log"

	"graphsync/internal/expect"
)

// Server keeps its data in a file, so it can be killed and started again.
type Server struct {
	Address string

	t       testing.TB
	dir     string
	process *exec.Cmd
	// ended is closed when the process has ended.
	ended chan struct{}
}

// Start runs the program that TEMPORAL_TEST_PROGRAM names, until the test ends.
func Start(t testing.TB) *Server {
	t.Helper()
	s := &Server{Address: unusedAddress(t), t: t, dir: t.TempDir()}
	t.Cleanup(s.Kill)
	s.Restart()
	return s
}

// firstPort is below the ports that a system hands out. One of those could be given to another server before Temporal
// has bound it, or while Temporal is down.
const firstPort = 27000

var portsTried atomic.Int32

// unusedAddress never returns an address twice, so no test can use the server of another.
func unusedAddress(t testing.TB) string {
	for {
		address := fmt.Sprint("127.0.0.1:", firstPort+portsTried.Add(1))
		listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", address)
		if !errors.Is(err, syscall.EADDRINUSE) {
			expect.NoError(t, err)
			expect.NoError(t, listener.Close())
			return address
		}
	}
}

// Restart starts a server that was killed, and waits until it serves.
func (s *Server) Restart() {
	s.t.Helper()
	output, err := os.Create(filepath.Join(s.dir, "output"))
	expect.NoError(s.t, err)
	defer output.Close()
	ip, port, _ := net.SplitHostPort(s.Address)
	process, ended := s.command("server", "start-dev", "--ip="+ip, "--port="+port, "--headless", "--db-filename="+s.database(), "--log-level=error"), make(chan struct{})
	process.Stdout, process.Stderr = output, output
	if err := process.Start(); err != nil {
		s.t.Fatalf("start Temporal: %v: run scripts/test-workers.sh", err)
	}
	s.process, s.ended = process, ended
	go func() {
		_ = process.Wait() // Kill reports an end that it did not cause
		close(ended)
	}()
	// The server answers some requests before all its services have started. It prints its address after that.
	deadline := time.After(2 * time.Minute)
	for !strings.Contains(s.output(), "Temporal Server:") || !s.Serves(client.DefaultNamespace) {
		select {
		case <-ended:
			s.t.FailNow()
		case <-deadline:
			s.t.Fatalf("Temporal does not serve:\n%s", s.output())
		case <-time.After(100 * time.Millisecond):
		}
	}
}

func (s *Server) database() string { return filepath.Join(s.dir, "temporal.db") }

func (s *Server) output() string {
	text, err := os.ReadFile(filepath.Join(s.dir, "output"))
	expect.NoError(s.t, err)
	return string(text)
}

// Serves reports whether a worker could poll a namespace.
func (s *Server) Serves(namespace string) bool {
	c, err := client.DialContext(s.t.Context(), client.Options{HostPort: s.Address, Namespace: namespace, Logger: log.NewStructuredLogger(slog.New(slog.DiscardHandler))})
	if err != nil {
		return false
	}
	defer c.Close()
	_, err = c.DescribeTaskQueue(s.t.Context(), "any", enums.TASK_QUEUE_TYPE_WORKFLOW)
	return err == nil
}

// Kill ends the server at once. It fails the test if the server has already ended by itself.
func (s *Server) Kill() {
	if s.process == nil {
		return
	}
	select {
	case <-s.ended:
		s.t.Errorf("Temporal ended by itself (%v):\n%s", s.process.ProcessState, s.output())
	default:
		_ = s.process.Process.Kill() // it fails only if the process has just ended
		<-s.ended
	}
	s.process = nil
}

// Run returns the output of a command of Temporal's own client, such as workflow list.
func (s *Server) Run(args ...string) string {
	s.t.Helper()
	out, err := s.command(append(args, "--address="+s.Address)...).CombinedOutput()
	if err != nil {
		s.t.Fatalf("temporal %s: %v: %s", args, err, out)
	}
	return string(out)
}

// Stored returns the bytes of the server's database.
func (s *Server) Stored() (all string) {
	files, _ := filepath.Glob(s.database() + "*")
	for _, file := range files {
		data, _ := os.ReadFile(file) // a journal may have gone meanwhile
		all += string(data)
	}
	return all
}

func (s *Server) command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(context.WithoutCancel(s.t.Context()), os.Getenv("TEMPORAL_TEST_PROGRAM"), args...)
	cmd.Env = []string{"HOME=" + s.dir}
	return cmd
}
