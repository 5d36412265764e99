package result

import (
	"errors"
	"slices"
	"strings"
)

// Question is a line of the file that `eval` reads.
type Question struct {
	Question string `json:"question"`
	Needs    []Need `json:"needs"`
}

// Check says what a question lacks.
func (q Question) Check() error {
	switch {
	case strings.TrimSpace(q.Question) == "":
		return errors.New("it has no question")
	case len(q.Needs) == 0:
		return errors.New("it has no needs")
	case slices.ContainsFunc(q.Needs, func(n Need) bool { return n.Document == "" }):
		return errors.New("one of its needs has no document")
	}
	return nil
}

// Need is a passage that an answer needs.
type Need struct {
	Document string `json:"document"`
	// Words is text that the passage must contain. Without it, any passage of the document counts.
	Words string `json:"words,omitempty"`
}

// Evaluation says how well search finds what some questions need.
type Evaluation struct {
	Version   int `json:"version"`
	Questions int `json:"questions"`
	// Limit is the number of hits that count.
	Limit   int         `json:"limit"`
	Modes   []ModeScore `json:"modes"`
	Notices []string    `json:"notices,omitempty"`
}

// ModeScore holds one search mode's means over all questions, from 0 to 1.
type ModeScore struct {
	Mode SearchMode `json:"mode"`
	// Recall is the share of a question's needs that its hits meet.
	Recall float64 `json:"recall"`
	// ReciprocalRank is 1 divided by the rank of the first hit that meets a need, or 0.
	ReciprocalRank float64 `json:"reciprocal_rank"`
	Misses         []Miss  `json:"misses"`
}

// Miss is a question with the needs that no hit met.
type Miss struct {
	Question
	// Found holds the document of each hit.
	Found []string `json:"found"`
}
