package result

import "graphsync/fact"

// Shown is a document, or else the entities that have a name.
type Shown struct {
	Version  int            `json:"version"`
	Document *ShownDocument `json:"document,omitempty"`
	Entities []ShownEntity  `json:"entities"`
}

// ShownEntity is an entity with its values and relationships.
type ShownEntity struct {
	Explained
	// Total counts its relationships before `--offset` and `--limit` apply.
	Total int `json:"total"`
	// Relationships starts with the outgoing ones.
	Relationships []Explained `json:"relationships"`
}

// ShownDocument is a document with its passages in order.
type ShownDocument struct {
	ID string `json:"id"`
	Location
	// Total counts its passages before `--offset` and `--limit` apply.
	Total    int            `json:"total"`
	Passages []ShownPassage `json:"passages"`
	// Offset counts the passages before these.
	Offset int `json:"-"`
	// Generation tells one version of the document from another.
	Generation fact.Token  `json:"-"`
	Format     fact.Format `json:"-"`
}

// ShownPassage is one of a document's passages.
type ShownPassage struct {
	SourceID string `json:"source_id"`
	Page     int    `json:"page"`
	Location
	Text     string    `json:"text"`
	Entities []Mention `json:"entities"`
	// Facts are set if they were asked for.
	Facts   []MarkedStatement `json:"-"`
	Context fact.Context      `json:"-"`
}

// MarkedStatement is what a passage says, with the ranges of its bytes that say it.
type MarkedStatement struct {
	Statement
	Marks [][2]int
}
