package graph

import (
	"fmt"
	"maps"
	"slices"

	"graphsync/cypher"
	"graphsync/fact"
)

// Difference is one way in which the graph is not what it should be.
type Difference struct {
	Subject, Problem string
}

// Audit compares entities and their relationships with the fold of all their
// stored claims. Writing the batch that it returns mends the differences.
func (tx *Tx) Audit(ids []string) (*Batch, []Difference, error) {
	entities, err := tx.Entities(ids)
	if err != nil {
		return nil, nil, err
	}
	b := tx.newBatch()
	b.audited = true
	var twins []Relationship
	for _, stored := range entities {
		twins = append(twins, b.refold(stored)...)
	}
	if err := b.readTargets(); err != nil {
		return nil, nil, err
	}
	var differences []Difference
	for _, stored := range entities {
		e := b.entities[stored.ID]
		for _, problem := range e.problems(stored, tx.store.settings.Collection) {
			differences = append(differences, Difference{b.describe(e), problem})
		}
	}
	var wrong []*link
	for _, l := range b.links {
		if l.close(); len(l.cast) == 0 || b.entities[l.to].element == "" {
			l.after = nil
		}
		if len(l.problems()) > 0 {
			wrong = append(wrong, l)
		}
	}
	if err := b.nameTargets(wrong); err != nil {
		return nil, nil, err
	}
	for _, l := range wrong {
		for _, problem := range l.problems() {
			differences = append(differences, Difference{b.describeLink(l), problem})
		}
	}
	for _, r := range twins {
		b.oldEdges = append(b.oldEdges, r.element)
		differences = append(differences, Difference{"a relationship of type " + r.Type, "is there twice, or leads to no entity"})
	}
	return b, differences, nil
}

// refold counts all of an entity's claims again, ignoring its stored tallies. It
// returns the relationships that must be deleted because they repeat another or
// lead to no entity.
func (b *Batch) refold(stored Entity) (twins []Relationship) {
	folding := b.tx.State.Folding
	e := b.entity(stored.ID)
	e.element, e.stored, e.tally = stored.element, stored.tally, folding.Tally("")
	for _, c := range stored.Claims {
		c.Entity = stored.ID
		b.claim(c.SourceID, c.Claim)
	}
	e.label, e.key = stored.Label, stored.Key
	e.close()
	e.before = auditedValues(stored.Values, stored.Own(folding), e.after)
	if len(e.after) == 0 {
		e.after = nil
	}
	for _, r := range stored.Relationships {
		if known := b.links[linkID{stored.ID, r.Type, r.To}]; r.To == "" || known != nil && known.element != "" {
			twins = append(twins, r)
			continue
		}
		l := b.link(stored.ID, r.Link)
		l.element, l.stored, l.claims, l.properties, l.recounted = r.element, r.tally, r.Claims, r.properties, true
		claimed := fact.Values{}
		for _, c := range l.cast {
			maps.Copy(claimed, c.values)
		}
		l.before = auditedValues(r.Values, r.Own(folding), claimed)
	}
	return twins
}

// auditedValues returns the actual values of the properties that graph-sync wrote
// or that a passage claims. Other properties belong to other writers.
func auditedValues(actual, ours, claimed fact.Values) fact.Values {
	for property := range claimed {
		if actual[property] != "" {
			ours[property] = actual[property]
		}
	}
	return ours
}

// readTargets looks up the entities that the audited relationships lead to. The
// batch does not change them.
func (b *Batch) readTargets() error {
	var ids []string
	for id, e := range b.entities {
		if e.element == "" {
			ids, e.targetOnly = append(ids, id), true
		}
	}
	for _, l := range b.links {
		l.tally = b.tx.State.Folding.Tally("")
	}
	named, err := b.tx.Identities(ids)
	for id, found := range named {
		e := b.entities[id]
		e.element, e.label, e.key = found.element, found.Label, found.Key
	}
	return err
}

