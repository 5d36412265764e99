package publish

import (
	"slices"
	"strings"

	"graphsync/manifest"
)

// alwaysTried starts the subject of a record that waits for something other than its own node.
const alwaysTried = "*"

// arrivals is what a command has published. If nothing else has happened since the archive was last
// looked through, only the records of these can have a place, so putting back costs what the change does.
type arrivals struct {
	// names holds the ids of documents and of the entities that they claim. It is nil if
	// the archive was empty, or if the graph has changed in ways that this command has not seen.
	names map[string]bool
}

// watchArrivals starts the record, if the archive was looked through at the graph's present revision.
func (c *Collection) watchArrivals() error {
	c.arrivals.names = nil
	seen, err := c.Ledger.Note(manifest.PutBackAt)
	if seen != "" && seen == string(c.revision) {
		c.arrivals.names = map[string]bool{}
	}
	return err
}

func (a *arrivals) add(u Update) {
	if a.names == nil {
		return
	}
	a.names[u.Step.Row.ID] = true
	for _, p := range u.Change.Passages {
		for _, claim := range p.Claims {
			a.names[claim.Entity] = true
		}
	}
}

// mayHavePlace returns what tells the records that are worth trying to put back.
func (c *Collection) mayHavePlace() func(manifest.ForeignRecord) bool {
	names, followed := c.arrivals.names, map[string]bool{}
	return func(r manifest.ForeignRecord) bool {
		entity, _, _ := strings.Cut(r.Subject, ":")
		if names == nil || c.revision == "" || r.Run == c.Run || entity == alwaysTried || names[entity] {
			return true
		}
		if _, known := followed[r.Document]; !known {
			ids, err := c.Ledger.Names(r.Document) // after an error the record is tried, which reports it
			followed[r.Document] = err != nil || slices.ContainsFunc(ids, func(id string) bool { return names[id] })
		}
		return followed[r.Document]
	}
}
