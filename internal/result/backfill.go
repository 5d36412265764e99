package result

import "graphsync/fact"

// Backfilled says what `backfill` did, or for a preview what it would do.
type Backfilled struct {
	Version int   `json:"version"`
	Run     int64 `json:"run,omitempty"`
	Preview bool  `json:"preview,omitempty"`

	// Recognized counts the other tool's chunks, pages and documents, by tool.
	Recognized    fact.Drops    `json:"recognized,omitempty"`
	Nodes         []Attribution `json:"nodes,omitempty"`
	Relationships []Attribution `json:"relationships,omitempty"`
	// Documents counts the documents that get adopted claims, or with `--undo` lose them.
	Documents int `json:"documents"`
	// Unextracted counts the passages that the next refresh has to extract.
	Unextracted int `json:"unextracted"`
	// Unmatched lists the other tool's documents that are in no source.
	Unmatched []string `json:"unmatched,omitempty"`
	// Repaired counts the pages that get their label `Source` back.
	Repaired int `json:"repaired"`
	// Duplicates counts the nodes that share their type and name with another.
	Duplicates int `json:"duplicates"`
	// Released counts the nodes that `--undo` gives back.
	Released int     `json:"released"`
	Pruned   *Pruned `json:"pruned,omitempty"`

	Problems []Problem `json:"problems,omitempty"`
	Notices  []string  `json:"notices,omitempty"`
}

// Attribution counts the nodes or relationships that have one verdict.
type Attribution struct {
	// Verdict is `adopted before`, `by record`, `by evidence`, or the reason why they are left alone.
	Verdict string `json:"verdict"`
	Count   int    `json:"count"`
	// Names lists all that are left alone, or a few that are adopted.
	Names []string `json:"names"`
}

// Pruned counts what `--prune-unattributed` removes.
type Pruned struct {
	Nodes         int `json:"nodes"`
	Relationships int `json:"relationships"`
	// Records counts the chunks, pages and document nodes of the unmatched documents.
	Records int `json:"records"`
}

// Deduplicated says what `dedup` did, or for a preview what it would do.
type Deduplicated struct {
	Version int   `json:"version"`
	Run     int64 `json:"run,omitempty"`
	Preview bool  `json:"preview,omitempty"`
	// Relabelled counts the nodes whose label is outside `schema.labels`.
	Relabelled int `json:"relabelled"`
	// Merged counts the nodes that are merged into another.
	Merged int `json:"merged"`
	// Changes describes each change in one line.
	Changes []string `json:"changes"`
	// Aliases are suggestions for the collection's own entities. They are not applied.
	Aliases   []Alias    `json:"aliases"`
	Namesakes []Namesake `json:"namesakes,omitempty"`
	Notices   []string   `json:"notices,omitempty"`
}

// Alias is a suggested line for `schema.aliases`, with its evidence.
type Alias struct {
	Type  string `json:"type"`
	Alias string `json:"alias"`
	// Name is the spelling to keep.
	Name        string `json:"name"`
	Reason      string `json:"reason"`
	AliasStated Stated `json:"alias_stated"`
	NameStated  Stated `json:"name_stated"`
	// Shared names a few entities that both are related to.
	Shared []string `json:"shared,omitempty"`
	// AlsoRenames lists the other types that have an entity with this alias as its name.
	AlsoRenames []string `json:"also_renames,omitempty"`
}

// Stated counts the passages that state an entity, and names the document of one.
type Stated struct {
	Passages int    `json:"passages"`
	Document string `json:"document"`
}

// Namesake is a name that entities of several types have.
type Namesake struct {
	Name string `json:"name"`
	// Types starts with the type that most passages state.
	Types []NamesakeType `json:"types"`
	// Shared names a few entities that all are related to.
	Shared []string `json:"shared,omitempty"`
}

// NamesakeType is one of the types that a name has.
type NamesakeType struct {
	Type string `json:"type"`
	// Entities counts all entities of the type.
	Entities int `json:"entities"`
	Stated
}
