package manifest

import (
	"cmp"
	"time"

	"graphsync/fact"
)

// Document is a row of the ledger.
type Document struct {
	ID string `json:"id"`
	// Seen is the latest version that upstream had. It is zero once upstream
	// is known to have none.
	Seen Version `json:"seen,omitzero"`
	// Published is the newest generation known to have committed.
	Published fact.Pointer `json:"published,omitzero"`
	// Answers says where each of Published.Links leads. It counts only if it has the fingerprint Published.Resolved.
	Answers []string `json:"answers,omitempty"`
	// GraphGeneration is the generation that the graph has. It differs from that of
	// Published after the graph was emptied, or restored from a backup.
	GraphGeneration fact.Token `json:"tip,omitempty"`
	// Pending is a generation whose commit has begun and has no known outcome.
	Pending fact.Token `json:"pending,omitempty"`
	// Decision is the newest that this folder knows, which the graph may lack.
	Decision fact.Decision `json:"decision,omitzero"`
	// Erased says that the document is purged, and that its text has left this folder.
	Erased bool `json:"erased,omitempty"`

	Failure Failure   `json:"failure,omitzero"`
	Hold    fact.Hold `json:"hold,omitzero"`
	// NewlyReadable says that an upgrade made the document readable, and that it waits for consent to be paid for.
	NewlyReadable bool `json:"newly_readable,omitempty"`
	// Waiting says what the last refresh of the document lacked to bring it up to date, such as budget.
	Waiting string `json:"waiting,omitempty"`
	// Conflict is when a change under on_change: hold was first seen.
	Conflict time.Time `json:"conflict,omitzero"`
}

// Version is one state of a document upstream.
type Version struct {
	URI    string      `json:"uri"`
	Format fact.Format `json:"format"`
	Stamp  string      `json:"stamp,omitempty"`
	Memo   string      `json:"memo,omitempty"`
	// FileID is that of the entry, and Permalink that of its listing.
	FileID    string         `json:"file_id,omitempty"`
	Permalink fact.Permalink `json:"permalink,omitempty"`
	// Modified is upstream's time of the last change in seconds since 1970, or 0 if it gives none.
	Modified int64 `json:"modified,omitempty"`
	// SHA256 is empty if the bytes could not be read.
	SHA256 string `json:"sha256,omitempty"`
	Size   int64  `json:"size,omitempty"`
	// Blank says that the bytes are only white space.
	Blank bool `json:"blank,omitempty"`
	// Rereads is the digest of an earlier version with the same content upstream. The two
	// differ only because a release changed how the upstream turns that content into bytes.
	Rereads string `json:"rereads,omitempty"`
	// Omitted counts what a site's page has and these bytes lack.
	Omitted fact.Omitted `json:"omitted,omitempty"`
	// CopyOf is the purged document whose bytes or text keep this version out.
	CopyOf string `json:"copy_of,omitempty"`
}

// Failure is why a document could not be prepared.
type Failure struct {
	Error string    `json:"error"`
	Since time.Time `json:"since"`
	// Work identifies the bytes and the recipe that the attempts were spent on.
	Work     string `json:"work,omitempty"`
	Attempts int    `json:"attempts,omitempty"`
	Parked   bool   `json:"parked,omitempty"`
}

// ConflictReason says why a document is in the state Conflict.
const ConflictReason = "it changed, and on_change is hold"

// State is a document's place in the ledger.
type State string

// The states of a document.
const (
	Pending   State = "pending"
	Processed State = "processed"
	Failed    State = "failed"
	Parked    State = "parked"
	Ambiguous State = "ambiguous"
	Conflict  State = "conflict"
	Held      State = "held"
	Waiting   State = "waiting"
	// Kept documents were restored by an operator, and upstream lacks them, or has them only empty or as the restore undid them.
	Kept State = "kept"
	// Excluded documents were deleted by an operator, or are copies of purged ones.
	Excluded State = "excluded"
	// Gone rows are only tombstones.
	Gone State = "gone"
)

// States lists the states that are counted: all but Gone.
func States() []State {
	return []State{Processed, Pending, Ambiguous, Failed, Parked, Conflict, Held, Waiting, Kept, Excluded}
}

// State is computed from the row, so that a new version cannot inherit the state of the old one.
func (d Document) State() State {
	switch {
	case d.Pending != "":
		return Ambiguous
	case d.KeptOut():
		return Excluded
	case d.Hold.Kind != "":
		return Held
	case !d.Conflict.IsZero():
		return Conflict
	case d.Failure.Parked:
		return Parked
	case d.Failure.Error != "":
		return Failed
	case !d.Published.Live() && d.Seen == Version{}:
		return Gone
	case d.Waiting != "":
		return Waiting
	case !d.Published.Live(), d.Behind():
		return Pending
	case d.Decision.Verdict == fact.Restored && d.Seen.SHA256 != d.Published.SHA256 && (d.Seen.Blank || d.Seen.SHA256 == "" || d.Seen.SHA256 == d.Decision.SHA256):
		return Kept
	case d.Seen != Version{} && d.Seen.SHA256 != d.Published.SHA256:
		return Pending
	}
	return Processed
}

// KeptOut reports whether an operator's deletion or purge keeps the document out of the graph.
func (d Document) KeptOut() bool {
	return d.Decision.Excludes() || d.Seen.CopyOf != "" && !d.Published.Live()
}

// HoldUnshared reports whether the graph, and so other hosts, lack the row's hold or its end.
func (d Document) HoldUnshared() bool { return d.Published.Live() && !d.Hold.Equal(d.Published.Hold) }

// Behind reports whether the graph has lost the document's published generation.
func (d Document) Behind() bool { return d.GraphGeneration != d.Published.Generation }

// NextToken returns a token for the document's next generation.
func (d Document) NextToken(now time.Time) fact.Token {
	return max(d.GraphGeneration, d.Published.Generation).Next(now)
}

// Entry returns the document as its upstream last listed it.
func (d Document) Entry() fact.Entry {
	_, path := fact.SplitID(d.ID)
	return fact.Entry{Path: path, URI: cmp.Or(d.Seen.URI, d.Published.URI), Format: cmp.Or(d.Seen.Format, d.Published.Format), Stamp: d.Seen.Stamp, FileID: d.Seen.FileID, Memo: d.Seen.Memo}
}

// ChangeKey is a hash of all that would make a listed document need work. If it
// equals the key in the ledger, the row need not be read.
func ChangeKey(listed fact.Entry, recipe string) string {
	return fact.Fingerprint(listed.URI, string(listed.Format), listed.Stamp, listed.Memo, recipe)
}

// AbsentKey is the change key of a row that needs no work while upstream lacks it.
const AbsentKey = "gone"

// changeKey is empty for a row that must be read whatever upstream lists.
func (d Document) changeKey() string {
	switch state := d.State(); {
	case d.Behind() || d.HoldUnshared() || d.Decision != d.Published.Decision || d.Decision.Verdict != "":
		return ""
	case state == Gone:
		return AbsentKey
	case state == Processed && d.Seen.Stamp != "" && d.Seen.URI == d.Published.URI:
		return ChangeKey(d.Entry(), d.Published.Recipe)
	}
	return ""
}
