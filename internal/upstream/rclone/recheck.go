package rclone

import (
	"context"
	"iter"
	"path"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"graphsync/fact"
)

// parallelRuns is how many runs of rclone check folders or download single files at a time.
const parallelRuns = 4

// recheck looks again for each known document that the walk did not find, and adds those that are there after all.
// A recursive listing of Google Drive can leave out files with no error. It lists only folders that it has seen under their
// exact names, one level after another, since OneDrive and Dropbox also answer to a name that has been changed in case.
func (r *Remote) recheck(ctx context.Context, found inventory, known iter.Seq[fact.Entry]) error {
	// Missing holds the keys of those documents, and of their folders that were not found either.
	missing, folders := map[string]bool{}, map[string]bool{}
	for entry := range known {
		key := entry.Path
		if _, listed := found.items[key]; listed || !r.Selector.Takes(key) || found.isUnknown(key) {
			continue
		}
		for ; key != "" && found.items[key].Path == ""; key, _ = path.Split(strings.TrimSuffix(key, "/")) {
			missing[key] = true
			if name, isDir := strings.CutSuffix(key, "/"); isDir && found.items[name].Path != "" {
				found.unknown[key] = "it was a folder and is now listed as a file, as a link that leads nowhere is: mend the link, or exclude it"
			}
		}
		folders[key] = true
	}
	for len(folders) > 0 {
		items, err := r.listEach(ctx, folders, missing)
		if err != nil {
			return err
		}
		clear(folders)
		for _, it := range items {
			if found.add(it); it.IsDir {
				folders[it.key()] = true
			}
		}
	}
	return nil
}

// listEach lists some folders, each by itself, and returns the items whose keys are wanted.
func (r *Remote) listEach(ctx context.Context, folders, wanted map[string]bool) (items []item, _ error) {
	var mu sync.Mutex
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelRuns)
	for key := range folders {
		group.Go(func() error {
			return r.lsjson(ctx, strings.TrimSuffix(key, "/"), []string{"--disable=ListR"}, func(it item) error {
				mu.Lock()
				defer mu.Unlock()
				if wanted[it.key()] {
					items = append(items, it)
				}
				return nil
			})
		})
	}
	err := group.Wait()
	return items, err
}
