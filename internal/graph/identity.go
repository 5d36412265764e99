package graph

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"graphsync/cypher"
	"graphsync/fact"
	"graphsync/internal/alike"
)

// How a node is known again after it, or the node that it was joined to, has been away.

// Identity says which node of ours is meant.
type Identity struct {
	Entity string `json:"entity,omitempty"`
	// Document is the node itself, or the document of a passage or of a Page. For any
	// other entity, it is a document whose change took the entity away.
	Document string `json:"document,omitempty"`
	// Passage is the part of a source id that follows the document's id.
	Passage string `json:"passage,omitempty"`
}

// identity is that of the entity which takes this one's place, if its key is migrated.
func (e *entity) identity(cause string) Identity {
	if e.label == fact.PageLabel {
		cause = e.key
	}
	if key := fact.Rekeyed(e.label, e.key); key != e.key {
		return Identity{Entity: fact.EntityID(e.label, key), Document: cause}
	}
	return Identity{Entity: e.id, Document: cause}
}

func passageIdentity(sourceID string) Identity {
	document := fact.DocumentOf(sourceID)
	return Identity{Document: document, Passage: sourceID[len(document):]}
}

// IsPage reports whether the identity is that of a document's Page.
func (i Identity) IsPage() bool { return i.Entity == fact.EntityID(fact.PageLabel, i.Document) }

// movedTo returns the identity that the node has once its document has another id.
func (i Identity) movedTo(id string) Identity {
	if i.IsPage() {
		i.Entity = fact.EntityID(fact.PageLabel, id)
	}
	i.Document = id
	return i
}

// OtherEnd is the node that a relationship joins to one of ours.
type OtherEnd struct {
	// These are its Identity, if it is ours too.
	Entity   string `json:"other_entity,omitempty"`
	Document string `json:"other_document,omitempty"`
	Passage  string `json:"other_passage,omitempty"`
	// Neo4j reuses element ids, so the node with this one must also have the same
	// Fingerprint, or else match the Likeness. A passage has these too, since an edit changes its identity.
	OtherElement string    `json:"other_element,omitempty"`
	Fingerprint  string    `json:"other_fingerprint,omitempty"`
	Likeness     *Likeness `json:"other_likeness,omitempty"`
}

func endAt(i Identity) OtherEnd {
	return OtherEnd{Entity: i.Entity, Document: i.Document, Passage: i.Passage}
}

func (e OtherEnd) identity() Identity { return Identity{e.Entity, e.Document, e.Passage} }

func (s *Store) otherEnd(element string, labels []string, properties Properties) (end OtherEnd) {
	text := func(name string) string { return as[string](properties[name]) }
	is := func(label string) bool {
		return slices.Contains(labels, label) && text("collection") == s.settings.Collection
	}
	switch id := s.entityID(text("uid")); {
	case is(cypher.EntityLabel) && id != "":
		return endAt((&entity{id: id, key: text("key"), label: typeOf(id, text("key"), labels)}).identity(""))
	case is("SourceDocument") || is("DeletedDocument"):
		return OtherEnd{Document: text("id")}
	case is("Source"):
		end = endAt(passageIdentity(text("source_id")))
	}
	end.OtherElement, end.Fingerprint, end.Likeness = element, nodeFingerprint(labels, properties), likenessOf(labels, properties)
	return end
}

// isStill reports whether the node that now has the end's element id is the same one, perhaps edited.
func (e OtherEnd) isStill(labels []string, properties Properties) bool {
	return e.Fingerprint == nodeFingerprint(labels, properties) || e.Likeness != nil && e.Likeness.matches(labels, properties)
}

func nodeFingerprint(labels []string, properties Properties) string {
	encoded, _ := json.Marshal(properties) // Properties encodes every type that Neo4j stores
	return fact.Fingerprint(strings.Join(slices.Sorted(slices.Values(labels)), "\x00"), string(encoded))
}

// Likeness is enough of a node to know it after an edit, and holds none of its values.
type Likeness struct {
	Labels []string `json:"labels,omitempty"`
	// Keys holds a fingerprint of each property that is named like an identifier.
	Keys map[string]string `json:"keys,omitempty"`
	// Words is a sample of hashes of the words in its properties, and Longest of those in its
	// longest text. The hashes are too short to tell the words.
	Words   []uint16 `json:"words,omitempty"`
	Longest []uint16 `json:"longest,omitempty"`
}

