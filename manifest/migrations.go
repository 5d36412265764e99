package manifest

// A file's format is the number of steps it has had. Add steps; never edit one.

func ledgerMigrations() []string {
	return []string{`
		CREATE TABLE notes (name TEXT PRIMARY KEY, value TEXT NOT NULL) STRICT;

		CREATE TABLE sources (name TEXT PRIMARY KEY, record TEXT NOT NULL) STRICT;

		-- The record is a Document. The other columns repeat what is searched for.
		CREATE TABLE documents (
			id TEXT PRIMARY KEY, state TEXT NOT NULL, proof TEXT NOT NULL,
			held INTEGER NOT NULL, linked INTEGER NOT NULL,
			generation TEXT NOT NULL, snapshot TEXT NOT NULL, record TEXT NOT NULL
		) STRICT;
		CREATE INDEX documents_proof ON documents (id, proof);
		CREATE INDEX documents_unproven ON documents (id) WHERE proof = '';
		CREATE INDEX documents_linked ON documents (id) WHERE linked;
		CREATE INDEX documents_ambiguous ON documents (id) WHERE state = 'ambiguous';

		CREATE TABLE generations (
			token TEXT PRIMARY KEY, created INTEGER NOT NULL, snapshot TEXT NOT NULL,
			fingerprints TEXT NOT NULL, inputs TEXT NOT NULL, digest TEXT NOT NULL, data BLOB NOT NULL
		) STRICT;

		CREATE TABLE archive (
			generation TEXT PRIMARY KEY, document TEXT NOT NULL, run INTEGER NOT NULL, at INTEGER NOT NULL,
			snapshot TEXT NOT NULL, record TEXT NOT NULL
		) STRICT;
		CREATE INDEX archive_document ON archive (document);

		CREATE TABLE salvage (
			kind TEXT NOT NULL, subject TEXT NOT NULL, document TEXT NOT NULL,
			run INTEGER NOT NULL, at INTEGER NOT NULL, record TEXT NOT NULL,
			PRIMARY KEY (kind, subject, run)
		) STRICT;

		CREATE TABLE runs (
			id INTEGER PRIMARY KEY AUTOINCREMENT, command TEXT NOT NULL, who TEXT NOT NULL,
			started INTEGER NOT NULL, finished INTEGER NOT NULL DEFAULT 0,
			outcome TEXT NOT NULL DEFAULT '', error TEXT NOT NULL DEFAULT '', summary TEXT NOT NULL
		) STRICT;

		CREATE TABLE events (
			run INTEGER NOT NULL, at INTEGER NOT NULL, document TEXT NOT NULL, action TEXT NOT NULL,
			reason TEXT NOT NULL, before TEXT NOT NULL, after TEXT NOT NULL, live INTEGER NOT NULL
		) STRICT;
		CREATE INDEX events_run ON events (run);
		CREATE INDEX events_document ON events (document);
	`, `
		CREATE INDEX documents_snapshot ON documents (snapshot);

		-- Format 1 recorded where a document moved to only in the log.
		UPDATE documents SET record = json_set(record, '$.published.moved_to', substr(reason, 4))
		FROM events WHERE document = id AND reason LIKE 'to %' AND NOT live
			AND after = CASE WHEN json_valid(record) THEN record ->> '$.published.generation' END;

		-- Only the log said which version had replaced an archived one.
		UPDATE archive SET record = json_set(record, '$.replaced_by', generations.snapshot)
		FROM events JOIN generations ON token = after WHERE before = generation AND json_valid(record);
	`, `
		-- A purge follows each document's versions back through the log.
		CREATE INDEX events_after ON events (after);

		CREATE INDEX documents_corrected ON documents (id) WHERE instr(record, '"corrections":');
	`, `
		CREATE TABLE history (
			token TEXT PRIMARY KEY, base TEXT NOT NULL, snapshot TEXT NOT NULL, digest TEXT NOT NULL, data BLOB NOT NULL
		) STRICT;
		CREATE INDEX history_base ON history (base);

		UPDATE events SET action = 'relinked' WHERE action = 'changed' AND reason = 'a link of it leads elsewhere now';

		UPDATE documents SET state = iif(
			record ->> '$.seen.blank' OR coalesce(record ->> '$.seen.sha256' = record ->> '$.decision.sha256', record ->> '$.seen.sha256' IS NULL), 'kept', 'pending')
		WHERE state = 'processed' AND proof = '' AND CASE WHEN json_valid(record) THEN
			record ->> '$.decision.verdict' = 'restored' AND record ->> '$.seen.sha256' IS NOT record ->> '$.published.sha256' END;
	`, `
		-- This index finds the generations that hold a passage, by the first 12 digits of its input's digest.
		CREATE TABLE inputs (prefix TEXT NOT NULL, token TEXT NOT NULL, PRIMARY KEY (prefix, token)) STRICT, WITHOUT ROWID;
		CREATE VIEW generation_inputs AS SELECT substr(value, 1, 12) AS prefix, token
			FROM generations, json_each('[' || replace(json_quote(rtrim(generations.inputs)), ' ', '","') || ']');
		INSERT OR IGNORE INTO inputs SELECT * FROM generation_inputs ORDER BY 1;
		CREATE TRIGGER generation_added AFTER INSERT ON generations BEGIN
			INSERT INTO inputs SELECT * FROM generation_inputs WHERE token = new.token ON CONFLICT DO NOTHING;
		END;
		CREATE TRIGGER generation_removed BEFORE DELETE ON generations BEGIN
			DELETE FROM inputs WHERE token = old.token AND prefix IN (SELECT prefix FROM generation_inputs WHERE token = old.token);
		END;
	`}
}

func checkpointMigrations() []string {
	return []string{`
		CREATE TABLE checkpoints (
			key TEXT PRIMARY KEY, stage TEXT NOT NULL, input TEXT NOT NULL, fingerprint TEXT NOT NULL,
			created INTEGER NOT NULL, parts TEXT NOT NULL, digest TEXT NOT NULL, data BLOB NOT NULL
		) STRICT;
	`}
}
