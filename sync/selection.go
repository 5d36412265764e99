package sync

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"graphsync/fact"
	"graphsync/internal/upstream"
	"graphsync/manifest"
)

// selection finds documents as an operator names them.
type selection struct {
	ledger *manifest.Store
	// roots are the folders of the sources that have one.
	roots map[string]string
}

func (e *Engine) newSelection(ledger *manifest.Store, home manifest.Home) selection {
	roots := map[string]string{}
	for name, s := range e.definitions(home) {
		if s.Path != "" {
			roots[name] = s.Path
		}
	}
	return selection{ledger, roots}
}

// rows returns the rows that the names stand for, tombstones too, in order of
// id. A name is an id, a file's path, a URL, a path within a source, a folder of
// any of those, or a glob. One that matches nothing is an error.
func (s selection) rows(names []string) ([]manifest.Document, error) {
	var all []manifest.Document
	for _, name := range names {
		rows, err := s.match(name)
		if err != nil {
			return nil, err
		}
		all = append(all, rows...)
	}
	slices.SortFunc(all, func(a, b manifest.Document) int { return strings.Compare(a.ID, b.ID) })
	return slices.CompactFunc(all, func(a, b manifest.Document) bool { return a.ID == b.ID }), nil
}

func (s selection) match(name string) ([]manifest.Document, error) {
	if strings.TrimSpace(name) == "" {
		// An unset variable in a script must not stand for the working folder.
		return nil, usagef("a document's name is empty: give an id, a path or a glob")
	}
	// An id goes first: it may itself hold a * or a [.
	ids := append([]string{name}, s.idsOfFile(name)...)
	for _, id := range ids {
		if row, err := s.ledger.Document(id); err != nil || row.Seen != (manifest.Version{}) || row.Published.Generation != "" {
			return []manifest.Document{row}, err
		}
	}
	var byID, byPath []manifest.Document
	near := suggestions{to: name}
	err := s.ledger.Documents("", manifest.All(), func(row manifest.Document) error {
		_, within := fact.SplitID(row.ID)
		switch {
		case row.Entry().URI == name || slices.ContainsFunc(ids, func(id string) bool { return covers(id, row.ID) }):
			byID = append(byID, row)
		case covers(name, within):
			byPath = append(byPath, row)
		case len(byID)+len(byPath) == 0:
			near.consider(row.ID, row.ID, within, path.Base(within))
		}
		return nil
	})
	switch {
	case err != nil || len(byID) > 0:
		return byID, err
	case len(byPath) == 0:
		return nil, usagef("no document matches %q%s", name, near.hint("; graph-sync export lists the ids"))
	}
	first, _ := fact.SplitID(byPath[0].ID)
	if last, _ := fact.SplitID(byPath[len(byPath)-1].ID); first != last {
		return nil, usagef("%q is in more than one source, such as %s and %s: start it with the source's name", name, first, last)
	}
	return byPath, nil
}

// idsOfFile returns the ids that a path on disk would have.
func (s selection) idsOfFile(name string) []string {
	file, err := filepath.Abs(name)
	var ids []string
	for source, root := range s.roots {
		if within, relErr := filepath.Rel(root, file); err == nil && relErr == nil && filepath.IsLocal(within) {
			ids = append(ids, path.Join(source, upstream.EncodePath(filepath.ToSlash(within))))
		}
	}
	slices.Sort(ids)
	return ids
}

func covers(pattern, id string) bool {
	matched, _ := doublestar.Match(pattern, id) // a bad pattern matches nothing
	return matched || pattern == id || strings.HasPrefix(id, strings.TrimSuffix(pattern, "/")+"/")
}

// suggestions keeps the few candidates that are nearest to what was typed.
type suggestions struct {
	to   string
	best []suggestion
}

type suggestion struct {
	text     string
	distance int
}

// consider offers text, which is as near as the nearest of its spellings.
func (s *suggestions) consider(text string, spellings ...string) {
	const keep, longest = 3, 200
	typed := []rune(fact.Loose(s.to))
	for _, spelling := range spellings {
		candidate := []rune(fact.Loose(spelling))
		if len(typed) > longest || len(candidate) > longest {
			continue
		}
		distance := editDistance(typed, candidate)
		if strings.Contains(string(candidate), string(typed)) {
			distance = min(distance, 2)
		}
		if distance <= max(2, len(typed)/3) {
			s.best = append(s.best, suggestion{text, distance})
		}
	}
	slices.SortFunc(s.best, func(a, b suggestion) int { return cmp.Or(a.distance-b.distance, strings.Compare(a.text, b.text)) })
	seen := map[string]bool{}
	s.best = slices.DeleteFunc(s.best, func(each suggestion) bool {
		defer func() { seen[each.text] = true }()
		return seen[each.text] || len(seen) >= keep
	})
}

func (s *suggestions) hint(otherwise string) string {
	if len(s.best) == 0 {
		return otherwise
	}
	texts := make([]string, len(s.best))
	for i, each := range s.best {
		texts[i] = each.text
	}
	return fmt.Sprintf("; did you mean %s?", strings.Join(texts, ", or "))
}

// editDistance is Levenshtein's.
func editDistance(a, b []rune) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range a {
		diagonal := row[0]
		row[0] = i + 1
		for j := range b {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
