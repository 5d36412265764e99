package config

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"graphsync/fact"
	"graphsync/internal/records"
	"graphsync/internal/upstream"
)

// SuggestExtractor returns a records extractor for one file, as an item of the list extract. Id is the file's document id.
func SuggestExtractor(file, id string) (string, error) {
	format, _ := upstream.Formats(nil).Reader(func(string) bool { return true })(file)
	if !records.Reads(format) {
		return "", errors.New("it is no file of records: give a YAML, JSON, JSON Lines, CSV or XLSX file, or a folder")
	}
	if info, err := os.Stat(file); err == nil && info.Size() > fact.MaxFileBytes {
		return "", fmt.Errorf("it is larger than %d MiB: split it", fact.MaxFileBytes>>20)
	}
	data, err := os.ReadFile(file)
	if err != nil {
		return "", err
	}
	mappings, err := records.Suggest(data, format)
	return fmt.Sprintf("  - kind: records\n    match: [%q]\n    records:\n%s", id, prefixed("      ", mappings)), err
}

// suggestWithin returns extractors for the first few files of records that are near the top of a folder.
func suggestWithin(dir string) (extractors string) {
	const maxFiles, maxEntries = 3, 2000
	files, entries := 0, 0
	_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error { // a folder that cannot be read only suggests nothing
		switch entries++; {
		case err != nil || files == maxFiles || entries > maxEntries:
			return fs.SkipAll
		case entry.IsDir() && name != "." && (strings.HasPrefix(entry.Name(), ".") || strings.Count(name, "/") > 1):
			return fs.SkipDir
		case entry.Type().IsRegular() && !strings.HasPrefix(entry.Name(), "."):
			if extractor, err := SuggestExtractor(filepath.Join(dir, name), fact.DocumentID(SourceName(dir), upstream.EncodePath(name))); err == nil {
				extractors, files = extractors+extractor, files+1
			}
		}
		return nil
	})
	return extractors
}

func prefixed(prefix, text string) string {
	var out strings.Builder
	for line := range strings.Lines(text) {
		out.WriteString(prefix + strings.TrimSuffix(line, "\n") + "\n")
	}
	return out.String()
}
