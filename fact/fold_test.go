package fact

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// foldAll is the rule as the manual states it.
func foldAll(claims map[string]Values) Values {
	distinct := map[string][]string{}
	for _, source := range slices.Sorted(maps.Keys(claims)) {
		for property, value := range claims[source] {
			if !slices.Contains(distinct[property], value.Text()) {
				distinct[property] = append(distinct[property], value.Text())
			}
		}
	}
	values := Values{}
	for property, all := range distinct {
		text := []rune(all[0])
		if property == "joined" && len(text) < 2000 {
			text = []rune(strings.Join(all, "\n"))
			text = text[:min(len(text), 2000)]
		}
		values[property] = String(string(text))
	}
	return values
}

func TestATallyEqualsTheFoldOfAllClaims(t *testing.T) {
	folding := Folding{Join: []string{"joined"}}
	for seed := range uint64(10) {
		random := rand.New(rand.NewPCG(seed, 0))
		claims, encoded := map[string]Values{}, ""
		for step := range 300 {
			tally := folding.Tally(encoded)
			source := fmt.Sprintf("é\t\"%02d\n", random.IntN(60))
			delete(claims, source)
			tally.Retract(source)
			for _, property := range tally.Stale() {
				var votes []Vote
				for _, s := range slices.Sorted(maps.Keys(claims)) {
					if value := claims[s][property]; value != "" {
						votes = append(votes, Vote{s, value})
					}
				}
				for n := 1; !tally.Recount(property, votes[:min(n, len(votes))], n > len(votes)); n *= 3 {
				}
			}
			if random.IntN(300) > step { // first it fills, then it drains
				value := String(fmt.Sprint(random.IntN(25), strings.Repeat("ż\t", int(seed*seed*2))))
				claims[source] = Values{[]string{"plain", "joined"}[random.IntN(2)]: value}
				tally.Add(source, claims[source])
			}
			if got, want := tally.Values(), foldAll(claims); !maps.Equal(got, want) {
				t.Fatalf("seed %d, step %d: got %v, want %v", seed, step, got, want)
			}
			encoded = tally.Encode()
			full := folding.Tally("")
			for _, s := range slices.Sorted(maps.Keys(claims)) {
				full.Add(s, claims[s])
			}
			if !full.ConsistentWith(encoded) {
				t.Fatalf("seed %d, step %d: a full count does not bear %q", seed, step, encoded)
			}
		}
	}
}

func TestALongFirstValueIsNotCut(t *testing.T) {
	long := String(strings.Repeat("ż", 2*MaxJoined))
	tally := Folding{Join: []string{"description"}}.Tally("")
	for source, value := range map[string]Value{"a": long, "b": String("short")} {
		tally.Add(source, Values{"description": value})
	}
	if got := tally.Values()["description"]; got != long {
		t.Errorf("got %d bytes of %d", len(got), len(long))
	}
}

func TestAPopularTallyStaysSmallAndOutlastsItsWinner(t *testing.T) {
	tally := Folding{}.Tally("")
	for i := range 10000 {
		tally.Add(fmt.Sprintf("%05d", i), Values{"code": Int(int64(i))})
	}
	if n := len(tally.Encode()); n > 200 {
		t.Errorf("the tally takes %d bytes", n)
	}
	tally.Retract("00000")
	if stale, got := tally.Stale(), tally.Values()["code"]; len(stale) > 0 || got != "1" {
		t.Errorf("stale %v, value %s", stale, got)
	}
}
