package assistant

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// awkward has the characters that grow most in JSON, and some of several bytes.
func awkward(random *rand.Rand, most int) string {
	alphabet := [][]string{{"a", " "}, {"<", "\x01", `"`, "\\"}, {"é", "語", "🙂"}}[random.IntN(3)]
	var text strings.Builder
	for range random.IntN(1 + most>>random.IntN(12)) {
		text.WriteString(alphabet[random.IntN(len(alphabet))])
	}
	return text.String()
}

func TestAnyListFitsTheBudgetAndGivesEachItemOnce(t *testing.T) {
	for seed := range uint64(20) {
		random := rand.New(rand.NewPCG(seed, 0))
		long := func() string { return awkward(random, 12_000) }
		groups, want, got := make([][]item, random.IntN(12)), []string{}, []string{}
		for g := range groups {
			for i := range random.IntN(4) {
				groups[g] = append(groups[g], item{long(), long(), long(), long(), fmt.Sprint(g, "-", i), long(), "2026-01-31", long(), long(), long()})
				want = append(want, groups[g][i].Passage)
			}
		}
		for asked, more := (continuation{}), true; more; more = asked.Cursor != "" {
			from, err := asked.start()
			a := list{from, groups[from.group:min(from.group+5, len(groups))], len(groups), "group"}.fill(answer{Summary: long()})
			if err != nil || cost(a) > Budget || a.Cursor != "" && a.Cursor == asked.Cursor {
				t.Fatalf("seed %d, cursor %q: %v, cost %d, next %q", seed, asked.Cursor, err, cost(a), a.Cursor)
			}
			for _, each := range a.Results {
				got = append(got, each.Passage)
			}
			asked.Cursor = a.Cursor
		}
		if !slices.Equal(got, want) {
			t.Errorf("seed %d gave %v, want %v", seed, got, want)
		}
		text := awkward(random, 50_000)
		if all := pieces(text); strings.Join(all, "") != text || slices.ContainsFunc(all, func(piece string) bool { return clip(piece, textCost) != piece }) {
			t.Errorf("seed %d: the pieces of a text lose some of it", seed)
		}
	}
}
