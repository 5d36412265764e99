package pandoc

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"strings"
)

type odtStyle struct {
	parent string
	// properties holds only those that lookOf and label read.
	properties map[string]string
}

// readStyles stops at the body, or at a fault, which the walk of the body then reports.
func (o *odt) readStyles(data []byte) {
	var properties map[string]string
	list := &listStyle{}
	for tokens := xml.NewDecoder(bytes.NewReader(data)); ; {
		token, err := tokens.RawToken()
		e, _ := token.(xml.StartElement)
		switch name := e.Name.Local; {
		case err != nil || name == "body":
			return
		case name == "style":
			properties = map[string]string{}
			o.styles[attribute(e, "name")] = odtStyle{attribute(e, "parent-style-name"), properties}
			for _, a := range e.Attr {
				if a.Name.Local == "list-style-name" {
					properties[a.Name.Local] = cmp.Or(a.Value, "none") // an empty name turns numbering off
				}
			}
		case name == "list-style":
			list = &listStyle{}
			o.listStyles[attribute(e, "name")] = list
		case name == "outline-style":
			list = &listStyle{}
			o.listStyles[outline], o.listStyles[cmp.Or(attribute(e, "name"), outline)] = list, list
		case name == "list-level-style-number", name == "outline-level-style":
			list.readLevel(e)
		case name == "text-properties" && properties != nil:
			for _, property := range []string{"display", "text-line-through-style", "font-weight", "text-position", "font-name"} {
				properties[property] = attribute(e, property)
			}
		}
		if end, ok := token.(xml.EndElement); ok && end.Name.Local == "style" {
			properties = nil
		}
	}
}

// property returns what an element's style, or the nearest of its parents, sets a property to.
func (o *odt) property(e xml.StartElement, name string) string {
	const longestChain = 16
	style := o.styles[attribute(e, "style-name")]
	for i := 0; i < longestChain && style.parent != "" && style.properties[name] == ""; i++ {
		style = o.styles[style.parent]
	}
	return style.properties[name]
}

// lookOf returns the look of an element's text, given that of the text around it.
func (o *odt) lookOf(e xml.StartElement, l look) look {
	property := func(name string) string { return o.property(e, name) }
	if property("display") == "none" || e.Name.Local == "section" && attribute(e, "display") == "none" || attribute(e, "is-hidden") == "true" {
		l.hidden = true
	}
	if value := property("text-line-through-style"); value != "" {
		l.struck = value != "none"
	}
	if value := property("font-weight"); value != "" {
		l.bold = value == "bold"
	}
	if value := property("font-name"); value != "" {
		l.font = strings.ToLower(value)
	}
	switch position, _, _ := strings.Cut(property("text-position"), " "); {
	case position == "":
	case position == "0%":
		l.shift = 0
	case position == "sub" || position[0] == '-':
		l.shift = -1
	default:
		l.shift = 1
	}
	return l
}
