package neo4jtest

import (
	"context"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/neo4j/neo4j-go-driver/v5/neo4j"
	"github.com/neo4j/neo4j-go-driver/v5/neo4j/config"
)

const queryLimit = 2 * time.Minute

// Query runs one statement in a transaction of its own and returns its rows. It also works in a test's clean-up.
func (s Server) Query(tb testing.TB, cypher string, params map[string]any) []map[string]any {
	tb.Helper()
	rows, err := s.Run(context.Background(), cypher, params)
	if err != nil {
		tb.Fatalf("%v\n%s", err, cypher)
	}
	return rows
}

// Run is Query for a caller that has no test to fail, or expects an error.
func (s Server) Run(ctx context.Context, cypher string, params map[string]any) ([]map[string]any, error) {
	ctx, cancel := context.WithTimeout(ctx, queryLimit)
	defer cancel()
	driver, err := s.Driver()
	if err != nil {
		return nil, err
	}
	defer driver.Close(ctx)
	session := driver.NewSession(ctx, neo4j.SessionConfig{DatabaseName: s.Database})
	defer session.Close(ctx)

	result, err := session.Run(ctx, cypher, params)
	records, err := neo4j.CollectWithContext(ctx, result, err)
	if err != nil {
		return nil, fmt.Errorf("query %s: %w", s.URI, err)
	}
	rows := make([]map[string]any, len(records))
	for i, record := range records {
		rows[i] = record.AsMap()
	}
	return rows, nil
}

// Driver is for a test that needs to hold a transaction open. The caller closes it.
func (s Server) Driver() (neo4j.DriverWithContext, error) {
	var trust *tls.Config
	if s.CAFile != "" {
		pem, err := os.ReadFile(s.CAFile)
		if err != nil {
			return nil, err
		}
		trust = &tls.Config{RootCAs: x509.NewCertPool(), MinVersion: tls.VersionTLS12}
		if !trust.RootCAs.AppendCertsFromPEM(pem) {
			return nil, fmt.Errorf("%s holds no certificate", s.CAFile)
		}
	}
	return neo4j.NewDriverWithContext(s.URI, neo4j.BasicAuth(s.Username, s.Password, ""), func(c *config.Config) {
		c.TlsConfig = trust
		c.TelemetryDisabled = true
	})
}

// Collection returns a collection name that nobody else has, and removes the collection when the test ends.
func (s Server) Collection(tb testing.TB) string {
	tb.Helper()
	name := "t" + strings.ToLower(rand.Text()[:12])
	tb.Cleanup(func() { s.Drop(tb, name) })
	return name
}

// Drop deletes a collection's nodes, and the indexes whose names end in "_" and its name.
func (s Server) Drop(tb testing.TB, collection string) {
	tb.Helper()
	params := map[string]any{"collection": collection}
	for _, index := range s.Query(tb, `SHOW INDEXES YIELD name WHERE name ENDS WITH '_' + $collection RETURN name`, params) {
		s.Query(tb, fmt.Sprintf("DROP INDEX `%s` IF EXISTS", index["name"]), nil)
	}
	s.Query(tb, `
		MATCH (n {collection: $collection})
		CALL (n) { DETACH DELETE n } IN TRANSACTIONS OF 2000 ROWS`, params)
}
