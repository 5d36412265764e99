package records

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/theory/jsonpath"
	"github.com/theory/jsonpath/spec"
)

// path is a JSONPath. The library parses it and decides its filters. Its segments are followed
// here, since a match must keep its lines and a lone value must count as a list of one.
type path struct {
	segments []*spec.Segment
	// usesRoot says that a filter may refer to $.
	usesRoot bool
	// filtered holds the fields that filters name after a dot.
	filtered []string
	// naming holds the fields that name a selected record. It is empty if the name uses ${@} or ${.}.
	naming []string
}

// match is a selected value. It is keyed if it was selected as the field of a map.
type match struct {
	*value
	keyed bool
}

var dottedField = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\.([\pL_][\pL\pN_]*)`) })

func parsePath(text string, name template) (path, error) {
	parsed, err := jsonpath.Parse(text)
	if err != nil {
		return path{}, fmt.Errorf(`%w: write a JSONPath such as $.teams[*], or $["team list"][*] for a key that is no plain word`, err)
	}
	p := path{segments: parsed.Query().Segments(), usesRoot: strings.Count(text, "$") > 1}
	_, filters, _ := strings.Cut(text, "?")
	for _, field := range dottedField().FindAllStringSubmatch(filters, -1) {
		p.filtered = append(p.filtered, field[1])
	}
	if !slices.Contains(name, part{field: recordKey}) && !slices.Contains(name, part{field: wholeRecord}) {
		p.naming = name.fields()
	}
	return p, nil
}

// takesRowsAlone reports whether the path selects from each item of a list without regard to the others.
func (p path) takesRowsAlone() bool {
	if len(p.segments) == 0 || p.usesRoot || p.segments[0].IsDescendant() {
		return false
	}
	return !slices.ContainsFunc(p.segments[0].Selectors(), func(s spec.Selector) bool {
		_, all := s.(spec.WildcardSelector)
		_, some := s.(*spec.FilterSelector)
		return !all && !some
	})
}

// find returns what the path selects, once each and in the order of the file.
func (p path) find(root match) []match {
	s := search{path: p}
	if p.usesRoot {
		s.root = root.native(p.filtered)
	}
	found := []match{root}
	for i := range p.segments {
		s.found = nil
		for _, from := range found {
			s.follow(i, from.value)
		}
		slices.SortFunc(s.found, func(a, b match) int { return cmp.Compare(a.order, b.order) })
		found = slices.CompactFunc(s.found, func(a, b match) bool { return a.value == b.value })
	}
	return found
}

type search struct {
	path
	root  any
	found []match
}

func (s *search) follow(segment int, v *value) {
	items := 0
	if v.kind == listKind {
		items = len(v.children)
	}
	for _, selector := range s.segments[segment].Selectors() {
		switch selector := selector.(type) {
		case spec.Name:
			// A field without a value is no record, just as an empty cell is none.
			if field := v.field(string(selector)); field != nil && !field.isBlank() {
				s.found = append(s.found, match{field, true})
			}
		case spec.Index:
			if i := int(selector); -items <= i && i < items {
				s.found = append(s.found, match{value: &v.children[(i+items)%items]})
			}
		case spec.SliceSelector:
			list := make([]any, items)
			for i := range list {
				list[i] = &v.children[i]
			}
			for _, item := range selector.Select(list, nil) {
				s.found = append(s.found, match{value: item.(*value)})
			}
		case *spec.FilterSelector:
			s.takeItems(segment, v, selector)
		case spec.WildcardSelector:
			s.takeItems(segment, v, nil)
		}
	}
	if s.segments[segment].IsDescendant() {
		for i := range v.children {
			s.follow(segment, &v.children[i])
		}
	}
}

// takeItems selects the items of a value that pass a filter, or all if it is nil.
func (s *search) takeItems(segment int, v *value, filter *spec.FilterSelector) {
	take := func(item match) {
		if filter == nil || filter.Eval(item.native(s.filtered), s.root) {
			s.found = append(s.found, item)
		}
	}
	if !s.segments[segment].IsDescendant() && s.isLone(segment, v) {
		take(match{value: v})
		return
	}
	for i := range v.children {
		take(match{&v.children[i], v.kind == mapKind})
	}
}

// isLone reports whether a value that stands where a segment expects a list is that list's one item.
// A map may also be records under their names. It is one record if it has what is asked of a record next.
func (p path) isLone(segment int, v *value) bool {
	if v.kind != mapKind || v.isBlank() {
		return v.text != ""
	}
	if segment+1 < len(p.segments) {
		next, _ := p.segments[segment+1].Selectors()[0].(spec.Name)
		return v.field(string(next)) != nil && !slices.ContainsFunc(v.children, func(child value) bool { return child.field(string(next)) != nil })
	}
	named := slices.ContainsFunc(p.naming, func(field string) bool {
		found, _ := v.descend(field)
		return found != nil && found.text != ""
	})
	return named || len(p.naming) > 0 && !slices.ContainsFunc(v.children, func(child value) bool { return child.kind == mapKind })
}
