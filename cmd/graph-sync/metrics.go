package main

import (
	"fmt"

	"github.com/prometheus/client_golang/prometheus"

	"graphsync/internal/render"
	"graphsync/sync"
)

// metrics is a refresh as Prometheus's textfile collector reads it.
type metrics struct {
	report sync.Report
	status sync.Status
}

// write replaces the file in one step, so that the collector never reads half. Everyone may read it, and it quotes no document.
func (m metrics) write(path string, exit int) error {
	if exit == exitLocked {
		return nil // the run that holds the state folder will write its own
	}
	if err := prometheus.WriteToTextfile(path, render.Metrics(m.report, m.status, exit)); err != nil {
		return fmt.Errorf("write --metrics-file %s: %w", path, err)
	}
	return nil
}
