package manifest

import (
	"slices"
	"testing"
	"time"

	"graphsync/internal/expect"
)

func TestASweepCountsWhatOthersWroteBeforeItTakesIt(t *testing.T) {
	s, cutoff := open(t), time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC)
	for subject, age := range map[string]time.Duration{"older": time.Hour, "old": 1, "young": 0} {
		expect.NoError(t, s.Update("test", func(l *Ledger) error {
			return l.ArchiveForeign(ForeignRecord{Kind: "node", Subject: subject, At: cutoff.Add(-age), Record: []byte("{}")})
		}))
	}
	require := func(want ...string) {
		t.Helper()
		var got []string
		expect.NoError(t, s.EachForeign("node", func(ForeignRecord) bool { return true }, func(r ForeignRecord) error {
			got = append(got, r.Subject)
			return nil
		}))
		if !slices.Equal(got, want) {
			t.Fatalf("the archive has %q, want %q", got, want)
		}
	}
	garbage, err := s.Mark(t.Context(), Retention{Archive: cutoff})
	if expect.NoError(t, err); garbage.Swept != (Swept{Others: 2}) {
		t.Fatalf("it would take %+v", garbage.Swept)
	}
	require("old", "older", "young")
	expect.NoError(t, garbage.Sweep(t.Context()))
	require("young")
}
