package rules

import (
	"net/url"
	"path"
	"strings"

	"graphsync/fact"
	"graphsync/internal/upstream"
)

// The kinds of question that an Index answers.
const (
	askPath = "path:"
	askWiki = "wiki:"
	askURL  = "url:"
)

// maxLinkBytes keeps what is no name, such as inlined data, out of the record
// of questions.
const maxLinkBytes = 16 << 10

// linker turns one document's links into questions that anyone could ask.
type linker struct {
	id, source string
	// base is set for a web page, whose links are URLs and not paths.
	base    *url.URL
	resolve func(string) string
	answers map[string]string
}

func newLinker(doc Document, resolve func(string) string) *linker {
	source, _ := fact.SplitID(doc.ID)
	return &linker{id: doc.ID, source: source, base: webURL(doc.URI), resolve: resolve, answers: map[string]string{}}
}

// follow returns the other document that a link leads to, or "".
func (l *linker) follow(to link) string {
	var target string
	switch {
	case to.wiki:
		target = l.named(to.target)
	case l.base != nil:
		target = l.web(to.target)
	default:
		target = l.relative(to.target)
	}
	if target == l.id {
		return ""
	}
	return target
}

func (l *linker) web(reference string) string {
	reference, _, _ = strings.Cut(reference, "#")
	u, err := l.base.Parse(reference)
	if err != nil || reference == "" || !isWeb(u) {
		return ""
	}
	u.User = nil
	return l.ask(askURL + u.String())
}

func (l *linker) relative(reference string) string {
	if end := strings.IndexAny(reference, "#?"); end >= 0 {
		reference = reference[:end]
	}
	if reference == "" || strings.HasPrefix(reference, "//") || hasScheme(reference) {
		return ""
	}
	if decoded, err := url.PathUnescape(reference); err == nil && decoded != reference {
		if target := l.beside(upstream.EncodePath(decoded)); target != "" {
			return target
		}
	}
	return l.beside(reference)
}

func hasScheme(reference string) bool {
	scheme, _, ok := strings.Cut(reference, ":")
	return ok && strings.Trim(strings.ToLower(scheme), "abcdefghijklmnopqrstuvwxyz0123456789+-.") == ""
}

// beside looks a path up from the document's folder, or from the source's root
// if it starts with a slash.
func (l *linker) beside(name string) string {
	dir := path.Dir(l.id)
	if strings.HasPrefix(name, "/") {
		dir = l.source
	}
	joined := path.Join(dir, name)
	if !strings.HasPrefix(joined+"/", l.source+"/") {
		return ""
	}
	if last := path.Base(name); strings.HasSuffix(name, "/") || last == "." || last == ".." {
		joined += "/"
	}
	return l.ask(askPath + joined)
}

// named finds a document as a wikilink does: beside this one, or else anywhere
// in the source.
func (l *linker) named(name string) string {
	if name == "" {
		return ""
	}
	if webURL(name) != nil {
		if l.base == nil {
			return ""
		}
		return l.web(name)
	}
	if target := l.beside(name); target != "" || name[0] == '/' || name[0] == '.' {
		return target
	}
	return l.ask(askWiki + fact.DocumentID(l.source, name))
}

func (l *linker) ask(question string) string {
	if len(question) > maxLinkBytes {
		return ""
	}
	answer, ok := l.answers[question]
	if !ok {
		answer = l.resolve(question)
		l.answers[question] = answer
	}
	return answer
}

// webURL is nil unless raw is an absolute http or https URL.
func webURL(raw string) *url.URL {
	if len(raw) < 4 || !strings.EqualFold(raw[:4], "http") {
		return nil
	}
	if u, err := url.Parse(raw); err == nil && isWeb(u) {
		return u
	}
	return nil
}

func isWeb(u *url.URL) bool { return (u.Scheme == "http" || u.Scheme == "https") && u.Host != "" }
