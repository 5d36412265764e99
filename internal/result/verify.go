package result

// Verification is how the graph compares with what its documents claim.
type Verification struct {
	Version int `json:"version"`
	// What was checked.
	Documents     int `json:"documents"`
	Passages      int `json:"passages"`
	Entities      int `json:"entities"`
	Relationships int `json:"relationships"`
	// Found counts the differences, and Differences names the first of them.
	Found       int          `json:"found"`
	Differences []Difference `json:"differences"`
	// Remaining is Found, or after a repair what it could not mend.
	Remaining int      `json:"remaining"`
	Notices   []string `json:"notices,omitempty"`
}

// Difference is one way in which the graph is wrong.
type Difference struct {
	Subject string `json:"subject"`
	Problem string `json:"problem"`
}
