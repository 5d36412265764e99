package sync

import (
	"bytes"
	"fmt"
	"io"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"graphsync/internal/expect"
	"graphsync/internal/upstream/git/gittest"
	"graphsync/manifest"
)

// useRepository makes a repository the source "docs". More holds other settings of the source.
func (w *world) useRepository(address string, more ...string) {
	w.settings["sources"] = fmt.Sprintf("[{%s}]", strings.Join(append(more, fmt.Sprintf("name: docs, git: %q", address)), ", "))
}

// items returns the files 00.md and so on, each with an entity of its own.
func items(n int) gittest.Files {
	files := gittest.Files{}
	for i := range n {
		files[fmt.Sprintf("%02d.md", i)] = fmt.Sprintf("Item \"item%02d\" IN Folder \"all\".\n", i)
	}
	return files
}

// requireUnchanged runs a refresh that must be incomplete for one reason, and leave the graph as it is.
func (w *world) requireUnchanged(reason string) Report {
	w.t.Helper()
	before := w.export()
	report := w.refresh()
	expect.Same(w.t, "the outcome", report.Outcome(), OutcomePartial)
	expect.Same(w.t, "the number of problems", len(report.Problems), 1)
	contains(w.t, "the problem", report.Problems[0].Reason, reason)
	expect.Same(w.t, "the graph", w.export(), before)
	return report
}

func TestARewrittenBranchCostsOnlyTheFilesThatDiffer(t *testing.T) {
	w, repo, files := newWorld(t), gittest.New(t), items(50)
	first := repo.Commit(files)
	w.useRepository(repo.Dir)
	w.expect(Counts{Added: 50})
	w.calls()

	files["07.md"], files["08.md"] = `Item "seven" IN Folder "all".`, `Item "eight" IN Folder "all".`
	repo.Commit(files)
	w.expect(Counts{Changed: 2, Unchanged: 48})
	repo.Git("update-ref", "refs/heads/main", first)
	w.expect(Counts{Changed: 2, Unchanged: 48})
	repo.CommitTo("main", files)
	repo.Git("gc", "--quiet", "--prune=now")
	w.expect(Counts{Changed: 2, Unchanged: 48})
	expect.Same(t, "the calls for an edit, a rewind and a force-push", w.calls(), 2)

	repo.Git("branch", "--move", "main", "trunk")
	w.expect(Counts{Unchanged: 50})
	w.useRepository(repo.Dir, "ref: main")
	expect.Same(t, "the counts", w.requireUnchanged(`its default branch is "trunk"`).Documents, Counts{Unknown: 50})
	w.useRepository(repo.Dir, "ref: trunk")
	w.expect(Counts{Unchanged: 50})

	w.must(os.RemoveAll(manifest.Clones(w.state())))
	w.expect(Counts{Unchanged: 50})
	expect.Same(t, "the calls for a renamed branch and a lost clone", w.calls(), 0)
	w.requireFresh()
}

