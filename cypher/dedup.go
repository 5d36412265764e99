package cypher

// PageNames returns [uid, labels, key, name, claims] for the first $limit entities
// with a uid between $after and $before; $name is the name property.
func PageNames() Statement {
	return Statement{"list names", `
MATCH (e:__Entity__) USING INDEX e:__Entity__(uid) WHERE $after < e.uid < $before
WITH e ORDER BY e.uid LIMIT $limit
RETURN collect([e.uid, labels(e), e.key, e[$name], COUNT { (e)-[:FROM_SOURCE]->() }])`}
}
