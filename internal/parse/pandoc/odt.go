package pandoc

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"html"
	"io"
	"strconv"
	"strings"

	"graphsync/fact"
	"graphsync/internal/parse/prose"
)

// odtHead declares the only styles that a rewritten document uses.
const odtHead = `<office:document-content xmlns:office="urn:oasis:names:tc:opendocument:xmlns:office:1.0"
 xmlns:style="urn:oasis:names:tc:opendocument:xmlns:style:1.0" xmlns:text="urn:oasis:names:tc:opendocument:xmlns:text:1.0"
 xmlns:table="urn:oasis:names:tc:opendocument:xmlns:table:1.0" xmlns:xlink="http://www.w3.org/1999/xlink"
 xmlns:fo="urn:oasis:names:tc:opendocument:xmlns:xsl-fo-compatible:1.0"><office:automatic-styles>
<style:style style:name="struck" style:family="text"><style:text-properties style:text-line-through-style="solid"/></style:style>
<style:style style:name="raised" style:family="text"><style:text-properties style:text-position="super 58%"/></style:style>
<style:style style:name="lowered" style:family="text"><style:text-properties style:text-position="sub 58%"/></style:style>
<style:style style:name="bold" style:family="text"><style:text-properties fo:font-weight="bold"/></style:style>
</office:automatic-styles><office:body><office:text>`

// odt rewrites an ODT's body as plain paragraphs, lists and tables. Pandoc would drop sections,
// fields, text boxes, header rows and comments, shift cells after a merged one, and show hidden text.
type odt struct {
	tokens  *xml.Decoder
	styles  map[string]odtStyle
	out     strings.Builder
	hidden  bool
	omitted fact.Drops

	listStyles map[string]*listStyle
	// lists has the counts of the lists that others can continue, by id.
	lists map[string]counts
	// words is the text with no markup, in which references to numbers are looked for.
	words strings.Builder
}

// place is where the walk stands.
type place struct {
	look
	depth             int
	body, inParagraph bool
	// plain collects the text of a comment, with no markup.
	plain *strings.Builder
	item  *listItem
}

func rewriteODT(data []byte, hidden bool) (rewritten, error) {
	parts, err := unpack(data, func(name string) bool { return name == "content.xml" || name == "styles.xml" || name == "meta.xml" })
	if err != nil {
		return rewritten{}, err
	}
	named := map[string][]byte{}
	for _, p := range parts {
		named[p.name] = p.data
	}
	o := odt{styles: map[string]odtStyle{}, listStyles: map[string]*listStyle{}, hidden: hidden}
	o.readStyles(named["styles.xml"])
	o.readStyles(named["content.xml"])
	// Whether a list needs its numbers is known only at the end, so a document with such a list is walked twice.
	if err = o.walk(named["content.xml"]); errors.Is(err, io.EOF) && o.showCitable() {
		err = o.walk(named["content.xml"])
	}
	if errors.Is(err, errTooDeep) || errors.Is(err, prose.ErrTooLong) {
		return rewritten{}, err
	} else if !errors.Is(err, io.EOF) || o.out.Len() == 0 {
		return rewritten{}, errDamaged
	}
	data, err = pack([]part{
		{"content.xml", []byte(o.out.String() + "</office:text></office:body></office:document-content>")},
		{"styles.xml", []byte(`<office:document-styles xmlns:office="urn:oasis:names:tc:opendocument:xmlns:office:1.0"><office:styles/></office:document-styles>`)},
	})
	return rewritten{data, titleIn(named["meta.xml"]), o.omitted}, err
}

func (o *odt) walk(content []byte) error {
	*o = odt{
		tokens: xml.NewDecoder(bytes.NewReader(content)), styles: o.styles, hidden: o.hidden,
		listStyles: o.listStyles, lists: map[string]counts{outline: {}},
	}
	return o.children(place{})
}

// children rewrites all up to the end of the current element.
func (o *odt) children(at place) error {
	if at.depth++; at.depth > maxDepth {
		return errTooDeep
	}
	for {
		token, err := o.tokens.Token()
		switch token := token.(type) {
		case xml.EndElement:
			return nil
		case xml.CharData:
			o.text(string(token), at)
		case xml.StartElement:
			err = o.element(token, at)
		}
		if o.out.Len() > maxOutputBytes {
			return prose.ErrTooLong
		} else if err != nil {
			return err
		}
	}
}

