package operate

import (
	"cmp"
	"context"
	"maps"
	"regexp"
	"slices"

	"graphsync/fact"
	"graphsync/internal/pipeline"
	"graphsync/internal/plan"
	"graphsync/internal/purged"
	"graphsync/manifest"
)

// Which documents a purge takes, and what it keeps to know their text again.

// keptVersion matches the id that resolve --new-document gives to an old version.
var keptVersion = regexp.MustCompile(`^(.+)@[0-9a-f]{8}$`)

// relatives returns, with a reason for each, the other documents that a purge of some must take: what they are
// called now, the documents that have their bytes, and the old versions that resolve kept of any of those.
func (o Operator) relatives(named []manifest.Document) (map[string]string, error) {
	reasons, originals := map[string]string{}, map[string]string{}
	for _, row := range named {
		names, err := o.Ledger.Names(row.ID)
		if err != nil {
			return nil, err
		}
		for _, id := range names {
			reasons[id] = "it is a later name of " + row.ID
		}
		bytes, _, err := o.bytesOf(names[len(names)-1])
		if err != nil {
			return nil, err
		}
		if len(bytes) > 0 {
			originals[bytes[0]] = row.ID
		}
	}
	var kept []string
	err := o.Ledger.Documents("", manifest.All(), func(row manifest.Document) error {
		empty := row.Seen.Blank && !row.Published.Live() || row.Published.Live() && row.Published.Passages == 0
		if original := originals[cmp.Or(row.Published.SHA256, row.Seen.SHA256)]; original != "" && !empty && reasons[row.ID] == "" {
			reasons[row.ID] = "it has the same bytes as " + original
		}
		if keptVersion.MatchString(row.ID) {
			kept = append(kept, row.ID)
		}
		return nil
	})
	for _, id := range kept {
		names, namesErr := o.Ledger.Names(keptVersion.FindStringSubmatch(id)[1])
		if at := slices.IndexFunc(names, func(name string) bool { return reasons[name] != "" }); at >= 0 {
			reasons[id] = "it is an old version of " + names[at]
		}
		err = cmp.Or(err, namesErr)
	}
	for _, row := range named {
		delete(reasons, row.ID)
	}
	return reasons, err
}

// bytesOf returns the digests of a document's latest bytes, the most telling first: as archived, as published, and as upstream
// has them. Stubs holds those of the short texts that it collapsed to, such as "Access denied", which unrelated documents have too.
func (o Operator) bytesOf(id string) (digests []string, stubs map[string]bool, _ error) {
	row, err := o.Ledger.Document(id)
	if err != nil {
		return nil, nil, err
	}
	archived, err := o.Ledger.ArchivedVersions(id)
	versions, sizes := []manifest.Version{plan.VersionOf(row.Published), row.Seen}, map[string]int64{}
	if row.Hold.Kind == fact.Collapsed || row.Hold.Kind == fact.Depleted {
		sizes[row.Seen.SHA256] = row.Published.Size
	}
	for i, a := range archived {
		if sizes[a.ReplacedBy] = a.Pointer.Size; i == 0 && !row.Published.Live() {
			versions = slices.Insert(versions, 0, plan.VersionOf(a.Pointer))
		} else if a.ReplacedBy != "" {
			versions = append(versions, plan.VersionOf(a.Pointer))
		}
	}
	stubs = map[string]bool{}
	for _, v := range versions {
		if stubs[v.SHA256] = stubs[v.SHA256] || v.SHA256 == "" || v.Size > 0 && 5*v.Size < sizes[v.SHA256]; !stubs[v.SHA256] {
			digests = append(digests, v.SHA256)
		}
	}
	return slices.DeleteFunc(digests, func(digest string) bool { return stubs[digest] }), stubs, err
}

// planPurge returns the steps with those for the documents' relatives, each with the digests that
// will keep its text out.
func (o Operator) planPurge(ctx context.Context, steps []plan.Step, relatives map[string]string) ([]plan.Step, error) {
	steps = slices.DeleteFunc(steps, func(s plan.Step) bool { return relatives[s.Row.ID] != "" })
	for _, id := range slices.Sorted(maps.Keys(relatives)) {
		row, err := o.Ledger.Document(id)
		if err != nil {
			return nil, err
		}
		if s, due := o.Policy.Delete(row, true, plan.Confirmed()); due {
			s.Reason = relatives[id]
			steps = append(steps, s)
		}
	}
	former, err := formerNames(o.Ledger)
	if err != nil {
		return nil, err
	}
	for i, s := range steps {
		if s.Decision.Verdict != fact.Purged {
			continue
		}
		bytes, stubs, err := o.bytesOf(s.Row.ID)
		if err != nil {
			return nil, err
		}
		var passages []fact.Passage
		_, err = eachVersion(ctx, o.Pipeline, []string{s.Row.ID}, former, func(digest string, version []fact.Passage) {
			if !stubs[digest] {
				passages = append(passages, version...)
			}
		})
		if steps[i].Decision.Purged = purged.Digests(bytes, passages); err != nil {
			return nil, err
		}
	}
	return steps, nil
}

// beginErasure notes that an erasure is due, also for those of the documents that were purged before.
func (o Operator) beginErasure(ids []string) error {
	rows, err := o.Ledger.Rows("", manifest.Purged())
	if err != nil {
		return err
	}
	return o.Ledger.Update("note", func(l *manifest.Ledger) (err error) {
		for _, row := range rows {
			if _, named := slices.BinarySearch(ids, row.ID); named {
				row.Erased = false
				err = cmp.Or(err, l.Save(row))
			}
		}
		return cmp.Or(err, l.NoteErasureDue())
	})
}

// formerNames returns, for each document that has moved, the ids that it had before.
func formerNames(ledger *manifest.Store) (map[string][]string, error) {
	former := map[string][]string{}
	return former, ledger.Documents("", manifest.All(), func(row manifest.Document) error {
		if row.Published.MovedTo == "" {
			return nil
		}
		names, err := ledger.Names(row.ID)
		for _, later := range names[min(1, len(names)):] {
			former[later] = append(former[later], row.ID)
		}
		return err
	})
}

// eachVersion visits the passages of all versions that the state folder has of some documents,
// under any of their names. It returns the tokens of their generations.
func eachVersion(ctx context.Context, p *pipeline.Pipeline, ids []string, former map[string][]string, visit func(digest string, passages []fact.Passage)) (map[fact.Token]bool, error) {
	names := slices.Clone(ids)
	for _, id := range ids {
		names = append(names, former[id]...)
		row, err := p.Ledger.Document(id)
		if err != nil {
			return nil, err
		}
		// This copies the text from the graph if another host published it.
		if _, err := p.Stored(ctx, row.Published); pipeline.Fatal(ctx, err) {
			return nil, err
		}
		// Upstream's version may never have been published. If it cannot be parsed, its bytes stand for it.
		if d, err := p.Estimator.Parse(ctx, id, row.Seen); err == nil {
			visit(row.Seen.SHA256, d.Passages)
		} else if pipeline.Fatal(ctx, err) {
			return nil, err
		}
	}
	tokens, err := p.Ledger.Versions(names)
	var g manifest.Generation
	for _, token := range slices.Backward(slices.Sorted(maps.Keys(tokens))) {
		if g, _, err = p.Ledger.Recall(token, g); err != nil {
			return nil, err
		}
		visit(g.Snapshot, g.Passages)
	}
	return tokens, err
}
