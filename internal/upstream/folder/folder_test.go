package folder

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/sys/unix"

	"graphsync/fact"
	"graphsync/internal/expect"
	"graphsync/internal/upstream"
)

// tree makes files that hold their own names, and links written "name -> target".
func tree(t testing.TB, names ...string) string {
	t.Helper()
	root := t.TempDir()
	for _, name := range names {
		name, target, link := strings.Cut(name, " -> ")
		file := filepath.Join(root, name)
		expect.NoError(t, os.MkdirAll(filepath.Dir(file), 0o755))
		if link {
			expect.NoError(t, os.Symlink(target, file))
		} else {
			expect.NoError(t, os.WriteFile(file, []byte(name), 0o644))
		}
	}
	return root
}

func require(t *testing.T, f *Folder, entries, gaps []string) fact.Listing {
	t.Helper()
	listing, err := f.List(t.Context(), fact.ListRequest{})
	expect.NoError(t, err)
	var gotEntries, gotGaps []string
	for _, e := range listing.Entries {
		gotEntries = append(gotEntries, e.Path)
	}
	for _, g := range listing.Gaps {
		gotGaps = append(gotGaps, g.Path)
	}
	if !slices.Equal(gotEntries, entries) || !slices.Equal(gotGaps, gaps) {
		t.Fatalf("entries %q, want %q\ngaps %q, want %q", gotEntries, entries, gotGaps, gaps)
	}
	return listing
}

func TestListsDocumentsOnly(t *testing.T) {
	root := tree(t, "b.md", "a/C.MD", "a.txt", "dir.md/x.pdf", ".hidden.md", ".git/x.md", "state/x.md", "drafts/x.md",
		"x.png", "y.PNG", "~$x.docx", "into-state.md -> state/x.md", "also-state -> state")
	expect.NoError(t, unix.Mkfifo(filepath.Join(root, "pipe.md"), 0o644))
	filter, err := upstream.NewFilter(nil, []string{"drafts/**"})
	expect.NoError(t, err)
	f := New(Settings{Root: root, Filter: filter, StateDir: filepath.Join(root, "state")})
	listing := require(t, f, []string{"a.txt", "a/C.MD", "b.md", "dir.md/x.pdf"}, nil)
	if diff := cmp.Diff(map[string]int{".png": 2, "Office lock file": 1, "special file": 1, string(leadsToState): 1}, listing.Skipped); diff != "" {
		t.Error(diff)
	}
	if _, err := f.Read(t.Context(), fact.Entry{Path: "pipe.md"}); err == nil || !strings.Contains(err.Error(), "not a regular file") {
		t.Errorf("reading a FIFO: %v", err)
	}
}

func TestRulesAndIncludeAddToWhatIsListed(t *testing.T) {
	root := tree(t, "a.eml", "b.doc", "c.doc", "old/d.doc")
	listing := require(t, New(Settings{
		Root: root, Filter: filterOf(t, "*.* b.doc old", ""), Formats: upstream.Formats{{Match: "*.eml", As: fact.Mail}},
	}), []string{"a.eml", "b.doc"}, nil)
	if listing.Entries[0].Format != fact.Mail || listing.Entries[1].Format != "" || listing.Skipped[".doc"] != 2 {
		t.Errorf("%+v", listing)
	}
}

func TestRecycleBinsHoldNoDocuments(t *testing.T) {
	root := tree(t, "a.md", "#recycle/b.md", "x/$RECYCLE.BIN/c.md", "b.md -> #recycle/b.md")
	listing := require(t, New(Settings{Root: root}), []string{"a.md"}, nil)
	if diff := cmp.Diff(map[string]int{upstream.Bin: 2, string(leadsHidden): 1}, listing.Skipped); diff != "" {
		t.Error(diff)
	}
}

func TestNamesTheFoldersThatHoldNothing(t *testing.T) {
	root := tree(t, "docs/a.md", "images/x.png", "kept/.keep")
	for _, dir := range []string{"docs/mount", "outer/inner", ".hidden"} {
		expect.NoError(t, os.MkdirAll(filepath.Join(root, dir), 0o755))
	}
	for _, c := range []struct {
		name        string
		paths, want []string
	}{
		{"only hidden files count as nothing", nil, []string{"docs/mount/", "kept/", "outer/inner/"}},
		{"a folder is empty on the way to a path", []string{"docs/mount/b.md"}, []string{"docs/mount/"}},
		{"what lies beside the paths still fills a folder", []string{"docs/gone.md"}, nil},
	} {
		listing, err := New(Settings{Root: root}).List(t.Context(), fact.ListRequest{Paths: c.paths})
		if expect.NoError(t, err); !slices.Equal(listing.Empty, c.want) {
			t.Errorf("%s: got %q, want %q", c.name, listing.Empty, c.want)
		}
	}
}

