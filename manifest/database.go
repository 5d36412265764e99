package manifest

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"

	"github.com/mattn/go-sqlite3"
)

// database is one SQLite file. It has a single connection, so callers queue in
// Go and not in SQLite's sleeping busy handler.
type database struct {
	path string
	pool *sql.DB
	// preview says that the connection is inside a transaction that never commits.
	preview bool
}

// uninterrupted is the context of the ledger's short writes, which must end even
// when the run is interrupted.
func uninterrupted() context.Context { return context.Background() }

func fileAddress(path string) string {
	return (&url.URL{Scheme: "file", Path: path, OmitHost: true}).String()
}

// openDatabase opens a database, making or migrating it as needed.
func openDatabase(path string, migrations []string) (*database, error) {
	if err := finishRecovery(path); err != nil {
		return nil, err
	}
	if err := makePrivate(path); err != nil {
		return nil, err
	}
	return connect(&database{path: path}, fileAddress(path), migrations)
}

// previewDatabase opens a database that reads its own writes and keeps none. If
// the file is missing, a temporary one stands in.
func previewDatabase(path string, migrations []string) (*database, error) {
	address := fileAddress(path)
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		address = "file:"
	}
	return connect(&database{path: path, preview: true}, address, migrations)
}

// makePrivate leaves a database, its journals and its damaged copies readable
// only by their owner. SQLite gives a new journal the mode of its database.
func makePrivate(path string) error {
	// Closing any descriptor of an open database would drop this process's locks on it, hence O_EXCL.
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL, 0o600)
	if err == nil {
		err = file.Close()
	}
	if err != nil && !errors.Is(err, fs.ErrExist) {
		return fileError(path, err)
	}
	paths, err := filesStartingWith(path)
	for _, each := range paths {
		if err := os.Chmod(each, 0o600); err != nil && !errors.Is(err, fs.ErrNotExist) { // a journal goes with its last reader
			return fileError(each, err)
		}
	}
	return err
}

func connect(db *database, address string, migrations []string) (_ *database, err error) {
	if db.pool, err = sql.Open("sqlite3", address+"?_journal_mode=WAL&_synchronous=NORMAL&_busy_timeout=10000&_stmt_cache_size=32"); err != nil {
		return nil, fileError(db.path, err)
	}
	db.pool.SetMaxOpenConns(1)
	if db.preview {
		err = db.withConnection(beginPreview)
	}
	if err == nil {
		err = db.migrate(migrations)
	}
	if err != nil {
		_ = db.pool.Close() // the first error is the one to tell
		return nil, err
	}
	return db, nil
}

// beginPreview also refuses every commit, because SQLite ends a transaction by
// itself after some errors, and later statements would then be kept.
func beginPreview(tx transaction) error {
	err := tx.conn.Raw(func(conn any) error {
		conn.(*sqlite3.SQLiteConn).RegisterCommitHook(func() int { return 1 })
		return nil
	})
	if err != nil {
		return fileError(tx.path, err)
	}
	return tx.exec(`BEGIN`)
}

// migrate applies the steps that the file has not had, all or none.
func (db *database) migrate(migrations []string) error {
	var format int
	if err := db.pool.QueryRow(`PRAGMA user_version`).Scan(&format); err != nil || format == len(migrations) {
		return fileError(db.path, err)
	}
	return db.transact(func(tx transaction) error {
		// Another process may have migrated it since.
		if err := tx.conn.QueryRowContext(uninterrupted(), `PRAGMA user_version`).Scan(&format); err != nil {
			return fileError(db.path, err)
		}
		if format < 0 || format > len(migrations) {
			return fileError(db.path, fmt.Errorf("it has format %d, and this graph-sync reads up to %d: upgrade graph-sync", format, len(migrations)))
		}
		for _, step := range migrations[format:] {
			if err := tx.exec(step); err != nil {
				return err
			}
		}
		return tx.exec(fmt.Sprintf(`PRAGMA user_version = %d`, len(migrations)))
	})
}