func TestCitationsLeadToACommitThatHasTheirText(t *testing.T) {
	w, repo, files := newWorld(t), gittest.New(t), items(2)
	files["a b.md"] = paragraph("First.") + "\n\n" + paragraph("Second\nline.") + "\n"
	first := repo.Commit(files)
	w.useRepository(repo.Dir, `public_url: "https://example.org/docs/blob/{commit}"`)
	w.refresh()
	link := func(word string) string { return w.find(Keyword, word)[0].URI }
	at := func(commit, rest string) string { return "https://example.org/docs/blob/" + commit + "/" + rest }
	expect.Same(t, "the link", link("second"), at(first, "a%20b.md?plain=1#L3-L4"))
	const generations = `MATCH (d:SourceDocument {collection: $c}) RETURN d.generation`
	before, export := w.query(generations), w.export()

	files["main.go"] = "package main"
	second := repo.Commit(files)
	_, err := w.engine().Refresh(t.Context(), RefreshOptions{DryRun: true})
	w.must(err)
	expect.Same(t, "the link after a preview", link("item00"), at(first, "00.md?plain=1#L1"))
	w.expect(Counts{Unchanged: 3})
	expect.Same(t, "the link after a commit to another file", link("item00"), at(second, "00.md?plain=1#L1"))
	expect.Same(t, "the generations", w.query(generations), before)
	expect.Same(t, "the export", w.export(), export)

	files["00.md"], files["01.md"] = "\x00\xff no text", "\n"+files["01.md"]
	third := repo.Commit(files)
	w.expect(Counts{Failed: 1, Changed: 1, Unchanged: 1})
	expect.Same(t, "the link of a document that did not change", link("second"), at(third, "a%20b.md?plain=1#L3-L4"))
	expect.Same(t, "the link of the document that failed", link("item00"), at(first, "00.md?plain=1#L1"))
	expect.Same(t, "the link of the document that changed", link("item01"), at(third, "01.md?plain=1#L2"))

	w.query(`MATCH (n {collection: $c}) DETACH DELETE n`)
	w.refresh()
	expect.Same(t, "the link of the document that failed, in a refilled graph", link("item00"), at(first, "00.md?plain=1#L1"))
	delete(files, "00.md")
	fourth := repo.Commit(files)
	w.expect(Counts{Deleted: 1, Unchanged: 2})
	expect.Same(t, "the link once all are in step", link("item01"), at(fourth, "01.md?plain=1#L2"))
	w.requireFresh()
}

func TestSinceGoesByTheHistoryOnEveryHost(t *testing.T) {
	w, repo, files := newWorld(t), gittest.New(t), items(2)
	repo.Now = time.Now().AddDate(-1, 0, 0)
	repo.Commit(files)
	w.useRepository(repo.Dir)
	w.refresh()
	repo.Now, files["01.md"] = time.Now(), files["01.md"]+"More."
	repo.Commit(files)
	fresh := w.host()
	fresh.collection = w.server.Collection(t)
	for _, host := range []*world{w, fresh} {
		host.refresh()
		hits := host.search(SearchOptions{Query: "folder", Mode: Keyword, Since: time.Now().AddDate(0, -1, 0)})
		if len(hits) != 1 || hits[0].Document != "docs/01.md" {
			t.Fatalf("the hits since last month are %+v", hits)
		}
	}
}

func TestFilesThatMoveIntoLFSOrASubmoduleKeepTheirFacts(t *testing.T) {
	w, repo, files := newWorld(t), gittest.New(t), items(2)
	files["guides/a.md"] = `Guide "a" IN Folder "guides".`
	first := repo.Commit(files)
	w.useRepository(repo.Serve().URL)
	w.refresh()
	before := w.export()
	repo.Commit(gittest.Files{"00.md": files["00.md"], "01.md": gittest.LFSPointer("edited"), "new.pdf": gittest.LFSPointer("%PDF"), "guides": gittest.Submodule + first})
	report := w.expect(Counts{Unknown: 2, Unchanged: 1})
	contains(t, "the problems", fmt.Sprint(report.Problems), "docs/01.md it is stored in Git LFS", "docs/new.pdf it is stored in Git LFS", "docs/guides/ it has become a submodule")
	expect.Same(t, "the graph", w.export(), before)
}

func TestAGitServerThatDiesChangesNothing(t *testing.T) {
	w, repo, files := newWorld(t), gittest.New(t), items(10)
	server := repo.Serve()
	repo.Commit(files)
	w.useRepository(server.URL)
	w.refresh()
	files["00.md"], files["moved.md"] = "Edited.", files["01.md"]+"And edited."
	delete(files, "01.md")
	repo.Commit(files)
	// The words are those of the requests for the refs, for the commit, and for the blobs.
	for _, words := range []string{"ls-refs", "want " + repo.Git("rev-parse", "main"), "want " + repo.Git("rev-parse", "main:00.md")} {
		server.Intercept(func(answer http.ResponseWriter, r *http.Request) bool {
			body, _ := io.ReadAll(r.Body)
			if r.Body = io.NopCloser(bytes.NewReader(body)); bytes.Contains(body, []byte(words)) {
				answer.(http.Flusher).Flush()
				panic(http.ErrAbortHandler)
			}
			return false
		})
		expect.Same(t, "the counts", w.requireUnchanged("check the address and the server").Documents.Deleted, 0)
	}
	server.Intercept(nil)
	w.expect(Counts{Added: 1, Changed: 1, Deleted: 1, Unchanged: 8})
	w.requireFresh()
}

