package main

import (
	"bytes"
	"io"
	"net"
	"strings"
	"sync/atomic"
	"testing"

	"graphsync/internal/expect"
	"graphsync/internal/localdb"
	"graphsync/internal/neo4jtest"
)

// commitMessage is Bolt's COMMIT in its chunk. The driver writes it on its own.
const commitMessage = "\x00\x02\xb0\x12\x00\x00"

// commitFault is what happens to a connection at its next COMMIT, before it is cut.
type commitFault struct {
	// delivered lets the server commit. The answer is always lost.
	delivered bool
	// outage cuts every later connection too.
	outage bool
}

// boltProxy relays plain Bolt on loopback.
type boltProxy struct {
	target string
	next   atomic.Pointer[commitFault]
	down   atomic.Bool
}

func (p *boltProxy) listen(t *testing.T) (uri string) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	expect.NoError(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			go p.relay(client)
		}
	}()
	return "bolt://" + listener.Addr().String()
}

// watched passes on what is written to it while pass agrees.
type watched struct {
	io.Writer
	pass func([]byte) bool
}

func (w watched) Write(data []byte) (int, error) {
	if !w.pass(data) {
		return 0, net.ErrClosed
	}
	return w.Writer.Write(data)
}

func (p *boltProxy) relay(client net.Conn) {
	defer client.Close()
	server, err := net.Dial("tcp", p.target)
	if err != nil {
		return
	}
	defer server.Close()
	var muted atomic.Bool
	go func() {
		defer server.Close()
		_, _ = io.Copy(watched{server, func(data []byte) bool {
			if !bytes.HasSuffix(data, []byte(commitMessage)) {
				return !p.down.Load()
			}
			fault := p.next.Swap(nil)
			if fault != nil {
				muted.Store(true)
				p.down.Store(fault.outage)
			}
			return fault == nil || fault.delivered
		}}, client)
	}()
	_, _ = io.Copy(watched{client, func([]byte) bool { return !muted.Load() }}, server)
}

func behindProxy(t *testing.T) (*boltProxy, neo4jtest.Server) {
	server := neo4jtest.Shared(t)
	if !strings.HasPrefix(server.URI, "bolt://") { // routing would bypass the proxy, and TLS blind it
		server, _ = neo4jtest.Private(t, localdb.Server{Heap: "512m"})
	}
	proxy := &boltProxy{target: strings.TrimPrefix(server.URI, "bolt://")}
	server.URI = proxy.listen(t)
	return proxy, server
}

func TestLostCommit(t *testing.T) {
	t.Parallel()
	proxy, server := behindProxy(t)
	h := newHost(t, server, 4)
	const settings = "split: {max_chars: 200}\nguard: {max_share: 1}"
	h.configure(settings)
	h.run("refresh")
	name := h.docs.names()[0]

	for _, fault := range []commitFault{{true, false}, {true, true}, {false, false}, {false, true}} {
		t.Logf("%+v", fault)
		before := h.run("export")
		h.docs.save(name, h.docs.newPassage(), h.docs.newPassage())
		proxy.next.Store(&fault)
		if fault.outage {
			h.configure(settings + "\nneo4j: {timeout: 10s}") // which shortens the wait for the server
		}
		p := h.start("refresh")
		if fault.outage {
			p.expect(exitFailed)
			h.configure(settings)
			requireText(t, p.stderr.String(), "the next run will settle it")
			requireText(t, h.run("status"), "1 ambiguous", "graph-sync refresh")
			proxy.down.Store(false)
			if changed := h.run("export") != before; changed != fault.delivered {
				t.Fatalf("the graph changed: %t", changed)
			}
			// A commit that went through is found, not sent again.
			requireText(t, h.run("refresh"), map[bool]string{true: "no changes", false: "1 changed"}[fault.delivered])
		} else {
			requireText(t, p.expect(exitDone), "1 changed")
		}
		requireText(t, p.stderr.String(), "the answer to a commit was lost")
		if states := h.states(); states["processed"] != len(h.docs.files) {
			t.Fatalf("the documents are %v", states)
		}
		h.requireFresh("after the lost commit")
	}
	h.requireFewRepeats(0)
	if log := h.run("log", name); strings.Count(log, "changed docs/"+name) != 4 {
		t.Fatalf("the log should have each change once:\n%s", log)
	}
}

func requireText(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Fatalf("%q is missing from:\n%s", part, text)
		}
	}
}
