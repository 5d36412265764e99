package graph

import (
	"math"

	"graphsync/fact"
	"graphsync/internal/alike"
)

// successorShare is the part of its words that an edited passage must keep to keep its node.
const successorShare = 0.6

// matchPassages returns, for each of a document's new passages, the stored one whose node it
// takes over, or else the zero value. With the node it keeps what others added. It also
// returns the stored passages that have no successor. Ids are the new passages' source ids.
func matchPassages(stored []Passage, passages []fact.Passage, ids []string) (predecessors, gone []Passage) {
	// The part of a source id after the document's id is a hash of the text, so a move does not change it.
	place := make(map[string]int, len(ids))
	for i, id := range ids {
		place[passageIdentity(id).Passage] = i
	}
	predecessors = make([]Passage, len(passages))
	var unmatched []Passage
	for _, p := range stored {
		if i, same := place[passageIdentity(p.SourceID).Passage]; same && predecessors[i].Element == "" {
			predecessors[i] = p
		} else {
			unmatched = append(unmatched, p)
		}
	}
	if len(unmatched) == 0 || len(passages) == len(stored)-len(unmatched) {
		return predecessors, unmatched
	}
	var before, after []alike.Sketch
	var added []int
	for _, p := range unmatched {
		before = append(before, alike.NewSketch(alike.Words(p.Text), math.MaxInt))
	}
	for i, p := range passages {
		if predecessors[i].Element == "" {
			added, after = append(added, i), append(after, alike.NewSketch(alike.Words(p.Text), math.MaxInt))
		}
	}
	successors := alike.Successors(before, after, successorShare)
	for o, p := range unmatched {
		if n, found := successors[o]; found && p.Sound {
			predecessors[added[n]] = p
		} else {
			gone = append(gone, p)
		}
	}
	return predecessors, gone
}

// followMove gives the leaving passages of a document that was moved and edited the identities of
// their successors, which are published already. What others added is then put back on those.
func followMove(leaving []leavingNode, stored, moved []Passage) {
	if len(moved) == 0 {
		return
	}
	passages, ids := make([]fact.Passage, len(moved)), make([]string, len(moved))
	for i, p := range moved {
		passages[i], ids[i] = p.Passage, p.SourceID
	}
	predecessors, _ := matchPassages(stored, passages, ids)
	successors := map[string]string{}
	for i, was := range predecessors {
		successors[was.Element] = ids[i]
	}
	for i, n := range leaving {
		if id := successors[n.element]; id != "" {
			leaving[i].Identity = passageIdentity(id)
		}
	}
}
