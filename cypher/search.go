package cypher

// inScope is what the statements that find passages ask of their document d. Each of $scope.sources ends in a
// slash. A document of the first release has no date, and is taken to be as old as its generation.
const inScope = `d.collection = $collection
			AND ($scope.sources IS NULL OR any(source IN $scope.sources WHERE d.id STARTS WITH source))
			AND ($scope.parts IS NULL OR any(part IN $scope.parts WHERE d.id CONTAINS part))
			AND ($scope.fields IS NULL OR all(field IN $scope.fields WHERE field IN d._fields))
			AND ($scope.since IS NULL OR coalesce(d._modified >= $scope.since, d.generation >= $scope.token))`

// matches lists [source_id, score, element id, title] for the first $limit passages s.
const matches = `
		WITH s, score LIMIT $limit
		RETURN collect([s.source_id, score, elementId(s), s.title])`

// SearchTerms runs the Lucene query $query on the index of terms $index, and looks at its first $candidates.
func SearchTerms() Statement {
	return Statement{"search by terms", pinned + `
		CALL db.index.fulltext.queryRelationships($index, $query.text, {limit: $candidates}) YIELD relationship, score
		WITH startNode(relationship) AS s, endNode(relationship) AS d, score WHERE ` + inScope + matches}
}

const inDocument = `
		UNWIND [(s)-[:IN_DOCUMENT]->(d) | d] AS d
		WITH s, d, score WHERE ` + inScope

// SearchText is SearchTerms on the index of the passages' text.
func SearchText() Statement {
	return Statement{"search by text", pinned + `
		CALL db.index.fulltext.queryNodes($index, $query.text, {limit: $candidates}) YIELD node AS s, score` + inDocument + matches}
}

// SearchVectors finds the passages in $index nearest to the vector $query, among $candidates that the index offers.
// It scores them again by their property $vector, because the index compares rounded vectors.
func SearchVectors() Statement {
	return Statement{"search by vector", pinned + `
		CALL db.index.vector.queryNodes($index, $candidates, $query) YIELD node AS s
		WITH s, vector.similarity.cosine(s[$vector], $query) AS score ORDER BY score DESC` + inDocument + matches}
}

// CompareVectors is SearchVectors with no index. It reads the property $vector of each passage in
// scope whose document has a uid between $after and $before.
func CompareVectors() Statement {
	return Statement{"compare vectors", pinned + `
		MATCH (d:SourceDocument) USING INDEX d:SourceDocument(uid) WHERE $after < d.uid < $before AND ` + inScope + `
		UNWIND [(d)<-[:IN_DOCUMENT]-(s) | s] AS s
		WITH s, s[$vector] AS vector WHERE size(vector) = size($query)
		WITH s, vector.similarity.cosine(vector, $query) AS score ORDER BY score DESC LIMIT $limit` + matches}
}

// CountTerms returns, for each Lucene query in $queries, how many passages it finds in $index, up to $limit.
func CountTerms() Statement {
	return Statement{"count passages by terms", pinned + `
		UNWIND $queries.all AS query
		RETURN collect(COUNT { CALL db.index.fulltext.queryRelationships($index, query, {limit: $limit}) YIELD score RETURN score })`}
}

// CountIncoming returns, for each of the entities $uids, how many relationships lead to it. Neo4j keeps that number, so a hub costs no more than a leaf.
func CountIncoming() Statement {
	return Statement{"count incoming relationships", pinned + `
		UNWIND $uids.all AS uid
		OPTIONAL MATCH (e:__Entity__ {uid: uid}) USING INDEX e:__Entity__(uid)
		RETURN collect(CASE WHEN e IS NULL THEN 0 ELSE COUNT { (e)<--() } END)`}
}

// SharedEntities returns [uid, labels, key, name, claims, incoming relationships, source ids] for up to $limit entities of the passage
// $element. It lists the passages of an entity only if that has at most $most claims.
func SharedEntities() Statement {
	return Statement{"list shared entities", pinned + `
		MATCH (s) WHERE elementId(s) = $element
		MATCH (s)<-[c:FROM_SOURCE]-(e) WHERE c.name IS NOT NULL
		WITH c, e LIMIT $limit
		WITH c, e, COUNT { (e)-[:FROM_SOURCE]->() } AS claims
		RETURN collect([e.uid, labels(e), e.key, c.name, claims, COUNT { (e)<--() },
			CASE WHEN claims <= $most THEN [(e)-[:FROM_SOURCE]->(other) | other.source_id] END])`}
}

// SearchEntities names the entities of
// $collection that best match the Lucene query $query on $index.
func SearchEntities() Statement {
	return Statement{"search entities", `
		CALL db.index.fulltext.queryNodes($index, $query) YIELD node AS e
		WHERE e.collection = $collection
		WITH e LIMIT $limit` + namedEntities}
}

// Labels returns the labels in use.
func Labels() Statement {
	return Statement{"list labels", `CALL db.labels() YIELD label RETURN collect(label)`}
}
