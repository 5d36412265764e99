package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/neo4j/neo4j-go-driver/v5/neo4j"
	"github.com/neo4j/neo4j-go-driver/v5/neo4j/config"

	"graphsync/internal/localdb"
)

// withServer runs use against a new server that needs no password and has APOC, which two of the peers require.
func withServer(ctx context.Context, o options, use func(uri string) error) (err error) {
	if o.uri != "" {
		return use(o.uri)
	}
	home, err := os.MkdirTemp("", "graph-sync-bench-server")
	if err != nil {
		return err
	}
	server := localdb.Server{
		Home: home, Heap: o.heap, Notify: progress, NoAuth: true, AnyPort: true, APOC: true,
		Settings: map[string]string{"server.memory.pagecache.size": o.pageCache},
	}
	defer func() {
		_, killErr := server.Kill(context.WithoutCancel(ctx))
		err = errors.Join(err, killErr, os.RemoveAll(home))
	}()
	info, err := server.Start(ctx)
	if err != nil {
		return err
	}
	return use(info.URI)
}

type database struct{ driver neo4j.DriverWithContext }

func connect(uri string) (database, error) {
	driver, err := neo4j.NewDriverWithContext(uri, neo4j.NoAuth(), func(c *config.Config) { c.TelemetryDisabled = true })
	return database{driver}, err
}

// query runs one statement in a transaction of its own, and streams its rows to visit, which may be nil.
func (d database) query(ctx context.Context, cypher string, params map[string]any, visit func(row []any)) error {
	session := d.driver.NewSession(ctx, neo4j.SessionConfig{DatabaseName: "neo4j", FetchSize: neo4j.FetchAll})
	defer session.Close(ctx)
	result, err := session.Run(ctx, cypher, params)
	if err == nil {
		for visit != nil && result.Next(ctx) {
			visit(result.Record().Values)
		}
		_, err = result.Consume(ctx)
	}
	if err != nil {
		return fmt.Errorf("%w, in: %s", err, cypher)
	}
	return nil
}

// erase leaves no data, no index and no query plan of the last contender.
func (d database) erase(ctx context.Context) error {
	var statements []string
	for _, list := range []string{
		"SHOW CONSTRAINTS YIELD name RETURN 'DROP CONSTRAINT `' + name + '`'",
		"SHOW INDEXES YIELD name, type, owningConstraint WHERE type <> 'LOOKUP' AND owningConstraint IS NULL RETURN 'DROP INDEX `' + name + '`'",
	} {
		if err := d.query(ctx, list, nil, func(row []any) { statements = append(statements, text(row[0])) }); err != nil {
			return err
		}
	}
	for _, statement := range append(statements,
		"MATCH ()-[r]->() CALL (r) { DELETE r } IN TRANSACTIONS OF 10000 ROWS",
		"MATCH (n) CALL (n) { DELETE n } IN TRANSACTIONS OF 10000 ROWS",
		"CALL db.clearQueryCaches()",
	) {
		if err := d.query(ctx, statement, nil, nil); err != nil {
			return err
		}
	}
	return nil
}

// text reads a column that is a string or null.
func text(column any) string {
	s, _ := column.(string)
	return s
}
