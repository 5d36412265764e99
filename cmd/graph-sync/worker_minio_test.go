//go:build temporal && s3

package main

import (
	"fmt"
	"os"
	"testing"

	"graphsync/internal/distribute/temporaltest"
	"graphsync/internal/expect"
	"graphsync/internal/store"
	"graphsync/internal/upstream/s3/s3test"
)

func TestWorkersShareABucket(t *testing.T) {
	t.Parallel()
	c, bucket := newCluster(t, temporaltest.Start(t), 60), s3test.New(t)
	c.store, c.distribute = bucket.URL("shared"), fmt.Sprintf("endpoint: %q, timeout: %v", bucket.Endpoint, shortTimeout)
	c.env = []string{"AWS_ACCESS_KEY_ID=" + bucket.AccessKey, "AWS_SECRET_ACCESS_KEY=" + bucket.SecretKey, "AWS_EC2_METADATA_DISABLED=true"}
	workers, d := c.startWorkers(2), c.holdAfter(0, answer)
	run := c.start("refresh")
	c.awaitHeld(d, 8)
	for _, victim := range []*process{run, workers[0]} {
		expect.NoError(t, victim.Process.Signal(os.Kill))
		victim.exit()
	}
	d.open()
	c.refresh(exitDone)
	expect.Same(t, "the repeated calls", c.repeats(), 4)
	c.requireSameAsAlone()

	shared, err := store.Open(store.Location{Address: c.store, Endpoint: bucket.Endpoint}, bucket.Getenv)
	expect.NoError(t, err)
	left, err := shared.List(t.Context(), "work")
	expect.NoError(t, err)
	expect.Same(t, "the objects that are left", len(left), 0)
}
