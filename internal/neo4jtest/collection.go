package neo4jtest

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
)

// spare holds emptied collections that still have their indexes. Making or
// dropping an index empties Neo4j's cache of plans, which costs each test seconds.
var spare struct {
	sync.Mutex
	recycling bool
	names     map[Server][]string
	shared    Server
}

// Run is m.Run for a package with many tests on a server. They take over each other's collections.
func Run(m *testing.M) int {
	spare.recycling, spare.names = true, map[Server][]string{}
	code := m.Run()
	for _, name := range spare.names[spare.shared] {
		if err := spare.shared.dropIndexes(name); err != nil {
			fmt.Fprintln(os.Stderr, err)
			return 1
		}
	}
	return code
}

// Collection returns the name of an empty collection that nobody else has, and removes it when the test ends.
func (s Server) Collection(tb testing.TB) string {
	tb.Helper()
	name, remove := s.Borrow(tb)
	tb.Cleanup(remove)
	return name
}

// Borrow is Collection for a caller that removes it sooner.
func (s Server) Borrow(tb testing.TB) (name string, remove func()) {
	spare.Lock()
	defer spare.Unlock()
	name = "t" + strings.ToLower(rand.Text()[:12])
	if names := spare.names[s]; len(names) > 0 {
		name, spare.names[s] = names[0], slices.Delete(slices.Clone(names), 0, 1)
	}
	return name, func() { s.remove(tb, name, spare.recycling) }
}

// Named is Collection for a test whose data fixes the name.
func (s Server) Named(tb testing.TB, name string) string {
	tb.Cleanup(func() { s.remove(tb, name, false) })
	return name
}

func (s Server) remove(tb testing.TB, collection string, recycle bool) {
	tb.Helper()
	if !recycle {
		if err := s.dropIndexes(collection); err != nil {
			tb.Fatal(err)
		}
	}
	s.Query(tb, `
		MATCH (n {collection: $collection})
		CALL (n) { DETACH DELETE n } IN TRANSACTIONS OF 2000 ROWS`, map[string]any{"collection": collection})
	spare.Lock()
	defer spare.Unlock()
	if recycle {
		spare.names[s] = append(spare.names[s], collection)
	}
}

// outlivesTests says that the server's spare indexes must be dropped in the end.
func (s Server) outlivesTests() {
	spare.Lock()
	defer spare.Unlock()
	spare.shared = s
}

func (s Server) dropIndexes(collection string) error {
	indexes, err := s.Run(context.Background(), `SHOW INDEXES YIELD name WHERE name ENDS WITH '_' + $collection RETURN name`,
		map[string]any{"collection": collection})
	for _, index := range indexes {
		if _, err := s.Run(context.Background(), fmt.Sprintf("DROP INDEX `%s` IF EXISTS", index["name"]), nil); err != nil {
			return err
		}
	}
	return err
}
