package sync

import (
	"fmt"
	"maps"
	"slices"

	"graphsync/fact"
	"graphsync/manifest"
)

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

func (m Mention) String() string { return fact.Describe(m.Type, m.Name) }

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

func describeEvent(ledger *manifest.Store, e manifest.Event, limit int) (Event, error) {
	event := Event{Run: e.Run, At: e.At, Document: e.Document, Action: Action(e.Action), Reason: e.Reason}
	before, hadBefore, err := ledger.Generation(e.Before)
	if err != nil {
		return event, err
	}
	after, hasAfter, err := ledger.Generation(e.After)
	if event.Expired = e.Before != "" && !hadBefore || e.Live && !hasAfter; event.Expired || err != nil {
		return event, err
	}
	was, is := statements(before.Passages), statements(after.Passages)
	event.Added, event.AddedCount = lacking(is, was, limit)
	event.Withdrawn, event.WithdrawnCount = lacking(was, is, limit)
	return event, nil
}

// statements returns what passages say, by a key that ignores how names are spelt.
func statements(passages []fact.Passage) map[string]Statement {
	all := map[string]Statement{}
	keepFirst := func(key string, s Statement) {
		if _, said := all[key]; !said {
			all[key] = s
		}
	}
	add := func(key string, s Statement, values fact.Values) {
		keepFirst(key, s)
		for property, value := range values {
			s.Property, s.Value = property, value
			keepFirst(key+"\x00"+property+"\x00"+string(value), s)
		}
	}
	for _, p := range passages {
		for _, c := range p.Claims {
			key, s := c.Label+"\x00"+c.Key, Statement{Entity: Mention{c.Label, c.Name}, Key: c.Key, Passage: p.Text, Page: p.Page}
			add(key, s, c.Values)
			for _, l := range c.Links {
				if at, ok := slices.BinarySearchFunc(p.Claims, fact.Claim{Entity: l.To}, fact.CompareClaims); ok {
					to := p.Claims[at]
					s.Relationship, s.To, s.ToKey = l.Type, Mention{to.Label, to.Name}, to.Key
					add(key+"\x01"+l.Type+"\x00"+to.Label+"\x00"+to.Key, s, l.Values)
				}
			}
		}
	}
	return all
}

// lacking returns the first of these that are not among those, and how many there are.
func lacking(these, those map[string]Statement, limit int) (first []Statement, count int) {
	for _, key := range slices.Sorted(maps.Keys(these)) {
		if _, shared := those[key]; shared {
			continue
		}
		if count++; count <= limit {
			first = append(first, these[key])
		}
	}
	return first, count
}
