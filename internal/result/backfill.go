package result

import "graphsync/fact"

// Backfilled says what a backfill did, or for a preview what it would do.
type Backfilled struct {
	Version int   `json:"version"`
	Run     int64 `json:"run,omitempty"`
	Preview bool  `json:"preview,omitempty"`

	// Recognized counts other pipelines' chunks, pages and documents, by pipeline.
	Recognized    fact.Drops    `json:"recognized,omitempty"`
	Nodes         []Attribution `json:"nodes,omitempty"`
	Relationships []Attribution `json:"relationships,omitempty"`
	// Documents counts those that get adopted claims, or in an undoing lose them.
	Documents int `json:"documents"`
	// Unextracted counts the passages that the next refresh has to extract.
	Unextracted int `json:"unextracted"`
	// Unmatched lists the other pipeline's documents that are none of ours.
	Unmatched []string `json:"unmatched,omitempty"`
	// Repaired counts the pages that get back their label Source.
	Repaired int `json:"repaired"`
	// Duplicates counts the nodes that share their type and name with another.
	Duplicates int `json:"duplicates"`
	// Released counts the nodes that an undoing gives back.
	Released int     `json:"released"`
	Pruned   *Pruned `json:"pruned,omitempty"`

	Problems []Problem `json:"problems,omitempty"`
	Notices  []string  `json:"notices,omitempty"`
}

// Attribution counts the nodes or relationships that have one verdict.
type Attribution struct {
	// Verdict is "adopted before", "by record", "by evidence", or why they are left alone.
	Verdict string `json:"verdict"`
	Count   int    `json:"count"`
	// Names lists all that are left alone, and a few of the others.
	Names []string `json:"names"`
}

// Pruned counts what no document gives evidence of.
type Pruned struct {
	Nodes         int `json:"nodes"`
	Relationships int `json:"relationships"`
	// Records are the chunks, pages and document nodes of the unmatched documents.
	Records int `json:"records"`
}

// Deduplicated says what a dedup did, or for a preview what it would do.
type Deduplicated struct {
	Version int   `json:"version"`
	Run     int64 `json:"run,omitempty"`
	Preview bool  `json:"preview,omitempty"`
	// Relabelled counts the nodes whose label is outside schema.labels, and Merged
	// those that go into another. Changes describes each, on a line.
	Relabelled int      `json:"relabelled"`
	Merged     int      `json:"merged"`
	Changes    []string `json:"changes"`
	// Aliases are only suggested, for the collection's own entities.
	Aliases []Alias `json:"aliases"`
	// Namesakes are the names that the collection has under several types.
	Namesakes []Namesake `json:"namesakes,omitempty"`
	Notices   []string   `json:"notices,omitempty"`
}

// Alias is a line for schema.aliases, with its evidence. Name is the spelling to keep.
type Alias struct {
	Type        string `json:"type"`
	Alias       string `json:"alias"`
	Name        string `json:"name"`
	Reason      string `json:"reason"`
	AliasStated Stated `json:"alias_stated"`
	NameStated  Stated `json:"name_stated"`
	// Shared names a few of the entities that both are related to.
	Shared []string `json:"shared,omitempty"`
	// AlsoRenames lists the other types that have an entity named as the alias, since an alias applies to all types.
	AlsoRenames []string `json:"also_renames,omitempty"`
}

// Stated counts the passages that state an entity, and names the document of one.
type Stated struct {
	Passages int    `json:"passages"`
	Document string `json:"document"`
}

// Namesake is one name under several types. The type that most passages state comes first.
type Namesake struct {
	Name  string         `json:"name"`
	Types []NamesakeType `json:"types"`
	// Shared names a few of the entities that all are related to.
	Shared []string `json:"shared,omitempty"`
}

// NamesakeType is one of the types that a name has.
type NamesakeType struct {
	Type string `json:"type"`
	// Entities counts those of the type, all of which an entry in schema.label_aliases would change.
	Entities int `json:"entities"`
	Stated
}
