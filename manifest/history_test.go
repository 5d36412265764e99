package manifest

import (
	"fmt"
	"reflect"
	"slices"
	"testing"
	"time"

	"graphsync/fact"
)

// edited logs a run for each of several versions of a large document, of which each changes one passage.
func edited(t *testing.T, versions int) (*Store, []Generation, func(error)) {
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	s, err := Open(t.TempDir())
	check(err)
	t.Cleanup(func() { s.Close() })
	var passages []fact.Passage
	for i := range 500 {
		passages = append(passages, fact.Passage{Text: fact.Digest(fmt.Append(nil, i))})
	}
	all := []Generation{{}}
	for day := range versions {
		at, last := time.Unix(int64(day+1)*86400, 0), all[day]
		passages = slices.Clone(passages)
		passages[day*7].Text = fmt.Sprint("edit ", day)
		g := Generation{Token: last.Token.Next(at), Snapshot: fmt.Sprint(day), Passages: passages}
		run, err := s.StartRun(Run{Started: at})
		check(err)
		check(s.SaveGeneration(g, at))
		check(s.Update("test", func(l *Ledger) error {
			check(l.Log(Event{Run: run, At: at, Document: "docs/a.md", Before: last.Token, After: g.Token, Live: true}))
			return l.Save(Document{ID: "docs/a.md", Published: fact.Pointer{Generation: g.Token}, GraphGeneration: g.Token})
		}))
		all = append(all, g)
	}
	return s, all[1:], check
}

func recalled(t *testing.T, s *Store, all []Generation) (whole []int) {
	for i, want := range all {
		got, found, err := s.Recall(want.Token, Generation{})
		if err != nil || found && (!reflect.DeepEqual(got.Passages, want.Passages) || got.Snapshot != want.Snapshot) {
			t.Fatalf("version %d is not as it was stored: %v", i, err)
		}
		if found {
			whole = append(whole, i)
		}
	}
	return whole
}

func TestHistoryCostsWhatChangedAndLastsAsLongAsTheLog(t *testing.T) {
	s, all, check := edited(t, 6)
	sweep := func(runsFrom int64) {
		garbage, err := s.Mark(t.Context(), Retention{Work: time.Now(), Runs: time.Unix(runsFrom*86400, 0)})
		check(err)
		check(garbage.Sweep(t.Context()))
	}
	sweep(0)
	var generations, size int
	_, err := s.ledger.get([]any{&generations, &size}, `SELECT (SELECT count(*) FROM generations), sum(length(data)) FROM history`)
	if check(err); generations != 1 || size > 5*200 || len(recalled(t, s, all)) != 6 {
		t.Errorf("%d generations are left, and five edits take %d bytes", generations, size)
	}
	visited := 0
	check(s.EachUnpublished(func(g Generation) error {
		visited += len(g.Passages)
		return nil
	}))
	if visited != 5*500 {
		t.Errorf("a purge would search %d passages", visited)
	}
	if sweep(5); !slices.Equal(recalled(t, s, all), []int{3, 4, 5}) {
		t.Errorf("the last two runs keep the versions %v", recalled(t, s, all))
	}
}

func TestDroppingAVersionSparesTheOlderOnes(t *testing.T) {
	s, all, check := edited(t, 5)
	garbage, err := s.Mark(t.Context(), Retention{Work: time.Now()})
	check(err)
	check(garbage.Sweep(t.Context()))
	dropped := []fact.Token{all[2].Token, all[3].Token}
	check(s.Detach(dropped))
	check(s.Update("test", func(l *Ledger) error { return l.DropGenerations(dropped) }))
	if got := recalled(t, s, all); !slices.Equal(got, []int{0, 1, 4}) {
		t.Errorf("the versions %v are left", got)
	}

	// A version whose base has other passages than it had is missing, and never wrong.
	all[1].Passages = slices.Clone(all[1].Passages)
	slices.Reverse(all[1].Passages)
	check(s.RewriteGeneration(all[1]))
	if got := recalled(t, s, all); !slices.Equal(got, []int{1, 4}) {
		t.Errorf("the versions %v are left", got)
	}
}
