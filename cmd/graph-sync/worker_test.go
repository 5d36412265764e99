//go:build temporal

package main

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	gosync "sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"graphsync/internal/distribute/temporaltest"
	"graphsync/internal/expect"
	"graphsync/internal/model/modeltest"
	"graphsync/sync"
)

// shortTimeout lets a test see a worker given up, with room for a busy machine.
const shortTimeout = 6 * time.Second

func TestWorkers(t *testing.T) {
	temporal := temporaltest.Start(t)
	for name, test := range map[string]func(*testing.T, *temporaltest.Server){
		"pay once for each passage, in batches":    testBatches,
		"outlive a killed worker":                  testKilledWorker,
		"beat through a slow call":                 testSlowCall,
		"publish the first of two replies":         testFrozenWorker,
		"fail as one machine does":                 testFailures,
		"keep the cap and the rate for their sum":  testLimits,
		"refuse what they cannot make":             testUnfit,
		"are joined after the coordinator is gone": testKilledCoordinator,
		"finish their calls when told to stop":     testStop,
		"outlast a store that is away":             testStoreOutage,
		"count toward the day of a watch":          testWatchBudget,
		"store no late result after a purge":       testPurge,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, temporal)
		})
	}
}

func testBatches(t *testing.T, _ *temporaltest.Server) {
	const passages = 600
	c := newCluster(t, temporaltest.Start(t), passages)
	c.startWorkers(2)
	report := c.refresh(exitDone)
	expect.Same(t, "the calls, those counted, and the tokens", []int{c.model.ChatCalls(), report.Work.Extracted, report.Work.TokensSpent}, []int{passages, passages, c.model.Tokens()})
	for _, w := range c.distribution().Workers {
		expect.Same(t, "the stages that a worker lacks", slices.DeleteFunc(w.Lacks, func(stage string) bool { return stage == "ocr" }), nil)
	}
	// Each task is a workflow of its own, so no history grows with the collection.
	histories := strings.Fields(c.temporal.Run("workflow", "list", "--output=jsonl"))
	if len(histories) == 0 || strings.Count(fmt.Sprint(histories), `"workflowId"`) > passages/2 {
		t.Errorf("the calls were not batched: %.1000s", histories)
	}
	if stored := c.temporal.Stored(); strings.Contains(stored, "item1") || !strings.Contains(stored, "/tasks/") {
		t.Error("Temporal has a passage, or not even the names of the tasks")
	}
	c.requireSameAsAlone()
	c.temporal.Kill()
	expect.Same(t, "a run with no change and no Temporal", c.refresh(exitDone).Documents, sync.Counts{Unchanged: passages / 2})
}

func testKilledWorker(t *testing.T, temporal *temporaltest.Server) {
	c := newCluster(t, temporal, 80)
	c.distribute, c.more = fmt.Sprint("timeout: ", shortTimeout), "workers: 2"
	victim, d := c.startWorkers(1)[0], c.holdAfter(25, answer)
	run := c.start("refresh", "--json")
	c.awaitHeld(d, 1)
	expect.NoError(t, victim.Process.Kill())
	victim.exit()
	inFlight := int(d.held.Load())
	c.startWorkers(1)
	d.open()
	report := decodeJSON[reportJSON](t, run.expect(exitDone))
	// The results that the victim had stored, and not yet reported, are not among them.
	if repeats := c.repeats(); repeats < inFlight || repeats > 2 {
		t.Errorf("%d calls were repeated, and %d were in flight", repeats, inFlight)
	}
	if report.Work.TokensSpent < c.model.Tokens() {
		t.Errorf("%d tokens were counted, and %d were spent", report.Work.TokensSpent, c.model.Tokens())
	}
	c.requireSameAsAlone()
}

func testSlowCall(t *testing.T, temporal *temporaltest.Server) {
	c := newCluster(t, temporal, 2)
	c.distribute = fmt.Sprint("timeout: ", shortTimeout)
	var paused atomic.Bool
	c.model.OnChat(func(r modeltest.Request) modeltest.Response {
		if wordOf(r) == "item0" {
			time.Sleep(3 * shortTimeout)
		} else if !paused.Swap(true) {
			return modeltest.Response{Status: http.StatusTooManyRequests, Header: http.Header{"Retry-After": {fmt.Sprint(3 * shortTimeout.Seconds())}}}
		}
		return answer(r)
	})
	c.startWorkers(2)
	c.refresh(exitDone)
	expect.Same(t, "the requests, of which one was told to pause", c.model.ChatCalls(), 3)
}