func (db *database) close() error { return fileError(db.path, db.pool.Close()) }

// transaction is the database's connection while one caller has it.
type transaction struct {
	path string
	conn *sql.Conn
}

func (tx transaction) exec(query string, args ...any) error {
	_, err := tx.conn.ExecContext(uninterrupted(), query, args...)
	return fileError(tx.path, err)
}

func (db *database) withConnection(work func(transaction) error) error {
	conn, err := db.pool.Conn(uninterrupted())
	if err != nil {
		return fileError(db.path, err)
	}
	defer conn.Close()
	return work(transaction{db.path, conn})
}

func (db *database) transact(work func(transaction) error) error {
	return db.withConnection(func(tx transaction) error { return db.atomically(tx, work) })
}

// transactDurably is transact with a commit that syncs the journal. That makes
// all earlier commits durable too and, unlike a checkpoint, waits for no reader.
func (db *database) transactDurably(work func(transaction) error) error {
	if db.preview { // SQLite refuses the setting inside a transaction
		return db.transact(work)
	}
	return db.withConnection(func(tx transaction) error {
		if err := tx.exec(`PRAGMA synchronous = FULL`); err != nil {
			return err
		}
		return errors.Join(db.atomically(tx, work), tx.exec(`PRAGMA synchronous = NORMAL`))
	})
}

func (db *database) atomically(tx transaction, work func(transaction) error) error {
	begin, commit, rollback := `BEGIN IMMEDIATE`, `COMMIT`, `ROLLBACK`
	if db.preview {
		begin, commit, rollback = `SAVEPOINT step`, `RELEASE step`, `ROLLBACK TO step; RELEASE step`
	}
	if err := tx.exec(begin); err != nil {
		return err
	}
	err := work(tx)
	if err == nil {
		err = tx.exec(commit)
	}
	if err != nil {
		_ = tx.exec(rollback) // SQLite may have rolled back already
	}
	return err
}

func (db *database) exec(query string, args ...any) error {
	_, err := db.pool.Exec(query, args...)
	return fileError(db.path, err)
}

// get scans the one row of a query, and reports whether there was one.
func (db *database) get(into []any, query string, args ...any) (bool, error) {
	err := db.pool.QueryRow(query, args...).Scan(into...)
	if errors.Is(err, sql.ErrNoRows) {
		return false, nil
	}
	return err == nil, fileError(db.path, err)
}

// collect reads all rows of a query before it returns, which frees the connection.
func collect[T any](db *database, scan func(*sql.Rows, *T) error, query string, args ...any) ([]T, error) {
	rows, err := db.pool.Query(query, args...)
	if err != nil {
		return nil, fileError(db.path, err)
	}
	defer rows.Close()
	var all []T
	for rows.Next() {
		var item T
		if err := scan(rows, &item); err != nil {
			return nil, fileError(db.path, err)
		}
		all = append(all, item)
	}
	return all, fileError(db.path, rows.Err())
}

// pageSize is how many rows a traversal holds at a time.
const pageSize = 1000

// traverse visits the rows of a query a page at a time, so visit may use the
// database. The query takes the last key seen as ?1 and the page size as ?2,
// then args.
func traverse[T any](db *database, scan func(*sql.Rows, *T) error, key func(T) string, visit func(T) error, query string, args ...any) error {
	for after := ""; ; {
		page, err := collect(db, scan, query, append([]any{after, pageSize}, args...)...)
		if err != nil {
			return err
		}
		for _, item := range page {
			if err := visit(item); err != nil {
				return err
			}
		}
		if len(page) < pageSize {
			return nil
		}
		after = key(page[len(page)-1])
	}
}

func scanText(rows *sql.Rows, text *string) error { return rows.Scan(text) }

func scanPair(rows *sql.Rows, pair *[2]string) error { return rows.Scan(&pair[0], &pair[1]) }
