package git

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

	"graphsync/fact"
	"graphsync/internal/expect"
	"graphsync/internal/upstream"
	"graphsync/internal/upstream/git/gittest"
)

// host is a state folder's view of a repository. Each of its listings is a new command's.
type host struct {
	t *testing.T
	Settings
	known []fact.Entry
}

func newHost(t *testing.T, raw string) *host {
	h := &host{t: t, Settings: Settings{Cache: t.TempDir(), Scratch: filepath.Join(t.TempDir(), "scratch")}}
	h.use(raw)
	return h
}

func (h *host) use(raw string) {
	var err error
	h.Address, err = ParseAddress(raw)
	expect.NoError(h.t, err)
}

func (h *host) clone() string { return filepath.Join(h.Cache, "clone") }

func (h *host) list() fact.Listing {
	listing, err := New(h.Settings).List(h.t.Context(), fact.ListRequest{Known: slices.Values(h.known)})
	expect.NoError(h.t, err)
	return listing
}

// read returns each document's text, or its error.
func (h *host) read() gittest.Files {
	h.t.Helper()
	r := New(h.Settings)
	defer func() { expect.NoError(h.t, r.Close()) }()
	listing, err := r.List(h.t.Context(), fact.ListRequest{})
	expect.NoError(h.t, err)
	expect.Same(h.t, "the gaps", listing.Gaps, nil)
	texts := gittest.Files{}
	expect.NoError(h.t, r.ReadBatch(h.t.Context(), listing.Entries, func(i int, content fact.Content, err error) {
		if texts[listing.Entries[i].Path] = string(content.Data); err != nil {
			texts[listing.Entries[i].Path] = "error: " + err.Error()
		}
	}))
	h.known = listing.Entries
	return texts
}

// requireUnknown returns why the whole source is a gap.
func (h *host) requireUnknown(parts ...string) string {
	h.t.Helper()
	listing := h.list()
	if len(listing.Entries) > 0 || len(listing.Gaps) != 1 || listing.Gaps[0].Path != "" {
		h.t.Fatalf("the source is not unknown: %+v", listing)
	}
	for _, part := range parts {
		if !strings.Contains(listing.Gaps[0].Reason, part) {
			h.t.Fatalf("the reason lacks %q: %s", part, listing.Gaps[0].Reason)
		}
	}
	return listing.Gaps[0].Reason
}

func (h *host) blobs() int {
	return strings.Count(gittest.Run(h.t, h.clone(), "", "cat-file", "--batch-all-objects", "--batch-check"), " blob ")
}

func TestOnlyDocumentsAreDownloadedAndNoChangeIsOneQuestion(t *testing.T) {
	t.Parallel()
	repo := gittest.New(t)
	server := repo.Serve()
	repo.Commit(gittest.Files{"a.md": "an old version"})
	repo.Commit(gittest.Files{"a.md": "a", "movie.mp4": "large", ".github/issue.md": "hidden"})
	h := newHost(t, server.URL)
	expect.Same(t, "the texts", h.read(), gittest.Files{"a.md": "a"})
	expect.Same(t, "the blobs in the clone", h.blobs(), 1)

	server.Requests()
	expect.Same(t, "the skipped files", h.list().Skipped, map[string]int{".mp4": 1})
	expect.Same(t, "the requests", server.Requests(), []string{"GET /docs.git/info/refs?service=git-upload-pack", "POST /docs.git/git-upload-pack"})
}

