// Package publish is the only writer of the graph. It keeps the ledger's copy of the
// graph's pointers true through crashes and other hosts' commits, and it archives
// whatever it removes.
package publish

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"time"

	"graphsync/fact"
	"graphsync/internal/graph"
	"graphsync/internal/result"
	"graphsync/manifest"
)

// Publisher is one command's means of changing a collection. Only one goroutine may
// use it at a time, except for Mirror.Generation.
type Publisher struct {
	Collection *Collection
	Documents  *Documents
	Mirror     *Mirror
	Foreign    *Foreign
}

// Settings configure a Publisher.
type Settings struct {
	Graph  *graph.Store
	Ledger *manifest.Store
	Events *result.Recorder
	Target Target
	// Run is the id under which events and archived things are stored.
	Run int64
	// Collection is its name, and Wanted are this host's settings for it.
	Collection string
	Wanted     graph.Shared
	// PublicURLs holds the setting public_url of each source in the settings, also if it is empty.
	PublicURLs map[string]string
	// Sources are those that the state folder has or had, and Owner identifies that folder in the graph.
	Sources []string
	Owner   string
	// Window is guard.window.
	Window time.Duration
}

// Open reads the collection's state. It is the zero State if there is no collection yet.
func Open(ctx context.Context, settings Settings) (Publisher, error) {
	settings.Events.Progress("connecting", 0, 0)
	sample, err := settings.Ledger.First(manifest.Published())
	if err != nil {
		return Publisher{}, err
	}
	state, found, err := settings.Graph.State(ctx, sample.ID)
	if err != nil && !errors.Is(err, graph.ErrNoCollection) {
		return Publisher{}, err
	}
	c := &Collection{Settings: settings, state: state, runToken: rand.Text()[:8], tampered: sample.ID != "" && !found}
	return Publisher{c, &Documents{c}, &Mirror{c}, &Foreign{c}}, nil
}

// Collection owns the collection's state and its revision.
type Collection struct {
	Settings
	state graph.State
	// revision is the graph's revision that the ledger's pointers agree with, or else empty.
	revision fact.Token
	// tampered says that a sample of the ledger's documents is not in the graph. Another
	// program that removes our documents leaves the revision as it was.
	tampered bool
	// runToken identifies this command among those of all hosts.
	runToken string
	others   othersTally
	arrivals arrivals
}

// State is the state as this command last saw or wrote it.
func (c *Collection) State() graph.State { return c.state }

// Exists reports whether the graph has the collection.
func (c *Collection) Exists() bool { return c.state.Revision != "" }

// Owns reports whether the state folder, or one that was lost in its place, was the last to take up a source.
func (c *Collection) Owns(source string) bool { return c.state.Owners[source] == c.Owner }

// Revision is the graph's revision that the ledger agrees with, or else empty.
func (c *Collection) Revision() fact.Token { return c.revision }

// Create makes the collection and its indexes, if they are missing.
func (c *Collection) Create(ctx context.Context, owners map[string]string) error {
	if c.Exists() {
		return nil
	}
	defer c.Events.Phase("create")()
	c.Events.Progress("creating indexes", 0, 0)
	losses, err := c.rememberedLosses()
	if err != nil {
		return err
	}
	first := graph.State{Revision: fact.Token("").Next(c.Events.Now()), Shared: c.Wanted, Owners: owners, Losses: losses}
	first.Version, first.PublicURLs = first.Revision, c.withPublicURLs(nil)
	found := first
	err = c.Target.write("create", func() (err error) {
		if err = c.Graph.Create(ctx, first); err == nil {
			found, _, err = c.Graph.State(ctx, "")
		}
		return err
	})
	if err != nil {
		return err
	}
	if c.state = found; found.Revision != first.Revision { // another host was quicker
		return (&Mirror{c}).Reconcile(ctx, true)
	}
	c.revision = first.Revision
	return c.Ledger.SetNote(manifest.Revision, string(c.revision))
}

// Update commits a change of the collection's state. Applying change twice must equal applying it once.
func (c *Collection) Update(ctx context.Context, change func(*graph.State)) error {
	err := c.write(ctx, func(tx *graph.Tx) error {
		change(&tx.State)
		return nil
	})
	if err == nil {
		change(&c.state) // a Target need not have run it
	}
	return err
}

// write commits work that moves no pointer. If the answer is lost the command fails,
// and the next one learns the outcome from the graph.
func (c *Collection) write(ctx context.Context, work func(*graph.Tx) error) error {
	t, err := c.transact(ctx, work)
	if err != nil {
		return err
	}
	return c.Ledger.Update("confirm", func(l *manifest.Ledger) error { return c.advance(l, t) })
}

// writePages commits one page at a time. Each says how many items it had.
func (c *Collection) writePages(ctx context.Context, stage string, page func(*graph.Tx, graph.Cursor) (items int, next graph.Cursor, err error)) error {
	done := 0
	return graph.Walk(func(work func(*graph.Tx) error) error { return c.write(ctx, work) }, page, func(items int) error {
		done += items
		c.Events.Progress(stage, done, 0)
		return nil
	})
}

// transition is a transaction's step from one revision to the next.
type transition struct {
	from fact.Token
	to   graph.State
	// sent says that the work ended, so that a COMMIT may have followed.
	sent bool
}

var errOtherSettings = errors.New("another host changed the collection's embedder, language or fold settings during this run: give this host the same, and run again")

// transact commits work under the settings that this command has seen, with a new revision.
func (c *Collection) transact(ctx context.Context, work func(*graph.Tx) error) (transition, error) {
	t := transition{from: c.revision, to: c.state}
	err := c.Target.write("commit", func() error {
		return c.Graph.Write(ctx, func(tx *graph.Tx) error {
			if tx.State.Version != c.state.Version {
				return errOtherSettings
			}
			t.from = tx.State.Revision
			if err := work(tx); err != nil {
				return err
			}
			tx.State.Revision = t.from.Next(c.Events.Now())
			if err := tx.SaveState(); err != nil {
				return err
			}
			t.to, t.sent = tx.State, true
			return nil
		})
	})
	return t, err
}

// advance takes on a new revision, but only if the ledger agreed with the one that it replaced.
func (c *Collection) advance(l *manifest.Ledger, t transition) error {
	agreed := c.revision != "" && t.from == c.revision
	if c.state, c.revision = t.to, ""; agreed {
		c.revision = t.to.Revision
	}
	return cmp.Or(l.SetNote(manifest.Revision, string(c.revision)), l.SetNote(manifest.Losses, c.state.EncodeLosses()),
		l.SetNote(manifest.Unfinished, unfinished(c.state)))
}

// unfinished names the work for the whole collection that a state says was begun.
func unfinished(s graph.State) string {
	switch {
	case s.Backfill == graph.Adopting || s.Backfill == graph.Undoing:
		return result.BackfillUnfinished
	case s.Vectors != "":
		return "giving every passage a vector"
	case s.Refolding || s.Migrating:
		return "working out every entity's values again"
	case s.Relisting:
		return "indexing every passage again"
	}
	return ""
}