func TestOddNamesAreReadBack(t *testing.T) {
	names := []string{"a b#c?.md", "100%.md", "line\nbreak.md", `back\slash.md`, "żółć.md", "\uFFFDE9.md"}
	if runtime.GOOS == "linux" { // macOS refuses names that are not UTF-8
		names = append(names, "\xe9.md", "\xff/x.md")
	}
	root := tree(t, names...)
	f := New(Settings{Root: root})
	listing, err := f.List(t.Context(), fact.ListRequest{})
	expect.NoError(t, err)
	var read []string
	for _, e := range listing.Entries {
		content, err := f.Read(t.Context(), fact.Entry{Path: e.Path})
		expect.NoError(t, err)
		read = append(read, string(content.Data))
		if u, err := url.Parse(e.URI); err != nil || u.Scheme != "file" || u.Path != filepath.Join(root, string(content.Data)) {
			t.Errorf("URI %q does not name %q", e.URI, content.Data)
		}
	}
	if diff := cmp.Diff(slices.Sorted(slices.Values(names)), slices.Sorted(slices.Values(read))); diff != "" {
		t.Error(diff)
	}
}

func TestEachLinkedFolderIsListedOnce(t *testing.T) {
	top := tree(t, "docs/z/x.md", "outside/y.md", "sibling.md", "root -> docs",
		"docs/a -> z", "docs/z/loop -> ..", "docs/up -> ..", "docs/b -> ../outside", "docs/c -> ../outside", "outside/back -> ../docs",
		"docs/copy.md -> z/x.md", "docs/gone.md -> nowhere", "docs/mount -> nowhere", "docs/self.md -> self.md")
	require(t, New(Settings{Root: filepath.Join(top, "root"), FollowLinks: true}),
		[]string{"b/y.md", "copy.md", "z/x.md"}, []string{"gone.md", "mount/", "self.md"})
}

func TestARootThatCannotBeListedIsOneGap(t *testing.T) {
	top := tree(t, "file.md", "loop -> loop", "state/x.md")
	expect.NoError(t, unix.Mkfifo(filepath.Join(top, "pipe"), 0o644))
	for root, remedy := range map[string]string{
		"missing": "mounted", "file.md": "name a folder", "pipe": "name a folder", "loop": "link", "state": "set state",
	} {
		listing := require(t, New(Settings{Root: filepath.Join(top, root), StateDir: filepath.Join(top, "state")}), nil, []string{""})
		if reason := listing.Gaps[0].Reason; !strings.Contains(reason, remedy) || !strings.Contains(reason, root) {
			t.Errorf("%s: %s", root, reason)
		}
	}
}

func TestWhatIsUnreadableIsAGap(t *testing.T) {
	root := tree(t, "a.md", "closed/x.md", "excluded/x.md", "no-search/x.md", "secret.md")
	expect.NoError(t, os.Chmod(filepath.Dir(root), 0o755))
	for name, mode := range map[string]fs.FileMode{".": 0o755, "closed": 0, "excluded": 0, "no-search": 0o444, "secret.md": 0} {
		expect.NoError(t, os.Chmod(filepath.Join(root, name), mode))
		t.Cleanup(func() { expect.NoError(t, os.Chmod(filepath.Join(root, name), 0o755)) })
	}
	if os.Geteuid() == 0 { // root can read anything
		expect.NoError(t, syscall.Seteuid(65534))
		defer func() { expect.NoError(t, syscall.Seteuid(0)) }()
	}
	filter, err := upstream.NewFilter(nil, []string{"excluded"})
	expect.NoError(t, err)
	f := New(Settings{Root: root, Filter: filter})
	listing := require(t, f, []string{"a.md", "secret.md"}, []string{"closed/", "no-search/"})
	if want := "permission denied: let this user read it, or exclude it"; listing.Gaps[0].Reason != want {
		t.Errorf("reason %q", listing.Gaps[0].Reason)
	}
	if _, err := f.Read(t.Context(), listing.Entries[1]); !errors.Is(err, fs.ErrPermission) {
		t.Errorf("reading a closed file: %v", err)
	}
}

