package result

// MaxExamples bounds each list of examples in a result.
const MaxExamples = 8

// Effect is what happened in the graph.
type Effect struct {
	Entities      Tally `json:"entities"`
	Relationships Tally `json:"relationships"`
	// Values are single properties, of entities and relationships alike.
	Values Tally `json:"values"`
	// Foreign counts the relationships of others that went with nodes of ours.
	Foreign int    `json:"foreign_relationships"`
	Others  Others `json:"others,omitzero"`
	// Withdrawn holds examples of what went or changed.
	Withdrawn []string `json:"withdrawn,omitempty"`
}

// Others counts the labels, properties, relationships and nodes that others wrote, by what happened to them.
type Others struct {
	Archived int `json:"archived"`
	PutBack  int `json:"put_back"`
	// Purged went with a purged document, and Credentials are not archived because they are secret.
	Purged      int `json:"purged"`
	Credentials int `json:"credentials"`
}

// Tally counts things by what happened to them.
type Tally struct {
	Added   int `json:"added"`
	Changed int `json:"changed"`
	Removed int `json:"removed"`
}
