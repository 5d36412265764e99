package main

import (
	"fmt"
	"path/filepath"

	"github.com/google/renameio/v2"

	"graphsync/internal/render"
	"graphsync/sync"
)

// metrics is a refresh as Prometheus's textfile collector reads it.
type metrics struct {
	report sync.Report
	status sync.Status
}

// write replaces the file in one step, so that the collector never reads half.
func (m metrics) write(path string, exit int) error {
	if exit == exitLocked {
		return nil // the run that holds the state folder will write its own
	}
	// The metrics quote no document, so a strict umask need not hide them from the collector.
	const readableByTheCollector = 0o644
	if err := renameio.WriteFile(path, render.Metrics(m.report, m.status, exit), readableByTheCollector, renameio.IgnoreUmask(), renameio.WithTempDir(filepath.Dir(path))); err != nil {
		return fmt.Errorf("write --metrics-file %s: %w", path, err)
	}
	return nil
}
