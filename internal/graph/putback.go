package graph

import (
	"cmp"
	"maps"
	"slices"

	"graphsync/cypher"
)

// Return holds the writes that put archived additions back on the nodes that are in the graph.
// Writing one twice changes nothing.
type Return struct {
	// Rest is what stays archived of each of the additions.
	Rest []Additions
	// Count is how many labels, properties and relationships go back. Stranded
	// counts the relationships that are first found to lack their other end.
	Count, Stranded int

	tx *Tx
	// nodes holds, by element id, the nodes that were looked at.
	nodes map[string]WholeNode
	// properties holds what to set on nodes, and onRelationships on relationships of ours, by element id.
	properties, onRelationships map[string]Params
	labels                      []Relabelling
	relationships               []WholeRelationship
	// counted holds the properties of our relationships that Count includes.
	counted map[[2]string]bool
}

// PlanReturn works out what can be put back, and writes nothing. Where two additions
// give the same property, the first counts.
func (tx *Tx) PlanReturn(all []Additions, names Names) (*Return, error) {
	r := &Return{
		Rest: slices.Clone(all), tx: tx, nodes: map[string]WholeNode{},
		properties: map[string]Params{}, onRelationships: map[string]Params{}, counted: map[[2]string]bool{},
	}
	var identities []Identity
	for _, a := range all {
		identities = append(identities, a.Identity)
		for _, attached := range a.Relationships {
			identities = append(identities, attached.identity())
		}
	}
	found, err := tx.locate(identities, names)
	if err != nil {
		return nil, err
	}
	if err := r.readNodes(found); err != nil {
		return nil, err
	}
	for i := range r.Rest {
		if element := found[r.Rest[i].Identity]; element != "" {
			if err := r.place(&r.Rest[i], element, found); err != nil {
				return nil, err
			}
		}
	}
	return r, nil
}

func (r *Return) readNodes(found map[Identity]string) error {
	var elements []string
	for _, a := range r.Rest {
		if found[a.Identity] == "" {
			continue
		}
		elements = append(elements, found[a.Identity])
		for _, attached := range a.Relationships {
			if attached.OtherElement != "" {
				elements = append(elements, attached.OtherElement)
			}
		}
	}
	list, err := listOver(r.tx, cypher.DescribeNodes(), "elements", slices.Compact(slices.Sorted(slices.Values(elements))))
	for _, row := range list.Rows() {
		r.nodes[row.Text(0)] = WholeNode{Element: row.Text(0), Labels: row.Texts(1), Properties: row.Map(4)}
	}
	return err
}

// place plans the writes for the additions of a node that is there, and leaves in them what must wait.
func (r *Return) place(a *Additions, element string, found map[Identity]string) error {
	if r.properties[element] == nil {
		r.properties[element] = Params{}
	}
	if a.Passage != "" {
		a.Properties = displaced(a.Properties)
	}
	r.nodes[element].Properties.restore(a.Properties, r.properties[element])
	if len(a.Labels) > 0 {
		r.labels = append(r.labels, Relabelling{Element: element, Add: a.Labels})
	}
	r.Count += len(a.Labels) + len(a.Properties)
	var waiting []Attached
	for _, attached := range a.Relationships {
		other := r.nodes[attached.OtherElement]
		if !attached.isStill(other.Labels, other.Properties) {
			other.Element = ""
		}
		from, to := element, cmp.Or(found[attached.identity()], other.Element)
		if !attached.Outgoing {
			from, to = to, from
		}
		placed, err := r.attach(attached, from, to)
		if err != nil {
			return err
		}
		if !placed {
			waiting = append(waiting, attached)
		}
		// A relationship between nodes of ours is back as soon as both are.
		if !placed && !a.Reported && attached.identity() == (Identity{}) {
			r.Stranded++
		}
	}
	a.Labels, a.Properties, a.Relationships, a.Reported = nil, nil, waiting, true
	return nil
}

func (r *Return) attach(attached Attached, from, to string) (placed bool, _ error) {
	switch {
	case from == "" || to == "":
		return false, nil
	case !attached.Ours:
		r.relationships = append(r.relationships, WholeRelationship{attached.Element, attached.Type, attached.Properties, End{Element: from}, End{Element: to}})
		return true, nil
	}
	list, err := listOver(r.tx, cypher.FindOurRelationships(), "rows", []Params{{"from": from, "type": attached.Type, "to": to}})
	if err != nil || len(list) == 0 || len(list.Row(0)) == 0 {
		return false, err
	}
	element, stored := list.Row(0).Row(0).Text(0), Properties(list.Row(0).Row(0).Map(1))
	if r.onRelationships[element] == nil {
		r.onRelationships[element] = Params{}
	}
	maps.Copy(stored, r.onRelationships[element])
	stored.restore(attached.Properties, r.onRelationships[element])
	// A claim is archived from both its ends.
	for name := range attached.Properties {
		if key := [2]string{element, name}; !r.counted[key] {
			r.counted[key] = true
			r.Count++
		}
	}
	return true, nil
}

// Empty reports whether nothing can be put back.
func (r *Return) Empty() bool { return r.Count+len(r.relationships) == 0 }

// Write makes the changes in the transaction that planned them.
func (r *Return) Write() error {
	rows := func(byElement map[string]Params) (all []Params) {
		for element, properties := range byElement {
			if len(properties) > 0 {
				all = append(all, Params{"element": element, "properties": properties})
			}
		}
		return all
	}
	if _, err := listOver(r.tx, cypher.UpdateNodes(), "rows", rows(r.properties)); err != nil {
		return err
	}
	if _, err := listOver(r.tx, cypher.UpdateRelationships(), "rows", rows(r.onRelationships)); err != nil {
		return err
	}
	if err := r.tx.Relabel(r.labels); err != nil {
		return err
	}
	distinct, err := r.tx.joinEnds(r.relationships)
	r.Count += distinct
	return err
}