func TestEveryKindOfServerAndRefIsRead(t *testing.T) {
	t.Parallel()
	oldProtocol := func(_ http.ResponseWriter, r *http.Request) bool { r.Header.Del("Git-Protocol"); return false }
	for name, prepare := range map[string]func(*gittest.Repo, *gittest.Server, *host){
		"a folder":         func(r *gittest.Repo, _ *gittest.Server, h *host) { h.use(r.Dir) },
		"no filter":        func(r *gittest.Repo, _ *gittest.Server, _ *host) { r.Git("config", "uploadpack.allowFilter", "false") },
		"the old protocol": func(_ *gittest.Repo, s *gittest.Server, _ *host) { s.Intercept(oldProtocol) },
		"sha256":           func(*gittest.Repo, *gittest.Server, *host) {},
		"transient":        func(_ *gittest.Repo, _ *gittest.Server, h *host) { h.Transient = true },
		"a branch":         func(_ *gittest.Repo, _ *gittest.Server, h *host) { h.Ref = "main" },
		"a tag":            func(_ *gittest.Repo, _ *gittest.Server, h *host) { h.Ref = "release" },
		"a full name":      func(_ *gittest.Repo, _ *gittest.Server, h *host) { h.Ref = "refs/tags/release" },
		"a commit":         func(r *gittest.Repo, _ *gittest.Server, h *host) { h.Ref = r.Git("rev-parse", "main") },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			repo := gittest.New(t, map[bool]string{false: "--object-format=sha1", true: "--object-format=sha256"}[name == "sha256"])
			server := repo.Serve()
			h := newHost(t, server.URL)
			for _, text := range []string{"first", "second"} {
				files := gittest.Files{"a.md": text, "b.md": "the same"}
				repo.Commit(files)
				repo.Git("-c", "user.name=Test", "-c", "user.email=test@example.org", "tag", "--force", "--message=release", "release", "main")
				prepare(repo, server, h)
				expect.Same(t, "the texts", h.read(), files)
			}
		})
	}
}

func TestAnEmptyRepositoryIsUnknown(t *testing.T) {
	t.Parallel()
	newHost(t, gittest.New(t).Dir).requireUnknown("empty")
}

func TestLinksAreCountedAndNeverRead(t *testing.T) {
	t.Parallel()
	marker := filepath.Join(t.TempDir(), "marker.md")
	expect.NoError(t, os.WriteFile(marker, []byte("outside"), 0o600))
	repo := gittest.New(t)
	repo.Commit(gittest.Files{"d/a.md": "a", "d/sibling.md": gittest.Link + "a.md", "d/up": gittest.Link + "..", "dead.md": gittest.Link + "nothing", "out.md": gittest.Link + marker})
	h := newHost(t, repo.Dir)
	expect.Same(t, "the texts", h.read(), gittest.Files{"d/a.md": "a"})
	expect.Same(t, "the skipped files", h.list().Skipped, map[string]int{"symbolic link": 4})
	if content, err := New(h.Settings).Read(t.Context(), fact.Entry{Path: "out.md"}); err == nil {
		t.Errorf("a link reads as %q", content.Data)
	}
}

// useSettings gives git a user's global settings.
func useSettings(t *testing.T, text string) {
	path := filepath.Join(t.TempDir(), "gitconfig")
	expect.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	t.Setenv("GIT_CONFIG_GLOBAL", path)
}

func TestNamesAndBytesAreTheRepositorysUnderAnySettings(t *testing.T) {
	useSettings(t, "[core]\nquotePath = true\nautocrlf = true\nignoreCase = true\nprecomposeUnicode = true\n[log]\nshowSignature = true\n[diff]\nrenames = copies\n")
	files := gittest.Files{".gitattributes": "* text eol=crlf\n"}
	want := gittest.Files{}
	for i, name := range []string{"Plan.md", "plan.md", "caf\u00e9.md", "cafe\u0301.md", "计划/a.md", "say \"so\"\nor not.md", "a b c d e.md", "latin\xe9.md"} {
		files[name], want[upstream.EncodePath(name)] = fmt.Sprintln(i), fmt.Sprintln(i)
	}
	repo := gittest.New(t)
	date := repo.Now
	repo.Commit(files)
	h := newHost(t, repo.Dir)
	expect.Same(t, "the texts", h.read(), want)
	for _, entry := range h.known {
		expect.Same(t, "the date of "+entry.Path, entry.Modified.UTC(), date)
	}
}

