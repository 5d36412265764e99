package records

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"graphsync/fact"
)

const (
	// maxFaults is the number of faults that are listed. One more then counts the rest.
	maxFaults = 100
	maxFields = 40
)

// Fault is a record that does not give what a mapping asks for. Its reason quotes no value of the file.
type Fault struct {
	Line   int
	Reason string
}

// Unmatched is a mapping that selected nothing in a file, or a field that none of a mapping's records has.
type Unmatched struct {
	// What is the same in every file.
	What string
	// Fields are some of those that the file has in that place.
	Fields []string
	// Under is the What of the mapping that the field or the related mapping belongs to, or "". A mapping that selects
	// nothing is listed with all that is under it, so that the lists of several files can be intersected.
	Under string
}

// Check walks all records. It returns the faults in the order of the records, what is unmatched
// for each extractor, and how many records got a name.
func (r *Reading) Check() (faults []Fault, unmatched [][]Unmatched, named int) {
	c := checker{Reading: r, stated: map[entityKey][]firstValue{}}
	coverages := make([]coverage, len(r.extractors))
	for i, e := range r.extractors {
		coverages[i] = newCoverage(e)
	}
	for _, rec := range r.records {
		hasName := false
		for i, covered := range coverages {
			w := r.walk(i, rec, covered.see)
			for _, l := range w.losses {
				c.add(place{l.line, rec.sheet}, l.describe)
			}
			for _, m := range w.mentions {
				c.compare(m, place{m.line, rec.sheet})
				hasName = hasName || m.mapping.outer == nil
			}
		}
		if hasName {
			named++
		}
	}
	if c.count > maxFaults {
		c.faults[maxFaults].Reason = fmt.Sprintf("%d more faults from here on are not listed: mend those above first", c.count-maxFaults)
	}
	for _, covered := range coverages {
		unmatched = append(unmatched, covered.unmatched(r.topFields))
	}
	return c.faults, unmatched, named
}

type checker struct {
	*Reading
	faults []Fault
	count  int
	stated map[entityKey][]firstValue
}

type entityKey struct{ label, key string }

type place struct{ line, sheet int32 }

// firstValue is the first value that a record gave to a property of an entity.
type firstValue struct {
	property string
	value    fact.Value
	place
}

func (c *checker) add(p place, reason func() string) {
	if c.count++; len(c.faults) <= maxFaults {
		fault := Fault{int(p.line), reason()}
		if sheet := c.sheets[p.sheet]; sheet != "" {
			fault.Reason = fmt.Sprintf("sheet %q: %s", sheet, fault.Reason)
		}
		c.faults = append(c.faults, fault)
	}
}

func (l loss) describe() string {
	switch l.obstacle {
	case "":
		return fmt.Sprintf("a record gives no %s, since %s is missing or blank: fill it in, or leave such records out with a filter in each", l.Label, l.Name)
	case "split":
		return fmt.Sprintf("records%s has split, which needs a text and meets a map: point each at the field to split", l.key)
	}
	return fmt.Sprintf("%s in records%s meets a list or a map where it needs one value: select the items with each and [*], in a mapping under related", l.obstacle, l.key)
}

// compare reports a mention that gives an entity another value than an earlier one did.
func (c *checker) compare(m mention, here place) {
	if len(m.values) == 0 || strings.Contains(m.name, fact.Mask) {
		return
	}
	entity := entityKey{m.Label, fact.Key(m.name)}
	known := c.stated[entity]
	if known == nil {
		known = make([]firstValue, 0, len(m.values))
	}
	var differing []string
	var first place
	for _, s := range m.values {
		i := slices.IndexFunc(known, func(first firstValue) bool { return first.property == s.property })
		if i < 0 {
			known = append(known, firstValue{s.property, s.value, here})
		} else if known[i].value != s.value {
			differing, first = append(differing, s.property), cmp.Or(first, known[i].place)
		}
	}
	if differing != nil {
		c.add(here, func() string {
			there := fmt.Sprintf("line %d", first.line)
			if first.sheet != here.sheet {
				there += fmt.Sprintf(" of sheet %q", c.sheets[first.sheet])
			}
			return fmt.Sprintf("the records on %s and line %d name the same %s and differ in %s, of which one value is kept unless schema.join joins them: "+
				"make them agree, or use a name that tells them apart", there, here.line, m.Label, strings.Join(differing, " and "))
		})
	}
	c.stated[entity] = known
}

// coverage holds what each mapping of an extractor has met, in the order of Extractor.all.
type coverage []covered

type covered struct {
	*mapping
	selected bool
	// missing are the fields that the mapping names and no record had so far.
	missing []string
	present fieldSet
}

func newCoverage(e *Extractor) (c coverage) {
	for _, m := range e.all {
		c = append(c, covered{mapping: m, missing: m.fields()})
	}
	return c
}

func (c coverage) see(m *mapping, record match) {
	met := &c[m.index]
	met.selected = true
	met.missing = slices.DeleteFunc(met.missing, func(field string) bool {
		v, blocked := record.get(field)
		return v != nil || blocked // a list in the way is a fault
	})
	if len(met.missing) > 0 || slices.ContainsFunc(m.related, func(inner *mapping) bool { return !c[inner.index].selected }) {
		met.present.add(record.value)
	}
}

func (c coverage) unmatched(topFields fieldSet) (all []Unmatched) {
	what := func(m *mapping) string { return fmt.Sprintf("each %s in records%s", m.Each, m.key) }
	for _, met := range c {
		switch {
		case met.selected:
		case met.outer == nil:
			all = append(all, Unmatched{What: what(met.mapping), Fields: topFields.sorted()})
		default:
			all = append(all, Unmatched{what(met.mapping), c[met.outer.index].present.sorted(), what(met.outer)})
		}
		for _, field := range met.missing {
			all = append(all, Unmatched{fmt.Sprintf("%s in records%s", placeholder(field), met.key), met.present.sorted(), what(met.mapping)})
		}
	}
	return all
}

// fieldSet holds the first names of fields that it is given, up to maxFields.
type fieldSet []string

// add takes the fields of a map and then those of the maps in it, or does so for each item of a list.
func (s *fieldSet) add(v *value) {
	for i := 0; i < len(v.children) && len(*s) < maxFields; i++ {
		if v.kind == listKind {
			s.add(&v.children[i])
		} else {
			s.addName(v.children[i].key)
		}
	}
	for i := 0; i < len(v.children) && v.kind == mapKind; i++ {
		outer := &v.children[i]
		for j := 0; j < len(outer.children) && outer.kind == mapKind && len(*s) < maxFields; j++ {
			s.addName(outer.key + "." + outer.children[j].key)
		}
	}
}

func (s *fieldSet) addName(name string) {
	const longest = 200
	if len(name) <= longest && !slices.Contains(*s, name) {
		*s = append(*s, strings.Clone(name)) // the name may be a part of the whole file's text
	}
}

func (s fieldSet) sorted() []string { return slices.Sorted(slices.Values(s)) }
