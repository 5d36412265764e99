package folder

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"graphsync/fact"
	"graphsync/internal/upstream"
)

// List returns the documents in the order of their paths. What cannot be seen
// is a gap; the only error is the context's.
//
// Links are followed within the folder's bounds, but each directory is listed
// once: under its own path if it has one in the source, else under the first link
// to it. So neither a loop nor a mesh of links multiplies documents.
//
// With request.Paths, it walks only those paths and the folders on the way to them.
// It lists everything if it meets a link to a directory, or if the folder holds a
// mount point: a directory can then have two paths, and only a whole walk tells
// under which of them it is listed.
func (f *Folder) List(ctx context.Context, request fact.ListRequest) (fact.Listing, error) {
	w := walk{Folder: f, limits: f.bounds(), scope: scopeOf(request.Paths), seen: map[node]bool{}, pending: []string{""}}
	if !w.scope.whole() && mountsBelow(mountTable(), w.limits.realRoot) {
		w.scope = scope{}
	}
	w.fence()
	for i := 0; i < len(w.pending) && ctx.Err() == nil; i++ {
		if w.linked = i > 0; w.linked && !w.scope.whole() {
			request.Paths = nil
			return f.List(ctx, request)
		}
		w.directory(ctx, w.pending[i])
	}
	if err := ctx.Err(); err != nil {
		return fact.Listing{}, err
	}
	slices.SortFunc(w.listing.Entries, func(a, b fact.Entry) int { return strings.Compare(a.Path, b.Path) })
	return w.listing, nil
}

type walk struct {
	*Folder
	limits  bounds
	scope   scope
	listing fact.Listing
	seen    map[node]bool
	// pending is the root, and then the links to directories as they turn up.
	pending []string
	// linked is set while the walk is below a link to a directory.
	linked bool
}

// fence keeps the walk out of the state folder, and out of the root's
// ancestors: a link to one is a loop that would take in all the root's siblings.
func (w *walk) fence() {
	var stat unix.Stat_t
	mark := func(dir string) {
		if statAt(unix.AT_FDCWD, dir, &stat) == nil {
			w.seen[nodeOf(&stat)] = true
		}
	}
	for dir := w.limits.realRoot; dir != filepath.Dir(dir); {
		dir = filepath.Dir(dir)
		mark(dir)
	}
	if w.stateDir != "" {
		mark(w.stateDir)
	}
}

// directory lists dir, which is "" or a raw path with a final slash.
func (w *walk) directory(ctx context.Context, dir string) {
	subfolders, err := w.files(ctx, dir)
	switch {
	case err != nil && dir == "":
		w.gap(dir, fmt.Sprintf("folder %q: %v", w.root, explain(err)))
	case err != nil:
		w.gap(dir, explain(err).Error())
	}
	for _, subfolder := range subfolders {
		w.directory(ctx, subfolder)
	}
}

func (w *walk) files(ctx context.Context, dir string) (subfolders []string, err error) {
	absolute := strings.TrimSuffix(w.root, "/") + "/" + dir
	file, err := os.OpenFile(absolute, os.O_RDONLY|unix.O_DIRECTORY, 0)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	fd := int(file.Fd())
	var stat unix.Stat_t
	if err := statAt(fd, ".", &stat); err != nil {
		return nil, err
	}
	if w.seen[nodeOf(&stat)] {
		if dir == "" {
			w.gap(dir, fmt.Sprintf("folder %q is the state folder: set state to another one", w.root))
		}
		return nil, nil
	}
	w.seen[nodeOf(&stat)] = true
	children, err := file.ReadDir(-1) // those read before an error are still good
	if err == nil && !slices.ContainsFunc(children, func(child fs.DirEntry) bool { return child.Name()[0] != '.' }) {
		w.listing.Empty = append(w.listing.Empty, upstream.EncodePath(dir))
	}
	if !w.scope.whole() {
		children = slices.DeleteFunc(children, func(child fs.DirEntry) bool { return !w.scope.visits(upstream.EncodePath(dir + child.Name())) })
	}
	slices.SortFunc(children, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	for _, child := range children {
		if ctx.Err() != nil {
			return nil, nil // List reports it
		}
		name := child.Name()
		switch {
		case name[0] == '.':
		case upstream.InBin(name):
			if w.filter.Enters(upstream.EncodePath(dir + name)) {
				w.listing.Skip(upstream.EncodePath(dir+name), upstream.Bin)
			}
		case child.IsDir():
			if w.filter.Enters(upstream.EncodePath(dir+name)) && (!w.linked || w.follows(dir+name, absolute+name, true)) {
				subfolders = append(subfolders, dir+name+"/")
			}
		default:
			w.file(fd, absolute+name, dir+name, child)
		}
	}
	return subfolders, err
}

func (w *walk) file(dir int, absolute, raw string, child fs.DirEntry) {
	path := upstream.EncodePath(raw)
	format, document := w.formatOf(path)
	taken, link := w.filter.Takes(path), child.Type() == fs.ModeSymlink
	// A file that is asked for by name is listed even with no format, so that it fails by name.
	wanted := document || w.filter.NamesOutright(path)
	var stat unix.Stat_t
	var err error
	now := w.now()
	if link || taken && wanted {
		err = statAt(dir, child.Name(), &stat)
	}
	// Nothing but its name says whether a broken link led to a file or to a folder.
	folder := isDir(&stat) || err != nil && link && !document
	switch {
	case folder && (w.seen[nodeOf(&stat)] || !w.filter.Enters(path)), !folder && !taken:
	case (link || w.linked) && (folder || wanted) && !w.follows(raw, absolute, folder):
	case err != nil && link:
		reason := "the link leads nowhere (" + err.Error() + "): mount its target, or remove or exclude the link"
		if folder {
			raw += "/"
		}
		w.gap(raw, reason)
	case errors.Is(err, fs.ErrNotExist):
		// Editors save by moving the old file away for a moment.
		w.gap(raw, "it vanished while the folder was listed: refresh again")
	case err != nil:
		w.gap(raw, explain(err).Error())
	case folder:
		w.pending = append(w.pending, raw+"/")
	case !wanted:
		w.listing.Skip(path, upstream.SkipKind(path))
	case !isRegular(&stat):
		w.listing.Skip(path, "special file")
	default:
		w.listing.Entries = append(w.listing.Entries,
			fact.Entry{Path: path, URI: fileURI(absolute), Format: format, Stamp: versionOf(&stat).stamp(now), Modified: time.Unix(stat.Mtim.Unix())})
	}
}

// follows reports whether a path that passes through a link may be listed, and
// counts it as skipped if not.
func (w *walk) follows(raw, absolute string, folder bool) bool {
	refused := w.limits.refuses(realPath(absolute), folder)
	if refused != "" {
		w.listing.Skip(upstream.EncodePath(raw), string(refused))
	}
	return refused == ""
}

func (w *walk) gap(raw, reason string) {
	w.listing.Gaps = append(w.listing.Gaps, fact.Gap{Path: upstream.EncodePath(raw), Reason: reason})
}
