package graph

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/neo4j/neo4j-go-driver/v5/neo4j"

	"graphsync/cypher"
	"graphsync/fact"
	"graphsync/internal/terms"
)

// Format is the version of the graph's layout that this release writes.
const Format = 2

// State is the SyncState node.
type State struct {
	// Revision changes with every commit that moves a pointer or an entity.
	Revision fact.Token
	Shared
	Indexes  IndexNames
	Backfill BackfillStage
	// Analysis says how the terms of all passages were made. It ends in "begun" while they are being made again.
	Analysis string
	// PublicURLs holds the setting public_url by source, from which the passages get their addresses.
	PublicURLs map[string]string
	// Permalinks holds, for each repository, where its citations lead.
	Permalinks map[string]fact.SourceLink
	// Relisting says that the passages of the documents after RelistedTo may have an old title, address or terms.
	Relisting  bool
	RelistedTo Cursor
	// Owners holds, for each source, a fingerprint of the state folder that last took it up.
	Owners map[string]string
	// Losses holds, for each source, what has passed the guard lately.
	Losses map[string]fact.Losses
	// Migrating says that the migration from format 1 is not finished.
	Migrating bool
	// Upgrading holds the sources that may have files which the first release could not read, and which wait for consent.
	Upgrading []string
}

// BackfillStage is how far the adoption of another pipeline's graph has come.
type BackfillStage string

// The stages of a backfill. The empty stage means that nothing is adopted.
const (
	Adopting BackfillStage = "adopting"
	Adopted  BackfillStage = "adopted"
	Undoing  BackfillStage = "undoing"
)

// Shared holds the settings that belong to the collection and not to a host.
type Shared struct {
	// Version changes whenever the other fields are decided anew.
	Version    fact.Token
	Folding    fact.Folding
	Embedder   string
	Dimensions int
	Language   string

	// What a change of the above has left to do.
	Refolding bool
	Vectors   VectorPass
}

// VectorPass is how far a change of embedder has come.
type VectorPass string

// The stages of a change of embedder. The empty stage means done.
const (
	Clearing VectorPass = "clearing"
	Filling  VectorPass = "filling"
)

// IndexNames are the names that the indexes really have: the usual ones may be taken.
type IndexNames struct {
	Terms, Keyword, Vector, Entities string
}

// State reads the collection's state with no lock, and whether it has a document of some id. An
// unchanged revision proves only that no commit had ended. On a cluster it asks the leader, as Peek does.
func (s *Store) State(ctx context.Context, id string) (state State, hasDocument bool, err error) {
	params := Params{"collection": s.settings.Collection, "probe": s.documentUID(id)}
	var row Row
	err = s.retry(ctx, func() (err error) {
		row, err = s.autocommit(ctx, neo4j.AccessModeWrite, cypher.ReadState(), params)
		return err
	})
	if err == nil {
		state, err = s.stateOf(row)
	}
	return state, err == nil && row.Bool(2), err
}

func (tx *Tx) readState() error {
	row, err := tx.List(cypher.ReadState(), Params{"collection": tx.store.settings.Collection, "probe": ""})
	if err != nil {
		return err
	}
	if tx.State, err = tx.store.stateOf(row); err == nil {
		tx.lastOpened, tx.hasMarks = row[1].(string)
	}
	return err
}

