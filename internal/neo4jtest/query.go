package neo4jtest

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"os"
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
