//go:build temporal

package simulator

import (
	"flag"
	"testing"

	"graphsync/internal/distribute/temporaltest"
)

var workerHistories = flag.Uint64("worker-histories", 3, "how many histories to play with a worker")

func TestSimulatorWithWorkers(t *testing.T) {
	s := newStage(t)
	s.temporal = temporaltest.Start(t).Address
	s.playSeeds(t, *workerHistories)
}
