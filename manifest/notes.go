package manifest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"time"
)

// Note names a single value that the ledger keeps.
type Note string

// The notes.
const (
	// Revision is the graph's revision that the ledger's pointers agree with.
	Revision Note = "revision"
	// Settings is the version of the collection's settings that this host last had.
	Settings Note = "settings"
	// Accepted is the extractor whose cost the operator agreed to.
	Accepted Note = "accepted"
	// AcceptedUpgrade identifies the release whose cost the operator agreed to.
	AcceptedUpgrade Note = "accepted upgrade"
	// Capped, followed by a source's name, is the extractor that a run with --max-tokens left unfinished there.
	Capped Note = "capped "
	// Confirming is the digest of the last held deletions that were confirmed, until more are held.
	Confirming Note = "confirming"
	// UnadoptedChecked is the extractor for which the check for another pipeline's graph has passed or been waived.
	UnadoptedChecked Note = "checked"
	// CreatedIndexes is set if a backfill made the collection, and lists the indexes that it made.
	CreatedIndexes Note = "founded"
	// EraseDue is set while a purge has yet to erase what the folder holds.
	EraseDue Note = "scrub"
	// ServerEraseDue is set while the local server's files may still hold purged text.
	ServerEraseDue Note = "scrub server"
	// Losses is a copy of what the graph counts for the guard, from which an emptied graph gets it back.
	Losses Note = "losses"
	// Mappings identifies the extractors whose mappings were last checked against all documents.
	Mappings Note = "mappings"
	// Unfinished is a copy of what the graph says was begun for the whole collection, so that status needs no graph.
	Unfinished Note = "unfinished"
	// PutBackAt is the revision at which the graph had no place for anything that others wrote and that is archived.
	PutBackAt Note = "put back"
)

// LinkedAt names the note of the revision at which all of a source's links were right.
func LinkedAt(source string) Note { return Note("linked " + source) }

// Applied names the note of the settings under which a refresh last covered a whole source.
func Applied(source string) Note { return Note("applied " + source) }

// Note returns a note, or "".
func (s *Store) Note(name Note) (string, error) {
	var value string
	_, err := s.ledger.get([]any{&value}, `SELECT value FROM notes WHERE name = ?`, string(name))
	return value, err
}

// SetNote replaces a note.
func (l *Ledger) SetNote(name Note, value string) error {
	return l.exec(`INSERT OR REPLACE INTO notes VALUES (?, ?)`, string(name), value)
}

// SetNote replaces a note, in a transaction of its own.
func (s *Store) SetNote(name Note, value string) error {
	return s.Update("note", func(l *Ledger) error { return l.SetNote(name, value) })
}

// NoteErasureDue records that a purge has yet to erase the state folder, and the local server's files in it.
func (l *Ledger) NoteErasureDue() error {
	return cmp.Or(l.SetNote(EraseDue, "due"), l.SetNote(ServerEraseDue, "due"))
}

// Source is a source that this state folder has had, and so may delete from.
type Source struct {
	Name string `json:"name"`
	// LastGood is the end of the last refresh that listed it whole and held nothing.
	LastGood time.Time `json:"last_good,omitzero"`
	Gaps     []Gap     `json:"gaps,omitempty"`
}

// Gap is a part of a source that the last refresh could not see.
type Gap struct {
	Path   string    `json:"path"`
	Reason string    `json:"reason"`
	Since  time.Time `json:"since"`
}

// Sources returns the sources that this folder has had, by name.
func (s *Store) Sources() (map[string]Source, error) {
	all, err := collect(s.ledger, scanRecord[Source], `SELECT record FROM sources`)
	sources := make(map[string]Source, len(all))
	for _, source := range all {
		sources[source.Name] = source
	}
	return sources, err
}

// SaveSource writes a source's record.
func (l *Ledger) SaveSource(source Source) error {
	record, err := json.Marshal(source)
	if err != nil {
		return fmt.Errorf("record source %q: %w", source.Name, err)
	}
	return l.exec(`INSERT OR REPLACE INTO sources VALUES (?, ?)`, source.Name, string(record))
}
