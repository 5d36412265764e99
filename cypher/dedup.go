package cypher

// PageNames returns [uid, labels, key, name, claims] for the first $limit entities
// with a uid between $after and $before; $name is the name property. The name is null for the page
// of a document, whatever label the schema gives it.
func PageNames() Statement {
	return Statement{"list names", eachEntity + `
WITH e ORDER BY e.uid LIMIT $limit
RETURN collect([e.uid, labels(e), e.key,
  CASE WHEN NOT (e.key CONTAINS '/' AND EXISTS { (e)-[:FROM_SOURCE]->(s) WHERE s.source_id STARTS WITH e.key + '#' }) THEN e[$name] END,
  COUNT { (e)-[c:FROM_SOURCE]->() WHERE c.name IS NOT NULL }])`}
}

// Surroundings returns [uid, first source_id, neighbours] for each of $uids that exists. A neighbour
// is [uid, name], and at most $limit relationships are followed; $name is the name property.
func Surroundings() Statement {
	return Statement{"read surroundings", pinned + `
UNWIND $uids.all AS uid
MATCH (e:__Entity__ {uid: uid}) USING INDEX e:__Entity__(uid)
RETURN collect([uid,
  head(COLLECT { MATCH (e)-[c:FROM_SOURCE]->(s) WHERE c.name IS NOT NULL RETURN s.source_id ORDER BY s.source_id LIMIT 1 }),
  COLLECT { MATCH (e)-[r:!FROM_SOURCE]-(other) WHERE r._claims IS NOT NULL RETURN [other.uid, other[$name]] LIMIT $limit }])`}
}
