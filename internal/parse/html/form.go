package html

import (
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"graphsync/internal/parse/prose"
)

// answer returns what a form control holds: a tick, a value or the chosen options.
func answer(n *html.Node) string {
	if isSwitch(n) || isSearchBox(n) {
		return ""
	}
	switch kind := attribute(n, "type"); {
	case n.DataAtom == atom.Textarea:
		return textOf(n)
	case n.DataAtom == atom.Select:
		return chosen(n)
	case hasWord(kind, "checkbox", "radio"):
		return prose.Box(hasAttribute(n, "checked"))
	case hasWord(kind, "hidden", "password", "submit", "reset", "button", "image", "file", "color"),
		hasWord(attribute(n, "autocomplete"), "current-password", "new-password", "one-time-code"):
		return ""
	}
	return attribute(n, "value")
}

// chosen leaves out the first option, which a browser shows although nobody chose it, and a prompt with no value.
func chosen(list *html.Node) string {
	var options []string
	for _, option := range outermost(list, func(n *html.Node) bool { return n.DataAtom == atom.Option }) {
		if value, given := lookupAttribute(option, "value"); hasAttribute(option, "selected") && (!given || value != "") {
			options = append(options, prose.Line(textOf(option)))
		}
	}
	return strings.Join(options, ", ")
}

func isSearchBox(n *html.Node) bool {
	return hasWord(attribute(n, "type"), "search") || hasWord(attribute(n, "role"), "searchbox") ||
		hasWord(attribute(n, "name"), "q", "s", "query", "search")
}

// isSwitch finds the unseen boxes with which themes open a menu or a tab without a script.
func isSwitch(n *html.Node) bool {
	name := attribute(n, "name")
	return hasWord(attribute(n, "role"), "button", "tab") || strings.Contains(attribute(n, "class"), "toggle") ||
		strings.HasPrefix(name, "__tabbed") || strings.Contains(name, "tab-set")
}

// drawnBox returns the tick box that an element other than <input> stands for, as ARIA, Notion and Confluence mark it.
func drawnBox(n *html.Node) string {
	switch class := attribute(n, "class"); {
	case n.DataAtom != atom.Input && hasWord(attribute(n, "role"), "checkbox", "radio"):
		return prose.Box(attribute(n, "aria-checked") == "true")
	case hasWord(class, "checkbox-on", "checkbox-off"):
		return prose.Box(hasWord(class, "checkbox-on"))
	case hasAttribute(n, "data-inline-task-id"):
		return prose.Box(hasWord(class, "checked"))
	}
	return ""
}
