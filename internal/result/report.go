// Package result holds what commands return, and the Recorder that gathers a
// command's events into its Report. Package sync gives each type under the same name.
//
// `make docs` writes docs/reference/json.md from these types and their comments.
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
	// Run is the run's number in the log. A preview has none.
	Run     int64 `json:"run,omitempty"`
	Preview bool  `json:"preview,omitempty"`

	Documents Counts `json:"documents"`
	Graph     Effect `json:"graph"`
	Work      Work   `json:"work"`
	// Estimate is the work that a preview would do, or that waits for `--accept-recipe`.
	Estimate *Estimate `json:"estimate,omitempty"`

	// Steps lists the documents of a preview, a deletion or a restore.
	Steps []Step `json:"steps,omitempty"`
	// Digest identifies the set of documents in a deletion, for `delete --expect`.
	Digest string `json:"digest,omitempty"`

	Losses Losses `json:"losses,omitzero"`

	Holds    []Hold    `json:"holds,omitempty"`
	Problems []Problem `json:"problems,omitempty"`
	Notices  []string  `json:"notices,omitempty"`
	Warnings []Warning `json:"warnings,omitempty"`
	// Omitted says what was hidden, unreadable or masked in the documents that this run read.
	Omitted []Omission `json:"omitted,omitempty"`
	// DeadLinks counts the links in those documents that lead nowhere.
	DeadLinks int `json:"dead_links,omitempty"`
	// Skipped counts the files that are not documents, by type or reason.
	Skipped fact.Drops `json:"skipped,omitempty"`
	// SkippedFiles names those files, under the same keys.
	SkippedFiles map[string][]string `json:"skipped_files,omitempty"`
	// Dropped counts the items of extractors' replies that were dropped or rewritten, by reason.
	Dropped fact.Drops `json:"dropped,omitempty"`
	// DroppedFrom gives the same counts for each document.
	DroppedFrom map[string]fact.Drops `json:"dropped_from,omitempty"`
	// Seconds holds the duration of each phase, and the `total`.
	Seconds map[string]float64 `json:"seconds,omitempty"`
}

// Dropped says what `drop` did, or for a preview what it would do.
type Dropped struct {
	Report
	Collection string `json:"collection"`
	// Server is a URI, or empty for the local server.
	Server string `json:"server"`
	// Existed is true if the database had the collection.
	Existed bool `json:"existed"`
	// Indexes names the indexes and constraints that are removed.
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

// Counts counts documents by what a run did to them.
type Counts struct {
	Added     int `json:"added"`
	Changed   int `json:"changed"`
	Unchanged int `json:"unchanged"`
	Moved     int `json:"moved"`
	Deleted   int `json:"deleted"`
	Held      int `json:"held"`
	// Failed includes the parked documents.
	Failed   int `json:"failed"`
	Parked   int `json:"parked"`
	Conflict int `json:"conflict"`
	Waiting  int `json:"waiting"`
	// Unknown counts the documents that could not be listed.
	Unknown  int `json:"unknown"`
	Excluded int `json:"excluded"`
	Restored int `json:"restored"`
	// Refilled counts those published again because the graph had lost them.
	Refilled int `json:"refilled"`
	// Spared counts those that were held and came back before the confirmation.
	Spared int `json:"spared"`
	// Superseded counts those that another host changed first.
	Superseded int `json:"superseded"`
	// Relinked counts those that were not edited, but have a link whose target was added, moved or deleted.
	Relinked int `json:"relinked"`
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
	// Action is one of the names in [Counts](#counts).
	Action   Action `json:"action"`
	Document string `json:"document"`
	Reason   string `json:"reason"`
}

// Work counts what a run computed, and what it reused.
type Work struct {
	// Parsed counts documents.
	Parsed int `json:"parsed"`
	// Recognized counts the pages sent to OCR.
	Recognized int `json:"recognized"`
	// Extracted counts the passages sent to extractors.
	Extracted int `json:"extracted"`
	Enriched  int `json:"enriched"`
	Embedded  int `json:"embedded"`
	// Reused counts the passages whose facts were already paid for.
	Reused      int `json:"reused"`
	TokensSpent int `json:"tokens_spent"`
	TokensSaved int `json:"tokens_saved"`
}

// Estimate is work that is not done yet. Its tokens are estimated from the length of the text.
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

// Hold describes the deletions that the guard holds in one source.
type Hold struct {
	Source string `json:"source"`
	// Count counts the held documents.
	Count int `json:"count"`
	// Of counts the source's published documents.
	Of int `json:"of"`
	// Limit is how many may be lost without confirmation.
	Limit int `json:"limit"`
	// Earlier counts the losses within `guard.window`, which count toward the limit too.
	Earlier int `json:"earlier,omitempty"`
	// EmptyFolders names the folders that still exist and have lost all their documents.
	EmptyFolders []string `json:"empty_folders,omitempty"`
	// Reasons counts the held documents by reason.
	Reasons fact.Drops `json:"reasons"`
}

// Problem is something that kept a run from finishing all its work.
type Problem struct {
	// Action is `failed`, `parked`, `unknown`, `conflict`, `waiting`, or `remains` for text that a purge could not erase.
	Action Action `json:"action"`
	// Subject is a document, a folder or a source.
	Subject string    `json:"subject"`
	Reason  string    `json:"reason"`
	Since   time.Time `json:"since"`
	// New is false if an earlier run reported the same problem.
	New bool `json:"new"`
}

// Warning is a fault in a document that was published anyway. It is reported once.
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
