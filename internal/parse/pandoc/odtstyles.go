package pandoc

import (
	"bytes"
	"encoding/xml"
	"strings"
)

type odtStyle struct {
	parent string
	// properties holds only the text properties that lookOf reads.
	properties map[string]string
}

// readStyles stops at the body, or at a fault, which the walk of the body then reports.
func (o *odt) readStyles(data []byte) {
	var properties map[string]string
	for tokens := xml.NewDecoder(bytes.NewReader(data)); ; {
		token, err := tokens.RawToken()
		e, _ := token.(xml.StartElement)
		switch name := e.Name.Local; {
		case err != nil || name == "body":
			return
		case name == "style":
			properties = map[string]string{}
			o.styles[attribute(e, "name")] = odtStyle{attribute(e, "parent-style-name"), properties}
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

// lookOf returns the look of an element's text, given that of the text around it.
func (o *odt) lookOf(e xml.StartElement, l look) look {
	const longestChain = 16
	property := func(name string) string {
		style := o.styles[attribute(e, "style-name")]
		for i := 0; i < longestChain && style.parent != "" && style.properties[name] == ""; i++ {
			style = o.styles[style.parent]
		}
		return style.properties[name]
	}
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
