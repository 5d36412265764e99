package result

// Schema says what a collection holds. Each list starts with the most common.
type Schema struct {
	Version    int    `json:"version"`
	Collection string `json:"collection"`
	Documents  int    `json:"documents"`
	Passages   int    `json:"passages"`
	// TextProperty is the property of a `Source` node that holds the passage's text.
	TextProperty  string             `json:"text_property"`
	Types         []EntityType       `json:"types"`
	Relationships []RelationshipType `json:"relationships"`
}

// EntityType is a label of entities.
type EntityType struct {
	Type       string     `json:"type"`
	Count      int        `json:"count"`
	Properties []Property `json:"properties"`
}

// RelationshipType is a type of relationship between two types of entity.
type RelationshipType struct {
	From       string     `json:"from"`
	Type       string     `json:"type"`
	To         string     `json:"to"`
	Count      int        `json:"count"`
	Properties []Property `json:"properties"`
}

// Property is a property of a type of entity or relationship.
type Property struct {
	Name string `json:"name"`
	// Types lists the types of its values, as Cypher names them.
	Types []string `json:"types"`
	// Count counts the entities or relationships that have it.
	Count int `json:"count"`
}
