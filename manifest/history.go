package manifest

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/klauspost/compress/zstd"

	"graphsync/fact"
)

// The history holds the generations that only the log still names. Each is stored as its difference from
// the generation that replaced it, which is its base, so an edit costs the passages that it changed. The log
// loses its oldest runs first, so a base outlasts the generations that depend on it.

// piece is one line of a stored difference: a passage, or else a range of the base's passages.
type piece struct {
	Passage json.RawMessage `json:"passage,omitempty"`
	From    int             `json:"from,omitempty"`
	To      int             `json:"to,omitempty"`
}

// Recall returns a generation from the history too, and false if it is missing or damaged. Later may be any
// generation, or the zero one. If it is the one that came next, a document's whole history is not read again.
// The two then share their common passages' claims.
func (s *Store) Recall(token fact.Token, later Generation) (Generation, bool, error) {
	if token == later.Token {
		return later, token != "", nil
	}
	if g, found, err := s.Generation(token); found || err != nil {
		return g, found, err
	}
	g := Generation{Token: token}
	var base Generation
	var digest string
	var data []byte
	found, err := s.ledger.get([]any{&base.Token, &g.Snapshot, &digest, &data}, `SELECT base, snapshot, digest, data FROM history WHERE token = ?`, string(token))
	if found && base.Token > token {
		base, found, err = s.Recall(base.Token, later)
	}
	if !found || applyDifference(data, base.Passages, &g.Passages) != nil || digest != sealDifference(g, data) {
		return Generation{}, false, err
	}
	return g, true, nil
}

// sealDifference covers the resulting texts too, so that a base with other passages is noticed.
func sealDifference(g Generation, data []byte) string {
	texts := sha256.New()
	for _, p := range g.Passages {
		fmt.Fprintf(texts, "%d:%s", len(p.Text), p.Text)
	}
	return seal(string(g.Token), texts.Sum(slices.Clone(data)))
}

func applyDifference(data []byte, base []fact.Passage, into *[]fact.Passage) error {
	return eachLine(data, func(line []byte) error {
		var p piece
		switch err := json.Unmarshal(line, &p); {
		case err != nil:
			return err
		case p.Passage != nil:
			*into = append(*into, fact.Passage{})
			return json.Unmarshal(p.Passage, &(*into)[len(*into)-1])
		case p.From < 0 || p.From > p.To || p.To > len(base):
			return errDamaged
		}
		*into = append(*into, base[p.From:p.To]...)
		return nil
	})
}

func encodeDifference(passages, base []fact.Passage) ([]byte, error) {
	places := make(map[PassageDigest]int, len(base))
	for i := range base {
		line, err := json.Marshal(&base[i])
		if err != nil {
			return nil, err
		}
		places[sha256.Sum256(line)] = i
	}
	var pieces []piece
	for i := range passages {
		line, err := json.Marshal(&passages[i])
		at, shared := places[sha256.Sum256(line)]
		switch last := len(pieces) - 1; {
		case err != nil:
			return nil, err
		case !shared:
			pieces = append(pieces, piece{Passage: line})
		case last >= 0 && pieces[last].Passage == nil && pieces[last].To == at:
			pieces[last].To++
		default:
			pieces = append(pieces, piece{From: at, To: at + 1})
		}
	}
	var lines bytes.Buffer
	var err error
	for _, p := range pieces {
		err = errors.Join(err, json.NewEncoder(&lines).Encode(p))
	}
	return zstd.EncodeTo([]byte{}, lines.Bytes()), err
}

// saveToHistory stores a generation there and nowhere else. With the zero base it is stored whole.
func (s *Store) saveToHistory(g, base Generation) error {
	if base.Token <= g.Token { // Recall follows only newer bases, so that damage cannot make it loop
		base = Generation{}
	}
	data, err := encodeDifference(g.Passages, base.Passages)
	if err != nil {
		return fmt.Errorf("record generation %s: %w", g.Token, err)
	}
	return s.ledger.transact(func(tx transaction) error {
		return cmp.Or(
			tx.exec(`INSERT OR REPLACE INTO history VALUES (?, ?, ?, ?, ?)`, string(g.Token), string(base.Token), g.Snapshot, sealDifference(g, data), data),
			tx.exec(`DELETE FROM generations WHERE token = ?`, string(g.Token)))
	})
}

// retire moves a generation into the history. One that is damaged is left for the sweep.
func (s *Store) retire(token, successor fact.Token) error {
	g, found, err := s.Generation(token)
	if !found {
		return err
	}
	base, _, err := s.Recall(successor, Generation{})
	if err != nil {
		return err
	}
	return s.saveToHistory(g, base)
}

// eachInHistory visits each document's generations from the newest back. One that is damaged has no passages.
func (s *Store) eachInHistory(visit func(Generation) error) error {
	tokens, err := collect(s.ledger, scanText, `
		WITH RECURSIVE chain (token, newest) AS (
			SELECT token, token FROM history WHERE base <= token OR base NOT IN (SELECT token FROM history)
			UNION ALL SELECT history.token, newest FROM history JOIN chain ON base = chain.token AND base > history.token)
		SELECT token FROM chain ORDER BY newest, token DESC`)
	if err != nil {
		return err
	}
	var later Generation
	for _, token := range tokens {
		if later, _, err = s.Recall(fact.Token(token), later); err != nil {
			return err
		}
		if err := visit(Generation{Token: fact.Token(token), Snapshot: later.Snapshot, Passages: later.Passages}); err != nil {
			return err
		}
	}
	return nil
}

// Detach stores whole the other generations of the history that depend on some, so that those can be dropped.
func (s *Store) Detach(tokens []fact.Token) error {
	list, _ := json.Marshal(tokens) // strings always encode
	dependants, err := collect(s.ledger, scanText, `
		WITH dropped AS (SELECT value FROM json_each(?))
		SELECT token FROM history WHERE base IN dropped AND token NOT IN dropped AND token NOT IN (SELECT token FROM generations)`, string(list))
	for _, token := range dependants {
		g, found, readErr := s.Recall(fact.Token(token), Generation{})
		if err = cmp.Or(err, readErr); found && err == nil {
			err = s.write("generation", func() error { return s.saveToHistory(g, Generation{}) })
		}
	}
	return err
}
