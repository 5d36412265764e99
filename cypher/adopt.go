package cypher

// Statements about nodes that other pipelines wrote. They name the properties
// that they read of a document or a chunk, since one can hold credentials.

// kindOfNode tells what the node n is. Ours have _winners or an internal label.
// Document is also a type of entity, and a page may have lost its label Source.
const kindOfNode = `CASE
  WHEN n._winners IS NOT NULL THEN 'ours'
  WHEN n.source_id IS NOT NULL AND n.collection IS NULL
    AND (n:Source OR n.title IS NULL AND n.name IS NULL AND EXISTS { (n)<-[:FROM_SOURCE]-() }) THEN 'page'
  WHEN n:__Community__ OR any(label IN labels(n) WHERE label IN $internal) THEN 'internal'
  WHEN n:__Entity__ THEN 'node'
  WHEN n:Chunk AND (n.text IS NOT NULL OR n.name IS NULL AND n.title IS NULL) THEN 'chunk'
  WHEN n:Document AND n.text IS NOT NULL AND (n.id IS NOT NULL OR EXISTS { (n)-[:MENTIONS]->() }) THEN 'passage'
  WHEN n:Document AND (n.fileName IS NOT NULL OR n.path IS NOT NULL) THEN 'document'
  ELSE 'node' END`

// ForeignNodes returns a record for each node of others, and for each entity
// with a uid that starts with $prefix: kind, element id, labels, and a detail.
// That is the properties of a 'node' or of an 'adopted' entity, the uid of
// another of 'ours', and for the other kinds [text, paths, ids of the documents
// of $collection that adopted it, whether it has a fileName].
func ForeignNodes() Statement {
	return Statement{"read the existing graph's nodes", `
MATCH (n) WITH n, ` + kindOfNode + ` AS kind
WHERE kind <> 'internal' AND (kind <> 'ours' OR n.uid STARTS WITH $prefix)
WITH n, CASE WHEN kind = 'ours' AND EXISTS { (n)-[c:FROM_SOURCE]->() WHERE c.origin IS NOT NULL } THEN 'adopted' ELSE kind END AS kind
RETURN kind, elementId(n), labels(n), CASE kind
  WHEN 'node', 'adopted' THEN n {.*, embedding: null, _winners: null}
  WHEN 'ours' THEN n.uid
  ELSE [n.text, [n.source_id, n.path, n.source, n.file_path, n.url, n.fileName],
    [(n)<-[:ADOPTED_FROM]-(d) WHERE d.collection = $collection | d.id], n.fileName IS NOT NULL] END`}
}

// ForeignRelationships returns a record for each relationship that is not our
// provenance: element id, type, the element ids of its ends, properties.
func ForeignRelationships() Statement {
	return Statement{"read the existing graph's relationships", `
MATCH (a)-[r:!IN_DOCUMENT&!ADOPTED_FROM]->(b) WHERE NOT (r:FROM_SOURCE AND r.name IS NOT NULL)
RETURN elementId(r), type(r), elementId(a), elementId(b), r {.*, _winners: null}`}
}

// UniqueOnEntities returns the properties that others' constraints keep unique among entities.
func UniqueOnEntities() Statement {
	return Statement{"show constraints", `
SHOW CONSTRAINTS YIELD type, labelsOrTypes, properties
WHERE labelsOrTypes = ['__Entity__'] AND size(properties) = 1 AND properties <> ['uid'] AND (type CONTAINS 'UNIQUE' OR type CONTAINS 'KEY')
RETURN collect(properties[0])`}
}

// CountNodes returns [how many nodes the database has], from its statistics.
func CountNodes() Statement {
	return Statement{"count nodes", `MATCH (n) WITH count(n) AS nodes RETURN [nodes]`}
}

// Unadopted returns whether the database holds another pipeline's graph. The signs
// are a node with a record of its passage, or $enough named nodes that are joined
// to other nodes of others.
func Unadopted() Statement {
	return Statement{"look for another pipeline's graph", `
RETURN [
  EXISTS { (n)-[:FROM_CHUNK]->(:Chunk) WHERE n._winners IS NULL }
  OR EXISTS { (:Chunk)-[:HAS_ENTITY]->(n) WHERE n._winners IS NULL }
  OR EXISTS { (p:Document)-[:MENTIONS]->(n) WHERE p.text IS NOT NULL AND n._winners IS NULL }
  OR EXISTS { (n)-[:FROM_SOURCE]->(s) WHERE s.collection IS NULL AND s.source_id STARTS WITH 'file://' AND n._winners IS NULL AND n.title IS NOT NULL }
  OR $enough = COUNT {
    MATCH (n) WHERE n._winners IS NULL AND coalesce(n[$name], n.name, n.title, n.id) IS NOT NULL
      AND none(label IN labels(n) WHERE label IN $internal)
      AND EXISTS { (n)--(other) WHERE other._winners IS NULL AND other.collection IS NULL }
    RETURN n LIMIT $enough }]`}
}

// MarkNodes makes entities of the nodes in $rows of {element, naming, name, uid, key},
// all of one label. Element ids are reused, so a node must still have its name.
// It returns [uid, labels, displaced properties] as they were, for each that it found.
func MarkNodes(label string) (Statement, error) {
	return named("adopt nodes", `
UNWIND $rows.all AS row
MATCH (n) WHERE elementId(n) = row.element AND (n.uid = row.uid OR n._winners IS NULL AND n[row.naming] = row.name)
WITH n, row, [row.uid, labels(n), {uid: n.uid, collection: n.collection, key: n.key, name: n[$name]}] AS was
SET n:__Entity__:NAME, n.uid = row.uid, n.collection = $collection, n.key = row.key
RETURN collect(was)`, label)
}

