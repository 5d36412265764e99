package result

import "graphsync/fact"

// Explanation gives the passages behind facts. A name can fit several entities.
type Explanation struct {
	Version int         `json:"version"`
	Facts   []Explained `json:"facts"`
	// Corrections lists those that affect what was asked for.
	Corrections []Correction `json:"corrections,omitempty"`
	// Withdrawn is set if the graph has lost what was asked for. It starts with the latest.
	Withdrawn []Withdrawal `json:"withdrawn,omitempty"`
}

// Correction is an entry in the file of corrections, with what it overrules.
type Correction struct {
	// Says is the correction in words.
	Says   string `json:"says"`
	Reason string `json:"reason,omitempty"`
	Location
	// Documents counts the documents that say otherwise.
	Documents int         `json:"documents"`
	Overruled []Overruled `json:"overruled"`
}

// Overruled is a statement that a correction overrules.
type Overruled struct {
	// Property is set for a value.
	Property string `json:"property,omitempty"`
	Citation
}

// Explained is an entity, or a relationship from it, with its evidence.
type Explained struct {
	Entity       Mention  `json:"entity"`
	Relationship string   `json:"relationship,omitempty"`
	To           *Mention `json:"to,omitempty"`
	// Claims counts the passages that state it. It is 0 for a relationship that someone else added.
	Claims int `json:"claims"`
	// Passages cites the first of them.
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
	// From is empty for a value that someone else wrote.
	From []Citation `json:"from"`
	// Losers counts the claims of another value.
	Losers int `json:"losers"`
	// Lost cites the first of them.
	Lost []Citation `json:"lost,omitempty"`
}

// Citation is a passage, and the words in it that state a fact.
type Citation struct {
	Document string `json:"document"`
	SourceID string `json:"source_id"`
	Page     int    `json:"page,omitempty"`
	Location
	Words string `json:"words"`
	// PassageOnly is true if no words were found that state the fact. `words` is then the whole passage.
	PassageOnly bool       `json:"passage_only,omitempty"`
	Value       fact.Value `json:"value,omitempty"`
	// By names the extractors that found the fact, if there are several, or is `corrections`.
	By []string `json:"by,omitempty"`
	// Inferred is true if `backfill` inferred this passage from the names in it.
	Inferred bool `json:"inferred,omitempty"`
	// Passage is the whole text, and Marks are the ranges of its bytes that state the fact.
	Passage string   `json:"-"`
	Marks   [][2]int `json:"-"`
}
