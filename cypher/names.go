package cypher

import (
	"fmt"
	"slices"
	"strings"

	"graphsync/fact"
)

// EntityLabel is on every entity, beside its type.
const EntityLabel = "__Entity__"

// marksLabel has underscores so that no existing type of entity has the same name.
const marksLabel = "__SyncMarks__"

// InternalLabels lists the labels of nodes that are not entities: ours, other
// pipelines' bookkeeping, and extra, from schema.internal_labels. Every walk
// over the graph, and the schema, is handed this one list.
func InternalLabels(extra []string) []string {
	return slices.Concat([]string{"Source", "SourceDocument", "DeletedDocument", "SyncState", marksLabel, "ProcessedDocument", "PipelineRun"}, extra)
}

// Reserved returns the names that extraction may not produce.
func Reserved(internalLabels []string) fact.Reserved {
	// These labels are part of every document's recipe, so one more would rebuild all documents.
	labels := slices.DeleteFunc(slices.Concat(internalLabels, []string{EntityLabel}), func(label string) bool { return label == marksLabel })
	return fact.Reserved{
		Labels:     labels,
		Unlikely:   []string{marksLabel},
		Types:      []string{"FROM_SOURCE", "IN_DOCUMENT", "ADOPTED_FROM"},
		Properties: []string{"uid", "collection", "key", "source_id"},
	}
}

// Statement is the name of a piece of Cypher, its text, and nothing a document said.
type Statement struct {
	Name, Text string
}

// named fills the places marked NAME with a label or type. Cypher decodes
// escapes between backticks, so a name is validated, never escaped.
func named(statement, text, name string) (Statement, error) {
	if !fact.SafeName(name) {
		return Statement{}, fmt.Errorf("%s: %q is not a plain name", statement, name)
	}
	return Statement{statement, strings.ReplaceAll(text, "NAME", "`"+name+"`")}, nil
}

// Scoped gives a collection its own name for a passage property or an index.
// Stock retrievers apply no filter, so a shared name would mix tenants.
func Scoped(name, collection string) string {
	if collection == "default" {
		return name
	}
	return name + "_" + collection
}
