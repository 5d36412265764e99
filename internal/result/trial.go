package result

import "graphsync/fact"

// Trial says what today's settings would make of some documents. Its Report is a preview's, with the work that was paid for.
type Trial struct {
	Report
	// Tried counts the documents that were extracted, or that would be deleted.
	Tried int `json:"tried"`
	// Facts are the changes to the graph as a whole, so one that another document states too is not among them.
	Facts []FactChange `json:"facts"`
	// Drops are the items that an extractor found, and that are left out or rewritten.
	Drops []Drop `json:"drops"`
	// Projected is the work that a refresh of the whole collection would still take. The
	// extractors' tokens are scaled by what the tried passages really took.
	Projected Estimate `json:"projected"`
}

// FactChange is an entity, a relationship or a value that would come, change or go.
type FactChange struct {
	// Action is Added, Changed or Deleted.
	Action Action  `json:"action"`
	Entity Mention `json:"entity"`
	// Relationship and To are set for a relationship and for its values.
	Relationship string   `json:"relationship,omitempty"`
	To           *Mention `json:"to,omitempty"`
	// Property is set for a value, with what it was and what it would be.
	Property string     `json:"property,omitempty"`
	Was      fact.Value `json:"was,omitempty"`
	Is       fact.Value `json:"is,omitempty"`
}

// Drop is an item of a reply that is left out or rewritten.
type Drop struct {
	Document string `json:"document"`
	// Item is empty if it was dropped before it could be named. Count is then how many there were.
	Item   string `json:"item,omitempty"`
	Count  int    `json:"count"`
	Reason string `json:"reason"`
}
