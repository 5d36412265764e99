package localdb

import (
	"context"
	"fmt"
	"net"
	"strconv"
	"testing"
	"time"
)

const usualPort = 7687

func address(port int) string { return "127.0.0.1:" + strconv.Itoa(port) }

// choosePort keeps the last port if it can, so that saved connections go on working.
func (s Server) choosePort(ctx context.Context, last int) (int, error) {
	var wanted []int
	if last != 0 {
		wanted = append(wanted, last)
	}
	if !s.AnyPort && !testing.Testing() {
		wanted = append(wanted, usualPort)
	}
	for _, port := range wanted {
		// macOS lets us bind loopback while another server listens on every address, which would hide that server.
		if _, err := bind(ctx, port); err == nil && !accepts(ctx, port) {
			return port, nil
		}
	}
	return bind(ctx, 0)
}

// bind takes a port and gives it back. Port 0 asks for any.
func bind(ctx context.Context, port int) (int, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address(port))
	if err != nil {
		return 0, fmt.Errorf("find a free port: %w", err)
	}
	return listener.Addr().(*net.TCPAddr).Port, listener.Close()
}

func accepts(ctx context.Context, port int) bool {
	conn, err := (&net.Dialer{Timeout: time.Second}).DialContext(ctx, "tcp", address(port))
	return err == nil && conn.Close() == nil
}
