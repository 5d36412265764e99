package html

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"graphsync/internal/parse/prose"
)

// mention matches a reference to items by their numbers, such as "steps 2 and 3" or "clause 1.2".
var mention = sync.OnceValue(func() *regexp.Regexp {
	const words = `step|item|point|clause|paragraph|section|article|rule|condition|option|note|question|schritt|punkt|absatz|ziffer|étape|paso|punto`
	return regexp.MustCompile(`(?i)(?:(?:^|\PL)(?:` + words + `)s?|§)[\s\x{a0}]*[(#]?(\d+(?:(?:\.|, ?|[-–]| and | or | to )\d+)*)`)
})

// references holds what a page's text points to: the numbers that it mentions, and each "#id" that it links to.
type references map[string]bool

func (refs references) collect(parent *html.Node) {
	for n := range parent.ChildNodes() {
		switch {
		case n.Type == html.TextNode && strings.ContainsAny(n.Data, "0123456789"):
			for _, match := range mention().FindAllStringSubmatch(n.Data, -1) {
				for number := range strings.FieldsFuncSeq(match[1], func(r rune) bool { return r < '0' || r > '9' }) {
					refs[number] = true
				}
			}
		case n.Type == html.ElementNode && headingLevel(n) == 0 && n.DataAtom != atom.Nav && !invisible(n): // "Step 1" as a heading refers to nothing
			if href := attribute(n, "href"); strings.HasPrefix(href, "#") {
				refs[href] = true
			}
			refs.collect(n)
		}
	}
}

// number notes the label of each item of an ordered list, if the author set the numbers or the text refers to one.
// Any other list goes without, so that an inserted item does not change all the passages after it.
func (r *renderer) number(list *html.Node) {
	var items []*html.Node
	for n := range list.ChildNodes() {
		if n.DataAtom == atom.Li && !invisible(n) {
			items = append(items, n)
		}
	}
	next, step := 1, 1
	if hasAttribute(list, "reversed") {
		next, step = len(items), -1
	}
	if start, err := strconv.Atoi(attribute(list, "start")); err == nil {
		next = start
	}
	kind, refs := numbering(list), r.references()
	wanted := kind != "1"
	labels := make([]string, len(items))
	for i, item := range items {
		if value, err := strconv.Atoi(attribute(item, "value")); err == nil {
			next = value
		}
		id := attribute(item, "id")
		wanted = wanted || next != i+1 || refs[strconv.Itoa(next)] || id != "" && refs["#"+id]
		labels[i] = prose.Numeral(next, kind) + "."
		next += step
	}
	for i, item := range items {
		if wanted && kind != "none" {
			r.labels[item] = labels[i]
		}
	}
}

// numbering returns a list's type as HTML writes it, or "none". Docutils names it in a class.
func numbering(list *html.Node) string {
	for word := range strings.FieldsSeq(style(list, "list-style-type", "list-style") + " " + attribute(list, "class")) {
		switch strings.ReplaceAll(word, "-", "") {
		case "loweralpha", "lowerlatin":
			return "a"
		case "upperalpha", "upperlatin":
			return "A"
		case "lowerroman":
			return "i"
		case "upperroman":
			return "I"
		case "none":
			return "none"
		}
	}
	return cmp.Or(attribute(list, "type"), "1")
}
