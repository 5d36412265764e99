package adopt

import (
	"slices"

	"graphsync/fact"
)

// Contents returns what is attributed to a document, with repeats. With news, it
// leaves out what an earlier backfill has settled.
func (p *Plan) Contents(d *Document, news bool) (entities []*Entity, relationships []*Relationship) {
	for _, n := range d.passages() {
		es, rs := p.contents(n, news)
		entities, relationships = append(entities, es...), append(relationships, rs...)
	}
	return entities, relationships
}

func (p *Plan) contents(passage int32, news bool) (entities []*Entity, relationships []*Relationship) {
	ends := map[int32]bool{}
	for _, i := range p.passages[passage].relationships {
		if r := &p.Relationships[i]; !news || !r.Ours || !p.Entities[r.From].Settled || !p.Entities[r.To].Settled {
			relationships, ends[r.From], ends[r.To] = append(relationships, r), true, true
		}
	}
	for _, i := range p.passages[passage].entities {
		if e := &p.Entities[i]; !news || !e.Settled || ends[i] {
			entities = append(entities, e)
		}
	}
	return entities, relationships
}

// Reply is Contents for one of a document's passages, as an extractor would say it.
func (p *Plan) Reply(d *Document, passage int, news bool) fact.Reply {
	n := d.first + int32(passage)
	entities, relationships := p.contents(n, news)
	var reply fact.Reply
	for _, e := range entities {
		entity := fact.Entity{ID: e.ID, Type: e.written, Name: e.Name, Properties: valuesIn(e.values, n), Origin: fact.Inferred}
		if has(e.recorded, n) {
			entity.Origin = fact.Recorded
		}
		if key, _ := p.settings.Vocabulary.Name(e.Name); key != e.OurKey {
			entity.Key = e.OurKey
		}
		reply.Entities = append(reply.Entities, entity)
	}
	for _, r := range relationships {
		reply.Relationships = append(reply.Relationships, fact.Relationship{
			From: p.Entities[r.From].ID, To: p.Entities[r.To].ID, Type: r.Type, Properties: valuesIn(r.values, n),
		})
	}
	return reply
}

// Unread reports whether the other pipeline's chunks show that it never saw a passage.
func (p *Plan) Unread(d *Document, passage int) bool { return p.passages[int(d.first)+passage].unread }

// Len is the number of the document's passages.
func (d *Document) Len() int { return int(d.count) }

// Untied returns the document's records that it has not adopted yet.
func (d *Document) Untied() []*Record {
	return slices.DeleteFunc(slices.Clone(d.Records), func(r *Record) bool { return slices.Contains(r.Tied, d.ID) })
}

// Shown returns the name that an entity's claims will write.
func (p *Plan) Shown(e *Entity) string {
	if key, name := p.settings.Vocabulary.Name(e.Name); key == e.OurKey {
		return name
	}
	return e.Name
}

func valuesIn(all []value, passage int32) fact.Values {
	var values fact.Values
	for _, v := range all {
		if v.everywhere || v.phrase.in(passage) {
			if values == nil {
				values = fact.Values{}
			}
			values[v.property] = v.value
		}
	}
	return values
}

// Graph returns the graph that the plan attributes.
func (p *Plan) Graph() *Graph { return p.graph }
