package result

import "time"

// Status is the state folder's view of its sources. It needs neither the lock
// nor the graph.
type Status struct {
	Version    int    `json:"version"`
	Collection string `json:"collection"`
	// Server is a URI, or empty for the local server.
	Server string `json:"server"`
	// Running describes the run that holds the state folder, if one does.
	Running string `json:"running,omitempty"`
	// LastRefresh is the last refresh that has ended, however it did.
	LastRefresh *RunRecord     `json:"last_refresh,omitempty"`
	Sources     []SourceStatus `json:"sources"`
}

// SourceStatus is one source.
type SourceStatus struct {
	Name string `json:"name"`
	// Foreign sources are another state folder's.
	Foreign bool `json:"foreign,omitempty"`
	// LastGood is the end of the last refresh that listed the source whole and
	// held nothing. Single documents may have failed in it.
	LastGood time.Time `json:"last_good,omitzero"`
	// Documents counts by state: pending, processed, failed, parked, ambiguous,
	// conflict, held and excluded.
	Documents map[string]int `json:"documents"`
	HeldSince time.Time      `json:"held_since,omitzero"`
	// Problems are the first failures, conflicts and gaps, of Troubled in all.
	Problems []Problem `json:"problems"`
	Troubled int       `json:"troubled"`
	// DeadLinks are the first links that lead nowhere, of DeadLinkCount in all.
	DeadLinks     []DeadLink `json:"dead_links"`
	DeadLinkCount int        `json:"dead_link_count"`
	// Omitted are the first published documents whose passages lack something, of OmittedCount in all.
	Omitted      []Omission `json:"omitted"`
	OmittedCount int        `json:"omitted_count"`
}

// DeadLink is a link that leads nowhere, as its document writes it.
type DeadLink struct {
	Document string `json:"document"`
	Link     string `json:"link"`
}
