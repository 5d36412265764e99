package rclone

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"graphsync/fact"
	"graphsync/internal/upstream"
)

// item is a file or a folder, as rclone lsjson prints it.
type item struct {
	Path, ID, ModTime string
	// Size is -1 for a document that the service exports on request.
	Size   int64
	IsDir  bool
	Hashes map[string]string
}

// stamp is empty if the item gives no proof against a change. The listed size and hash are only compared
// with those of another listing, since some services serve other bytes than they list.
func (it item) stamp(listedAt time.Time) string {
	hashes := maps.Clone(it.Hashes)
	maps.DeleteFunc(hashes, func(_, hash string) bool { return hash == "" })
	// Many servers keep whole seconds, so a file that is this new can change again under the same time. Their clocks may be ahead too.
	const tick, ahead = 2 * time.Second, time.Hour
	if age := listedAt.Sub(it.modified()); len(hashes) == 0 && (it.modified().IsZero() || -ahead < age && age < tick) {
		return ""
	}
	return fact.Fingerprint(fmt.Sprint(it.Size, it.modified().UnixNano(), hashes), it.ID)
}

// modified is zero if the remote keeps no times.
func (it item) modified() time.Time {
	at, _ := time.Parse(time.RFC3339Nano, it.ModTime)
	// Rclone prints the first day of 2000 for a time that it does not know.
	if at.Unix() <= 0 || at.Equal(time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)) {
		return time.Time{}
	}
	return at
}

// List reports what is in the folder. A listing that is not whole leaves all that it lacks unknown.
func (r *Remote) List(ctx context.Context, request fact.ListRequest) (fact.Listing, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	started := time.Now()
	var found inventory
	err := r.connect(ctx)
	if err == nil {
		found, err = r.walk(ctx)
	}
	if err == nil && request.Known != nil {
		err = r.recheck(ctx, found, request.Known)
	}
	if ctx.Err() != nil {
		return fact.Listing{}, ctx.Err()
	}
	listing := fact.Listing{Empty: found.emptyFolders()}
	if err != nil {
		listing.Gaps = []fact.Gap{{Reason: err.Error()}}
	} else if len(found.items) == 0 {
		listing.Notices = []string{fmt.Sprintf("%s lists nothing: check the folder's name, since a bucket lists a wrong one as empty", r.Address)}
	}
	for _, name := range slices.Sorted(maps.Keys(found.unknown)) {
		if dir, isDir := strings.CutSuffix(name, "/"); isDir && r.Selector.Enters(dir) || !isDir && r.Selector.Takes(name) {
			listing.Gaps = append(listing.Gaps, fact.Gap{Path: name, Reason: found.unknown[name]})
		}
	}
	r.sizes = map[string]int64{}
	for _, name := range slices.Sorted(maps.Keys(found.items)) {
		switch it, kind := found.items[name], r.Selector.Skips(name); {
		case it.IsDir || !r.Selector.Sees(name) || found.isUnknown(name):
		case kind != "":
			listing.Skip(name, kind)
		default:
			r.sizes[name] = it.Size
			listing.Entries = append(listing.Entries, fact.Entry{
				Path: name, URI: r.Address.uri(name), Format: r.Selector.Format(name), Stamp: it.stamp(started), Modified: it.modified(), FileID: it.ID,
			})
		}
	}
	return listing, nil
}

// walk lists all folders. If it meets one that has no end, it starts again without that one.
func (r *Remote) walk(ctx context.Context) (inventory, error) {
	const mostLoops = 10
	loops, flags := map[string]string{}, []string{"--recursive"}
	if !r.features.ListR { // each folder costs a request
		flags = append(flags, "--exclude=.*/**")
		for _, dir := range r.Selector.Filter.ExcludedFolders() {
			flags = append(flags, excludeContents(dir))
		}
	}
	for {
		found := inventory{items: map[string]item{}, unknown: maps.Clone(loops)}
		count, finder := 0, loopFinder{}
		err := r.lsjson(ctx, "", flags, func(it item) error {
			if count++; count > upstream.MaxListed {
				return fmt.Errorf("%s has over %d files and folders: name a folder within it", r.Address, upstream.MaxListed)
			}
			found.add(it)
			return finder.check(it)
		})
		endless, isLoop := errors.AsType[*endlessFolder](err)
		if !isLoop {
			return found, err
		}
		for path.Dir(endless.path) != "." && !r.Selector.Enters(path.Dir(endless.path)) {
			endless.path = path.Dir(endless.path)
		}
		if loops[endless.path+"/"] != "" || len(loops) == mostLoops {
			return inventory{}, fmt.Errorf("the folder %q: %w", endless.path, err)
		}
		loops[endless.path+"/"], flags = endless.Error(), append(flags, excludeContents(endless.path))
	}
}

// excludeContents leaves the folder itself in the listing, so that the one above it is still known again in a loop.
func excludeContents(dir string) string {
	return "--exclude=/" + strings.NewReplacer(`\`, `\\`, `*`, `\*`, `?`, `\?`, `[`, `\[`, `]`, `\]`, `{`, `\{`, `}`, `\}`).Replace(dir) + "/?**"
}

// lsjson visits the items of a folder, by their paths within the source. It fails if rclone logs any error, as
// it does with exit code 0 for an incomplete search of Google Drive, unless that is about a folder that is not read.
func (r *Remote) lsjson(ctx context.Context, dir string, flags []string, visit func(item) error) error {
	// A bucket's own time comes with the listing, while the time of the uploaded file costs a request for each.
	args := append([]string{"lsjson", root + dir, "--no-mimetype", "--use-server-modtime"}, flags...)
	if !r.features.SlowHash && !r.features.BucketBased {
		args = append(args, "--hash")
	}
	whole := false
	logged, err := r.run(ctx, func(from io.Reader) error {
		items := json.NewDecoder(from)
		_, err := items.Token()
		for err == nil && items.More() {
			var it item
			if err = items.Decode(&it); err == nil {
				if dir != "" {
					it.Path = dir + "/" + it.Path
				}
				if err := visit(it); err != nil {
					return err
				}
			}
		}
		if end, endErr := items.Token(); cmp.Or(err, endErr) != nil || end != json.Delim(']') {
			return errors.New(r.explain("its listing is cut short, or is not JSON"))
		}
		whole = true
		return nil
	}, args...)
	if _, failed := errors.AsType[*failure](err); whole && len(logged) > 0 && (err == nil || failed) {
		return r.firstRelevant(dir, logged)
	}
	return err
}

// firstRelevant returns the first logged error that can have hidden a document, if there is one.
func (r *Remote) firstRelevant(dir string, logged []logEntry) error {
	for _, entry := range logged {
		switch folder := path.Join(dir, entry.Object); {
		case strings.HasPrefix(entry.Msg, "Failed to read hash"):
		case entry.ObjectType != "string" || entry.Object == "":
			return errors.New(r.explain(entry.Msg))
		case r.Selector.Enters(folder):
			return errors.New(r.explain(fmt.Sprintf("the folder %q, which can be excluded, was not listed: %s", folder, entry.Msg)))
		}
	}
	return nil
}
