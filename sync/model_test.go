package sync

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"graphsync/fact"
	"graphsync/internal/expect"
	"graphsync/internal/failpoint"
	"graphsync/internal/model/modeltest"
	"graphsync/internal/saytest"
)

// modelRig is a world with a scripted model server.
type modelRig struct {
	*world
	model *modeltest.Server
}

func newModelRig(t *testing.T) modelRig {
	t.Helper()
	w := modelRig{newWorld(t), modeltest.New(t)}
	w.model.OnChat(faithfulChat)
	return w
}

// faithfulChat answers with what the passage says.
func faithfulChat(r modeltest.Request) modeltest.Response {
	reply, _ := saytest.Extract(r.Text)
	content, _ := json.Marshal(reply)
	return modeltest.Response{Content: string(content)}
}

func (w modelRig) useChat(name string, more ...string) {
	w.settings["extract"] = fmt.Sprintf("{kind: llm, base_url: %q, model: %s, %s}", w.model.URL, name, strings.Join(more, ", "))
}

// script gives the answer to passages that hold a word. The others get faithfulChat's.
func (w modelRig) script(answers map[string]modeltest.Response) {
	w.model.OnChat(func(r modeltest.Request) modeltest.Response {
		for word, answer := range answers {
			if strings.Contains(r.Text, word) {
				return answer
			}
		}
		return faithfulChat(r)
	})
}

// sent checks the chat calls and the embedded texts since it was last asked.
func (w modelRig) sent(chats, embedded int) {
	w.t.Helper()
	expect.Same(w.t, "chat calls and embedded texts", []int{w.model.ChatCalls(), w.model.EmbeddedTexts()}, []int{chats, embedded})
	w.model.Reset()
}

// reasonGiven returns the report's problem with a subject.
func reasonGiven(t *testing.T, report Report, subject string) string {
	t.Helper()
	at := slices.IndexFunc(report.Problems, func(p Problem) bool { return p.Subject == subject })
	if at < 0 {
		t.Fatalf("%s is not among the problems: %+v", subject, report.Problems)
	}
	return report.Problems[at].Reason
}

func TestModelFailuresKeepOldFactsAndAreNotCached(t *testing.T) {
	w := newModelRig(t)
	w.useChat("m")
	failures := []struct {
		word, reason string
		answer       modeltest.Response
	}{
		{"empty", "empty", modeltest.Response{}},
		{"spent", "cut off", modeltest.Response{FinishReason: "length"}},
		{"cutoff", "cut off", modeltest.Response{Content: `{"entities": [{"id": "a", "type": "Pump", "name": "Tarn"}, {"id`, FinishReason: "length"}},
		{"chatty", "", modeltest.Response{Content: "I am happy to help! What would you like to know?"}},
		{"filtered", "content filter", modeltest.Error(http.StatusBadRequest, "content_filter", "The prompt was filtered.")},
	}
	answers := map[string]modeltest.Response{}
	for _, f := range failures {
		w.write(f.word+".md", fmt.Sprintf(`Pump "Tarn %d" has state "old".`, len(answers)))
		answers[f.word] = f.answer
	}
	w.write("nothing.md", `Valve "Sill" has state "gone".`)
	w.expect(Counts{Added: 6})

	w.script(answers)
	for i, f := range failures {
		// The word is in every quarter, so that the retries on smaller input fail too.
		w.write(f.word+".md", strings.Repeat(f.word+" ", 12)+fmt.Sprintf(`Pump "Tarn %d" has state "new".`, i))
	}
	w.write("nothing.md", "No facts here.")
	w.writeMany("fine", 9)
	report := w.expect(Counts{Added: 9, Changed: 1, Failed: 5})
	expect.Same(t, "outcome", report.Outcome(), OutcomePartial)
	for _, f := range failures {
		contains(t, "the reason", reasonGiven(t, report, "docs/"+f.word+".md"), f.reason)
	}
	states := func() []string {
		return w.query(`MATCH (e:__Entity__ {collection: $c}) WHERE e.state IS NOT NULL RETURN e.state AS state, count(*) AS n`)
	}
	expect.Same(t, "states after the failures", states(), []string{`{"n":5,"state":"old"}`})

	w.script(nil)
	w.model.Reset()
	w.expect(Counts{Changed: 5, Unchanged: 10})
	w.sent(5, 0)
	expect.Same(t, "states after the retry", states(), []string{`{"n":5,"state":"new"}`})

	// Empty lists were a result, so a copy of that passage costs nothing.
	w.write("copy.md", "No facts here.")
	w.expect(Counts{Added: 1, Unchanged: 15})
	w.sent(0, 0)
	w.requireSound()
}

