package graph

import (
	"regexp"
	"slices"
	"strings"

	"graphsync/fact"
	"graphsync/internal/frontmatter"
)

// fieldsProperty holds, on a document, each Field that a search can filter by.
const fieldsProperty = "_fields"

// These bound what one document adds to the graph, and how far its front matter is looked for.
const maxFields, maxFieldBytes, maxFrontPassages = 500, 1000, 20

// Field returns a field and its value in the form in which they are compared.
func Field(name, value string) string { return fact.Loose(name) + "=" + fact.Loose(value) }

// fieldsOf returns a document's title and format, and what its front matter or a mail's header says.
func fieldsOf(p fact.Pointer, passages []fact.Passage) []string {
	if !p.Live() {
		return nil
	}
	fields := []string{Field("title", Title(p)), Field("format", string(p.Format))}
	switch {
	case p.Positions == "" || len(passages) == 0: // the first release did not keep the order of the passages
	case p.Format == fact.Markdown:
		fields = appendFields(fields, "", frontmatter.Value{Fields: frontmatter.Parse(frontMatter(passages)).Fields})
	case p.Format == fact.Mail:
		fields = appendHeaders(fields, passages[:min(len(passages), maxFrontPassages)])
	}
	fields = slices.DeleteFunc(fields, func(field string) bool { return len(field) > maxFieldBytes })
	return slices.Compact(slices.Sorted(slices.Values(fields[:min(len(fields), maxFields)])))
}

func storedFields(d Document, stored []Passage) []string {
	var first []fact.Passage
	for _, p := range InOrder(d, stored)[:min(len(stored), maxFrontPassages)] {
		first = append(first, p.Passage)
	}
	return fieldsOf(d.Pointer, first)
}

// frontMatter joins the first passages until they hold all of it. A long one is cut at lines.
func frontMatter(passages []fact.Passage) string {
	text := passages[0].Text
	for _, next := range passages[1:min(len(passages), maxFrontPassages)] {
		if frontmatter.End(text) > 0 || !strings.HasPrefix(text, "---") && !strings.HasPrefix(text, "+++") {
			break
		}
		text += "\n" + next.Text
	}
	return text
}

// appendFields gives each item of a list its own field, and joins nested names with dots.
func appendFields(fields []string, name string, v frontmatter.Value) []string {
	if v.Text != "" {
		fields = appendValue(fields, name, v.Text)
	}
	for _, item := range v.Items {
		fields = appendFields(fields, name, item)
	}
	for _, f := range v.Fields {
		fields = appendFields(fields, strings.TrimPrefix(name+"."+f.Name, "."), f.Value)
	}
	return fields
}

// appendValue also adds the parts of a list that is typed as text, as in "tags: pumps, seals".
func appendValue(fields []string, name, value string) []string {
	fields = append(fields, Field(name, value))
	for part := range strings.SplitSeq(value, ",") {
		fields = append(fields, Field(name, part))
	}
	return fields
}

var (
	headerName = regexp.MustCompile(`(?:^|\s)(From|To|Cc): `)
	// mailbox matches a name or an address. A name in quotes may have a comma.
	mailbox = regexp.MustCompile(`"[^"]+"|[^\s,<>"][^,<>"]*`)
)

// appendHeaders reads the paragraph that the mail reader puts under the subject. A long one is cut at words.
func appendHeaders(fields []string, passages []fact.Passage) []string {
	text := passages[0].Text
	if strings.HasPrefix(text, "# ") {
		_, text, _ = strings.Cut(text, "\n")
	}
	for _, p := range passages[1:] {
		text += " " + p.Text
	}
	text, _, _ = strings.Cut(strings.TrimSpace(text), "\n\n")
	text, _, _ = strings.Cut(text, "Date: ")
	values := headerName.Split(text, -1)
	for i, name := range headerName.FindAllStringSubmatch(text, -1) {
		for _, part := range mailbox.FindAllString(values[i+1], -1) {
			fields = append(fields, Field(name[1], strings.Trim(part, `"`)))
		}
	}
	return fields
}
