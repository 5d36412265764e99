package cypher

// Statements about what others added to our nodes and relationships.

// ourProvenance holds for the relationships r that join claims to passages, and passages to documents.
const ourProvenance = `(r:FROM_SOURCE AND r.name IS NOT NULL OR r:IN_DOCUMENT AND startNode(r).source_id IS NOT NULL)`

// ReadAdditions takes $rows of {element, kind}, and returns for each in order [labels, properties,
// relationships]. The properties are [name, value] for those not named in $own[kind]. The relationships
// are those of others, and our provenance if it has properties other than $own.provenance or $own.membership. Each is [element id,
// type, is outgoing, properties, is ours, the other end's element id, its labels, its properties].
func ReadAdditions() Statement {
	return Statement{"read what others added", pinned + `
		UNWIND $rows.all AS row
		MATCH (n) WHERE elementId(n) = row.element
		RETURN collect([labels(n), [name IN keys(n) WHERE NOT name IN $own[row.kind] | [name, n[name]]],
			[(n)-[r]-(other) WHERE r._claims IS NULL AND NOT r:ADOPTED_FROM
				AND NOT (` + ourProvenance + ` AND all(name IN keys(r) WHERE name IN CASE WHEN r:FROM_SOURCE THEN $own.provenance ELSE $own.membership END)) |
				[elementId(r), type(r), startNode(r) = n, properties(r), ` + ourProvenance + `, elementId(other), labels(other), properties(other)]]])`}
}

// ReadProperties takes $rows of {element, names}, and returns for each in order the values of those names.
func ReadProperties() Statement {
	return Statement{"read properties", pinned + `
		UNWIND $rows.all AS row
		MATCH (n) WHERE elementId(n) = row.element
		RETURN collect([name IN row.names | n[name]])`}
}

// FindOurRelationships takes $rows of {from, type, to}, whose ends are element ids, and
// returns for each in order a list of [element id, properties].
func FindOurRelationships() Statement {
	return Statement{"find our relationships", `
		UNWIND $rows.all AS row
		MATCH (a) WHERE elementId(a) = row.from
		MATCH (b) WHERE elementId(b) = row.to
		RETURN collect([(a)-[r]->(b) WHERE type(r) = row.type AND (r._claims IS NOT NULL OR ` + ourProvenance + `) | [elementId(r), properties(r)]])`}
}

// ourNode holds for the nodes n that the collection $collection is made of.
const ourNode = `coalesce(n.collection = $collection
	AND (n._winners IS NOT NULL OR n:SourceDocument OR n:DeletedDocument OR n:SyncState OR n:__SyncMarks__ OR n:Source AND EXISTS { (n)-[:IN_DOCUMENT]->() }), false)`

// CountOtherNodes returns [how many nodes are not those of $collection].
func CountOtherNodes() Statement {
	return Statement{"count the nodes of others", `MATCH (n) WHERE NOT ` + ourNode + ` RETURN [count(n)]`}
}

// CountUsers returns [how many users the server has].
func CountUsers() Statement {
	return Statement{"count users", `SHOW USERS YIELD user RETURN [count(user)]`}
}

// OthersTexts returns a record for each node and relationship on which someone other than $collection
// has written a text of over 15 characters or a list of texts: element id, labels or type, those values,
// and the other collection that it is of, if any.
// It leaves out our properties $own, and what goes with the documents $documents.
func OthersTexts() Statement {
	const longText = `(n[name] IS :: STRING NOT NULL AND size(n[name]) > 15 OR n[name] IS :: LIST<STRING NOT NULL> NOT NULL)`
	const unclaimed = `NOT coalesce(n._winners CONTAINS '"' + name + '"\t', false)`
	return Statement{"read the texts of others", `
		MATCH (n) WITH n, ` + ourNode + ` AS ours, CASE WHEN n:Source THEN $own.passage WHEN n:__Entity__ THEN $own.entity ELSE $own.document END AS own
		WITH n, [name IN keys(n) WHERE ` + longText + ` AND NOT (ours AND (name IN own OR NOT ` + unclaimed + `)) | n[name]] AS texts, ours
		WHERE texts <> [] AND NOT n:SyncState AND NOT n:__SyncMarks__ AND NOT EXISTS { (n)-[:ADOPTED_FROM|IN_DOCUMENT]-(d:SourceDocument {collection: $collection}) WHERE d.id IN $documents }
		RETURN elementId(n) AS element, labels(n) AS kinds, texts,
			CASE WHEN NOT ours AND (n:Source OR n._winners IS NOT NULL) AND n.collection <> $collection THEN n.collection END AS collection
		UNION ALL
		MATCH ()-[n]->() WHERE NOT (n:FROM_SOURCE AND n.name IS NOT NULL)
		WITH n, [name IN keys(n) WHERE name <> '_winners' AND NOT (n:IN_DOCUMENT AND name STARTS WITH '_terms') AND ` + longText + ` AND ` + unclaimed + ` | n[name]] AS texts WHERE texts <> []
		RETURN elementId(n) AS element, [type(n)] AS kinds, texts, null AS collection`}
}
