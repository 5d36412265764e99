package correct

import (
	"fmt"
	"maps"
	"slices"

	"graphsync/fact"
)

// Set is the rules of one corrections file. The zero Set corrects nothing. It is safe for concurrent use.
type Set struct {
	// File is the path of the file, and is empty if the settings name none.
	File  string
	Rules []Rule
	// bySubject holds the rules by the id of their entity, or of the one at which their relationship starts.
	bySubject map[string][]Rule
}

// NewSet refuses a correction that is incomplete or that contradicts another, and names its line.
func NewSet(file string, corrections []Correction, vocabulary *fact.Vocabulary) (Set, error) {
	s := Set{File: file, bySubject: map[string][]Rule{}}
	for _, c := range corrections {
		r, err := Resolve(c, vocabulary)
		if err != nil {
			return Set{}, fmt.Errorf("%s:%d: %w", file, c.Lines[0], err)
		}
		s.Rules, s.bySubject[r.Subject.Entity] = append(s.Rules, r), append(s.bySubject[r.Subject.Entity], r)
	}
	for _, r := range s.Rules {
		for _, c := range r.Claims() {
			if other, found := s.Overruling(c.Entity, c); found {
				return Set{}, fmt.Errorf("%s:%d: it contradicts the correction on line %d: remove one of them", file, r.Lines[0], other.Lines[0])
			}
		}
	}
	return s, nil
}

// Subjects returns the ids of the entities whose claims the rules are about.
func (s Set) Subjects() []string { return slices.Sorted(maps.Keys(s.bySubject)) }

// Overruling returns a rule that takes something out of a claim on an entity, if there is one.
func (s Set) Overruling(entity string, c fact.Claim) (Rule, bool) {
	if at := slices.IndexFunc(s.bySubject[entity], func(r Rule) bool { return r.Overrules(c) }); at >= 0 {
		return s.bySubject[entity][at], true
	}
	return Rule{}, false
}

// Apply takes back any earlier corrections of a document's passages, and makes today's.
// It returns the ids of the rules that overrule something, in order.
func (s Set) Apply(passages []fact.Passage) (applied []string) {
	for i := range passages {
		p := &passages[i]
		p.Uncorrect()
		var rules []Rule
		for _, c := range p.Claims {
			for _, r := range s.bySubject[c.Entity] {
				if r.Overrules(c) {
					rules, applied = append(rules, r), append(applied, r.ID)
				}
			}
		}
		if rules != nil {
			p.Overrule(without(p.Claims, rules))
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(applied)))
}

// without returns a copy of a passage's claims that lacks what the rules overrule.
func without(claims []fact.Claim, rules []Rule) (kept []fact.Claim) {
	denied := func(entity string) bool {
		return slices.ContainsFunc(rules, func(r Rule) bool { return r.deniesEntity() && r.Subject.Entity == entity })
	}
	for _, c := range claims {
		if denied(c.Entity) {
			continue
		}
		c.Values, c.Links = maps.Clone(c.Values), slices.DeleteFunc(slices.Clone(c.Links), func(l fact.Link) bool { return denied(l.To) })
		for _, r := range rules {
			if r.Subject.Entity != c.Entity {
				continue
			}
			for _, property := range r.Overruled(c.Values) {
				delete(c.Values, property)
			}
			c.Links = slices.DeleteFunc(c.Links, func(l fact.Link) bool {
				_, denied := r.Subject.Link(l)
				return denied
			})
		}
		kept = append(kept, c)
	}
	return kept
}

// Document returns the passages that publish the rules, and their pointer without a generation.
func (s Set) Document(uri string) (fact.Pointer, []fact.Passage) {
	passages, lines := make([]fact.Passage, len(s.Rules)), make([]fact.Lines, len(s.Rules))
	var texts, claims []string
	for i, r := range s.Rules {
		passages[i], lines[i] = fact.Passage{Text: r.Text(), Claims: r.Claims()}, r.Lines
		texts, claims = append(texts, passages[i].Text), append(claims, fmt.Sprint(passages[i].Claims))
	}
	return fact.Pointer{
		URI: uri, Format: fact.Plain, SHA256: fact.Fingerprint(texts...), Recipe: fact.Fingerprint(claims...),
		Versions: "corrections/1", Positions: fact.PositionsOf(passages, lines),
	}, passages
}
