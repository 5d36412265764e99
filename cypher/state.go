package cypher

// Lock takes the write lock on the SyncState of $collection, which makes all
// writers serial. It must be a statement of its own: a read that shares one
// with it may run before the lock is granted.
func Lock() Statement {
	return Statement{"lock the collection", pinned + `
		MATCH (s:SyncState {collection: $collection})
		SET s._lock = true REMOVE s._lock`}
}

// ReadState returns [the properties of the SyncState of $collection, the token that its
// marks were last opened with, whether a document has the uid $probe], if there is such a collection.
func ReadState() Statement {
	return Statement{"read the collection's state", pinned + `
		MATCH (s:SyncState {collection: $collection})
		OPTIONAL MATCH (m:__SyncMarks__ {collection: $collection})
		OPTIONAL MATCH (d:SourceDocument {uid: $probe})
		RETURN [properties(s), m.opened, d IS NOT NULL]`}
}

// CreateState makes the SyncState of $collection with $properties, unless it exists.
func CreateState() Statement {
	return Statement{"create the collection", `
		MERGE (s:SyncState {collection: $collection}) ON CREATE SET s += $properties`}
}

// WriteState sets $properties on the SyncState of $collection.
func WriteState() Statement {
	return Statement{"write the collection's state", pinned + `
		MATCH (s:SyncState {collection: $collection}) SET s += $properties`}
}

// Scribble makes a change that concerns nobody, in a transaction that will be rolled back.
func Scribble() Statement {
	return Statement{"make a change to roll back", pinned + `
		CREATE ()`}
}
