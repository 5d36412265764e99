package simulator

import (
	"path/filepath"
	"strings"

	"graphsync/internal/upstream/git/gittest"
	"graphsync/sync"
)

const commitURL = "https://forge.example.org/b/{commit}"

// useRepository has the source b read through git from now on. It applies only before the first command.
func (w *world) useRepository() {
	if w.repository == nil && w.view.text == "" {
		w.repository = gittest.New(w.t)
		w.push()
	}
}

func (w *world) isRepository(source string) bool { return w.repository != nil && source == "b" }

// push commits what the source b shows. Every third commit is a force-push. A missing source has no default branch.
func (w *world) push() {
	if w.repository == nil {
		return
	}
	files := gittest.Files{}
	for id, c := range w.files {
		if path, inB := strings.CutPrefix(id, "b/"); inB && w.sources["b"] != empty {
			files[path] = string(c.bytes())
		}
	}
	if len(w.played)%3 == 0 {
		w.repository.CommitTo("main", files)
	} else {
		w.repository.Commit(files)
	}
	w.repository.Git("symbolic-ref", "HEAD", map[bool]string{false: "refs/heads/main", true: "refs/heads/none"}[w.sources["b"] == missing])
}

// checkLink checks that a hit in a repository leads to a commit which has the published version of its document.
func (w *world) checkLink(hit sync.Hit) {
	if !w.isRepository(sourceOf(hit.Document)) || isKeptCopy(hit.Document) {
		return
	}
	commit, path, _ := strings.Cut(strings.TrimPrefix(hit.URI, strings.TrimSuffix(commitURL, "{commit}")), "/")
	linked := gittest.Run(w.t, w.repository.Dir, commit+":"+path+"\n", "cat-file", "--batch=")
	w.checkSame(linked, strings.TrimSpace(string(w.view.documents[hit.Document].bytes())), wrongAnswer, "the file at "+hit.URI)
}

// unpackedClones returns the objects of a host's clones as text, since a search of their files would not see into them.
func (w *world) unpackedClones(h *host) (objects string) {
	packs, _ := filepath.Glob(filepath.Join(h.state(), "git", "*", "clone", "objects", "pack", "*.idx"))
	if len(packs) > 0 {
		objects = gittest.Run(w.t, filepath.Join(packs[0], "../../.."), "", "cat-file", "--batch-all-objects", "--batch")
	}
	return objects
}
