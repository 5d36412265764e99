package result

import (
	"time"

	"graphsync/fact"
)

// Changes is the net difference between the graph after one run and the graph after a later one.
type Changes struct {
	Version int `json:"version"`
	// Since and Until are those two runs. Since is 0 for the time before the first run.
	Since Moment `json:"since"`
	Until Moment `json:"until"`
	// Start is the first run that the history has.
	Start     Moment           `json:"start"`
	Documents []DocumentChange `json:"documents"`
	// Total counts the documents, with those that an offset or a limit leaves out.
	Total   int      `json:"total"`
	Notices []string `json:"notices,omitempty"`
}

// Moment is a run, and its time.
type Moment struct {
	Run int64     `json:"run"`
	At  time.Time `json:"at,omitzero"`
}

// DocumentChange is what became of one document, with the changes to the graph that are due to it.
type DocumentChange struct {
	ID    string `json:"id"`
	Title string `json:"title,omitempty"`
	// Action is Added, Changed, Relinked, Moved or Deleted. A document that moved can have other changes too.
	Action Action `json:"action"`
	// From is the id that it moved from.
	From string `json:"from,omitempty"`
	// Runs are those that published or deleted it.
	Runs []Cause `json:"runs"`
	// Incomplete says that the state folder lacks some of its versions, whose changes are left out.
	Incomplete bool             `json:"incomplete,omitempty"`
	Facts      []Change         `json:"facts"`
	Sentences  []SentenceChange `json:"sentences"`
}

// Cause is a run that changed a document, with the log's reason.
type Cause struct {
	Moment
	Reason string `json:"reason"`
}

// Change is an entity, a relationship or a value that came, changed or went. Its Action is
// Added, Changed or Withdrawn, and its Moment is when that last happened.
type Change struct {
	FactChange
	// Key and ToKey tell entities of one type apart, which their names may not.
	Key   string `json:"key"`
	ToKey string `json:"to_key,omitempty"`
	Moment
	// Through holds the values that came between Was and Is. One that is empty means that there was none.
	Through []DatedValue `json:"through,omitempty"`
	// Before cites what was stated, and After what is. Their Headings are those above the words.
	Before *Citation `json:"before,omitempty"`
	After  *Citation `json:"after,omitempty"`
}

// DatedValue is a value, and the run that set it.
type DatedValue struct {
	Value fact.Value `json:"value,omitempty"`
	Moment
}

// SentenceChange is a sentence, a list item or a table's row that came, changed or went.
type SentenceChange struct {
	Action Action `json:"action"`
	Moment
	Before *Citation `json:"before,omitempty"`
	After  *Citation `json:"after,omitempty"`
}

// Withdrawal is a fact that the graph had, with the change of a document that took it out.
type Withdrawal struct {
	Change
	Document string `json:"document"`
	Reason   string `json:"reason"`
}
