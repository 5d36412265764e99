package result

// MaxExamples bounds each list of examples in a result.
const MaxExamples = 8

// Effect is what happened in the graph.
type Effect struct {
	Entities      Tally `json:"entities"`
	Relationships Tally `json:"relationships"`
	// Values are single properties, of entities and relationships alike.
	Values Tally `json:"values"`
	// Foreign counts the relationships of others that went with pruned entities.
	Foreign int `json:"foreign_relationships"`
	// Withdrawn holds examples of what went or changed.
	Withdrawn []string `json:"withdrawn,omitempty"`
}

// Tally counts things by what happened to them.
type Tally struct {
	Added   int `json:"added"`
	Changed int `json:"changed"`
	Removed int `json:"removed"`
}
