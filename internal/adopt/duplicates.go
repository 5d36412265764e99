package adopt

import (
	"cmp"
	"slices"
	"strings"

	"graphsync/fact"
)

// Group is one or more unowned nodes with the same type and key. The first stays.
type Group struct {
	Label, Name string
	Members     []Member
}

// Member is a node of a group. Outside is its label that the vocabulary lacks, if it is to lose one.
type Member struct {
	*Node
	Outside string
}

// Untidy returns the groups that have duplicates or, with relabel, a label outside
// the vocabulary. It looks only at unowned nodes that have the name property.
func Untidy(nodes []Node, vocabulary *fact.Vocabulary, nameProperty string, relabel bool) []Group {
	byID := map[string]*Group{}
	for i := range nodes {
		n := &nodes[i]
		key, name := vocabulary.Name(n.Values[nameProperty].Text())
		if n.Entity != "" || key == "" {
			continue
		}
		written, label := Type(n.Labels, vocabulary)
		member, id := Member{Node: n}, fact.EntityID(label, key)
		if relabel && written != label {
			member.Outside = written
		}
		if byID[id] == nil {
			byID[id] = &Group{Label: label, Name: name}
		}
		byID[id].Members = append(byID[id].Members, member)
	}
	var groups []Group
	for _, g := range byID {
		if len(g.Members) > 1 || g.Members[0].Outside != "" {
			slices.SortFunc(g.Members, func(a, b Member) int {
				return cmp.Or(len(b.Values)-len(a.Values), strings.Compare(a.Element, b.Element))
			})
			groups = append(groups, *g)
		}
	}
	slices.SortFunc(groups, func(a, b Group) int {
		return cmp.Or(strings.Compare(a.Label, b.Label), strings.Compare(a.Name, b.Name))
	})
	return groups
}
