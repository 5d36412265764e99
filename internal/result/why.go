package result

import "graphsync/fact"

// Explanation gives the passages behind facts. A name can fit several entities.
type Explanation struct {
	Version int         `json:"version"`
	Facts   []Explained `json:"facts"`
	// Corrections are those that bear on what was asked, also if they deny it.
	Corrections []Correction `json:"corrections,omitempty"`
	// Withdrawn is set if the graph has lost what was asked for. It is the latest first.
	Withdrawn []Withdrawal `json:"withdrawn,omitempty"`
}

// Correction is an operator's, with what it overrules.
type Correction struct {
	// Says is the correction in words, as in: deny Company "The Company".
	Says   string `json:"says"`
	Reason string `json:"reason,omitempty"`
	Location
	// Documents counts those that say otherwise, and Overruled are the first of their statements.
	Documents int         `json:"documents"`
	Overruled []Overruled `json:"overruled"`
}

// Overruled is what a passage states and a correction takes out. Property is set if that is a value.
type Overruled struct {
	Property string `json:"property,omitempty"`
	Citation
}

// Explained is an entity, or a relationship from it.
type Explained struct {
	Entity Mention `json:"entity"`
	// Relationship and To are set for a relationship.
	Relationship string   `json:"relationship,omitempty"`
	To           *Mention `json:"to,omitempty"`
	// Claims counts the passages that state it, and Passages are the first of them.
	// There are none for a relationship that someone else added.
	Claims   int              `json:"claims"`
	Passages []Citation       `json:"passages"`
	Values   []ExplainedValue `json:"values"`
}

// Subject names an entity or, if to is set, its relationship to another.
func Subject(entity Mention, relationship string, to *Mention) string {
	if to == nil {
		return entity.String()
	}
	return entity.String() + " " + relationship + " " + to.String()
}

// ExplainedValue is one property, with the claims that won and those that lost.
type ExplainedValue struct {
	Property string     `json:"property"`
	Value    fact.Value `json:"value"`
	// From is empty for a property that someone else wrote or changed.
	From []Citation `json:"from"`
	// Losers counts the claims of another value, and Lost are the first of them.
	Losers int        `json:"losers"`
	Lost   []Citation `json:"lost,omitempty"`
}

// Citation is a passage, and the words in it that state a fact.
type Citation struct {
	Document string `json:"document"`
	SourceID string `json:"source_id"`
	Page     int    `json:"page,omitempty"`
	Location
	Words string `json:"words"`
	// PassageOnly says that no words were found that state the fact, so that Words
	// is the whole passage.
	PassageOnly bool       `json:"passage_only,omitempty"`
	Value       fact.Value `json:"value,omitempty"`
	// By names the extractors that found the fact, if the collection has several, or is "corrections".
	By []string `json:"by,omitempty"`
	// Inferred says that backfill attributed the fact to the passage by evidence.
	Inferred bool `json:"inferred,omitempty"`
	// Passage is the whole text, and Marks are the ranges of its bytes that state the fact.
	Passage string   `json:"-"`
	Marks   [][2]int `json:"-"`
}
