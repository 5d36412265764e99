package graph

import (
	"encoding/json"
	"maps"
	"slices"

	"graphsync/cypher"
	"graphsync/fact"
)

// coveredProperty holds, as JSON, the values of others that claims have taken the place of.
// Each is written back when its property has no claim any more.
const coveredProperty = "_covered"

// bookkeeping reports whether a property of an entity is ours and no claim's.
func bookkeeping(property string) bool {
	return property == "uid" || property == "collection" || property == "key" || linkBookkeeping(property)
}

func linkBookkeeping(property string) bool {
	return property == "_winners" || property == "_claims" || property == coveredProperty
}

func (p Properties) covered() Properties {
	covered := Properties{}
	_ = json.Unmarshal([]byte(as[string](p[coveredProperty])), &covered) // the property is missing if nothing is covered
	return covered
}

func encodeCovered(covered Properties) string {
	if len(covered) == 0 {
		return ""
	}
	encoded, _ := json.Marshal(covered) // Properties encodes every type that Neo4j stores
	return string(encoded)
}

// theirs returns the values of others among the stored properties of an entity or a relationship,
// the covered ones too. A value that someone has put in the place of a claimed one is theirs.
func (b *Batch) theirs(s *foldState, stored Properties) Properties {
	theirs, written := stored.covered(), b.tx.State.Folding.Tally(s.stored).Values()
	for property, value := range stored {
		ours := written[property] == fact.ValueOf(value)
		if b.audited { // the tally may be damaged, or be of other fold settings
			ours = written[property] != "" || s.after[property] == fact.ValueOf(value)
		}
		if value != nil && !ours && !linkBookkeeping(property) {
			theirs[property] = value
		}
	}
	return theirs
}

// Mended returns the values that someone wrote in the place of claimed ones, and that an audit's batch overwrites.
func (b *Batch) Mended() (all []Additions) {
	if !b.audited || b.tx.State.Refolding {
		return nil
	}
	handWritten := func(s *foldState) Properties {
		values := Properties{}
		for property, written := range b.tx.State.Folding.Tally(s.stored).Values() {
			if is := s.before[property]; is != "" && is != written && is != s.after[property] {
				values[property] = is.Native()
			}
		}
		return values
	}
	for _, e := range b.entities {
		all = append(all, Additions{Identity: e.identity(""), Subject: b.describe(e), Properties: handWritten(&e.foldState)})
	}
	for _, l := range b.links {
		all = append(all, Additions{Identity: b.entities[l.from].identity(""), Subject: b.describeLink(l), Properties: handWritten(&l.foldState)})
	}
	return slices.DeleteFunc(all, Additions.Empty)
}

// readChanging reads the stored values of the entities' properties that the batch changes.
func (b *Batch) readChanging() error {
	var entities []*entity
	var rows []Params
	for _, e := range b.entities {
		if e.element != "" && e.after != nil && e.differs() {
			entities = append(entities, e)
			rows = append(rows, Params{"element": e.element, "names": append(slices.Collect(maps.Keys(e.changedValues())), coveredProperty)})
		}
	}
	list, err := listOver(b.tx, cypher.ReadProperties(), "rows", rows)
	if err == nil && len(list) != len(rows) {
		return ErrForeignChanged
	}
	for i, values := range list.Rows() {
		entities[i].properties = Properties{}
		for n, name := range rows[i]["names"].([]string) {
			entities[i].properties[name] = values[n]
		}
	}
	return err
}

// cover amends the values that a batch is about to set, so that none of others is lost.
func (b *Batch) cover(s *foldState, changed Params) {
	// The values of an adopted node become ours, or no claim could ever withdraw them.
	if len(changed) == 0 || s.properties == nil || b.Adopting {
		return
	}
	theirs, covered := b.theirs(s, s.properties), s.properties.covered()
	for property, value := range changed {
		switch {
		case theirs[property] == nil:
		case value == nil:
			if delete(covered, property); !b.ArchiveUncovered {
				changed[property] = theirs[property]
			}
		default:
			covered[property] = theirs[property]
		}
	}
	if encoded := encodeCovered(covered); encoded != as[string](s.properties[coveredProperty]) {
		changed[coveredProperty] = orNull(encoded)
	}
}

// uncovered returns the values of others that cover leaves to the archive.
func (b *Batch) uncovered(s *foldState) Properties {
	if !b.ArchiveUncovered || b.Adopting || s.after == nil || s.properties == nil {
		return nil
	}
	theirs, changed := b.theirs(s, s.properties), s.changedValues()
	maps.DeleteFunc(theirs, func(property string, _ any) bool {
		value, changes := changed[property]
		return !changes || value != nil
	})
	return theirs
}

// restore adds the archived values of others to the stored properties, and notes in changed what to write. One that a claim
// has the place of is covered. One that someone has written again since is out of date.
func (p Properties) restore(archived Properties, changed Params) {
	covered := p.covered()
	for property, value := range archived {
		switch {
		case p[property] == nil:
			p[property], changed[property] = value, value
		case claimed(p, property) && covered[property] == nil:
			covered[property] = value
			p[coveredProperty] = encodeCovered(covered)
			changed[coveredProperty] = p[coveredProperty]
		}
	}
}