func testFrozenWorker(t *testing.T, temporal *temporaltest.Server) {
	c := newCluster(t, temporal, 0)
	c.write("a.md", "pump")
	c.distribute = fmt.Sprint("timeout: ", shortTimeout)
	frozen, late := c.startWorkers(1)[0], c.holdAfter(0, func(modeltest.Request) modeltest.Response { return answerWith("pump", "late") })
	run := c.start("refresh")
	c.awaitHeld(late, 1)
	c.model.OnChat(answer)
	c.startWorkers(1)
	expect.NoError(t, frozen.Process.Signal(syscall.SIGSTOP))
	_, err := syscall.Wait4(frozen.Process.Pid, nil, syscall.WUNTRACED, nil) // its threads run on for a moment
	expect.NoError(t, err)
	late.open()
	run.expect(exitDone)
	expect.NoError(t, frozen.Process.Signal(syscall.SIGCONT))
	expect.NoError(t, frozen.Process.Signal(syscall.SIGTERM))
	frozen.expect(exitDone)
	c.refresh(exitDone, "--full")
	expect.Same(t, "the calls", c.model.ChatCalls(), 2)
	c.requireSameAsAlone()
}

func testFailures(t *testing.T, temporal *temporaltest.Server) {
	c := newCluster(t, temporal, 20)
	c.more = "workers: 1"
	c.startWorkers(1)
	for name, fails := range map[string]func(modeltest.Request) modeltest.Response{
		"a wrong key": func(modeltest.Request) modeltest.Response { return modeltest.Error(401, "invalid_api_key", "no") },
		"no quota":    func(modeltest.Request) modeltest.Response { return modeltest.Error(429, "insufficient_quota", "no") },
		"a cut reply": func(r modeltest.Request) modeltest.Response {
			if word := wordOf(r); word == "item7" || word == "nothing" {
				return modeltest.Response{Content: `{"entities": [`, FinishReason: "length"}
			}
			return answer(r)
		},
	} {
		c.model.OnChat(fails)
		distributed := c.alone()
		c.save(distributed, c.docs.dir, true)
		var courses [2][]string
		for i, h := range []*host{c.alone(), distributed} {
			for range 4 {
				c.model.Reset()
				code := h.start("refresh").exit()
				courses[i] = append(courses[i], fmt.Sprint("exit ", code, ", calls ", c.model.ChatCalls(), ", parked ", h.states()["parked"]))
			}
		}
		expect.Same(t, "four runs with "+name, courses[1], courses[0])
	}
}

func testLimits(t *testing.T, temporal *temporaltest.Server) {
	const passages, limit, perMinute = 60, 12_000, 600
	c := newCluster(t, temporal, passages)
	c.extract = "max_output_tokens: 100"
	c.startWorkers(3)
	report := c.refresh(exitPartial, "--max-tokens", fmt.Sprint(limit))
	if spent := c.model.Tokens(); spent > limit || spent < limit*3/4 || report.Work.TokensSpent != spent || report.Documents.Waiting == 0 {
		t.Fatalf("under a cap of %d, %d tokens were spent: %+v", limit, spent, report)
	}

	var mu gosync.Mutex
	var last time.Time
	c.model.OnChat(func(r modeltest.Request) modeltest.Response {
		mu.Lock()
		defer mu.Unlock()
		last = time.Now()
		return answer(r)
	})
	// Only the coordinator is told the rate.
	c.extract += fmt.Sprint(", requests_per_minute: ", perMinute)
	left, started := passages-c.model.ChatCalls(), time.Now()
	c.refresh(exitDone)
	if least := time.Duration(left-1) * time.Minute / perMinute; last.Sub(started) < least {
		t.Errorf("%d calls came within %v, and the rate allows them only in %v", left, last.Sub(started), least)
	}
	expect.Same(t, "the repeated calls", c.repeats(), 0)
	c.requireSameAsAlone()
}