// nameTargets reads the names of the entities that some relationships lead to, so that
// a difference reads the same whether or not both ends were audited together.
func (b *Batch) nameTargets(links []*link) error {
	var targets []*entity
	var rows []Params
	for _, l := range links {
		if e := b.entities[l.to]; e.targetOnly && e.element != "" {
			targets, rows = append(targets, e), append(rows, Params{"element": e.element, "names": []string{b.tx.State.Folding.NameProperty}})
		}
	}
	names, err := listOver(b.tx, cypher.ReadProperties(), "rows", rows)
	for i, row := range names.Rows() {
		targets[i].targetName = row.Text(0)
	}
	return err
}

func (e *entity) problems(stored Entity, collection string) []string {
	if e.after == nil {
		return []string{"is claimed by no passage"}
	}
	problems := e.foldState.problems()
	if stored.collection != collection {
		e.wrongCollection = true
		problems = append(problems, fmt.Sprintf("has the collection %q", stored.collection))
	}
	return problems
}

func (l *link) problems() []string {
	switch {
	case l.element == "" && len(l.cast) > 0:
		return []string{"is missing"}
	case l.after == nil:
		return []string{"is claimed by no passage"}
	case l.claims != len(l.cast):
		return append(l.foldState.problems(), fmt.Sprintf("counts %d claims, not %d", l.claims, len(l.cast)))
	}
	return l.foldState.problems()
}

func (s *foldState) problems() []string {
	var problems []string
	all := maps.Clone(s.before)
	maps.Copy(all, s.after)
	for _, property := range slices.Sorted(maps.Keys(all)) {
		switch is, want := s.before[property], s.after[property]; {
		case is == want:
		case is == "":
			problems = append(problems, fmt.Sprintf("lacks %s = %s", property, want.Brief()))
		case want == "":
			problems = append(problems, fmt.Sprintf("has %s = %s, which no passage claims", property, is.Brief()))
		default:
			problems = append(problems, fmt.Sprintf("has %s = %s, not %s", property, is.Brief(), want.Brief()))
		}
	}
	if len(problems) == 0 && !s.tally.ConsistentWith(s.stored) {
		problems = append(problems, "its record of which passage supplies each value is wrong")
	}
	return problems
}

// Rewrite writes the documents' passages and claims anew, trusting nothing that
// is stored, and folds the entities concerned from all their claims. It calls write
// with the batch for the passages. It returns the batch for the entities, not yet written,
// with the ids of the changes that were dropped.
func (tx *Tx) Rewrite(changes []Change, write func(*Batch) error) (*Batch, []string, error) {
	b, err := tx.diff(changes, true)
	if err != nil {
		return nil, nil, err
	}
	if err := b.reclaimStrays(); err != nil {
		return nil, nil, err
	}
	for _, e := range b.entities {
		// With no element id, each is merged by uid, which also mends its label and key.
		e.tally = tx.State.Folding.Tally("")
		if len(e.claims) > 0 {
			e.after = fact.Values{}
		}
	}
	b.links = nil
	if err := write(b); err != nil {
		return nil, nil, err
	}
	refolded, _, err := tx.Audit(slices.Collect(maps.Keys(b.entities)))
	return refolded, b.Dropped, err
}

// reclaimStrays restores the entity label where it was removed. Without the label
// the node would not be found by its uid, and would be created a second time.
func (b *Batch) reclaimStrays() error {
	_, err := listOver(b.tx, cypher.RelabelClaimants(), "elements", b.oldNodes)
	return err
}

// StrayPassages lists the source ids of passages that are in no document.
func (tx *Tx) StrayPassages() ([]string, error) {
	const limit = 5000
	list, err := tx.List(cypher.StrayPassages(), Params{"collection": tx.store.settings.Collection, "limit": limit})
	ids := make([]string, len(list))
	for i := range list {
		ids[i] = list.Text(i)
	}
	return ids, err
}

// Relationships returns the number of relationships that the batch examined.
func (b *Batch) Relationships() int { return len(b.links) }
