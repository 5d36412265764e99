package fact

import (
	"slices"
	"time"
)

// Hold is a loss that waits for the operator.
type Hold struct {
	Kind  HoldKind  `json:"kind"`
	Since time.Time `json:"since"`
	// SHA256 is the digest of the version that is held back, if there is one.
	// Work identifies that version together with the recipe.
	SHA256 string `json:"sha256,omitempty"`
	Work   string `json:"work,omitempty"`
}

// Equal reports whether two holds are about the same loss, whenever they began.
func (h Hold) Equal(other Hold) bool {
	h.Since = other.Since
	return h == other
}

// HoldKind says what would take a held document's facts away. The texts are stored.
type HoldKind string

// The kinds of hold.
const (
	Missing   HoldKind = "no longer upstream"
	LeftOut   HoldKind = "left out by your settings"
	Dropped   HoldKind = "its source left the settings"
	Walled    HoldKind = "behind a sign-in"
	Emptied   HoldKind = "emptied"
	Collapsed HoldKind = "collapsed to little or to the same text as others"
	Depleted  HoldKind = "left with under half of its records"
	Factless  HoldKind = "the extractor finds no facts in it"
)

// Loss counts the documents of a source that one run let past the guard. A negative
// Count is a gain: documents that are new or have returned.
type Loss struct {
	// Run identifies the run among those of all hosts, and At is when it began.
	Run   string    `json:"run"`
	At    time.Time `json:"at"`
	Count int       `json:"count"`
	// Of is how many documents the source had before the run.
	Of int `json:"of"`
}

// Losses are a source's recent losses that nothing has made up for, the oldest first.
type Losses []Loss

// Add returns the losses with one more. New documents make up for the latest losses first.
// What is left of them also makes up for the later losses of the same run, and of no other.
func (all Losses) Add(loss Loss) Losses {
	all = slices.DeleteFunc(slices.Clone(all), func(l Loss) bool { return l.Count < 0 && l.Run != loss.Run })
	for len(all) > 0 {
		last := all[len(all)-1]
		if last.Run != loss.Run && loss.Count >= 0 {
			break
		}
		all, loss.Count = all[:len(all)-1], loss.Count+last.Count
		if loss.Count > 0 {
			loss.Run, loss.At, loss.Of = last.Run, last.At, max(last.Of, loss.Of)
			break
		}
	}
	if loss.Count == 0 {
		return all
	}
	return append(all, loss)
}

// After returns the losses that came after a time.
func (all Losses) After(start time.Time) Losses {
	return slices.DeleteFunc(slices.Clone(all), func(l Loss) bool { return !l.At.After(start) })
}

// Sum returns how many documents are lost, and the largest size that the source had before a loss.
func (all Losses) Sum() (count, of int) {
	for _, l := range all {
		if l.Count > 0 {
			count, of = count+l.Count, max(of, l.Of)
		}
	}
	return count, of
}