func TestModelRepliesAreRepairedOrCounted(t *testing.T) {
	w := newModelRig(t)
	w.useChat("m")
	replies := map[string]string{
		"Decoy and Ada": `<think>Maybe {"entities": [{"id": "d", "type": "Person", "name": "Decoy"}], "relationships": []}</think>` +
			"\n```json\n" + `{"entities": [{"id": "a", "type": "Person", "name": "Ada"}], "relationships": []}` + "\n```\nHope that helps!",
		"Norvane": `{"entities": [{"id": "n", "type": "Company", "name": "Norvane", "properties":
			{"address": {"city": "Oslo"}, "mixed": [1, "a"], "void": null, "uid": "mine", "collection": "other"}}], "relationships": []}`,
		"Anvil, Bolt, Chisel, Drill": `{"entities": [{"id": "a", "type": "", "name": "Anvil"}, {"id": "b", "type": "Tool/Part", "name": "Bolt"},
			{"id": "c", "type": "X` + "`" + `) DETACH DELETE n //", "name": "Chisel"}, {"id": "d", "type": "Source", "name": "Drill"}], "relationships": []}`,
		"Tellick": `{"entities": [{"id": "t", "type": "Company", "name": "Tellick"}, {"id": "i", "type": "Company", "name": "Invented"}],
			"relationships": [{"from": "t", "to": "unlisted", "type": "OWNS"}]}`,
	}
	answers := map[string]modeltest.Response{}
	for text, content := range replies {
		w.write(text+".md", text)
		answers[text] = modeltest.Response{Content: content}
	}
	w.script(answers)
	report := w.expect(Counts{Added: 4})
	w.sent(4, 0)
	expect.Same(t, "drops", report.Dropped, fact.Drops{
		"null property": 1, "property stored as JSON text": 2, "reserved property name": 2,
		"entity type replaced by the fallback": 2, "relationship with an unknown end": 1, "entity not in the passage": 1,
	})
	names := `MATCH (e:__Entity__ {collection: $c}) RETURN [l IN labels(e) WHERE l <> '__Entity__' | l + ' ' + e.name] AS e`
	expect.Same(t, "entities", w.query(names), []string{
		`{"e":["Company Norvane"]}`, `{"e":["Company Tellick"]}`, `{"e":["Person Ada"]}`, `{"e":["ToolPart Bolt"]}`,
		`{"e":["Topic Anvil"]}`, `{"e":["Topic Drill"]}`, `{"e":["XDETACHDELETEN Chisel"]}`,
	})
	expect.Same(t, "values", w.query(`MATCH (e:Company {collection: $c, name: 'Norvane'}) RETURN [e.address, e.mixed, e.void, e.uid = 'mine'] AS v`),
		[]string{`{"v":["{\"city\":\"Oslo\"}","[1,\"a\"]",null,false]}`})

	// The checkpoint holds the reply as it was, so the check can be turned off for nothing.
	w.useChat("m", "grounding: false")
	w.expect(Counts{Changed: 4})
	w.sent(0, 0)
	contains(t, "the export", w.export(), "Invented")
	w.requireSound()
}

