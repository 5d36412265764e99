package records

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"graphsync/fact"
)

// Mapping says which records of a file become entities, and how.
type Mapping struct {
	// Each is a JSONPath. It defaults to $[*], and in a related mapping to $.
	Each       string            `yaml:"each"`
	Label      string            `yaml:"label"`
	Name       string            `yaml:"name"`
	Properties map[string]string `yaml:"properties"`
	// Split makes a record of each part of a text.
	Split string `yaml:"split"`
	// Relationship leads from the outer entity to this one, or with Reverse the other way.
	Relationship string    `yaml:"relationship"`
	Reverse      bool      `yaml:"reverse"`
	Related      []Mapping `yaml:"related"`
}

// SettingError is a fault in a mapping.
type SettingError struct {
	// Key locates the setting within the list of mappings, such as "[0].related[1].name".
	Key string
	Err error
}

func (e *SettingError) Error() string { return "records" + e.Key + ": " + e.Err.Error() }

func (e *SettingError) Unwrap() error { return e.Err }

// Extractor is a checked list of mappings. It is safe for concurrent use.
type Extractor struct {
	// all holds the mappings of every depth, each before its related ones.
	all         []*mapping
	fingerprint string
}

// mapping is a Mapping that is ready for use.
type mapping struct {
	Mapping
	// index is its place in Extractor.all, and key its place in the settings.
	index int
	key   string
	// outer is nil at the top level.
	outer      *mapping
	path       path
	name       template
	properties []property
	related    []*mapping
}

type property struct {
	name     string
	template template
}

// New checks the mappings. An error is a *SettingError.
func New(mappings []Mapping) (*Extractor, error) {
	if len(mappings) == 0 {
		return nil, &SettingError{"", errors.New("has no mapping: add one with a label and a name")}
	}
	e := &Extractor{}
	for i, m := range mappings {
		if err := e.add(m, fmt.Sprintf("[%d]", i), nil); err != nil {
			return nil, err
		}
	}
	parts := []string{"records/" + Version}
	for _, m := range e.all {
		parts = append(parts, m.key, m.Each, m.Label, m.Name, m.Split, m.Relationship, fmt.Sprint(m.Reverse, len(m.properties)))
		for _, p := range m.properties {
			parts = append(parts, p.name, m.Properties[p.name])
		}
	}
	e.fingerprint = fact.Fingerprint(parts...)
	return e, nil
}

// Fingerprint changes whenever the same file may give other passages or replies.
func (e *Extractor) Fingerprint() string { return e.fingerprint }

func (e *Extractor) add(given Mapping, key string, outer *mapping) (err error) {
	m := &mapping{Mapping: given, index: len(e.all), key: key, outer: outer}
	e.all = append(e.all, m)
	fault := func(setting, text string) error { return &SettingError{key + "." + setting, errors.New(text)} }
	switch {
	case !fact.SafeName(m.Label):
		return fault("label", "give the entity's type in letters, digits and underscores, such as Team")
	case strings.TrimSpace(m.Name) == "":
		return fault("name", `say which field names the entity, such as "${name}"`)
	case outer != nil && !fact.SafeName(m.Relationship):
		return fault("relationship", "give the relationship's type in letters, digits and underscores, such as LEADS")
	case outer == nil && m.Relationship != "":
		return fault("relationship", "only a mapping under related has one: move the mapping there, or remove this key")
	case outer == nil && m.Reverse:
		return fault("reverse", "only a mapping under related has a direction: move the mapping there, or remove this key")
	}
	if outer == nil {
		m.Each = cmp.Or(m.Each, "$[*]")
	} else {
		m.Each, outer.related = cmp.Or(m.Each, "$"), append(outer.related, m)
	}
	if m.name, err = parseTemplate(m.Name); err != nil {
		return &SettingError{key + ".name", err}
	}
	if m.path, err = parsePath(m.Each, m.name); err != nil {
		return &SettingError{key + ".each", err}
	}
	for _, name := range slices.Sorted(maps.Keys(m.Properties)) {
		if strings.TrimSpace(name) == "" || name[0] == '_' {
			return fault("properties."+name, "the name of a property must not be blank or start with an underscore: choose another")
		}
		t, err := parseTemplate(m.Properties[name])
		if err != nil {
			return &SettingError{key + ".properties." + name, err}
		}
		m.properties = append(m.properties, property{name, t})
	}
	for i, inner := range m.Related {
		if err := e.add(inner, fmt.Sprintf("%s.related[%d]", key, i), m); err != nil {
			return err
		}
	}
	return nil
}

// fields returns the fields that the mapping's own templates name, without repeats.
func (m *mapping) fields() []string {
	fields := m.name.fields()
	for _, p := range m.properties {
		fields = append(fields, p.template.fields()...)
	}
	slices.Sort(fields)
	return slices.Compact(fields)
}
