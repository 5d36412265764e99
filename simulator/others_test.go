package simulator

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
)

// Rule 5: other people and programs write to the same database.

// note is a value that someone else wrote. It is known by its text, which is unique.
type note struct {
	// on is "entity", "passage" or "own" for a node of theirs, and key names the entity.
	on, key string
	// archivedBy is the host that took it out of the graph, and merged says that dedup did.
	archivedBy *host
	merged     bool
}

func (w *world) newNote(on, key string) string {
	w.notesWritten++
	text := fmt.Sprintf("note%dx", w.notesWritten)
	w.notes[text] = &note{on: on, key: key}
	return text
}

func (w *world) writeAsOthers(what string, about []passage) {
	if w.behind != nil {
		return
	}
	switch what {
	case "entity":
		key := strings.ToLower(about[0].saying().subject)
		w.cypher(`MATCH (e:Thing {collection: 'default', key: $key}) SET e[$value] = $value
			CREATE (:Ticket {reference: $ticket})-[:ABOUT {reference: $link}]->(e)`,
			map[string]any{"key": key, "value": w.newNote("entity", key), "link": w.newNote("entity", key), "ticket": w.newNote("own", "")})
	case "passage":
		w.cypher(`MATCH (s:Source {collection: 'default', text: $text}) SET s[$value] = $value`,
			map[string]any{"text": about[0].text(), "value": w.newNote("passage", "")})
	case "vendors":
		w.cypher(`CREATE (:Vendor {name: 'Quorvane', phone: $first}), (:Vendor {name: 'quorvane', phone: $second})`,
			map[string]any{"first": w.newNote("own", ""), "second": w.newNote("own", "")})
	case "pipeline":
		w.runOtherPipeline()
	case "edit":
		w.damageGraph(`MATCH (e:Thing {collection: 'default'}) WHERE e.code IS NOT NULL WITH e LIMIT 1 SET e.code = 'by hand' RETURN 1`, false)
	case "wipe":
		w.damageGraph(`MATCH (n:Source|SourceDocument|__Entity__ {collection: 'default'}) DETACH DELETE n RETURN 1`, true)
	}
	w.view = w.look()
	maps.DeleteFunc(w.notes, func(text string, n *note) bool { return n.archivedBy == nil && !strings.Contains(w.view.text, text) })
}

// runOtherPipeline writes today's files as neo4j-graphrag would, into a database that has no collection.
func (w *world) runOtherPipeline() {
	if w.view.exists || len(w.loaded) > 0 {
		return
	}
	for _, id := range slices.Sorted(maps.Keys(w.files)) {
		for _, p := range w.files[id].passages() {
			s := p.saying()
			w.cypher(`
				MERGE (d:Document {path: $path}) CREATE (c:Chunk {text: $text})-[:FROM_DOCUMENT]->(d)
				MERGE (a:Thing:__Entity__ {name: $subject}) CREATE (a)-[:FROM_CHUNK]->(c)
				FOREACH (_ IN CASE $object WHEN '' THEN [1] ELSE [] END | SET a += $values)
				FOREACH (_ IN CASE $object WHEN '' THEN [] ELSE [1] END |
					MERGE (b:Thing:__Entity__ {name: $object}) CREATE (b)-[:FROM_CHUNK]->(c) MERGE (a)-[r:NEAR]->(b) SET r += $values)`,
				map[string]any{
					"path": filepath.Join(w.dir, id), "text": p.text(), "subject": s.subject, "object": s.object,
					"values": map[string]string{s.property: s.value},
				})
			w.loaded[p] = true
		}
	}
}

// damageGraph changes what graph-sync wrote. Verify must notice, and repair it.
func (w *world) damageGraph(statement string, refreshMustNotice bool) {
	if !w.clean || !w.host.upToDate || w.host.incomplete || w.host.damaged || w.settled == nil || len(w.cypher(statement, nil)) == 0 {
		return
	}
	config := w.writeSettings(false)
	found := command{"verify"}.execute(w.t.Context(), config)
	w.check(found.err == nil && found.verification.Found > 0, wrongAnswer, "verify finds no damage: %v", found.err)
	w.view = w.look()
	maps.DeleteFunc(w.notes, func(text string, n *note) bool { return !strings.Contains(w.view.text, text) })
	if refreshMustNotice && maps.Equal(w.files, w.published) {
		r := command{"refresh", "--full"}.execute(w.t.Context(), config)
		w.check(!r.exit0() || maps.Equal(w.look().documents, w.published), notAFirstBuild, "refresh --full exits 0 after others removed our nodes")
	}
	repaired := w.do("verify", "--repair")
	w.check(repaired.err == nil && repaired.verification.Remaining == 0, wrongAnswer, "verify --repair leaves %+v: %v", repaired.verification.Differences, repaired.err)
}

func (w *world) checkOthers(c command, r result, after view) {
	if len(w.notes) == 0 {
		return
	}
	records := fmt.Sprint(w.records(w.host))
	for text, n := range w.notes {
		if strings.Contains(after.text, text) {
			n.archivedBy = nil
			continue
		}
		if n.archivedBy == nil {
			confirmed := c[0] == "dedup" || c.has("--prune-unattributed")
			w.check(n.on != "own" || confirmed, othersLost, "%s, on a node of others, left the graph unconfirmed", text)
			n.archivedBy, n.merged = w.host, c[0] == "dedup"
		}
		switch {
		case n.archivedBy == w.host && !strings.Contains(records, text):
			// A purge archives nothing, and takes what was archived with its document.
			check := either(n.on == "passage", passageNoteLost, either(n.merged && (w.everPurged || c.has("--purge")), purgeErasesUnrelated, othersLost))
			w.check(n.on == "entity" && (c.has("--purge") || w.everPurged && !strings.Contains(w.view.text, text)), check, "%s is neither in the graph nor archived", text)
			delete(w.notes, text)
		case n.on == "entity" && after.facts[n.key] != nil:
			byRestore := c[0] == "restore" && r.exit0() && n.archivedBy == w.host && w.view.facts[n.key] == nil
			w.check(false, either(byRestore, othersNotBack, othersStayArchived), "%q is back without %s", n.key, text)
			delete(w.notes, text)
		}
	}
}
