package git

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"graphsync/fact"
	"graphsync/internal/expect"
	"graphsync/internal/upstream/git/gittest"
)

func TestFilesInLFSAreDownloadedOrFail(t *testing.T) {
	const text = "# Stored in LFS\n"
	repo := gittest.New(t)
	server := repo.Serve()
	repo.Commit(gittest.Files{"a.md": gittest.LFSPointer(text), "lost.pdf": gittest.LFSPointer("never pushed"), "plain.md": "plain"})
	server.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
		switch {
		case strings.HasSuffix(r.URL.Path, "/objects/batch"):
			var batch struct{ Objects []struct{ OID string } }
			_ = json.NewDecoder(r.Body).Decode(&batch)
			outcome := `"error": {"code": 404, "message": "no such object"}`
			if batch.Objects[0].OID == fact.Digest([]byte(text)) {
				outcome = `"actions": {"download": {"href": "` + server.URL + `/object"}}`
			}
			w.Header().Set("Content-Type", "application/vnd.git-lfs+json")
			_, _ = fmt.Fprintf(w, `{"objects": [{"oid": %q, "size": %d, %s}]}`, batch.Objects[0].OID, len(text), outcome)
		case strings.HasSuffix(r.URL.Path, "/object"):
			_, _ = io.WriteString(w, text)
		default:
			return false
		}
		return true
	})
	h := newHost(t, server.URL)
	texts := h.read()
	if texts["a.md"] != text || texts["plain.md"] != "plain" || !strings.HasPrefix(texts["lost.pdf"], "error: it is stored in Git LFS, and the server did not") {
		t.Errorf("got %q", texts)
	}
	if strings.Contains(fmt.Sprint(filesUnder(t, h.Cache)), text) {
		t.Error("the object stays in the state folder")
	}

	program, err := exec.LookPath("git")
	expect.NoError(t, err)
	onlyGit := t.TempDir()
	expect.NoError(t, os.Symlink(program, filepath.Join(onlyGit, "git")))
	t.Setenv("PATH", onlyGit)
	if texts := h.read(); !strings.Contains(texts["a.md"], "apt install git-lfs") || texts["plain.md"] != "plain" {
		t.Errorf("with no git-lfs, got %q", texts)
	}
}
