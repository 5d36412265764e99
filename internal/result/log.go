package result

import (
	"fmt"
	"time"

	"graphsync/fact"
)

// Log is the record of past runs.
type Log struct {
	Version int `json:"version"`
	// Runs are the newest first.
	Runs []RunRecord `json:"runs"`
	// Events are a run's first of each action, or a document's last, of EventCount in all.
	Events     []Event `json:"events,omitempty"`
	EventCount int     `json:"event_count,omitempty"`
}

// RunRecord is one run. One that was killed has no counts.
type RunRecord struct {
	ID        int64     `json:"id"`
	Operation string    `json:"operation"`
	Command   string    `json:"command"`
	Who       string    `json:"who"`
	Started   time.Time `json:"started"`
	Finished  time.Time `json:"finished,omitzero"`
	Outcome   Outcome   `json:"outcome"`
	Error     string    `json:"error,omitempty"`
	Documents Counts    `json:"documents"`
	Graph     Effect    `json:"graph"`
	Work      Work      `json:"work"`
	Losses    Losses    `json:"losses,omitzero"`
}

// Event is what one run did to one document.
type Event struct {
	Run      int64     `json:"run"`
	At       time.Time `json:"at"`
	Document string    `json:"document"`
	Action   Action    `json:"action"`
	Reason   string    `json:"reason"`
	// Added and Withdrawn are the first of what the document began and ceased to
	// say. The graph keeps a withdrawn fact that another document also says.
	Added          []Statement `json:"added,omitempty"`
	Withdrawn      []Statement `json:"withdrawn,omitempty"`
	AddedCount     int         `json:"added_count"`
	WithdrawnCount int         `json:"withdrawn_count"`
	// Sentences are the first that an edit changed, of SentenceCount in all.
	Sentences     []Rewording `json:"sentences,omitempty"`
	SentenceCount int         `json:"sentence_count,omitempty"`
	// Expired says that the state folder lacks the versions to compare.
	Expired bool `json:"expired,omitempty"`
}

// Rewording is a sentence as it was and as it is. One of the two is empty if it came or went.
type Rewording struct {
	Was string `json:"was,omitempty"`
	Is  string `json:"is,omitempty"`
}

// Statement is one thing that a document says: that an entity exists, that it
// has a relationship, or that either has a value.
type Statement struct {
	Entity       Mention    `json:"entity"`
	Relationship string     `json:"relationship,omitempty"`
	To           Mention    `json:"to,omitzero"`
	Property     string     `json:"property,omitempty"`
	Value        fact.Value `json:"value,omitempty"`
	// Key and ToKey tell entities of one type apart, which their names may not.
	Key   string `json:"key"`
	ToKey string `json:"to_key,omitempty"`
	// Passage is the text of the first passage that says so.
	Passage string `json:"-"`
	Page    int    `json:"page,omitempty"`
}

func (s Statement) String() string {
	line := s.Entity.String()
	if s.Relationship != "" {
		line += " " + s.Relationship + " " + s.To.String()
	}
	if s.Property != "" {
		line += fmt.Sprintf(" %s = %s", s.Property, s.Value.Brief())
	}
	return line
}
