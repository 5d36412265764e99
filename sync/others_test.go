package sync

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"graphsync/internal/expect"
)

func TestWhatOthersAddFollowsItsNode(t *testing.T) {
	w := newWorld(t)
	const text = `Company "Norvane" OWNS Company "Tellick". It was bought in the autumn, after %s year of talks.`
	w.write("keep.md", `Company "Quill" has code "1".`)
	w.write("a.md", fmt.Sprintf(text, "a lnog"))
	w.refresh()
	const ours = `MATCH (e {collection: $c, key: 'norvane'})-[r:OWNS]->(), (e)-[c:FROM_SOURCE]->(p)-[:IN_DOCUMENT]->(d) `
	w.query(ours + `SET e:Starred, p:Starred, d:Starred, e.note = 'e', r.note = 'r', c.note = 'c', p.note = 'p', d.note = 'd'
		CREATE (u:Reader {collection: $c, id: 'ada'}), (u)-[:READ {note: 'ue'}]->(e), (u)-[:READ {note: 'up'}]->(p), (d)-[:SHOWN {note: 'du'}]->(u)`)
	const added = 11
	requireKept := func(after string, report Report, want Others) {
		t.Helper()
		expect.Same(t, "the notes after "+after, w.query(ours+`MATCH (u:Reader {collection: $c}), (u)-[ue:READ]->(e:Starred), (u)-[up:READ]->(p:Starred), (d:Starred)-[du:SHOWN]->(u)
			RETURN [each IN [e, r, c, p, d, ue, up, du] | each.note] AS notes`), []string{`{"notes":["e","r","c","p","d","ue","up","du"]}`})
		expect.Same(t, "what has the label after "+after, len(w.query(`MATCH (n:Starred {collection: $c}) RETURN 1`)), 3)
		expect.Same(t, "the counts of "+after, report.Graph.Others, want)
	}
	leave := func(path string) {
		t.Helper()
		w.remove(path)
		expect.Same(t, "the counts of a deletion", w.refresh().Graph.Others, Others{Archived: added})
		expect.Same(t, "what is left of theirs", w.query(`MATCH (n {collection: $c}) WHERE n:Starred OR n.note IS NOT NULL OR (n)--(:Reader) RETURN labels(n)`), nil)
	}

	leave("a.md")
	w.write("a.md", fmt.Sprintf(text, "a lnog"))
	requireKept("a return", w.refresh(), Others{PutBack: added})
	w.rename("a.md", "b.md")
	requireKept("a move", w.expect(Counts{Moved: 1, Unchanged: 1}), Others{})
	w.write("b.md", fmt.Sprintf(text, "a long"))
	requireKept("a correction", w.expect(Counts{Changed: 1, Unchanged: 1}), Others{})
	for _, edit := range []string{`SET p.page = 9`, `SET c.values = '{"code":"forged"}'`, `SET r._claims = 7, e._winners = '', d.sha256 = 'other'`} {
		w.query(ours + edit)
		v, err := w.engine().Verify(t.Context(), true)
		w.must(err)
		expect.Same(t, "found and mended", v.Found > 0 && v.Remaining == 0, true)
		requireKept("a repair of "+edit, Report{}, Others{})
	}

	leave("b.md")
	w.write("b.md", fmt.Sprintf(text, "a long"))
	w.host().refresh()
	requireKept("a return through another host", w.refresh(), Others{PutBack: added})
	// This is an addition and a deletion, so all that was not on the entity or its relationship passes through the archive.
	w.remove("b.md")
	w.write("new/b.md", fmt.Sprintf(text, "a whole long"))
	requireKept("a move with an edit", w.expect(Counts{Added: 1, Deleted: 1, Unchanged: 1}), Others{Archived: 7, PutBack: 7})
	w.requireSound()

	leave("new/b.md")
	w.tune = func(e *Engine) { e.options.Now = func() time.Time { return time.Now().Add(31 * 24 * time.Hour) } }
	collected, err := w.engine().GC(t.Context(), GCOptions{})
	w.must(err)
	expect.Same(t, "records that gc removes: the entity, its relationship, the passage and the document", collected.Others, 4)
}

func TestAValueOfOthersIsBackWhenNoClaimCoversIt(t *testing.T) {
	w := newWorld(t)
	const ours = `MATCH (e {collection: $c, key: 'norvane'})-[r:OWNS]->() `
	requireValues := func(when, want string) {
		t.Helper()
		w.refresh()
		expect.Same(t, "the values "+when, w.query(ours+`RETURN e.city + ' ' + r.share AS v`), []string{`{"v":"` + want + `"}`})
	}
	claim := func(city, share string) {
		w.write("claim.md", fmt.Sprintf(`Company "Norvane" has city %q. Company "Norvane" OWNS Company "Tellick" with share %q.`, city, share))
	}
	w.write("keep.md", `Company "Quill" has code "1".`)
	w.write("a.md", owns)
	w.refresh()
	w.query(ours + `SET e.city = 'Bergen', r.share = 'half'`)
	claim("Oslo", "60")
	requireValues("under a claim", "Oslo 60")
	w.requireSound()
	w.remove("claim.md")
	requireValues("once the claim is gone", "Bergen half")

	claim("Oslo", "60")
	w.refresh()
	w.remove("claim.md")
	w.remove("a.md")
	w.expect(Counts{Deleted: 2, Unchanged: 1})
	w.write("a.md", owns)
	claim("Oslo", "60")
	requireValues("when the entity returns with the claim", "Oslo 60")
	w.remove("claim.md")
	requireValues("once that claim is gone", "Bergen half")

	claim("Oslo", "60")
	w.refresh()
	w.query(ours + `SET e.city = 'Tromsø', r.share = 'most'`)
	claim("Bodø", "70")
	requireValues("when a claim that they wrote over changes", "Bodø 70")
	w.remove("claim.md")
	requireValues("that they wrote over a claim", "Tromsø most")
	expect.Same(t, "what is still covered", w.query(ours+`RETURN coalesce(e._covered, r._covered) AS covered`), []string{`{"covered":null}`})
	w.requireSound()
}

