package html

import (
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// invisible reports whether an element holds nothing that a person reads.
func invisible(n *html.Node) bool {
	return isFurniture(n) || isHidden(n) || attribute(n, "aria-hidden") == "true" && !isBlock(n) && !isTabPanel(n)
}

// isFurniture reports whether an element is code, a control, or a stand-in for something that is not text.
func isFurniture(n *html.Node) bool {
	switch n.DataAtom {
	case atom.Head, atom.Style, atom.Noscript, atom.Canvas, atom.Iframe, atom.Noframes, atom.Noembed, atom.Audio, atom.Video,
		atom.Datalist, atom.Dialog, atom.Rp, atom.Rt, atom.Annotation, atom.AnnotationXml:
		return true
	case atom.Title:
		return n.Namespace == ""
	case atom.Script:
		return !isTeXScript(n)
	case atom.Template:
		return !hasAttribute(n, "shadowrootmode")
	case atom.Button:
		// The question of an accordion is a button.
		return !hasAttribute(n, "aria-expanded") && drawnBox(n) == ""
	}
	return hasWord(attribute(n, "class"), "headerlink", "hash-link", "mw-editsection", "linenos", "mathjax_preview", "tabbed-labels", "msocomanchor")
}

// isHidden reports whether the author hid an element. What one click or a search reveals is not hidden.
func isHidden(n *html.Node) bool {
	// The whole page is hidden only until a script has run.
	if len(n.Attr) == 0 || n.DataAtom == atom.Html || n.DataAtom == atom.Body || isTabPanel(n) || hasWord(attribute(n, "role"), "region") {
		return false
	}
	state, hidden := lookupAttribute(n, "hidden")
	return hidden && !hasWord(state, "until-found") || style(n, "display") == "none" || hasWord(style(n, "visibility"), "hidden", "collapse")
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
