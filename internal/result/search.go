package result

import "graphsync/fact"

// SearchMode is how passages are found.
type SearchMode string

// The modes. The empty mode is the best that is set up.
const (
	Keyword SearchMode = "keyword"
	Vector  SearchMode = "vector"
	// Hybrid fuses the ranks of the other two.
	Hybrid SearchMode = "hybrid"
)

// SearchResult holds the hits, best first.
type SearchResult struct {
	Version int        `json:"version"`
	Mode    SearchMode `json:"mode"`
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
	Excerpt  string    `json:"excerpt"`
	Entities []Mention `json:"entities"`
}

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
}

// Mention is an entity as one passage names it.
type Mention struct {
	Type string `json:"type"`
	Name string `json:"name"`
}

func (m Mention) String() string { return fact.Describe(m.Type, m.Name) }
