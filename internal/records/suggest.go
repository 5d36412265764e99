package records

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/theory/jsonpath"

	"graphsync/fact"
)

// Bounds on what Suggest looks at and writes.
const (
	suggestedDepth    = 3
	suggestedMappings = 10
)

// Suggest returns a first list of mappings for a file, as commented YAML. It quotes the names of fields, and no value.
func Suggest(data []byte, format fact.Format) (yamlText string, err error) {
	var documents []*value
	title := ""
	l := loader{ctx: context.Background(), use: func(document *value, sheet string) error {
		kept := *document
		kept.children = slices.Clone(kept.children) // the loader uses its list of rows again
		if format != fact.XLSX {
			documents = append(documents, &kept)
		} else if documents == nil || len(kept.children) > len(documents[0].children) {
			documents, title = []*value{&kept}, sheet // the other sheets of a workbook may be notes
		}
		return nil
	}}
	if err := l.load(Input{Data: data, Format: format}); err != nil {
		return "", err
	}
	var groups []group
	// Documents that have names are themselves the records of a stream.
	if whole := (group{path: "$", records: documents}); len(documents) > 1 && rank(whole.nameField(false)) < len(usualNames) {
		groups = []group{whole}
	} else if groups = findGroups("$", title, documents, 0); groups == nil {
		groups = []group{whole}
	}
	var out strings.Builder
	for _, g := range groups[:min(len(groups), suggestedMappings)] {
		g.write(&out, "", 0)
	}
	if out.Len() == 0 {
		return "", errors.New("it has no records with a field that could name them: choose a file with a list, a table or a map of records")
	}
	return "# A first guess from the file. Check each label and name, and remove what you do not need.\n" + out.String(), nil
}

// group holds the records that one path selects.
type group struct {
	path string
	// title is the key above the records, from which their label is guessed.
	title   string
	records []*value
	keyed   bool
}

// groupOf returns the items of the lists, or of the maps keyed by name, that a path selects.
func groupOf(path, title string, values []*value) group {
	g := group{path: path + "[*]", title: title}
	g.keyed = !slices.ContainsFunc(values, func(v *value) bool { return v.kind == listKind })
	for _, v := range values {
		if v.kind == listKind || v.kind == mapKind && g.keyed {
			for i := range v.children {
				g.records = append(g.records, &v.children[i])
			}
		}
	}
	// A map holds records if its values are maps that have a field in common.
	if g.keyed {
		single := slices.ContainsFunc(g.records, func(v *value) bool { return v.kind != mapKind && !v.isBlank() })
		shared := slices.ContainsFunc(fieldsOf(g.records), func(f field) bool { return len(f.values) > max(1, len(g.records)/2) })
		if single || !shared {
			g.records = nil
		}
	}
	return g
}

// findGroups returns the outermost groups at or under a path. Lists of single values count only if there are no others.
func findGroups(path, title string, values []*value, depth int) (groups []group) {
	if g := groupOf(path, title, values); g.records != nil {
		return []group{g}
	}
	for _, f := range fieldsOf(values) {
		if depth < suggestedDepth {
			groups = append(groups, findGroups(path+segment(f.name), f.name, f.values, depth+1)...)
		}
	}
	if slices.ContainsFunc(groups, group.hasMaps) {
		return slices.DeleteFunc(groups, func(g group) bool { return !g.hasMaps() })
	}
	if depth == 0 && rank(group{records: values}.nameField(false)) < len(usualNames) {
		return nil // the document is one record, and its lists are related to it
	}
	return groups
}

func (g group) hasMaps() bool {
	return slices.ContainsFunc(g.records, func(v *value) bool { return v.kind == mapKind })
}

// field holds the values that some records have under one name.
type field struct {
	name   string
	values []*value
}

// fieldsOf returns the fields that have a value in any of the maps, in the order of the file.
func fieldsOf(records []*value) []field {
	byName := map[string]field{}
	for _, record := range records {
		for i := 0; i < len(record.children) && record.kind == mapKind; i++ {
			if child := &record.children[i]; !child.isBlank() {
				name := strings.ToLower(strings.TrimSpace(child.key))
				byName[name] = field{cmp.Or(byName[name].name, child.key), append(byName[name].values, child)}
			}
		}
	}
	return slices.SortedFunc(maps.Values(byName), func(a, b field) int { return cmp.Compare(a.values[0].order, b.values[0].order) })
}

