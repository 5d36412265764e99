package publish

import (
	"encoding/json"
	"fmt"

	"graphsync/internal/graph"
	"graphsync/manifest"
)

type archivable interface {
	graph.Additions | graph.Adoption | graph.WholeNode | graph.WholeRelationship | prunedRecord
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

func (c *Collection) archiveNodes(kind string, nodes []graph.WholeNode) error {
	public := make([]graph.WholeNode, len(nodes))
	for i, n := range nodes {
		public[i] = n.Public()
	}
	return archive(c, kind, public, func(n graph.WholeNode) (string, string) { return n.Element, "" })
}

// archived returns the records of a kind that wanted takes, in order of subject and run.
func archived[T archivable](ledger *manifest.Store, kind string, wanted func(manifest.ForeignRecord) bool) (stored []manifest.ForeignRecord, records []T, err error) {
	err = ledger.EachForeign(kind, func(s manifest.ForeignRecord) error {
		if !wanted(s) {
			return nil
		}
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