func TestAPurgeCoversTheCloneForGood(t *testing.T) {
	for _, filters := range []string{"true", "false"} {
		w, repo, files := newWorld(t), gittest.New(t), items(3)
		repo.Git("config", "uploadpack.allowFilter", filters)
		files["secret.md"] = paragraph(`Person "Zebulon" IN Folder "hr".`)
		repo.Commit(files)
		server := repo.Serve()
		w.useRepository(server.URL)
		inClones := func() (objects string) {
			clones, _ := filepath.Glob(filepath.Join(w.state(), "*", "*", "clone"))
			for _, clone := range clones {
				objects += gittest.Run(t, clone, "", "cat-file", "--batch-all-objects", "--batch")
			}
			return objects
		}
		w.refresh()
		contains(t, "the clone", inClones(), "Zebulon")
		w.purge("docs/secret.md")
		lacks(t, "the clone after the purge", inClones(), "Zebulon")

		files["00.md"] += "Edited."
		repo.Commit(files)
		w.expect(Counts{Changed: 1, Excluded: 1, Unchanged: 2})
		lacks(t, "the clone after a refresh", inClones(), "Zebulon")
		w.requireNoTrace("zebulon")
		server.Requests()
		w.expect(Counts{Excluded: 1, Unchanged: 3})
		expect.Same(t, "the requests of a run with no change", len(server.Requests()), 2)
	}
}

func TestAnAddressOnTheCommandLineBecomesASource(t *testing.T) {
	w, repo := newWorld(t), gittest.New(t)
	server := repo.Serve()
	repo.Commit(items(2))
	delete(w.settings, "sources")
	refreshWith := func(token string) Report {
		return w.refresh(RefreshOptions{Paths: []string{strings.Replace(server.URL, "://", "://ada:"+token+"@", 1)}})
	}
	remembered := func() []string {
		binding, err := manifest.ReadBinding(w.state())
		w.must(err)
		return slices.Collect(maps.Values(binding.Remembered))
	}
	server.Require("ada", "first-token")
	report := refreshWith("wrong-token")
	expect.Same(t, "the outcome with a wrong token", report.Outcome(), OutcomePartial)
	lacks(t, "the report", fmt.Sprint(report), "wrong-token")
	expect.Same(t, "what is remembered of an address that failed", remembered(), nil)

	expect.Same(t, "the counts", refreshWith("first-token").Documents, Counts{Added: 2})
	server.Require("ada", "second-token")
	expect.Same(t, "the counts with another token", refreshWith("second-token").Documents, Counts{Unchanged: 2})
	w.requireUnchanged("credential helper")
	expect.Same(t, "what is remembered", remembered(), []string{server.URL})
	w.requireNoTrace("-token")
	server.Intercept(nil)
	w.expect(Counts{Unchanged: 2})

	other := strings.Replace(server.URL, "/docs.git", "/other/docs.git", 1)
	w.requireRefusal(RefreshOptions{Paths: []string{other}}, `another source named "docs"`)
	w.requireRefusal(RefreshOptions{Paths: []string{strings.TrimSuffix(other, ".git")}}, "not plainly a repository's")

	w.settings["sources"] = fmt.Sprintf("[{name: docs, path: %q}]", w.docs)
	w.refresh()
	clones, _ := os.ReadDir(manifest.Clones(w.state()))
	expect.Same(t, "the clones once the repository is no source", len(clones), 0)
}
