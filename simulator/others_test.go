package simulator

import (
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// Rule 5: other people and programs write to the same database.

// note is a label or a value that someone else wrote. It is known by its text, which is unique.
type note struct {
	// on is the identity of the node or relationship of ours that it was last seen on.
	on string
	// own says that it is on a node of theirs. Ticket is the note on such a node, if this one is on a relationship from it.
	own    bool
	ticket string
	// archivedBy is the host that took it out of the graph.
	archivedBy *host
}

var notePattern = regexp.MustCompile(`note\d+x`)

func (w *world) newNote(n note) string {
	w.notesWritten++
	text := fmt.Sprintf("note%dx", w.notesWritten)
	w.notes[text] = &n
	return text
}

// annotate gives the first node n that a pattern matches a label, a property and a relationship.
func (w *world) annotate(pattern string, params map[string]any) {
	ticket := w.newNote(note{own: true})
	maps.Copy(params, map[string]any{"label": w.newNote(note{}), "value": w.newNote(note{}), "ticket": ticket, "link": w.newNote(note{ticket: ticket})})
	w.cypher(`MATCH `+pattern+` WITH n ORDER BY n.source_id, n.id, n.key LIMIT 1 SET n:$($label), n[$value] = $value
		CREATE (:Ticket {id: $ticket, status: 'open'})-[:ABOUT {reference: $link}]->(n)`, params)
}

func (w *world) writeAsOthers(what string, about []passage) {
	if w.behind != nil {
		return
	}
	const source = `(s:Source {collection: 'default', text: $text})`
	params, key := map[string]any{}, ""
	if len(about) > 0 {
		key = strings.ToLower(about[0].saying().subject)
		params["key"], params["text"] = key, about[0].text()
	}
	switch what {
	case "entity":
		w.annotate(`(n:Thing {collection: 'default', key: $key})`, params)
	case "passage":
		w.annotate(source+` WITH s AS n`, params)
	case "document":
		w.annotate(source+`-[:IN_DOCUMENT]->(n)`, params)
	case "page":
		w.annotate(source+`-[:IN_DOCUMENT]->(d), (n:Page {collection: 'default'}) WHERE n.key = d.id`, params)
	case "relationship", "claim":
		params["value"] = w.newNote(note{})
		pattern := map[string]string{"relationship": `(:Thing {collection: 'default', key: $key})-[r:NEAR]->() WHERE r._claims > 0`, "claim": `()-[r:FROM_SOURCE]->` + source}[what]
		w.cypher(`MATCH `+pattern+` WITH r LIMIT 1 SET r[$value] = $value`, params)
	case "value": // a backfill would adopt it, and a second one would replace the first
		if !w.otherPipelineRan && !w.valueNoted[key] {
			params["value"], w.valueNoted[key] = w.newNote(note{}), true
			w.cypher(`MATCH (e:Thing {collection: 'default', key: $key}) WHERE e.code IS NULL SET e.code = $value`, params)
		}
	case "tickets":
		w.cypher(`MATCH (t:Ticket) SET t.status = t.status + ' again'`, nil)
	case "vendors":
		w.cypher(`CREATE (:Vendor {name: 'Quorvane', phone: $first}), (:Vendor {name: 'quorvane', phone: $second})`,
			map[string]any{"first": w.newNote(note{own: true}), "second": w.newNote(note{own: true})})
	case "pipeline":
		w.runOtherPipeline()
	case "edit":
		w.damageGraph(`MATCH (e:Thing {collection: 'default'}) WHERE e.code STARTS WITH 'zq' WITH e LIMIT 1 SET e.code = 'by hand' RETURN 1`, false)
	case "wipe":
		w.damageGraph(`MATCH (n:Source|SourceDocument|__Entity__ {collection: 'default'}) DETACH DELETE n RETURN 1`, true)
	}
	w.view = w.look()
	maps.DeleteFunc(w.notes, func(text string, n *note) bool { return n.archivedBy == nil && !strings.Contains(w.view.text, text) })
}

// runOtherPipeline writes today's files as neo4j-graphrag would, into a database that has no collection.
func (w *world) runOtherPipeline() {
	if w.view.exists || w.otherPipelineRan {
		return
	}
	w.otherPipelineRan = true
	for _, id := range slices.Sorted(maps.Keys(w.files)) {
		for _, p := range slices.DeleteFunc(w.files[id].passages(), func(p passage) bool { return p == notice || p.isRecord() }) {
			s := p.saying()
			w.cypher(`
				MERGE (d:Document {path: $path}) CREATE (c:Chunk {text: $text})-[:FROM_DOCUMENT]->(d)
				MERGE (a:Thing:__Entity__ {name: $subject}) CREATE (a)-[:FROM_CHUNK]->(c) SET a.summary = $summary
				FOREACH (_ IN CASE $object WHEN '' THEN [1] ELSE [] END | SET a += $values)
				FOREACH (_ IN CASE $object WHEN '' THEN [] ELSE [1] END |
					MERGE (b:Thing:__Entity__ {name: $object}) CREATE (b)-[:FROM_CHUNK]->(c) MERGE (a)-[r:NEAR]->(b) SET r += $values)`,
				map[string]any{
					"path": filepath.Join(w.dir, id), "text": p.text(), "subject": s.subject, "object": s.object,
					"values":  map[string]string{s.property: s.value},
					"summary": "known for " + p.word(), // no passage has these words, so each that names the subject adopts them
				})
		}
	}
}

// damageGraph changes what graph-sync wrote. Verify must notice, and repair it.
func (w *world) damageGraph(statement string, refreshMustNotice bool) {
	if !w.clean || !w.host.upToDate || w.host.incomplete || w.host.damaged || !w.steady || len(w.cypher(statement, nil)) == 0 {
		return
	}
	config := w.writeSettings(false)
	found := w.unchecked(config, "verify")
	w.check(found.err == nil && found.verification.Found > 0, wrongAnswer, "verify finds no damage: %v", found.err)
	w.view = w.look()
	maps.DeleteFunc(w.notes, func(text string, n *note) bool { return !strings.Contains(w.view.text, text) })
	if refreshMustNotice && maps.Equal(w.files, w.published) {
		r := w.unchecked(config, "refresh", "--full")
		w.check(!r.exit0() || maps.Equal(w.look().documents, w.published), notAFirstBuild, "refresh --full exits 0 after others removed our nodes")
	}
	repaired := w.do("verify", "--repair")
	w.check(repaired.err == nil && repaired.verification.Remaining == 0, wrongAnswer, "verify --repair leaves %+v: %v", repaired.verification.Differences, repaired.err)
}

func (w *world) checkOthers(c command, r result, after view) {
	for key, covered := range after.covered {
		w.check(!covered || after.facts[key]["code"] != "", othersNotBack, "a value of others on %q stays covered, and no claim covers it", key)
	}
	if len(w.notes) == 0 {
		return
	}
	records := fmt.Sprint(w.records(w.host))
	putsBack := r.err == nil && slices.Contains([]string{"refresh", "delete", "restore", "resolve"}, c[0])
	for text, n := range w.notes {
		if ticket := w.notes[n.ticket]; n.ticket != "" && (ticket == nil || !strings.Contains(after.text, n.ticket)) {
			delete(w.notes, text) // its relationship has lost its other end
			continue
		}
		if strings.Contains(after.text, text) {
			n.archivedBy = nil
			continue
		}
		left := n.archivedBy == nil
		if left {
			w.check(!n.own || c[0] == "dedup" || c.has("--prune-unattributed"), othersLost, "%s, on a node of others, left the graph unconfirmed", text)
			n.archivedBy, n.on = w.host, w.view.noted[text]
		}
		switch {
		case n.archivedBy != w.host:
		case !strings.Contains(records, text):
			// A purge archives nothing, and takes what was archived with its document.
			w.check(!n.own && (c.has("--purge") || w.everPurged && !left), othersLost, "%s, on the %s, is neither in the graph nor archived", text, n.on)
			delete(w.notes, text)
		case putsBack && n.on != "":
			w.check(!after.identities[n.on], othersNotBack, "the %s is there without %s", n.on, text)
			w.check(!left || !w.clearlyMoved(n.on, after), othersNotBack, "the %s has moved without %s", n.on, text)
		}
	}
}

// clearlyMoved reports whether an identity is that of a document, a passage or a Page that now has another id, and only one.
func (w *world) clearlyMoved(identity string, after view) bool {
	for from, version := range w.published {
		if _, stays := after.documents[from]; stays || !strings.Contains(identity, from) || after.decisions[from] != "" {
			continue
		}
		for to, is := range after.documents {
			if _, existed := w.published[to]; !existed && is == version && w.sources[sourceOf(from)] == mounted && after.decisions[to] == "" {
				unique := func(all map[string]content) bool {
					return len(slices.DeleteFunc(slices.Collect(maps.Values(all)), func(c content) bool { return !c.shares(version) })) == 1
				}
				return unique(w.published) && unique(after.documents) && after.identities[strings.ReplaceAll(identity, from, to)]
			}
		}
	}
	return false
}
