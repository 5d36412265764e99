package result

import (
	"time"

	"graphsync/fact"
)

// Status is the state folder's view of its sources. It needs neither the lock
// nor the graph.
type Status struct {
	Version    int    `json:"version"`
	Collection string `json:"collection"`
	// Server is a URI, or empty for the local server.
	Server string `json:"server"`
	// Running describes the run that holds the state folder, if one does.
	Running string `json:"running,omitempty"`
	// Watch is set while a watch runs.
	Watch *WatchStatus `json:"watch,omitempty"`
	// Distribution is set by the command, under the setting distribute.
	Distribution *Distribution `json:"distribution,omitempty"`
	// LastRefresh is the last refresh that has ended, however it did.
	LastRefresh *RunRecord     `json:"last_refresh,omitempty"`
	Sources     []SourceStatus `json:"sources"`
	// Unfinished names work that was begun for the whole collection, if there is any.
	Unfinished string `json:"unfinished,omitempty"`
	// SettingsError says why no refresh could run now, such as a fault in the corrections.
	SettingsError string `json:"settings_error,omitempty"`
}

// WatchStatus is the process that keeps the graph in step.
type WatchStatus struct {
	PID   int       `json:"pid"`
	Since time.Time `json:"since"`
	// PollSeconds is how often it lists everything.
	PollSeconds float64 `json:"poll_seconds"`
}

// BackfillUnfinished is the one kind of Status.Unfinished that no refresh finishes.
const BackfillUnfinished = "a backfill, or its undoing"

// Wait is what a document waits for.
type Wait string

// What documents wait for.
const (
	ForBudget  Wait = "budget"
	ForConsent Wait = "consent"
	// ForService is for a model or an embedder that refused every call, as for a wrong key.
	ForService Wait = "service"
)

// SourceStatus is one source.
type SourceStatus struct {
	Name string `json:"name"`
	// Foreign sources are another state folder's.
	Foreign bool `json:"foreign,omitempty"`
	// LastGood is the end of the last refresh that listed the source whole and
	// held nothing. Single documents may have failed in it.
	LastGood time.Time `json:"last_good,omitzero"`
	// Outdated says that no refresh has covered it under today's settings, corrections and release.
	Outdated bool `json:"outdated,omitempty"`
	// Polled says why the watch finds the source's changes only when it lists everything.
	Polled string `json:"polled,omitempty"`
	// Documents counts by state: pending, processed, failed, parked, ambiguous,
	// conflict, held, waiting, kept and excluded.
	Documents map[string]int `json:"documents"`
	HeldSince time.Time      `json:"held_since,omitzero"`
	// Held are the first documents that are held, each with what would take its facts.
	Held []Problem `json:"held,omitempty"`
	// HeldReasons counts the held documents by what would take their facts, and Waiting those that wait by what for.
	HeldReasons fact.Drops   `json:"held_reasons,omitempty"`
	Waiting     map[Wait]int `json:"waiting,omitempty"`
	// Kept are the first documents that an operator has kept although upstream lacks them.
	Kept []string `json:"kept,omitempty"`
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
