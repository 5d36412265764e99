package cypher

// PageAdopted returns [uid, element id, adopted claims, all claims] for the first
// $limit entities with a uid between $after and $before.
func PageAdopted() Statement {
	return Statement{"list adopted entities", eachEntity + `
WITH e ORDER BY e.uid LIMIT $limit
RETURN collect([e.uid, elementId(e),
  COUNT { (e)-[c:FROM_SOURCE]->() WHERE c.origin IS NOT NULL }, COUNT { (e)-[c:FROM_SOURCE]->() WHERE c.name IS NOT NULL }])`}
}

// Disown removes the claims of the entities $elements, and our marks from their relationships.
func Disown() Statement {
	return Statement{"remove adopted claims", `
UNWIND $elements.all AS element
MATCH (e) WHERE elementId(e) = element
CALL (e) { MATCH (e)-[r]-() WHERE r._claims IS NOT NULL REMOVE r._claims, r._winners }
CALL (e) { MATCH (e)-[c:FROM_SOURCE]->() WHERE c.name IS NOT NULL DELETE c }`}
}

// Untie removes the ties of the documents $elements to another pipeline's nodes.
func Untie() Statement {
	return Statement{"untie chunks", `
UNWIND $elements.all AS element
MATCH (d)-[tie:ADOPTED_FROM]->() WHERE elementId(d) = element
DELETE tie`}
}

// DeleteEmptyState removes the SyncState and the marks of $collection if it has no documents
// and no tombstones. It returns [whether it is gone, how many collections are left].
func DeleteEmptyState() Statement {
	return Statement{"remove the empty collection", `
OPTIONAL MATCH (s:SyncState {collection: $collection})
WHERE NOT EXISTS { (d:SourceDocument|DeletedDocument) WHERE d.collection = $collection }
OPTIONAL MATCH (m:__SyncMarks__ {collection: s.collection})
DELETE s, m
WITH count(*) AS done
RETURN [NOT EXISTS { (:SyncState {collection: $collection}) }, COUNT { (:SyncState) }]`}
}

// Remove is Drop for any index, one that backs a constraint too.
func (i Index) Remove() (Statement, error) {
	if i.Kind != Unique {
		return i.Drop()
	}
	return Statement{"drop constraint " + i.Name, "DROP CONSTRAINT `" + i.Name + "` IF EXISTS"}, i.check()
}
