package sync

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"graphsync/fact"
	"graphsync/manifest"
)

// DeleteOptions say what to delete. With no Names and no Source, that is what
// the guard holds.
type DeleteOptions struct {
	// Names are ids, paths, URLs, folders or globs.
	Names  []string
	Source string
	// Confirm applies the deletion. Without it, nothing changes.
	Confirm bool
	// Purge keeps no copy, in the graph or the state folder.
	Purge bool
	// Expect, if set, must be the Digest of the preview.
	Expect string
}

// Delete previews or applies a deletion. A document that is named stays out,
// even while upstream has it, until it is restored.
func (e *Engine) Delete(ctx context.Context, options DeleteOptions) (Report, error) {
	return e.intervene(ctx, operation{name: "delete", preview: !options.Confirm}, func(r *run) error {
		named := len(options.Names) > 0 || options.Source != ""
		rows, err := r.deletionSet(options, named)
		if err != nil {
			return err
		}
		if err := r.checkDigest(rows, named, options.Expect); err != nil {
			return err
		}
		var steps []step
		if named {
			steps = r.planNamed(rows, options.Purge)
		} else if steps, err = r.planHeld(ctx, rows, options.Purge); err != nil {
			return err
		}
		if options.Purge {
			if err := r.announcePurge(rows); err != nil {
				return err
			}
		}
		if err := r.carryOut(ctx, "deleting", steps); err != nil || !options.Confirm {
			return err
		}
		return r.scrub(ctx)
	})
}

func (r *run) deletionSet(options DeleteOptions, named bool) (rows []manifest.Document, err error) {
	keep := func(row manifest.Document) error {
		rows = append(rows, row)
		return nil
	}
	if !named {
		err = r.ledger.Documents("", manifest.OnHold(), keep)
		return rows, err
	}
	names := options.Names
	if options.Source != "" {
		if len(names) > 0 {
			return nil, usagef("give documents or --source, not both")
		}
		if err := r.ledger.Documents(options.Source, manifest.All(), keep); err != nil || len(rows) > 0 {
			return rows, err
		}
		inUse, err := r.ledger.SourcesInUse()
		return nil, cmp.Or(err, usagef("there is no source %q with documents; there are %q", options.Source, inUse))
	}
	return r.history(r.ledger, r.home).Find(names)
}

// checkDigest refuses any other set than the one that was previewed.
func (r *run) checkDigest(rows []manifest.Document, named bool, expect string) error {
	r.report.Digest = fact.Fingerprint(idsOf(rows)...)[:12]
	begun, err := r.ledger.Note(manifest.Confirming)
	switch {
	case err != nil:
		return err
	case expect != "" && expect != r.report.Digest && (named || expect != begun):
		return usagef("the set of documents has the digest %s, not %s, and nothing was deleted: review it again with graph-sync delete", r.report.Digest, expect)
	case named:
		return nil
	}
	// A deletion that is killed leaves a smaller set, or none, which the same command may
	// finish. The next new hold ends that.
	return r.setNote(manifest.Confirming, cmp.Or(expect, r.report.Digest))
}

func idsOf(rows []manifest.Document) []string {
	ids := make([]string, len(rows))
	for i, row := range rows {
		ids[i] = row.ID
	}
	return ids
}

func (r *run) deletion(row manifest.Document, verdict fact.Verdict, reason string) step {
	s := step{action: Deleted, reason: reason, make: tombstone, row: row, decision: row.Decision}
	if verdict != "" {
		s.decision = fact.Decision{Verdict: verdict, At: row.Decision.At.Next(r.now())}
	}
	return s
}

func (r *run) planNamed(rows []manifest.Document, purge bool) []step {
	var steps []step
	for _, row := range rows {
		switch {
		case purge && row.Decision.Verdict != fact.Purged:
			steps = append(steps, r.deletion(row, fact.Purged, "an operator purged it"))
		case !purge && !row.Decision.Excludes() && row.State() != manifest.Gone:
			steps = append(steps, r.deletion(row, fact.Deleted, "an operator deleted it"))
		}
	}
	if len(steps) == 0 {
		r.notice("all of those documents are deleted already")
	}
	return steps
}

// planHeld turns held rows into steps. A confirmation looks upstream again and
// spares what is no longer as it was held; it never takes more.
func (r *run) planHeld(ctx context.Context, rows []manifest.Document, purge bool) ([]step, error) {
	now, err := r.lookAgain(ctx, rows)
	if err != nil {
		return nil, err
	}
	var steps []step
	for _, row := range rows {
		reason := string(row.Hold.Kind)
		s := r.deletion(row, "", reason)
		seen, looked := now[row.ID]
		edited := row.Hold.Kind == manifest.Emptied || row.Hold.Kind == manifest.Collapsed || row.Hold.Kind == manifest.Factless
		same := seen.version.SHA256 == row.Seen.SHA256 || seen.version.Blank && row.Seen.Blank
		switch {
		case looked && (seen.err != nil || seen.presence == unknown && !seen.gap.Wall):
			s = step{action: Unknown, reason: "upstream could not be asked, so it stays held", row: row}
			r.problem(Problem{Unknown, row.ID, s.reason, r.started, true})
		case looked && seen.presence == present && (!edited || !same):
			s = step{action: Spared, reason: "upstream has it again", row: row, dirty: true}
			s.row.Hold, s.row.Seen = manifest.Hold{}, seen.version
		case purge:
			s = r.deletion(row, fact.Purged, reason+"; an operator purged it")
		case edited && (!looked || seen.presence == present):
			s = step{action: Changed, reason: reason, make: build, row: row, version: row.Seen, base: row.Published}
			s.threat, s.approved, s.decision = row.Hold.Kind, true, lapsed(row.Decision, r.now())
		default:
			s.row.Seen = manifest.Version{}
		}
		steps = append(steps, s)
	}
	if len(rows) == 0 {
		r.notice("no deletion is held")
	}
	return steps, nil
}

// lookAgain returns what upstream now has of the rows. A preview does not look.
func (r *run) lookAgain(ctx context.Context, rows []manifest.Document) (map[string]sighting, error) {
	now, names := map[string]sighting{}, map[string]bool{}
	if r.id == 0 {
		return now, nil
	}
	for _, row := range rows {
		name, _ := fact.SplitID(row.ID)
		names[name] = true
	}
	for _, name := range slices.Sorted(maps.Keys(names)) {
		s, err := r.survey(ctx, name, trustProofs)
		if err != nil {
			return nil, err
		}
		s.sightings = slices.DeleteFunc(s.sightings, func(each sighting) bool { return each.row.Hold.Kind == "" })
		if err := r.snapshot(ctx, &s); err != nil {
			return nil, err
		}
		for _, each := range s.sightings {
			now[each.row.ID] = each
		}
	}
	return now, nil
}
