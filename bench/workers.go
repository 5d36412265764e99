package main

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"graphsync/sync"
)

// distributed is a corpus, a Temporal server and a Neo4j, on which loads with workers are timed.
type distributed struct {
	program, dir, uri, temporal string
	documents                   int
	// export is the digest of the first load's, which all others must have too.
	export *[sha256.Size]byte
}

// measureWorkers loads one corpus on one machine, with one worker and with six. A model with no delay then shows what else limits a load.
func measureWorkers(ctx context.Context, o options, uri string) (err error) {
	d := distributed{uri: uri, documents: o.sizes[0]}
	if d.dir, err = os.MkdirTemp("", "graph-sync-bench"); err != nil {
		return err
	}
	defer os.RemoveAll(d.dir)
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	d.temporal = listener.Addr().String()
	_, port, _ := net.SplitHostPort(d.temporal)
	server := exec.CommandContext(ctx, o.temporal, "server", "start-dev", "--ip=127.0.0.1", "--port="+port, "--headless", "--db-filename="+filepath.Join(d.dir, "temporal.db"))
	d.program, err = filepath.Abs(o.graphSync)
	if err := errors.Join(err, listener.Close(), corpus(filepath.Join(d.dir, "corpus")).generate(d.documents, false), server.Start()); err != nil {
		return err
	}
	defer terminate(server)
	if err := poll(ctx, func() bool {
		return exec.CommandContext(ctx, o.temporal, "workflow", "count", "--address="+d.temporal).Run() == nil
	}); err != nil {
		return err
	}
	fmt.Println("| Workers | A call takes | Seconds | Calls | Calls a second | Coordinator's processor seconds |\n|---|---|---|---|---|---|")
	for _, load := range []struct {
		workers int
		delay   time.Duration
	}{{0, 0}, {0, modelDelay}, {1, modelDelay}, {6, modelDelay}, {0, 0}, {6, 0}} {
		if err := d.load(ctx, load.workers, load.delay); err != nil {
			return err
		}
	}
	return nil
}

func terminate(process *exec.Cmd) {
	_ = process.Process.Signal(syscall.SIGTERM)
	_ = process.Wait() // the figures are taken by then
}

func poll(ctx context.Context, ready func() bool) error {
	for deadline := time.Now().Add(time.Minute); !ready(); time.Sleep(100 * time.Millisecond) {
		if ctx.Err() != nil || time.Now().After(deadline) {
			return errors.New("no Temporal server or no worker has started: check -temporal")
		}
	}
	return nil
}

func (d *distributed) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, d.program, args...)
	cmd.Dir, cmd.Env, cmd.Stderr = d.dir, []string{"NEO4J_URI=" + d.uri}, os.Stderr
	return cmd
}

// load prints one row. It fails unless there is one call for each passage, and the export is that of the first load, which only warms the server.
func (d *distributed) load(ctx context.Context, workers int, delay time.Duration) error {
	callsFile := filepath.Join(d.dir, "calls")
	model := startSlowModel(callsFile, delay)
	defer model.Close()
	settings := fmt.Sprintf("sources: [{path: corpus}]\nsplit: {max_chars: 1000}\nextract: {kind: llm, base_url: %q, model: scripted}\n", model.URL+"/v1")
	if workers > 0 {
		settings += fmt.Sprintf("distribute: {temporal: %q, store: store}\n", d.temporal)
	}
	db, err := connect(d.uri)
	if err != nil {
		return err
	}
	defer db.driver.Close(ctx)
	err = errors.Join(db.erase(ctx), os.RemoveAll(filepath.Join(d.dir, ".graph-sync")), os.WriteFile(callsFile, nil, 0o600),
		os.WriteFile(filepath.Join(d.dir, "graph-sync.yaml"), []byte(settings), 0o600))
	for i := 0; i < workers && err == nil; i++ {
		worker := d.command(ctx, "worker", "--log-level=error")
		if err = worker.Start(); err == nil {
			defer terminate(worker)
		}
	}
	if err == nil && workers > 0 {
		err = poll(ctx, func() bool {
			var status sync.Status
			out, _ := d.command(ctx, "status", "--json").Output() // a failure shows no workers
			return json.Unmarshal(out, &status) == nil && status.Distribution != nil && len(status.Distribution.Workers) == workers
		})
	}
	if err != nil {
		return err
	}

	refresh, started := d.command(ctx, "refresh"), time.Now()
	err = refresh.Run()
	seconds := time.Since(started).Seconds()
	export, exportErr := d.command(ctx, "export").Output()
	calls, callsErr := os.ReadFile(callsFile)
	switch digest := sha256.Sum256(export); {
	case errors.Join(err, exportErr, callsErr) != nil:
		return errors.Join(err, exportErr, callsErr)
	case len(calls) != d.documents*paragraphsPerDocument:
		return fmt.Errorf("%d workers made %d calls for %d passages", workers, len(calls), d.documents*paragraphsPerDocument)
	case d.export == nil:
		d.export = &digest
		return nil
	case digest != *d.export:
		return fmt.Errorf("with %d workers, the export differs from that of one machine", workers)
	}
	processor := refresh.ProcessState.UserTime() + refresh.ProcessState.SystemTime()
	fmt.Printf("| %d | %v | %.1f | %d | %.1f | %.1f |\n", workers, delay, seconds, len(calls), float64(len(calls))/seconds, processor.Seconds())
	return nil
}
