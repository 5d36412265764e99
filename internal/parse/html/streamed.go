package html

import (
	"cmp"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// placeStreamed does what React's script would. React sends a late part of a page in a hidden
// element "S:0". It belongs at the template "P:0", or in place of the stand-in after the template "B:0".
func placeStreamed(document *html.Node) error {
	var parts []*html.Node
	var main *html.Node
	templates := map[string]*html.Node{}
	for n := range document.Descendants() {
		switch id := attribute(n, "id"); {
		case n.DataAtom == atom.Template:
			templates[id] = n
		case n.DataAtom == atom.Main && main == nil:
			main = n
		case strings.Contains(id, "S:") && (hasAttribute(n, "hidden") || hasAttribute(n.Parent, "hidden")):
			parts = append(parts, n)
		}
	}
	for _, part := range parts {
		prefix, number, _ := strings.Cut(attribute(part, "id"), "S:")
		boundary, slot := prefix+"B:"+number, prefix+"P:"+number
		parent, before := main, cmp.Or(templates[boundary], templates[slot])
		if before != nil {
			parent = before.Parent
		}
		if part.Parent == nil || !canHold(parent, part) {
			removeAttribute(part, "hidden")
			continue
		}
		// The part moves whole, as an element that means nothing.
		part.Parent.RemoveChild(part)
		part.DataAtom, part.Data, part.Attr = 0, "streamed", nil
		parent.InsertBefore(part, before)
		if templates[boundary] != nil {
			removeStandIn(before)
			delete(templates, boundary)
		}
	}
	if len(parts) > 0 && isDeeper(document, 2*maxDepth) {
		return errTooDeep
	}
	return nil
}

// canHold refuses a place that is within the part itself, or is no longer in the document.
func canHold(parent, part *html.Node) bool {
	for n, depth := parent, 0; n != nil && n != part && depth <= maxDepth; n, depth = n.Parent, depth+1 {
		if n.Type == html.DocumentNode {
			return true
		}
	}
	return false
}

func isDeeper(parent *html.Node, levels int) bool {
	for n := range parent.ChildNodes() {
		if levels == 0 || isDeeper(n, levels-1) {
			return true
		}
	}
	return false
}

// removeStandIn removes what follows the template, up to the comment that ends its boundary.
func removeStandIn(template *html.Node) {
	open := 0
	for n := template.NextSibling; n != nil; n = template.NextSibling {
		if n.Type == html.CommentNode && n.Data == "/$" {
			if open--; open < 0 {
				return
			}
		} else if n.Type == html.CommentNode && strings.HasPrefix(n.Data, "$") {
			open++
		}
		n.Parent.RemoveChild(n)
	}
}
