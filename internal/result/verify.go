package result

// Verification counts what `verify` checked, and lists the differences.
type Verification struct {
	Version       int `json:"version"`
	Documents     int `json:"documents"`
	Passages      int `json:"passages"`
	Entities      int `json:"entities"`
	Relationships int `json:"relationships"`
	// Found counts the differences.
	Found int `json:"found"`
	// Differences holds the first of them.
	Differences []Difference `json:"differences"`
	// Remaining counts those that were not repaired.
	Remaining int      `json:"remaining"`
	Notices   []string `json:"notices,omitempty"`
}

// Difference is one way in which the graph is wrong.
type Difference struct {
	Subject string `json:"subject"`
	Problem string `json:"problem"`
}
