package sync

import "graphsync/internal/result"

// UsageError is a fault in the settings or in what was asked. Nothing was changed. Its field Err is the cause.
type UsageError = result.UsageError

// ErrNotFound is wrapped by the UsageError of a name that stands for nothing.
var ErrNotFound = result.ErrNotFound

// What Refresh, Delete, Restore, Resolve and Drop return. For a type's fields, run go doc graphsync/internal/result NAME.
type (
	Report     = result.Report
	Action     = result.Action
	Counts     = result.Counts
	Step       = result.Step
	Work       = result.Work
	Estimate   = result.Estimate
	Hold       = result.Hold
	Problem    = result.Problem
	Warning    = result.Warning
	Omission   = result.Omission
	Outcome    = result.Outcome
	Effect     = result.Effect
	Tally      = result.Tally
	Others     = result.Others
	Losses     = result.Losses
	LostFolder = result.LostFolder
	Dropped    = result.Dropped
)

// What Status and Log return. For a type's fields, run go doc graphsync/internal/result NAME.
type (
	Status       = result.Status
	SourceStatus = result.SourceStatus
	WatchStatus  = result.WatchStatus
	Distribution = result.Distribution
	Worker       = result.Worker
	Queued       = result.Queued
	DeadLink     = result.DeadLink
	Wait         = result.Wait
	Log          = result.Log
	RunRecord    = result.RunRecord
	Event        = result.Event
	Statement    = result.Statement
	Rewording    = result.Rewording
)

// What Search, Eval, Show, Why and Schema return. For a type's fields, run go doc graphsync/internal/result NAME.
type (
	SearchMode       = result.SearchMode
	SearchResult     = result.SearchResult
	Hit              = result.Hit
	Via              = result.Via
	Evaluation       = result.Evaluation
	ModeScore        = result.ModeScore
	Miss             = result.Miss
	Question         = result.Question
	Need             = result.Need
	Shown            = result.Shown
	ShownDocument    = result.ShownDocument
	ShownPassage     = result.ShownPassage
	MarkedStatement  = result.MarkedStatement
	ShownEntity      = result.ShownEntity
	Schema           = result.Schema
	EntityType       = result.EntityType
	RelationshipType = result.RelationshipType
	Property         = result.Property
	Location         = result.Location
	Mention          = result.Mention
	Explanation      = result.Explanation
	Explained        = result.Explained
	ExplainedValue   = result.ExplainedValue
	Citation         = result.Citation
	Correction       = result.Correction
	Overruled        = result.Overruled
)

// What Changes returns. For a type's fields, run go doc graphsync/internal/result NAME.
type (
	Changes        = result.Changes
	DocumentChange = result.DocumentChange
	Change         = result.Change
	SentenceChange = result.SentenceChange
	DatedValue     = result.DatedValue
	Moment         = result.Moment
	Cause          = result.Cause
	Withdrawal     = result.Withdrawal
)

// What Try returns. For a type's fields, run go doc graphsync/internal/result NAME.
type (
	Trial      = result.Trial
	FactChange = result.FactChange
	Drop       = result.Drop
)

// What Verify, Backfill and Dedup return. For a type's fields, run go doc graphsync/internal/result NAME.
type (
	Verification = result.Verification
	Difference   = result.Difference
	Backfilled   = result.Backfilled
	Attribution  = result.Attribution
	Pruned       = result.Pruned
	Deduplicated = result.Deduplicated
	Alias        = result.Alias
	Stated       = result.Stated
	Namesake     = result.Namesake
	NamesakeType = result.NamesakeType
)

// The actions.
const (
	Added      = result.Added
	Changed    = result.Changed
	Unchanged  = result.Unchanged
	Moved      = result.Moved
	Deleted    = result.Deleted
	Restored   = result.Restored
	Relinked   = result.Relinked
	Observed   = result.Observed
	Withdrawn  = result.Withdrawn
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
	Remains    = result.Remains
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

// What a document can wait for.
const (
	ForBudget  = result.ForBudget
	ForConsent = result.ForConsent
	ForService = result.ForService
)

// The modes of a search.
const (
	Keyword = result.Keyword
	Vector  = result.Vector
	Hybrid  = result.Hybrid
	Graph   = result.Graph
)
