package fact

import (
	"fmt"
	"strconv"
	"strings"
)

// Lines are the first and the last line of a passage in its file, counted from 1. They
// are zero in a format that has no lines.
type Lines [2]int

// Positions lists a document's passages in order, as in "3f2a…:1-12 9b07…:14-30". Each entry is the
// end of a source id, and then the lines if there are any. The document keeps it, and not its
// passages, because one inserted line would otherwise rewrite them all.
type Positions string

// PositionsOf takes the lines of each passage.
func PositionsOf(passages []Passage, lines []Lines) Positions {
	entries := SourceIDs("", passages)
	for i := range entries {
		if entries[i] = entries[i][len("#"):]; lines[i] != (Lines{}) {
			entries[i] += fmt.Sprintf(":%d-%d", lines[i][0], lines[i][1])
		}
	}
	return Positions(strings.Join(entries, " "))
}

// Position is a passage's place in its document.
type Position struct {
	// Order counts from 1.
	Order int
	Lines Lines
}

// SourceIDs lists those of the passages of the document with that id, in order.
func (p Positions) SourceIDs(document string) (ids []string) {
	for entry := range strings.FieldsSeq(string(p)) {
		id, _, _ := strings.Cut(entry, ":")
		ids = append(ids, document+"#"+id)
	}
	return ids
}

// BySourceID returns the position of each passage of the document with that id.
func (p Positions) BySourceID(document string) map[string]Position {
	all := map[string]Position{}
	for i, entry := range strings.Fields(string(p)) {
		id, lines, _ := strings.Cut(entry, ":")
		first, last, _ := strings.Cut(lines, "-")
		position := Position{Order: i + 1}
		position.Lines[0], _ = strconv.Atoi(first) // an entry with no lines gives 0
		position.Lines[1], _ = strconv.Atoi(last)
		all[document+"#"+id] = position
	}
	return all
}