func TestStampSeesARestoredModificationTime(t *testing.T) {
	root := tree(t, "a.md")
	name := filepath.Join(root, "a.md")
	f := New(Settings{Root: root})
	f.now = func() time.Time { return time.Now().Add(time.Minute) }
	stamp := func() string { return require(t, f, []string{"a.md"}, nil).Entries[0].Stamp }
	before := stamp()
	content, err := f.Read(t.Context(), fact.Entry{Path: "a.md"})
	expect.NoError(t, err)
	if before == "" || stamp() != before || content.Stamp != before {
		t.Fatalf("stamps of one file: %q, %q, %q", before, stamp(), content.Stamp)
	}
	info, err := os.Stat(name)
	expect.NoError(t, err)
	time.Sleep(fineTick)
	expect.NoError(t, os.WriteFile(name, []byte("b.md"), 0o644))
	expect.NoError(t, os.Chtimes(name, info.ModTime(), info.ModTime()))
	if stamp() == before {
		t.Error("the edit left the stamp as it was")
	}
}

func TestARecentChangeProvesNothing(t *testing.T) {
	for _, c := range []struct {
		nanos int64
		age   time.Duration
		proof bool
	}{{5, 19 * time.Millisecond, false}, {5, 21 * time.Millisecond, true}, {0, time.Second, false}, {0, 3 * time.Second, true}, {5, -time.Hour, false}} {
		changed := time.Unix(1e9, c.nanos)
		if stamp := (version{changed: unix.NsecToTimespec(changed.UnixNano())}).stamp(changed.Add(c.age)); (stamp != "") != c.proof {
			t.Errorf("%+v: stamp %q", c, stamp)
		}
	}
}

func TestReadRefuses(t *testing.T) {
	root := tree(t, "docs/huge.md", "outside.md")
	expect.NoError(t, os.Truncate(filepath.Join(root, "docs/huge.md"), fact.MaxFileBytes+1))
	f := New(Settings{Root: filepath.Join(root, "docs")})
	for path, want := range map[string]string{"huge.md": "limit of 64 MiB", "../outside.md": "outside the folder", "gone.md": "no such file"} {
		_, err := f.Read(t.Context(), fact.Entry{Path: path})
		if err == nil || !strings.Contains(err.Error(), want) || errors.Is(err, fs.ErrNotExist) != (path == "gone.md") {
			t.Errorf("%s: %v", path, err)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, listErr := f.List(ctx, fact.ListRequest{})
	_, readErr := f.Read(ctx, fact.Entry{Path: "huge.md"})
	if !errors.Is(listErr, context.Canceled) || !errors.Is(readErr, context.Canceled) {
		t.Errorf("cancelled: %v, %v", listErr, readErr)
	}
}

func TestReadStartsOverWhenTheFileChanges(t *testing.T) {
	for changes, want := range map[int]string{readAttempts - 1: "a.md+++", readAttempts: ""} {
		root := tree(t, "a.md")
		f := New(Settings{Root: root})
		text := "a.md"
		f.now = func() time.Time {
			if changes--; changes >= 0 {
				text += "+"
				expect.NoError(t, os.WriteFile(filepath.Join(root, "a.md"), []byte(text), 0o644))
			}
			return time.Now()
		}
		content, err := f.Read(t.Context(), fact.Entry{Path: "a.md"})
		if string(content.Data) != want || errors.Is(err, errUnsettled) != (want == "") {
			t.Errorf("got %q, %v; want %q", content.Data, err, want)
		}
	}
}

func BenchmarkList(b *testing.B) {
	names := make([]string, 100_000)
	for i := range names {
		names[i] = fmt.Sprintf("%02d/doc%06d.md", i%100, i)
	}
	f := New(Settings{Root: tree(b, names...)})
	b.ReportAllocs()
	for b.Loop() {
		if listing, err := f.List(b.Context(), fact.ListRequest{}); err != nil || len(listing.Entries) != len(names) {
			b.Fatal(len(listing.Entries), err)
		}
	}
}
