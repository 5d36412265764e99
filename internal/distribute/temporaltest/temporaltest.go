// Package temporaltest starts Temporal's real development server on loopback.
package temporaltest

import (
	"context"
	"log/slog"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/log"
)

// Server keeps its data in a file, so it can be killed and started again.
type Server struct {
	Address string

	t        testing.TB
	port     int
	database string
	process  *exec.Cmd
}

// Start runs the program that TEMPORAL_TEST_PROGRAM names, until the test ends.
func Start(t testing.TB) *Server {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	s := &Server{Address: listener.Addr().String(), t: t, port: listener.Addr().(*net.TCPAddr).Port, database: filepath.Join(t.TempDir(), "temporal.db")}
	_ = listener.Close()
	t.Cleanup(s.Kill)
	s.Restart()
	return s
}

// Restart starts a server that was killed, and waits until it serves.
func (s *Server) Restart() {
	s.t.Helper()
	s.process = s.command("server", "start-dev", "--ip=127.0.0.1", "--port="+strconv.Itoa(s.port), "--headless", "--db-filename="+s.database, "--log-level=never")
	if err := s.process.Start(); err != nil {
		s.t.Fatalf("start Temporal: %v: run scripts/test-workers.sh", err)
	}
	for deadline := time.Now().Add(2 * time.Minute); !s.Serves(client.DefaultNamespace); time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			s.t.Fatal("Temporal does not serve")
		}
	}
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

// Kill ends the server at once.
func (s *Server) Kill() {
	if s.process != nil && s.process.Process != nil {
		_ = s.process.Process.Kill()
		_ = s.process.Wait() // it reports the kill
	}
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
	files, _ := filepath.Glob(s.database + "*")
	for _, file := range files {
		data, _ := os.ReadFile(file) // a journal may have gone meanwhile
		all += string(data)
	}
	return all
}

func (s *Server) command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(context.WithoutCancel(s.t.Context()), os.Getenv("TEMPORAL_TEST_PROGRAM"), args...)
	cmd.Env = []string{"HOME=" + filepath.Dir(s.database)}
	return cmd
}
