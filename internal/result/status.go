package result

import (
	"time"

	"graphsync/fact"
)

// Status is what the state folder knows of its sources.
type Status struct {
	Version    int    `json:"version"`
	Collection string `json:"collection"`
	// Server is a URI, or empty for the local server.
	Server string `json:"server"`
	// Running describes the run that is under way.
	Running string       `json:"running,omitempty"`
	Watch   *WatchStatus `json:"watch,omitempty"`
	// Distribution is set only by the `status` command, and only with the `distribute` setting.
	Distribution *Distribution  `json:"distribution,omitempty"`
	LastRefresh  *RunRecord     `json:"last_refresh,omitempty"`
	Sources      []SourceStatus `json:"sources"`
	// Unfinished names work on the whole collection that was begun and not finished.
	Unfinished string `json:"unfinished,omitempty"`
	// SettingsError says why no refresh could run now, such as a fault in the corrections.
	SettingsError string `json:"settings_error,omitempty"`
}

// WatchStatus is the watch that is running.
type WatchStatus struct {
	PID   int       `json:"pid"`
	Since time.Time `json:"since"`
	// PollSeconds is how often it lists every source.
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

// SourceStatus is the state of one source. Each list holds at most its first 1,000 items.
type SourceStatus struct {
	Name string `json:"name"`
	// Foreign is true if the source belongs to another state folder.
	Foreign bool `json:"foreign,omitempty"`
	// LastGood is the end of the last refresh that listed the whole source and held nothing. Single documents may have
	// failed in it.
	LastGood time.Time `json:"last_good,omitzero"`
	// Outdated is true if no refresh has covered it with the current settings, corrections and release.
	Outdated bool `json:"outdated,omitempty"`
	// Polled says why the watch gets no file events from it.
	Polled string `json:"polled,omitempty"`
	// Documents counts its documents by [state](commands.md#document-states).
	Documents   map[string]int `json:"documents"`
	HeldSince   time.Time      `json:"held_since,omitzero"`
	Held        []Problem      `json:"held,omitempty"`
	HeldReasons fact.Drops     `json:"held_reasons,omitempty"`
	// Waiting counts the documents that wait for `budget`, `consent` or a `service`.
	Waiting map[Wait]int `json:"waiting,omitempty"`
	// Kept lists the restored documents that the source no longer has.
	Kept     []string  `json:"kept,omitempty"`
	Problems []Problem `json:"problems"`
	// Troubled counts all its problems.
	Troubled      int        `json:"troubled"`
	DeadLinks     []DeadLink `json:"dead_links"`
	DeadLinkCount int        `json:"dead_link_count"`
	Omitted       []Omission `json:"omitted"`
	OmittedCount  int        `json:"omitted_count"`
}

// DeadLink is a link that leads nowhere, as its document writes it.
type DeadLink struct {
	Document string `json:"document"`
	Link     string `json:"link"`
}
