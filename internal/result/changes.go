package result

import (
	"time"

	"graphsync/fact"
)

// Changes is the net difference between the graph after one run and after a later one.
type Changes struct {
	Version int `json:"version"`
	// Since is the earlier run, or run 0 for the time before the first.
	Since Moment `json:"since"`
	Until Moment `json:"until"`
	// Start is the oldest run in the history.
	Start     Moment           `json:"start"`
	Documents []DocumentChange `json:"documents"`
	// Total counts the documents before `--offset` and `--limit` apply.
	Total   int      `json:"total"`
	Notices []string `json:"notices,omitempty"`
}

// Moment is a run and its time.
type Moment struct {
	Run int64     `json:"run"`
	At  time.Time `json:"at,omitzero"`
}

// DocumentChange is what happened to one document, and to the graph because of it.
type DocumentChange struct {
	ID    string `json:"id"`
	Title string `json:"title,omitempty"`
	// Action is `added`, `changed`, `relinked`, `moved` or `deleted`.
	Action Action `json:"action"`
	// From is the id that it moved from.
	From string  `json:"from,omitempty"`
	Runs []Cause `json:"runs"`
	// Incomplete is true if the state folder lacks some of its versions, whose changes are left out.
	Incomplete bool             `json:"incomplete,omitempty"`
	Facts      []Change         `json:"facts"`
	Sentences  []SentenceChange `json:"sentences"`
}

// Cause is a run that changed a document.
type Cause struct {
	Moment
	Reason string `json:"reason"`
}

// Change is a fact that was `added`, `changed` or `withdrawn`, with the run that last did so.
type Change struct {
	FactChange
	// Key tells entities of one type apart, which their names may not.
	Key   string `json:"key"`
	ToKey string `json:"to_key,omitempty"`
	Moment
	// Through holds the values between the old one and the new one.
	Through []DatedValue `json:"through,omitempty"`
	// Before cites the old words.
	Before *Citation `json:"before,omitempty"`
	// After cites the new words.
	After *Citation `json:"after,omitempty"`
}

// DatedValue is a value and the run that set it.
type DatedValue struct {
	// Value is left out if the run removed the value.
	Value fact.Value `json:"value,omitempty"`
	Moment
}

// SentenceChange is a sentence, list item or table row that was `added`, `changed` or `withdrawn`.
type SentenceChange struct {
	Action Action `json:"action"`
	Moment
	Before *Citation `json:"before,omitempty"`
	After  *Citation `json:"after,omitempty"`
}

// Withdrawal is a fact that the graph has lost, with the document whose change removed it.
type Withdrawal struct {
	Change
	Document string `json:"document"`
	Reason   string `json:"reason"`
}
