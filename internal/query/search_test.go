package query

import (
	"testing"

	"graphsync/internal/graph"
)

func TestFusionPrefersWhatBothListsHold(t *testing.T) {
	fused := fuse([]graph.Hit{{SourceID: "words", Score: 9}, {SourceID: "both"}}, []graph.Hit{{SourceID: "meaning"}, {SourceID: "both"}})
	if len(fused) != 3 || fused[0].SourceID != "both" || fused[0].Score != 2.0/62 {
		t.Errorf("got %+v", fused)
	}
}

func TestAnExcerptPrefersAWholeWord(t *testing.T) {
	for phrase, want := range map[string]string{"ann?": "Ann stayed.", "pump": "Pumps leak."} {
		if got := excerpt("Anna left. Ann stayed. Pumps leak.", phrase); got != want {
			t.Errorf("for %q: got %q, want %q", phrase, got, want)
		}
	}
}
