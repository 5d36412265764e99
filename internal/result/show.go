package result

// Shown is a document, or else the entities that have a name.
type Shown struct {
	Version  int            `json:"version"`
	Document *ShownDocument `json:"document,omitempty"`
	Entities []ShownEntity  `json:"entities"`
}

// ShownEntity is an entity with its values, and a page of its relationships.
type ShownEntity struct {
	Explained
	// Total counts the relationships in both directions. The outgoing ones come first.
	Total         int         `json:"total"`
	Relationships []Explained `json:"relationships"`
}

// ShownDocument is a page of a document's passages, in their order.
type ShownDocument struct {
	ID string `json:"id"`
	Location
	// Total counts all its passages.
	Total    int            `json:"total"`
	Passages []ShownPassage `json:"passages"`
}

// ShownPassage is a passage of a ShownDocument.
type ShownPassage struct {
	SourceID string `json:"source_id"`
	Page     int    `json:"page"`
	Location
	Text     string    `json:"text"`
	Entities []Mention `json:"entities"`
}
