package history

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"graphsync/fact"
	"graphsync/internal/result"
	"graphsync/internal/suggest"
	"graphsync/internal/upstream"
	"graphsync/manifest"
)

// Find returns the rows that the names stand for, tombstones too, in order of
// id. A name is an id, a file's path, a URL, a path within a source, a folder of
// any of those, or a glob. One that matches nothing is an error.
func (h History) Find(names []string) ([]manifest.Document, error) {
	var all []manifest.Document
	for _, name := range names {
		rows, err := h.match(name)
		if err != nil {
			return nil, err
		}
		all = append(all, rows...)
	}
	return distinct(all), nil
}

// FindTried is Find for a purge, to which the id or the path of a document that was only tried is known too.
func (h History) FindTried(names []string) (tried []manifest.Document, _ error) {
	var others []string
	for _, name := range names {
		found := len(tried)
		for _, id := range append([]string{name}, h.idsOfFile(name)...) {
			row, err := h.Ledger.Document(id)
			if err == nil && row.Seen == (manifest.Version{}) && row.Published.Generation == "" {
				if row.Seen, err = h.Ledger.Tried(id); row.Seen != (manifest.Version{}) && len(tried) == found {
					tried = append(tried, row)
				}
			}
			if err != nil {
				return nil, err
			}
		}
		if len(tried) == found {
			others = append(others, name)
		}
	}
	rows, err := h.Find(others)
	return distinct(append(rows, tried...)), err
}

func distinct(rows []manifest.Document) []manifest.Document {
	slices.SortFunc(rows, func(a, b manifest.Document) int { return strings.Compare(a.ID, b.ID) })
	return slices.CompactFunc(rows, func(a, b manifest.Document) bool { return a.ID == b.ID })
}

func (h History) match(name string) ([]manifest.Document, error) {
	if strings.TrimSpace(name) == "" {
		// An unset variable in a script must not stand for the working folder.
		return nil, result.Usagef("a document's name is empty: give an id, a path or a glob")
	}
	// An id goes first: it may itself hold a * or a [.
	ids := append([]string{name}, h.idsOfFile(name)...)
	for _, id := range ids {
		if row, err := h.Ledger.Document(id); err != nil || row.Seen != (manifest.Version{}) || row.Published.Generation != "" {
			return []manifest.Document{row}, err
		}
	}
	// A real name goes before a glob, so plan[12].md is not also plan1.md.
	byID, byPath, hint, err := h.search(name, ids, isOrHolds)
	if err == nil && len(byID)+len(byPath) == 0 && strings.ContainsAny(name, `*?[{\`) {
		byID, byPath, hint, err = h.search(name, ids, upstream.Matches)
	}
	switch {
	case err != nil || len(byID) > 0:
		return byID, err
	case len(byPath) == 0:
		return nil, result.NotFoundf("no document matches %q%s", name, hint)
	}
	first, _ := fact.SplitID(byPath[0].ID)
	if last, _ := fact.SplitID(byPath[len(byPath)-1].ID); first != last {
		return nil, result.Usagef("%q is in more than one source, such as %s and %s: start it with the source's name", name, first, last)
	}
	return byPath, nil
}

// search returns the rows whose id or address the name covers, and those whose path within
// their source it covers. If there are none, hint suggests a near name.
func (h History) search(name string, ids []string, covers func(name, id string) bool) (byID, byPath []manifest.Document, hint string, err error) {
	near := suggest.To(name)
	err = h.Ledger.Documents("", manifest.All(), func(row manifest.Document) error {
		_, within := fact.SplitID(row.ID)
		switch {
		case row.Entry().URI == name || slices.ContainsFunc(ids, func(id string) bool { return covers(id, row.ID) }):
			byID = append(byID, row)
		case covers(name, within):
			byPath = append(byPath, row)
		case len(byID)+len(byPath) == 0:
			near.Consider(row.ID, row.ID, within, path.Base(within))
		}
		return nil
	})
	return byID, byPath, near.Hint("; graph-sync export lists the ids"), err
}

// idsOfFile returns the ids that a path on disk would have.
func (h History) idsOfFile(name string) []string {
	file, err := filepath.Abs(name)
	var ids []string
	for source, definition := range h.Sources {
		if within, relErr := filepath.Rel(definition.Path, file); definition.Path != "" && err == nil && relErr == nil && filepath.IsLocal(within) {
			ids = append(ids, path.Join(source, upstream.EncodePath(filepath.ToSlash(within))))
		}
	}
	slices.Sort(ids)
	return ids
}

func isOrHolds(name, id string) bool {
	return name == id || strings.HasPrefix(id, strings.TrimSuffix(name, "/")+"/")
}
