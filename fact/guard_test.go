package fact

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"
)

func onDay(day int) time.Time { return time.Date(2026, 3, 1+day, 0, 0, 0, 0, time.UTC) }

// What counts as lost is how far the source is below its high-water mark within the window.
// A run adds before it deletes, and sets no record with documents that it then takes away.
func TestLossesAreTheFallFromTheHighWaterMark(t *testing.T) {
	const window = 7
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 0))
		var losses Losses
		size, today, marks := 1000, 0, map[int]int{}
		highWater := func() int {
			high := size
			for day := today; day > today-window; day-- {
				high = max(high, marks[day])
			}
			return high
		}
		for run := range 40 {
			today += random.IntN(3)
			gained, lost, start := random.IntN(2)*random.IntN(6), random.IntN(4), onDay(today-window)
			for _, count := range slices.Concat(slices.Repeat([]int{-1}, gained), slices.Repeat([]int{1}, lost)) {
				losses = losses.After(start).Add(Loss{Run: fmt.Sprint(run), At: onDay(today), Count: count, Of: size})
			}
			marks[today] = max(marks[today], min(size+gained, highWater()))
			size += gained - lost
			if got, _ := losses.After(start).Sum(); got != highWater()-size {
				t.Fatalf("seed %d, run %d: %d are lost, want %d: %+v", seed, run, got, highWater()-size, losses)
			}
		}
	}
}

func TestLossesKeepTheSizeBeforeThem(t *testing.T) {
	first, second := Loss{Run: "1", At: onDay(1), Count: 5, Of: 100}, Loss{Run: "2", At: onDay(2), Count: 3, Of: 95}
	both, gain := Losses{}.Add(first).Add(second), func(n int) Loss { return Loss{Run: "3", At: onDay(3), Count: -n} }
	for _, c := range []struct {
		name      string
		losses    Losses
		count, of int
	}{
		{"a gain that takes part of a loss leaves its size", both.Add(gain(4)), 4, 100},
		{"it leaves its date too", both.Add(gain(4)).After(onDay(1)), 0, 0},
		{"a gain beyond the losses is no negative loss", both.Add(gain(9)), 0, 0},
		{"the size expires with its loss", both.After(onDay(1)), 3, 95},
		{"the size is the largest, and none of this changes the list", both, 8, 100},
	} {
		if count, of := c.losses.Sum(); count != c.count || of != c.of {
			t.Errorf("%s: %d of %d are lost, want %d of %d", c.name, count, of, c.count, c.of)
		}
	}
}
