package graph

import (
	"slices"
	"strings"

	"graphsync/cypher"
	"graphsync/fact"
)

// A claim is stored on FROM_SOURCE as name, values (a JSON object), links (a
// list of "TYPE:uid"), link_values (a JSON object by link) and origin.

func (s *Store) linkName(kind, to string) string { return kind + ":" + s.uid(to) }

// claimRow encodes a claim as a parameter of the statements that write entities.
func (s *Store) claimRow(source string, c fact.Claim) []any {
	links, linkValues := make([]string, len(c.Links)), map[string]fact.Values{}
	for i, link := range c.Links {
		links[i] = s.linkName(link.Type, link.To)
		if len(link.Values) > 0 {
			linkValues[links[i]] = link.Values
		}
	}
	return []any{source, c.Name, orNull(toJSON(c.Values)), listOrNull(links), orNull(toJSON(linkValues)), orNull(string(c.Origin))}
}

// readClaim reads [name, values, links, link_values] and, if there, origin.
// It leaves out what it cannot parse, so that verify reports that as a difference.
func (s *Store) readClaim(row Row) fact.Claim {
	c := fact.Claim{Name: row.Text(0), Values: fromJSON[fact.Values](row.Text(1))}
	linkValues := fromJSON[map[string]fact.Values](row.Text(3))
	for _, name := range row.Texts(2) {
		if kind, uid, _ := strings.Cut(name, ":"); fact.SafeName(kind) && s.entityID(uid) != "" {
			c.Links = append(c.Links, fact.Link{Type: kind, To: s.entityID(uid), Values: linkValues[name]})
		}
	}
	slices.SortFunc(c.Links, fact.CompareLinks)
	if len(row) > 4 {
		c.Origin = fact.Origin(row.Text(4))
	}
	return c
}

// typeOf returns the label that, with the key, hashes to the entity's id, or "" if
// none does. Other writers may have given the node more labels.
func typeOf(entity, key string, labels []string) string {
	for _, label := range labels {
		if label != cypher.EntityLabel && fact.EntityID(label, key) == entity {
			return label
		}
	}
	return ""
}

// readMention reads [uid, labels, key] and then a claim.
func (s *Store) readMention(row Row) fact.Claim {
	c := fact.Claim{Name: row.Text(3)}
	if len(row) > 4 {
		c = s.readClaim(row[3:])
	}
	c.Entity, c.Key = s.entityID(row.Text(0)), row.Text(2)
	c.Label = typeOf(c.Entity, c.Key, row.Texts(1))
	if !slices.Contains(row.Texts(1), cypher.EntityLabel) {
		c.Label = ""
	}
	return c
}
