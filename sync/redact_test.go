package sync

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"graphsync/fact"
	"graphsync/internal/expect"
)

// madeUpToken is put together here, so that no scanner takes the source for a leak.
func madeUpToken() string { return "ghp" + "_" + fact.Digest([]byte("made up"))[:36] }

func TestSecretsReachNoModelNoDatabaseAndNoReport(t *testing.T) {
	w := newModelRig(t)
	w.useChat("m")
	w.useEmbedder("e", 16)
	w.settings["redact"] = "[{phrase: Dana Holt}]"
	w.writeBytes("a.md", fmt.Appendf(nil, "# Notes of Dana Holt\n\n%s\n\n%s", paragraph(owns), paragraph("Sign in with "+madeUpToken()+".")))
	report := w.refresh()
	expect.Same(t, "what was left out", report.Omitted, []Omission{{Document: "docs/a.md", Kinds: fact.Drops{"masked credentials": 1, "masked phrases": 1}}})
	expect.Same(t, "the file that the warning names", report.Warnings[0].Document, "docs/a.md")

	chats, embedded := w.told("")
	places := map[string]string{
		"the requests": strings.Join(append(chats, embedded...), ""), "the report": fmt.Sprint(report),
		"the graph": strings.Join(w.query(`MATCH (n {collection: $c}) RETURN properties(n)`), ""),
	}
	databases, err := filepath.Glob(filepath.Join(w.state(), "*.db*"))
	w.must(err)
	for _, name := range databases {
		data, err := os.ReadFile(name)
		w.must(err)
		places[name] = string(data)
	}
	for place, text := range places {
		if strings.Contains(text, madeUpToken()) || strings.Contains(text, "Holt") {
			t.Errorf("a secret is in %s", place)
		}
	}
	expect.Same(t, "warnings of the next run", len(w.refresh().Warnings), 0)

	delete(w.settings, "redact")
	w.expect(Counts{Changed: 1})
	contains(t, "the export without the rule", w.export(), "Dana Holt")
	w.requireFresh()
}

func TestAPublishedCredentialLeavesWhileItsDocumentWaits(t *testing.T) {
	w := newModelRig(t)
	w.useChat("m")
	w.settings["redact_credentials"] = "false"
	w.write("a.md", owns, "Sign in with "+madeUpToken()+".")
	w.refresh()
	contains(t, "the export", w.export(), madeUpToken())
	w.model.Reset()

	w.pretendEarlierRelease()
	w.settings["split"] = "{max_chars: 200}"
	delete(w.settings, "redact_credentials")
	w.expect(Counts{Waiting: 1})
	w.expect(Counts{Waiting: 1})
	w.sent(0, 0)
	lacks(t, "the export", w.export(), madeUpToken())
	contains(t, "the export", w.export(), `"key":"tellick"`)
	w.requireSound()

	w.refresh(RefreshOptions{AcceptRecipe: true})
	w.sent(1, 0)
	w.requireFresh()
}

func TestTheRunAndTheLogDoNotRepeatWhatANewRuleMasks(t *testing.T) {
	w := newWorld(t)
	w.write("a.md", `Person "Dana Holt" LEADS Team "Pumps". Team "Pumps" has contact "Dana Holt".`)
	w.refresh()
	w.settings["redact"] = "[{phrase: Dana Holt}]"
	report := w.expect(Counts{Changed: 1})
	log, err := w.engine().Log(LogOptions{Document: "docs/a.md"})
	w.must(err)
	told := strings.ToLower(fmt.Sprint(report, log))
	contains(t, "the report and the log", told, `person "███"`)
	lacks(t, "the report and the log", told, "holt")
	contains(t, "the passage of a withdrawn fact", log.Events[0].Withdrawn[0].Passage, `Person "███" LEADS Team "Pumps". Team "Pumps" has contact "███".`)
}

// withSecret returns a world in which a name is published, and a function that adds a rule to mask it.
func withSecret(t *testing.T) (w modelRig, mask func()) {
	w = newModelRig(t)
	w.useChat("m")
	w.write("a.md", owns, `Person "Dana Holt" LEADS Team "Pumps".`)
	w.write("b.md", `Item "b" IN Folder "a".`)
	w.refresh()
	return w, func() {
		w.settings["redact"] = "[{phrase: Dana Holt}]"
		w.model.Reset()
	}
}

func (w modelRig) requireUnsent(secret string) {
	w.t.Helper()
	chats, embedded := w.told("")
	lacks(w.t, "the requests", strings.Join(append(chats, embedded...), ""), secret)
}

func TestARestoreMasksWhatANewRuleNames(t *testing.T) {
	w, mask := withSecret(t)
	w.remove("a.md")
	w.expect(Counts{Deleted: 1, Unchanged: 1})
	mask()
	w.useEmbedder("e", 16)
	w.refresh()
	w.restore(RestoreOptions{Names: []string{"docs/a.md"}})
	w.requireUnsent("Holt")
	lacks(t, "the export", w.export(), "Holt")
	contains(t, "the export", w.export(), "LEADS Team")
	w.requireSound()
}

func TestANewEmbedderIsSentNothingThatIsToBeMasked(t *testing.T) {
	w, mask := withSecret(t)
	mask()
	w.settings["on_change"] = "hold"
	w.write("a.md", owns)
	w.useEmbedder("e", 16)
	contains(t, "the problems", fmt.Sprint(w.refresh().Problems), "docs/a.md has text that must be masked")
	delete(w.settings, "on_change")
	w.refresh()
	w.requireUnsent("Holt")
	w.requireFresh()
}

func TestARefillLeavesOutWhatIsToBeMasked(t *testing.T) {
	w, mask := withSecret(t)
	mask()
	w.query(`MATCH (n {collection: $c}) DETACH DELETE n`)
	w.settings["on_change"] = "hold"
	original, err := os.ReadFile(w.path("a.md"))
	w.must(err)
	w.write("a.md", owns)
	w.refresh()
	lacks(t, "the export", w.export(), "Holt")
	contains(t, "the export", w.export(), `"key":"tellick"`)
	w.requireSound()

	delete(w.settings, "redact")
	w.writeBytes("a.md", original)
	w.refresh()
	w.requireFresh()
}

func TestASecretLeavesWhileANewModelWaitsForConsent(t *testing.T) {
	w, mask := withSecret(t)
	mask()
	w.settings["guard"] = "{always_allow: 0, max_share: 0}"
	w.useChat("another")
	w.expect(Counts{Waiting: 2})
	w.expect(Counts{Waiting: 2})
	w.sent(0, 0)
	lacks(t, "the export", w.export(), "Holt")
	w.requireSound()
	w.refresh(RefreshOptions{AcceptRecipe: true})
	w.requireFresh()
}
