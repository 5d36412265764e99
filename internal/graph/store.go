// Package graph keeps one collection in Neo4j: sessions, the collection's lock,
// the marks that readers go by, and typed reads and writes over the statements
// of package cypher.
package graph

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"log/slog"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/neo4j/neo4j-go-driver/v5/neo4j"
	"github.com/neo4j/neo4j-go-driver/v5/neo4j/config"
	"github.com/neo4j/neo4j-go-driver/v5/neo4j/notifications"

	"graphsync/fact"
)

// connectTimeout lets a nightly job fail in seconds when the server is away.
const connectTimeout = 5 * time.Second

// Settings say where the collection is.
type Settings struct {
	URI, Username, Password, Database string
	// CAFile holds the certificates to trust instead of the system's.
	CAFile     string
	Collection string
	// Timeout bounds each transaction, the wait for the lock included.
	Timeout time.Duration
	// Log is told each statement's name and duration, at level Debug.
	Log *slog.Logger
	// ForQuestions suits a process that stays up and only reads. It waits only briefly for a server that is
	// away. It also keeps no bookmarks, for which a server that was restored from a backup would wait in vain.
	ForQuestions bool
}

// Store is a connection to one collection. It is safe for concurrent use.
type Store struct {
	settings  Settings
	driver    neo4j.DriverWithContext
	bookmarks neo4j.BookmarkManager
	// outageLimit is how long a transaction is tried again.
	outageLimit time.Duration
	// prefix starts every uid, so that a range of the index is one collection.
	prefix string

	marker *marker
	closed atomic.Bool
	// abandoned holds the token of an open mark whose transaction is known to be over.
	abandoned atomic.Value

	created createdLinks
	// types holds the relationship types that the database is known to have room for.
	types sync.Map
}

// Open connects, and refuses a server that is too old. It tries once, so that a
// wrong address or password fails at once.
func Open(ctx context.Context, settings Settings) (*Store, error) {
	auth := neo4j.NoAuth()
	if settings.Password != "" {
		auth = neo4j.BasicAuth(settings.Username, settings.Password, "")
	}
	trust, err := trusting(settings.CAFile)
	if err != nil {
		return nil, err
	}
	driver, err := neo4j.NewDriverWithContext(settings.URI, auth, func(c *config.Config) {
		c.UserAgent = "graph-sync"
		c.TelemetryDisabled = true
		c.NotificationsMinSeverity = notifications.DisabledLevel
		c.SocketConnectTimeout = connectTimeout
		c.FetchSize = neo4j.FetchAll
		c.ReadBufferSize = 64 << 10
		c.TlsConfig = trust
	})
	if err != nil {
		return nil, fmt.Errorf("connect to Neo4j at %s: %w", settings.URI, err)
	}
	s := &Store{settings: settings, driver: driver, prefix: fact.Fingerprint(settings.Collection)[:12], outageLimit: briefOutage}
	if !settings.ForQuestions {
		s.bookmarks, s.outageLimit = neo4j.NewBookmarkManager(neo4j.BookmarkManagerConfig{}), outageLimit
	}
	s.marker = newMarker(s)
	greeting, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	server, err := driver.GetServerInfo(greeting)
	if err != nil {
		err = s.explain(ctx, "connect", err)
	} else {
		err = checkVersion(settings.URI, server.Agent())
	}
	if err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func trusting(caFile string) (*tls.Config, error) {
	if caFile == "" {
		return nil, nil // the driver's default is the system's trust
	}
	certificates, err := os.ReadFile(caFile)
	if err != nil {
		return nil, fmt.Errorf("neo4j.ca_file: %w", err)
	}
	roots := x509.NewCertPool()
	if !roots.AppendCertsFromPEM(certificates) {
		return nil, fmt.Errorf("neo4j.ca_file: %s holds no certificate: give a file in PEM form", caFile)
	}
	return &tls.Config{RootCAs: roots, MinVersion: tls.VersionTLS12}, nil
}

func checkVersion(uri, agent string) error {
	var major, minor int
	_, _ = fmt.Sscanf(agent, "Neo4j/%d.%d", &major, &minor) // any other agent counts as version 0
	// Aura reports 5.27-aura for good, and calendar versions start at 2025.
	if major < 5 || major == 5 && minor < 26 {
		return fmt.Errorf("the server at %s is %s, and graph-sync needs Neo4j 5.26 or later: upgrade it, or give no URI to use a local one", uri, agent)
	}
	return nil
}

// Close lets the last commit's mark close and ends all connections, without
// waiting long for a server that is away.
func (s *Store) Close() {
	s.marker.stop()
	s.closed.Store(true)
	ctx, cancel := context.WithTimeout(context.Background(), goodbyeTimeout)
	defer cancel()
	_ = s.driver.Close(ctx) // nothing is left to lose
}

// uid is the indexed identity of an entity id.
func (s *Store) uid(entity string) string { return s.prefix + entity }

func (s *Store) documentUID(id string) string { return s.prefix + fact.Fingerprint(id) }

// entityID is the inverse of uid, and empty for a uid that is not of this collection.
func (s *Store) entityID(uid string) string {
	if len(uid) <= len(s.prefix) || uid[:len(s.prefix)] != s.prefix {
		return ""
	}
	return uid[len(s.prefix):]
}

// Cursor is a place in a walk over a collection. The zero value is the start.
type Cursor string

func (s *Store) pageOf(after Cursor, limit int) Params {
	// "g" sorts after every hexadecimal digit.
	return Params{"after": max(s.prefix, string(after)), "before": s.prefix + "g", "limit": limit}
}