func TestDatesAreTheSameOnAnOldHostAndANewOne(t *testing.T) {
	t.Parallel()
	repo := gittest.New(t)
	start, old := repo.Now, newHost(t, repo.Dir)
	days := func(h *host) map[string]int {
		all := map[string]int{}
		for _, entry := range h.list().Entries {
			all[entry.Path] = int(entry.Modified.Sub(start) / (24 * time.Hour))
		}
		return all
	}
	first := repo.Commit(gittest.Files{"still.md": "1", "edited.md": "2", "before.md": "3", "merged.md": "4"})
	old.list()
	side := repo.CommitTo("side", gittest.Files{"still.md": "1", "edited.md": "2", "before.md": "3", "merged.md": "four"}, first)
	edit := repo.Commit(gittest.Files{"still.md": "1", "edited.md": "two", "moved.md": "3", "merged.md": "4", "copy.md": "1"})
	old.list()
	repo.CommitTo("main", gittest.Files{"still.md": "1", "edited.md": "two", "moved.md": "3", "merged.md": "four", "copy.md": "1"}, edit, side)
	want := map[string]int{"still.md": 0, "moved.md": 0, "edited.md": 2, "copy.md": 2, "merged.md": 3}
	expect.Same(t, "the old host's days", days(old), want)
	expect.Same(t, "a new host's days", days(newHost(t, repo.Dir)), want)

	shallow := gittest.New(t)
	shallow.Git("fetch", "--depth=1", "file://"+repo.Dir, "main:main")
	h := newHost(t, shallow.Dir)
	if notices := h.list().Notices; len(notices) != 1 || !strings.Contains(notices[0], "dates of its older files are unknown") {
		t.Errorf("a shallow repository gives the notices %q", notices)
	}
	shallow.Git("fetch", "--unshallow", "file://"+repo.Dir, "main:main")
	expect.Same(t, "the days once it has its history", days(h), want)
}

func TestADamagedCloneIsMadeAgain(t *testing.T) {
	t.Parallel()
	for pattern, text := range map[string]string{
		"clone/refs/synced.lock": "", "clone/HEAD": "", "clone/config": "[broken", "clone/refs/synced": strings.Repeat("1", 40), "clone/objects/pack/*.pack": "PACK", "tree.json": `{"tip":`,
	} {
		t.Run(pattern, func(t *testing.T) {
			t.Parallel()
			repo := gittest.New(t)
			repo.Commit(gittest.Files{"a.md": "a"})
			h := newHost(t, repo.Dir)
			h.read()
			paths, _ := filepath.Glob(filepath.Join(h.Cache, pattern))
			for _, path := range append(paths, filepath.Join(h.Cache, strings.ReplaceAll(pattern, "*", "pack-0"))) {
				expect.NoError(t, os.RemoveAll(path))
				expect.NoError(t, os.WriteFile(path, []byte(text), 0o600))
			}
			files := gittest.Files{"a.md": "a", "b.md": "b"}
			repo.Commit(files)
			expect.Same(t, "the texts", h.read(), files)
		})
	}
}

func TestAnOutageCostsNeitherTheCloneNorTheLinks(t *testing.T) {
	t.Parallel()
	repo := gittest.New(t)
	server := repo.Serve()
	repo.Commit(gittest.Files{"a.md": "a"})
	answer := func(words string, status int, page string) {
		server.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
			body, _ := io.ReadAll(r.Body)
			r.Body = io.NopCloser(bytes.NewReader(body))
			if !strings.Contains(r.URL.RawQuery+string(body), words) {
				return false
			}
			http.Error(w, page, status)
			return true
		})
	}
	h := newHost(t, server.URL)
	answer("go-get", http.StatusBadGateway, "")
	h.read()
	answer("go-get", http.StatusOK, `<meta name="go-source" content="/docs/src/branch/main{/dir}">`)
	expect.Same(t, "the permalink", string(h.list().Permalink), strings.TrimSuffix(server.URL, ".git")+"/src/commit/"+repo.Git("rev-parse", "main")+"/{path}")

	repo.Commit(gittest.Files{"a.md": "edited"})
	answer("want ", http.StatusServiceUnavailable, "")
	h.requireUnknown("503")
	expect.Same(t, "the blobs in the clone", h.blobs(), 1)
}

