package sync

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"graphsync/internal/expect"
	"graphsync/manifest"
)

// withHoldAndArchive returns a world that holds eight documents and has archived docs/gone.md.
func withHoldAndArchive(t *testing.T) *world {
	w := newWorld(t)
	w.writeMany("held", 8)
	w.write("stays.md", owns)
	w.write("gone.md", `Company "Gone" has code "1".`)
	w.refresh()
	w.remove("gone.md")
	w.refresh()
	w.remove("held")
	w.expect(Counts{Held: 8, Unchanged: 1})
	// The guard would not hold them now, so only the ledger can.
	w.settings["guard"] = "{always_allow: 100}"
	w.calls()
	return w
}

func (w *world) requireHoldAndArchive() {
	w.t.Helper()
	w.expect(Counts{Held: 8, Unchanged: 1})
	expect.Same(w.t, "restored", w.restore(RestoreOptions{Names: []string{"docs/gone.md"}}).Documents.Restored, 1)
	w.settings["schema"] = "{aliases: {unused: other}}"
	w.expect(Counts{Held: 8, Changed: 2})
	contains(w.t, "the export", w.export(), `"key":"gone"`)
}

func TestRecordsThatDoNotParseCostNoHoldAndNoArchive(t *testing.T) {
	w := withHoldAndArchive(t)
	w.damage("manifest.db", `UPDATE documents SET record = '{' WHERE id IN ('docs/held/03.md', 'docs/stays.md')`)
	w.damage("manifest.db", `UPDATE archive SET record = '{'`)
	w.damage("manifest.db", `UPDATE sources SET record = '{'`)
	contains(t, "the notice", w.refresh().Notices[0], "manifest.db was damaged", "kept as manifest.db.corrupt-")
	w.requireHoldAndArchive()
	expect.Same(t, "calls", w.calls(), 0)
}

func TestGCRecoversOnlyTheDamagedFileAndAPreviewNone(t *testing.T) {
	w := withHoldAndArchive(t)
	path := filepath.Join(w.state(), "checkpoints.db")
	data, err := os.ReadFile(path)
	w.must(err)
	const page = 4096
	damaged := slices.Concat(data[:page], bytes.Repeat([]byte{0xff}, len(data)-page))
	w.must(os.WriteFile(path, damaged, 0o600))

	_, err = w.engine().GC(t.Context(), GCOptions{DryRun: true})
	if fault, ok := errors.AsType[*manifest.Error](err); !ok || fault.Path != path {
		t.Fatalf("the error is %v", err)
	}
	after, _ := os.ReadFile(path)
	expect.Same(t, "the file after a preview", after, damaged)
	collected, err := w.engine().GC(t.Context(), GCOptions{})
	w.must(err)
	contains(t, "the notice", collected.Notices[0], "checkpoints.db was damaged")
	contains(t, "a purge's notices", fmt.Sprint(w.delete(DeleteOptions{Names: []string{"stays.md"}, Purge: true}).Notices), "checkpoints.db.corrupt-")
	w.requireHoldAndArchive()
}

func TestADamagedHomeStopsEveryRunAndStays(t *testing.T) {
	w := withHoldAndArchive(t)
	path := filepath.Join(w.state(), "home.json")
	w.must(os.WriteFile(path, []byte(`{"server": "bolt://`), 0o600))
	for range 2 {
		if _, err := w.engine().Refresh(t.Context(), RefreshOptions{}); err == nil {
			t.Fatal("a refresh ran without knowing its server")
		} else {
			contains(t, "the error", err.Error(), path, "mend it, or remove it")
		}
	}
	w.must(os.Remove(path))
	w.requireHoldAndArchive()
}
