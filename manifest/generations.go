package manifest

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"graphsync/fact"
)

// Generation is one immutable version of a document, complete enough to
// publish again. Its vectors are in the checkpoints.
type Generation struct {
	Token    fact.Token
	Snapshot string
	Passages []fact.Passage
	// Fingerprints name its recipe, and the stages whose checkpoints it keeps alive.
	Fingerprints []string
}

// SaveGeneration stores a generation. It counts only once a pointer names it.
func (s *Store) SaveGeneration(g Generation, now time.Time) error {
	_, err := s.SaveGenerationDigested(g, now)
	return err
}

// SaveGenerationDigested is SaveGeneration, and also returns what PassageDigests would.
func (s *Store) SaveGenerationDigested(g Generation, now time.Time) ([]PassageDigest, error) {
	data, digests, err := encodePassages(g.Passages)
	if err != nil {
		return nil, fmt.Errorf("record generation %s: %w", g.Token, err)
	}
	var inputs []string
	for _, p := range g.Passages {
		inputs = append(inputs, p.InputDigests()...)
	}
	return digests, s.write("generation", func() error {
		return s.ledger.exec(`INSERT OR REPLACE INTO generations VALUES (?, ?, ?, ?, ?, ?, ?)`, string(g.Token), now.UnixNano(),
			g.Snapshot, strings.Join(g.Fingerprints, " "), shortList(inputs), seal(string(g.Token), data), data)
	})
}

// PassageDigests returns a digest of each passage of a large generation. It returns none for a small, missing or damaged one.
func (s *Store) PassageDigests(token fact.Token) ([]PassageDigest, error) {
	var digest string
	var data []byte
	found, err := s.ledger.get([]any{&digest, &data}, `SELECT digest, data FROM generations WHERE token = ?`, string(token))
	if !found || digest != seal(string(token), data) {
		return nil, err
	}
	return digestPassages(data), nil
}

// GenerationsWith returns the generations that may hold a passage with an input, and that have one of some fingerprints.
func (s *Store) GenerationsWith(in fact.Input, fingerprints []string) (tokens []fact.Token, _ error) {
	rows, err := collect(s.ledger, scanPair,
		`SELECT token, fingerprints FROM inputs JOIN generations USING (token) WHERE prefix = substr(?, 1, 12) ORDER BY token`, in.Digest())
	for _, row := range rows {
		if slices.ContainsFunc(strings.Fields(row[1]), func(f string) bool { return slices.Contains(fingerprints, f) }) {
			tokens = append(tokens, fact.Token(row[0]))
		}
	}
	return tokens, err
}

// HasGenerations reports whether any generation is stored.
func (s *Store) HasGenerations() (bool, error) {
	return s.ledger.get([]any{new(int)}, `SELECT 1 FROM generations LIMIT 1`)
}

// HasGeneration reports whether a generation is stored, without checking it.
func (s *Store) HasGeneration(token fact.Token) (bool, error) {
	return s.ledger.get([]any{new(int)}, `SELECT 1 FROM generations WHERE token = ?`, string(token))
}

// Generation returns a stored generation, and false if it is missing or damaged.
func (s *Store) Generation(token fact.Token) (Generation, bool, error) {
	g := Generation{Token: token}
	var fingerprints, digest string
	var data []byte
	found, err := s.ledger.get([]any{&g.Snapshot, &fingerprints, &digest, &data},
		`SELECT snapshot, fingerprints, digest, data FROM generations WHERE token = ?`, string(token))
	if !found || digest != seal(string(token), data) || decodePassages(data, &g.Passages) != nil {
		return Generation{}, false, err
	}
	g.Fingerprints = strings.Fields(fingerprints)
	return g, true, nil
}

// EachPublished visits the stored generation of each published document.
func (s *Store) EachPublished(visit func(id string, g Generation) error) error {
	return s.eachGeneration(visit, publishedGenerations)
}

const publishedGenerations = `SELECT id, generation FROM documents WHERE id > ?1 AND generation != '' ORDER BY id LIMIT ?2`

// EachClaiming visits those of them that may have a claim on one of some entities, but for the documents that skip takes.
func (s *Store) EachClaiming(entities map[string]bool, skip func(id string) bool, visit func(id string, g Generation)) error {
	return traverse(s.ledger, scanPair, func(row [2]string) string { return row[0] }, func(row [2]string) error {
		if skip(row[0]) {
			return nil
		}
		if may, err := s.MayClaim(fact.Token(row[1]), entities); err != nil || !may {
			return err
		}
		g, _, err := s.Generation(fact.Token(row[1]))
		visit(row[0], g)
		return err
	}, publishedGenerations)
}

// MayClaim is false if a generation is sure to have no claim on any of some entities. It is far quicker than reading it.
func (s *Store) MayClaim(token fact.Token, entities map[string]bool) (bool, error) {
	if len(entities) == 0 {
		return false, nil
	}
	var data []byte
	if found, err := s.ledger.get([]any{&data}, `SELECT data FROM generations WHERE token = ?`, string(token)); !found || isCompressed(data) {
		return true, err
	}
	for field := range bytes.SplitSeq(data, []byte(`{"entity":"`)) {
		if id, _, _ := bytes.Cut(field, []byte(`"`)); entities[string(id)] {
			return true, nil
		}
	}
	return false, nil
}

// EachUnpublished visits all other stored generations, and then those of the history.
func (s *Store) EachUnpublished(visit func(Generation) error) error {
	err := s.eachGeneration(func(_ string, g Generation) error { return visit(g) },
		`SELECT token, token FROM generations WHERE token > ?1 AND token NOT IN (SELECT generation FROM documents) ORDER BY token LIMIT ?2`)
	if err != nil {
		return err
	}
	return s.eachInHistory(visit)
}

// eachGeneration takes a query for traverse that gives a key and a token. A generation that is missing or damaged has no passages.
func (s *Store) eachGeneration(visit func(key string, g Generation) error, query string) error {
	return traverse(s.ledger, scanPair, func(row [2]string) string { return row[0] }, func(row [2]string) error {
		g, _, err := s.Generation(fact.Token(row[1]))
		if g.Token = fact.Token(row[1]); err != nil {
			return err
		}
		return visit(row[0], g)
	}, query)
}

// RewriteGeneration replaces the passages of a generation that is not published. Their texts must be the same.
func (s *Store) RewriteGeneration(g Generation) error {
	data, _, err := encodePassages(g.Passages)
	whole, wholeErr := encodeDifference(g.Passages, nil)
	if err = cmp.Or(err, wholeErr); err != nil {
		return fmt.Errorf("record generation %s: %w", g.Token, err)
	}
	return s.Update("generation", func(l *Ledger) error {
		return cmp.Or(l.exec(`UPDATE generations SET digest = ?, data = ? WHERE token = ?`, seal(string(g.Token), data), data, string(g.Token)),
			l.exec(`UPDATE history SET base = '', digest = ?, data = ? WHERE token = ?`, sealDifference(g, whole), whole, string(g.Token)))
	})
}
