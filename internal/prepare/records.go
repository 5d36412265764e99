package prepare

import (
	"context"
	"slices"

	"graphsync/fact"
	"graphsync/internal/records"
	"graphsync/internal/result"
)

// A file of records has no checkpoint, since reading it again takes no longer than decoding one.

func (p *pool) mappers() []*extractor {
	return slices.DeleteFunc(slices.Clone(p.members), func(e *extractor) bool { return e.records == nil })
}

// readRecords gives a draft one passage for each record that its pool's mappings select.
func (p *Preparer) readRecords(ctx context.Context, d *Draft, how decoding) (err error) {
	if err := p.parsing.Acquire(ctx, 1); err != nil {
		return err
	}
	defer p.parsing.Release(1)
	data, found := p.ledger.Snapshot(d.Pointer.SHA256)
	if !found {
		return ErrNoSnapshot
	}
	var mappings []*records.Extractor
	for _, e := range d.pool.mappers() {
		mappings = append(mappings, e.records)
	}
	p.events.Update(func(r *result.Report) { r.Work.Parsed++ })
	d.reading, err = records.Read(ctx, records.Input{
		Data: data, Format: how.format, Encoding: how.encoding, Hidden: how.hidden, MaxChars: p.recipe.MaxChars(), Mask: p.recipe.masker.Mask,
	}, mappings)
	if err == nil {
		d.setPassages(parsedDocument{d.reading.Text, d.reading.Spans}, d.reading.Contexts)
	}
	return err
}

// mapRecords returns the replies of one of the pool's records extractors.
func (d *Draft) mapRecords(e *extractor) func(passage int) fact.Reply {
	if d.reading != nil {
		mapper := slices.Index(d.pool.mappers(), e)
		return func(passage int) fact.Reply { return d.reading.Reply(mapper, passage) }
	}
	// Without the file's bytes there is nothing to map, so the passages keep what they were published with.
	claims := map[string][]fact.Claim{}
	for _, passage := range d.published {
		claims[passage.Text] = shareOf(passage, e.name)
	}
	return func(passage int) fact.Reply { return fact.ReplyOf(claims[d.Passages[passage].Text]) }
}

// checkRecords notes in the pointer what the mappings did not find. It names the faults
// in the records, unless the same mappings have read the same bytes before.
func (p *Preparer) checkRecords(d *Draft, base fact.Pointer) {
	if d.reading == nil {
		if uses(d.pool.members, fact.ByRecords) { // its passages are the published ones
			d.Pointer.Records, d.Pointer.Unmatched = base.Records, base.Unmatched
		}
		return
	}
	faults, unmatched, named := d.reading.Check()
	d.Pointer.Records = named
	for i, e := range d.pool.mappers() {
		for _, each := range unmatched[i] {
			if d.Pointer.Unmatched == nil {
				d.Pointer.Unmatched = map[string]fact.Miss{}
			}
			miss := fact.Miss{Fields: each.Fields}
			if each.Under != "" {
				miss.Under = e.name + ": " + each.Under
			}
			d.Pointer.Unmatched[e.name+": "+each.What] = miss
		}
	}
	if base.SHA256 == d.Pointer.SHA256 && base.Extraction == d.Pointer.Extraction {
		return
	}
	p.events.Update(func(r *result.Report) {
		for _, fault := range faults {
			r.Warnings = append(r.Warnings, result.Warning{Document: d.id, Line: fault.Line, Reason: fault.Reason})
		}
	})
}
