// Package result holds what commands return, and the Recorder that gathers a
// command's events into its Report. Package sync gives each type under the same name.
package result

import (
	"time"

	"graphsync/fact"
)

// Version is in every result. Fields are added without changing it.
const Version = 1

// Report says what a command did, or for a preview what it would do.
type Report struct {
	Version int `json:"version"`
	// Run is the id in the log. A preview has none.
	Run     int64 `json:"run,omitempty"`
	Preview bool  `json:"preview,omitempty"`

	Documents Counts `json:"documents"`
	Graph     Effect `json:"graph"`
	Work      Work   `json:"work"`
	// Estimate is the work that a preview would do, or that waits for --accept-recipe.
	Estimate *Estimate `json:"estimate,omitempty"`

	// Steps lists the documents of a preview, a deletion or a restore.
	Steps []Step `json:"steps,omitempty"`
	// Digest identifies the set of documents that a deletion takes.
	Digest string `json:"digest,omitempty"`

	// Losses are those that passed the guard and are large. A quiet run prints them.
	Losses Losses `json:"losses,omitzero"`

	Holds    []Hold    `json:"holds,omitempty"`
	Problems []Problem `json:"problems,omitempty"`
	Notices  []string  `json:"notices,omitempty"`
	// Warnings are faults in documents that were published all the same. Each is reported once.
	Warnings []Warning `json:"warnings,omitempty"`
	// Omitted counts what the documents that this run built have, and their passages lack.
	Omitted []Omission `json:"omitted,omitempty"`
	// DeadLinks counts the links that lead nowhere, in the documents that this run built.
	DeadLinks int `json:"dead_links,omitempty"`
	// Skipped counts the files that are no documents, by type or by reason, and SkippedFiles names them under the same keys.
	Skipped      fact.Drops          `json:"skipped,omitempty"`
	SkippedFiles map[string][]string `json:"skipped_files,omitempty"`
	// Dropped counts what replies held that could not be kept as it was, and DroppedFrom does so by document.
	Dropped     fact.Drops            `json:"dropped,omitempty"`
	DroppedFrom map[string]fact.Drops `json:"dropped_from,omitempty"`
	// Seconds holds the duration of each phase, and the "total".
	Seconds map[string]float64 `json:"seconds,omitempty"`
}

// Dropped says what the drop of a collection did, or for a preview what it would do.
type Dropped struct {
	Report
	Collection string `json:"collection"`
	// Server is a URI, or empty for the local server.
	Server string `json:"server"`
	// Existed says that the database had the collection.
	Existed bool `json:"existed"`
	// Indexes names the indexes and constraints that go.
	Indexes []string `json:"indexes"`
}

// Action is what happens to a document.
type Action string

// The actions.
const (
	Added     Action = "added"
	Changed   Action = "changed"
	Unchanged Action = "unchanged"
	Moved     Action = "moved"
	Deleted   Action = "deleted"
	Restored  Action = "restored"
	// Relinked documents were not edited, but a document that they link to came, went or moved.
	Relinked Action = "relinked"
	// Observed is for the log: the run found that another host had changed the document.
	Observed Action = "observed"
	// Withdrawn is for a fact or a sentence.
	Withdrawn Action = "withdrawn"
	// Refilled documents were published again after the graph had lost them.
	Refilled Action = "refilled"
	// Held documents would lose their facts, and wait for the operator.
	Held   Action = "held"
	Failed Action = "failed"
	// Parked documents failed too often to be tried again unasked.
	Parked Action = "parked"
	// Conflict is a change under on_change: hold.
	Conflict Action = "conflict"
	// Waiting documents need more budget, or --accept-recipe.
	Waiting Action = "waiting"
	// Unknown documents could not be seen, and keep their facts.
	Unknown Action = "unknown"
	// Excluded documents are upstream, and an operator deleted them or purged their text.
	Excluded Action = "excluded"
	// Spared documents were held, and came back before the confirmation.
	Spared Action = "spared"
	// Superseded documents were changed by another host during the run.
	Superseded Action = "superseded"
	// Remains is purged text that could not be erased without losing what others wrote.
	Remains Action = "remains"
)

// Between returns what became of something that differs, given whether it was there before and after. Gone is the action for one that went.
func Between(before, after bool, gone Action) Action {
	switch {
	case !before:
		return Added
	case !after:
		return gone
	}
	return Changed
}

// Counts are documents by Action. Failed includes the parked.
type Counts struct {
	Added      int `json:"added"`
	Changed    int `json:"changed"`
	Unchanged  int `json:"unchanged"`
	Moved      int `json:"moved"`
	Deleted    int `json:"deleted"`
	Held       int `json:"held"`
	Failed     int `json:"failed"`
	Parked     int `json:"parked"`
	Conflict   int `json:"conflict"`
	Waiting    int `json:"waiting"`
	Unknown    int `json:"unknown"`
	Excluded   int `json:"excluded"`
	Restored   int `json:"restored"`
	Refilled   int `json:"refilled"`
	Spared     int `json:"spared"`
	Superseded int `json:"superseded"`
	Relinked   int `json:"relinked"`
}

