package sync

import "graphsync/internal/result"

// Report says what a command did, or for a preview what it would do; see [result.Report].
type Report = result.Report

// Action is what happens to a document; see [result.Action].
type Action = result.Action

// Counts are documents by Action; see [result.Counts].
type Counts = result.Counts

// Step is one document's part in a plan; see [result.Step].
type Step = result.Step

// Work counts what a run computed, and what checkpoints spared it; see [result.Work].
type Work = result.Work

// Estimate is work not yet done; see [result.Estimate].
type Estimate = result.Estimate

// Hold is the guard's refusal for one source; see [result.Hold].
type Hold = result.Hold

// Problem is something that kept a run from being whole; see [result.Problem].
type Problem = result.Problem

// Outcome sums up a run; see [result.Outcome].
type Outcome = result.Outcome

// Effect is what happened in the graph; see [result.Effect].
type Effect = result.Effect

// Tally counts things by what happened to them; see [result.Tally].
type Tally = result.Tally

// Status is the state folder's view of its sources; see [result.Status].
type Status = result.Status

// SourceStatus is one source in a Status; see [result.SourceStatus].
type SourceStatus = result.SourceStatus

// Log is the record of past runs; see [result.Log].
type Log = result.Log

// RunRecord is one run in the Log; see [result.RunRecord].
type RunRecord = result.RunRecord

// Event is what one run did to one document; see [result.Event].
type Event = result.Event

// Statement is one thing that a document says; see [result.Statement].
type Statement = result.Statement

// SearchMode is how passages are found; see [result.SearchMode].
type SearchMode = result.SearchMode

// SearchResult holds the hits, best first; see [result.SearchResult].
type SearchResult = result.SearchResult

// Hit is a published passage; see [result.Hit].
type Hit = result.Hit

// Mention is an entity as one passage names it; see [result.Mention].
type Mention = result.Mention

// Explanation gives the passages behind facts; see [result.Explanation].
type Explanation = result.Explanation

// Explained is an entity, or a relationship from it; see [result.Explained].
type Explained = result.Explained

// ExplainedValue is one property, with the claims that won and those that lost; see [result.ExplainedValue].
type ExplainedValue = result.ExplainedValue

// Citation is a passage, and the words in it that state a fact; see [result.Citation].
type Citation = result.Citation

// Verification is how the graph compares with what its documents claim; see [result.Verification].
type Verification = result.Verification

// Difference is one way in which the graph is wrong; see [result.Difference].
type Difference = result.Difference

// Backfilled says what a backfill did, or would do; see [result.Backfilled].
type Backfilled = result.Backfilled

// Attribution counts the nodes or relationships that have one verdict; see [result.Attribution].
type Attribution = result.Attribution

// Pruned counts what no document gives evidence of; see [result.Pruned].
type Pruned = result.Pruned

// Deduplicated says what a dedup did, or would do; see [result.Deduplicated].
type Deduplicated = result.Deduplicated

// Alias is a line for schema.aliases; see [result.Alias].
type Alias = result.Alias

// UsageError is a fault in the settings or in what was asked; see [result.UsageError].
type UsageError = result.UsageError

// The actions.
const (
	Added      = result.Added
	Changed    = result.Changed
	Unchanged  = result.Unchanged
	Moved      = result.Moved
	Deleted    = result.Deleted
	Restored   = result.Restored
	Refilled   = result.Refilled
	Held       = result.Held
	Failed     = result.Failed
	Parked     = result.Parked
	Conflict   = result.Conflict
	Waiting    = result.Waiting
	Unknown    = result.Unknown
	Excluded   = result.Excluded
	Spared     = result.Spared
	Superseded = result.Superseded
)

// The outcomes.
const (
	OutcomeDone        = result.OutcomeDone
	OutcomePartial     = result.OutcomePartial
	OutcomeHeld        = result.OutcomeHeld
	OutcomeFailed      = result.OutcomeFailed
	OutcomeInterrupted = result.OutcomeInterrupted
	OutcomeRunning     = result.OutcomeRunning
	OutcomeKilled      = result.OutcomeKilled
)

// The modes of a search.
const (
	Keyword = result.Keyword
	Vector  = result.Vector
	Hybrid  = result.Hybrid
)
