package html

import (
	"cmp"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"graphsync/internal/parse/prose"
)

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
		labelsAreTabs := hasWord(attribute(parent, "class"), "tabbed-labels")
		for n := range parent.ChildNodes() {
			if hasWord(attribute(n, "role"), "tab") || n.DataAtom == atom.Label && labelsAreTabs {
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
