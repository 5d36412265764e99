// Package ask holds the questions as people and programs write them, whether as flags, in an address or as a
// tool's arguments. It also bounds how many of them run at once, and for how long.
package ask

import (
	"strconv"
	"time"

	"graphsync/internal/config"
	"graphsync/internal/result"
	"graphsync/sync"
)

// Filters narrow a search. A field's jsonschema tag describes it to a model, and in the API's description.
type Filters struct {
	Source []string `json:"source,omitempty" jsonschema:"Only documents of these sources. A document's id starts with its source's name."`
	Path   []string `json:"path,omitempty" jsonschema:"Only documents whose id or path matches one of these globs, such as guides/**."`
	Where  []string `json:"where,omitempty" jsonschema:"Only documents whose front matter or metadata meets all of these conditions. Write each as FIELD=VALUE, such as status=final."`
	Since  string   `json:"since,omitempty" jsonschema:"Only documents that changed since a date such as 2026-01-31, or within an age such as 30d."`
	Mode   string   `json:"mode,omitempty" jsonschema:"graph (the default) also follows links and shared entities from the best passages. keyword matches words alone. vector and hybrid need an embedder."`
	Hops   int      `json:"hops,omitempty" jsonschema:"Steps through the graph in mode graph: 1 (the default) or 2."`
	Limit  int      `json:"limit,omitempty" jsonschema:"How many passages to find: 10 by default, and at most 1000."`
}

// Search returns the options of a search for some words.
func (f Filters) Search(query string) (sync.SearchOptions, error) {
	since, err := parseTime("since", f.Since)
	return sync.SearchOptions{
		Query: query, Mode: sync.SearchMode(f.Mode), Limit: f.Limit, Hops: f.Hops, Sources: f.Source, Paths: f.Path, Where: f.Where, Since: since,
	}, err
}

// Subject names a document or an entity.
type Subject struct {
	Name   string `json:"name" jsonschema:"An entity's name, or a document's id. Case and spacing do not matter in a name."`
	Entity bool   `json:"entity,omitempty" jsonschema:"Take a document's id for the name of its Page, to get its metadata and links in place of its text."`
}

// Fact names an entity, or a relationship between two.
type Fact struct {
	Name  string `json:"name" jsonschema:"An entity's name."`
	Type  string `json:"type,omitempty" jsonschema:"With other: the type of a relationship between the two, in either direction, such as WORKS_AT."`
	Other string `json:"other,omitempty" jsonschema:"With type: the name of the entity at the relationship's other end."`
}

// Why returns the options that explain a fact.
func (f Fact) Why(part Part) (sync.WhyOptions, error) {
	if (f.Type == "") != (f.Other == "") {
		return sync.WhyOptions{}, result.Usagef("give both type and other for a relationship, or neither for an entity")
	}
	return sync.WhyOptions{Name: f.Name, Type: f.Type, Other: f.Other, Offset: part.Offset, Limit: part.Limit}, nil
}

// Period chooses a stretch of the history.
type Period struct {
	Since  string `json:"since,omitempty" jsonschema:"Start at a date such as 2026-01-31 or an age such as 7d, or after the run with this number. The default is the start of the history."`
	Until  string `json:"until,omitempty" jsonschema:"End at a date or an age, or after the run with this number. The default is now."`
	Name   string `json:"name,omitempty" jsonschema:"Only the changes of this document, folder, glob or entity, which may be gone."`
	Entity bool   `json:"entity,omitempty" jsonschema:"Take name for an entity's, even if a document has it."`
}

// Changes returns the options that list a period's changes.
func (p Period) Changes(part Part) (options sync.ChangesOptions, err error) {
	options = sync.ChangesOptions{Name: p.Name, Entity: p.Entity, Offset: part.Offset, Limit: part.Limit}
	if options.SinceRun, options.Since, err = parseWhen("since", p.Since); err != nil {
		return options, err
	}
	options.UntilRun, options.Until, err = parseWhen("until", p.Until)
	if err == nil && p.Until != "" && options.UntilRun == 0 && options.Until.IsZero() { // the engine would take it for the default
		err = result.Usagef("--until %s: give a run above 0; graph-sync log lists the runs", p.Until)
	}
	return options, err
}

// Part selects some items of a list.
type Part struct {
	Offset int `json:"offset,omitempty" jsonschema:"How many items to skip."`
	Limit  int `json:"limit,omitempty" jsonschema:"How many items to give. The default is the command's."`
}

// parseWhen reads a run's id, or else what parseTime takes.
func parseWhen(flag, text string) (run int64, at time.Time, err error) {
	if run, err := strconv.ParseInt(text, 10, 64); err == nil {
		return run, at, nil
	}
	at, err = parseTime(flag, text)
	return 0, at, err
}

// parseTime reads a date in this machine's time zone, a time with its zone, or an age.
func parseTime(flag, text string) (time.Time, error) {
	if text == "" {
		return time.Time{}, nil
	}
	for _, layout := range []string{time.DateOnly, time.RFC3339} {
		if since, err := time.ParseInLocation(layout, text, time.Local); err == nil {
			return since, nil
		}
	}
	if age, err := config.ParseDuration(text); err == nil {
		return time.Now().Add(-age), nil
	}
	return time.Time{}, result.Usagef("--%s %s: give a date such as 2026-01-31, a time such as 2026-01-31T09:00:00Z, or an age such as 30d", flag, text)
}
