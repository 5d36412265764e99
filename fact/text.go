package fact

// MaxTextBytes bounds the text of one document, which must be published in one
// transaction.
const MaxTextBytes = 8 << 20

// Text is a parsed document: valid UTF-8 with LF line ends and a blank line
// between paragraphs.
type Text struct {
	// Title comes from the file's metadata, where its format has any.
	Title string `json:"title,omitempty"`
	Pages []Page `json:"pages"`
}

// Page is a page or a slide. A format without them has one page, numbered 0.
type Page struct {
	Number int    `json:"number,omitempty"`
	Text   string `json:"text"`
}

// Span locates a passage: the bytes Start to End of Pages[Page].Text.
type Span struct {
	Page  int `json:"page,omitempty"`
	Start int `json:"start"`
	End   int `json:"end"`
}

// At returns the text of a span.
func (t Text) At(s Span) string { return t.Pages[s.Page].Text[s.Start:s.End] }
