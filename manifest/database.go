package manifest

import (
	"database/sql"
	"errors"
	"fmt"
	"net/url"

	_ "github.com/mattn/go-sqlite3" // the driver
)

// database is one SQLite file. It has a single connection, so callers queue in
// Go and not in SQLite's sleeping busy handler.
type database struct {
	path string
	pool *sql.DB
}

func openDatabase(path string, migrations []string) (*database, error) {
	address := url.URL{Scheme: "file", Path: path, OmitHost: true}
	pool, err := sql.Open("sqlite3", address.String()+"?_journal_mode=WAL&_synchronous=NORMAL&_busy_timeout=10000&_txlock=immediate&_stmt_cache_size=32")
	if err != nil {
		return nil, fileError(path, err)
	}
	pool.SetMaxOpenConns(1)
	db := &database{path, pool}
	if err := db.migrate(migrations); err != nil {
		_ = pool.Close() // the first error is the one to tell
		return nil, err
	}
	return db, nil
}

// migrate applies the steps that the file has not had, all or none.
func (db *database) migrate(migrations []string) error {
	var format int
	if err := db.pool.QueryRow(`PRAGMA user_version`).Scan(&format); err != nil || format == len(migrations) {
		return fileError(db.path, err)
	}
	return db.transact(func(tx *sql.Tx) error {
		// Another process may have migrated it since.
		if err := tx.QueryRow(`PRAGMA user_version`).Scan(&format); err != nil {
			return fileError(db.path, err)
		}
		if format < 0 || format > len(migrations) {
			return fileError(db.path, fmt.Errorf("it has format %d, and this graph-sync reads up to %d: upgrade graph-sync", format, len(migrations)))
		}
		for _, step := range migrations[format:] {
			if _, err := tx.Exec(step); err != nil {
				return fileError(db.path, err)
			}
		}
		_, err := tx.Exec(fmt.Sprintf(`PRAGMA user_version = %d`, len(migrations)))
		return fileError(db.path, err)
	})
}

func (db *database) close() error { return fileError(db.path, db.pool.Close()) }

func (db *database) transact(work func(*sql.Tx) error) error {
	tx, err := db.pool.Begin()
	if err != nil {
		return fileError(db.path, err)
	}
	if err := work(tx); err != nil {
		_ = tx.Rollback() // SQLite may have rolled back already
		return err
	}
	return fileError(db.path, tx.Commit())
}

func (db *database) exec(query string, args ...any) error {
	_, err := db.pool.Exec(query, args...)
	return fileError(db.path, err)
}

func (l *Ledger) exec(query string, args ...any) error {
	_, err := l.tx.Exec(query, args...)
	return fileError(l.db.path, err)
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