func testUnfit(t *testing.T, temporal *temporaltest.Server) {
	c := newCluster(t, temporal, 8)
	c.distribute, c.more = fmt.Sprint("timeout: ", shortTimeout), "max_attempts: 1"
	has(t, c.refresh(exitFailed).Error, `no worker on the queue "`+c.collection+`"`, "start graph-sync worker")

	c.temporal.Run("operator", "namespace", "create", "--namespace=other")
	c.await("the new namespace", func() bool { return c.temporal.Serves("other") })
	c.env = []string{"TEMPORAL_NAMESPACE=other"}
	astray := c.startWorkers(1)[0]
	c.env = nil
	has(t, c.refresh(exitFailed).Error, "another Temporal server or namespace")
	expect.NoError(t, astray.Process.Signal(syscall.SIGTERM))
	astray.expect(exitDone)

	c.extract = "identity: other weights"
	c.startWorkers(1)
	c.extract = ""
	has(t, c.refresh(exitFailed).Error, "the stage extract", "the same model")
	has(t, c.start("status").expect(exitDone), "1 worker", "extract")
	expect.Same(t, "the calls, and the documents that failed", []int{c.model.ChatCalls(), c.states()["failed"] + c.states()["parked"]}, []int{0, 0})

	c.startWorkers(1)
	c.refresh(exitDone)
	c.requireSameAsAlone()
}

func testKilledCoordinator(t *testing.T, temporal *temporaltest.Server) {
	const slots, mostPerTask = 4, 100
	c := newCluster(t, temporal, 2000)
	c.startWorkers(1)
	for _, signal := range []syscall.Signal{syscall.SIGKILL, syscall.SIGINT} {
		d := c.holdAfter(10, answer)
		run := c.start("refresh")
		c.awaitHeld(d, 1)
		c.await("status to show the work", func() bool { return len(c.distribution().Queued) == 1 && c.distribution().Workers[0].Tasks > 0 })
		expect.NoError(t, run.Process.Signal(signal))
		run.expect(-1, exitInterrupted)
		d.open()
		c.await("the worker to stop spending", func() bool { return len(c.stored("")) > 0 && c.distribution().Workers[0].Tasks == 0 })
		if spent := int(d.held.Load()); spent > 2*slots*mostPerTask {
			t.Fatalf("%d calls were made for no run", spent)
		}
	}
	d := c.holdAfter(0, answer)
	run := c.start("refresh")
	c.awaitHeld(d, slots)
	expect.NoError(t, run.Process.Kill())
	run.exit()
	run = c.start("refresh")
	c.await("the new run to join", func() bool {
		return !slices.ContainsFunc(c.stored(""), func(name string) bool { return strings.Contains(name, "/tasks/") })
	})
	d.open()
	run.expect(exitDone)
	expect.Same(t, "the repeated calls", c.repeats(), 0)
	c.await("all workflows to close", func() bool {
		return !strings.Contains(c.temporal.Run("workflow", "list", "--output=jsonl", "--query=ExecutionStatus='Running'"), c.collection+"/")
	})
	c.requireSameAsAlone()
}

func testStop(t *testing.T, temporal *temporaltest.Server) {
	const slots = 10
	c := newCluster(t, temporal, 100)
	c.more = fmt.Sprint("workers: ", slots)
	worker, d := c.startWorkers(1)[0], c.holdAfter(0, answer)
	run := c.start("refresh")
	c.awaitHeld(d, slots)
	expect.NoError(t, worker.Process.Signal(syscall.SIGTERM))
	c.await("the worker to say that it stops", func() bool { return c.distribution().Workers[0].Stopping })
	d.open()
	worker.expect(exitDone)
	expect.Same(t, "the calls of the worker", c.model.ChatCalls(), slots)
	c.startWorkers(1)
	run.expect(exitDone)
	expect.Same(t, "the repeated calls", c.repeats(), 0)
	c.requireSameAsAlone()
}

func testStoreOutage(t *testing.T, temporal *temporaltest.Server) {
	c := newCluster(t, temporal, 40)
	c.startWorkers(1)
	d := c.holdAfter(0, answer)
	run := c.start("refresh")
	c.awaitHeld(d, 4)
	expect.NoError(t, os.Rename(c.store, c.store+".away"))
	d.open()
	time.Sleep(shortTimeout) // all replies arrive, and the worker tries to announce itself, while the store is away
	expect.NoError(t, os.Rename(c.store+".away", c.store))
	run.expect(exitDone)
	expect.Same(t, "the repeated calls", c.repeats(), 0)
	c.requireSameAsAlone()
}

