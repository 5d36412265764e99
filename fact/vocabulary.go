package fact

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
)

// Mask stands in a text for what was redacted. It has no meaning in Markdown, YAML or JSON, and is no word to search for.
const Mask = "███"

// SecondValue is the reason for dropping a value of a property that already has another.
const SecondValue = "second value for a property"

// Claims applies the schema to one passage's reply. Where the reply says two
// things of one property, the first stands.
func (v *Vocabulary) Claims(reply Reply) ([]Claim, Drops) {
	var dropped Drops
	claims := make([]Claim, 0, len(reply.Entities))
	byEntity := make(map[string]int, len(reply.Entities))
	byID := make(map[string]int, len(reply.Entities))
	for _, e := range reply.Entities {
		written, naming := e.NameUnder(v.schema.NameProperty)
		key, name := v.Name(strings.ToValidUTF8(written, "\uFFFD"))
		if e.Key != "" {
			key, name = e.Key, cmp.Or(written, e.Key)
		}
		if key == "" {
			dropped.Add("entity without a name", 1)
			continue
		}
		// Different secrets have the same mask, so such a name would merge different things.
		if e.Key == "" && strings.Contains(key, Mask) {
			dropped.Add("entity with a masked name", 1)
			continue
		}
		label, fellBack := v.Label(e.Type)
		if fellBack {
			dropped.Add("entity type replaced by the fallback", 1)
		}
		entity := EntityID(label, key)
		at, known := byEntity[entity]
		if !known {
			at, byEntity[entity] = len(claims), len(claims)
			claims = append(claims, Claim{Entity: entity, Label: label, Key: key, Name: name, Origin: e.Origin})
		}
		byID[e.ID] = at
		if other := e.Properties[v.schema.NameProperty]; other != "" && Key(other.Text()) != Key(written) {
			dropped.Add("name property that differs from the name", 1)
		}
		v.addValues(&claims[at].Values, e.Properties, &dropped, naming, v.schema.NameProperty)
	}
	for _, r := range reply.Relationships {
		from, hasFrom := byID[r.From]
		to, hasTo := byID[r.To]
		if !hasFrom || !hasTo {
			dropped.Add("relationship to an unlisted entity", 1)
			continue
		}
		kind, fellBack := v.Type(r.Type)
		if fellBack {
			dropped.Add("relationship type replaced by "+FallbackType, 1)
		}
		links := &claims[from].Links
		link := Link{Type: kind, To: claims[to].Entity}
		at, known := slices.BinarySearchFunc(*links, link, CompareLinks)
		if !known {
			*links = slices.Insert(*links, at, link)
		}
		v.addValues(&(*links)[at].Values, r.Properties, &dropped)
	}
	slices.SortFunc(claims, CompareClaims)
	return claims, dropped
}

// addValues leaves out the properties in naming, which hold the entity's name.
func (v *Vocabulary) addValues(to *Values, from Values, dropped *Drops, naming ...string) {
	for property, value := range from {
		switch {
		case property != "" && slices.Contains(naming, property):
		case value == "":
			dropped.Add("null value", 1)
		case v.reservedProperty(property):
			dropped.Add("reserved property name", 1)
		case unusable(property):
			dropped.Add("unusable property name", 1)
		case (*to)[property] == "":
			if *to == nil {
				*to = Values{}
			}
			(*to)[property] = value
		case (*to)[property] != value:
			dropped.Add(SecondValue, 1)
		}
	}
}

func unusable(property string) bool {
	return strings.TrimSpace(property) == "" || len(property) > maxNameBytes || strings.ContainsFunc(property, unstorable)
}

func unstorable(r rune) bool { return unicode.IsControl(r) || r == unicode.ReplacementChar }

// CompareClaims is the order of Passage.Claims.
func CompareClaims(a, b Claim) int { return strings.Compare(a.Entity, b.Entity) }

// CompareLinks is the order of Claim.Links.
func CompareLinks(a, b Link) int {
	return cmp.Or(strings.Compare(a.Type, b.Type), strings.Compare(a.To, b.To))
}
