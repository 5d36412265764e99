// Package correct applies an operator's corrections. What one adds is a claim of a passage
// of its own. What it overrules is taken out of the documents' claims as they are published.
package correct

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"graphsync/fact"
)

// Correction is one entry of the corrections file. It has exactly one of Entity, Deny and Add.
type Correction struct {
	Entity *Name       `yaml:"entity" json:"entity,omitempty"`
	Set    fact.Values `yaml:"set" json:"set,omitempty"`
	Unset  []string    `yaml:"unset" json:"unset,omitempty"`
	Deny   *Subject    `yaml:"deny" json:"deny,omitempty"`
	Add    *Subject    `yaml:"add" json:"add,omitempty"`
	Reason string      `yaml:"reason" json:"reason,omitempty"`
	// Lines are the entry's in the file.
	Lines fact.Lines `yaml:"-" json:"-"`
}

// Name identifies an entity.
type Name struct {
	Type string `yaml:"type" json:"type"`
	Name string `yaml:"name" json:"name"`
}

// Subject is an entity, or a relationship if it has From and To.
type Subject struct {
	From *Name  `yaml:"from" json:"from,omitempty"`
	Type string `yaml:"type" json:"type"`
	To   *Name  `yaml:"to" json:"to,omitempty"`
	Name string `yaml:"name" json:"name,omitempty"`
}

// Text is the text of the correction's passage: the entry as one line of JSON.
func (c Correction) Text() string { return fact.CompactJSON(c) }

// FromText reads what Text wrote.
func FromText(text string) (c Correction, err error) {
	err = json.Unmarshal([]byte(text), &c)
	return c, err
}

// Rule is a correction whose names are resolved under a schema.
type Rule struct {
	Correction
	// ID is equal for two rules that overrule the same claims.
	ID string
	// Subject is a claim on the entity, with the values that are set and with the relationship if the rule is about one.
	Subject fact.Claim
	// Target is the entity at which that relationship ends.
	Target fact.Claim
}

// Resolve checks a correction, and finds the entities that it names.
func Resolve(c Correction, vocabulary *fact.Vocabulary) (Rule, error) {
	subject, err := c.subject()
	if err != nil {
		return Rule{}, err
	}
	r := Rule{Correction: c}
	if r.Subject, err = subject.From.claim(vocabulary); err != nil {
		return r, err
	}
	if subject.To != nil {
		if r.Target, err = subject.To.claim(vocabulary); err != nil {
			return r, err
		}
		kind, unknown := vocabulary.Type(subject.Type)
		if unknown {
			return r, fmt.Errorf("no relationship can have the type %q: use one that the schema allows", subject.Type)
		}
		r.Subject.Links = []fact.Link{{Type: kind, To: r.Target.Entity}}
	}
	for _, property := range slices.Concat(slices.Sorted(maps.Keys(c.Set)), c.Unset) {
		switch value, set := c.Set[property]; {
		case !vocabulary.Allows(property):
			return r, fmt.Errorf("the property %q cannot be corrected, since it is the name or is reserved: to rename an entity, use schema.aliases", property)
		case set && value == "":
			return r, fmt.Errorf("the property %q has no value: give one, or list it under unset", property)
		case set && slices.Contains(c.Unset, property):
			return r, fmt.Errorf("the property %q is both set and unset: keep one", property)
		}
	}
	r.Subject.Values = c.Set
	r.ID = fact.Fingerprint(r.Subject.Entity, fmt.Sprint(r.Subject.Links, c.Set, c.Unset, c.Deny != nil))[:16]
	return r, nil
}

// subject returns what the correction is about, with an entity as From.
func (c Correction) subject() (Subject, error) {
	s := c.Deny
	switch {
	case c.Entity != nil && c.Deny == nil && c.Add == nil:
		if len(c.Set)+len(c.Unset) == 0 {
			return Subject{}, errors.New("it changes nothing: give set or unset")
		}
		return Subject{From: c.Entity}, nil
	case c.Entity != nil || (c.Deny == nil) == (c.Add == nil):
		return Subject{}, errors.New("give exactly one of entity, deny and add")
	case len(c.Set)+len(c.Unset) > 0:
		return Subject{}, errors.New("set and unset go with entity: give them an entry of their own")
	case s == nil:
		s = c.Add
	}
	switch {
	case s.From == nil && s.To == nil:
		return Subject{From: &Name{s.Type, s.Name}}, nil
	case s.From == nil || s.To == nil || s.Type == "" || s.Name != "":
		return Subject{}, errors.New("give from, type and to for a relationship, or type and name for an entity")
	}
	return *s, nil
}

func (n Name) claim(vocabulary *fact.Vocabulary) (fact.Claim, error) {
	e := fact.Entity{Type: n.Type, Name: n.Name}
	label, unknown := vocabulary.Label(n.Type)
	if label == fact.PageLabel {
		e.Key = n.Name
	}
	claims, _ := vocabulary.Claims(fact.Reply{Entities: []fact.Entity{e}})
	switch {
	case n.Type == "" || len(claims) == 0:
		return fact.Claim{}, errors.New("an entity needs a type and a name, as in {type: Person, name: Ada}")
	case unknown:
		return fact.Claim{}, fmt.Errorf("no entity can have the type %q: use one that the schema allows, or %s", n.Type, label)
	}
	return claims[0], nil
}

// String says what the rule does, on one line.
func (r Rule) String() string {
	subject := fact.Describe(r.Subject.Label, r.Subject.Name)
	if r.Subject.Links != nil {
		subject += " " + r.Subject.Links[0].Type + " " + fact.Describe(r.Target.Label, r.Target.Name)
	}
	switch {
	case r.Deny != nil:
		return "deny " + subject
	case r.Add != nil:
		return "add " + subject
	}
	var changes []string
	for _, property := range slices.Sorted(maps.Keys(r.Set)) {
		changes = append(changes, "set "+property+" = "+r.Set[property].Brief())
	}
	for _, property := range r.Unset {
		changes = append(changes, "unset "+property)
	}
	return subject + ": " + strings.Join(changes, ", ")
}

// Claims returns what the rule itself states.
func (r Rule) Claims() []fact.Claim {
	if r.Add == nil && len(r.Set) == 0 {
		return nil
	}
	if r.Subject.Links == nil || r.Target.Entity == r.Subject.Entity {
		return []fact.Claim{r.Subject}
	}
	return slices.SortedFunc(slices.Values([]fact.Claim{r.Subject, r.Target}), fact.CompareClaims)
}

func (r Rule) deniesEntity() bool { return r.Deny != nil && r.Subject.Links == nil }

// Overrules reports whether the rule takes anything out of a claim on its subject.
func (r Rule) Overrules(c fact.Claim) bool {
	switch {
	case r.deniesEntity():
		return true
	case r.Deny != nil:
		_, linked := c.Link(r.Subject.Links[0])
		return linked
	}
	return len(r.Overruled(c.Values)) > 0
}

// Overruled returns the properties whose values the rule takes out, in order.
func (r Rule) Overruled(values fact.Values) (properties []string) {
	for property, value := range values {
		if slices.Contains(r.Unset, property) || r.Set[property] != "" && r.Set[property] != value {
			properties = append(properties, property)
		}
	}
	slices.Sort(properties)
	return properties
}
