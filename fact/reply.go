package fact

import (
	"fmt"
	"slices"
)

// Reply is what an extractor says of one passage, before the schema applies.
type Reply struct {
	Entities      []Entity       `json:"entities"`
	Relationships []Relationship `json:"relationships"`
	// Dropped counts what was discarded or rewritten while reading the reply.
	Dropped Drops `json:"dropped,omitempty"`
	// Tokens is what the reply cost. Each reuse of the reply counts that many as saved.
	Tokens int `json:"tokens,omitempty"`
}

// Entity is one thing that a passage mentions.
type Entity struct {
	// ID ties the entity to relationships within one reply.
	ID   string `json:"id"`
	Type string `json:"type"`
	// Name may be empty if a property holds it: the schema's name property,
	// or else name, title, id or key.
	Name       string `json:"name"`
	Properties Values `json:"properties,omitempty"`
	// Key, if set, identifies the entity exactly, with no case folding or aliases.
	Key string `json:"key,omitempty"`
	// Origin is empty unless the mention was adopted from an existing graph.
	Origin Origin `json:"origin,omitempty"`
}

// Relationship joins two entities of the same reply by their ids.
type Relationship struct {
	From       string `json:"from"`
	To         string `json:"to"`
	Type       string `json:"type"`
	Properties Values `json:"properties,omitempty"`
}

// Origin says how a claim came to be, if not by extraction.
type Origin string

// The origins of adopted claims.
const (
	// Recorded mentions were linked to the passage by another pipeline. Their
	// values and relationships are still inferred.
	Recorded Origin = "recorded"
	// Inferred mentions were found by looking for the name in the passage.
	Inferred Origin = "inferred"
)

// Drops counts discarded items by reason. A reason never quotes a document.
type Drops map[string]int

// Add counts n items under a reason.
func (d *Drops) Add(reason string, n int) {
	if n == 0 {
		return
	}
	if *d == nil {
		*d = Drops{}
	}
	(*d)[reason] += n
}

// Merge adds all of other's counts.
func (d *Drops) Merge(other Drops) {
	for reason, n := range other {
		d.Add(reason, n)
	}
}

// Validate checks that entity ids are present and unique.
func (r Reply) Validate() error {
	seen := make(map[string]bool, len(r.Entities))
	for i, e := range r.Entities {
		if e.ID == "" {
			return fmt.Errorf("entity %d of the reply has no id: give each entity one", i+1)
		}
		if seen[e.ID] {
			return fmt.Errorf("two entities have the id %.40q: ids must be unique, and 1 and \"1\" count as the same", e.ID)
		}
		seen[e.ID] = true
	}
	return nil
}

// NameUnder returns the entity's name, and the property it was taken from if
// the Name field is empty.
func (e Entity) NameUnder(nameProperty string) (name, property string) {
	if e.Name != "" {
		return e.Name, ""
	}
	for _, property := range []string{nameProperty, "name", "title", "id", "key"} {
		if name := e.Properties[property].Text(); name != "" {
			return name, property
		}
	}
	return "", ""
}

// Extended returns the reply with what an enricher added to it.
func (r Reply) Extended(additions Reply) Reply {
	if len(r.Entities) == 0 && r.Tokens == 0 && r.Dropped == nil {
		return additions
	}
	sum := Reply{
		Entities: slices.Concat(r.Entities, additions.Entities), Relationships: slices.Concat(r.Relationships, additions.Relationships),
		Tokens: r.Tokens + additions.Tokens,
	}
	sum.Dropped.Merge(r.Dropped)
	sum.Dropped.Merge(additions.Dropped)
	return sum
}
