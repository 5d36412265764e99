package adopt

import (
	"net/url"
	"path"
	"strconv"
	"strings"

	"graphsync/fact"
)

// Locator finds our document for another pipeline's path or URL. It never
// guesses between two, nor takes a file of the same name in another folder.
type Locator struct {
	// Prefixes maps the start of their path to the start of our id.
	Prefixes map[string]string
	// Origins maps their ids to the URLs that they were fetched from.
	Origins map[string]string

	ids, uris, paths, files map[string]string
}

// Add makes a document known.
func (l *Locator) Add(id, uri string) {
	if l.ids == nil {
		l.ids, l.uris, l.paths, l.files = map[string]string{}, map[string]string{}, map[string]string{}, map[string]string{}
	}
	put := func(index map[string]string, key string) {
		if other, taken := index[key]; taken && other != id {
			index[key] = ""
		} else if key != "" {
			index[key] = id
		}
	}
	_, within := fact.SplitID(id)
	put(l.ids, id)
	put(l.uris, uri)
	put(l.paths, within)
	put(l.files, path.Base(within))
	if u, err := url.Parse(uri); err == nil && u.Scheme == "file" {
		put(l.uris, u.Path)
	}
}

// Find returns a document's id, or "", and the page that the path names, or 0.
// With bare, the path may be a file's name without its folder.
func (l *Locator) Find(theirs string, bare bool) (id string, page int) {
	if id := l.whole(theirs, bare); id != "" {
		return id, 0
	}
	at := strings.LastIndexByte(theirs, '#')
	if at < 0 {
		return "", 0
	}
	if number, ok := strings.CutPrefix(theirs[at:], "#page="); ok {
		page, _ = strconv.Atoi(number) // anything else stands for the whole document
	}
	return l.whole(theirs[:at], bare), page
}

func (l *Locator) whole(theirs string, bare bool) string {
	longest, mapped := -1, ""
	for prefix, ours := range l.Prefixes {
		if rest, ok := strings.CutPrefix(theirs, prefix); ok && len(prefix) > longest {
			longest, mapped = len(prefix), ours+strings.ReplaceAll(rest, `\`, "/")
		}
	}
	if longest >= 0 {
		return l.ids[mapped]
	}
	file := path.Clean(strings.ReplaceAll(strings.TrimPrefix(theirs, "file://"), `\`, "/"))
	for _, id := range []string{l.uris[theirs], l.uris[file], l.paths[file], l.ids[file], l.uris[l.Origins[theirs]]} {
		if id != "" {
			return id
		}
	}
	// The folder may have been mounted elsewhere: /data/docs/a.md is docs/a.md.
	for rest, more := file, path.IsAbs(file) || strings.HasPrefix(file, "../"); more; {
		if _, rest, more = strings.Cut(rest, "/"); l.ids[rest] != "" {
			return l.ids[rest]
		}
	}
	if bare {
		return l.files[file]
	}
	return ""
}
