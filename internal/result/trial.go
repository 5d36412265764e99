package result

import "graphsync/fact"

// Trial says what the current settings would make of some documents.
type Trial struct {
	Report
	// Tried counts the documents that were extracted, or that would be deleted.
	Tried int `json:"tried"`
	// Facts lists the changes to the graph. A fact that another document also states is no change.
	Facts []FactChange `json:"facts"`
	Drops []Drop       `json:"drops"`
	// Projected is the work that a refresh of everything would still take.
	Projected Estimate `json:"projected"`
}

// FactChange is a change to an entity, a relationship or a value.
type FactChange struct {
	// Action is `added`, `changed`, or for a removal `deleted` in `try` and `withdrawn` elsewhere.
	Action       Action   `json:"action"`
	Entity       Mention  `json:"entity"`
	Relationship string   `json:"relationship,omitempty"`
	To           *Mention `json:"to,omitempty"`
	// Property is set for a value.
	Property string `json:"property,omitempty"`
	// Was is the old value.
	Was fact.Value `json:"was,omitempty"`
	// Is holds the new value.
	Is fact.Value `json:"is,omitempty"`
}

// Drop is an item of an extractor's reply that was dropped or rewritten.
type Drop struct {
	Document string `json:"document"`
	// Item is left out if the items were dropped before they could be named.
	Item   string `json:"item,omitempty"`
	Count  int    `json:"count"`
	Reason string `json:"reason"`
}
