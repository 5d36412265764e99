package simulator

import (
	"database/sql"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/klauspost/compress/zstd"
	_ "github.com/mattn/go-sqlite3" // to read a state folder's databases as any program could
)

// host is a state folder, and what the oracle knows that it must hold.
type host struct {
	dir string
	memory
	// saved says that there is a backup of the state folder.
	saved bool
}

// memory is lost with the state folder.
type memory struct {
	// upToDate says that the host has seen all that the graph holds, and so can
	// refill it. A host that met documents of a source it lacked is never again complete.
	upToDate, incomplete bool
	damaged              bool
	sources              map[string]bool
	archive              map[string]archived
	// lastDeletion is the last run that archived something.
	lastDeletion int64
	// lastPruning is the last run that pruned, and pruned counts the chunks that it took, by path.
	lastPruning int64
	pruned      map[string]int
	// paid holds the calls whose replies are stored, or with false may have been
	// in flight at a crash. Of those, inFlight may be repeated.
	paid     map[call]bool
	inFlight int
	// live are the inputs whose work gc and a purge must spare.
	live map[input]bool
	// listed holds the versions that the host may take for upstream's latest.
	listed map[string][]content
	// milestones are those of its runs from which the history is whole.
	milestones []milestone
	// erased holds the purged passages that the host has heard of, and with true must not hold.
	erased map[passage]bool
}

type archived struct {
	content content
	run     int64
}

func newMemory() memory {
	return memory{
		sources: map[string]bool{}, archive: map[string]archived{}, paid: map[call]bool{},
		live: map[input]bool{}, listed: map[string][]content{}, erased: map[passage]bool{},
	}
}

func (h *host) state() string { return filepath.Join(h.dir, "state") }

// stateFiles returns the bytes of each file in the state folder, by its path there.
func (w *world) stateFiles(h *host) map[string]string {
	files := map[string]string{}
	err := fs.WalkDir(os.DirFS(h.state()), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(filepath.Join(h.state(), path))
		files[path] = string(data)
		info, statErr := entry.Info()
		w.check(statErr != nil || info.Mode().Perm()&0o077 == 0, readableByOthers, "%s has the mode %v", path, info.Mode())
		return err
	})
	if !os.IsNotExist(err) {
		w.must(err)
	}
	return files
}

// unpackedHistory returns the ledger's history as text, since a search of the file would not see into it.
func (w *world) unpackedHistory(h *host) (text string) {
	files := w.stateFiles(h)
	w.withCopy(files["manifest.db"], files["manifest.db-wal"], func(db *sql.DB) {
		for _, table := range w.selectAll(db, `SELECT name FROM sqlite_schema WHERE name = 'history'`) {
			for _, row := range w.selectAll(db, `SELECT data FROM `+table[0]) {
				data, err := zstd.DecodeTo(nil, []byte(row[0]))
				w.must(err)
				text += string(data)
			}
		}
	})
	return text
}

// records returns what a later command could read in the state folder, cached
// work aside. A database is given by its rows, since its bytes change when a journal is applied.
func (w *world) records(h *host) map[string]string {
	files, records := w.stateFiles(h), map[string]string{}
	for path, data := range files {
		switch {
		case strings.HasPrefix(path, "checkpoints.db"), strings.HasPrefix(path, "staging/"), strings.HasPrefix(path, "git/"), strings.HasPrefix(path, "scratch/"), path == "lock", path == "mailbox.json", path == ".gitignore":
		case strings.HasSuffix(path, "-wal"), strings.HasSuffix(path, "-shm"):
		case strings.HasSuffix(path, ".db"):
			records[path] = w.rows(data, files[path+"-wal"])
		default:
			records[path] = data
		}
	}
	return records
}

func (w *world) withCopy(database, journal string, read func(*sql.DB)) {
	dir, err := os.MkdirTemp(w.dir, "copy")
	w.must(err)
	defer os.RemoveAll(dir)
	w.must(os.WriteFile(filepath.Join(dir, "db"), []byte(database), 0o600))
	w.must(os.WriteFile(filepath.Join(dir, "db-wal"), []byte(journal), 0o600))
	db, err := sql.Open("sqlite3", filepath.Join(dir, "db")+"?_synchronous=OFF")
	w.must(err)
	defer db.Close()
	read(db)
}

func (w *world) rows(database, journal string) string {
	var text strings.Builder
	w.withCopy(database, journal, func(db *sql.DB) {
		for _, table := range w.selectAll(db, `SELECT name FROM sqlite_schema WHERE type = 'table'`) {
			for _, row := range w.selectAll(db, `SELECT * FROM `+table[0]) {
				fmt.Fprintln(&text, table[0], row)
			}
		}
	})
	return text.String()
}

func (w *world) selectAll(db *sql.DB, query string) (all [][]string) {
	rows, err := db.Query(query)
	w.must(err)
	defer rows.Close()
	columns, err := rows.Columns()
	w.must(err)
	for rows.Next() {
		row, into := make([]string, len(columns)), make([]any, len(columns))
		for i := range row {
			into[i] = &row[i]
		}
		w.must(rows.Scan(into...))
		all = append(all, row)
	}
	w.must(rows.Err())
	return all
}
