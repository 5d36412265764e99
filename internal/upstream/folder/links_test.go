package folder

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"graphsync/fact"
	"graphsync/internal/expect"
	"graphsync/internal/upstream"
)

func filterOf(t *testing.T, include, exclude string) upstream.Filter {
	t.Helper()
	filter, err := upstream.NewFilter(strings.Fields(include), strings.Fields(exclude))
	expect.NoError(t, err)
	return filter
}

// expectReadable lists a folder, and reads every entry.
func expectReadable(t *testing.T, f *Folder, entries string, gaps []string, skipped map[refusal]int) {
	t.Helper()
	listing := require(t, f, strings.Fields(entries), gaps)
	want := map[string]int{}
	for kind, n := range skipped {
		want[string(kind)] = n
	}
	if diff := cmp.Diff(want, listing.Skipped, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("skipped (-want +got):\n%s", diff)
	}
	for _, entry := range listing.Entries {
		if content, err := f.Read(t.Context(), entry); err != nil || len(content.Data) == 0 {
			t.Errorf("%s: %q, %v", entry.Path, content.Data, err)
		}
	}
}

func relink(t *testing.T, name, target string) {
	t.Helper()
	expect.NoError(t, os.RemoveAll(name))
	expect.NoError(t, os.Symlink(target, name))
}

func TestLinksStayInsideUnlessFollowed(t *testing.T) {
	top := tree(t, "docs/a.md", "docs/.drafts/d.md", "docs/.env", "docs/private/p.md", "docs-old/o.md", "home/key", "home/hr/pay.csv", "home/hr/x.md",
		"docs/copy.md -> a.md", "docs/round-trip.md -> ../home/back.md", "home/back.md -> ../docs/a.md", "docs/up -> ..", "docs/here -> .",
		"docs/key.md -> ../home/key", "docs/chain.md -> key.md", "docs/hr -> ../home/hr", "docs/old -> ../docs-old", "docs/mount -> ../unmounted/share",
		"docs/drafts -> .drafts", "docs/env.txt -> .env",
		"docs/latest -> private", "docs/p.md -> private/p.md", "docs/lost.md -> private/lost.md")
	expect.NoError(t, os.Symlink(filepath.Join(top, "docs/a.md"), filepath.Join(top, "docs/absolute.md")))
	settings := Settings{Root: filepath.Join(top, "docs"), Filter: filterOf(t, "", "private **/home/hr/x.*")}
	expectReadable(t, New(settings), "a.md absolute.md copy.md round-trip.md", nil,
		map[refusal]int{leadsOutside: 5, leadsHidden: 2, leadsExcluded: 3})

	settings.FollowLinks = true
	expectReadable(t, New(settings), "a.md absolute.md chain.md copy.md drafts/d.md env.txt hr/pay.csv key.md old/o.md round-trip.md", []string{"mount/"},
		map[refusal]int{leadsExcluded: 4})
}

func TestExcludeAppliesBelowALinkedFolder(t *testing.T) {
	root := tree(t, "v2/a.md", "v2/pay.md", "v2/hr/b.md", "latest -> v2")
	f := New(Settings{Root: root, Filter: filterOf(t, "latest", "v2/pay.md v2/hr")})
	expectReadable(t, f, "latest/a.md", nil, map[refusal]int{leadsExcluded: 2})
}

func TestIncludeAppliesToATarget(t *testing.T) {
	root := tree(t, "public/a.md", "private/d1.md", "v2/b.md", "v2/intro.txt",
		"public/copy.md -> a.md", "public/x.md -> ../private/d1.md", "public/all -> ../private",
		"latest -> v2", "v2/y.md -> ../private/d1.md", "README.md -> v2/intro.txt")
	settings := Settings{Root: root, Filter: filterOf(t, "public/** latest/*.md README.md", "")}
	expectReadable(t, New(settings), "README.md latest/b.md public/a.md public/copy.md", nil, map[refusal]int{leadsPastInclude: 3})
	if _, err := New(settings).Read(t.Context(), fact.Entry{Path: "public/x.md"}); err == nil || !strings.Contains(err.Error(), string(leadsPastInclude)) {
		t.Errorf("read: %v", err)
	}

	settings.FollowLinks = true
	expectReadable(t, New(settings), "README.md latest/b.md latest/y.md public/a.md public/all/d1.md public/copy.md public/x.md", nil, nil)
}

