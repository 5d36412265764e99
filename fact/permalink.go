package fact

import (
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Permalink is the address at which a forge shows the files of one commit. It has {path} in place of a file's path.
type Permalink string

// SourceLink is the Permalink of the last commit that was read of a source.
type SourceLink struct {
	Permalink Permalink `json:"permalink,omitempty"`
	// At sorts after the generations that the source's documents had then.
	At Token `json:"at"`
	// Except holds the ids of the documents whose published versions are not those of the commit, as when one is held or has failed.
	Except []string `json:"except,omitempty"`
}

// Link is where a person opens some lines of the document, which may be none. A document that differs from its source's
// commit, or may since it was published later, keeps the commit that it was read at.
func (p Pointer) Link(publicURLs map[string]string, sources map[string]SourceLink, lines Lines) string {
	source, path := SplitID(p.ID)
	permalink := p.Permalink
	if shared := sources[source]; p.Generation < shared.At && !slices.Contains(shared.Except, p.ID) {
		permalink = shared.Permalink
	}
	if permalink == "" || publicURLs[source] != "" {
		return p.Address(publicURLs)
	}
	return strings.ReplaceAll(string(permalink), "{path}", (&url.URL{Path: "/" + path}).EscapedPath()[1:]) + permalink.anchor(lines)
}

var forgeRoute = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`/(-/blob|blob|src/commit)/[0-9a-f]+/\{path\}$`) })

// anchor tells the forge by the shape of its addresses. Each marks lines only in a file's source, and not in its rendering.
func (l Permalink) anchor(lines Lines) string {
	route := forgeRoute().FindStringSubmatch(string(l))
	if route == nil || lines[0] == 0 {
		return ""
	}
	query, to := "?plain=1", "-L"
	switch route[1] {
	case "-/blob": // GitLab
		to = "-"
	case "src/commit": // Gitea and Forgejo
		query = "?display=source"
	}
	if lines[0] == lines[1] {
		return fmt.Sprintf("%s#L%d", query, lines[0])
	}
	return fmt.Sprintf("%s#L%d%s%d", query, lines[0], to, lines[1])
}
