package fact

import (
	"slices"
	"strings"
)

// Context is what stands above a passage in its document. It never holds the document's path, so a move changes none.
type Context struct {
	// Title is the one in the file's metadata or front matter, unless the passage or a heading repeats it.
	Title string `json:"title,omitempty"`
	// Headings start with the outermost. Those that the passage itself starts with are not among them.
	Headings []string `json:"headings,omitempty"`
	// Columns is the header of the table that the passage starts in.
	Columns string `json:"columns,omitempty"`
	// InCode says that the passage starts inside a code block, where a line with # is no heading. It is never sent.
	InCode bool `json:"in_code,omitempty"`
	// SentTo holds the stages that got the context with the text.
	SentTo Receivers `json:"sent_to,omitempty"`
}

// Receivers is a set of the stages that can be sent a context.
type Receivers uint8

// The receivers.
const (
	Extractor Receivers = 1 << iota
	Embedder
)

// IsZero reports whether nothing stands above the passage.
func (c Context) IsZero() bool { return c.Equal(Context{SentTo: c.SentTo}) }

// Equal reports whether two contexts are the same, and were sent to the same stages.
func (c Context) Equal(other Context) bool {
	return c.Title == other.Title && slices.Equal(c.Headings, other.Headings) && c.Columns == other.Columns && c.InCode == other.InCode && c.SentTo == other.SentTo
}

// String returns the context as it is sent: a line such as "Fell pump › Service", and one for the columns.
func (c Context) String() string {
	path := c.Headings
	if c.Title != "" {
		path = append([]string{c.Title}, path...)
	}
	return strings.TrimSpace(strings.Join(path, " › ") + "\n" + c.Columns)
}

// Input is what an extractor or an embedder is sent of a passage. Equal inputs are paid for once.
type Input struct {
	Context string `json:"context,omitempty"`
	Text    string `json:"text"`
}

// InputTo returns what a stage is sent of the passage.
func (p Passage) InputTo(stage Receivers) Input {
	if p.Context.SentTo&stage == 0 {
		return Input{Text: p.Text}
	}
	return Input{p.Context.String(), p.Text}
}

// String joins the context and the text.
func (in Input) String() string {
	if in.Context == "" {
		return in.Text
	}
	return in.Context + "\n\n" + in.Text
}

// Digest names the input in checkpoints. Without a context, it is the digest of the text.
func (in Input) Digest() string {
	if in.Context == "" {
		return Digest([]byte(in.Text))
	}
	// No text holds a NUL, so this differs from the digest of a passage that starts with the same words.
	return Digest([]byte(in.Context + "\x00" + in.Text))
}

// InputDigests returns the digests of all inputs that the passage has or could have.
func (p Passage) InputDigests() []string {
	if p.Context.String() == "" {
		return []string{Input{Text: p.Text}.Digest()}
	}
	return []string{Input{Text: p.Text}.Digest(), Input{p.Context.String(), p.Text}.Digest()}
}
