package git

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"graphsync/internal/upstream/program"
)

// syncedRef is the clone's only ref. It tells the server what a fetch need not send again.
const syncedRef = "refs/synced"

// maxPacks bounds the clone. Each fetch adds a pack, and nothing is ever repacked or pruned.
const maxPacks = 200

// withClone runs work on a clone that has the history of tip. The clone is only a cache, so whatever
// is wrong with it, such as the lock file of a killed fetch, is mended by making it again.
func (r *Repository) withClone(ctx context.Context, tip string, work func() error) error {
	attempt := func() error {
		if err := r.fetchHistory(ctx, tip); err != nil {
			return err
		}
		return work()
	}
	if packs, _ := os.ReadDir(filepath.Join(r.clone, "objects", "pack")); countPacks(packs) < maxPacks {
		if err := attempt(); err == nil || ctx.Err() != nil || errors.Is(err, program.ErrDeadline) {
			return err
		}
	}
	// The old clone is put back if a new one fails too, since the fault is then the server's.
	old := r.clone + ".old"
	if err := cmp.Or(os.RemoveAll(old), os.Rename(r.clone, old)); err != nil {
		return err
	}
	if err := attempt(); err != nil {
		return cmp.Or(os.RemoveAll(r.clone), os.Rename(old, r.clone), err)
	}
	return os.RemoveAll(old)
}

func countPacks(files []os.DirEntry) int {
	return len(slices.DeleteFunc(files, func(f os.DirEntry) bool { return filepath.Ext(f.Name()) != ".pack" }))
}

// ensureClone makes an empty clone, unless git can open one. Tip, if it is known, tells which hash the server uses.
func (r *Repository) ensureClone(ctx context.Context, tip string) error {
	wanted := "sha1"
	if len(tip) == longID {
		wanted = "sha256"
	}
	if hash, err := r.output(ctx, r.local("rev-parse", "--show-object-format")); err == nil && (tip == "" || hash == wanted+"\n") {
		return nil
	} else if err := errors.Join(context.Cause(ctx), program.Require("git")); err != nil {
		return err
	}
	if err := errors.Join(os.RemoveAll(r.clone), os.MkdirAll(r.clone, 0o700)); err != nil {
		return err
	}
	return r.run(ctx, r.local("init", "--quiet", "--bare", "--template=", "--shared=0600", "--object-format="+wanted), nil)
}

// fetchHistory gets the commits and trees of tip. It never needs an earlier commit, so a force-push is nothing special.
func (r *Repository) fetchHistory(ctx context.Context, tip string) error {
	if err := r.ensureClone(ctx, tip); err != nil {
		return err
	}
	if synced, _ := r.output(ctx, r.local("rev-parse", "--quiet", "--verify", syncedRef)); synced == tip+"\n" && !r.isShallow() {
		return nil
	}
	depth := "--update-shallow"
	if r.isShallow() {
		depth = "--unshallow"
	}
	return r.run(ctx, r.remote(fetchArgs(depth, remoteName, "+"+tip+":"+syncedRef)), nil)
}

// fetchArgs asks for progress, so that a slow download can be told from a stalled one.
func fetchArgs(more ...string) []string {
	return append([]string{"fetch", "--progress", "--no-tags", "--no-prune", "--no-write-fetch-head", "--no-recurse-submodules"}, more...)
}

// isShallow reports whether the server lacked the start of the history.
func (r *Repository) isShallow() bool {
	_, err := os.Stat(filepath.Join(r.clone, "shallow"))
	return err == nil
}
