package manifest

import (
	"encoding/json"
	"fmt"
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
	// Fingerprints name the recipe's stages, whose checkpoints it keeps alive.
	Fingerprints []string
}

// SaveGeneration stores a generation. It counts only once a pointer names it.
func (s *Store) SaveGeneration(g Generation, now time.Time) error {
	data, err := json.Marshal(g.Passages)
	if err != nil {
		return fmt.Errorf("record generation %s: %w", g.Token, err)
	}
	inputs := make([]string, len(g.Passages))
	for i, p := range g.Passages {
		inputs[i] = fact.Digest([]byte(p.Text))
	}
	return s.ledger.exec(`INSERT OR REPLACE INTO generations VALUES (?, ?, ?, ?, ?, ?, ?)`, string(g.Token), now.UnixNano(),
		g.Snapshot, strings.Join(g.Fingerprints, " "), shortList(inputs), seal(string(g.Token), data), data)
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
	if !found || digest != seal(string(token), data) || json.Unmarshal(data, &g.Passages) != nil {
		return Generation{}, false, err
	}
	g.Fingerprints = strings.Fields(fingerprints)
	return g, true, nil
}
