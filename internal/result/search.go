package result

import (
	"time"

	"graphsync/fact"
)

// SearchMode is how passages are found.
type SearchMode string

// The modes. The empty mode is Graph.
const (
	Keyword SearchMode = "keyword"
	Vector  SearchMode = "vector"
	// Hybrid fuses the ranks of the other two.
	Hybrid SearchMode = "hybrid"
	// Graph starts with the best of the other modes that is set up, and follows the graph from its best passages.
	Graph SearchMode = "graph"
)

// SearchResult holds the hits, best first.
type SearchResult struct {
	Version int        `json:"version"`
	Mode    SearchMode `json:"mode"`
	// Base is the mode that Graph started with.
	Base    SearchMode `json:"base,omitempty"`
	Hits    []Hit      `json:"hits"`
	Notices []string   `json:"notices,omitempty"`
}

// Hit is a published passage.
type Hit struct {
	Document string `json:"document"`
	SourceID string `json:"source_id"`
	// Page is 0 in a format that has no pages.
	Page int `json:"page"`
	Location
	Score float64 `json:"score"`
	Text  string  `json:"text"`
	// Excerpt is the sentence of Text that best fits the query.
	Excerpt string `json:"excerpt"`
	// Marks are the query's words in Excerpt, each as its first character and the one after its last, counted from 0.
	Marks    [][2]int  `json:"marks"`
	Entities []Mention `json:"entities"`
	// Via is set if the graph led to the passage.
	Via *Via `json:"via,omitempty"`
}

// Via is the step through the graph from one passage to another.
type Via struct {
	Kind ViaKind `json:"kind"`
	// Name is that of the entity, the title as the passage wrote it, or the id of the linked document.
	Name string `json:"name"`
	// Type is the entity's.
	Type string `json:"type,omitempty"`
	// From is the source id of the passage that the step starts at.
	From string `json:"from"`
}

// ViaKind says what two passages have to do with each other.
type ViaKind string

// The kinds of step.
const (
	// ViaEntity joins passages that state the same entity.
	ViaEntity ViaKind = "entity"
	// ViaLink joins a link and the document that it leads to, in either direction.
	ViaLink ViaKind = "link"
	// ViaTitle leads from a passage to a document whose title or file name it has.
	ViaTitle ViaKind = "title"
)

// Location tells a person where to find a passage.
type Location struct {
	// Title is the document's, or else its file's name.
	Title string `json:"title"`
	// Headings are those that the passage starts under, the outermost first.
	Headings []string `json:"headings"`
	// URI is the address at which the document can be opened.
	URI string `json:"uri"`
	// Lines are the passage's first and last in its file, if the format has lines.
	Lines fact.Lines `json:"lines,omitzero"`
	// Date is when the document last changed upstream.
	Date time.Time `json:"date,omitzero"`
}

// Mention is an entity as one passage names it.
type Mention struct {
	Type string `json:"type"`
	Name string `json:"name"`
}

func (m Mention) String() string { return fact.Describe(m.Type, m.Name) }
