package graph

import (
	"graphsync/cypher"
	"graphsync/fact"
)

// Document is a SourceDocument or a tombstone as the graph has it.
type Document struct {
	fact.Pointer
	// Element is good only while the lock under which it was read is held.
	Element string
	place   Cursor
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
	list, err := tx.List(cypher.PagePointers(tombstones), tx.store.pageOf(after, limit))
	documents := make([]Document, len(list))
	for i, row := range list.Rows() {
		documents[i] = readDocument(row)
		after = documents[i].place
	}
	return documents, after, err
}

func readDocument(row Row) Document {
	p := row.Map(2)
	return Document{Element: row.Text(0), place: Cursor(as[string](p["uid"])), Pointer: fact.Pointer{
		ID: as[string](p["id"]), Generation: fact.Token(as[string](p["generation"])), Deleted: row.Bool(1),
		URI: as[string](p["uri"]), Format: fact.Format(as[string](p["format"])),
		SHA256: as[string](p["sha256"]), Size: as[int64](p["size"]),
		Recipe: as[string](p["recipe"]), Extraction: as[string](p["extraction"]), Versions: as[string](p["versions"]),
		Links: texts(p["links"]), Resolved: as[string](p["resolved"]),
		Passages: int(as[int64](p["passages"])), Claims: int(as[int64](p["claims"])), Adopted: as[bool](p["adopted"]),
		Decision: fact.Decision{Verdict: fact.Verdict(as[string](p["decision"])), At: fact.Token(as[string](p["decided"]))},
	}}
}

func (s *Store) pointerProperties(p fact.Pointer) Params {
	return Params{
		"uid": s.documentUID(p.ID), "id": p.ID, "collection": s.settings.Collection, "generation": string(p.Generation),
		"uri": orNull(p.URI), "format": orNull(string(p.Format)), "sha256": orNull(p.SHA256), "size": orNull(p.Size),
		"recipe": orNull(p.Recipe), "extraction": orNull(p.Extraction), "versions": orNull(p.Versions),
		"links": listOrNull(p.Links), "resolved": orNull(p.Resolved),
		"passages": orNull(p.Passages), "claims": orNull(p.Claims), "adopted": orNull(p.Adopted),
		"decision": orNull(string(p.Decision.Verdict)), "decided": orNull(string(p.Decision.At)),
	}
}
