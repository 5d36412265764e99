package rclone

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"graphsync/fact"
	"graphsync/internal/expect"
	"graphsync/internal/upstream"
	"graphsync/internal/upstream/rclone/rclonetest"
)

func longAgo() time.Time { return time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC) }

// rig is a folder that the real rclone reads through a stand-in.
type rig struct {
	t *testing.T
	rclonetest.StandIn
	Settings
	dir   string
	known []fact.Entry
}

func newRig(t *testing.T) *rig {
	r := &rig{t: t, StandIn: rclonetest.NewStandIn(t), dir: t.TempDir()}
	r.Scratch = filepath.Join(t.TempDir(), "scratch")
	r.use(":local:" + r.dir)
	return r
}

func (r *rig) use(raw string) {
	var err error
	r.Address, err = ParseAddress(raw)
	expect.NoError(r.t, err)
}

// write returns the file as a listing has it.
func (r *rig) write(path, text string) rclonetest.Item {
	rclonetest.Write(r.t, r.dir, path, text, longAgo())
	return rclonetest.Item{Path: path, Size: int64(len(text)), ModTime: longAgo()}
}

func (r *rig) listWith(remote *Remote) fact.Listing {
	listing, err := remote.List(r.t.Context(), fact.ListRequest{Known: slices.Values(r.known)})
	expect.NoError(r.t, err)
	return listing
}

func (r *rig) list() fact.Listing { return r.listWith(New(r.Settings)) }

// read returns each listed document's text, or its error.
func (r *rig) read() map[string]string {
	r.t.Helper()
	remote, texts := New(r.Settings), map[string]string{}
	r.known = r.listWith(remote).Entries
	expect.NoError(r.t, remote.ReadBatch(r.t.Context(), r.known, func(i int, content fact.Content, err error) {
		if texts[r.known[i].Path] = string(content.Data); err != nil {
			texts[r.known[i].Path] = "error: " + err.Error()
		}
	}))
	return texts
}

// requireGaps checks the path of each gap, and a part of its reason.
func requireGaps(t *testing.T, listing fact.Listing, want map[string]string) {
	t.Helper()
	got := map[string]string{}
	for _, gap := range listing.Gaps {
		if got[gap.Path] = gap.Reason; want[gap.Path] != "" && strings.Contains(gap.Reason, want[gap.Path]) {
			got[gap.Path] = want[gap.Path]
		}
	}
	expect.Same(t, "the gaps", got, want)
}

func paths(listing fact.Listing) (all []string) {
	for _, entry := range listing.Entries {
		all = append(all, entry.Path)
	}
	return all
}

func TestAddresses(t *testing.T) {
	for raw, want := range map[string]string{
		"drive:": "drive rclone:drive:a.md", "my drive:Team/Docs/": "Docs rclone:my drive:Team/Docs/a.md", "drive,shared_with_me:Docs": "Docs rclone:drive:Docs/a.md",
		`:webdav,url='http://h:1/a,b',pass="it""s":x:y`: "x:y rclone::webdav:x:y/a.md",
		"folder": "", "/a:b": "", "--config=x:": "", "https://ada:secret@host/": "", ":webdav,url=http://ada:secret@host:": "", "a:b\nc": "",
	} {
		got := ""
		if a, err := ParseAddress(raw); err == nil {
			got = a.Name() + " " + a.uri("a.md")
		}
		expect.Same(t, raw, got, want)
	}
}

func TestFilesComeInOneBatchUnderTheirOwnNames(t *testing.T) {
	r, want := newRig(t), map[string]string{"empty.md": ""}
	r.write("empty.md", "")
	r.write(".git/hidden.md", "hidden")
	for _, name := range []string{"a.md", "d/b.md", " #c .md", "-d.md"} {
		want[r.write(name, "named "+name).Path] = "named " + name
	}
	expect.Same(t, "the texts", r.read(), want)
	expect.Same(t, "the runs that download", len(r.Calls("copy", "cat")), 1)

	for listed, name := range map[string]string{"Plan.md": "Plan.md", "plan.md": "plan.md", "caf\u00e9.md": "caf\u00e9.md", "cafe\u0301.md": "cafe\u0301.md", "␊.md": "\n.md", "‛␊.md": "␊.md"} {
		r.write(name, "named "+name)
		want[listed] = "named " + name
	}
	expect.Same(t, "the texts of names that a disk could confuse", r.read(), want)
}

