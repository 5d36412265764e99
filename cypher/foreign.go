package cypher

// ReadAdditions returns, for each entity in $elements in order,
// [labels, properties, relationships], where the relationships are those that
// others wrote: [element id, type, is outgoing, properties, other end's element
// id, its labels, its properties].
func ReadAdditions() Statement {
	return Statement{"read what others added", pinned + `
		UNWIND $elements.all AS element
		MATCH (e) WHERE elementId(e) = element
		RETURN collect([labels(e), properties(e),
			[(e)-[r]-(other) WHERE r._claims IS NULL AND NOT (r:FROM_SOURCE AND r.name IS NOT NULL) |
				[elementId(r), type(r), startNode(r) = e, properties(r), elementId(other), labels(other), properties(other)]]])`}
}

// ReadNode returns the labels and properties of $element, if it exists.
func ReadNode() Statement {
	return Statement{"read a node", `
		MATCH (n) WHERE elementId(n) = $element RETURN labels(n), properties(n)`}
}

// AddToNode gives $element the $labels, and those of $properties that it lacks.
func AddToNode() Statement {
	return Statement{"add labels and properties", `
		MATCH (n) WHERE elementId(n) = $element
		WITH n, properties(n) AS own
		SET n += $properties SET n += own
		FOREACH (label IN $labels | SET n:$(label))`}
}

// Relink creates a relationship of $type with $properties from $from to $to,
// unless an equal one is there.
func Relink() Statement {
	return Statement{"put back a relationship", `
		MATCH (a) WHERE elementId(a) = $from
		MATCH (b) WHERE elementId(b) = $to
		WITH a, b WHERE size([(a)-[r]->(b) WHERE type(r) = $type AND properties(r) = $properties | r]) = 0
		CREATE (a)-[r:$($type)]->(b) SET r = $properties`}
}
