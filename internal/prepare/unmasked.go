package prepare

import (
	"maps"

	"graphsync/fact"
)

// A generation that was stored before a rule of masking existed can hold what the rule masks. Masking it
// would make new text, which may have to be paid for. So those passages are left out until the document is built again.

// UnmaskedPassages is the kind under which a pointer counts the passages that were left out.
const UnmaskedPassages = "passages that wait to be masked"

// DropUnmasked leaves out the passages of a stored draft in whose text or context there is something to mask.
// It reports whether there was anything.
func (r *Recipe) DropUnmasked(d *Draft) bool {
	p := &d.Pointer
	if p.Recipe == r.Of(p.ID, p.Format) {
		return false
	}
	texts := make([]string, len(d.Passages))
	for i, passage := range d.Passages {
		texts[i] = passage.Text
	}
	touched, secrets := r.masker.Touches(texts)
	var kept []fact.Passage
	var lines []fact.Lines
	positions := p.Positions.BySourceID(p.ID)
	for i, id := range fact.SourceIDs(p.ID, d.Passages) {
		if context := d.Passages[i].Context.String(); !touched[i] && r.masker.Plain(context) == context {
			kept, lines = append(kept, d.Passages[i]), append(lines, positions[id].Lines)
		}
	}
	title := r.masker.Plain(p.Title)
	if len(kept) == len(d.Passages) && title == p.Title {
		return false
	}
	p.Title, p.Positions, p.Omitted = title, fact.PositionsOf(kept, lines), maps.Clone(p.Omitted)
	p.Omitted.Merge(secrets)
	p.Omitted.Add(UnmaskedPassages, len(d.Passages)-len(kept))
	// The document is then built again even if the rule is taken back.
	p.Recipe, d.Passages = InterimOf(p.Recipe), kept
	return true
}
