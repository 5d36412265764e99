package manifest

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"graphsync/fact"
)

// Retention says what is old. Only what is old and not needed is swept.
type Retention struct {
	// Work covers generations, checkpoints and snapshots; Archive covers
	// deleted documents and what others wrote; Runs covers the log and the history.
	Work, Archive, Runs time.Time
	// ArchivedBytes covers the archived snapshots that no row names. After damage
	// to the ledger, one of them may be the only copy of a deleted document.
	ArchivedBytes time.Time
	// Fingerprints name the stages of today's recipe. Checkpoints under any
	// other are needed only by the generations made with them.
	Fingerprints []string
	// AnyRecipe keeps the checkpoints of needed inputs under all fingerprints.
	AnyRecipe bool
	// Logged keeps every generation that the log names as it is, with its checkpoints.
	Logged bool
}

// Swept counts what was, or would be, removed.
type Swept struct {
	Generations int `json:"generations"`
	Checkpoints int `json:"checkpoints"`
	Snapshots   int `json:"snapshots"`
	Archived    int `json:"archived"`
	// Others counts the archived records of what others wrote.
	Others int   `json:"others"`
	Runs   int   `json:"runs"`
	Bytes  int64 `json:"bytes"`
}

// Garbage is what a sweep would remove. Its marks are in temporary tables, so
// memory stays bounded, and last until the next Mark or Close.
type Garbage struct {
	Swept
	store *Store
	cache *database
	// before holds, for each folder of snapshots, the time before which a file is old.
	before map[string]time.Time
	cutoff []any
}

// The ledger is attached to the checkpoints' connection as "ledger".
const markNeeded = `
	DROP TABLE IF EXISTS temp.kept; DROP TABLE IF EXISTS temp.needed; DROP TABLE IF EXISTS temp.recipes;
	CREATE TEMP TABLE kept (token TEXT PRIMARY KEY) WITHOUT ROWID;
	CREATE TEMP TABLE needed (input TEXT PRIMARY KEY) WITHOUT ROWID;
	CREATE TEMP TABLE recipes (fingerprint TEXT PRIMARY KEY) WITHOUT ROWID;

	INSERT OR IGNORE INTO kept
		SELECT generation FROM ledger.documents
		UNION ALL SELECT record ->> 'pending' FROM ledger.documents WHERE state = 'ambiguous'
		UNION ALL SELECT generation FROM ledger.archive WHERE at >= :archive
		UNION ALL SELECT before FROM ledger.events WHERE at >= :work OR :logged
		UNION ALL SELECT after FROM ledger.events WHERE :logged
		UNION ALL SELECT token FROM ledger.generations WHERE created >= :work;

	INSERT OR IGNORE INTO recipes
		SELECT value FROM json_each(:fingerprints) WHERE value IS NOT NULL
		UNION ALL SELECT value FROM (SELECT DISTINCT fingerprints FROM ledger.generations WHERE token IN kept),
			json_each('["' || replace(fingerprints, ' ', '","') || '"]');

	INSERT OR IGNORE INTO needed
		SELECT substr(snapshot, 1, 24) FROM ledger.documents
		UNION ALL SELECT substr(snapshot, 1, 24) FROM ledger.generations WHERE token IN kept;
	INSERT OR IGNORE INTO needed
		SELECT value FROM checkpoints, json_each('["' || replace(parts, ' ', '","') || '"]')
			WHERE stage = 'parse' AND input IN needed AND (:any_recipe OR fingerprint IN recipes)
		UNION ALL SELECT value FROM ledger.generations, json_each('["' || replace(inputs, ' ', '","') || '"]')
			WHERE token IN kept;`

const (
	oldCheckpoints = `FROM checkpoints WHERE created < :work
		AND NOT (input IN needed AND (:any_recipe OR stage = 'ocr' OR fingerprint IN recipes))`
	oldGenerations = `FROM ledger.generations WHERE token NOT IN kept`
	oldArchive     = `FROM ledger.archive WHERE at < :archive`
	oldOthers      = `FROM ledger.salvage WHERE at < :archive`
	// The log loses runs only from its start, so that a clock which was set back leaves no gap in the history.
	oldRuns = `FROM ledger.runs WHERE id < coalesce((SELECT min(id) FROM ledger.runs WHERE started >= :runs), 1 << 62)`
	// retiring lists the old generations that the log names, each with its successor if it has one.
	retiring = `SELECT before, max(iif(live, after, '')) FROM ledger.events WHERE before IN (SELECT token ` + oldGenerations + `) GROUP BY before
		UNION SELECT after, '' FROM ledger.events WHERE after IN (SELECT token ` + oldGenerations + `) AND after NOT IN (SELECT before FROM ledger.events)
		ORDER BY 1`
)