// contents returns the fields with single values, by their names in a template, and the groups within the records.
func contents(records []*value, path, prefix string, depth int) (single []field, inner []group) {
	for _, f := range fieldsOf(records) {
		switch g := groupOf(path+segment(f.name), f.name, f.values); {
		case g.records != nil:
			inner = append(inner, g)
		case strings.Contains(f.name, "}") || slices.Contains([]string{"", wholeRecord, recordKey}, strings.TrimSpace(f.name)):
			// No template can name this field.
		case slices.ContainsFunc(f.values, func(v *value) bool { return v.text != "" }):
			single = append(single, field{prefix + f.name, f.values})
		case depth < suggestedDepth:
			deeper, groups := contents(f.values, path+segment(f.name), prefix+f.name+".", depth+1)
			single, inner = append(single, deeper...), append(inner, groups...)
		}
	}
	return single, inner
}

// usualNames are the fields that often name a record, the likeliest first.
var usualNames = []string{"name", "title", "id", "key", "code"}

// rank is the place in usualNames of a field's last word, or the length of that list.
func rank(field string) int {
	if all := words(field); len(all) > 0 {
		if i := slices.Index(usualNames, all[len(all)-1]); i >= 0 {
			return i
		}
	}
	return len(usualNames)
}

func cost(drawback bool) int {
	if drawback {
		return 1
	}
	return 0
}

// nameField prefers a field that most records have, and that has a usual name. With distinct, it should also tell them apart.
func (g group) nameField(distinct bool) string {
	single, _ := contents(g.records, "", "", 0)
	best, bestCosts := "", []int(nil)
	for _, f := range single {
		keys := map[string]bool{}
		for _, v := range f.values {
			keys[fact.Key(v.text)] = true
		}
		usual := rank(f.name) < len(usualNames)
		costs := []int{
			5 * max(len(g.records)-len(f.values), 0) / len(g.records),
			cost(distinct && 2*len(keys) <= len(f.values)),
			cost(!usual),
			cost(distinct && len(keys) < len(f.values)),
			rank(f.name),
			cost(usual && len(words(f.name)) > 1),
		}
		if best == "" || slices.Compare(costs, bestCosts) < 0 {
			best, bestCosts = f.name, costs
		}
	}
	return best
}

// write adds the group's mapping, unless nothing can name its records. Depth is 0 for a top-level mapping.
func (g group) write(out *strings.Builder, indent string, depth int) {
	name := g.nameField(depth == 0)
	switch {
	case g.keyed:
		name = recordKey
	case name == "" && slices.ContainsFunc(g.records, func(v *value) bool { return v.text != "" }):
		name = wholeRecord
	case name == "":
		return
	}
	line := func(format string, args ...any) { fmt.Fprintf(out, indent+format+"\n", args...) }
	line("- each: %q  # %d in this file", g.path, len(g.records))
	line("  label: %q", label(g.title))
	line("  name: %q  # records with the same label and name are one entity", placeholder(name))
	if depth > 0 {
		line("  relationship: %q  # add reverse: true for the other direction", "HAS_"+strings.ToUpper(strings.Join(words(label(g.title)), "_")))
	}
	single, inner := contents(g.records, "$", "", 0)
	taken := map[string]bool{}
	for _, f := range single {
		property := propertyName(f.name, label(g.title))
		if f.name == name || property == "" || taken[property] || len(taken) == maxFields {
			continue
		}
		if taken[property] = true; len(taken) == 1 {
			line("  properties:")
		}
		line("    %q: %q", property, placeholder(f.name))
	}
	var related strings.Builder
	for i := 0; i < min(len(inner), suggestedMappings) && depth < suggestedDepth; i++ {
		inner[i].write(&related, indent+"    ", depth+1)
	}
	if related.Len() > 0 {
		line("  related:")
		out.WriteString(related.String())
	}
}

// segment returns the step of a JSONPath to a key.
func segment(key string) string {
	if _, err := jsonpath.Parse("$." + key); err == nil && fact.SafeName(key) {
		return "." + key
	}
	return "[" + string(fact.String(key)) + "]"
}
