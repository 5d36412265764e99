package plan

import (
	"cmp"
	"slices"
	"time"

	"graphsync/fact"
	"graphsync/internal/result"
)

// What puts a document at risk, other than being gone. The same rules serve every kind of source.

// Texts is what parsing has shown of a plan's documents.
type Texts struct {
	// Edits holds, by id, the published documents whose text may change.
	Edits map[string]Edit
	// Successors holds them by the id of the document that is gone. One may be in another source.
	Successors map[string]Successor
}

// Edit is a document's published text beside its new one.
type Edit struct {
	Was, Is Text
	// Copies counts the source's other documents that are published from the new bytes.
	Copies int
	// Peak is the largest size that the text has had within the window, if that is known and over Was.Size.
	Peak int
}

// Text sums up the text of one version.
type Text struct {
	// Gist is a digest of its words other than numbers and the document's own name, by which error messages differ.
	Digest, Gist string
	Size         int
}

// assessTexts gives the plan's steps, in place, the risks and the gains that their texts show.
// An edit that would be a collapse if it were undone is a recovery, and makes up for a loss.
func (p Plan) assessTexts(texts Texts, now time.Time) {
	undone := make(map[string]Edit, len(texts.Edits))
	for id, e := range texts.Edits {
		undone[id] = Edit{Was: e.Is, Is: e.Was}
	}
	collapsed, recovered := p.findCollapsed(texts.Edits), p.findCollapsed(undone)
	succeeds := map[string]bool{}
	for _, successor := range texts.Successors {
		succeeds[successor.ID] = true
	}
	for i := range p.steps {
		s := &p.steps[i]
		switch id := s.Row.ID; {
		case s.Op == nil:
		case s.Removes():
			if !p.listsNothing { // a copy elsewhere does not explain an empty source
				s.Successor = texts.Successors[id]
			}
		case s.Risk != "" || succeeds[id]:
		case collapsed[id] != "":
			s.endanger(collapsed[id])
		case recovered[id] != "" || s.Action == result.Restored || !s.Previous().Live() && !s.Row.Seen.Blank:
			s.Loss = fact.Loss{At: now, Count: -1}
		}
	}
}

// findCollapsed returns the edits that keep under a fifth of the text, or that give the same
// text to several documents that used to differ, as when each becomes an error message.
func (p Plan) findCollapsed(edits map[string]Edit) map[string]fact.HoldKind {
	several := 3
	if p.rendered {
		several = 2
	}
	// formerTexts counts, for a new digest or gist, the different ones that it replaces.
	pairs, formerTexts := map[[2]string]bool{}, map[string]int{}
	for _, e := range edits {
		for _, pair := range [][2]string{{e.Was.Digest, e.Is.Digest}, {e.Was.Gist, e.Is.Gist}} {
			if pair[0] != pair[1] && !pairs[pair] {
				pairs[pair] = true
				formerTexts[pair[1]]++
			}
		}
	}
	collapsed := map[string]fact.HoldKind{}
	for id, e := range edits {
		switch {
		case e.Was.Size == 0 || e.Was.Digest == e.Is.Digest:
		case e.Is.Size == 0:
			collapsed[id] = fact.Emptied
		case 5*e.Is.Size < max(e.Was.Size, e.Peak), formerTexts[e.Is.Digest]+e.Copies >= several, e.Was.Gist != e.Is.Gist && formerTexts[e.Is.Gist] >= several:
			collapsed[id] = fact.Collapsed
		}
	}
	return collapsed
}

// endanger gives the step a risk. A document that was held stays held.
func (s *Step) endanger(risk fact.HoldKind) {
	s.Risk, s.Loss, s.Row.Hold = risk, fact.Loss{}, cmp.Or(s.Row.Hold, s.lifted)
}

// doubted returns the kinds of a document's extractors that can find nothing without
// failing: a model that goes wrong, and a mapping whose fields were renamed.
func (p Policy) doubted(id string, format fact.Format) []string {
	_, kinds := p.Recipe.Extractors(id, format)
	return slices.DeleteFunc(kinds, func(kind string) bool { return kind != fact.ByModel && kind != fact.ByRecords })
}

// lostFacts reports whether extractors of one of the kinds found something before, and nothing after.
func lostFacts(before, after fact.Pointer, kinds []string) bool {
	return slices.ContainsFunc(kinds, func(kind string) bool { return before.Found(kind) > 0 && after.Found(kind) == 0 })
}

// regainsFacts reports whether a new version undoes a loss of facts. An adopted document's first extracted facts were never lost.
func regainsFacts(was, next fact.Pointer, kinds []string) bool {
	return !was.Adopted && lostFacts(next, was, kinds) && (was.Found("") == 0 || was.Extraction == next.Extraction)
}

// Assess returns the step with the Risk that shows only once its new pointer is known. It is always
// a risk if a doubted extractor finds no facts any more, whatever the document's others find, and if most records are gone,
// also by a move out of the mapping's reach.
// With any other extractor, that is a risk only if the bytes are the same and the extractors have changed.
func (p Policy) Assess(s Step, next fact.Pointer) Step {
	_, built := s.Op.(Build)
	was := s.Previous()
	kinds := p.doubted(s.Row.ID, next.Format)
	if len(kinds) > 0 || was.SHA256 == next.SHA256 && was.Extraction != next.Extraction {
		kinds = append(kinds, "") // that stands for all extractors together
	}
	switch s.recordsLeft = next.Records; {
	case !built || s.Risk != "" || !was.Live():
	case 2*next.Records < was.Records && (slices.Contains(kinds, fact.ByRecords) || s.From != nil):
		s.endanger(fact.Depleted)
	case was.Passages > 0 && next.Passages == 0:
		s.endanger(fact.Emptied)
	case lostFacts(was, next, kinds):
		s.endanger(fact.Factless)
	case regainsFacts(was, next, kinds), was.Extraction == next.Extraction && 2*was.Records < next.Records:
		s.Loss = fact.Loss{At: p.Now, Count: -1}
	}
	return s
}