func TestOnlyCredentialsAndRelationshipsWithNoEndAreNotPutBack(t *testing.T) {
	w := newWorld(t)
	w.write("a.md", owns)
	w.refresh()
	const norvane = `MATCH (e {collection: $c, key: 'norvane'}) `
	w.query(norvane + `SET e.secretary = 'Ada', e.api_key_required = 'yes', e.Api_Key = 'marker-secret', e.feed = 'https://ada:marker-secret@example.com/feed'
		WITH e UNWIND [{id: 1, text: 'to be rewritten'}, {text: 'call them on Monday'}, {id: 2, text: 'the same words'}, {text: 'to be replaced'}] AS note
		CREATE (n:Note)-[:ABOUT]->(e) SET n = note, n.collection = $c`)
	deleted := w.delete(DeleteOptions{Names: []string{"a.md"}, Confirm: true})
	expect.Same(t, "the counts", deleted.Graph.Others, Others{Archived: 7, Credentials: 2})
	w.requireNoTrace("marker-secret")

	// Neo4j reuses an element id when it likes, so the last two notes become other nodes in place.
	w.query(`UNWIND [['to be rewritten', {id: 1, text: 'all new'}], ['call them on Monday', {text: 'call them on Friday'}],
		  ['the same words', {id: 3, text: 'the same words'}], ['to be replaced', {text: 'a stranger'}]] AS edit
		MATCH (n:Note {collection: $c, text: edit[0]}) SET n = edit[1], n.collection = $c`)
	restored := w.restore(RestoreOptions{Run: deleted.Run})
	expect.Same(t, "the counts", restored.Graph.Others, Others{PutBack: 5})
	contains(t, "the notices", strings.Join(restored.Notices, "\n"), "(2) stay archived")
	expect.Same(t, "their notes", w.query(norvane+`MATCH (n)-[:ABOUT]->(e) RETURN n.text AS n`), []string{`{"n":"all new"}`, `{"n":"call them on Friday"}`})
	expect.Same(t, "their values", w.query(norvane+`RETURN [e.secretary, e.api_key_required, e.Api_Key, e.feed] AS v`), []string{`{"v":["Ada","yes",null,"https://example.com/feed"]}`})
	w.write("b.md", `Company "Quill" has code "1".`)
	expect.Same(t, "the notices of a later run", w.refresh().Notices, nil)
}

func refreshesBesideAConstraint(w *world) {
	w.query(`CREATE CONSTRAINT badges FOR (b:Badge) REQUIRE b.serial IS UNIQUE`)
	defer w.query(`DROP CONSTRAINT badges`)
	const badges = `MATCH (b:Badge) RETURN coalesce(b.key, b.id, 'passage') + ' ' + b.serial AS b`
	w.write("keep.md", `Company "Quill" has code "1".`)
	w.write("a.md", owns)
	w.refresh()
	w.query(`MATCH (e {key: 'norvane'})-[:FROM_SOURCE]->(p)-[:IN_DOCUMENT]->(d) SET e:Badge, p:Badge, d:Badge, e.serial = 1, p.serial = 2, d.serial = 3`)
	w.rename("a.md", "b.md")
	w.expect(Counts{Moved: 1, Unchanged: 1})
	w.remove("b.md")
	w.refresh()

	w.query(`CREATE (:Badge {id: 'theirs', serial: 1})`)
	w.write("b.md", owns)
	contains(w.t, "the notices", fmt.Sprint(w.expect(Counts{Added: 1, Unchanged: 1}).Notices), `Company "Norvane" stays archived`)
	expect.Same(w.t, "the badges", w.query(badges), []string{`{"b":"docs/b.md 3"}`, `{"b":"passage 2"}`, `{"b":"theirs 1"}`})
	w.query(`MATCH (b:Badge {id: 'theirs'}) DELETE b`)
	w.write("keep.md", `Company "Quill" has code "2".`)
	w.refresh()
	contains(w.t, "the badges once the serial is free", fmt.Sprint(w.query(badges)), "norvane 1")

	// The constraint can also refuse a covered value as it returns, and a claimed one.
	w.write("claim.md", `Company "Norvane" has serial "claimed".`)
	w.refresh()
	w.query(`CREATE (:Badge {id: 'theirs', serial: 1}), (:Badge {id: 'named', serial: 'taken'})`)
	w.remove("claim.md")
	contains(w.t, "the notices", fmt.Sprint(w.expect(Counts{Deleted: 1, Unchanged: 2}).Notices), `Company "Norvane" stays archived`)
	w.query(`MATCH (b:Badge {id: 'theirs'}) DELETE b`)
	w.write("claim.md", `Company "Norvane" has serial "taken".`)
	w.write("keep.md", `Company "Quill" has code "3".`)
	contains(w.t, "the reason", w.expect(Counts{Failed: 1, Changed: 1, Unchanged: 1}).Problems[0].Reason, "Badge")
	contains(w.t, "the badges at last", fmt.Sprint(w.query(badges)), "norvane 1")
	w.requireSound()
}