func testWatchBudget(t *testing.T, temporal *temporaltest.Server) {
	const limit = 30_000
	c := newCluster(t, temporal, 200)
	c.extract, c.more = "max_output_tokens: 100", fmt.Sprintf("budget: {max_tokens: %d}", limit)
	c.startWorkers(1)
	d := c.holdAfter(0, answer)
	run := c.start("refresh", "--watch")
	c.awaitHeld(d, 1)
	expect.NoError(t, run.Process.Kill())
	run.exit()
	d.open()
	c.await("the worker to finish its tasks", func() bool { return len(c.stored("Took")) > 0 })
	run = c.start("refresh", "--watch")
	c.await("the budget to be reached", func() bool { return c.states()["waiting"] > 0 })
	expect.NoError(t, run.Process.Signal(syscall.SIGTERM))
	run.expect(exitDone)
	if spent := c.model.Tokens(); spent > limit {
		t.Errorf("%d tokens were spent within a day, under a cap of %d", spent, limit)
	}
}

func testPurge(t *testing.T, _ *temporaltest.Server) {
	c := newCluster(t, temporaltest.Start(t), 2)
	c.write("secret.md", "zebulon")
	worker := c.startWorkers(1)[0]
	c.model.OnChat(func(r modeltest.Request) modeltest.Response {
		if wordOf(r) == "zebulon" {
			return modeltest.Error(400, "bad", "cannot read "+r.Text)
		}
		return answer(r)
	})
	has(t, fmt.Sprint(c.refresh(exitPartial).Problems), "cannot read This is about zebulon")

	d := c.holdAfter(0, answer)
	run := c.start("refresh")
	c.awaitHeld(d, 1)
	expect.NoError(t, run.Process.Kill())
	run.exit()
	if len(c.stored("zebulon")) == 0 {
		t.Fatal("the task is not in the store")
	}
	has(t, c.start("gc", "--dry-run", "--retention", "0s").expect(exitDone), "from the workers' store")
	// The store is found although it has left the settings.
	c.save(c.host, c.docs.dir, false)
	expect.NoError(t, os.Rename(c.store, c.store+".away"))
	purge := c.host.start("delete", "docs/secret.md", "--purge", "--confirm")
	purge.expect(exitFailed)
	has(t, purge.stderr.String(), "may still be in the workers' store")
	expect.NoError(t, os.Rename(c.store+".away", c.store))
	c.run("delete", "docs/secret.md", "--purge", "--confirm")
	d.open()
	c.await("the task to end", func() bool { return c.distribution().Workers[0].Tasks == 0 })
	c.refresh(exitDone)
	expect.NoError(t, worker.Process.Signal(syscall.SIGTERM))
	worker.expect(exitDone)
	expect.Same(t, "the store", c.stored(""), nil)
	files, _ := os.ReadDir(worker.Dir)
	checkpoints, err := os.ReadFile(filepath.Join(c.dir, ".graph-sync", "checkpoints.db"))
	expect.NoError(t, err)
	if len(files) != 1 || strings.Contains(c.temporal.Stored()+string(checkpoints)+worker.stderr.String(), "zebulon") {
		t.Errorf("the text is in Temporal, a checkpoint or the worker's log, or the worker has more files than its settings: %v", files)
	}
}

func TestWorkersOutliveTemporal(t *testing.T) {
	t.Parallel()
	c := newCluster(t, temporaltest.Start(t), 60)
	c.distribute = fmt.Sprint("timeout: ", shortTimeout)
	c.startWorkers(2)
	d := c.holdAfter(10, answer)
	run := c.start("refresh")
	c.awaitHeld(d, 1)
	c.temporal.Kill()
	d.open()
	run.expect(exitFailed)
	has(t, run.stderr.String(), "the Temporal server at "+c.temporal.Address)
	c.temporal.Restart()
	c.distribute = ""
	c.refresh(exitDone)
	expect.Same(t, "the repeated calls", c.repeats(), 0)
	c.requireSameAsAlone()
}
