// Package git lists and reads the documents of one branch of a repository, with the git program.
//
// It keeps a bare clone that has every commit and tree, and only the blobs that were read. Beside that it keeps
// the files of the last commit with their dates, so a run with no new commit only asks the server for the branch's tip.
package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"graphsync/fact"
	"graphsync/internal/upstream"
)

// Settings say which repository to read.
type Settings struct {
	Address Address
	// Ref is a branch, a tag or a commit's full id. If it is empty, the server is asked for its default branch.
	Ref      string
	Selector upstream.Selector
	// CommitURL is where a commit's files are shown, with {commit} and perhaps {path}. If it is empty, it follows from the address.
	CommitURL string
	// Cache is a folder that lasts between runs, and Scratch one that Close removes.
	Cache, Scratch string
	// Transient keeps the clone in Scratch.
	Transient bool
	// MaxTime bounds each run of git.
	MaxTime time.Duration
}

// Repository is one git source. It is safe for concurrent use.
type Repository struct {
	Settings
	clone string

	mu sync.Mutex // guards what follows, and the clone
	// listed is the tree of the last listing.
	listed *tree
	// unfiltered says that the clone is to have every blob, since the server sends none by its id.
	unfiltered bool
}

// New touches nothing yet.
func New(s Settings) *Repository {
	r := &Repository{Settings: s, clone: filepath.Join(s.Cache, "clone")}
	if s.Transient {
		r.clone = filepath.Join(s.Scratch, "clone")
	}
	return r
}

// Close removes the scratch folder.
func (r *Repository) Close() error { return os.RemoveAll(r.Scratch) }

// The modes of a tree's entries that are no files.
const (
	linkMode      = "120000"
	submoduleMode = "160000"
)

// List reports the files at the ref's tip. If the server cannot be asked, the whole source is a gap.
func (r *Repository) List(ctx context.Context, request fact.ListRequest) (listing fact.Listing, _ error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if err := r.update(ctx); err != nil {
		return fact.Listing{Gaps: []fact.Gap{{Reason: err.Error()}}}, ctx.Err()
	}
	var submodules []string
	for _, path := range slices.Sorted(maps.Keys(r.listed.Files)) {
		switch f, kind := r.listed.Files[path], r.Selector.Skips(path); {
		case f.Mode == submoduleMode && r.Selector.Enters(path):
			submodules = append(submodules, path+"/")
			listing.Skip(path, "submodule (make it a source of its own to read it)")
		case f.Mode == submoduleMode || !r.Selector.Sees(path):
		case f.Mode == linkMode:
			listing.Skip(path, "symbolic link")
		case kind != "":
			listing.Skip(path, kind)
		default:
			listing.Entries = append(listing.Entries, fact.Entry{
				Path: path, URI: r.Address.uri(path), Format: r.Selector.Format(path), Stamp: f.Blob, Modified: time.Unix(f.Changed, 0),
			})
		}
	}
	listing.Gaps, listing.Permalink = r.submoduleGaps(submodules, request), r.permalink()
	if r.listed.Shallow {
		listing.Notices = []string{fmt.Sprintf("%s is a shallow clone, so the dates of its older files are unknown, and that of its first commit stands in: "+
			"run git fetch --unshallow there", r.Address)}
	}
	return listing, nil
}

// submoduleGaps covers the submodules that have taken the place of synced folders. Their files may well be the same.
func (r *Repository) submoduleGaps(submodules []string, request fact.ListRequest) (gaps []fact.Gap) {
	if len(submodules) == 0 || request.Known == nil {
		return nil
	}
	for known := range request.Known {
		at := slices.IndexFunc(submodules, func(folder string) bool { return strings.HasPrefix(known.Path, folder) })
		if at >= 0 && r.Selector.Takes(known.Path) {
			gaps = append(gaps, fact.Gap{Path: submodules[at], Reason: "it has become a submodule, which is not read: exclude it here, and make it a source of its own"})
			submodules = slices.Delete(submodules, at, at+1)
		}
	}
	return gaps
}

// update makes listed the tree at the ref's tip.
func (r *Repository) update(ctx context.Context) error {
	r.listed = nil
	tip, err := r.askTip(ctx)
	if err != nil {
		return err
	}
	last := r.loadTree()
	next := last
	r.unfiltered = last.Unfiltered
	// A shallow repository can get more history under the same tip.
	if last.Tip != tip || last.Shallow {
		err := r.withClone(ctx, tip, func() (err error) {
			next, err = r.readTree(ctx, tip, last)
			return err
		})
		if err != nil {
			return err
		}
		next.Route, next.AskedRoute = last.Route, last.Route != ""
	}
	if r.listed = next; next == last && last.AskedRoute {
		return nil
	}
	if !next.AskedRoute {
		next.Route, next.AskedRoute = r.Address.findRoute(ctx)
	}
	return r.saveTree()
}

// askTip returns the id that the ref has on the server now.
func (r *Repository) askTip(ctx context.Context) (string, error) {
	if isObjectID(r.Ref) {
		return r.Ref, nil
	}
	names, flags := []string{"refs/heads/" + r.Ref, "refs/tags/" + r.Ref}, []string{"--heads", "--tags"}
	if isDefault := r.Ref == "" || r.Ref == "HEAD"; isDefault || strings.HasPrefix(r.Ref, "refs/") {
		names, flags = []string{cmp.Or(r.Ref, "HEAD")}, nil
	}
	refs, err := r.askRefs(ctx, flags, names...)
	if err != nil {
		return "", err
	}
	for _, name := range names {
		if isObjectID(refs[name]) {
			return refs[name], nil
		}
	}
	if names[0] == "HEAD" {
		return "", errors.New("the repository is empty, or has no default branch: push to it, or set ref")
	}
	head, _ := r.askRefs(ctx, []string{"--symref"}, "HEAD") // it only improves the message
	if branch, ok := strings.CutPrefix(head["HEAD"], "ref: refs/heads/"); ok {
		return "", fmt.Errorf("the repository has no branch or tag %q, and its default branch is %q: change ref to a name or a commit's full id, or remove it to follow the default", r.Ref, branch)
	}
	return "", fmt.Errorf("the repository has no branch or tag %q: change ref", r.Ref)
}

// askRefs returns the first thing that the server says of each name.
func (r *Repository) askRefs(ctx context.Context, flags []string, names ...string) (map[string]string, error) {
	// The user's settings can depend on where a repository is, so git needs one even for this.
	if err := r.ensureClone(ctx, ""); err != nil {
		return nil, err
	}
	c := r.remote(slices.Concat([]string{"ls-remote"}, flags, []string{remoteName}, names))
	c.Silence = answerTime
	out, err := r.output(ctx, c)
	refs := map[string]string{}
	for line := range strings.Lines(out) {
		value, name, _ := strings.Cut(strings.TrimSpace(line), "\t")
		refs[name] = cmp.Or(refs[name], value)
	}
	return refs, err
}

// CheckRef says why a setting can name no branch, tag or commit.
func CheckRef(ref string) error {
	if strings.HasPrefix(ref, "-") || strings.Contains(ref, "..") || strings.ContainsFunc(ref, func(c rune) bool { return c <= ' ' || strings.ContainsRune(`~^:?*[\`, c) }) {
		return errors.New("write the name of a branch or a tag, such as main, or a commit's full id")
	}
	return nil
}

// The lengths of an object's id under SHA-1 and SHA-256.
const shortID, longID = 40, 64

func isObjectID(text string) bool {
	return (len(text) == shortID || len(text) == longID) && strings.Trim(text, "0123456789abcdef") == ""
}
