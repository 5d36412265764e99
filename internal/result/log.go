package result

import (
	"fmt"
	"time"

	"graphsync/fact"
)

// Log is the record of past runs.
type Log struct {
	Version int `json:"version"`
	// Runs starts with the newest.
	Runs []RunRecord `json:"runs"`
	// Events holds a run's first events of each action, or a document's last events.
	Events []Event `json:"events,omitempty"`
	// EventCount counts all the events.
	EventCount int `json:"event_count,omitempty"`
}

// RunRecord is one run. A run that was killed has no counts.
type RunRecord struct {
	ID        int64     `json:"id"`
	Operation string    `json:"operation"`
	Command   string    `json:"command"`
	Who       string    `json:"who"`
	Started   time.Time `json:"started"`
	Finished  time.Time `json:"finished,omitzero"`
	// Outcome is `done`, `partly done`, `held`, `failed`, `interrupted`, `running` or `killed`.
	Outcome   Outcome `json:"outcome"`
	Error     string  `json:"error,omitempty"`
	Documents Counts  `json:"documents"`
	Graph     Effect  `json:"graph"`
	Work      Work    `json:"work"`
	Losses    Losses  `json:"losses,omitzero"`
}

// Event is what one run did to one document.
type Event struct {
	Run      int64     `json:"run"`
	At       time.Time `json:"at"`
	Document string    `json:"document"`
	// Action is one of the names in [Counts](#counts), or `observed` for a change that another host made.
	Action Action `json:"action"`
	Reason string `json:"reason"`
	// Added holds the first statements that the document gained.
	Added []Statement `json:"added,omitempty"`
	// Withdrawn holds the first that it lost. The graph keeps those that another document also makes.
	Withdrawn      []Statement `json:"withdrawn,omitempty"`
	AddedCount     int         `json:"added_count"`
	WithdrawnCount int         `json:"withdrawn_count"`
	// Sentences holds the first sentences that an edit changed.
	Sentences     []Rewording `json:"sentences,omitempty"`
	SentenceCount int         `json:"sentence_count,omitempty"`
	// Expired is true if the state folder no longer has the versions to compare.
	Expired bool `json:"expired,omitempty"`
}

// Rewording is a sentence before and after an edit. An added or removed sentence has only one of the fields.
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
	// Key tells entities of one type apart, which their names may not.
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
