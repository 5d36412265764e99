package manifest

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"
)

// Binding is what a state folder belongs to. It is a file of its own, so that it
// outlives a corrupt ledger.
type Binding struct {
	// Server is a URI with no credentials, or empty for the local server.
	Server     string `json:"server"`
	Database   string `json:"database"`
	Collection string `json:"collection"`
	// Remembered are the sources that were given on the command line, by name. Each is a folder's path or a repository's address.
	Remembered map[string]string `json:"folders,omitempty"`
}

func bindingPath(dir string) string { return filepath.Join(dir, "home.json") }

// ReadBinding returns the zero Binding for a folder that has none yet.
func ReadBinding(dir string) (Binding, error) {
	var binding Binding
	data, err := os.ReadFile(bindingPath(dir))
	if errors.Is(err, os.ErrNotExist) {
		return binding, nil
	}
	if err == nil && json.Unmarshal(data, &binding) != nil {
		// Nothing else says which server the ledger's deletions and holds are meant for.
		err = errors.New("it is damaged: mend it, or remove it, check the settings and NEO4J_URI, and give refresh each folder or repository again")
		binding = Binding{}
	}
	return binding, fileError(bindingPath(dir), err)
}

// Bind applies change to the folder's Binding, and stores it if it differs.
func (s *Store) Bind(change func(*Binding)) error {
	binding, err := ReadBinding(s.dir)
	if err != nil {
		return err
	}
	before, _ := json.MarshalIndent(binding, "", "  ") // strings always encode
	change(&binding)
	after, _ := json.MarshalIndent(binding, "", "  ")
	if bytes.Equal(before, after) {
		return nil
	}
	return s.outsideLedger("home", func() error {
		return fileError(bindingPath(s.dir), renameio.WriteFile(bindingPath(s.dir), append(after, '\n'), 0o600, renameio.WithTempDir(s.dir)))
	})
}
