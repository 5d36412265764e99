package simulator

import (
	"fmt"
	"slices"
	"strings"
)

// A file of records is a content whose passages are all records. Its last word may be a form.

// firstRecord is the lowest number of a passage that is a record.
const firstRecord passage = 1000

// The forms of a file of records, other than YAML's block style.
const (
	// A file in flow style has a line for each record, with the keys in another order.
	flow = "flow"
	// A broken file ends in a line that is not YAML.
	broken = "broken"
)

const mapping = `{kind: records, match: ["**/*.yaml"], records: [{each: "$.things[*]", label: Thing, name: "${name}",
  properties: {by: "${by}", code: "${code}", description: "${description}"}, related: [{label: Thing, name: "${near}", relationship: NEAR}]}]}`

func (p passage) isRecord() bool { return p >= firstRecord && p != notice }

func holdsRecords(id string) bool { return strings.Contains(id, ".yaml") }

func (c content) is(form string) bool { return strings.HasSuffix(string(c), " "+form) }

func (c content) isRecords() bool { return slices.ContainsFunc(c.passages(), passage.isRecord) }

// fits reports whether a file of that name can hold the content.
func (c content) fits(id string) bool {
	return !slices.ContainsFunc(c.passages(), func(p passage) bool { return p.isRecord() != holdsRecords(id) })
}

// fields are a record's lines, in the order of their keys. A model reads the last.
func (p passage) fields() []string {
	s := p.saying()
	stated := s.property + ": " + s.value
	if s.object != "" {
		stated = "near: " + s.object
	}
	return slices.Sorted(slices.Values([]string{"by: " + records, "id: " + p.word(), "name: " + s.subject, stated, "says: " + p.sentence()}))
}

// entry is a record as its file has it.
func (c content) entry(p passage) string {
	fields := p.fields()
	if !c.is(flow) {
		return "  - " + strings.Join(fields, "\n    ")
	}
	slices.Reverse(fields)
	return fmt.Sprintf("- {%s}", strings.Join(fields, ", "))
}

// lostMostRecords reports whether an edit keeps under half of a file's records.
func lostMostRecords(was, is content) bool {
	return was.isRecords() && 2*len(is.passages()) < len(was.passages())
}
