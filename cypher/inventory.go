package cypher

// Statements that say what a collection holds. Its entities have a uid between $after and $before.

const eachEntity = `
		MATCH (e:__Entity__) USING INDEX e:__Entity__(uid) WHERE $after < e.uid < $before`

// CountEntityShapes returns [labels, properties, count] for each combination in use. A property is [name, type].
func CountEntityShapes() Statement {
	return Statement{"count the types of entity", eachEntity + `
		WITH labels(e) AS labels, [name IN keys(e) | [name, valueType(e[name])]] AS properties, count(*) AS count
		RETURN collect([labels, properties, count])`}
}

// CountRelationshipShapes returns [labels, type, the end's labels, properties, count] for
// each combination in use between the collection's entities.
func CountRelationshipShapes() Statement {
	return Statement{"count the types of relationship", eachEntity + `
		MATCH (e)-[r:!FROM_SOURCE]->(other) WHERE other:__Entity__ AND $after < other.uid < $before
		WITH labels(e) AS labels, type(r) AS type, labels(other) AS otherLabels, [name IN keys(r) | [name, valueType(r[name])]] AS properties, count(*) AS count
		RETURN collect([labels, type, otherLabels, properties, count])`}
}

// CountFacts returns [how many] for the first $limit entities: themselves, our relationships from
// them, and the values of both. A tally has one line for each value, and ends in a line break.
func CountFacts() Statement {
	return Statement{"count facts", pinned + eachEntity + `
		WITH e LIMIT $limit
		UNWIND [e._winners] + [(e)-[r:!FROM_SOURCE]->() WHERE r._claims IS NOT NULL | r._winners] AS tally
		RETURN [sum(size(split(coalesce(tally, ''), '\n')))]`}
}

// CountDocuments returns [documents, passages].
func CountDocuments() Statement {
	return Statement{"count documents", `
		MATCH (d:SourceDocument) USING INDEX d:SourceDocument(uid) WHERE $after < d.uid < $before
		RETURN [count(d), sum(d.passages)]`}
}

// PageRelated returns [how many there are, some of them] for the relationships between the entity $element and others of
// the collection. Each is [is outgoing, type, the other's uid]. The outgoing come first, and the best attested of each type.
func PageRelated() Statement {
	return Statement{"list related entities", `
		MATCH (e) WHERE elementId(e) = $element
		MATCH (e)-[r:!FROM_SOURCE]-(other) WHERE other:__Entity__ AND $after < other.uid < $before
		WITH startNode(r) = e AS outgoing, type(r) AS type, other, max(coalesce(r._claims, 0)) AS claims
		ORDER BY outgoing DESC, type, claims DESC, other.key, other.uid
		WITH collect([outgoing, type, other.uid]) AS related
		RETURN [size(related), related[$offset..$offset + $limit]]`}
}
