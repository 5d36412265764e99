package graph

import (
	"errors"
	"slices"

	"graphsync/cypher"
	"graphsync/fact"
	"graphsync/internal/adopt"
)

// ErrForeignChanged means that nodes of others are no longer as they were read.
var ErrForeignChanged = errors.New("another program changed the graph during this run: stop it, and run the same command again")

// Adoption is what it takes to give a node back as it was.
type Adoption struct {
	Entity string `json:"-"`
	// Added are the labels that the node lacked.
	Added []string `json:"added,omitempty"`
	// Had lists those of our properties that it had already, and Displaced holds
	// the values among them that were not ours.
	Had       []string   `json:"had,omitempty"`
	Displaced Properties `json:"displaced,omitempty"`
}

// Mark makes entities of nodes, to which the same transaction must give claims.
// Shown returns the name that those will write. It returns what was changed,
// which is nothing for a node that is marked already.
func (tx *Tx) Mark(entities []*adopt.Entity, shown func(*adopt.Entity) string) ([]Adoption, error) {
	byLabel, byUID := map[string][]Params{}, map[string]*adopt.Entity{}
	for _, e := range entities {
		if uid := tx.store.uid(e.ID); byUID[uid] == nil {
			byUID[uid] = e
			byLabel[e.Label] = append(byLabel[e.Label], Params{"element": e.Element, "naming": e.Naming, "name": e.Values[e.Naming].Native(), "uid": uid, "key": e.OurKey})
		}
	}
	var adoptions []Adoption
	for label, rows := range byLabel {
		statement, err := cypher.MarkNodes(label)
		if err != nil {
			return nil, err
		}
		list, err := tx.List(statement, Params{"rows": unsized(rows), "collection": tx.store.settings.Collection, "name": tx.State.Folding.NameProperty})
		if err != nil {
			return nil, err
		}
		if len(list) != len(rows) {
			return nil, ErrForeignChanged
		}
		for _, was := range list.Rows() {
			if e := byUID[was.Text(0)]; was.Map(2)["uid"] != was.Text(0) {
				adoptions = append(adoptions, tx.adoption(e, shown(e), was))
			}
		}
	}
	return adoptions, nil
}

func (tx *Tx) adoption(e *adopt.Entity, name string, was Row) Adoption {
	a := Adoption{Entity: e.ID, Displaced: Properties{}}
	a.Added = slices.DeleteFunc([]string{cypher.EntityLabel, e.Label}, func(label string) bool { return slices.Contains(was.Texts(1), label) })
	for _, each := range [][3]string{
		{"uid", "uid", was.Text(0)}, {"collection", "collection", tx.store.settings.Collection},
		{"key", "key", e.OurKey}, {"name", tx.State.Folding.NameProperty, name},
	} {
		if value, property := was.Map(2)[each[0]], each[1]; value != nil {
			if a.Had = append(a.Had, property); as[string](value) != each[2] {
				a.Displaced[property] = value
			}
		}
	}
	return a
}

// Revert shows an adopted node as it was before.
func (a Adoption) Revert(n *adopt.Node, nameProperty string) {
	n.Labels = slices.DeleteFunc(n.Labels, func(label string) bool { return slices.Contains(a.Added, label) })
	for _, property := range []string{"key", nameProperty} {
		if !slices.Contains(a.Had, property) {
			delete(n.Values, property)
		} else if value := a.Displaced[property]; value != nil && n.Values != nil {
			n.Values[property] = fact.ValueOf(value)
		}
	}
}

// MarkRelationships makes relationships ours. The same transaction must give them claims.
func (tx *Tx) MarkRelationships(edges []*adopt.Edge, nodes []adopt.Node) error {
	if len(edges) == 0 {
		return nil
	}
	rows := make([]Params, len(edges))
	for i, e := range edges {
		rows[i] = Params{"element": e.Element, "type": e.Type, "from": nodes[e.From].Element, "to": nodes[e.To].Element}
	}
	tx.store.created.forget()
	found, err := tx.List(seeking(cypher.MarkRelationships(), len(rows)), Params{"rows": unsized(rows)})
	if err == nil && found.Int(0) != len(rows) {
		return ErrForeignChanged
	}
	return err
}

// Tie joins documents, by id, to the other pipeline's nodes for them.
func (tx *Tx) Tie(records map[string][]*adopt.Record) error {
	var rows []Params
	for id, all := range records {
		list := make([]any, len(all))
		for i, r := range all {
			list[i] = []any{r.Element, r.Whole}
		}
		rows = append(rows, Params{"uid": tx.store.documentUID(id), "records": list})
	}
	_, err := listOver(tx, cypher.TieRecords(), "rows", rows)
	return err
}

// Relabelling changes the labels of one node.
type Relabelling struct {
	Element     string
	Add, Remove []string
}

// Relabel applies relabellings.
func (tx *Tx) Relabel(all []Relabelling) error {
	rows := make([]Params, len(all))
	for i, r := range all {
		rows[i] = Params{"element": r.Element, "add": r.Add, "remove": r.Remove}
	}
	_, err := listOver(tx, cypher.Relabel(), "rows", rows)
	return err
}

// Adopter is the version of a document that adopted another pipeline's node.
type Adopter struct {
	Document string `json:"document"`
	SHA256   string `json:"sha256"`
	// Whole says that the node stands for the whole document, and is not a chunk.
	Whole bool `json:"whole,omitempty"`
}

// UntieRecords parts documents from the chunks that they adopted and, where the map
// says by id that the document is deleted, from the other pipeline's nodes for the
// whole document. It returns those that no document has any more, by element id.
func (tx *Tx) UntieRecords(deleted map[string]bool) (map[string]Adopter, error) {
	var rows []Params
	for id, gone := range deleted {
		rows = append(rows, Params{"uid": tx.store.documentUID(id), "deleted": gone})
	}
	list, err := listOver(tx, cypher.UntieRecords(), "rows", rows)
	untied := map[string]Adopter{}
	for _, row := range list.Rows() {
		untied[row.Text(0)] = Adopter{row.Text(1), row.Text(2), row.Bool(3)}
	}
	return untied, err
}
