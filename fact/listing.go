package fact

import (
	"encoding/json"
	"iter"
	"maps"
	"strings"
	"time"
)

// Format says how a document's bytes are read.
type Format string

// The formats that graph-sync reads.
const (
	Markdown Format = "markdown"
	Plain    Format = "text"
	HTML     Format = "html"
	PDF      Format = "pdf"
	DOCX     Format = "docx"
	PPTX     Format = "pptx"
	XLSX     Format = "xlsx"
	CSV      Format = "csv"
	Notebook Format = "notebook"
	AsciiDoc Format = "asciidoc" //nolint:revive // The format spells its name so.
	ODT      Format = "odt"
	EPUB     Format = "epub"
	RTF      Format = "rtf"
	Mail     Format = "mail"
	YAML     Format = "yaml"
	JSON     Format = "json"
	JSONL    Format = "jsonl"
)

// Formats lists all formats.
func Formats() []Format {
	return []Format{Markdown, Plain, HTML, PDF, DOCX, PPTX, XLSX, CSV, Notebook, AsciiDoc, ODT, EPUB, RTF, Mail, YAML, JSON, JSONL}
}

// MaxFileBytes is the size of the largest document that is read.
const MaxFileBytes = 64 << 20

// Entry is a document that an upstream has.
type Entry struct {
	// Path names the document within its source: valid UTF-8, forward slashes.
	Path   string
	URI    string
	Format Format
	// Stamp must change whenever the document's bytes do. If it is empty, the
	// document is read to see whether it changed.
	Stamp string
	// Modified is when the document last changed. If it is zero, the time at which a change is published stands in.
	Modified time.Time
	// FileID, if the upstream has one, stays the same when the document is renamed. A move is then known even if the bytes differ.
	FileID string
	// Memo is for the upstream's own use. It is stored, and passed back in ListRequest.Known.
	Memo string
	// Rereads is the stamp of the known entry, if the content upstream is proven to be the same
	// and the bytes differ only because the upstream now converts that content in another way.
	Rereads string
	// Omitted counts what the upstream left out when it turned a page into Markdown.
	Omitted Omitted
}

// Omitted holds counts of what is hidden or unread, in a form that == can compare.
type Omitted string

// OmittedOf keeps only the counts of what is hidden or unread. Later stages add others, such as those of masking.
func OmittedOf(counts Drops) Omitted {
	counts = maps.Clone(counts)
	maps.DeleteFunc(counts, func(kind string, _ int) bool {
		return !strings.HasPrefix(kind, "hidden ") && !strings.HasPrefix(kind, "unread ")
	})
	if len(counts) == 0 {
		return ""
	}
	encoded, _ := json.Marshal(counts) // strings and numbers always encode
	return Omitted(encoded)
}

// Counts returns the counts by kind, or nil.
func (o Omitted) Counts() (counts Drops) {
	_ = json.Unmarshal([]byte(o), &counts) // only the empty value is no JSON
	return counts
}

// Gap is a part of a source that could not be seen. Its documents are unknown,
// not gone.
type Gap struct {
	// Path is one document, or a folder if it ends in a slash, or the whole
	// source if it is empty.
	Path   string
	Reason string
	// Wall marks a document that now asks for a sign-in. Many of them trip the
	// deletion guard, since retrying will not help.
	Wall bool
}

// Listing is what an upstream has now. A document that is in no entry and
// under no gap is absent, so a listing is complete if it has no gaps. If the
// request had Paths, that holds only at and under them.
type Listing struct {
	Entries []Entry
	Gaps    []Gap
	// Gone names documents that are proven absent although a gap covers them.
	Gone []string
	// Skipped counts the files that are no documents, by extension or by reason, and
	// SkippedPaths may name them under the same keys. Skip adds a file to both.
	Skipped      map[string]int
	SkippedPaths map[string][]string
	// Empty names the folders that are there and hold nothing, as a dropped mount does.
	// Each ends in a slash.
	Empty []string
	// Rendered says that a server generates the documents on request, and so may answer
	// with an error page. Two that change to the same text then count toward the guard.
	Rendered bool
	// Permalink, if it is set, is where the listed versions of all documents are shown.
	Permalink Permalink
	// Notices are for the report of the run.
	Notices []string
}

// Skip records a file that is no document, with its extension or the reason.
func (l *Listing) Skip(path, kind string) {
	if l.SkippedPaths == nil {
		l.SkippedPaths = map[string][]string{}
	}
	(*Drops)(&l.Skipped).Add(kind, 1)
	l.SkippedPaths[kind] = append(l.SkippedPaths[kind], path)
}

// ListRequest is what an upstream is told before it lists.
type ListRequest struct {
	// Known yields the entries of earlier listings that are still of interest.
	// It must not be used after List returns.
	Known iter.Seq[Entry]
	// Full asks for a listing that trusts no timestamp or validator.
	Full bool
	// Paths, if not empty, says that only the documents at or under these paths
	// are of interest. Each names a file or a folder as Entry.Path would, with no
	// final slash. An upstream may ignore Paths and list everything.
	Paths []string
}

// Content is one consistent version of a document.
type Content struct {
	Data []byte
	// Stamp is the stamp of Data. It differs from the entry's if the document
	// changed after it was listed.
	Stamp string
}
