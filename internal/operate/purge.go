package operate

import (
	"cmp"
	"context"

	"graphsync/fact"
	"graphsync/internal/publish"
	"graphsync/internal/result"
	"graphsync/manifest"
)

// beginPurge warns of the copies that must go with the documents, and notes that an erasure is due.
func (o Operator) beginPurge(ids []string) error {
	twins, err := o.Ledger.ArchivedTwins(ids)
	if err != nil {
		return err
	}
	for _, twin := range twins {
		o.Events.Notice("the archived copy of %s holds some of the same text, so the purge takes it too", twin.Pointer.ID)
	}
	damaged, err := o.Ledger.DamagedFiles()
	if err != nil {
		return err
	}
	for _, path := range damaged {
		o.Events.Notice("the damaged file %s may hold the same text, so the purge removes it, with any archived document that only it names", path)
	}
	return o.Ledger.SetNote(manifest.EraseDue, "due")
}

// ErasePurged erases the text of purged documents from the state folder, if a purge on
// this host or on another has left that to do.
func ErasePurged(ctx context.Context, ledger *manifest.Store, events *result.Recorder) error {
	if due, err := ledger.Note(manifest.EraseDue); err != nil || due == "" {
		return err
	}
	defer events.Phase("erase")()
	var purged []string
	err := ledger.Documents("", manifest.WithoutKey(), func(row manifest.Document) error {
		if row.Decision.Verdict == fact.Purged {
			purged = append(purged, row.ID)
		}
		return nil
	})
	if err != nil {
		return err
	}
	twins, err := ledger.ArchivedTwins(purged)
	if err != nil {
		return err
	}
	err = ledger.Update("forget", func(l *manifest.Ledger) (err error) {
		for _, twin := range twins {
			err = cmp.Or(err, l.Unarchive(twin.Pointer.Generation))
		}
		for _, id := range purged {
			err = cmp.Or(err, l.Forget(id))
		}
		for _, kind := range publish.UntraceableKinds() {
			err = cmp.Or(err, l.DropAllForeign(kind))
		}
		return err
	})
	if err != nil {
		return err
	}
	if err := ledger.Erase(ctx); err != nil {
		return err
	}
	return ledger.SetNote(manifest.EraseDue, "")
}