func TestRootThatIsALinkIntoAHiddenFolder(t *testing.T) {
	top := tree(t, ".releases/1/a.md", ".releases/2/a.md", ".releases/2/b.md -> a.md", ".releases/2/old.md -> ../1/a.md", "current -> .releases/1")
	root := filepath.Join(top, "current")
	expect.NoError(t, os.Symlink(filepath.Join(root, "unwritten.md"), filepath.Join(top, ".releases/2/broken.md")))
	f := New(Settings{Root: root})
	expectReadable(t, f, "a.md", nil, nil)
	relink(t, root, ".releases/2")
	expectReadable(t, f, "a.md b.md", []string{"broken.md"}, map[refusal]int{leadsOutside: 1})
}

func TestKubernetesVolume(t *testing.T) {
	const data = "volume/..2026_01_31_12_00_00.123/"
	top := tree(t, data+"a.md", data+"guides/b.md", data+"guides/pay.md", data+".token", "volume/..data -> "+filepath.Base(data),
		"volume/a.md -> ..data/a.md", "volume/guides -> ..data/guides", "volume/token.txt -> ..data/.token", "volume/pay.md -> guides/pay.md",
		"..odd/c.md", "c.md -> ..odd/c.md")
	f := New(Settings{Root: filepath.Join(top, "volume"), Filter: filterOf(t, "", "guides/pay.md")})
	expectReadable(t, f, "a.md guides/b.md", nil, map[refusal]int{leadsHidden: 1, leadsExcluded: 1})
	f = New(Settings{Root: filepath.Join(top, "volume"), Filter: filterOf(t, "a.* */b.md", "")})
	expectReadable(t, f, "a.md guides/b.md", nil, nil)
	expectReadable(t, New(Settings{Root: top}), "volume/a.md volume/guides/b.md volume/guides/pay.md volume/pay.md", nil, map[refusal]int{leadsHidden: 2})
}

func TestReadJudgesALinkMadeAfterTheListing(t *testing.T) {
	for _, c := range []struct {
		link, target string
		follow       bool
		want         refusal
	}{
		{"sub/a.md", "../../home/a.md", false, leadsOutside},
		{"sub", "../home", false, leadsOutside},
		{"sub", ".hidden", false, leadsHidden},
		{"sub", "private", true, leadsExcluded},
		{"sub", "state", true, leadsToState},
	} {
		root := filepath.Join(tree(t, "docs/sub/a.md", "docs/.hidden/a.md", "docs/private/a.md", "docs/state/a.md", "home/a.md"), "docs")
		f := New(Settings{Root: root, Filter: filterOf(t, "", "private"), StateDir: filepath.Join(root, "state"), FollowLinks: c.follow})
		entry := require(t, f, []string{"sub/a.md"}, nil).Entries[0]
		relink(t, filepath.Join(root, c.link), c.target)
		if content, err := f.Read(t.Context(), entry); err == nil || !strings.Contains(err.Error(), string(c.want)) {
			t.Errorf("%+v: %q, %v", c, content.Data, err)
		}
	}
}

func TestOpenFollowsNoLinkMadeAfterThePathWasJudged(t *testing.T) {
	root := filepath.Join(tree(t, "home/a.md", "docs/sub -> ../home", "docs/a.md -> ../home/a.md"), "docs")
	limits := New(Settings{Root: root}).bounds()
	for _, path := range []string{"a.md", "sub/a.md"} {
		if _, err := limits.open(filepath.Join(limits.realRoot, path)); !errors.Is(err, errUnsettled) {
			t.Errorf("%s: %v", path, err)
		}
	}
}

func TestLinksInALoopAreGaps(t *testing.T) {
	f := New(Settings{Root: tree(t, "a -> b/x", "b -> a/y", "c.md -> c.md")})
	require(t, f, nil, []string{"a/", "b/", "c.md"})
	if _, err := f.Read(t.Context(), fact.Entry{Path: "c.md"}); err == nil || !strings.Contains(err.Error(), "repair or remove the link") {
		t.Error(err)
	}
}