func likenessOf(labels []string, properties Properties) *Likeness {
	const sampleSize = 32
	l := &Likeness{Labels: labels, Keys: map[string]string{}, Words: wordHashes(properties)}
	longest := 0
	for _, name := range slices.Sorted(maps.Keys(properties)) {
		value := properties[name]
		text := as[string](value)
		if words := wordHashes(Properties{name: text}); len(words) > 1 && len(text) > longest {
			l.Longest, longest = words, len(text)
		}
		if slices.Contains([]string{"id", "uid", "uuid", "guid", "key"}, fact.Bare(name)) {
			l.Keys[name] = fact.Fingerprint(fmt.Sprint(value))
		}
	}
	l.Words, l.Longest = l.Words[:min(len(l.Words), sampleSize)], l.Longest[:min(len(l.Longest), sampleSize)]
	return l
}

func wordHashes(properties Properties) (hashes []uint16) {
	var terms []string
	for name, value := range properties {
		// Many nodes share a collection, and a list may be a vector.
		if _, list := value.([]any); !list && name != "collection" && !isCredential(name, value) {
			for _, word := range alike.Words(fmt.Sprint(value)) {
				terms = append(terms, name+" "+word)
			}
		}
	}
	for _, hash := range alike.NewSketch(terms, len(terms)) {
		hashes = append(hashes, uint16(hash))
	}
	slices.Sort(hashes)
	return slices.Compact(hashes)
}

// matches asks for a label in common, and for the same identifiers or, if it had none, half of its words.
// Nodes of one kind share much, such as an author and a status, so its longest text must keep half of its words too.
func (l Likeness) matches(labels []string, properties Properties) bool {
	if len(l.Labels) > 0 && !slices.ContainsFunc(l.Labels, func(label string) bool { return slices.Contains(labels, label) }) {
		return false
	}
	if len(l.Keys) > 0 {
		keys := likenessOf(labels, properties).Keys
		maps.DeleteFunc(keys, func(name, _ string) bool { return l.Keys[name] == "" })
		return maps.Equal(keys, l.Keys)
	}
	words := wordHashes(properties)
	halfKept := func(sample []uint16) bool {
		lost := slices.DeleteFunc(slices.Clone(sample), func(word uint16) bool { return slices.Contains(words, word) })
		return 2*len(lost) <= len(sample)
	}
	return halfKept(l.Words) && halfKept(l.Longest)
}

// Names returns a document's id, and then each id that it has moved to.
type Names func(id string) ([]string, error)

// locate returns the element id of each node that is in the graph, following the moves of its document.
func (tx *Tx) locate(identities []Identity, names Names) (map[Identity]string, error) {
	candidates := map[Identity][]Identity{}
	var uids, documents, withPassages []string
	for _, i := range identities {
		if i == (Identity{}) || candidates[i] != nil {
			continue
		}
		ids, err := names(i.Document)
		if err != nil {
			return nil, err
		}
		for _, id := range slices.Compact(append([]string{i.Document}, ids...)) {
			candidate := i.movedTo(id)
			switch candidates[i] = append(candidates[i], candidate); {
			case i.Entity != "":
				uids = append(uids, tx.store.uid(candidate.Entity))
			case i.Passage != "":
				withPassages = append(withPassages, id)
			default:
				documents = append(documents, id)
			}
		}
	}
	present, err := tx.elementsByName(uids, documents, withPassages)
	found := map[Identity]string{}
	for i, all := range candidates {
		for _, candidate := range all {
			found[i] = cmp.Or(found[i], present[cmp.Or(candidate.Entity, candidate.Document+candidate.Passage)])
		}
	}
	return found, err
}

// elementsByName returns element ids by entity id, by the id of a live document, and by source id.
func (tx *Tx) elementsByName(uids, documents, withPassages []string) (map[string]string, error) {
	elements := map[string]string{}
	entities, err := listOver(tx, cypher.ReadEntities(), "uids", uids)
	if err != nil {
		return nil, err
	}
	for _, row := range entities.Rows() {
		elements[tx.store.entityID(row.Text(0))] = row.Text(1)
	}
	pointers, err := tx.Documents(documents)
	if err != nil {
		return nil, err
	}
	for id, d := range pointers {
		if d.Live() {
			elements[id] = d.Element
		}
	}
	_, passages, err := tx.Whole(withPassages, 0)
	for _, all := range passages {
		for _, p := range all {
			elements[p.SourceID] = p.Element
		}
	}
	return elements, err
}
