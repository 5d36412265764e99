package config

import (
	"errors"
	"slices"
	"strings"

	"graphsync/fact"
	"graphsync/internal/records"
	"graphsync/internal/rules"
	"graphsync/internal/upstream"
)

// Matcher returns a function that reports whether the extractor is for the document with an id.
// A kept version has the extractors of the document that it was.
func (e Extract) Matcher() func(id string) bool {
	filter, _ := upstream.NewFilter(e.Match, nil) // Load has checked the globs
	if len(e.Match) == 0 {
		return filter.Takes
	}
	return func(id string) bool { return filter.Takes(id) || filter.Takes(fact.OriginalID(id)) }
}

// Mapped returns a function that reports whether a records extractor is for the document with an id.
func (c Config) Mapped() func(id string) bool {
	var matchers []func(string) bool
	for _, e := range c.Extract {
		if e.Kind == fact.ByRecords {
			matchers = append(matchers, e.Matcher())
		}
	}
	return func(id string) bool {
		return slices.ContainsFunc(matchers, func(matches func(string) bool) bool { return matches(id) })
	}
}

func (r *reader) extractors(all []Extract) {
	for i, e := range all {
		key := item("extract", i)
		if !r.given(key) {
			key = "extract"
		}
		r.extractor(key, e)
	}
}

func (r *reader) extractor(key string, e Extract) {
	r.oneOf(key+".kind", e.Kind, fact.ByRules, fact.ByRecords, fact.ByModel, fact.ByCommand)
	r.oneOf(key+".reply", e.Reply, "json", "cypher")
	r.positive(key+".timeout", e.Timeout)
	r.endpoint(key+".base_url", e.BaseURL)
	r.variable(key+".api_key_env", e.APIKeyEnv)
	if _, err := upstream.NewFilter(e.Match, nil); err != nil {
		r.fault(key+".match", "%s", strings.TrimPrefix(err.Error(), "include "))
	} else if r.given(key+".match") && len(e.Match) == 0 {
		r.fault(key+".match", "an empty list matches nothing: give a glob, or remove it to match all documents")
	}
	switch {
	case e.Kind == fact.ByCommand:
		r.command(key+".command", e.Command)
	case e.Kind == fact.ByModel:
		r.service(key, e.BaseURL, e.Model)
	case e.Kind == fact.ByRecords:
		r.mappings(key+".records", e.Records)
	case r.given(key + ".kind"):
	case len(e.Command) > 0:
		r.fault(key+".command", "the default extractor would ignore it: add kind: command")
	case len(e.Records) > 0:
		r.fault(key+".records", "the default extractor would ignore it: add kind: records")
	case e.Model != "" || e.BaseURL != "":
		r.fault(key, "the default extractor would ignore the model: add kind: llm")
	}
	if r.given(key + ".rules") {
		_, err := rules.New(e.Rules)
		if fault, ok := errors.AsType[*rules.SettingError](err); ok {
			r.fault(key+".rules."+fault.Key, "%s", strings.ReplaceAll(fault.Err.Error(), "\n", "; "))
		}
	}
}

func (r *reader) mappings(key string, mappings []records.Mapping) {
	if len(mappings) == 0 {
		r.fault(key, "missing: give a list of mappings; graph-sync init FILE writes a first one")
		return
	}
	_, err := records.New(mappings)
	if fault, ok := errors.AsType[*records.SettingError](err); ok {
		r.fault(key+fault.Key, "%s", strings.ReplaceAll(fault.Err.Error(), "\n", "; "))
	}
}