func TestAFileThatAListingLeavesOutIsLookedForAgain(t *testing.T) {
	r := newRig(t)
	stays := r.write("a.md", "a")
	for _, path := range []string{"b.md", "d/c.md", "d/deleted.md", "removed/e.md"} {
		r.write(path, path)
	}
	r.read()
	expect.NoError(t, os.Remove(filepath.Join(r.dir, "d/deleted.md")))
	expect.NoError(t, os.RemoveAll(filepath.Join(r.dir, "removed")))
	r.Lists(stays)
	r.Calls()
	listing := r.list()
	expect.Same(t, "the entries", listing.Entries, r.known[:3])
	requireGaps(t, listing, map[string]string{})
	for _, call := range r.Calls("lsjson")[1:] {
		if strings.Contains(call, "--recursive") || !strings.Contains(call, "--disable=ListR") {
			t.Errorf("a folder is listed again with %s", call)
		}
	}

	r.Before("lsjson", `case "$*" in *--recursive*) exec cat "$here/listing.json" ;; esac; echo quota exceeded >&2; exit 5`)
	requireGaps(t, r.list(), map[string]string{"": "quota exceeded"})
}

func TestAFolderIsNotLookedForUnderItsOldName(t *testing.T) {
	r := newRig(t)
	r.write("Team/a.md", "a")
	r.write("mount/b.md", "b")
	r.read()
	expect.NoError(t, os.Rename(filepath.Join(r.dir, "Team"), filepath.Join(r.dir, "team")))
	expect.NoError(t, os.RemoveAll(filepath.Join(r.dir, "mount")))
	r.write("mount", "as SFTP lists a link that leads nowhere")
	r.Before("lsjson", `test "$2" != graphsyncsource:Team || exec "$real" lsjson graphsyncsource:team`)
	listing := r.list()
	expect.Same(t, "the entries", paths(listing), []string{"team/a.md"})
	requireGaps(t, listing, map[string]string{"mount/": "now listed as a file"})
}

func TestAPartialListingLeavesTheRestUnknown(t *testing.T) {
	r := newRig(t)
	r.write("a.md", "a")
	r.Selector.Filter, _ = upstream.NewFilter(nil, []string{"private"})
	unreadable := func(folder string) string {
		return `"$real" "$@"; echo '{"level":"error","msg":"error listing: permission denied","object":"` + folder + `","objectType":"string"}' >&2; exit 6`
	}
	for script, gaps := range map[string]map[string]string{
		unreadable("team"): {"": `the folder "team"`}, unreadable("private"): {},
		`echo '{"level":"error","msg":"search result INCOMPLETE","object":"Google drive root","objectType":"*drive.Fs"}' >&2`: {"": "INCOMPLETE"},
		`"$real" "$@" | sed '$d'; exit 0`: {"": "cut short"},
		`"$real" "$@"; kill -s KILL $$`:   {"": "killed"},
	} {
		r.Before("lsjson", script)
		listing := r.list()
		requireGaps(t, listing, gaps)
		expect.Same(t, "the entries", paths(listing), []string{"a.md"})
	}
}

func TestEachDownloadIsChecked(t *testing.T) {
	r := newRig(t)
	listedAs := func(it rclonetest.Item, size int64) rclonetest.Item {
		it.Size, it.Hashes = size, map[string]string{"md5": "not of these bytes"}
		return it
	}
	r.Lists(
		listedAs(r.write("rewritten.docx", "PK and more than was listed"), 20), listedAs(r.write("shorter.md", "a little less"), 16),
		listedAs(r.write("denied.md", "Access denied"), 5000), listedAs(r.write("export.docx", "<html>Sign in</html>"), -1),
		rclonetest.Item{Path: "vanished.md", Size: 3}, rclonetest.Item{Path: "huge.csv", Size: fact.MaxFileBytes + 1},
		listedAs(r.write("page.md", "<!DOCTYPE html><title>Sign in</title>"), 30),
		listedAs(r.write("huge export.xlsx", "PK"), -1), r.write("whole.md", "whole"),
	)
	expect.NoError(t, os.Truncate(filepath.Join(r.dir, "huge export.xlsx"), 2*fact.MaxFileBytes))
	want := map[string]string{
		"rewritten.docx": "PK and more than was listed", "shorter.md": "a little less", "whole.md": "whole",
		"denied.md": "error: only 13 of its 5000 bytes", "export.docx": "error: what arrived is no docx", "vanished.md": "error: it was listed, but",
		"page.md":  "error: what arrived is no markdown",
		"huge.csv": "error: it is over the limit", "huge export.xlsx": "error: it is over the limit",
	}
	got := r.read()
	for path, text := range got {
		got[path] = text[:min(len(text), len(want[path]))]
	}
	expect.Same(t, "the texts", got, want)
}