func (s *Store) stateOf(row Row) (State, error) {
	if row == nil {
		return State{}, fault{ErrNoCollection, fmt.Sprintf("Neo4j at %s has no collection %q: run graph-sync refresh", s.settings.URI, s.settings.Collection)}
	}
	p := row.Map(0)
	if format := as[int64](p["format"]); format > Format {
		return State{}, fmt.Errorf("collection %q has graph format %d, and this graph-sync reads up to %d: upgrade graph-sync", s.settings.Collection, format, Format)
	}
	owners := map[string]string{}
	for _, entry := range texts(p["owners"]) {
		source, owner := fact.SplitID(entry)
		owners[source] = owner
	}
	losses := map[string]fact.Losses{}
	_ = json.Unmarshal([]byte(as[string](p["losses"])), &losses) // the property is missing if there are none
	return State{
		Revision: fact.Token(as[string](p["revision"])),
		Shared: Shared{
			Version:    fact.Token(as[string](p["settings"])),
			Folding:    fact.Folding{NameProperty: as[string](p["name_property"]), Join: texts(p["join"])},
			Embedder:   as[string](p["embedder"]),
			Dimensions: int(as[int64](p["dimensions"])),
			Language:   cmp.Or(as[string](p["language"]), terms.DefaultLanguage),
			Refolding:  as[bool](p["refolding"]),
			Vectors:    VectorPass(as[string](p["vectors"])),
		},
		Backfill:   BackfillStage(as[string](p["backfill"])),
		Indexes:    IndexNames{as[string](p["term_index"]), as[string](p["keyword_index"]), as[string](p["vector_index"]), as[string](p["entity_index"])},
		Owners:     owners,
		Analysis:   as[string](p["analysis"]),
		PublicURLs: fromJSON[map[string]string](as[string](p["public_urls"])),
		Permalinks: fromJSON[map[string]fact.SourceLink](as[string](p["permalinks"])),
		Relisting:  as[bool](p["relisting"]),
		RelistedTo: Cursor(as[string](p["relisted_to"])),
		Losses:     losses,
		Migrating:  as[int64](p["format"]) < 2 || as[bool](p["migrating"]),
		Upgrading:  texts(p["upgrading"]),
	}, nil
}

// EncodeLosses returns Losses as JSON, or the empty string if there are none.
func (s State) EncodeLosses() string {
	if len(s.Losses) == 0 {
		return ""
	}
	encoded, _ := json.Marshal(s.Losses) // numbers and times always encode
	return string(encoded)
}

func (s State) properties() Params {
	var owners []string
	for _, source := range slices.Sorted(maps.Keys(s.Owners)) {
		owners = append(owners, fact.DocumentID(source, s.Owners[source]))
	}
	return Params{
		"owners": listOrNull(owners), "losses": orNull(s.EncodeLosses()),
		"migrating": orNull(s.Migrating), "upgrading": listOrNull(s.Upgrading),
		"format": Format, "revision": string(s.Revision), "settings": string(s.Version),
		"name_property": s.Folding.NameProperty, "join": listOrNull(s.Folding.Join),
		"embedder": orNull(s.Embedder), "dimensions": orNull(s.Dimensions),
		"refolding": orNull(s.Refolding), "vectors": orNull(string(s.Vectors)), "backfill": orNull(string(s.Backfill)),
		"language": s.Language, "analysis": orNull(s.Analysis), "public_urls": orNull(toJSON(s.PublicURLs)), "permalinks": orNull(toJSON(s.Permalinks)),
		"relisting": orNull(s.Relisting), "relisted_to": orNull(string(s.RelistedTo)),
		"term_index": orNull(s.Indexes.Terms), "keyword_index": s.Indexes.Keyword, "vector_index": orNull(s.Indexes.Vector), "entity_index": s.Indexes.Entities,
	}
}

// SaveState writes tx.State back. It should be a transaction's last statement:
// the mark opens while it runs, and readers wait from then on.
func (tx *Tx) SaveState() error {
	if tx.mark != nil && tx.hasMarks {
		tx.mark.open(tx.lastOpened)
	}
	tx.store.created.follow(tx.State.Revision)
	return tx.Exec(cypher.WriteState(), Params{"collection": tx.store.settings.Collection, "properties": tx.State.properties()})
}

// Create makes the collection and its indexes, unless another host just did.
// The state comes last, so a collection that has one has its indexes.
func (s *Store) Create(ctx context.Context, state State) (err error) {
	state.Analysis = state.analysis()
	if state.Indexes, err = s.EnsureIndexes(ctx, state.Dimensions); err != nil {
		return err
	}
	return s.commitUnmarked(ctx, func(tx *Tx) error {
		leftOver, err := tx.List(cypher.AnyEntity(), s.pageOf("", 1))
		if err != nil {
			return err
		}
		if len(leftOver) == 0 {
			s.created.begin(state.Revision)
		}
		if err := tx.Exec(cypher.CreateState(), Params{"collection": s.settings.Collection, "properties": state.properties()}); err != nil {
			return err
		}
		return tx.addMarks()
	})
}
