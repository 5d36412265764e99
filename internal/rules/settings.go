package rules

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
	"unicode"
)

// Settings add to the default rules.
type Settings struct {
	// Fields are keyed by front-matter field, in any case.
	Fields   map[string]Field `yaml:"fields"`
	Patterns []Pattern        `yaml:"patterns"`
}

// Field relates a page to each value of a front-matter field. The zero Field
// relates nothing, which turns a default off.
type Field struct {
	// Label makes each value an entity.
	Label string `yaml:"label"`
	// Link makes each value a document: a template, in which $value stands for it.
	Link string `yaml:"link"`
	// Relationship defaults to the field's name in capitals.
	Relationship string `yaml:"relationship"`
	// Reverse points the relationship at the page.
	Reverse bool `yaml:"reverse"`
}

// Pattern relates a page to each match of a regular expression. In its
// templates $0 is the match, and $1 or ${name} a group. Unless a group has
// their name, ${title}, ${heading} and ${folder} say where the match stands.
type Pattern struct {
	Match string `yaml:"match"`
	// Under is a regular expression that one of the headings above a match must
	// match. It is left out of the fingerprint of a pattern that does not use it.
	Under string `yaml:"under" json:",omitempty"`
	Label string `yaml:"label"`
	// Name defaults to the first group, or else the match.
	Name       string            `yaml:"name"`
	Properties map[string]string `yaml:"properties"`
	Link       string            `yaml:"link"`
	// Relationship defaults to MENTIONS.
	Relationship string `yaml:"relationship"`
	// From starts the relationship at an entity instead of the page.
	From *Subject `yaml:"from"`
}

// Subject is the entity at which a pattern's relationship starts.
type Subject struct {
	Label string `yaml:"label"`
	Name  string `yaml:"name"`
}

// SettingError is a fault in one rule.
type SettingError struct {
	// Key locates the rule within Settings: fields.requires, or patterns[0].
	Key string
	Err error
}

func (e *SettingError) Error() string { return e.Key + ": " + e.Err.Error() }
func (e *SettingError) Unwrap() error { return e.Err }

func (f Field) complete(name string) (Field, error) {
	if f == (Field{}) {
		return f, nil
	}
	if f.Relationship == "" {
		f.Relationship = strings.ToUpper(strings.Join(strings.FieldsFunc(name, notInName), "_"))
	}
	if f.Link != "" && expand(f.Link, "a") == expand(f.Link, "b") {
		return f, errors.New("link does not use the field's value: write it like notes/$value.md")
	}
	return f, errors.Join(
		checkTarget(f.Label, f.Link),
		checkName("relationship", f.Relationship),
		checkTemplate(f.Link, "$value", func(v string) bool { return v == "value" }))
}

func expand(template, value string) string {
	return os.Expand(template, func(string) string { return value })
}

type pattern struct {
	Pattern
	re, under *regexp.Regexp
	// needsHeadings and needsTitle spare the other patterns the work of finding them.
	needsHeadings, needsTitle bool
}

func (p Pattern) compile() (pattern, error) {
	if p.Match == "" {
		return pattern{}, errors.New("match is missing: give a regular expression")
	}
	re, err := regexp.Compile(p.Match)
	if err != nil {
		return pattern{}, fmt.Errorf("%w: write it in RE2 syntax, in single quotes", err)
	}
	if p.Link != "" && (p.Name != "" || len(p.Properties) > 0) {
		return pattern{}, errors.New("a linked page has its own name and properties: remove them, or use label")
	}
	if p.Name == "" {
		p.Name = "$" + strconv.Itoa(min(1, re.NumSubexp()))
	}
	if p.Relationship == "" {
		p.Relationship = "MENTIONS"
	}
	compiled := pattern{Pattern: p, re: re, needsHeadings: p.Under != ""}
	if p.Under != "" {
		if compiled.under, err = regexp.Compile(p.Under); err != nil {
			return pattern{}, fmt.Errorf("under: %w: write it in RE2 syntax, in single quotes", err)
		}
	}
	problems := []error{checkTarget(p.Label, p.Link), checkName("relationship", p.Relationship)}
	templates := []string{p.Name, p.Link}
	for _, name := range sortedKeys(p.Properties) {
		templates = append(templates, p.Properties[name])
	}
	if p.From != nil {
		if p.From.Label == "" || p.From.Name == "" {
			return pattern{}, errors.New("from is incomplete: give its label and its name")
		}
		problems = append(problems, checkTarget(p.From.Label, ""))
		templates = append(templates, p.From.Name)
	}
	use := func(variable string) (known bool) {
		if compiled.group(variable) >= 0 {
			return true
		}
		compiled.needsHeadings = compiled.needsHeadings || variable == "heading"
		compiled.needsTitle = compiled.needsTitle || variable == "title"
		_, known = position{}.variable(variable)
		return known
	}
	for _, template := range templates {
		problems = append(problems, checkTemplate(template, "$0, a group of match as $1 or ${name}, ${title}, ${heading} or ${folder}", use))
	}
	return compiled, errors.Join(problems...)
}

// group returns the number of the group that a template names, or -1.
func (p pattern) group(variable string) int {
	if n, err := strconv.Atoi(variable); err == nil && n <= p.re.NumSubexp() {
		return n
	}
	return p.re.SubexpIndex(variable)
}

func checkTarget(label, link string) error {
	switch {
	case (label == "") == (link == ""):
		return errors.New("give either label, to make entities, or link, to point at documents")
	case label == pageLabel:
		return errors.New("the label Page is kept for documents: use link to point at one")
	case label != "":
		return checkName("label", label)
	}
	return nil
}

func checkName(setting, name string) error {
	if name == "" || strings.ContainsFunc(name, notInName) {
		return fmt.Errorf("%s %q is not a name: use letters, digits and underscores", setting, name)
	}
	return nil
}

func notInName(r rune) bool {
	return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsMark(r)
}

func checkTemplate(template, remedy string, known func(variable string) bool) (err error) {
	os.Expand(template, func(variable string) string {
		if !known(variable) {
			err = fmt.Errorf("template %q has no $%s to fill in: use %s", template, variable, remedy)
		}
		return ""
	})
	return err
}