func TestModelMergeRepliesAreParsedAndNeverRun(t *testing.T) {
	w := newModelRig(t)
	w.useChat("m", "reply: cypher")
	w.settings["schema"] = "{name_property: title}"
	replies := map[string]string{
		"Optyka, Wydział Fizyki": `MERGE (node1:Course {title: 'Optyka', context: '4 ECTS | sala {B}'})|MERGE (node2:Faculty {title: "Wydział Fizyki"})|MERGE` +
			"\n(node1)-[:OFFERED_BY]->(node2)|",
		"Żaneta O'Hara":    `merge (p:Professor {title: 'Żaneta O\'Hara', context: 'https://uni.example/zo', room: 114})`,
		"Geodezja":         "Here you are:\n```cypher\nMERGE (a:`kierunek` {title: 'Geodezja'}) MERGE (a) RETURN a\n```",
		"Hydrologia, Lato": `MERGE (c:Course {title: 'Hydrologia'})-[:PART_OF {since: date('2027-03-01')}]->(s:Semester {title: 'Lato'})`,
		"Aula A, B-9":      `MERGE (r)-[:LOCATED_IN]->(b)|MERGE (r:Room {title: 'Aula A'})|MERGE (b:Building {title: 'B-9'})`,
		"Dzień Sportu, Lato": `MERGE (k:DayOff {key: 'dzien sportu'}) ON CREATE SET k.title = 'Dzien Sportu'|` +
			`MERGE (k)<-[:HAS_DAY_OFF]-(:Semester {title: 'Lato'})`,
	}
	answers := map[string]modeltest.Response{}
	for text, content := range replies {
		w.write(text+".md", text)
		answers[text] = modeltest.Response{Content: content}
	}
	w.script(answers)
	w.expect(Counts{Added: 6})
	expect.Same(t, "entities with their context, room and sources", w.query(`
		MATCH (e:__Entity__ {collection: $c})
		RETURN [[l IN labels(e) WHERE l <> '__Entity__'][0], e.title, e.context, e.room, COUNT { (e)-[:FROM_SOURCE]->() }] AS e`), []string{
		`{"e":["Building","B-9",null,null,1]}`, `{"e":["Course","Hydrologia",null,null,1]}`, `{"e":["Course","Optyka","4 ECTS | sala {B}",null,1]}`,
		`{"e":["DayOff","Dzien Sportu",null,null,1]}`, `{"e":["Faculty","Wydział Fizyki",null,null,1]}`,
		`{"e":["Kierunek","Geodezja",null,null,1]}`, `{"e":["Professor","Żaneta O'Hara","https://uni.example/zo",114,1]}`,
		`{"e":["Room","Aula A",null,null,1]}`, `{"e":["Semester","Lato",null,null,2]}`,
	})
	expect.Same(t, "relationships", w.query(`MATCH (a:__Entity__ {collection: $c})-[r]->(b:__Entity__) RETURN [a.title, type(r), b.title, r.since] AS r`), []string{
		`{"r":["Aula A","LOCATED_IN","B-9",null]}`, `{"r":["Hydrologia","PART_OF","Lato","2027-03-01"]}`,
		`{"r":["Lato","HAS_DAY_OFF","Dzien Sportu",null]}`, `{"r":["Optyka","OFFERED_BY","Wydział Fizyki",null]}`,
	})

	// These would harm only this test's collection, were they run.
	ours := fmt.Sprintf("MATCH (n {collection: '%s'})", w.collection)
	before := w.export()
	w.write("Geodezja.md", "Geodezja, edited")
	for _, hostile := range []string{ours + " DETACH DELETE n", ours + " SET n.title = 'x' RETURN n"} {
		w.script(map[string]modeltest.Response{"edited": {Content: hostile}})
		w.expect(Counts{Unchanged: 5, Failed: 1})
		expect.Same(t, "the export after "+hostile, w.export(), before)
	}
	w.script(map[string]modeltest.Response{"edited": {Content: "MERGE (a:kierunek {title: 'Geodezja'}) WITH a " + ours + " DETACH DELETE n"}})
	report := w.expect(Counts{Unchanged: 5, Changed: 1})
	if report.Dropped["clause outside the MERGE subset"] == 0 {
		t.Errorf("the foreign clauses were not counted: %v", report.Dropped)
	}
	expect.Same(t, "entities left", w.query(`MATCH (e:__Entity__ {collection: $c}) RETURN count(e) AS n`), []string{`{"n":9}`})
	w.requireSound()
}

func TestModelIsPaidOnlyForNewPassages(t *testing.T) {
	w := newModelRig(t)
	w.useChat("m")
	w.useEmbedder("e", 16)
	passages := make([]string, 60)
	for i := range passages {
		passages[i] = fmt.Sprintf(`Step "%d of the manual" has pressure "10 bar".`, i)
	}
	w.write("manual.md", passages...)
	first := w.expect(Counts{Added: 1}).Work
	expect.Same(t, "the first run's work", first, Work{Parsed: 1, Extracted: 60, Embedded: 60, TokensSpent: w.model.Tokens()})
	w.sent(60, 60)

	w.write("manual.md", passages...)
	expect.Same(t, "the work for a touched file", w.expect(Counts{Unchanged: 1}).Work, Work{})
	w.sent(0, 0)

	w.write("manual.md", slices.Insert(slices.Clone(passages), 2, `Step "Prime" has pressure "2 bar".`)...)
	edit := w.expect(Counts{Changed: 1}).Work
	// A batch's tokens are shared out among its texts, rounded down.
	if lost := first.TokensSpent - edit.TokensSaved; lost < 0 || lost >= 60 {
		t.Errorf("%d tokens were saved, of the %d that the same passages cost", edit.TokensSaved, first.TokensSpent)
	}
	expect.Same(t, "an edit's work", edit, Work{Parsed: 1, Extracted: 1, Embedded: 1, Reused: 60, TokensSpent: w.model.Tokens(), TokensSaved: edit.TokensSaved})
	w.sent(1, 1)

	// The model answers 29 passages and hangs on the last, until the run is stopped.
	before := w.export()
	for i := range 30 {
		passages[i] = strings.Replace(passages[i], "10 bar", "12 bar", 1)
	}
	w.write("manual.md", passages...)
	w.script(map[string]modeltest.Response{`"29 of`: {Hang: true}})
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	var saved atomic.Int64
	engine, ended := w.engine(), make(chan error, 1)
	hook := func(step string) error {
		if step == "after extract checkpoint" {
			saved.Add(1)
		}
		return nil
	}
	go func() {
		_, err := engine.Refresh(failpoint.With(ctx, hook), RefreshOptions{})
		ended <- err
	}()
	for (saved.Load() < 29 || w.model.ChatCalls() < 30) && len(ended) == 0 {
		time.Sleep(5 * time.Millisecond)
	}
	expect.Same(t, "the export while the model hangs", w.export(), before)
	stop()
	if err := <-ended; !errors.Is(err, context.Canceled) {
		t.Fatalf("the stopped run returned %v", err)
	}
	w.script(nil)
	w.model.Reset()
	w.expect(Counts{Changed: 1})
	w.sent(1, 30)
	w.requireSound()
}

