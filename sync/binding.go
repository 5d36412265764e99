package sync

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"os"
	"strings"

	"graphsync/fact"
	"graphsync/internal/plan"
	"graphsync/internal/publish"
	"graphsync/internal/result"
	"graphsync/manifest"
)

// A state folder is bound to one server, database and collection.

func (e *Engine) wantedBinding() manifest.Binding {
	return manifest.Binding{Server: e.settings.Neo4j.URI, Database: e.settings.Neo4j.Database, Collection: e.settings.Collection}
}

// address makes the spellings of one server equal.
func address(uri string) string {
	parsed, err := url.Parse(uri)
	if err != nil || uri == "" {
		return uri
	}
	host := strings.ToLower(parsed.Hostname())
	if host == "localhost" {
		host = "127.0.0.1"
	}
	return host + ":" + cmp.Or(parsed.Port(), "7687")
}

func sameBinding(a, b manifest.Binding) bool {
	return address(a.Server) == address(b.Server) && strings.EqualFold(a.Database, b.Database) && a.Collection == b.Collection
}

func describeBinding(h manifest.Binding) string {
	return fmt.Sprintf("%s (database %s, collection %s)", cmp.Or(h.Server, "the local server"), h.Database, h.Collection)
}

// checkBinding refuses any other collection than the one that the state folder remembers.
func (e *Engine) checkBinding() error {
	bound, err := manifest.ReadBinding(e.settings.State)
	if wanted := e.wantedBinding(); bound.Collection != "" && !sameBinding(bound, wanted) && !e.options.SwitchServer {
		return result.Usagef("the state folder %s belongs to %s, but this run would use %s: "+
			"check NEO4J_URI and the settings, or move to the second with --switch-server",
			e.settings.State, describeBinding(bound), describeBinding(wanted))
	}
	return err
}

// bind makes the state folder that of the collection in the settings.
func (e *Engine) bind(ctx context.Context, ledger *manifest.Store, bound manifest.Binding, mirror *publish.Mirror) error {
	wanted := e.wantedBinding()
	if sameBinding(bound, wanted) {
		return nil
	}
	if bound.Collection != "" {
		deleted, published, err := mirror.CountDeleted(ctx)
		if err != nil || !plan.AllowsReplay(e.settings.Guard, deleted, published) {
			return cmp.Or(err, result.Usagef("%d of the %d documents in %s are deleted in %s, and moving the state folder would delete them there too: "+
				"give that collection a state folder of its own", deleted, published, describeBinding(wanted), describeBinding(bound)))
		}
	}
	// The revision is forgotten first, which does no harm if the binding then stays as it is.
	if err := ledger.SetNote(manifest.Revision, ""); err != nil {
		return err
	}
	return ledger.Bind(func(b *manifest.Binding) {
		b.Server, b.Database, b.Collection = wanted.Server, wanted.Database, wanted.Collection
	})
}

// requireGraph keeps a command in the wrong folder from starting an empty local server there.
func (e *Engine) requireGraph() error {
	if _, err := os.Stat(e.settings.State); err == nil || e.settings.Neo4j.URI != "" {
		return nil
	}
	return e.requireState()
}

func (e *Engine) requireState() error {
	if !manifest.Exists(e.settings.State) {
		return result.Usagef("there is no state folder at %s: run graph-sync refresh DIR first, or use the folder or --config of an earlier run", e.settings.State)
	}
	return nil
}

// owner identifies the state folder by where it is, which stays the same if it is lost and made anew.
func (e *Engine) owner() string {
	host, _ := os.Hostname() // without a name, the path alone must do
	return fact.Fingerprint(host, e.settings.State)[:16]
}
