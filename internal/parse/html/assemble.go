package html

import (
	"cmp"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"graphsync/internal/parse/prose"
)

// placeStreamed does what React's script would. React sends a late part of a page in a hidden
// element "S:0". It belongs at the template "P:0", or in place of the stand-in after the template "B:0".
func placeStreamed(document *html.Node) {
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
		if !canHold(parent, part) {
			removeAttribute(part, "hidden")
			continue
		}
		if templates[boundary] != nil {
			removeStandIn(before)
		}
		delete(templates, boundary)
		for child := part.FirstChild; child != nil; child = part.FirstChild {
			part.RemoveChild(child)
			parent.InsertBefore(child, before)
		}
	}
}

// canHold refuses a move that would put a part within itself, or let the tree grow deeper without bound.
func canHold(parent, part *html.Node) bool {
	depth := 0
	for n := parent; n != nil; n = n.Parent {
		if depth++; n == part || depth > maxDepth {
			return false
		}
		if n.Type == html.DocumentNode {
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

func isTabPanel(n *html.Node) bool {
	return hasWord(attribute(n, "role"), "tabpanel") || hasWord(attribute(n, "class"), "tab-pane", "tab-panel", "tabcontent", "tabbed-block")
}

// nameTabPanels starts each panel with the name on its tab. All panels are read, and
// the steps for Linux must not pass for those for Windows.
func nameTabPanels(document *html.Node) {
	byID := map[string]string{} // by the id of the tab, and by that of its panel
	var latest []string         // the names of the last row of tabs
	names := map[*html.Node]string{}
	var walk func(*html.Node)
	walk = func(parent *html.Node) {
		var row []string
		var panels []*html.Node
		for n := range parent.ChildNodes() {
			if hasWord(attribute(n, "role"), "tab") || n.DataAtom == atom.Label && hasWord(attribute(parent, "class"), "tabbed-labels") {
				name := prose.Line(textOf(n))
				if len(name) > 200 {
					name = ""
				}
				row, byID[attribute(n, "id")], byID[attribute(n, "aria-controls")] = append(row, name), name, name
			} else if isTabPanel(n) {
				panels = append(panels, n)
			}
		}
		delete(byID, "")
		if row != nil {
			latest = row
		}
		for i, panel := range panels {
			if names[panel] = cmp.Or(byID[attribute(panel, "aria-labelledby")], byID[attribute(panel, "id")]); len(panels) == len(latest) {
				names[panel] = cmp.Or(names[panel], latest[i])
			}
		}
		for n := range parent.ChildNodes() {
			if !hasWord(attribute(n, "role"), "tab") {
				walk(n)
			}
		}
	}
	walk(document)
	for panel, name := range names {
		p := &html.Node{Type: html.ElementNode, DataAtom: atom.P, Data: "p"}
		p.AppendChild(&html.Node{Type: html.TextNode, Data: name})
		panel.InsertBefore(p, panel.FirstChild)
	}
}

// reveal shows what the author hid.
func reveal(document *html.Node) {
	for n := range document.Descendants() {
		if isHidden(n) {
			removeAttribute(n, "hidden")
			removeAttribute(n, "aria-hidden")
			setAttribute(n, "style", attribute(n, "style")+";display:revert;visibility:revert")
		}
	}
}

func removeAttribute(n *html.Node, name string) {
	n.Attr = slices.DeleteFunc(n.Attr, func(a html.Attribute) bool { return a.Key == name })
}

func setAttribute(n *html.Node, name, value string) {
	removeAttribute(n, name)
	n.Attr = append(n.Attr, html.Attribute{Key: name, Val: value})
}
