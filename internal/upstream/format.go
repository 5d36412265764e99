package upstream

import (
	"path"
	"strings"

	"graphsync/fact"
)

// FormatRule says how the files that a glob matches are read. An empty field leaves the default.
type FormatRule struct {
	Match    string      `yaml:"match"`
	As       fact.Format `yaml:"as"`
	Encoding string      `yaml:"encoding"`
}

// Formats is a source's rules. For each field, the first matching rule that sets it wins.
type Formats []FormatRule

// Of tells a document's format by the rules, or else by its extension.
func (f Formats) Of(path string) (fact.Format, bool) {
	for _, rule := range f {
		if rule.As != "" && companion(path) == "" && matches(expand(rule.Match), path) {
			return rule.As, true
		}
	}
	return FormatOf(path)
}

// Reader returns Of for a source in which a file of records is read too, if mapped accepts its path. Mapped may be nil.
func (f Formats) Reader(mapped func(path string) bool) func(path string) (fact.Format, bool) {
	return func(name string) (fact.Format, bool) {
		format, known := f.Of(name)
		if structured := StructuredFormatOf(name); !known && structured != "" && mapped != nil && mapped(name) {
			return structured, true
		}
		return format, known
	}
}

// StructuredFormatOf tells by a name's extension the formats that are read only when asked for. It is empty for any other.
func StructuredFormatOf(name string) fact.Format {
	if companion(name) != "" {
		return ""
	}
	switch strings.ToLower(path.Ext(name)) {
	case ".yaml", ".yml":
		return fact.YAML
	case ".json":
		return fact.JSON
	case ".jsonl", ".ndjson":
		return fact.JSONL
	}
	return ""
}

// EncodingOf returns the encoding that the rules give a path, or "" if they give none.
func (f Formats) EncodingOf(path string) string {
	for _, rule := range f {
		if rule.Encoding != "" && matches(expand(rule.Match), path) {
			return rule.Encoding
		}
	}
	return ""
}

// FormatOf tells a document's format by the extension of its name or path.
func FormatOf(name string) (fact.Format, bool) {
	if companion(name) != "" {
		return "", false
	}
	switch strings.ToLower(path.Ext(name)) {
	case ".md", ".markdown", ".mdx":
		return fact.Markdown, true
	case ".txt", ".text", ".rst":
		return fact.Plain, true
	case ".html", ".htm":
		return fact.HTML, true
	case ".pdf":
		return fact.PDF, true
	case ".docx":
		return fact.DOCX, true
	case ".pptx":
		return fact.PPTX, true
	case ".xlsx":
		return fact.XLSX, true
	case ".csv", ".tsv":
		return fact.CSV, true
	case ".ipynb":
		return fact.Notebook, true
	case ".adoc", ".asciidoc":
		return fact.AsciiDoc, true
	case ".odt":
		return fact.ODT, true
	case ".epub":
		return fact.EPUB, true
	case ".rtf":
		return fact.RTF, true
	}
	return "", false
}

// SkipKind is the key under which a file that is no document is counted in
// fact.Listing.Skipped: its extension in lower case, such as ".png", or a few
// words. It is safe to print.
func SkipKind(name string) string {
	if kind := companion(name); kind != "" {
		return kind
	}
	ext := strings.ToLower(path.Ext(name))
	if len(ext) < 2 {
		return "no extension"
	}
	// Names such as dump.20240131 would each make a kind of their own.
	const longest = 10
	if len(ext) > longest || strings.Trim(ext, ".0123456789") == "" ||
		strings.Trim(ext, ".0123456789abcdefghijklmnopqrstuvwxyz+-_~#") != "" {
		return "other"
	}
	return ext
}

// companion names the files that programs leave beside a document, under the
// document's own extension.
func companion(name string) string {
	switch base := path.Base(name); {
	case strings.HasPrefix(base, "~$"), strings.HasPrefix(base, ".~lock"):
		return "Office lock file"
	case strings.HasPrefix(base, "._"):
		return "AppleDouble file"
	}
	return ""
}
