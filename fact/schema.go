package fact

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// Schema is the user's vocabulary. It is applied to a reply after the reply has
// been saved as a checkpoint, so changing it needs no new extraction.
type Schema struct {
	Labels        []string
	FallbackLabel string
	LabelAliases  map[string]string
	Relationships []string
	Aliases       map[string]string
	NameProperty  string
}

// Reserved holds the names that no reply may use.
type Reserved struct {
	Labels, Types, Properties []string
	// Unlikely labels are refused like Labels, but are no part of the fingerprint:
	// no document is expected to use one, so adding one should rebuild none.
	Unlikely []string
}

func (r Reserved) hasLabel(label string) bool {
	return slices.Contains(r.Labels, label) || slices.Contains(r.Unlikely, label)
}

// FallbackType replaces a relationship type that is not allowed.
const FallbackType = "RELATED_TO"

// maxNameBytes bounds labels, relationship types and property names.
const maxNameBytes = 64

// Vocabulary is a checked Schema, ready to turn replies into claims.
type Vocabulary struct {
	schema      Schema
	reserved    Reserved
	labels      map[string]string // from the Bare form of a label or alias to the label
	types       map[string]string // from the Bare form of a type to the type
	aliases     map[string]string // from the Key of an alias to its final name, through other aliases
	fingerprint string
}

// Compile checks the schema. Its errors name the setting at fault.
func (s Schema) Compile(reserved Reserved) (*Vocabulary, error) {
	v := &Vocabulary{schema: s, reserved: reserved, labels: map[string]string{}, types: map[string]string{}}
	if !SafeName(s.NameProperty) || v.reservedProperty(s.NameProperty) {
		return nil, fmt.Errorf("schema.name_property: %q is reserved or not a plain name: use one such as name or title", s.NameProperty)
	}
	named := slices.Concat(s.Labels, []string{s.FallbackLabel}, slices.Sorted(maps.Values(s.LabelAliases)))
	for _, label := range named {
		if !SafeName(label) || reserved.hasLabel(label) {
			return nil, fmt.Errorf("schema: the label %q is internal or not a plain name: choose another, of letters, digits and underscores", label)
		}
		if len(s.Labels) > 0 && label != s.FallbackLabel && !slices.Contains(s.Labels, label) {
			return nil, fmt.Errorf("schema.label_aliases: %q is not in schema.labels: add it there", label)
		}
		v.labels[Bare(label)] = label
	}
	for _, alias := range slices.Sorted(maps.Keys(s.LabelAliases)) {
		v.labels[Bare(alias)] = s.LabelAliases[alias]
	}
	for _, kind := range s.Relationships {
		if !SafeName(kind) || slices.Contains(reserved.Types, kind) {
			return nil, fmt.Errorf("schema.relationships: %q is reserved or not a plain name: choose another, such as WORKS_AT", kind)
		}
		v.types[Bare(kind)] = kind
	}
	var err error
	if v.aliases, err = followAliases(s.Aliases); err != nil {
		return nil, err
	}
	// Maps marshal in key order, so the order of the settings does not matter.
	effect, err := json.Marshal([]map[string]string{v.labels, v.types, v.aliases})
	v.fingerprint = Fingerprint("schema 1", string(effect), s.FallbackLabel, s.NameProperty,
		fmt.Sprint(len(s.Labels) > 0, slices.Sorted(slices.Values(reserved.Labels))))
	return v, err
}

func followAliases(written map[string]string) (map[string]string, error) {
	next := map[string]string{}
	for _, alias := range slices.Sorted(maps.Keys(written)) {
		key, name := Key(alias), strings.TrimSpace(written[alias])
		if key == "" || name == "" {
			return nil, fmt.Errorf("schema.aliases: %q: an alias and its name must not be blank", alias)
		}
		if other, ok := next[key]; ok && other != name {
			return nil, fmt.Errorf("schema.aliases: %q stands for both %q and %q: keep one", alias, other, name)
		}
		next[key] = name
	}
	final := make(map[string]string, len(next))
	for key, name := range next {
		for hops := 0; next[Key(name)] != "" && next[Key(name)] != name; hops++ {
			if hops > len(next) {
				return nil, fmt.Errorf("schema.aliases: %q leads into a circle of aliases: remove one of them", key)
			}
			name = next[Key(name)]
		}
		final[key] = name
	}
	return final, nil
}

// Fingerprint changes whenever the same reply could give different claims.
func (v *Vocabulary) Fingerprint() string { return v.fingerprint }

// Label returns the label for a type as an extractor wrote it, and whether it
// had to use the fallback label.
func (v *Vocabulary) Label(written string) (label string, fellBack bool) {
	if label, ok := v.labels[Bare(written)]; ok {
		return label, false
	}
	for _, word := range words(written) {
		letters := []rune(word)
		letters[0] = unicode.ToUpper(letters[0])
		label += string(letters)
	}
	if len(v.schema.Labels) > 0 || !SafeName(label) || v.reserved.hasLabel(label) {
		return v.schema.FallbackLabel, true
	}
	return label, false
}

// Type returns the relationship type for one as an extractor wrote it, and
// whether it had to use FallbackType.
func (v *Vocabulary) Type(written string) (kind string, fellBack bool) {
	if kind, ok := v.types[Bare(written)]; ok {
		return kind, false
	}
	var spaced strings.Builder
	previous := ' '
	for _, r := range written {
		if unicode.IsLower(previous) && unicode.IsUpper(r) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(r)
		previous = r
	}
	kind = strings.ToUpper(strings.Join(words(spaced.String()), "_"))
	if len(v.types) > 0 || !SafeName(kind) || slices.Contains(v.reserved.Types, kind) {
		return FallbackType, kind != FallbackType
	}
	return kind, false
}

// Name returns the key of a name, and the name to show, both after aliases.
func (v *Vocabulary) Name(written string) (key, name string) {
	key = Key(written)
	if name, ok := v.aliases[key]; ok {
		return Key(name), name
	}
	return key, plainName(written)
}

// Allows reports whether a claim can have a value under the name of a property.
func (v *Vocabulary) Allows(property string) bool {
	return property != v.schema.NameProperty && !v.reservedProperty(property) && !unusable(property)
}

func (v *Vocabulary) reservedProperty(name string) bool {
	return strings.HasPrefix(name, "_") || slices.Contains(v.reserved.Properties, name)
}

// SafeName reports whether name can be put between backticks in Cypher without escaping.
func SafeName(name string) bool {
	return name != "" && len(name) <= maxNameBytes && !strings.ContainsFunc(name, separator)
}

func separator(r rune) bool {
	return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsMark(r)
}

func words(written string) []string {
	return strings.FieldsFunc(strings.Trim(norm.NFC.String(written), "_ "), separator)
}

// Bare drops case and separators, so that "works at", "worksAt" and WORKS_AT are equal.
func Bare(written string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || separator(r) {
			return -1
		}
		return r
	}, folded(written))
}