func TestAFileThatAFailedBatchCutShortIsDownloadedAgain(t *testing.T) {
	r := newRig(t)
	r.write("a.md", "nearly all of it, and the end")
	r.Before("copy", `mkdir "$3"; printf 'nearly all of it' >"$3/a.md"; exit 1`)
	expect.Same(t, "the texts", r.read(), map[string]string{"a.md": "nearly all of it, and the end"})
}

func TestADownloadEndsWhenItsServerIsGone(t *testing.T) {
	r := newRig(t)
	for i := range 500 {
		r.write(fmt.Sprint(i, ".md"), "text")
	}
	server := rclonetest.Serve(t, "webdav", r.dir)
	r.use(server.Address)
	r.MaxTime = 2 * time.Minute // rclone by itself would go on trying for most of an hour
	r.Before("copy", `set -- "$@" --tpslimit=20`)
	remote := New(r.Settings)
	entries := r.listWith(remote).Entries
	go func() {
		defer server.Kill()
		for t.Context().Err() == nil {
			if arrived, _ := os.ReadDir(filepath.Join(r.Scratch, "files")); len(arrived) > 0 {
				return
			}
			time.Sleep(10 * time.Millisecond)
		}
	}()
	err := remote.ReadBatch(t.Context(), entries, func(int, fact.Content, error) { t.Error("a file of the broken batch was delivered") })
	if !strings.Contains(fmt.Sprint(err), "connection refused") {
		t.Fatalf("the error is %v", err)
	}
}

func TestAStampNeedsAHashOrATimeThatIsPast(t *testing.T) {
	now := longAgo()
	at := func(age time.Duration) string { return now.Add(-age).Format(time.RFC3339) }
	for _, c := range []struct {
		item
		holds bool
	}{
		{item{ModTime: at(time.Minute)}, true}, {item{ModTime: at(time.Second)}, false}, {item{ModTime: at(-time.Minute)}, false},
		{item{ModTime: at(0), Hashes: map[string]string{"md5": "1"}}, true}, {item{ModTime: at(0), Hashes: map[string]string{"md5": ""}}, false},
		{item{}, false}, {item{ModTime: "2000-01-01T00:00:00Z"}, false},
	} {
		expect.Same(t, fmt.Sprintf("whether %+v has a stamp", c.item), c.stamp(now) != "", c.holds)
	}
}

func TestAPathThatTwoThingsShareIsUnknownInEitherOrder(t *testing.T) {
	r := newRig(t)
	items := []rclonetest.Item{
		{Path: "Plan.docx", Size: -1, ID: "native"}, {Path: "Plan.docx", Size: 9, ID: "uploaded"},
		{Path: "d", IsDir: true, ID: "1"}, {Path: "d", IsDir: true, ID: "2"}, {Path: "d/a.md", ID: "3"},
		{Path: "a.png", ID: "4"}, {Path: "a.png", ID: "5"}, {Path: "repeated.md", ID: "6"}, {Path: "repeated.md", ID: "6"},
	}
	for range 2 {
		slices.Reverse(items)
		r.Lists(items...)
		listing := r.list()
		requireGaps(t, listing, map[string]string{"Plan.docx": "several files", "d/": "several folders"})
		expect.Same(t, "the entries", paths(listing), []string{"repeated.md"})
	}
}

