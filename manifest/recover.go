package manifest

import (
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mattn/go-sqlite3"
)

// The suffixes of a database's other files.
const (
	journalSuffix   = "-wal"
	damagedSuffix   = ".corrupt"
	partialSuffix   = ".partial"
	recoveredSuffix = ".recovered"
)

// Recovery says what became of a damaged database.
type Recovery struct {
	// Kept is the damaged file's new path. Its journal is beside it.
	Kept string
	// Rows counts the rows that could be read, which the new database has.
	Rows int
}

// Recover replaces a damaged database with one that has every row that can still
// be read. The damaged file is kept. The caller holds the Lock, and no Store is open.
func (e *Error) Recover() (Recovery, error) {
	migrations := ledgerMigrations()
	if filepath.Base(e.Path) == checkpointsFile {
		migrations = checkpointMigrations()
	}
	partial := e.Path + partialSuffix
	if err := removeAll(partial); err != nil {
		return Recovery{}, err
	}
	rows, err := copyReadable(e.Path, partial, migrations)
	if err != nil {
		return Recovery{}, errors.Join(err, removeAll(partial))
	}
	// The name is new each time, so that a second recovery keeps the first one's file.
	kept := e.Path + damagedSuffix + "-" + strings.ToLower(rand.Text()[:6])
	for _, move := range [][2]string{{partial, e.Path + recoveredSuffix}, {e.Path + journalSuffix, kept + journalSuffix}, {e.Path, kept}} {
		if err := os.Rename(move[0], move[1]); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return Recovery{}, fileError(e.Path, err)
		}
	}
	return Recovery{kept, rows}, finishRecovery(e.Path)
}

// finishRecovery puts a recovered database in place once the damaged one has
// left it. Opening a database does this too, in case a crash came in between.
func finishRecovery(path string) error {
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err := os.Rename(path+recoveredSuffix, path); !errors.Is(err, fs.ErrNotExist) {
		return fileError(path, err)
	}
	return nil
}

// DamagedFiles lists what recoveries have kept in the folder, or left there when they crashed.
func (s *Store) DamagedFiles() (paths []string, _ error) {
	for _, database := range []string{ledgerFile, checkpointsFile} {
		for _, suffix := range []string{damagedSuffix, partialSuffix, recoveredSuffix} {
			some, err := filesStartingWith(filepath.Join(s.dir, database+suffix))
			if err != nil {
				return nil, err
			}
			paths = append(paths, some...)
		}
	}
	return paths, nil
}

func filesStartingWith(prefix string) ([]string, error) {
	dir := filepath.Dir(prefix)
	entries, err := os.ReadDir(dir)
	var paths []string
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), filepath.Base(prefix)) {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	return paths, fileError(dir, err)
}

func removeAll(prefix string) error {
	paths, err := filesStartingWith(prefix)
	return errors.Join(err, remove(paths))
}

func remove(paths []string) (err error) {
	for _, path := range paths {
		err = errors.Join(err, fileError(path, os.Remove(path)))
	}
	return err
}

// copyReadable makes a new database with the rows of a damaged one, which it leaves as it is.
func copyReadable(from, to string, migrations []string) (copied int, err error) {
	fresh, err := openDatabase(to, migrations)
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, fresh.close()) }()
	scratch := to + "-source"
	defer func() { err = errors.Join(err, removeAll(scratch)) }()
	if err := fresh.exec(`PRAGMA wal_checkpoint(TRUNCATE)`); err != nil { // which writes its header
		return 0, err
	}
	if err := copyWithHeader(from, scratch, to); err != nil {
		return 0, fileError(from, err)
	}
	damaged, err := sql.Open("sqlite3", fileAddress(scratch)+"?mode=ro&_stmt_cache_size=4")
	if err != nil {
		return 0, fileError(from, err)
	}
	defer damaged.Close()
	damaged.SetMaxOpenConns(1)
	// Triggers fill the table inputs.
	tables, err := collect(fresh, scanText, `SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite%' AND name != 'inputs'`)
	if err != nil {
		return 0, err
	}
	err = fresh.transact(func(tx transaction) error {
		for _, table := range tables {
			err := eachReadable(damaged, table, func(row []any) error {
				_, err := tx.conn.ExecContext(uninterrupted(), fmt.Sprintf(`INSERT INTO %s VALUES (?%s)`, table, strings.Repeat(", ?", len(row)-1)), row...)
				if err == nil {
					copied++
				} else if !hasCode(err, sqlite3.ErrConstraint, sqlite3.ErrMismatch) { // those are rows of garbage
					return fileError(to, err)
				}
				return nil
			})
			if err != nil {
				return fileError(from, err)
			}
		}
		return nil
	})
	if err == nil && slices.Contains(tables, "documents") {
		err = mendRecords(fresh)
	}
	return copied, err
}

// copyWithHeader copies a damaged database and its journal, under the header of a
// sound one. SQLite reads nothing of a file whose header is damaged, or gives
// another length than the file has.
func copyWithHeader(damaged, to, sound string) error {
	const headerBytes, lengthAt, freeListEnd = 100, 28, 40
	header, err := os.ReadFile(sound)
	if err != nil {
		return err
	}
	clear(header[lengthAt:freeListEnd]) // a length of 0 stands for the file's own
	if err := copyFile(damaged+journalSuffix, to+journalSuffix, nil); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return copyFile(damaged, to, header[:headerBytes])
}

// copyFile copies a file, and writes start over the copy's first bytes.
func copyFile(from, to string, start []byte) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	target, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	if _, err = io.Copy(target, source); err == nil {
		_, err = target.WriteAt(start, 0)
	}
	return errors.Join(err, target.Close())
}

// eachReadable visits a table's rows, and steps over damaged pages one row id at a time.
func eachReadable(db *sql.DB, table string, visit func(row []any) error) error {
	const maxMisses = 100_000
	if _, err := db.Exec(`SELECT 1 FROM ` + table + ` WHERE FALSE`); err != nil {
		return unlessDamage(err) // the table itself cannot be found
	}
	last := int64(math.MaxInt64)
	_ = db.QueryRow(`SELECT max(rowid) FROM ` + table).Scan(&last) // the last page may be the damaged one
	for next, misses := int64(0), 0; next <= last && misses < maxMisses; next, misses = next+1, misses+1 {
		err := readFrom(db, table, next, func(id int64, row []any) error {
			next, misses = max(next, id+1), 0
			return visit(row)
		})
		if err == nil || unlessDamage(err) != nil {
			return err
		}
	}
	return nil
}

func readFrom(db *sql.DB, table string, first int64, visit func(id int64, row []any) error) error {
	rows, err := db.Query(`SELECT rowid, * FROM `+table+` WHERE rowid >= ? ORDER BY rowid`, first)
	if err != nil {
		return err
	}
	defer rows.Close()
	columns, err := rows.Columns()
	if err != nil {
		return err
	}
	var id int64
	row, into := make([]any, len(columns)-1), []any{&id}
	for i := range row {
		into = append(into, &row[i])
	}
	for rows.Next() {
		if err := rows.Scan(into...); err != nil {
			return err
		}
		if err := visit(id, row); err != nil {
			return err
		}
	}
	return rows.Err()
}

// unlessDamage returns an error that says nothing of the file's content, such as
// a lock or a lack of memory. Rows must not be given up on account of one.
func unlessDamage(err error) error {
	if hasCode(err, sqlite3.ErrCorrupt, sqlite3.ErrNotADB, sqlite3.ErrError, sqlite3.ErrTooBig) {
		return nil
	}
	return err
}
