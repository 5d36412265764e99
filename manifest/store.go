// Package manifest is the state folder: the ledger of documents and runs, the
// checkpoints, the staged snapshots and the archive.
//
// The graph is the truth about what is published. The archive and the
// log are only here; the rest can be rebuilt. The package serves package sync,
// which is the way for programs to use a state folder.
package manifest

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"sync"

	"graphsync/internal/failpoint"
)

const (
	ledgerFile      = "manifest.db"
	checkpointsFile = "checkpoints.db"
	stagingFolder   = "staging"
	archiveFolder   = "archive"
	scratchFolder   = "scratch"
)

// Store is an open state folder. It is safe for concurrent use. Any number of
// processes may read it; only the one that holds the Lock may write.
type Store struct {
	// Failpoint, if set, is called around each write.
	Failpoint failpoint.Hook

	dir    string
	ledger *database

	// A run with nothing to do never opens the checkpoints.
	opening     sync.Mutex
	checkpoints *database
}

// Open opens the state folder, making or migrating it as needed.
func Open(dir string) (*Store, error) { return openStore(dir, openDatabase) }

// Preview opens the state folder with a ledger that reads its own writes and keeps
// none of them. No file changes, but for checkpoints and staged snapshots, which are caches.
func Preview(dir string) (*Store, error) { return openStore(dir, previewDatabase) }

// Inspect opens the state folder for a reader without the Lock. If it has no ledger, it gets none.
func Inspect(dir string) (*Store, error) {
	if Exists(dir) {
		return Open(dir)
	}
	return Preview(dir)
}

func openStore(dir string, open func(path string, migrations []string) (*database, error)) (*Store, error) {
	if err := makeFolder(dir); err != nil {
		return nil, err
	}
	ledger, err := open(filepath.Join(dir, ledgerFile), ledgerMigrations())
	if err != nil {
		return nil, err
	}
	return &Store{dir: dir, ledger: ledger}, nil
}

// Exists reports whether some run has used the folder.
func Exists(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, ledgerFile))
	return err == nil
}

// makeFolder keeps the documents' text from other users and from version control.
func makeFolder(dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return fileError(dir, err)
	}
	ignore := filepath.Join(dir, ".gitignore")
	if _, err := os.Stat(ignore); err == nil {
		return nil
	}
	return fileError(ignore, os.WriteFile(ignore, []byte("*\n"), 0o600))
}

// Close releases the databases.
func (s *Store) Close() error {
	err := s.ledger.close()
	if s.checkpoints != nil {
		err = errors.Join(err, s.checkpoints.close())
	}
	return err
}

// Scratch returns the folder for files that last no longer than a run.
func Scratch(dir string) string { return filepath.Join(dir, scratchFolder) }

// Clones returns the folder that has a folder for each git source. It is a cache, which Erase removes.
func Clones(dir string) string { return filepath.Join(dir, "git") }

// Ledger is one transaction on the ledger.
type Ledger struct{ transaction }

// Update makes the changes of write together or not at all. Until it returns,
// no other method of the Store may be called from write. The changes survive the
// death of the process but not a power cut, which is enough for what the graph can rebuild.
// Step names the write to the Failpoint.
func (s *Store) Update(step string, write func(*Ledger) error) error {
	return s.write(step, func() error {
		return s.ledger.transact(func(tx transaction) error { return write(&Ledger{tx}) })
	})
}

// UpdateDurably is an Update that survives a power cut, with all updates before it.
func (s *Store) UpdateDurably(step string, write func(*Ledger) error) error {
	return s.write(step, func() error {
		return s.ledger.transactDurably(func(tx transaction) error { return write(&Ledger{tx}) })
	})
}

// write runs a step whose effect outlasts the process. A failpoint's error is a fault of the folder.
func (s *Store) write(step string, do func() error) error {
	var failure error
	stopped := s.Failpoint.Around(step, func() error {
		failure = do()
		return failure
	})
	return cmp.Or(failure, fileError(s.dir, stopped))
}

// outsideLedger is write for a step that no rollback would take back, which a preview leaves out.
func (s *Store) outsideLedger(step string, do func() error) error {
	if s.ledger.preview {
		return nil
	}
	return s.write(step, do)
}