// Mark finds the garbage and removes nothing.
func (s *Store) Mark(ctx context.Context, r Retention) (*Garbage, error) {
	db, err := s.cache()
	if err != nil {
		return nil, err
	}
	fingerprints, err := json.Marshal(r.Fingerprints)
	if err != nil {
		return nil, err
	}
	g := &Garbage{store: s, cache: db, before: map[string]time.Time{stagingFolder: r.Work, archiveFolder: r.ArchivedBytes}, cutoff: []any{
		sql.Named("work", nanoseconds(r.Work)), sql.Named("archive", nanoseconds(r.Archive)), sql.Named("runs", nanoseconds(r.Runs)),
		sql.Named("fingerprints", string(fingerprints)), sql.Named("any_recipe", r.AnyRecipe), sql.Named("logged", r.Logged),
	}}
	err = g.attached(ctx, func() error {
		if err := g.run(ctx, markNeeded); err != nil {
			return err
		}
		var checkpointBytes, generationBytes int64
		err := db.pool.QueryRowContext(ctx, `SELECT * FROM
			(SELECT count(*), coalesce(sum(length(data)), 0) `+oldCheckpoints+`),
			(SELECT count(*), coalesce(sum(length(data)), 0) `+oldGenerations+`),
			(SELECT count(*) `+oldArchive+`), (SELECT count(*) `+oldOthers+`), (SELECT count(*) `+oldRuns+`)`, g.cutoff...).
			Scan(&g.Checkpoints, &checkpointBytes, &g.Generations, &generationBytes, &g.Archived, &g.Others, &g.Runs)
		g.Bytes = checkpointBytes + generationBytes
		return err
	})
	if err != nil {
		return nil, err
	}
	return g, g.eachSnapshot(ctx, func(_ string, size int64) error {
		g.Snapshots, g.Bytes = g.Snapshots+1, g.Bytes+size
		return nil
	})
}

// Sweep removes the garbage. Records go before what they refer to, so stopping
// anywhere harms nothing.
func (g *Garbage) Sweep(ctx context.Context) error {
	return g.store.outsideLedger("sweep", func() error { return g.sweep(ctx) })
}

func (g *Garbage) sweep(ctx context.Context) error {
	err := g.attached(ctx, func() error {
		err := g.run(ctx, `
			DELETE `+oldArchive+`;
			DELETE `+oldOthers+`;
			DELETE FROM ledger.events WHERE run IN (SELECT id `+oldRuns+`);
			DELETE `+oldRuns+`;
			DELETE FROM ledger.history WHERE token NOT IN (SELECT before FROM ledger.events UNION SELECT after FROM ledger.events)`)
		if err == nil {
			err = g.retire(ctx)
		}
		if err != nil {
			return err
		}
		return g.run(ctx, `DELETE `+oldGenerations+`; DELETE `+oldCheckpoints)
	})
	if err != nil {
		return err
	}
	return g.eachSnapshot(ctx, func(path string, _ int64) error { return os.Remove(path) })
}

// retire goes from the oldest generation on, so that each successor is still stored whole when it is read.
func (g *Garbage) retire(ctx context.Context) error {
	pairs, err := collect(g.cache, scanPair, retiring)
	for _, pair := range pairs {
		if err = cmp.Or(err, context.Cause(ctx)); err == nil {
			err = g.store.retire(fact.Token(pair[0]), fact.Token(pair[1]))
		}
	}
	return err
}

// run takes one statement at a time: the driver cannot share named arguments among several.
func (g *Garbage) run(ctx context.Context, script string) error {
	for statement := range strings.SplitSeq(strings.TrimSuffix(script, ";"), ";") {
		if _, err := g.cache.pool.ExecContext(ctx, statement, g.cutoff...); err != nil {
			return err
		}
	}
	return nil
}

func (g *Garbage) attached(ctx context.Context, work func() error) error {
	err := g.cache.exec(`ATTACH DATABASE ? AS ledger`, g.store.ledger.path)
	if err == nil {
		err = errors.Join(work(), g.cache.exec(`DETACH DATABASE ledger`))
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if err == nil {
		return nil
	}
	// SQLite does not say which of the two files is at fault.
	if damage := cmp.Or(g.store.ledger.check(), g.cache.check()); damage != nil {
		return damage
	}
	return &Error{Path: g.store.dir, Err: err}
}

// check reads a whole database, and returns the first damage in it.
func (db *database) check() error {
	var verdict string
	if _, err := db.get([]any{&verdict}, `PRAGMA main.integrity_check(1)`); err != nil || verdict == "ok" {
		return err
	}
	return fileError(db.path, errDamaged)
}

// eachSnapshot visits the old files that nothing needs, half-written ones too.
func (g *Garbage) eachSnapshot(ctx context.Context, visit func(path string, size int64) error) error {
	for folder, before := range g.before {
		root := filepath.Join(g.store.dir, folder)
		err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() || ctx.Err() != nil {
				return errors.Join(err, context.Cause(ctx))
			}
			needed, err := g.cache.get([]any{new(int)}, `SELECT 1 FROM needed WHERE input = ?`, short(entry.Name()))
			if err != nil || needed && filepath.Ext(path) == "" {
				return err
			}
			info, err := entry.Info()
			if err != nil || !info.ModTime().Before(before) {
				return err
			}
			return visit(path, info.Size())
		})
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return fileError(root, err)
		}
	}
	return nil
}

// nanoseconds is UnixNano for any time: one that it cannot hold gives the nearest that it can.
func nanoseconds(t time.Time) int64 { return int64(max(0, t.Sub(time.Unix(0, 0)))) }