func TestALoopIsNamedAndTheRestIsRead(t *testing.T) {
	r := newRig(t)
	for _, path := range []string{"a.md", "team/b.md", "team/old/c.md", "z/z/z/d.md"} {
		r.write(path, path)
	}
	for link, target := range map[string]string{"team/[self]": ".", "team/old/up": "..", "dead.md": "nothing"} {
		expect.NoError(t, os.Symlink(target, filepath.Join(r.dir, link)))
	}
	r.use(":local,copy_links:" + r.dir)
	listing := r.list()
	expect.Same(t, "the entries", paths(listing), []string{"a.md", "team/b.md", "team/old/c.md", "z/z/z/d.md"})
	listing.Gaps = slices.DeleteFunc(listing.Gaps, func(g fact.Gap) bool { return g.Path == "" && strings.Contains(g.Reason, "dead.md") })
	requireGaps(t, listing, map[string]string{"team/[self]/": "no end", "team/old/up/": "no end"})

	for _, pattern := range []string{"team", "t*/**"} {
		r.Selector.Filter, _ = upstream.NewFilter(nil, []string{pattern, "dead.md"})
		requireGaps(t, r.list(), map[string]string{})
	}

	// This listing ignores what it is told to exclude. Its shortcut has the name of its target.
	r.Before("lsjson", `path=docs id=folder; echo '['; while :; do echo "{\"Path\":\"$path\",\"IsDir\":true,\"ID\":\"$id\"},"; path=$path/docs id=shortcut; done`)
	requireGaps(t, r.list(), map[string]string{"": `the folder "docs/docs": it is a shortcut`})
}

func TestAStalledListingEndsAtItsDeadline(t *testing.T) {
	r := newRig(t)
	r.Before("backend", "exec sleep 300")
	r.MaxTime = time.Second
	requireGaps(t, r.list(), map[string]string{"": "stopped after 1s"})
}

func TestVariablesOfAnotherJobHideNothing(t *testing.T) {
	r, want := newRig(t), map[string]string{"a.md": "a", "d/b.md": "b"}
	for path, text := range want {
		r.write(path, text)
	}
	server := rclonetest.Serve(t, "webdav", r.dir)
	for name, value := range map[string]string{
		"RCLONE_MAX_AGE": "1d", "RCLONE_EXCLUDE": "a.md", "RCLONE_MAX_DEPTH": "1", "RCLONE_DRY_RUN": "true", "RCLONE_PROGRESS": "true", "RCLONE_DIRS_ONLY": "true",
		"RCLONE_CONFIG_TEAM_TYPE": "webdav", "RCLONE_CONFIG_TEAM_URL": strings.Split(server.Address, "'")[1], "RCLONE_WEBDAV_USER": "ada", "RCLONE_WEBDAV_PASS": server.Obscured,
	} {
		t.Setenv(name, value)
	}
	r.use("team:")
	expect.Same(t, "the texts", r.read(), want)
}

func TestAFaultOfTheSetUpIsNamedWithItsRemedy(t *testing.T) {
	r := newRig(t)
	for address, remedy := range map[string]string{"nobody:docs": "rclone config", ":local:" + r.dir + "/misspelt": "folder's name"} {
		r.use(address)
		requireGaps(t, r.list(), map[string]string{"": remedy})
	}
	encrypted := "# Encrypted rclone configuration File\n\nRCLONE_ENCRYPT_V0:\n" + strings.Repeat("AAAA", 20)
	expect.NoError(t, os.WriteFile(os.Getenv("RCLONE_CONFIG"), []byte(encrypted), 0o600))
	r.use("team:docs")
	requireGaps(t, r.list(), map[string]string{"": "RCLONE_CONFIG_PASS"})
	t.Setenv("PATH", t.TempDir())
	requireGaps(t, r.list(), map[string]string{"": "apt install rclone"})
}

func TestAConnectionStringIsOnNoCommandLineAndInNoMessage(t *testing.T) {
	r := newRig(t)
	r.write("a.md", "a")
	server := rclonetest.Serve(t, "sftp", r.dir)
	r.use(server.Address)
	r.Calls()
	expect.Same(t, "the documents", slices.Collect(maps.Keys(r.read())), []string{"a.md"})
	r.Before("lsjson", `echo "$RCLONE_CONFIG_GRAPHSYNCSOURCE_REMOTE refuses `+server.Obscured+`" >&2; exit 1`)
	listing := r.list()
	requireGaps(t, listing, map[string]string{"": ":sftp: refuses ***"})
	if all := fmt.Sprint(r.known, r.Calls("backend", "lsjson", "copy")); strings.Contains(all, server.Obscured) {
		t.Errorf("the password is in %s", all)
	}
}

func TestAFolderWithNoFilesIsReportedAsAMountMayBe(t *testing.T) {
	r := newRig(t)
	r.write("full/a.md", "a")
	r.write("mount/.keep", "")
	expect.Same(t, "the empty folders", r.list().Empty, []string{"mount/"})
}
