package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"graphsync/fact"
	"graphsync/manifest"
	"graphsync/sync"
)

// pastRuns is a state folder that is written by hand, with no graph behind it.
type pastRuns struct {
	tb     testing.TB
	config string
	store  *manifest.Store
}

// pastEdit is what a run did to a document. A version without passages does not exist.
type pastEdit struct {
	id, failure   string
	held          bool
	before, after []fact.Passage
}

func newPastRuns(tb testing.TB) pastRuns {
	dir := tb.TempDir()
	config := filepath.Join(dir, "graph-sync.yaml")
	store, err := manifest.Open(filepath.Join(dir, ".graph-sync"))
	if err = cmp.Or(err, os.WriteFile(config, []byte("sources: [{name: docs, path: ./docs}]\n"), 0o600)); err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() { store.Close() })
	return pastRuns{tb, config, store}
}

func (p pastRuns) must(err error) {
	p.tb.Helper()
	if err != nil {
		p.tb.Fatal(err)
	}
}

func (p pastRuns) add(command string, work sync.Work, edits ...pastEdit) {
	now := time.Now()
	id, err := p.store.StartRun(manifest.Run{Command: command, Who: "ada@host", Started: now})
	p.must(err)
	version := func(name string, passages []fact.Passage) fact.Token {
		if passages == nil {
			return ""
		}
		token := fact.Token(fact.Fingerprint(now.String(), name))
		p.must(p.store.SaveGeneration(manifest.Generation{Token: token, Passages: passages}, now))
		return token
	}
	tombstone := func(e pastEdit) fact.Token {
		if e.before != nil && e.after == nil {
			return fact.Token("").Next(now)
		}
		return ""
	}
	counts, events := map[string]int{}, make([]manifest.Event, len(edits))
	for i, e := range edits {
		action := sync.Changed
		switch {
		case e.held:
			action = sync.Held
		case e.failure != "":
			action = sync.Failed
		case e.before == nil:
			action = sync.Added
		case e.after == nil:
			action = sync.Deleted
		}
		counts[string(action)]++
		events[i] = manifest.Event{
			Run: id, At: now, Document: e.id, Action: string(action), Reason: e.failure,
			Before: version("old "+e.id, e.before), After: cmp.Or(version("new "+e.id, e.after), tombstone(e)), Live: e.after != nil,
		}
	}
	p.must(p.store.Update("test", func(l *manifest.Ledger) error {
		for i, e := range edits {
			token := events[i].After
			row := manifest.Document{ID: e.id, Published: fact.Pointer{ID: e.id, Generation: token, Deleted: e.after == nil}, GraphGeneration: token}
			if e.held {
				row.Hold = fact.Hold{Kind: fact.Missing, Since: now}
			} else if e.failure != "" {
				row.Failure = manifest.Failure{Error: e.failure, Since: now}
			}
			p.must(cmp.Or(l.Log(events[i]), l.Save(row)))
		}
		return nil
	}))
	summary, err := json.Marshal(map[string]any{"operation": "refresh", "documents": counts, "work": work})
	p.must(cmp.Or(err, p.store.FinishRun(manifest.Run{ID: id, Finished: now, Outcome: string(sync.OutcomeDone), Summary: summary})))
}

// report runs the command, and returns its stdout or, if it fails, its stderr.
func (p pastRuns) report(wantExit int, args ...string) string {
	p.tb.Helper()
	var stdout, stderr bytes.Buffer
	exit := execute(p.tb.Context(), append([]string{"graph-sync", "report", "--config", p.config}, args...), &stdout, &stderr)
	if exit != wantExit {
		p.tb.Fatalf("report %v: exit %d, want %d: %s", args, exit, wantExit, &stderr)
	}
	if exit != exitDone {
		return stderr.String()
	}
	return stdout.String()
}

// employment is a passage which says that a person with a role works at a company.
func employment(text, person, role, company string) []fact.Passage {
	claim := func(label, name string) fact.Claim {
		return fact.Claim{Entity: fact.EntityID(label, fact.Key(name)), Label: label, Key: fact.Key(name), Name: name}
	}
	who, where := claim("Person", person), claim("Company", company)
	who.Values, who.Links = fact.Values{"role": fact.String(role)}, []fact.Link{{Type: "WORKS_AT", To: where.Entity}}
	return []fact.Passage{{Text: text, Claims: slices.SortedFunc(slices.Values([]fact.Claim{who, where}), fact.CompareClaims)}}
}

// hostileRun puts markup wherever a document, a model or a user has a say. If
// any of it takes effect, it sets window.breached or asks for address.
func hostileRun(tb testing.TB, address string) (p pastRuns, markup string) {
	markup = `"'></title></svg></script><img src=` + address + ` onerror=breached=1><script>breached=1</script>{{.}}`
	p = newPastRuns(tb)
	p.add(markup, sync.Work{},
		pastEdit{id: "docs/" + markup, before: employment("Old "+markup, markup, "a"+markup, "b"+markup), after: employment("New \x1b[2J\u202e"+markup, markup, "c"+markup, "d"+markup)},
		pastEdit{id: "docs/grace.md", after: employment("Grace joined Tellick.", "Grace", "chemist", "Tellick")},
		pastEdit{id: "docs/bad" + markup, failure: markup},
	)
	return p, markup
}
