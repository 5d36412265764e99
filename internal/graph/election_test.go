package graph

import (
	"bytes"
	"encoding/binary"
	"io"
	"log/slog"
	"net"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"graphsync/cypher"
	"graphsync/internal/expect"
	"graphsync/internal/localdb"
	"graphsync/internal/neo4jtest"
)

// The tags of Bolt's messages.
const (
	boltRun     = 0x10
	boltPull    = 0x3f
	boltRoute   = 0x66
	boltSuccess = 0x70
	boltIgnored = 0x7e
	boltFailure = 0x7f
)

// trouble is what a client meets while a cluster has no leader.
type trouble int32

const (
	noTrouble trouble = iota
	// leaderGone cuts connections, as a leader that has crashed does.
	leaderGone
	// notALeader refuses statements, as a leader that has stepped down does.
	notALeader
	// noWriter gives routing tables that name no writer.
	noWriter
)

// cluster stands in front of a real server, and answers for it while there is trouble.
type cluster struct {
	address, target, database string
	trouble                   atomic.Int32
}

func newCluster(t *testing.T) (*cluster, neo4jtest.Server) {
	server := neo4jtest.Shared(t)
	if !strings.HasPrefix(server.URI, "bolt://") { // the stand-in reads plain Bolt only
		server, _ = neo4jtest.Private(t, localdb.Server{Heap: "512m"})
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	expect.NoError(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	c := &cluster{address: listener.Addr().String(), target: strings.TrimPrefix(server.URI, "bolt://"), database: server.Database}
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			go c.relay(client)
		}
	}()
	return c, server
}

func (c *cluster) relay(client net.Conn) {
	defer client.Close()
	server, err := net.Dial("tcp", c.target)
	if err != nil {
		return
	}
	defer server.Close()
	handshake := make([]byte, 20)
	if _, err := io.ReadFull(client, handshake); err != nil {
		return
	}
	// Only Bolt 5.4 is offered, since later versions spell a failure differently.
	_, err = server.Write(append(append(handshake[:4], 0, 0, 4, 5), make([]byte, 12)...))
	go func() { _, _ = io.Copy(client, server) }()
	for refused := false; err == nil; {
		message := readMessage(client)
		now := trouble(c.trouble.Load())
		if message == nil || now == leaderGone {
			return
		}
		tag := message[3]
		switch {
		case tag == boltRoute:
			_, err = client.Write(chunk(boltSuccess, c.routingTable(now)))
		case tag == boltRun && now == notALeader:
			refused = true
			_, err = client.Write(chunk(boltFailure, packMap(
				"code", packText("Neo.ClientError.Cluster.NotALeader"),
				"message", packText("No write operations are allowed directly on this database. Writes must pass through the leader."))))
		case tag == boltPull && refused:
			refused = false
			_, err = client.Write([]byte{0, 2, 0xb0, boltIgnored, 0, 0})
		default:
			_, err = server.Write(message)
		}
	}
}

func (c *cluster) routingTable(now trouble) string {
	const listOfOne, ttlSeconds = "\x91", "\x0a"
	roles := []string{"ROUTE", "READ"}
	if now != noWriter {
		roles = append(roles, "WRITE")
	}
	servers := string([]byte{0x90 + byte(len(roles))})
	for _, role := range roles {
		servers += packMap("role", packText(role), "addresses", listOfOne+packText(c.address))
	}
	return packMap("rt", packMap("ttl", ttlSeconds, "db", packText(c.database), "servers", servers))
}

// readMessage returns a message in its chunks, or nil at the end of the connection.
func readMessage(from io.Reader) []byte {
	var message bytes.Buffer
	for {
		if _, err := io.CopyN(&message, from, 2); err != nil {
			return nil
		}
		size := binary.BigEndian.Uint16(message.Bytes()[message.Len()-2:])
		if size == 0 {
			return message.Bytes()
		}
		if _, err := io.CopyN(&message, from, int64(size)); err != nil {
			return nil
		}
	}
}

func chunk(tag byte, field string) []byte {
	message := append(binary.BigEndian.AppendUint16(nil, uint16(2+len(field))), 0xb1, tag)
	return append(append(message, field...), 0, 0)
}

