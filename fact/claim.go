package fact

import (
	"maps"
	"slices"
)

// Passage is the part of a document that an answer cites, with what it claims.
type Passage struct {
	Text    string  `json:"text"`
	Page    int     `json:"page,omitempty"`
	Context Context `json:"context,omitzero"`
	// Claims are sorted by entity id, one for each entity.
	Claims []Claim `json:"claims,omitempty"`
	// Shares is set if the claims come from one of several extractors, or were corrected. Stated reads it.
	Shares []Share `json:"shares,omitempty"`
	// Adopted holds the existing facts that backfill attributed to the passage.
	// If set, it is used in place of an extractor's reply.
	Adopted *Reply `json:"adopted,omitempty"`
	// Vector is saved in a checkpoint of its own, because it depends on the input
	// and not on the claims.
	Vector []float32 `json:"-"`
}

// ManyPassages is the number above which a document is large. A large document is stored compressed, and written in parts of this size.
const ManyPassages = 2000

// Claim is all that one passage says of one entity.
type Claim struct {
	Entity string `json:"entity"`
	Label  string `json:"label"`
	Key    string `json:"key"`
	Name   string `json:"name"`
	Values Values `json:"values,omitempty"`
	// Links are the outgoing relationships, sorted by type and target. The same
	// passage has a claim on each target.
	Links  []Link `json:"links,omitempty"`
	Origin Origin `json:"origin,omitempty"`
}

// Link is a claimed relationship to the entity with the id To.
type Link struct {
	Type   string `json:"type"`
	To     string `json:"to"`
	Values Values `json:"values,omitempty"`
}

// Equal reports whether two claims say the same.
func (c Claim) Equal(other Claim) bool {
	return c.Entity == other.Entity && c.Label == other.Label && c.Key == other.Key &&
		c.Name == other.Name && c.Origin == other.Origin && maps.Equal(c.Values, other.Values) &&
		slices.EqualFunc(c.Links, other.Links, func(a, b Link) bool {
			return a.Type == b.Type && a.To == b.To && maps.Equal(a.Values, b.Values)
		})
}

// Link returns the claim's relationship of the same type and target as l, and whether it has one.
func (c Claim) Link(l Link) (Link, bool) {
	if at, found := slices.BinarySearchFunc(c.Links, l, CompareLinks); found {
		return c.Links[at], true
	}
	return Link{}, false
}

// ClaimOn returns the claim on an entity among those of one passage, and whether there is one.
func ClaimOn(claims []Claim, entity string) (Claim, bool) {
	if at, found := slices.BinarySearchFunc(claims, Claim{Entity: entity}, CompareClaims); found {
		return claims[at], true
	}
	return Claim{}, false
}

// ReplyOf builds a reply from which the same claims would be derived.
func ReplyOf(claims []Claim) Reply {
	var reply Reply
	for _, c := range claims {
		e := Entity{ID: c.Entity, Type: c.Label, Name: c.Name, Properties: c.Values, Origin: c.Origin}
		// A key that came from the name is made again, so that it follows today's rules for names.
		if c.Label == PageLabel || c.Key != Key(c.Name) && c.Key != folded(c.Name) {
			e.Key = c.Key
		}
		reply.Entities = append(reply.Entities, e)
		for _, l := range c.Links {
			reply.Relationships = append(reply.Relationships, Relationship{From: c.Entity, To: l.To, Type: l.Type, Properties: l.Values})
		}
	}
	return reply
}

// Describe names an entity for a person, on one short line.
func Describe(label, name string) string { return label + " " + String(name).Brief() }

// HasAdopted reports whether backfill gave the passage any of its claims.
func (p Passage) HasAdopted() bool {
	return p.Adopted != nil || slices.ContainsFunc(p.Stated()[0].Claims, func(c Claim) bool { return c.Origin != "" })
}
