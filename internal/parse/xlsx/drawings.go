package xlsx

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"strings"

	"graphsync/internal/parse/office"
	"graphsync/internal/parse/prose"
)

// drawing is any element of a drawing part.
type drawing struct {
	XMLName  xml.Name
	Relation string    `xml:"id,attr"`
	Hidden   string    `xml:"hidden,attr"`
	Strike   string    `xml:"strike,attr"`
	Baseline string    `xml:"baseline,attr"`
	Text     string    `xml:",chardata"`
	Children []drawing `xml:",any"`
}

// writeDrawings writes the charts, text boxes and tick boxes that lie over a sheet, and counts its pictures.
func (r *reader) writeDrawings(out *prose.Writer, related relations) error {
	for _, relation := range related {
		var err error
		switch relation.Type {
		case "drawing":
			root, rootErr := decode[drawing](r.archive, relation.Target)
			targets, targetsErr := r.archive.relations(relation.Target)
			if err = cmp.Or(rootErr, targetsErr); err == nil {
				err = r.writeDrawing(out, root, targets.byID())
			}
		case "vmlDrawing":
			err = r.writeBoxes(out, relation.Target)
		case "oleObject", "package", "control":
			r.omitted.Add("unread embedded objects", 1)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *reader) writeDrawing(out *prose.Writer, d drawing, targets map[string]string) error {
	if d.isControl() || r.leavesOut("hidden shapes", d.isHidden()) {
		return nil
	}
	switch d.XMLName.Local {
	case "Fallback": // repeats, for older programs, what stands beside it
		return nil
	case "pic":
		r.omitted.Add("unread pictures", 1)
	case "relIds":
		r.omitted.Add("unread diagrams", 1)
	case "chart":
		data, err := r.archive.bytes(targets[d.Relation], 2*maxPieceBytes)
		if err != nil {
			return err
		}
		return office.Chart(r.archive.ctx, out, data)
	case "p":
		out.Paragraph(prose.Line(r.marked(d.runs(), font{})))
		return nil
	}
	for _, child := range d.Children {
		if err := r.writeDrawing(out, child, targets); err != nil {
			return err
		}
	}
	return nil
}

// properties returns the element that names a shape and says whether it is hidden.
func (d drawing) properties() drawing {
	if len(d.Children) > 0 && strings.HasPrefix(d.Children[0].XMLName.Local, "nv") && len(d.Children[0].Children) > 0 {
		return d.Children[0].Children[0]
	}
	return drawing{}
}

func (d drawing) isHidden() bool {
	return d.properties().Hidden == "1" || d.properties().Hidden == "true"
}

// isControl reports whether a shape is the copy of a control that the VML drawing has too.
func (d drawing) isControl() bool {
	for _, list := range d.properties().Children {
		for _, ext := range list.Children {
			if len(ext.Children) > 0 && ext.Children[0].XMLName.Local == "compatExt" {
				return true
			}
		}
	}
	return false
}

func (d drawing) runs() (runs []run) {
	for _, element := range d.Children {
		piece := run{Text: " ", font: &font{}} // a line break has no text
		for _, child := range element.Children {
			if child.XMLName.Local == "t" {
				piece.Text = child.Text
			}
			piece.font.struck = piece.font.struck || child.Strike == "sngStrike" || child.Strike == "dblStrike"
			if strings.HasPrefix(child.Baseline, "-") {
				piece.font.position = "subscript"
			} else if strings.Trim(child.Baseline, "0%") != "" {
				piece.font.position = "superscript"
			}
		}
		runs = append(runs, piece)
	}
	return runs
}

// writeBoxes writes each tick box and option button with its label.
func (r *reader) writeBoxes(out *prose.Writer, part string) error {
	data, err := r.archive.bytes(part, 2*maxPieceBytes)
	if err != nil || !bytes.Contains(data, []byte(`"Checkbox"`)) && !bytes.Contains(data, []byte(`"Radio"`)) {
		return err
	}
	var vml struct {
		Shapes []struct {
			Style   string  `xml:"style,attr"`
			Label   drawing `xml:"textbox"`
			Control struct {
				Kind    string `xml:"ObjectType,attr"`
				Checked string
			} `xml:"ClientData"`
		} `xml:"shape"`
	}
	// Excel leaves <br> open in VML.
	if err := xml.Unmarshal(bytes.ReplaceAll(data, []byte("<br>"), []byte(" ")), &vml); err != nil {
		return damaged(part, err)
	}
	for _, shape := range vml.Shapes {
		isBox := shape.Control.Kind == "Checkbox" || shape.Control.Kind == "Radio"
		if !isBox || r.leavesOut("hidden shapes", strings.Contains(shape.Style, "visibility:hidden")) {
			continue
		}
		if label := prose.Line(shape.Label.allText()); label != "" {
			out.Paragraph(prose.Box(strings.TrimSpace(shape.Control.Checked) == "1") + " " + label)
		} else {
			r.omitted.Add("unread tick boxes", 1) // only its place on the sheet says what it means
		}
	}
	return nil
}

func (d drawing) allText() string {
	texts := []string{d.Text}
	for _, child := range d.Children {
		texts = append(texts, child.allText())
	}
	return strings.Join(texts, "")
}
