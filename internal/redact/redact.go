// Package redact masks credentials, and the phrases that the user lists, in a parsed document.
package redact

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"regexp/syntax"
	"slices"
	"strconv"
	"strings"

	"graphsync/fact"
)

// version changes whenever the same rules may mask other text.
const version = "1"

// The kinds that Mask counts in fact.Text.Omitted.
const (
	Credentials = "masked credentials"
	Phrases     = "masked phrases"
)

// Rule names text to mask, by a phrase or by a regular expression.
type Rule struct {
	Phrase string `yaml:"phrase"`
	Match  string `yaml:"match"`
}

// Masker applies rules. It is safe for concurrent use.
type Masker struct {
	phrases  trie
	patterns []*regexp.Regexp
	// credentials is nil if they are not masked.
	credentials *scanner
	fingerprint string
}

// New checks the rules. An error gives a rule's number and never its text, which is itself a secret.
func New(rules []Rule, credentials bool) (*Masker, error) {
	m := &Masker{}
	var digests []string
	for i, rule := range rules {
		if err := m.add(rule); err != nil {
			return nil, fmt.Errorf("rule %d: %w", i+1, err)
		}
		digests = append(digests, fact.Fingerprint(rule.Phrase, rule.Match))
	}
	if credentials {
		m.credentials = newScanner()
	}
	slices.Sort(digests)
	m.fingerprint = fact.Fingerprint(append(slices.Compact(digests), "redact/"+version, strconv.FormatBool(credentials))...)
	return m, nil
}

func (m *Masker) add(rule Rule) error {
	if (rule.Phrase == "") == (rule.Match == "") {
		return errors.New("give either phrase or match")
	}
	if rule.Phrase != "" {
		return m.phrases.add(rule.Phrase)
	}
	pattern, err := regexp.Compile(rule.Match)
	if fault, ok := errors.AsType[*syntax.Error](err); ok {
		return fmt.Errorf("match is not a regular expression in RE2 syntax: %s", fault.Code)
	}
	if pattern.MatchString("") {
		return errors.New("match accepts empty text: make it require at least one character")
	}
	m.patterns = append(m.patterns, pattern)
	return nil
}

// Fingerprint changes whenever Mask's results may. The order of the rules is no part of it.
func (m *Masker) Fingerprint() string { return m.fingerprint }

// between joins pages or passages. They are searched as one text, because a name or a key may go on over the end of one.
const between = "\n\n"

// Mask returns the text with fact.Mask in place of each secret. It does not change its argument.
func (m *Masker) Mask(text fact.Text) fact.Text {
	var counts fact.Drops
	text.Title = apply(fact.Page{Text: text.Title}, m.find(text.Title, &counts), 0).Text

	pages := make([]string, len(text.Pages))
	for i, page := range text.Pages {
		pages[i] = page.Text
	}
	secrets := m.find(strings.Join(pages, between), &counts)
	if counts == nil {
		return text
	}
	text.Pages, text.Omitted = slices.Clone(text.Pages), maps.Clone(text.Omitted)
	text.Omitted.Merge(counts)
	start := 0
	for i, page := range text.Pages {
		for len(secrets) > 0 && secrets[0].end <= start {
			secrets = secrets[1:]
		}
		text.Pages[i] = apply(page, secrets, start)
		start += len(page.Text) + len(between)
	}
	return text
}

// Touches reports which of a document's passages hold a part of a secret, and counts the secrets by kind.
func (m *Masker) Touches(passages []string) (touched []bool, counts fact.Drops) {
	secrets, start := m.find(strings.Join(passages, between), &counts), 0
	for _, text := range passages {
		for len(secrets) > 0 && secrets[0].end <= start {
			secrets = secrets[1:]
		}
		touched = append(touched, len(secrets) > 0 && secrets[0].start < start+len(text))
		start += len(text) + len(between)
	}
	return touched, counts
}

// Plain is Mask for a text on its own, such as a name.
func (m *Masker) Plain(text string) string { return m.Mask(fact.Text{Title: text}).Title }

// span is the bytes of a text from start to end.
type span struct {
	start, end int
	// kind is what the span counts as. It is empty for the later parts of one secret.
	kind string
}

// find returns the spans to mask, in order and apart. Secrets that overlap or touch count as one.
func (m *Masker) find(text string, counts *fact.Drops) []span {
	var found []span
	if m.credentials != nil {
		found = append(m.credentials.keys(text), m.credentials.tokens(text)...)
	}
	found = append(found, m.phrases.find(text)...)
	for _, pattern := range m.patterns {
		for _, at := range pattern.FindAllStringIndex(text, -1) {
			if at[0] < at[1] {
				found = append(found, span{at[0], at[1], Phrases})
			}
		}
	}
	slices.SortStableFunc(found, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	var merged []span
	for _, s := range found {
		if last := len(merged) - 1; last >= 0 && s.start <= merged[last].end {
			merged[last].end = max(merged[last].end, s.end)
			continue
		}
		if merged = append(merged, s); s.kind != "" {
			counts.Add(s.kind, 1)
		}
	}
	return merged
}
