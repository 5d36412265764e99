package simulator

import (
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"graphsync/sync"
)

// What changes says between two runs must be the difference of the two exports.

// exportedFact is an entity, a relationship or, with a property, a value of either.
type exportedFact struct{ label, key, kind, toLabel, toKey, property string }

// exported holds each value in JSON, and "exists" for each entity and relationship.
type exported map[exportedFact]string

// milestone is the graph as a host's run left it.
type milestone struct {
	run   int64
	join  string
	facts exported
}

// readFacts leaves out what others have noted, and the names, which an entity's coming and going implies.
func (w *world) readFacts(export string) exported {
	type end struct{ Type, Key string }
	facts := exported{}
	for text := range strings.Lines(export) {
		var line struct {
			Kind, Type, Key string
			From, To        end
			Properties      map[string]json.RawMessage
		}
		w.must(json.Unmarshal([]byte(text), &line))
		f := exportedFact{label: line.Type, key: line.Key}
		if line.Kind == "relationship" {
			f = exportedFact{line.From.Type, line.From.Key, line.Type, line.To.Type, line.To.Key, ""}
		} else if line.Kind != "entity" {
			continue
		}
		facts[f] = "exists"
		for property, value := range line.Properties {
			if f.property = property; !strings.HasPrefix(property, "note") {
				facts[f] = string(value)
			}
		}
	}
	return facts
}

// moved returns the facts with the Pages of some documents under their new ids.
func (e exported) moved(moves map[string]string) exported {
	after := exported{}
	for f, value := range e {
		if to, moves := moves[f.key]; moves {
			value = strings.NewReplacer(`"`+f.key+`"`, `"`+to+`"`, `"`+path.Base(f.key)+`"`, `"`+path.Base(to)+`"`).Replace(value)
			f.key = to
		}
		if to, moves := moves[f.toKey]; moves {
			f.toKey = to
		}
		after[f] = value
	}
	return after
}

// checkHistory follows a command that wrote. It compares with the host's last milestone, or in turn with its first.
func (w *world) checkHistory(c command, r result) {
	h := w.host
	// A purge takes its text out of the history, and the others change the graph without a document's version.
	if c.has("--purge") || c.has("--repair") || c[0] == "backfill" || c[0] == "dedup" {
		for _, each := range w.hosts {
			each.milestones = nil
		}
		return
	}
	if r.err != nil || r.report.Run == 0 {
		return
	}
	config := w.writeSettings(false)
	export := w.unchecked(config, "export")
	w.must(export.err)
	now := milestone{r.report.Run, w.settings["join"], w.readFacts(export.export)}
	earlier := slices.DeleteFunc(slices.Clone(h.milestones), func(m milestone) bool { return m.join != now.join })
	if h.milestones = append(h.milestones, now); len(earlier) == 0 {
		return
	}
	since := earlier[(len(earlier)-1)*(len(earlier)%2)]
	answer := w.unchecked(config, "changes", "--since", fmt.Sprint(since.run))
	w.check(answer.err == nil, commandFails, "changes: %v", answer.err)
	if slices.ContainsFunc(answer.changes.Documents, func(d sync.DocumentChange) bool { return d.Incomplete }) {
		w.check(w.everPurged || w.everUnlisted || len(w.hosts) > 1, wrongHistory, "versions are missing since run %d", since.run)
		w.coverage.shaping["changes: incomplete"]++
		return
	}
	w.coverage.shaping["changes: compared"]++
	w.compareChanges(since, now, answer.changes)
}

func (w *world) compareChanges(since, now milestone, changes sync.Changes) {
	moves, told := map[string]string{}, map[exportedFact][2]string{}
	for _, d := range changes.Documents {
		if d.From != "" {
			moves[d.From] = d.ID
		}
		for _, c := range d.Facts {
			f := exportedFact{label: c.Entity.Type, key: c.Key, kind: c.Relationship, toKey: c.ToKey, property: c.Property}
			if c.To != nil {
				f.toLabel = c.To.Type
			}
			if told[f] = [2]string{string(c.Was), string(c.Is)}; c.Property == "" {
				told[f] = map[sync.Action][2]string{sync.Added: {"", "exists"}, sync.Withdrawn: {"exists", ""}}[c.Action]
			}
			cited := (c.Before != nil) == (c.Action != sync.Added) && (c.After != nil) == (c.Action != sync.Withdrawn)
			w.check(cited && c.Run > since.run && c.Run <= now.run, wrongHistory, "%+v has the wrong citations or run", c)
		}
	}
	before, want := since.facts.moved(moves), map[exportedFact][2]string{}
	both := maps.Clone(before)
	maps.Copy(both, now.facts)
	for f := range both {
		was, is := before[f], now.facts[f]
		switch {
		case strings.HasPrefix(was, `"note`) || strings.HasPrefix(is, `"note`): // others' value hides ours
			delete(told, f)
		case was != is && (f.property != "name" || was != "" && is != ""):
			want[f] = [2]string{was, is}
		}
	}
	lines := func(changes map[exportedFact][2]string) string {
		return strings.ReplaceAll(fmt.Sprint(changes), "] {", "]\n{")
	}
	w.checkSame(lines(told), lines(want), wrongHistory, fmt.Sprintf("the changes from run %d to run %d", since.run, now.run))
}
