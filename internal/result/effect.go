package result

// MaxExamples bounds each list of examples in a result.
const MaxExamples = 8

// Effect is what happened in the graph.
type Effect struct {
	Entities      Tally `json:"entities"`
	Relationships Tally `json:"relationships"`
	// Values counts properties, of both entities and relationships.
	Values Tally `json:"values"`
	// Foreign counts the relationships that others added and that left with a deleted node.
	Foreign int    `json:"foreign_relationships"`
	Others  Others `json:"others,omitzero"`
	// Withdrawn holds examples of what was removed or changed.
	Withdrawn []string `json:"withdrawn,omitempty"`
}

// Others counts the labels, properties, relationships and nodes that others added, by what happened to them.
type Others struct {
	Archived int `json:"archived"`
	PutBack  int `json:"put_back"`
	// Purged counts those erased with a purged document.
	Purged int `json:"purged"`
	// Credentials counts the secrets that were not archived.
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

// Losses describes a large loss that the guard allowed.
type Losses struct {
	Folders []LostFolder `json:"folders,omitempty"`
	// Facts counts the withdrawn facts, if their share is large.
	Facts int `json:"facts,omitempty"`
	// Of counts the facts that there were before.
	Of int `json:"of,omitempty"`
}

// LostFolder is a folder whose documents were all deleted.
type LostFolder struct {
	Folder    string `json:"folder"`
	Documents int    `json:"documents"`
}

// Share is the part of the facts that was lost, from 0 to 1.
func (l Losses) Share() float64 { return float64(l.Facts) / float64(max(l.Of, 1)) }
