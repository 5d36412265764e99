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
	// Base is the mode that the mode `graph` started with.
	Base    SearchMode `json:"base,omitempty"`
	Hits    []Hit      `json:"hits"`
	Notices []string   `json:"notices,omitempty"`
}

// Hit is a passage that search found.
type Hit struct {
	Document string `json:"document"`
	// SourceID is the passage's id.
	SourceID string `json:"source_id"`
	// Page is the PDF page or the slide, from 1. It is 0 in other formats.
	Page int `json:"page"`
	Location
	Score float64 `json:"score"`
	Text  string  `json:"text"`
	// Excerpt is the sentence that best fits the query.
	Excerpt string `json:"excerpt"`
	// Marks locates the query's words in the excerpt. Each pair is the first character and the one after the last, from 0.
	Marks    [][2]int  `json:"marks"`
	Entities []Mention `json:"entities"`
	// Via is set if the graph led to the passage.
	Via *Via `json:"via,omitempty"`
}

// Via is the step through the graph from one passage to another.
type Via struct {
	// Kind is `entity`, `link` or `title`.
	Kind ViaKind `json:"kind"`
	// Name is the entity's name, the id of the linked document, or the title.
	Name string `json:"name"`
	// Type is the entity's type.
	Type string `json:"type,omitempty"`
	// From is the id of the passage at which the step starts.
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
	// Title is the document's title, or else its file's name.
	Title string `json:"title"`
	// Headings lists the headings above the passage, the outermost first.
	Headings []string `json:"headings"`
	// URI is the address at which the document can be opened.
	URI string `json:"uri"`
	// Lines holds the passage's first and last line, if the format has lines.
	Lines fact.Lines `json:"lines,omitzero"`
	// Date is when the document last changed in its source.
	Date time.Time `json:"date,omitzero"`
}

// Mention names an entity.
type Mention struct {
	Type string `json:"type"`
	Name string `json:"name"`
}

func (m Mention) String() string { return fact.Describe(m.Type, m.Name) }
