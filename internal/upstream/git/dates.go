package git

import (
	"context"
	"errors"
	"io"
	"strconv"
	"strings"

	"graphsync/internal/upstream"
)

// change is what a commit did to one path. A blob is empty on the side that lacks the file.
type change struct{ path, before, after string }

// dating finds for each file of a tree the commit that gave the branch its bytes. That of a merged file is the merge.
// A file that was only moved keeps its date, as it does on a host that saw the move.
type dating struct {
	tree *tree
	// undated holds the tree's paths that have no date yet, by the path that each had at the commit being read.
	undated map[string]string
}

var errDated = errors.New("every file has its date")

// addDates reads the history from the tree's commit backwards, until every file has a date or it comes to the last tree.
func (r *Repository) addDates(ctx context.Context, t, last *tree) error {
	d := dating{t, map[string]string{}}
	for path := range t.Files {
		d.undated[path] = path
	}
	var (
		at      int64
		changes []change
		// raw describes the change whose path comes next.
		raw []string
	)
	log := r.local("log", "--first-parent", "--diff-merges=first-parent", "--root", "--raw", "--no-renames", "--no-abbrev", "-z", "--format=%H %ct", t.Commit, "--")
	err := r.run(ctx, log, func(from io.Reader) error {
		return eachField(from, func(field string) error {
			words := strings.Fields(field)
			switch {
			case raw != nil:
				changes, raw = append(changes, change{upstream.EncodePath(field), blobOrNone(raw[2]), blobOrNone(raw[3])}), nil
			case len(words) == 5: // two modes, two blobs and a status
				raw = words
			case len(words) == 2:
				d.apply(changes, at)
				if words[0] == last.Commit && !last.Shallow {
					d.takeFrom(last)
				}
				if len(d.undated) == 0 {
					return errDated
				}
				at, _ = strconv.ParseInt(words[1], 10, 64) // a commit with no valid date leaves it unknown
				changes = changes[:0]
			}
			return nil
		})
	})
	if errors.Is(err, errDated) {
		return nil
	}
	d.apply(changes, at)
	return err
}

func blobOrNone(id string) string {
	if strings.Trim(id, "0") == "" {
		return ""
	}
	return id
}

// apply steps back over one commit.
func (d dating) apply(changes []change, at int64) {
	removed := map[string][]string{}
	for _, c := range changes {
		if c.after == "" {
			removed[c.before] = append(removed[c.before], c.path)
		}
	}
	for _, c := range changes {
		path := d.undated[c.path]
		if path == "" || c.after == "" || c.after == c.before { // a change of mode leaves the bytes
			continue
		}
		delete(d.undated, c.path)
		if origins := removed[c.after]; c.before == "" && len(origins) > 0 {
			d.undated[origins[0]], removed[c.after] = path, origins[1:]
		} else {
			d.set(path, at)
		}
	}
}

func (d dating) takeFrom(last *tree) {
	for former, path := range d.undated {
		d.set(path, last.Files[former].Changed)
	}
	clear(d.undated)
}

func (d dating) set(path string, at int64) {
	f := d.tree.Files[path]
	f.Changed = at
	d.tree.Files[path] = f
}
