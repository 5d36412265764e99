package graph

import (
	"maps"
	"time"

	"graphsync/cypher"
	"graphsync/fact"
)

// Document is a SourceDocument or a tombstone as the graph has it.
type Document struct {
	fact.Pointer
	// Element is good only while the lock under which it was read is held.
	Element string
	place   Cursor
	fields  []string
}

// Documents reads the pointers of ids. An id that the graph never had is left out.
func (tx *Tx) Documents(ids []string) (map[string]Document, error) {
	uids := make([]string, len(ids))
	for i, id := range ids {
		uids[i] = tx.store.documentUID(id)
	}
	list, err := listOver(tx, cypher.ReadPointers(), "uids", uids)
	documents := make(map[string]Document, len(list))
	for _, row := range list.Rows() {
		d := readDocument(row)
		documents[d.ID] = d
	}
	return documents, err
}

// DocumentPage reads the next live documents, or tombstones. An empty page is the end.
func (tx *Tx) DocumentPage(tombstones bool, after Cursor, limit int) ([]Document, Cursor, error) {
	list, err := tx.List(cypher.PagePointers(tombstones), tx.pageOf(after, limit))
	documents := make([]Document, len(list))
	for i, row := range list.Rows() {
		documents[i] = readDocument(row)
		after = documents[i].place
	}
	return documents, after, err
}

// CorrectedDocuments lists the documents in which a correction overrules something, in order. It reads every pointer.
func (tx *Tx) CorrectedDocuments(correction string) ([]string, error) {
	params := tx.store.pageOf("", 0)
	params["id"] = correction
	list, err := tx.List(cypher.CorrectedDocuments(), params)
	return texts([]any(list)), err
}

func readDocument(row Row) Document {
	p := row.Map(2)
	since, _ := time.Parse(time.RFC3339Nano, as[string](p["hold_since"])) // the zero time if there is no hold
	return Document{Element: row.Text(0), place: Cursor(as[string](p["uid"])), fields: texts(p[fieldsProperty]), Pointer: fact.Pointer{
		ID: as[string](p["id"]), Generation: fact.Token(as[string](p["generation"])), Deleted: row.Bool(1),
		URI: as[string](p["uri"]), Permalink: fact.Permalink(as[string](p["_permalink"])), Format: fact.Format(as[string](p["format"])),
		SHA256: as[string](p["sha256"]), Size: as[int64](p["size"]), Modified: as[int64](p["_modified"]),
		Title: as[string](p["_title"]), Positions: fact.Positions(as[string](p["_positions"])), Omitted: fromJSON[fact.Drops](as[string](p["_omitted"])),
		Recipe: as[string](p["recipe"]), Claiming: as[string](p["claiming"]), Extraction: as[string](p["extraction"]), Versions: as[string](p["versions"]),
		Links: texts(p["links"]), Resolved: as[string](p["resolved"]),
		Passages: int(as[int64](p["passages"])), Claims: int(as[int64](p["claims"])), Adopted: as[bool](p["adopted"]),
		DeadLinks: texts(p["_dead_links"]), LinkNames: texts(p["_link_names"]),
		Extractors: fromJSON[map[string]int](as[string](p["_extractors"])), Corrections: texts(p["_corrections"]),
		Records: int(as[int64](p["_records"])), Unmatched: fromJSON[map[string]fact.Miss](as[string](p["_unmatched"])),
		MovedTo: as[string](p["moved_to"]),
		Decision: fact.Decision{
			Verdict: fact.Verdict(as[string](p["decision"])), At: fact.Token(as[string](p["decided"])),
			SHA256: as[string](p["decided_sha256"]), Purged: as[string](p["purged"]),
		},
		Hold: fact.Hold{
			Kind: fact.HoldKind(as[string](p["hold"])), Since: since,
			SHA256: as[string](p["hold_sha256"]), Work: as[string](p["hold_work"]),
		},
		HoldRevision: fact.Token(as[string](p["hold_revision"])),
	}}
}

func (s *Store) pointerProperties(p fact.Pointer) Params {
	properties := Params{
		"uid": s.documentUID(p.ID), "id": p.ID, "collection": s.settings.Collection, "generation": string(p.Generation),
		"uri": orNull(p.URI), "format": orNull(string(p.Format)), "sha256": orNull(p.SHA256), "size": orNull(p.Size), "_modified": orNull(p.Modified),
		"_permalink": orNull(string(p.Permalink)), "_title": orNull(p.Title), "_positions": orNull(string(p.Positions)), "_omitted": orNull(toJSON(p.Omitted)),
		"recipe": orNull(p.Recipe), "claiming": orNull(p.Claiming), "extraction": orNull(p.Extraction), "versions": orNull(p.Versions),
		"links": listOrNull(p.Links), "resolved": orNull(p.Resolved),
		"passages": orNull(p.Passages), "claims": orNull(p.Claims), "adopted": orNull(p.Adopted),
		"_dead_links": listOrNull(p.DeadLinks), "_link_names": listOrNull(p.LinkNames),
		"_extractors": orNull(toJSON(p.Extractors)), "_corrections": listOrNull(p.Corrections),
		"_records": orNull(p.Records), "_unmatched": orNull(toJSON(p.Unmatched)),
		"decision": orNull(string(p.Decision.Verdict)), "decided": orNull(string(p.Decision.At)),
		"decided_sha256": orNull(p.Decision.SHA256), "purged": orNull(p.Decision.Purged), "moved_to": orNull(p.MovedTo),
	}
	maps.Copy(properties, holdProperties(p))
	return properties
}

func holdProperties(p fact.Pointer) Params {
	since := ""
	if p.Hold.Kind != "" {
		since = p.Hold.Since.UTC().Format(time.RFC3339Nano)
	}
	return Params{
		"hold": orNull(string(p.Hold.Kind)), "hold_since": orNull(since), "hold_sha256": orNull(p.Hold.SHA256),
		"hold_work": orNull(p.Hold.Work), "hold_revision": orNull(string(p.HoldRevision)),
	}
}

// SetHolds gives documents the holds of their pointers. It skips a document that has another generation by now.
func (tx *Tx) SetHolds(pointers []fact.Pointer) error {
	ids := make([]string, len(pointers))
	for i, p := range pointers {
		ids[i] = p.ID
	}
	stored, err := tx.Documents(ids)
	if err != nil {
		return err
	}
	var rows []Params
	for _, p := range pointers {
		if d := stored[p.ID]; d.Generation == p.Generation {
			rows = append(rows, Params{"element": d.Element, "properties": holdProperties(p)})
		}
	}
	_, err = listOver(tx, cypher.UpdateNodes(), "rows", rows)
	return err
}
