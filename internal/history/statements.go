package history

import (
	"maps"
	"slices"
	"strings"

	"graphsync/fact"
	"graphsync/internal/diff"
	"graphsync/internal/result"
	"graphsync/manifest"
)

// runMoves holds the moves of one run.
type runMoves struct {
	pages fact.Moves
	// origins holds, by a document's new id, the generation that the run deleted under its old one.
	origins map[string]fact.Token
}

func (h History) movesOf(run int64) (runMoves, error) {
	moves := runMoves{fact.Moves{}, map[string]fact.Token{}}
	events, err := h.Ledger.RunMoves(run)
	for _, e := range events {
		moves.pages.Add(e.Document, e.MovedTo())
		moves.origins[e.MovedTo()] = e.Before
	}
	return moves, err
}

func bareEvent(e manifest.Event) result.Event {
	return result.Event{Run: e.Run, At: e.At, Document: e.Document, Action: result.Action(e.Action), Reason: e.Reason}
}

// describeEvent tells what a move changed under the document's new id, and nothing under its old one.
// Purged holds the generations that are stored only because their erasure was cut short.
func (h History) describeEvent(e manifest.Event, moves runMoves, purged map[fact.Token]bool, limit int) (result.Event, error) {
	event := bareEvent(e)
	if e.MovedTo() != "" {
		return event, nil
	}
	if e.Before == "" && e.Live {
		e.Before = moves.origins[e.Document]
	}
	if event.Expired = purged[e.Before] || purged[e.After]; event.Expired {
		return event, nil
	}
	after, hasAfter, err := h.Ledger.Recall(e.After, manifest.Generation{})
	if err != nil {
		return event, err
	}
	before, hadBefore, err := h.Ledger.Recall(e.Before, after)
	if event.Expired = e.Before != "" && !hadBefore || e.Live && !hasAfter; event.Expired || err != nil {
		return event, err
	}
	old, now := h.Masker.Passages(before.Passages), h.Masker.Passages(after.Passages)
	was, is := statements(e.Document, old, moves.pages), statements(e.Document, now, moves.pages)
	event.Added, event.AddedCount = h.lacking(is, was, limit)
	event.Withdrawn, event.WithdrawnCount = h.lacking(was, is, limit)
	if !hadBefore || !hasAfter {
		return event, nil
	}
	row, err := h.Ledger.Document(e.Document)
	edits := diff.Edits(old, now, row.Published)
	for _, edit := range edits[:min(len(edits), limit)] {
		event.Sentences = append(event.Sentences, result.Rewording{Was: edit.Was.Text, Is: edit.Is.Text})
	}
	event.SentenceCount = len(edits)
	return event, err
}

// statements returns what a document's passages say, by a key that ignores how names
// are spelt. To link to another document's Page is not to say that it exists.
func statements(document string, passages []fact.Passage, moves fact.Moves) map[string]result.Statement {
	all := map[string]result.Statement{}
	keepFirst := func(key string, s result.Statement) {
		if _, said := all[key]; !said {
			all[key] = s
		}
	}
	addValues := func(key string, s result.Statement, values fact.Values) {
		for property, value := range values {
			s.Property, s.Value = property, value
			keepFirst(key+"\x00"+property+"\x00"+string(value), s)
		}
	}
	for _, p := range passages {
		for _, claimed := range p.Claims {
			c := moves.Claim(claimed)
			key, s := c.Label+"\x00"+c.Key, result.Statement{Entity: result.Mention{Type: c.Label, Name: c.Name}, Key: c.Key, Passage: p.Text, Page: p.Page}
			if addValues(key, s, c.Values); c.Label != fact.PageLabel || c.Key == document {
				keepFirst(key, s)
			}
			for _, l := range claimed.Links {
				if to, ok := fact.ClaimOn(p.Claims, l.To); ok {
					to = moves.Claim(to)
					s.Relationship, s.To, s.ToKey = l.Type, result.Mention{Type: to.Label, Name: to.Name}, to.Key
					link := key + "\x01" + l.Type + "\x00" + to.Label + "\x00" + to.Key
					keepFirst(link, s)
					addValues(link, s, l.Values)
				}
			}
		}
	}
	return all
}

// lacking returns the first of these that are not among those, masked, and how many there are. The values that
// have changed come first, so that a short list of what was withdrawn has the same ones as that of what was added.
func (h History) lacking(these, those map[string]result.Statement, limit int) (first []result.Statement, count int) {
	property := func(key string, s result.Statement) string { return strings.TrimSuffix(key, string(s.Value)) }
	replaced := map[string]bool{}
	for key, s := range those {
		if _, shared := these[key]; !shared {
			replaced[property(key, s)] = true
		}
	}
	var changed, others []string
	for _, key := range slices.Sorted(maps.Keys(these)) {
		if replaced[property(key, these[key])] {
			changed = append(changed, key)
		} else {
			others = append(others, key)
		}
	}
	for _, key := range append(changed, others...) {
		if _, shared := those[key]; shared {
			continue
		}
		if count++; count <= limit {
			s := these[key]
			h.Masker.Entity(&s.Entity.Type, &s.Entity.Name, &s.Key)
			h.Masker.Entity(&s.To.Type, &s.To.Name, &s.ToKey)
			s.Relationship, s.Property, s.Value = h.Masker.Plain(s.Relationship), h.Masker.Plain(s.Property), h.Masker.Value(s.Value)
			first = append(first, s)
		}
	}
	return first, count
}
