package publish

import (
	"encoding/json"
	"fmt"
	"slices"

	"graphsync/fact"
	"graphsync/internal/graph"
	"graphsync/manifest"
)

// wholeRecord is a node of others or, if it has a Type, a relationship.
type wholeRecord struct {
	graph.WholeNode
	Type string    `json:"type,omitempty"`
	From graph.End `json:"from,omitzero"`
	To   graph.End `json:"to,omitzero"`
	// Adopter is set for another pipeline's chunk, which returns with that version of the document.
	Adopter graph.Adopter `json:"adopter,omitzero"`
}

type archivable interface {
	graph.Additions | graph.Adoption | wholeRecord
}

// archive stores records during the transaction that will change them, so that no commit
// can come first. Nothing else has a copy, so they must survive a power cut.
func archive[T archivable](c *Collection, kind string, records []T, name func(T) (subject, document string)) error {
	stored := make([]manifest.ForeignRecord, len(records))
	for i, record := range records {
		stored[i] = manifest.ForeignRecord{Kind: kind, Run: c.Run, At: c.Events.Now()}
		stored[i].Subject, stored[i].Document = name(record)
	}
	return store(c.Ledger, stored, records)
}

// store writes each of the records under the key of the same place in stored.
func store[T archivable](ledger *manifest.Store, stored []manifest.ForeignRecord, records []T) error {
	if len(records) == 0 {
		return nil
	}
	return ledger.UpdateDurably("salvage", func(l *manifest.Ledger) (err error) {
		for i, s := range stored {
			if s.Record, err = json.Marshal(records[i]); err != nil {
				return err
			}
			if err := l.ArchiveForeign(s); err != nil {
				return err
			}
		}
		return nil
	})
}

// archiveNodes takes the adopters of those nodes that are chunks, by element id.
func (c *Collection) archiveNodes(kind string, nodes []graph.WholeNode, adopters map[string]graph.Adopter) error {
	records := make([]wholeRecord, len(nodes))
	for i, n := range nodes {
		public, credentials := n.Public()
		records[i] = wholeRecord{WholeNode: public, Adopter: adopters[n.Element]}
		c.others.add(n.Element+" credentials", &c.others.Credentials, credentials)
	}
	return archive(c, kind, records, func(r wholeRecord) (string, string) { return r.Element, r.Adopter.Document })
}

// subjectOf starts with the entity's id, if the additions are on one, so that they can be found without being read.
// It is unique, since one run can archive several records for a node.
func subjectOf(a graph.Additions) string {
	encoded, _ := json.Marshal(a) // store reports an error
	return a.Entity + ":" + fact.Digest(encoded)[:32]
}

func (c *Collection) archiveAdditions(kind string, all []graph.Additions) error {
	public := make([]graph.Additions, len(all))
	for i, a := range all {
		public[i], _ = a.Public()
	}
	return archive(c, kind, slices.DeleteFunc(public, graph.Additions.Empty), func(a graph.Additions) (string, string) { return subjectOf(a), a.Document })
}

// archived returns the records of a kind that wanted takes, in order of subject and run.
func archived[T archivable](ledger *manifest.Store, kind string, wanted func(manifest.ForeignRecord) bool) (stored []manifest.ForeignRecord, records []T, err error) {
	err = ledger.EachForeign(kind, wanted, func(s manifest.ForeignRecord) error {
		var record T
		if err := json.Unmarshal(s.Record, &record); err != nil {
			return fmt.Errorf("read the archive of run %d: %w", s.Run, err)
		}
		s.Record = nil
		stored, records = append(stored, s), append(records, record)
		return nil
	})
	return stored, records, err
}

// latestArchived returns the newest record of each subject.
func latestArchived[T archivable](ledger *manifest.Store, kind string) (map[string]T, error) {
	stored, records, err := archived[T](ledger, kind, func(manifest.ForeignRecord) bool { return true })
	latest := map[string]T{}
	for i, s := range stored {
		latest[s.Subject] = records[i]
	}
	return latest, err
}

// unarchive forgets records that are back in the graph.
func unarchive(ledger *manifest.Store, stored []manifest.ForeignRecord) error {
	if len(stored) == 0 {
		return nil
	}
	return ledger.Update("unarchive", func(l *manifest.Ledger) error {
		for _, s := range stored {
			if err := l.DropForeign(s); err != nil {
				return err
			}
		}
		return nil
	})
}