// ByAction returns the counter of each action.
func (c *Counts) ByAction() map[Action]*int {
	return map[Action]*int{
		Added: &c.Added, Changed: &c.Changed, Unchanged: &c.Unchanged, Moved: &c.Moved, Deleted: &c.Deleted,
		Held: &c.Held, Failed: &c.Failed, Parked: &c.Parked, Conflict: &c.Conflict, Waiting: &c.Waiting,
		Unknown: &c.Unknown, Excluded: &c.Excluded, Restored: &c.Restored, Refilled: &c.Refilled,
		Spared: &c.Spared, Superseded: &c.Superseded, Relinked: &c.Relinked,
	}
}

// Add counts n documents under an action.
func (c *Counts) Add(action Action, n int) {
	if counter := c.ByAction()[action]; counter != nil {
		*counter += n
	}
	if action == Parked {
		c.Failed += n
	}
}

// Step is one document's part in a plan.
type Step struct {
	Action   Action `json:"action"`
	Document string `json:"document"`
	Reason   string `json:"reason"`
}

// Work counts what a run computed, and what checkpoints spared it.
type Work struct {
	// Parsed counts documents, and Recognized pages given to OCR.
	Parsed     int `json:"parsed"`
	Recognized int `json:"recognized"`
	// Extracted, Enriched and Embedded count the passages that were sent.
	Extracted int `json:"extracted"`
	Enriched  int `json:"enriched"`
	Embedded  int `json:"embedded"`
	// Reused counts the passages whose facts were already paid for.
	Reused      int `json:"reused"`
	TokensSpent int `json:"tokens_spent"`
	TokensSaved int `json:"tokens_saved"`
}

// Estimate is work not yet done. Its tokens are a guess from the text's length.
type Estimate struct {
	Parse        int `json:"parse"`
	OCR          int `json:"ocr"`
	Extract      int `json:"extract"`
	Enrich       int `json:"enrich"`
	Embed        int `json:"embed"`
	InputTokens  int `json:"input_tokens"`
	OutputTokens int `json:"output_tokens"`
	EmbedTokens  int `json:"embed_tokens"`
	// Cost is in the currency of the prices in the settings, and 0 without them.
	Cost float64 `json:"cost"`
}

// Hold is the guard's refusal for one source.
type Hold struct {
	Source string `json:"source"`
	// Count documents are held, Of those published; Limit may go unconfirmed.
	Count int `json:"count"`
	Of    int `json:"of"`
	Limit int `json:"limit"`
	// Earlier counts the losses that passed within guard.window, and that count toward the limit too.
	Earlier int `json:"earlier,omitempty"`
	// EmptyFolders lost all their documents and are still there, as a dropped mount is.
	EmptyFolders []string `json:"empty_folders,omitempty"`
	// Reasons counts the held documents by what would take their facts.
	Reasons fact.Drops `json:"reasons"`
}

// Problem is something that kept a run from being whole.
type Problem struct {
	// Action is Failed, Parked, Unknown, Conflict, Waiting or Remains.
	Action Action `json:"action"`
	// Subject is a document, a folder or a source.
	Subject string    `json:"subject"`
	Reason  string    `json:"reason"`
	Since   time.Time `json:"since"`
	// New is false if an earlier run reported the same.
	New bool `json:"new"`
}

// Warning is a fault at a line of a document.
type Warning struct {
	Document string `json:"document"`
	Line     int    `json:"line,omitempty"`
	Reason   string `json:"reason"`
}

// Omission counts, by kind, what was hidden, unreadable or masked in one document.
type Omission struct {
	Document string     `json:"document"`
	Kinds    fact.Drops `json:"kinds"`
}

// Outcome sums up a run.
type Outcome string

// The outcomes. A Report has one of the first three; the log has all.
const (
	OutcomeDone        Outcome = "done"
	OutcomePartial     Outcome = "partly done"
	OutcomeHeld        Outcome = "held"
	OutcomeFailed      Outcome = "failed"
	OutcomeInterrupted Outcome = "interrupted"
	OutcomeRunning     Outcome = "running"
	OutcomeKilled      Outcome = "killed"
)

// Outcome says whether the run was whole. Held deletions outrank problems.
func (r Report) Outcome() Outcome {
	switch {
	case len(r.Holds) > 0:
		return OutcomeHeld
	case len(r.Problems) > 0:
		return OutcomePartial
	}
	return OutcomeDone
}
