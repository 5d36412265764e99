package cypher

// A statement that is run for a whole batch returns one record, a list of rows,
// since the driver pays for each record. It takes its list inside a map, as
// $rows.all: Neo4j plans anew for each order of magnitude of a bare list.

// pinned keeps a statement's plan as the graph grows. Planning takes ten times as
// long as an edit's work, and these plans seek by key whatever the statistics say.
const pinned = "CYPHER replan=skip"

// ReadPointers returns [element id, is a tombstone, properties] for $uids.
func ReadPointers() Statement {
	return Statement{"read pointers", pinned + `
		UNWIND $uids.all AS uid
		OPTIONAL MATCH (live:SourceDocument {uid: uid}) USING INDEX live:SourceDocument(uid)
		OPTIONAL MATCH (gone:DeletedDocument {uid: uid}) USING INDEX gone:DeletedDocument(uid)
		WITH coalesce(live, gone) AS d, live IS NULL AS deleted WHERE d IS NOT NULL
		RETURN collect([elementId(d), deleted, properties(d)])`}
}

// PagePointers is ReadPointers for the first $limit uids between $after and $before.
func PagePointers(tombstones bool) Statement {
	label := "SourceDocument"
	if tombstones {
		label = "DeletedDocument"
	}
	return Statement{"list pointers", `
		MATCH (d:` + label + `) USING INDEX d:` + label + `(uid) WHERE $after < d.uid < $before
		WITH d ORDER BY d.uid LIMIT $limit
		RETURN collect([elementId(d), d:DeletedDocument, properties(d)])`}
}

// ReadPassages returns, for the document elements $documents, rows of
// [document, element id, labels, source_id, collection, page, text, vector, claims, context, shares, listing].
// $text, $vector and $terms name the properties to read; a name that no passage has reads none.
// Claims and shares are read if $claims is true. A claim is [edge, uid, labels, key, name, values, links, link_values, origin].
// The listing is [title, uri, terms], or null if $terms is _none.
func ReadPassages() Statement {
	return Statement{"read passages", pinned + `
		UNWIND $documents.all AS document
		MATCH (d) WHERE elementId(d) = document
		UNWIND [(d)<-[:IN_DOCUMENT]-(s) WHERE s.source_id IS NOT NULL | s] AS s` + passageRows}
}

// ReadPassagesAt is ReadPassages for the passage elements $passages. Its rows have no document.
func ReadPassagesAt() Statement {
	return Statement{"read some passages", pinned + `
		UNWIND $passages.all AS passage
		MATCH (s) WHERE elementId(s) = passage
		WITH s, null AS document` + passageRows}
}

// ListPassages returns [source_id, element id] for the passages of the document element $document: all, or those of $ids if that is not null.
func ListPassages() Statement {
	return Statement{"list passages", pinned + `
		MATCH (d) WHERE elementId(d) = $document
		RETURN [(d)<-[:IN_DOCUMENT]-(s) WHERE s.source_id IS NOT NULL AND ($ids.all IS NULL OR s.source_id IN $ids.all) | [s.source_id, elementId(s)]]`}
}

const passageRows = `
		RETURN collect([document, elementId(s), labels(s), s.source_id, s.collection, s.page, s[$text], s[$vector],
			CASE WHEN $claims THEN [(s)<-[c:FROM_SOURCE]-(e) WHERE c.name IS NOT NULL |
				[elementId(c), e.uid, labels(e), e.key, c.name, c.values, c.links, c.link_values, c.origin]] END,
			s._context, CASE WHEN $claims THEN s._shares END,
			CASE WHEN $terms <> '_none' THEN [s.title, s.uri, [(s)-[r:IN_DOCUMENT]->() | r[$terms]][0]] END])`

// CreateDocuments makes a SourceDocument of each map in $rows and returns their element ids.
func CreateDocuments() Statement {
	return Statement{"create documents", pinned + `
		UNWIND $rows.all AS row
		CREATE (d:SourceDocument) SET d = row
		RETURN collect(elementId(d))`}
}

// CreateTombstones makes a DeletedDocument of each map in $rows.
func CreateTombstones() Statement {
	return Statement{"create tombstones", pinned + `
		UNWIND $rows.all AS row
		CREATE (d:DeletedDocument) SET d = row`}
}

// CreatePassages takes $rows of {document, properties, terms} and returns the element ids.
func CreatePassages() Statement {
	return Statement{"create passages", pinned + `
		UNWIND $rows.all AS row
		MATCH (d) WHERE elementId(d) = row.document
		CREATE (s:Source)-[r:IN_DOCUMENT]->(d) SET s = row.properties, r = row.terms
		RETURN collect(elementId(s))`}
}

// UpdatePassages takes $rows of {element, properties, terms}, and sets them as UpdateNodes does.
func UpdatePassages() Statement {
	return Statement{"update passages", pinned + `
		UNWIND $rows.all AS row
		MATCH (s) WHERE elementId(s) = row.element
		SET s += row.properties
		FOREACH (r IN [(s)-[r:IN_DOCUMENT]->() | r] | SET r += row.terms)`}
}

// SetVectors takes $rows of {element, vector} and stores them as $property, in
// half the space of a plain list.
func SetVectors() Statement {
	return Statement{"store vectors", pinned + `
		UNWIND $rows.all AS row
		MATCH (s) WHERE elementId(s) = row.element
		CALL db.create.setNodeVectorProperty(s, $property, row.vector)`}
}

// UpdateNodes takes $rows of {element, properties}. A null removes its property;
// properties that are not named, such as those others wrote, stay.
func UpdateNodes() Statement {
	return Statement{"update nodes", pinned + `
		UNWIND $rows.all AS row
		MATCH (n) WHERE elementId(n) = row.element
		SET n += row.properties`}
}

// DeleteNodes removes the nodes $elements with their relationships.
func DeleteNodes() Statement {
	return Statement{"delete nodes", pinned + `
		UNWIND $elements.all AS element
		MATCH (n) WHERE elementId(n) = element
		DETACH DELETE n`}
}

// StrayPassages returns the source ids of up to $limit passages
// of $collection that are in no document.
func StrayPassages() Statement {
	return Statement{"find passages without a document", `
		MATCH (s:Source) WHERE s.collection = $collection AND NOT (s)-[:IN_DOCUMENT]->(:SourceDocument)
		WITH s LIMIT $limit
		RETURN collect(coalesce(s.source_id, elementId(s)))`}
}

// CorrectedDocuments returns the ids of the documents between the uids $after and $before in which the correction $id overrules something.
func CorrectedDocuments() Statement {
	return Statement{"list corrected documents", `
		MATCH (d:SourceDocument) USING INDEX d:SourceDocument(uid) WHERE $after < d.uid < $before AND $id IN d._corrections
		WITH d ORDER BY d.id
		RETURN collect(d.id)`}
}
