package history

import (
	"cmp"
	"maps"
	"slices"

	"graphsync/fact"
	"graphsync/internal/result"
	"graphsync/manifest"
)

func (h History) describeEvent(e manifest.Event, limit int) (result.Event, error) {
	event := result.Event{Run: e.Run, At: e.At, Document: e.Document, Action: result.Action(e.Action), Reason: e.Reason}
	before, hadBefore, err := h.Ledger.Generation(e.Before)
	if err != nil {
		return event, err
	}
	after, hasAfter, err := h.Ledger.Generation(e.After)
	if event.Expired = e.Before != "" && !hadBefore || e.Live && !hasAfter; event.Expired || err != nil {
		return event, err
	}
	was, is := statements(h.maskTexts(before.Passages)), statements(h.maskTexts(after.Passages))
	event.Added, event.AddedCount = lacking(is, was, limit)
	event.Withdrawn, event.WithdrawnCount = lacking(was, is, limit)
	h.maskFacts(event.Added)
	h.maskFacts(event.Withdrawn)
	return event, nil
}

// maskTexts masks the passages as one text, since a private key can fill several.
func (h History) maskTexts(passages []fact.Passage) []fact.Passage {
	pages := make([]fact.Page, len(passages))
	for i, p := range passages {
		pages[i].Text = p.Text
	}
	for i, page := range h.Masker.Mask(fact.Text{Pages: pages}).Pages {
		passages[i].Text = page.Text
	}
	return passages
}

func (h History) maskFacts(all []result.Statement) {
	for i := range all {
		s := &all[i]
		if name := h.Masker.Plain(s.Entity.Name); name != s.Entity.Name {
			s.Entity.Name, s.Key = name, fact.Key(name)
		}
		if name := h.Masker.Plain(s.To.Name); name != s.To.Name {
			s.To.Name, s.ToKey = name, fact.Key(name)
		}
		text := cmp.Or(s.Value.Text(), string(s.Value))
		if masked := h.Masker.Plain(text); masked != text {
			s.Value = fact.String(masked)
		}
	}
}

// statements returns what passages say, by a key that ignores how names are spelt.
func statements(passages []fact.Passage) map[string]result.Statement {
	all := map[string]result.Statement{}
	keepFirst := func(key string, s result.Statement) {
		if _, said := all[key]; !said {
			all[key] = s
		}
	}
	add := func(key string, s result.Statement, values fact.Values) {
		keepFirst(key, s)
		for property, value := range values {
			s.Property, s.Value = property, value
			keepFirst(key+"\x00"+property+"\x00"+string(value), s)
		}
	}
	for _, p := range passages {
		for _, c := range p.Claims {
			key, s := c.Label+"\x00"+c.Key, result.Statement{Entity: result.Mention{Type: c.Label, Name: c.Name}, Key: c.Key, Passage: p.Text, Page: p.Page}
			add(key, s, c.Values)
			for _, l := range c.Links {
				if to, ok := fact.ClaimOn(p.Claims, l.To); ok {
					s.Relationship, s.To, s.ToKey = l.Type, result.Mention{Type: to.Label, Name: to.Name}, to.Key
					add(key+"\x01"+l.Type+"\x00"+to.Label+"\x00"+to.Key, s, l.Values)
				}
			}
		}
	}
	return all
}

// lacking returns the first of these that are not among those, and how many there are.
func lacking(these, those map[string]result.Statement, limit int) (first []result.Statement, count int) {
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
