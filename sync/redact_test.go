package sync

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"graphsync/fact"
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
	same(t, "what was left out", report.Omitted, []Omission{{Document: "docs/a.md", Kinds: fact.Drops{"masked credentials": 1, "masked phrases": 1}}})
	same(t, "the file that the warning names", report.Warnings[0].Document, "docs/a.md")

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
	same(t, "warnings of the next run", len(w.refresh().Warnings), 0)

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
}
