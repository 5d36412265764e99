package manifest

import (
	"slices"
	"testing"
	"time"
)

func TestASweepCountsWhatOthersWroteBeforeItTakesIt(t *testing.T) {
	s, cutoff := open(t), time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC)
	for subject, age := range map[string]time.Duration{"older": time.Hour, "old": 1, "young": 0} {
		must(t, s.Update("test", func(l *Ledger) error {
			return l.ArchiveForeign(ForeignRecord{Kind: "node", Subject: subject, At: cutoff.Add(-age), Record: []byte("{}")})
		}))
	}
	expect := func(want ...string) {
		t.Helper()
		var got []string
		must(t, s.EachForeign("node", func(ForeignRecord) bool { return true }, func(r ForeignRecord) error {
			got = append(got, r.Subject)
			return nil
		}))
		if !slices.Equal(got, want) {
			t.Fatalf("the archive has %q, want %q", got, want)
		}
	}
	garbage, err := s.Mark(t.Context(), Retention{Archive: cutoff})
	if must(t, err); garbage.Swept != (Swept{Others: 2}) {
		t.Fatalf("it would take %+v", garbage.Swept)
	}
	expect("old", "older", "young")
	must(t, garbage.Sweep(t.Context()))
	expect("young")
}
