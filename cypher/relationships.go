package cypher

// Our relationships are those with the property _claims. No statement here changes
// any other.

// ReadRelationships takes $rows of {from, to}, as element ids, and returns for
// each, in order, a list of [element id, properties]. The comprehension keeps
// a plan made on an empty database from scanning the type.
func ReadRelationships(kind string) (Statement, error) {
	return named("read relationships", pinned+`
		UNWIND $rows.all AS row
		MATCH (a) WHERE elementId(a) = row.from
		MATCH (b) WHERE elementId(b) = row.to
		RETURN collect([(a)-[r:NAME]->(b) WHERE r._claims IS NOT NULL | [elementId(r), properties(r)]])`, kind)
}

// OthersRelationships returns [type, target uid, properties] for each relationship
// that someone else wrote from the entity $element to one of the entities $uids.
func OthersRelationships() Statement {
	return Statement{"read others' relationships", `
		MATCH (a) WHERE elementId(a) = $element
		RETURN COLLECT {
			MATCH (a)-[r]->(b:__Entity__) WHERE b.uid IN $uids AND r._claims IS NULL
			RETURN [type(r), b.uid, properties(r)] ORDER BY type(r), b.uid, elementId(r)
		}`}
}

// CreateRelationships takes $rows of {from, type, to, properties}.
func CreateRelationships() Statement {
	return Statement{"create relationships", pinned + `
		UNWIND $rows.all AS row
		MATCH (a) WHERE elementId(a) = row.from
		MATCH (b) WHERE elementId(b) = row.to
		CREATE (a)-[r:$(row.type)]->(b) SET r = row.properties`}
}

// The statements that find a relationship by its element id are not pinned: while
// a database has under ten relationships, Neo4j plans them as a scan for each row.

// UpdateRelationships is UpdateNodes for relationships.
func UpdateRelationships() Statement {
	return Statement{"update relationships", `
		UNWIND $rows.all AS row
		MATCH ()-[r]->() WHERE elementId(r) = row.element
		SET r += row.properties`}
}

// DeleteRelationships removes the relationships $elements.
func DeleteRelationships() Statement {
	return Statement{"delete relationships", `
		UNWIND $elements.all AS element
		MATCH ()-[r]->() WHERE elementId(r) = element
		DELETE r`}
}
