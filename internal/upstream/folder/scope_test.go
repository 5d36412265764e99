package folder

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"graphsync/fact"
	"graphsync/internal/expect"
	"graphsync/internal/upstream"
)

func TestListsSomePathsOnly(t *testing.T) {
	root := tree(t, "a/1.md", "a/b/2.md", "ab/3.md", "c/4.md", "c/5.md", "d/to-c -> ../c", "d/6.md")
	const all = "a/1.md a/b/2.md ab/3.md c/4.md c/5.md d/6.md"
	for paths, want := range map[string]string{
		"a": "a/1.md a/b/2.md", "a/b c/4.md": "a/b/2.md c/4.md", "a a/b": "a/1.md a/b/2.md", "d/6.md": "d/6.md", "gone/x.md": "",
		"d": all, "d/to-c/4.md": all, // a link to a folder
		"": all, ".": all, "a/": all, "../a": all, "/a": all,
	} {
		listing, err := New(Settings{Root: root}).List(t.Context(), fact.ListRequest{Paths: strings.Fields(paths)})
		expect.NoError(t, err)
		var got []string
		for _, entry := range listing.Entries {
			got = append(got, entry.Path)
		}
		if strings.Join(got, " ") != want || len(listing.Gaps) > 0 {
			t.Errorf("%q: entries %q, gaps %v", paths, got, listing.Gaps)
		}
	}
}

func TestMountsBelow(t *testing.T) {
	const table = "21 1 8:1 / / rw - ext4 /dev/sda1 rw\n" + `22 21 8:1 /srv/a /srv/my\040docs/b rw - ext4 /dev/sda1 rw` + "\n"
	for dir, want := range map[string]bool{"/": true, "/srv/my docs": true, "/srv/my docs/b": false, "/srv/my": false, "/srv/a": false} {
		if got := mountsBelow(table, dir); got != want {
			t.Errorf("%s: %v", dir, got)
		}
	}
}

func TestSomePathsListAsInAWholeListing(t *testing.T) {
	if os.Geteuid() == 0 { // root can read anything
		expect.NoError(t, syscall.Seteuid(65534))
		defer func() { expect.NoError(t, syscall.Seteuid(0)) }()
	}
	for seed := range uint64(200) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 0))
			f, names := randomFolder(t, random)
			whole, err := f.List(t.Context(), fact.ListRequest{})
			expect.NoError(t, err)
			for _, entry := range whole.Entries {
				names = append(names, entry.Path, path.Dir(entry.Path)) // some are reached through links
			}
			for range 20 {
				var paths []string
				for range 1 + random.IntN(3) {
					paths = append(paths, pick(random, pick(random, names...), pick(random, names...), upstream.EncodePath(randomPath(random))))
				}
				some, err := f.List(t.Context(), fact.ListRequest{Paths: paths})
				expect.NoError(t, err)
				if diff := cmp.Diff(concerning(paths, whole), concerning(paths, some), cmpopts.EquateEmpty()); diff != "" {
					t.Fatalf("paths %q (-whole +some):\n%s", paths, diff)
				}
			}
		})
	}
}

// concerning keeps the entries and gaps at or under the paths, and the gaps that cover them.
func concerning(paths []string, listing fact.Listing) (kept fact.Listing) {
	under := func(name string) bool {
		return slices.ContainsFunc(paths, func(p string) bool { return p == "." || strings.HasPrefix(name+"/", p+"/") })
	}
	for _, entry := range listing.Entries {
		if under(entry.Path) {
			kept.Entries = append(kept.Entries, entry)
		}
	}
	for _, gap := range listing.Gaps {
		covers := func(p string) bool { return strings.HasSuffix(gap.Path, "/") && strings.HasPrefix(p, gap.Path) }
		if gap.Path == "" || under(gap.Path) || slices.ContainsFunc(paths, covers) {
			kept.Gaps = append(kept.Gaps, gap)
		}
	}
	return kept
}

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

// randomPath draws from few names, so that links, filters and requests often meet.
func randomPath(random *rand.Rand) string {
	var name string
	for range random.IntN(3) {
		name += pick(random, "a", "a", "ab", "b", "b", "x.md", ".h", "state", "\xff") + "/"
	}
	return name + pick(random, "x.md", "x.md", "y.txt", "\xfe.md", ".h.md", "z.png", "a", "b")
}

// randomFolder also returns the paths that it tried to make, with their parents.
func randomFolder(t *testing.T, random *rand.Rand) (f *Folder, names []string) {
	base := t.TempDir()
	root := filepath.Join(base, "root")
	var made []string
	for range 30 {
		top, raw := pick(random, root, root, root, root, filepath.Join(base, "outside")), randomPath(random)
		name := filepath.Join(top, raw)
		names = append(names, upstream.EncodePath(raw), upstream.EncodePath(path.Dir(raw)))
		// A name that clashes with an earlier one, or that the file system refuses, is left out.
		if os.MkdirAll(filepath.Dir(name), 0o755) != nil {
			continue
		}
		if random.IntN(4) > 0 {
			_ = os.WriteFile(name, nil, 0o644)
		} else {
			_ = os.Symlink(pick(random, append(made, base, filepath.Join(root, randomPath(random)))...), name)
		}
		made = append(made, name, filepath.Dir(name))
	}
	for range random.IntN(3) {
		if name := pick(random, made...); !isLink(name) && os.Chmod(name, pick[os.FileMode](random, 0, 0o444, 0o111)) == nil {
			t.Cleanup(func() { expect.NoError(t, os.Chmod(name, 0o755)) })
		}
	}
	if random.IntN(20) == 0 {
		root = filepath.Join(base, "missing")
	}
	f = New(Settings{
		Root: root, FollowLinks: random.IntN(2) == 0,
		StateDir: pick(random, "", filepath.Join(root, "state"), filepath.Join(root, "a", "state"), pick(random, made...)),
		Filter:   filterOf(t, pick(random, "", "", "", "**/*.md", "a/** b/a"), pick(random, "", "", "b", "**/a/*.txt ab/")),
	})
	f.now = func() time.Time { return time.Now().Add(time.Hour) } // so that every file has a stamp
	return f, names
}