func packText(s string) string { return string([]byte{0xd0, byte(len(s))}) + s }

// packMap takes keys and packed values in turn.
func packMap(pairs ...string) string {
	packed := string([]byte{0xa0 + byte(len(pairs)/2)})
	for i := 0; i < len(pairs); i += 2 {
		packed += packText(pairs[i]) + pairs[i+1]
	}
	return packed
}

func ping(tx *Tx) error { return tx.Exec(cypher.Statement{Name: "ping", Text: "RETURN 1"}, nil) }

// The clock of synctest stands still during network I/O and skips each pause,
// so these elections take no real time.
func TestTransactionsOutlastAnElection(t *testing.T) {
	c, server := newCluster(t)
	for _, each := range []struct {
		name, scheme string
		trouble      trouble
		lasts        time.Duration
		wantErr      string
	}{
		{"the leader crashes", "neo4j://", leaderGone, 30 * time.Second, ""},
		{"the leader steps down", "neo4j://", notALeader, 30 * time.Second, ""},
		{"no writer is known", "neo4j://", noWriter, 45 * time.Second, ""},
		{"a server restarts", "bolt://", leaderGone, 30 * time.Second, ""},
		{"a server stays away", "bolt://", leaderGone, 2 * outageLimit, "check that the server is running"},
		{"a follower is asked directly", "bolt://", notALeader, 2 * outageLimit, "starts with neo4j://"},
	} {
		t.Run(each.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				c.trouble.Store(int32(noTrouble))
				server.URI = each.scheme + c.address
				store := open(t, server, "unused")
				var log strings.Builder
				store.settings.Timeout, store.settings.Log = time.Hour, slog.New(slog.NewTextHandler(&log, nil))
				time.Sleep(time.Minute) // the routing table expires
				c.trouble.Store(int32(each.trouble))
				defer time.AfterFunc(each.lasts, func() { c.trouble.Store(int32(noTrouble)) }).Stop()

				err := store.Peek(t.Context(), ping)
				if (err == nil) != (each.wantErr == "") || err != nil && !strings.Contains(err.Error(), each.wantErr) {
					t.Errorf("got the error %v, want %q", err, each.wantErr)
				}
				if over := trouble(c.trouble.Load()) == noTrouble; over != (err == nil) {
					t.Errorf("the trouble is over: %t, and the error is %v", over, err)
				}
				if notices := strings.Count(log.String(), "waiting for Neo4j"); notices > 1 || notices == 0 && each.trouble != noWriter {
					t.Errorf("the wait should be announced once:\n%s", &log)
				}
			})
		})
	}
}

func TestMistakesAreNotWaitedFor(t *testing.T) {
	c, server := newCluster(t)
	for _, each := range []struct {
		name    string
		mistake func(*Settings)
		want    []string
	}{
		{"no server", func(*Settings) { c.trouble.Store(int32(leaderGone)) }, []string{"check that the server is running"}},
		{"wrong user", func(s *Settings) { s.Username = "nobody" }, []string{"NEO4J_PASSWORD", "NEO4J_USERNAME", "Aura"}},
		{"wrong database", func(s *Settings) { s.Database = "absent" }, []string{"NEO4J_DATABASE", "Aura"}},
	} {
		t.Run(each.name, func(t *testing.T) {
			c.trouble.Store(int32(noTrouble))
			settings := Settings{
				URI: "bolt://" + c.address, Username: server.Username, Password: server.Password, Database: server.Database,
				Timeout: time.Hour, Log: slog.New(slog.DiscardHandler),
			}
			each.mistake(&settings)
			synctest.Test(t, func(t *testing.T) {
				start := time.Now()
				store, err := Open(t.Context(), settings)
				if err == nil {
					defer store.Close()
					err = store.Peek(t.Context(), ping)
				}
				for _, want := range each.want {
					if err == nil || !strings.Contains(err.Error(), want) {
						t.Errorf("got the error %v, want one with %q", err, want)
					}
				}
				if paused := time.Since(start); paused > 0 {
					t.Errorf("it paused for %v", paused)
				}
			})
		})
	}
}
