package cypher

import (
	"fmt"
	"strings"

	"graphsync/fact"
)

// IndexKind is a type as SHOW INDEXES reports it.
type IndexKind string

// The kinds of index in use. Each range index backs a uniqueness constraint.
const (
	Unique   IndexKind = "RANGE"
	FullText IndexKind = "FULLTEXT"
	Vector   IndexKind = "VECTOR"
)

// Index describes an index on one label, or on one type of relationship.
type Index struct {
	Name  string
	Kind  IndexKind
	Label string
	// OfTerms marks the index on IN_DOCUMENT, whose text is only split at spaces.
	OfTerms    bool
	Properties []string
	Dimensions int
}

// Constraints are shared by all collections. Ids are hashed into uid because
// Neo4j refuses index keys over about 8 kB.
func Constraints() []Index {
	return []Index{
		{Name: "graph_sync_state", Kind: Unique, Label: "SyncState", Properties: []string{"collection"}},
		{Name: "graph_sync_document", Kind: Unique, Label: "SourceDocument", Properties: []string{"uid"}},
		{Name: "graph_sync_tombstone", Kind: Unique, Label: "DeletedDocument", Properties: []string{"uid"}},
		{Name: "graph_sync_entity", Kind: Unique, Label: EntityLabel, Properties: []string{"uid"}},
	}
}

// EntityIndex finds entities by name. It reads key, since each collection can
// keep the name as written in another property.
func EntityIndex() Index {
	return Index{Name: "entities", Kind: FullText, Label: EntityLabel, Properties: []string{"key", "title"}}
}

// TermIndex finds a collection's passages by the terms that graph-sync makes of them. They are
// on IN_DOCUMENT because stock retrievers hand every property of a passage to a model.
func TermIndex(collection string) Index {
	return Index{Name: Scoped("terms", collection), Kind: FullText, Label: "IN_DOCUMENT", OfTerms: true, Properties: []string{Scoped("_terms", collection)}}
}

// KeywordIndex finds a collection's passages by their words as written. Stock retrievers use it.
func KeywordIndex(collection string) Index {
	return Index{Name: Scoped("keyword", collection), Kind: FullText, Label: "Source", Properties: []string{Scoped("text", collection)}}
}

// VectorIndex finds a collection's passages by their meaning.
func VectorIndex(collection string, dimensions int) Index {
	return Index{
		Name: Scoped("vector", collection), Kind: Vector, Label: "Source",
		Properties: []string{Scoped("embedding", collection)}, Dimensions: dimensions,
	}
}

// Create makes the index. It does nothing if the name or the schema is taken,
// so look at ShowIndexes before and after.
func (i Index) Create() (Statement, error) {
	if err := i.check(); err != nil {
		return Statement{}, err
	}
	on := "n.`" + strings.Join(i.Properties, "`, n.`") + "`"
	head := fmt.Sprintf("`%s` IF NOT EXISTS FOR (n:`%s`)", i.Name, i.Label)
	text := fmt.Sprintf("CREATE CONSTRAINT %s REQUIRE %s IS UNIQUE", head, on)
	switch {
	case i.OfTerms:
		text = fmt.Sprintf("CREATE FULLTEXT INDEX `%s` IF NOT EXISTS FOR ()-[n:`%s`]-() ON EACH [%s] "+
			"OPTIONS {indexConfig: {`fulltext.analyzer`: 'whitespace'}}", i.Name, i.Label, on)
	case i.Kind == FullText:
		text = fmt.Sprintf("CREATE FULLTEXT INDEX %s ON EACH [%s]", head, on)
	case i.Kind == Vector:
		text = fmt.Sprintf("CREATE VECTOR INDEX %s ON %s OPTIONS {indexConfig: "+
			"{`vector.dimensions`: %d, `vector.similarity_function`: 'cosine'}}", head, on, i.Dimensions)
	}
	return Statement{"create index " + i.Name, text}, nil
}

// Drop removes an index that backs no constraint.
func (i Index) Drop() (Statement, error) {
	return Statement{"drop index " + i.Name, "DROP INDEX `" + i.Name + "` IF EXISTS"}, i.check()
}

// OfOneCollection is false for an index that all collections share.
func (i Index) OfOneCollection() bool { return i.OfTerms || i.Label == "Source" }

// UsedByOthers returns [the index covers a node outside $collection, there is another collection]. It takes the index's $properties.
func (i Index) UsedByOthers() (Statement, error) {
	return Statement{"find other users of index " + i.Name, `
		RETURN [
			EXISTS { (n:` + "`" + i.Label + "`" + `) WHERE coalesce(n.collection <> $collection, true) AND any(name IN $properties WHERE n[name] IS NOT NULL) },
			EXISTS { (s:SyncState) WHERE s.collection <> $collection }]`}, i.check()
}

// check allows the hyphens of a collection's name.
func (i Index) check() error {
	for _, name := range append([]string{i.Name, i.Label}, i.Properties...) {
		for part := range strings.SplitSeq(strings.ReplaceAll(name, "-", "x"), "_") {
			if part != "" && !fact.SafeName(part) {
				return fmt.Errorf("index %q: %q is not a plain name", i.Name, name)
			}
		}
	}
	return nil
}

// ShowIndexes returns name, kind, labels, properties, state and dimensions.
func ShowIndexes() Statement {
	return Statement{"show indexes", `
		SHOW INDEXES YIELD name, type, labelsOrTypes, properties, state, options
		RETURN name, type, labelsOrTypes, properties, state, options.indexConfig['vector.dimensions']`}
}

// AwaitIndex waits up to $seconds for the index $name to come online.
func AwaitIndex() Statement {
	return Statement{"wait for an index", `CALL db.awaitIndex($name, $seconds)`}
}

// RelationshipTypes returns the types in use.
func RelationshipTypes() Statement {
	return Statement{"list relationship types", pinned + `
		CALL db.relationshipTypes() YIELD relationshipType RETURN collect(relationshipType)`}
}
