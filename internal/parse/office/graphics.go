package office

import (
	"slices"
	"strings"

	"graphsync/internal/parse/prose"
)

// graphic writes or counts what Word and PowerPoint both can place among their
// text. It reports false for any other element.
func (a *archive) graphic(out *prose.Writer, from *part, n *node) (bool, error) {
	defer a.releaseTo(a.held)
	switch n.name {
	case "relIds":
		diagram, err := a.read(from.targets[n.attribute("r:dm")])
		if err == nil {
			out.Paragraph(a.shapeText(diagram, diagram.root))
		}
		return true, err
	case "chart":
		var points pointCount
		chart, err := a.readWith(from.targets[n.attribute("r:id")], points.takeExcess)
		if err == nil && !a.writeChart(out, chart.root, points) {
			a.omitted.Add("unread charts", 1)
		}
		return true, err
	}
	kind := unreadKind(n)
	if kind != "" {
		a.omitted.Add(kind, 1)
	}
	return kind != "", nil
}

func unreadKind(n *node) string {
	switch n.name {
	case "pic", "imagedata":
		if media := n.child("nvPicPr", "nvPr"); media.child("videoFile") != nil || media.child("audioFile") != nil {
			return "unread recordings"
		}
		return "unread pictures"
	case "object", "oleObj", "control":
		return "unread embedded objects"
	case "contentPart", "model3d":
		return "unread drawings"
	}
	return ""
}

// hides reports whether an element is a shape that is hidden and so stays out, and counts it if so.
func (a *archive) hides(n *node) bool {
	hidden := !a.hidden && slices.ContainsFunc(n.children, func(c *node) bool {
		if strings.HasPrefix(c.name, "nv") {
			c = c.child("cNvPr")
		}
		return c != nil && (c.name == "cNvPr" || c.name == "docPr") && c.flag("hidden")
	})
	if hidden {
		a.omitted.Add("hidden shapes", 1)
	}
	return hidden
}