// MarkRelationships makes ours the relationships in $rows of {element, type, from, to},
// whose ends are element ids, and returns [how many it found].
func MarkRelationships() Statement {
	return Statement{"adopt relationships", `
UNWIND $rows.all AS row
MATCH ()-[r]->() WHERE elementId(r) = row.element
WITH r, row WHERE type(r) = row.type AND elementId(startNode(r)) = row.from AND elementId(endNode(r)) = row.to
SET r._claims = coalesce(r._claims, 0)
RETURN [count(r)]`}
}

// TieRecords takes $rows of {uid, records} and joins each document to the other
// pipeline's nodes for it. A record is [element id, is the whole document].
func TieRecords() Statement {
	return Statement{"tie chunks to their documents", `
UNWIND $rows.all AS row
MATCH (d:SourceDocument {uid: row.uid}) USING INDEX d:SourceDocument(uid)
UNWIND row.records AS record
MATCH (n) WHERE elementId(n) = record[0] AND n._winners IS NULL AND (n:Chunk OR n:Document OR n.source_id IS NOT NULL AND n.collection IS NULL)
  AND NOT EXISTS { (n)<-[:ADOPTED_FROM]-(d) }
CREATE (d)-[:ADOPTED_FROM {whole: record[1]}]->(n)`}
}

// UntieRecords takes $rows of {uid, deleted}. It parts each document from its chunks,
// and a deleted one from all its records. For each record that is left with no document,
// it returns [element id, the id of its last document, that document's digest, is the whole document].
func UntieRecords() Statement {
	return Statement{"part documents from adopted chunks", `
UNWIND $rows.all AS row
MATCH (d:SourceDocument {uid: row.uid}) USING INDEX d:SourceDocument(uid)
UNWIND [(d)-[tie:ADOPTED_FROM]->(n) WHERE row.deleted OR NOT tie.whole | [tie, n, [d.id, d.sha256, tie.whole]]] AS found
WITH found[1] AS n, collect(found[0]) AS ties, max(found[2]) AS document
WITH n, ties, document, COUNT { (n)<-[:ADOPTED_FROM]-() } = size(ties) AS last
FOREACH (tie IN ties | DELETE tie)
WITH n, document WHERE last
RETURN collect([elementId(n)] + document)`}
}

// Relabel takes $rows of {element, add, remove}, which are lists of labels.
func Relabel() Statement {
	return Statement{"change labels", `
UNWIND $rows.all AS row
MATCH (n) WHERE elementId(n) = row.element
FOREACH (label IN row.remove | REMOVE n:$(label))
FOREACH (label IN row.add | SET n:$(label))`}
}

// WholeNodes returns [element id, labels, properties, relationships] for those of
// $elements that exist and are not ours. A relationship is as in WholeRelationships.
func WholeNodes() Statement {
	return Statement{"read nodes of others", `
UNWIND $elements.all AS element
MATCH (n) WHERE elementId(n) = element AND n._winners IS NULL AND NOT (n:Source AND n.collection IS NOT NULL)
  AND NOT (n:SourceDocument OR n:DeletedDocument OR n:SyncState)
RETURN collect(` + wholeNode + `)`}
}

const (
	wholeNode         = `[elementId(n), labels(n), properties(n), [(n)-[r]-() | ` + wholeRelationship + `]]`
	wholeRelationship = `[elementId(r), type(r), properties(r), [e IN [startNode(r), endNode(r)] | ` + end + `]]`
	end               = `[elementId(e), labels(e), coalesce(e.name, e.title, e.id, e.source_id, e.key), e.uid]`
)

// WholeRelationships returns [element id, type, properties, ends] for those of
// $elements that exist and are not ours. An end is [element id, labels, name, uid].
func WholeRelationships() Statement {
	return Statement{"read relationships of others", `
UNWIND $elements.all AS element
MATCH ()-[r]->() WHERE elementId(r) = element AND r._claims IS NULL
RETURN collect(` + wholeRelationship + `)`}
}

// WholeStrayPassages is WholeNodes for up to $limit passages of $collection that are in no document.
func WholeStrayPassages() Statement {
	return Statement{"read passages without a document", `
MATCH (n:Source) WHERE n.collection = $collection AND NOT (n)-[:IN_DOCUMENT]->(:SourceDocument)
WITH n LIMIT $limit
RETURN collect(` + wholeNode + `)`}
}

// DescribeNodes returns [element id, labels, name, uid, properties] for those of $elements that exist.
func DescribeNodes() Statement {
	return Statement{"describe nodes", `
UNWIND $elements.all AS element
MATCH (e) WHERE elementId(e) = element
RETURN collect(` + end + ` + [properties(e)])`}
}

// RecreateNodes takes $rows of {labels, properties}, and returns the new element ids in order.
func RecreateNodes() Statement {
	return Statement{"put back nodes", `
UNWIND $rows.all AS row
CREATE (n) SET n = row.properties
FOREACH (label IN row.labels | SET n:$(label))
RETURN collect(elementId(n))`}
}

// RecreateRelationships takes $rows of {from, type, to, properties, count}, and adds
// relationships until there are that many equal ones.
func RecreateRelationships() Statement {
	return Statement{"put back relationships", `
UNWIND $rows.all AS row
MATCH (a) WHERE elementId(a) = row.from
MATCH (b) WHERE elementId(b) = row.to
UNWIND range(1 + size([(a)-[r]->(b) WHERE type(r) = row.type AND properties(r) = row.properties | r]), row.count) AS missing
CREATE (a)-[r:$(row.type)]->(b) SET r = row.properties`}
}