func TestModelRateLimitsAndRefusals(t *testing.T) {
	w := newModelRig(t)
	w.useChat("m", "api_key_env: OPENAI_API_KEY")
	w.settings["max_attempts"] = "1"
	w.env["OPENAI_API_KEY"] = "sk-never-shown"

	const pause = 300 * time.Millisecond
	var limitedAt atomic.Pointer[time.Time]
	var early atomic.Int64
	w.model.OnChat(func(r modeltest.Request) modeltest.Response {
		limitedAt.CompareAndSwap(nil, new(time.Now()))
		if time.Since(*limitedAt.Load()) >= pause {
			return faithfulChat(r)
		}
		early.Add(1)
		return modeltest.Response{Status: http.StatusTooManyRequests, Header: http.Header{"Retry-After": {fmt.Sprint(pause.Seconds())}}}
	})
	w.writeMany("limited", 20)
	w.expect(Counts{Added: 20})
	const workers = 4
	if early.Load() > workers {
		t.Errorf("%d calls came during the pause, from %d workers", early.Load(), workers)
	}

	published := 20
	for folder, refusal := range map[string]modeltest.Response{
		"quota": modeltest.Error(http.StatusTooManyRequests, "insufficient_quota", "You exceeded your current quota."),
		"key":   modeltest.Error(http.StatusUnauthorized, "invalid_api_key", "Incorrect API key provided: sk-never-shown."),
	} {
		w.writeMany(folder, 30)
		w.model.Reset()
		var calls atomic.Int64
		w.model.OnChat(func(r modeltest.Request) modeltest.Response {
			if calls.Add(1) > 10 {
				return refusal
			}
			return faithfulChat(r)
		})
		report, err := w.engine().Refresh(t.Context(), RefreshOptions{})
		if !errors.Is(err, fact.ErrRefused) || calls.Load() > 10+workers {
			t.Fatalf("%s: error %v after %d calls", folder, err, calls.Load())
		}
		contains(t, "the error", err.Error(), folder)
		lacks(t, "the error and the report", fmt.Sprint(err, report), "never-shown")
		expect.Same(t, "documents published before the refusal", report.Documents.Added, 10)

		// With one attempt each, a document that had been charged would now be parked.
		w.script(nil)
		w.model.Reset()
		w.expect(Counts{Added: 20, Unchanged: published + 10})
		w.sent(20, 0)
		published += 30
	}

	w.writeMany("outage", 12)
	w.script(map[string]modeltest.Response{"outage": {Status: http.StatusServiceUnavailable, Header: http.Header{"Retry-After-Ms": {"1"}}}})
	w.expect(Counts{Failed: 12, Unchanged: published})
	w.script(nil)
	w.expect(Counts{Added: 12, Unchanged: published})
}

func TestAServerGetsOnlyTheKeyThatTheSettingsName(t *testing.T) {
	w := newModelRig(t)
	w.env["OPENAI_API_KEY"], w.env["EMBED_KEY"] = "sk-shell", "sk-embed"
	keys := func(requests []modeltest.Request) (sent []string) {
		for _, r := range requests {
			sent = append(sent, r.HTTP.Header.Get("Authorization")+r.HTTP.Header.Get("Api-Key"))
		}
		return sent
	}
	w.useChat("m", "api_version: 2024-10-21")
	w.useEmbedder("e", 16)
	w.writeMany("a", 1)
	w.expect(Counts{Added: 1})
	w.find(Vector, "item")
	expect.Same(t, "the keys sent", keys(append(w.model.Chats(), w.model.Embeddings()...)), []string{"", "", ""})
	w.model.Reset()

	// Naming a key repeats no work, so only the new document is sent.
	w.useChat("m", "api_key_env: OPENAI_API_KEY")
	w.useEmbedder("e", 16, "api_key_env: EMBED_KEY")
	w.writeMany("b", 1)
	w.expect(Counts{Added: 1, Unchanged: 1})
	expect.Same(t, "the keys sent", keys(append(w.model.Chats(), w.model.Embeddings()...)), []string{"Bearer sk-shell", "Bearer sk-embed"})
}
