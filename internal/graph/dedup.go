package graph

import (
	"encoding/json"
	"slices"
	"strings"

	"graphsync/cypher"
	"graphsync/fact"
	"graphsync/internal/adopt"
)

// Merge makes one node of each group, which this transaction read. The first of
// a group stays, and takes the others' relationships and labels, and the
// properties that it lacks. Distinct texts of a joined property become its lines.
// Relationships that come out equal in ends, type and properties become one.
func (tx *Tx) Merge(groups [][]WholeNode, join []string) error {
	heir := map[string]string{}
	var gone []string
	var updates []Params
	var labels []Relabelling
	for _, group := range groups {
		kept, properties := group[0], group[0].Properties.params()
		relabelling := Relabelling{Element: kept.Element}
		for _, n := range group[1:] {
			heir[n.Element], gone = kept.Element, append(gone, n.Element)
			relabelling.Add = append(relabelling.Add, n.Labels...)
			inherit(properties, n.Properties, join)
		}
		updates, labels = append(updates, Params{"element": kept.Element, "properties": properties}), append(labels, relabelling)
	}
	if _, err := listOver(tx, cypher.CreateRelationships(), "rows", movedRelationships(slices.Concat(groups...), heir)); err != nil {
		return err
	}
	// The others go first: a constraint may keep one of their values unique.
	if err := tx.DeleteNodes(gone); err != nil {
		return err
	}
	if _, err := listOver(tx, cypher.UpdateNodes(), "rows", updates); err != nil {
		return err
	}
	return tx.Relabel(labels)
}

func inherit(properties Params, from Properties, join []string) {
	for property, value := range from {
		have, more := as[string](properties[property]), as[string](value)
		switch {
		case properties[property] == nil || properties[property] == "":
			properties[property] = value
		case have != "" && more != "" && slices.Contains(join, property) && !strings.Contains("\n"+have+"\n", "\n"+more+"\n"):
			properties[property] = have + "\n" + more
		}
	}
}

// movedRelationships returns the relationships that the heirs lack.
func movedRelationships(nodes []WholeNode, heir map[string]string) (moved []Params) {
	resolve := func(end End) string {
		if kept, ok := heir[end.Element]; ok {
			return kept
		}
		return end.Element
	}
	present := map[[4]string]bool{}
	for _, moving := range []bool{false, true} {
		for _, n := range nodes {
			for _, r := range n.Relationships {
				from, to := resolve(r.From), resolve(r.To)
				if moving != (from != r.From.Element || to != r.To.Element) {
					continue
				}
				properties, _ := json.Marshal(r.Properties) // Properties encodes every type that Neo4j stores
				key := [4]string{from, r.Type, to, string(properties)}
				if moving && !present[key] {
					moved = append(moved, Params{"from": from, "type": r.Type, "to": to, "properties": r.Properties.params()})
				}
				present[key] = true
			}
		}
	}
	return moved
}

// NamePage lists the next entities that an alias could join to another: those
// whose key comes from their name, which leaves out pages. The cursor stays as it is at the end.
func (tx *Tx) NamePage(after Cursor) (page []adopt.Named, next Cursor, err error) {
	params := tx.store.pageOf(after, 5000)
	params["name"] = tx.State.Folding.NameProperty
	list, err := tx.List(cypher.PageNames(), params)
	for _, row := range list.Rows() {
		if after = Cursor(row.Text(0)); row.Text(2) == fact.Key(row.Text(3)) {
			label := typeOf(tx.store.entityID(row.Text(0)), row.Text(2), row.Texts(1))
			page = append(page, adopt.Named{Label: label, Name: row.Text(3), Claims: row.Int(4)})
		}
	}
	return page, after, err
}

// Surroundings are what helps to judge whether two entities are the same.
type Surroundings struct {
	// Document is the first that states the entity.
	Document string
	// Neighbours holds the names of related entities, by id. Those of a popular entity are incomplete.
	Neighbours map[string]string
}

// Surroundings reads those of some entities, by id.
func (tx *Tx) Surroundings(entities []string) (map[string]Surroundings, error) {
	const maxNeighbours = 200
	uids := make([]string, len(entities))
	for i, id := range entities {
		uids[i] = tx.store.uid(id)
	}
	list, err := tx.List(cypher.Surroundings(), Params{"uids": unsized(uids), "name": tx.State.Folding.NameProperty, "limit": maxNeighbours})
	all := make(map[string]Surroundings, len(list))
	for _, row := range list.Rows() {
		s := Surroundings{Document: fact.DocumentOf(row.Text(1)), Neighbours: map[string]string{}}
		for _, neighbour := range row.Row(2).Rows() {
			s.Neighbours[tx.store.entityID(neighbour.Text(0))] = neighbour.Text(1)
		}
		all[tx.store.entityID(row.Text(0))] = s
	}
	return all, err
}
