package cypher

// A collection's __SyncMarks__ node tells readers when a commit is being applied. It
// is apart from SyncState, which the committing transaction has locked. It has no
// index: a database has one such node for each collection, and they are found by label.

// AddMarks gives $collection marks that are closed with $token, if it exists and has none.
// Only the collection's lock keeps the node unique, so the transaction must hold it.
func AddMarks() Statement {
	return Statement{"add the marks", `
		MATCH (:SyncState {collection: $collection})
		MERGE (m:__SyncMarks__ {collection: $collection})
		SET m.opened = coalesce(toStringOrNull(m.opened), $token), m.closed = coalesce(m.closed, $token)`}
}

// SetMarks sets $marks and the time on the marks of $collection if it was last
// opened with $opened, and returns [whether it was]. It locks the node before it
// compares. One statement both opens and closes, so that only one is planned.
func SetMarks() Statement {
	return Statement{"set the marks", pinned + `
		MATCH (m:__SyncMarks__ {collection: $collection})
		SET m._lock = true REMOVE m._lock
		WITH m WHERE m.opened = $opened
		SET m += $marks, m.at = timestamp()
		RETURN [count(m) > 0]`}
}

// ReadMarks returns [opened, closed, user, at, the server's time] for the
// marks of $collection, if it has them. Times are in milliseconds.
func ReadMarks() Statement {
	return Statement{"read the marks", pinned + `
		MATCH (m:__SyncMarks__ {collection: $collection})
		RETURN [m.opened, m.closed, m.user, m.at, datetime.realtime().epochMillis]`}
}

// MarkKey is where a writer's transaction has its token in its metadata.
const MarkKey = "graph_sync_mark"

// FindWriter returns [whether this server shows the transaction with $token, whether
// it shows those of $user]. The list has the asking transaction too, whose user
// has no name if the server has no authentication.
func FindWriter() Statement {
	return Statement{"look for the writer", `
		SHOW TRANSACTIONS YIELD username, metaData
		RETURN [$token IN collect(metaData.` + MarkKey + `), any(name IN collect(username) WHERE name IN [$user, ''])]`}
}

// CountServers returns [how many servers hold $database], where the empty name
// stands for the user's home database.
func CountServers() Statement {
	return Statement{"count the database's servers", `
		SHOW DATABASES YIELD name, aliases, home
		WHERE toLower($database) IN aliases + name OR $database = '' AND home
		RETURN [count(*)]`}
}
