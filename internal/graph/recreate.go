package graph

import (
	"cmp"
	"maps"
	"slices"

	"graphsync/cypher"
	"graphsync/fact"
)

// Neo4j reuses element ids, so an archived id counts only if its node is still what it was.

// RecreateNodes makes archived nodes again, without their relationships, and returns
// the element id of each. One that the graph still has under its Element is not made twice.
// Taken holds the ids that earlier calls returned, which are those of other nodes.
func (tx *Tx) RecreateNodes(nodes []WholeNode, taken map[string]bool) ([]string, error) {
	elements := make([]string, len(nodes))
	for i, n := range nodes {
		elements[i] = n.Element
	}
	list, err := listOver(tx, cypher.DescribeNodes(), "elements", elements)
	if err != nil {
		return nil, err
	}
	present := map[string]string{}
	for _, row := range list.Rows() {
		present[row.Text(0)] = nodeFingerprint(row.Texts(1), Properties(row.Map(4)).public(new(int)))
	}
	var missing []int
	var rows []Params
	for i, n := range nodes {
		if !taken[n.Element] && present[n.Element] == nodeFingerprint(n.Labels, n.Properties) {
			delete(present, n.Element)
		} else {
			missing, rows = append(missing, i), append(rows, Params{"labels": n.Labels, "properties": n.Properties.params()})
		}
	}
	made, err := listOver(tx, cypher.RecreateNodes(), "rows", rows)
	for n, i := range missing[:len(made)] {
		elements[i] = made.Text(n)
	}
	return elements, err
}

// RecreateRelationships makes archived relationships again, unless they are there, and
// returns how many lack an end. Equal ones must be in one call. Recreated maps the
// archived ids of nodes to those that RecreateNodes returned.
func (tx *Tx) RecreateRelationships(all []WholeRelationship, recreated map[string]string) (lost int, err error) {
	var elements, uids []string
	for _, r := range all {
		elements, uids = append(elements, r.From.Element, r.To.Element), append(uids, r.From.UID, r.To.UID)
	}
	entities, err := tx.elementsByName(slices.DeleteFunc(uids, func(uid string) bool { return tx.store.entityID(uid) == "" }), nil, nil)
	if err != nil {
		return 0, err
	}
	list, err := listOver(tx, cypher.DescribeNodes(), "elements", slices.Compact(slices.Sorted(slices.Values(elements))))
	if err != nil {
		return 0, err
	}
	present := map[string]End{}
	for _, row := range list.Rows() {
		present[row.Text(0)] = readEnd(row)
	}
	find := func(was End) string {
		// Adopting a node, or undoing that, changes some of its labels.
		is := present[was.Element]
		if is.Name != was.Name || len(was.Labels) > 0 && !slices.ContainsFunc(was.Labels, func(l string) bool { return slices.Contains(is.Labels, l) }) {
			is = End{}
		}
		return cmp.Or(recreated[was.Element], entities[tx.store.entityID(was.UID)], is.Element)
	}
	var joined []WholeRelationship
	for _, r := range all {
		if r.From.Element, r.To.Element = find(r.From), find(r.To); r.From.Element != "" && r.To.Element != "" {
			joined = append(joined, r)
		}
	}
	_, err = tx.joinEnds(joined)
	return len(all) - len(joined), err
}

// joinEnds makes relationships between the elements that they name, unless equal ones are there.
// One may be given twice, once from each end. It returns how many distinct ones it was given.
func (tx *Tx) joinEnds(all []WholeRelationship) (distinct int, err error) {
	rows, seen := map[string]Params{}, map[string]bool{}
	for _, r := range all {
		key := fact.Fingerprint(r.From.Element, r.Type, r.To.Element, nodeFingerprint(nil, r.Properties))
		if !seen[key+r.Element] {
			seen[key+r.Element] = true
			rows[key] = Params{"from": r.From.Element, "type": r.Type, "to": r.To.Element, "properties": r.Properties.params(), "count": as[int64](rows[key]["count"]) + 1}
		}
	}
	_, err = listOver(tx, cypher.RecreateRelationships(), "rows", slices.Collect(maps.Values(rows)))
	return len(seen), err
}
