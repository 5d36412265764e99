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

// Count adds one thing that was Added, Changed or taken away.
func (t *Tally) Count(action Action) {
	switch action {
	case Added:
		t.Added++
	case Changed:
		t.Changed++
	default:
		t.Removed++
	}
}

// Losses are what a refresh took out of the graph that an operator should hear of.
type Losses struct {
	// Folders had several documents, and have none now.
	Folders []LostFolder `json:"folders,omitempty"`
	// Facts counts the entities, relationships and values that were withdrawn, Of those that there were. Both are 0 unless the share is large.
	Facts int `json:"facts,omitempty"`
	Of    int `json:"of,omitempty"`
}

// LostFolder is a folder whose documents were all deleted.
type LostFolder struct {
	Folder    string `json:"folder"`
	Documents int    `json:"documents"`
}

// Share is the part of the facts that was lost, from 0 to 1.
func (l Losses) Share() float64 { return float64(l.Facts) / float64(max(l.Of, 1)) }
