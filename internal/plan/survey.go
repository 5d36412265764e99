package plan

import (
	"graphsync/fact"
	"graphsync/manifest"
)

// Survey is a source as planning needs it. Documents that are known to be unchanged
// are only counted, so its size follows the change.
type Survey struct {
	Source       string
	Observations []Observation
	// Unobserved counts the published documents that have no observation.
	Unobserved int
	// Partial says that only some paths are refreshed. The unobserved documents are then outside them.
	Partial bool
	// Unsettled says that some documents were left out, because they are in the middle of a change.
	Unsettled bool
	// Rendered says that a server makes the documents on request.
	Rendered bool
	// EmptyFolders are the paths of the folders that are there and hold nothing.
	EmptyFolders []string
	// Unread holds a gap for each listed document that could not be downloaded, or one for the whole source.
	Unread []fact.Gap
	// Dropped says that the settings no longer have the source.
	Dropped bool
}

// Observation is a row of the ledger beside what upstream has now.
type Observation struct {
	Row      manifest.Document
	Presence Presence
	// Version is set if the document is present, and Err if it could not be read.
	Version manifest.Version
	Err     error
	// Gap says why the document is Unknown.
	Gap fact.Gap
	// LeftOut says that the document is Absent because today's settings do not take it.
	LeftOut bool
	// Outside says that the document is not under the paths that are refreshed. It
	// counts toward the guard and can be one end of a move, but has no step of its own.
	Outside bool
	// Refilled says that this run has published the document again already.
	Refilled bool
}

// Presence is what a listing proves about a document.
type Presence int

// Unknown is the zero value, so that a forgotten case deletes nothing.
const (
	Unknown Presence = iota
	Present
	Absent
)