func (o *odt) element(e xml.StartElement, at place) error {
	name := e.Name.Local
	if name == "text" && at.depth == 3 {
		at.body = true
		o.out.WriteString(odtHead)
	}
	at.look = o.lookOf(e, at.look)
	switch {
	case !at.body:
	case name == "tracked-changes", name == "note-citation", name == "number", name == "table-of-content", name == "ruby-text", name == "script",
		name == "title" && !at.inParagraph, strings.HasSuffix(name, "-source"):
		return o.tokens.Skip()
	case name == "image", name == "object", name == "object-ole", name == "control":
		o.omitted.Add(cmp.Or(map[string]string{"image": "unread pictures", "control": "unread form fields"}[name], "unread embedded objects"), 1)
		return o.tokens.Skip()
	case name == "annotation":
		return o.comment(at)
	case name == "s", name == "tab", name == "line-break":
		o.text(" ", at)
	case name == "note-body":
		o.text(" [Footnote:", place{inParagraph: true, plain: at.plain, look: look{hidden: at.hidden}})
		defer o.text("]", place{inParagraph: true, plain: at.plain, look: look{hidden: at.hidden}})
		at.look = look{hidden: at.hidden}
	case name == "a" && at.plain == nil && at.inParagraph:
		return o.enclose("text:a", ` xlink:href="`+html.EscapeString(attribute(e, "href"))+`"`, at)
	case at.inParagraph:
		if name == "p" || name == "h" || name == "desc" { // those of a text box or a note
			o.text(" ", at)
		}
	case name == "p", name == "h":
		at.inParagraph = true
		o.words.WriteString("\n")
		fmt.Fprintf(&o.out, `<text:%s text:outline-level="%d">`, name, number(e, "outline-level", 6))
		defer o.out.WriteString("</text:" + name + ">")
		if label := o.label(e, at.item); label != "" && (!at.hidden || o.hidden) {
			o.text(label+" ", place{inParagraph: true})
		}
	case name == "list":
		if at.item = o.openList(e, at.item); !at.item.isLabelled() {
			return o.enclose("text:list", "", at)
		}
	case (name == "list-item" || name == "list-header") && at.item != nil:
		at.item = &listItem{style: at.item.style, counts: at.item.counts, depth: at.item.depth, start: attribute(e, "start-value"), due: name == "list-item"}
		if !at.item.isLabelled() {
			return o.enclose("text:list-item", "", at)
		}
	case name == "table", name == "table-row":
		return o.enclose("table:"+name, "", at)
	case name == "table-cell", name == "covered-table-cell":
		start := o.out.Len()
		err := o.enclose("table:table-cell", "", at)
		for cell, i := o.out.String()[start:], 1; i < number(e, "number-columns-repeated", 1000) && o.out.Len() <= maxOutputBytes; i++ {
			o.out.WriteString(cell)
		}
		return err
	case name == "table-header-rows":
		at.bold = true // the HTML reader takes bold rows for a header
	}
	return o.children(at)
}

func (o *odt) enclose(name, attributes string, at place) error {
	o.out.WriteString("<" + name + attributes + ">")
	defer o.out.WriteString("</" + name + ">")
	return o.children(at)
}

func (o *odt) comment(at place) error {
	var reviewer, remark strings.Builder
	for {
		token, err := o.tokens.Token()
		switch token := token.(type) {
		case xml.EndElement:
			o.text(" "+prose.Comment(reviewer.String(), remark.String()), place{inParagraph: at.inParagraph, plain: at.plain, look: look{hidden: at.hidden}})
			return nil
		case xml.StartElement:
			into := map[string]*strings.Builder{"creator": &reviewer, "p": &remark, "list": &remark}[token.Name.Local]
			remark.WriteString(" ")
			err = o.children(place{depth: at.depth, body: true, inParagraph: true, plain: cmp.Or(into, &strings.Builder{})})
		}
		if err != nil {
			return err
		}
	}
}

func (o *odt) text(text string, at place) {
	switch {
	case !at.inParagraph:
	case at.hidden && !o.hidden:
		if strings.TrimSpace(text) != "" {
			o.omitted.Add("hidden pieces of text", 1)
		}
	case at.plain != nil:
		at.plain.WriteString(text)
	default:
		o.words.WriteString(text)
		text = html.EscapeString(at.characters(text, &o.omitted))
		for i, on := range []bool{at.shift > 0, at.shift < 0, at.bold, at.struck} {
			if on {
				text = `<text:span text:style-name="` + []string{"raised", "lowered", "bold", "struck"}[i] + `">` + text + "</text:span>"
			}
		}
		o.out.WriteString(text)
	}
}

func attribute(e xml.StartElement, name string) string {
	for _, a := range e.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

// number reads an attribute that counts from 1 up to a limit.
func number(e xml.StartElement, name string, limit int) int {
	n, _ := strconv.Atoi(attribute(e, name))
	return min(max(n, 1), limit)
}
