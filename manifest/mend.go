package manifest

import (
	"cmp"
	"database/sql"
	"encoding/json"
	"time"

	"graphsync/fact"
	"graphsync/internal/upstream"
)

// mendRecords makes a recovered ledger usable. A record that does not parse is
// rebuilt from the other columns of its row as far as the graph cannot rebuild
// it: a document keeps its hold, and an archived version can still be restored.
func mendRecords(db *database) error {
	documents, err := unparsable[Document](db, `SELECT id, record FROM documents`)
	if err != nil {
		return err
	}
	archived, err := unparsable[Archived](db, `SELECT generation, record FROM archive`)
	if err != nil {
		return err
	}
	sources, err := unparsable[Source](db, `SELECT name, record FROM sources`)
	if err != nil {
		return err
	}
	return db.transact(func(tx transaction) error {
		l := &Ledger{tx}
		for _, id := range documents {
			err = cmp.Or(err, l.mendDocument(id))
		}
		for _, generation := range archived {
			err = cmp.Or(err, l.mendArchived(generation))
		}
		for _, name := range sources {
			err = cmp.Or(err, l.SaveSource(Source{Name: name}))
		}
		// With no revision, the next run compares every row with the graph. A lost
		// run's id must not be given out again, since the archive is kept by run.
		return cmp.Or(err, l.SetNote(Revision, ""), l.exec(`
			DELETE FROM salvage WHERE NOT json_valid(record);
			DELETE FROM sqlite_sequence;
			INSERT INTO sqlite_sequence SELECT 'runs', coalesce(max(id), 0) FROM (
				SELECT id FROM runs UNION SELECT run FROM archive UNION SELECT run FROM salvage UNION SELECT run FROM events)`))
	})
}

// unparsable returns the keys of the records that are no T. The query gives a key and a record.
func unparsable[T any](db *database, query string) ([]string, error) {
	var keys []string
	_, err := collect(db, func(rows *sql.Rows, _ *struct{}) error {
		var key string
		var record []byte
		err := rows.Scan(&key, &record)
		if json.Unmarshal(record, new(T)) != nil {
			keys = append(keys, key)
		}
		return err
	}, query)
	return keys, err
}

func (l *Ledger) mendDocument(id string) error {
	d, held := Document{ID: id}, false
	err := l.conn.QueryRowContext(uninterrupted(), `
		SELECT held, coalesce((SELECT snapshot FROM generations WHERE token = generation), '') FROM documents WHERE id = ?`, id).
		Scan(&held, &d.Published.SHA256) // a hold lasts only while the graph has these bytes
	if held {
		d.Hold = fact.Hold{Kind: fact.Missing, Since: time.Now()}
	}
	return cmp.Or(fileError(l.path, err), l.Save(d))
}

func (l *Ledger) mendArchived(generation string) error {
	a := Archived{Pointer: fact.Pointer{Generation: fact.Token(generation)}}
	var at int64
	err := l.conn.QueryRowContext(uninterrupted(), `SELECT document, run, at, snapshot FROM archive WHERE generation = ?`, generation).
		Scan(&a.Pointer.ID, &a.Run, &at, &a.Pointer.SHA256)
	format, _ := upstream.FormatOf(a.Pointer.ID)
	a.At, a.Pointer.Format = time.Unix(0, at), cmp.Or(format, fact.Markdown) // a web page is kept as Markdown
	return cmp.Or(fileError(l.path, err), l.Archive(a))
}