func filesUnder(t *testing.T, dir string) map[string]string {
	files := map[string]string{}
	expect.NoError(t, filepath.WalkDir(dir, func(path string, entry os.DirEntry, err error) error {
		if data, _ := os.ReadFile(path); err == nil && !entry.IsDir() {
			files[path] = string(data)
		}
		return err
	}))
	return files
}

func TestInAHookTheUsersRepositoryStaysAsItIs(t *testing.T) {
	repo, users := gittest.New(t), gittest.New(t)
	server := repo.Serve()
	server.Require("ada", "from-the-helper")
	repo.Commit(gittest.Files{"a.md": "a"})
	users.Commit(gittest.Files{"theirs.md": "theirs"})
	hooks := filepath.Join(users.Dir, "hooks")
	expect.NoError(t, os.Mkdir(hooks, 0o700))
	expect.NoError(t, os.WriteFile(filepath.Join(hooks, "reference-transaction"), []byte("#!/bin/sh\ntouch "+users.Dir+"/hook-ran\n"), 0o700))
	useSettings(t, "[core]\nhooksPath = "+hooks+"\n")
	for name, value := range map[string]string{
		"GIT_DIR": users.Dir, "GIT_COMMON_DIR": users.Dir, "GIT_WORK_TREE": users.Dir, "GIT_INDEX_FILE": users.Dir + "/index",
		"GIT_OBJECT_DIRECTORY": users.Dir + "/objects", "GIT_QUARANTINE_PATH": users.Dir + "/objects", "GIT_NAMESPACE": "other", "GIT_TRACE": users.Dir + "/trace",
		"GIT_CONFIG_COUNT": "1", "GIT_CONFIG_KEY_0": "credential.helper", "GIT_CONFIG_VALUE_0": "!echo username=ada; echo password=from-the-helper #",
	} {
		t.Setenv(name, value)
	}
	before := filesUnder(t, users.Dir)
	expect.Same(t, "the texts", newHost(t, server.URL).read(), gittest.Files{"a.md": "a"})
	expect.Same(t, "the user's repository", filesUnder(t, users.Dir), before)
}

func TestASubmoduleInPlaceOfAFolderIsUnknown(t *testing.T) {
	t.Parallel()
	repo := gittest.New(t)
	commit := gittest.Submodule + repo.Commit(gittest.Files{"a.md": "a", "guides/b.md": "b"})
	h := newHost(t, repo.Dir)
	h.read()
	repo.Commit(gittest.Files{"a.md": "a", "guides": commit, "theme": commit})
	if gaps := h.list().Gaps; len(gaps) != 1 || gaps[0].Path != "guides/" || !strings.Contains(gaps[0].Reason, "submodule") {
		t.Errorf("the gaps are %+v", gaps)
	}
	h.Selector.Filter, _ = upstream.NewFilter(nil, []string{"guides"})
	listing := h.list()
	expect.Same(t, "the gaps once it is excluded", listing.Gaps, nil)
	expect.Same(t, "the skipped files", slices.Collect(maps.Values(listing.SkippedPaths)), [][]string{{"theme"}})
}

func TestATooLargeFileFailsAlone(t *testing.T) {
	t.Parallel()
	repo := gittest.New(t)
	repo.Commit(gittest.Files{"a.csv": strings.Repeat("0", fact.MaxFileBytes+1), "b.md": "b", "c.pdf": "version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 999999999\n"})
	tooLarge := "error: " + upstream.ErrTooLarge.Error()
	expect.Same(t, "the texts", newHost(t, repo.Dir).read(), gittest.Files{"a.csv": tooLarge, "b.md": "b", "c.pdf": tooLarge})
}
