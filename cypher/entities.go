package cypher

// appendClaims ends each statement that writes an entity e, so that no entity
// is ever written without its provenance. A claim is
// [source, name, values, links, link_values, origin]; nulls are not stored.
const appendClaims = `
		CALL (e, row) {
			UNWIND row.claims AS claim
			MATCH (s) WHERE elementId(s) = claim[0]
			CREATE (e)-[:FROM_SOURCE {name: claim[1], values: claim[2], links: claim[3], link_values: claim[4], origin: claim[5]}]->(s)
		}`

// ReadEntities returns [uid, element id, tally] for those of $uids that exist.
func ReadEntities() Statement {
	return Statement{"read entities", pinned + `
		UNWIND $uids.all AS uid
		MATCH (e:__Entity__ {uid: uid}) USING INDEX e:__Entity__(uid)
		RETURN collect([uid, elementId(e), e._winners])`}
}

// MergeEntities takes $rows of {label, properties, claims}, with the uid among the
// properties, and returns the element ids.
func MergeEntities() Statement {
	return Statement{"merge entities", pinned + `
		UNWIND $rows.all AS row
		MERGE (e:__Entity__ {uid: row.properties.uid})
		SET e:$(row.label), e += row.properties
		WITH e, row` + appendClaims + `
		RETURN collect(elementId(e))`}
}

// CreateEntities is MergeEntities for those that were looked for under the lock, and not found.
func CreateEntities() Statement {
	return Statement{"create entities", pinned + `
		UNWIND $rows.all AS row
		CREATE (e:__Entity__:$(row.label)) SET e = row.properties
		WITH e, row` + appendClaims + `
		RETURN collect(elementId(e))`}
}

// AnyEntity returns a record if some entity has a uid between $after and $before.
func AnyEntity() Statement {
	return Statement{"look for any entity", eachEntity + `
		RETURN [true] LIMIT 1`}
}

// UpdateEntities takes $rows of {element, properties, claims}.
func UpdateEntities() Statement {
	return Statement{"update entities", pinned + `
		UNWIND $rows.all AS row
		MATCH (e) WHERE elementId(e) = row.element
		SET e += row.properties
		WITH e, row` + appendClaims}
}

// LeadingClaims takes $rows of {element, link, values} and returns for each, in
// order, the first $limit claims by source id as [source_id, name, values, links, link_values].
// Only claims count that have the link and whose values contain the text, where given.
func LeadingClaims() Statement {
	return Statement{"rescan claims", pinned + `
		UNWIND $rows.all AS row
		MATCH (e) WHERE elementId(e) = row.element
		RETURN collect(COLLECT {
			MATCH (e)-[c:FROM_SOURCE]->(s)
			WHERE c.name IS NOT NULL
				AND (row.values IS NULL OR c.values CONTAINS row.values)
				AND (row.link IS NULL OR row.link IN c.links)
			WITH c, s.source_id AS source ORDER BY source LIMIT $limit
			RETURN [source, c.name, c.values, c.links, c.link_values]
		})`}
}

// wholeEntity returns all that we wrote of each entity e:
// [element id, labels, properties, claims, relationships]. A claim is
// [source_id, page, name, values, links, link_values, origin], and a
// relationship is [element id, type, target uid, properties].
const wholeEntity = `
		RETURN [elementId(e), labels(e), properties(e),
			[(e)-[c:FROM_SOURCE]->(s) WHERE c.name IS NOT NULL |
				[s.source_id, s.page, c.name, c.values, c.links, c.link_values, c.origin]],
			[(e)-[r]->(b) WHERE r._claims IS NOT NULL | [elementId(r), type(r), b.uid, properties(r)]]]`

// WholeEntities returns a record for each of $uids that exists.
func WholeEntities() Statement {
	return Statement{"read whole entities", pinned + `
		UNWIND $uids.all AS uid
		MATCH (e:__Entity__ {uid: uid}) USING INDEX e:__Entity__(uid)` + wholeEntity}
}

// namedEntities returns [uid, labels, key, title, claims, element id] for each entity e.
const namedEntities = `
		RETURN collect([e.uid, labels(e), e.key, e.title, COUNT { (e)-[:FROM_SOURCE]->() }, elementId(e)])`

// PageEntities names the first $limit entities with a uid between $after and $before.
func PageEntities() Statement {
	return Statement{"list entities", eachEntity + `
		WITH e ORDER BY e.uid LIMIT $limit` + namedEntities}
}

// PageCutEntities is PageEntities for those that have, themselves or on a relationship
// of ours from them, a text of $size characters in one of the properties $names.
func PageCutEntities() Statement {
	return Statement{"list entities with cut values", eachEntity + `
			AND any(owner IN [properties(e)] + [(e)-[r]->() WHERE r._claims IS NOT NULL | properties(r)]
				WHERE any(name IN $names WHERE size(toStringOrNull(owner[name])) = $size))
		WITH e ORDER BY e.uid LIMIT $limit` + namedEntities}
}

// NameEntities names those of $uids that exist.
func NameEntities() Statement {
	return Statement{"name entities", pinned + `
		UNWIND $uids.all AS uid
		MATCH (e:__Entity__ {uid: uid}) USING INDEX e:__Entity__(uid)` + namedEntities}
}

// RelabelClaimants gives the entity label to whatever has a claim on the passages $elements.
func RelabelClaimants() Statement {
	return Statement{"relabel entities", pinned + `
		UNWIND $elements.all AS element
		MATCH (s) WHERE elementId(s) = element
		UNWIND [(s)<-[c:FROM_SOURCE]-(e) WHERE c.name IS NOT NULL AND e.uid IS NOT NULL AND NOT e:__Entity__ | e] AS e
		WITH DISTINCT e WHERE NOT EXISTS { (:__Entity__ {uid: e.uid}) }
		SET e:__Entity__`}
}

// CitedPassages returns [source_id, text, mentions, definitions, context, shares] for those of
// $sources that are in the documents $uids; $text names the property. A mention is
// [uid, labels, key, name], and the definitions are the texts of the document's
// passages that may define a reference link.
func CitedPassages() Statement {
	return Statement{"read cited passages", pinned + `
		UNWIND $uids.all AS uid
		MATCH (d:SourceDocument {uid: uid}) USING INDEX d:SourceDocument(uid)
		UNWIND [(d)<-[:IN_DOCUMENT]-(s) WHERE s.source_id IN $sources.all | s] AS s
		RETURN collect([s.source_id, s[$text],
			[(s)<-[c:FROM_SOURCE]-(m) WHERE c.name IS NOT NULL | [m.uid, labels(m), m.key, c.name]],
			CASE WHEN s[$text] CONTAINS '[' THEN COLLECT {
				MATCH (s)-[:IN_DOCUMENT]->()<-[:IN_DOCUMENT]-(other) WHERE other[$text] CONTAINS ']:'
				RETURN other[$text] ORDER BY other.source_id
			} END, s._context, s._shares])`}
}
