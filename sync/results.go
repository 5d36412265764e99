package sync

import "graphsync/internal/result"

// Report says what a command did, or for a preview what it would do. See go doc graphsync/internal/result Report.
type Report = result.Report

// Action is what happens to a document. See go doc graphsync/internal/result Action.
type Action = result.Action

// Counts are documents by Action. See go doc graphsync/internal/result Counts.
type Counts = result.Counts

// Step is one document's part in a plan. See go doc graphsync/internal/result Step.
type Step = result.Step

// Work counts what a run computed, and what checkpoints spared it. See go doc graphsync/internal/result Work.
type Work = result.Work

// Estimate is work not yet done. See go doc graphsync/internal/result Estimate.
type Estimate = result.Estimate

// Hold is the guard's refusal for one source. See go doc graphsync/internal/result Hold.
type Hold = result.Hold

// Problem is something that kept a run from being whole. See go doc graphsync/internal/result Problem.
type Problem = result.Problem

// Outcome sums up a run. See go doc graphsync/internal/result Outcome.
type Outcome = result.Outcome

// Effect is what happened in the graph. See go doc graphsync/internal/result Effect.
type Effect = result.Effect

// Tally counts things by what happened to them. See go doc graphsync/internal/result Tally.
type Tally = result.Tally

// Status is the state folder's view of its sources. See go doc graphsync/internal/result Status.
type Status = result.Status

// SourceStatus is one source in a Status. See go doc graphsync/internal/result SourceStatus.
type SourceStatus = result.SourceStatus

// Log is the record of past runs. See go doc graphsync/internal/result Log.
type Log = result.Log

// RunRecord is one run in the Log. See go doc graphsync/internal/result RunRecord.
type RunRecord = result.RunRecord

// Event is what one run did to one document. See go doc graphsync/internal/result Event.
type Event = result.Event

// Statement is one thing that a document says. See go doc graphsync/internal/result Statement.
type Statement = result.Statement

// SearchMode is how passages are found. See go doc graphsync/internal/result SearchMode.
type SearchMode = result.SearchMode

// SearchResult holds the hits, best first. See go doc graphsync/internal/result SearchResult.
type SearchResult = result.SearchResult

// Hit is a published passage. See go doc graphsync/internal/result Hit.
type Hit = result.Hit

// Mention is an entity as one passage names it. See go doc graphsync/internal/result Mention.
type Mention = result.Mention

// Explanation gives the passages behind facts. See go doc graphsync/internal/result Explanation.
type Explanation = result.Explanation

// Explained is an entity, or a relationship from it. See go doc graphsync/internal/result Explained.
type Explained = result.Explained

// ExplainedValue is one property, with the claims that won and those that lost. See go doc graphsync/internal/result ExplainedValue.
type ExplainedValue = result.ExplainedValue

// Citation is a passage, and the words in it that state a fact. See go doc graphsync/internal/result Citation.
type Citation = result.Citation

// Difference is one way in which the graph is wrong. See go doc graphsync/internal/result Difference.
type Difference = result.Difference

// Backfilled says what a backfill did, or would do. See go doc graphsync/internal/result Backfilled.
type Backfilled = result.Backfilled

// Attribution counts the nodes or relationships that have one verdict. See go doc graphsync/internal/result Attribution.
type Attribution = result.Attribution

// Pruned counts what no document gives evidence of. See go doc graphsync/internal/result Pruned.
type Pruned = result.Pruned

// Deduplicated says what a dedup did, or would do. See go doc graphsync/internal/result Deduplicated.
type Deduplicated = result.Deduplicated

// Alias is a line for schema.aliases. See go doc graphsync/internal/result Alias.
type Alias = result.Alias

// UsageError is a fault in the settings or in what was asked. See go doc graphsync/internal/result UsageError.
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

const (
	jsonVersion = result.Version
	maxExamples = result.MaxExamples
)
