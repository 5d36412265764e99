package rclone

import (
	"context"
	"errors"
	"iter"
	"path"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"graphsync/fact"
)

// parallelRuns is how many runs of rclone check folders or download single files at a time.
const parallelRuns = 4

// recheck lists by itself the folder of each known document that the walk did not find, and adds those that are
// there after all. A recursive listing of Google Drive can leave out files with no error.
func (r *Remote) recheck(ctx context.Context, found *inventory, known iter.Seq[fact.Entry]) error {
	missing, folders := map[string]bool{}, map[string]bool{}
	for entry := range known {
		if _, listed := found.items[entry.Path]; !listed && r.Selector.Takes(entry.Path) && !found.isUnknown(entry.Path) {
			dir, _ := path.Split(entry.Path)
			missing[entry.Path], folders[strings.TrimSuffix(dir, "/")] = true, true
		}
	}
	var mu sync.Mutex
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelRuns)
	for dir := range folders {
		group.Go(func() error {
			err := r.lsjson(ctx, dir, []string{"--disable=ListR"}, func(it item) error {
				mu.Lock()
				defer mu.Unlock()
				if missing[it.Path] && !it.IsDir {
					found.add(it)
				}
				return nil
			})
			if failed, ok := errors.AsType[*failure](err); ok && failed.code == folderNotFound && dir != "" {
				return nil
			}
			return err
		})
	}
	return group.Wait()
}
