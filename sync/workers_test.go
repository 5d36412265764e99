//go:build temporal && ocr

package sync

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"graphsync/internal/distribute/temporaltest"
	"graphsync/internal/expect"
)

// startWorker runs one under today's settings, until the returned function or the test ends it.
func (w *world) startWorker() (stop func()) {
	ctx, cancel := context.WithCancel(w.t.Context())
	engine, ended := w.engine(), make(chan struct{})
	go func() {
		defer close(ended)
		if err := engine.Work(ctx); err != nil {
			w.t.Error(err)
		}
	}()
	stop = func() {
		cancel()
		<-ended
	}
	w.t.Cleanup(stop)
	return stop
}

func TestWorkersDoEveryStage(t *testing.T) {
	w := newWorld(t)
	service := w.fullRecipe()
	w.settings["embed"] = fmt.Sprintf("{base_url: %q, model: m, dimensions: 8}", service.URL)
	w.settings["ocr"], w.settings["redact"] = "{dpi: 100}", "[{phrase: Dana}]"
	w.settings["distribute"] = fmt.Sprintf("{temporal: %q, store: %q, timeout: 6s}", temporaltest.Start(t).Address, t.TempDir())
	w.writeMany("a", 10)
	w.writeBytes("page.html", []byte(`<p>Person "Dana" IN Team "pumps".</p>`))
	w.writeBytes("typed.pdf", pdfOfPages("", typedPage("Typed")))
	w.writeBytes("scan.pdf", pdfOfPages("", typedPage("One"), scannedPage("HELLO")))

	tesseract, err := exec.LookPath("tesseract")
	w.must(err)
	path := t.TempDir()
	t.Setenv("PATH", path)
	stop := w.startWorker()
	report := w.expect(Counts{Added: 12, Failed: 1})
	contains(t, "the problem with no OCR anywhere", report.Problems[0].Reason, "could do the stage ocr", "Tesseract")
	expect.Same(t, "the calls", w.programCalls(), map[string]int{"extract": 12, "first": 12, "second": 12})
	expect.Same(t, "the embedded texts", service.EmbeddedTexts(), 12)
	stop()

	w.must(os.Symlink(tesseract, filepath.Join(path, "tesseract")))
	w.startWorker()
	expect.Same(t, "the pages that were read", w.expect(Counts{Added: 1, Unchanged: 12}).Work.Recognized, 1)
	w.writeBytes("scan.pdf", pdfOfPages("", typedPage("Edited"), scannedPage("HOLE"), scannedPage("HELLO")))
	trial, err := w.engine().Try(t.Context(), TryOptions{Paths: []string{w.path("scan.pdf")}})
	w.must(err)
	expect.Same(t, "the pages that a trial read after an edit", trial.Work.Recognized, 1)
	expect.Same(t, "the pages that were read after it", w.expect(Counts{Changed: 1, Unchanged: 12}).Work.Recognized, 0)
	expect.Same(t, "the citations", w.cited("hello"), []string{"docs/scan.pdf 3"})
	lacks(t, "the export", w.export(), "Dana")

	delete(w.settings, "distribute")
	w.programCalls()
	service.Reset()
	w.query(`MATCH (n {collection: $c}) DETACH DELETE n`)
	w.refresh(RefreshOptions{Full: true})
	expect.Same(t, "the calls once the work is back on one machine", w.stageCalls(service), map[string]int{})
	w.requireFresh()
}
