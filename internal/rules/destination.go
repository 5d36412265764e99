package rules

import (
	"bytes"
	"regexp"
	"strings"
	"sync"

	"golang.org/x/net/html"
)

// linkTemplate matches the ways in which Hugo and Jekyll write a link. Its groups are the argument of ref or
// relref, that of post_url, that of link, a path given to relative_url, and a path after the site's base.
var linkTemplate = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:\{\{-? *site\.(?:base)?url *-?\}\}/?)*(?:` +
		`\{\{[<%] *(?:rel)?ref +(?:path=)?(?:"([^"]*)"|([^\s"{}>%]+))[^{}]*\}\}` +
		`|\{%-? *post_url +([^\s{}%]+) *-?%\}` +
		`|\{%-? *link +([^{}%]+?) *-?%\}` +
		`|\{\{-? *["']([^"']*)["'] *\| *(?:relative_url|absolute_url|prepend: *site\.baseurl) *-?\}\}` +
		`|\{\{-? *site\.(?:base)?url *-?\}\}([^\s()<>"'{}]+))`)
})

// toDestination returns the link to a destination. It has no target if it is a template that only its site can fill in.
func toDestination(written string) link {
	l := link{written: written, target: written}
	if !strings.Contains(written, "{{") && !strings.Contains(written, "{%") {
		return l
	}
	l.target = ""
	if m := linkTemplate().FindStringSubmatch(written); m != nil {
		if l.target, l.byName = withoutSuffix(m[1]+m[2]+m[3]), true; l.target == "" && m[4]+m[5]+m[6] != "" {
			l.target, l.byName = "/"+strings.TrimPrefix(m[4]+m[5]+m[6], "/"), false
		}
	}
	return l
}

// htmlLinks returns the links of <a href>, and of Docusaurus's <Link to>, with their offsets in the markup.
func htmlLinks(markup []byte) (links []link) {
	if !bytes.Contains(markup, []byte("=")) {
		return nil
	}
	tokens := html.NewTokenizer(bytes.NewReader(markup))
	for at := 0; tokens.Next() != html.ErrorToken; {
		start := at
		at += len(tokens.Raw())
		token := tokens.Token()
		for _, a := range token.Attr {
			if token.Data == "a" && a.Key == "href" || token.Data == "link" && a.Key == "to" {
				l := toDestination(strings.TrimSpace(a.Val))
				// In MDX, braces hold an expression.
				l.offset, l.end, l.doubtful = start, at, strings.HasPrefix(l.target, "{")
				links = append(links, l)
			}
		}
	}
	return links
}
