package sync

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"testing"
	"time"
)

// With no timed listing, only the events can lead the watch to the graph of a first build.
func TestEventsAloneKeepAWatchInStep(t *testing.T) {
	t.Parallel()
	const settle = 30 * time.Millisecond
	world := newWorld(t)
	world.settings["guard"] = "{always_allow: 1000}"
	world.settings["extract"] = "{kind: rules}"
	world.writeMany("stays", 2)
	w := world.watch(settle, never)
	for seed := range uint64(3) {
		random := rand.New(rand.NewPCG(seed, 0))
		folder := func() string { return []string{"a", "b", "a/c", "b/d", "b/d/e"}[random.IntN(5)] }
		file := func() string { return fmt.Sprintf("%s/%d.md", folder(), random.IntN(3)) }
		for step := range 60 {
			// A step that does not apply fails, and changes nothing.
			switch random.IntN(8) {
			case 0:
				_ = os.Rename(w.path(file()), w.path(file()))
			case 1:
				_ = os.Rename(w.path(folder()), w.path(folder()))
			case 2:
				w.remove([]string{file(), folder()}[random.IntN(2)])
			case 3:
				time.Sleep(time.Duration(random.IntN(4)) * settle)
			default:
				// A file that is read while it is empty would be held.
				w.write("draft.tmp", fmt.Sprintf("Step %d of %d names [[%d]].", step, seed, random.IntN(3)))
				w.rename("draft.tmp", file())
			}
		}
		want := w.firstBuild()
		for got := new(bytes.Buffer); got.String() != want; {
			got.Reset()
			if w.must(w.reader().Export(t.Context(), got)); got.String() != want {
				w.must(w.next().Err) // which fails the test if no pass is left to come
			}
		}
	}
}
