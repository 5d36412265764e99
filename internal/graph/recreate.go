package graph

import (
	"cmp"
	"maps"
	"slices"

	"graphsync/cypher"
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
		present[row.Text(0)] = nodeFingerprint(row.Texts(1), Properties(row.Map(3)).public())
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
	var elements []string
	for _, r := range all {
		elements = append(elements, r.From.Element, r.To.Element)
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
		return cmp.Or(recreated[was.Element], is.Element)
	}
	rows := map[[4]string]Params{}
	for _, r := range all {
		from, to := find(r.From), find(r.To)
		if from == "" || to == "" {
			lost++
			continue
		}
		key := [4]string{from, r.Type, to, nodeFingerprint(nil, r.Properties)}
		rows[key] = Params{"from": from, "type": r.Type, "to": to, "properties": r.Properties.params(), "count": as[int64](rows[key]["count"]) + 1}
	}
	_, err = listOver(tx, cypher.RecreateRelationships(), "rows", slices.Collect(maps.Values(rows)))
	return lost, err
}
