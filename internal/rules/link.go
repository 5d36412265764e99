package rules

import (
	"cmp"
	"net/url"
	"path"
	"slices"
	"strings"
	"unicode"

	"graphsync/fact"
	"graphsync/internal/upstream"
)

// maxLinkBytes keeps what is no name, such as inlined data, out of the record
// of questions.
const maxLinkBytes = 16 << 10

// maxDeadLinkBytes is as much of a dead link as is kept to show.
const maxDeadLinkBytes = 500

// link is a link in a document.
type link struct {
	// written is what a list of dead links shows, and target what is looked up.
	written, target string
	// byName says that the target may lie anywhere in the source, as that of a wikilink may.
	byName bool
	// doubtful says that the text may be no link, so that it is not dead if it leads nowhere.
	doubtful bool
	// end is 0 where the parser keeps none.
	page, offset, end int
}

// linker turns one document's links into questions that anyone could ask.
type linker struct {
	id, source string
	// base is set for a web page, whose links are URLs and not paths.
	base *url.URL
	// names are those that the document gives itself.
	names   []string
	resolve func(string) string
	answers map[string]string
	dead    map[string]bool
}

func newLinker(id, uri string, resolve func(string) string) *linker {
	source, _ := fact.SplitID(id)
	return &linker{id: id, source: source, base: webURL(uri), resolve: resolve, answers: map[string]string{}, dead: map[string]bool{}}
}

// follow returns the document that a link leads to, or "". It notes a link that leads nowhere.
func (l *linker) follow(to link) string {
	var answer string
	switch {
	case webURL(to.target) != nil, l.base != nil && !to.byName:
		answer = l.web(to.target)
	case to.byName:
		answer = l.named(to.target)
	default:
		answer = l.local(to.target)
	}
	if answer == "" && !to.doubtful && !isAttachment(to.target) {
		l.dead[strings.ToValidUTF8(to.written[:min(len(to.written), maxDeadLinkBytes)], "")] = true
	}
	if answer == elsewhere {
		return ""
	}
	return answer
}

// web asks about the host first, so that a file's record holds no address of a site that is no source.
func (l *linker) web(reference string) string {
	reference, _, _ = strings.Cut(reference, "#")
	u, err := cmp.Or(l.base, &url.URL{}).Parse(reference)
	if err != nil || reference == "" || !isWeb(u) || l.base == nil && l.ask(askHost+hostOf(u)) == "" {
		return elsewhere
	}
	u.User = nil
	return l.ask(askURL + fact.DocumentID(l.source, u.String()))
}

func (l *linker) local(reference string) string {
	reference = withoutSuffix(reference)
	if reference == "" || strings.HasPrefix(reference, "//") || hasScheme(reference) {
		return elsewhere
	}
	var questions []string
	if decoded, err := url.PathUnescape(reference); err == nil && decoded != reference {
		questions = l.questions(upstream.EncodePath(decoded))
	}
	return firstDocument(append(questions, l.questions(reference)...), l.ask)
}

// withoutSuffix drops a link's anchor and query.
func withoutSuffix(reference string) string {
	if end := strings.IndexAny(reference, "#?"); end >= 0 {
		return reference[:end]
	}
	return reference
}

func hasScheme(reference string) bool {
	scheme, _, ok := strings.Cut(reference, ":")
	return ok && strings.Trim(strings.ToLower(scheme), "abcdefghijklmnopqrstuvwxyz0123456789+-.") == ""
}

// questions lists the places that a path may mean, the likeliest first.
func (l *linker) questions(name string) (all []string) {
	dir := path.Dir(l.id)
	onSite := func(address string) string { return askSite + dir + "//" + strings.TrimPrefix(address, "/") }
	if name[0] == '/' {
		return append(l.join(askPath, l.source, name), onSite(path.Clean(name)))
	}
	if all = l.join(askPath, dir, name); all == nil {
		all = []string{onSite(path.Join(strings.TrimPrefix(dir+"/", l.source+"/"), name))}
	}
	if namesFile(name) {
		// Obsidian and Docusaurus also look from their root, which may be any folder above.
		for up := path.Dir(dir); up != "." && name[0] != '.' && strings.Contains(name, "/"); up = path.Dir(up) {
			all = append(all, l.join(askPath, up, name)...)
		}
		return all
	}
	// Most generators publish a page as a folder, so its links start one level lower than its file.
	route, _ := routeOf(l.id)
	asFolder := l.join(askRoute, route, name)
	all = append(all, l.join(askRoute, folderRoute(dir), name)...)
	if last := path.Base(name); strings.HasSuffix(name, "/") && last != "." && last != ".." {
		all = append(asFolder, all...)
	} else {
		all = append(all, asFolder...)
	}
	for _, own := range l.names {
		if address, ok := strings.CutPrefix(own, nameAddress); ok && len(all) < maxQuestions {
			folder, _ := path.Split(address)
			all = append(all, onSite(path.Join("/", folder, name)))
		}
	}
	return all
}

// maxQuestions keeps a document with many addresses from having each tried for each link.
const maxQuestions = 8

// join returns the question about a path from a folder, or none if the path leaves the source.
func (l *linker) join(kind, dir, name string) []string {
	joined := path.Join(dir, name)
	if !strings.HasPrefix(joined+"/", l.source+"/") {
		return nil
	}
	if last := path.Base(name); kind == askPath && (strings.HasSuffix(name, "/") || last == "." || last == "..") {
		joined += "/"
	}
	return []string{kind + joined}
}

// named finds a document as a wikilink does: beside this one, or else anywhere in the source.
func (l *linker) named(name string) string {
	if name == "" {
		return elsewhere
	}
	if name[0] == '/' || name[0] == '.' {
		return firstDocument(l.questions(name), l.ask)
	}
	return firstDocument(append(l.join(askPath, path.Dir(l.id), name), askWiki+fact.DocumentID(l.source, name)), l.ask)
}

func (l *linker) ask(question string) string {
	if len(question) > maxLinkBytes {
		return elsewhere
	}
	answer, ok := l.answers[question]
	if !ok {
		answer = l.resolve(question)
		l.answers[question] = answer
	}
	return answer
}

// namesFile reports whether a path has the extension of a document, and so is no address that a generator makes.
func namesFile(name string) bool {
	format, ok := upstream.FormatOf(name)
	return ok && format != fact.HTML
}

// isAttachment tells by its name a file that is no document. Only documents are listed, so it may well be there.
func isAttachment(target string) bool {
	target = withoutSuffix(target)
	if _, ok := upstream.FormatOf(target); ok || strings.HasSuffix(target, "/") {
		return false
	}
	const longestExtension = 12
	ext := path.Ext(target)
	return len(ext) <= longestExtension && strings.ContainsFunc(ext, unicode.IsLetter) && !strings.ContainsAny(ext, " -") ||
		slices.Contains([]string{"LICENSE", "LICENCE", "COPYING", "NOTICE", "AUTHORS", "OWNERS", "CODEOWNERS", "Makefile", "Dockerfile"}, path.Base(target))
}
