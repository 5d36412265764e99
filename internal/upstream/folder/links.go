package folder

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"graphsync/internal/upstream"
)

// refusal says why a link is not followed. It is the key under which the link
// is counted as skipped, so it names the remedy.
type refusal string

const (
	leadsOutside     refusal = "link out of the folder (set follow_links to read it)"
	leadsHidden      refusal = "link to something hidden (set follow_links to read it)"
	leadsExcluded    refusal = "link to something excluded (change exclude to read it)"
	leadsPastInclude refusal = "link to something not included (change include to read it)"
	leadsToState     refusal = "link into the state folder (it is never read)"
)

// bounds decides where links may lead. It is made anew for each listing and
// read, because the root may be a link that each deployment points elsewhere.
type bounds struct {
	realRoot string
	// state is the state folder's real path with a final slash. It is empty if
	// there is none, or if the root lies within it.
	state       string
	filter      upstream.Filter
	followLinks bool
}

func (f *Folder) bounds() bounds {
	b := bounds{realRoot: realPath(f.root), filter: f.filter, followLinks: f.followLinks}
	if f.stateDir != "" {
		if state := realPath(f.stateDir) + "/"; !strings.HasPrefix(b.realRoot+"/", state) {
			b.state = state
		}
	}
	return b
}

// refuses judges the real path of a file or folder that was reached through a
// link. It returns "" if that may be read.
func (b bounds) refuses(target string, folder bool) refusal {
	relative := b.relative(target)
	inside := filepath.IsLocal(relative)
	if inside {
		relative = b.withoutVolumeData(relative)
	}
	path := upstream.EncodePath(relative)
	switch {
	case b.state != "" && strings.HasPrefix(target+"/", b.state):
		return leadsToState
	case folder && b.filter.ExcludesFolder(path), !folder && b.filter.Excludes(path):
		return leadsExcluded
	case b.followLinks || relative == ".":
		return ""
	case !inside:
		return leadsOutside
	case strings.Contains("/"+relative, "/."), upstream.InBin(relative):
		return leadsHidden
	case !b.includes(target, path, folder):
		return leadsPastInclude
	}
	return ""
}

// includes reports whether the filter takes a target by its own path, or by its path
// through a link that include names, as "latest/**" names latest -> v2.
func (b bounds) includes(target, path string, folder bool) bool {
	takes := b.filter.Takes
	if folder {
		takes = b.filter.Enters
	}
	return takes(path) || slices.ContainsFunc(b.filter.Named(), func(name string) bool {
		rest, err := filepath.Rel(realPath(filepath.Join(b.realRoot, upstream.DecodePath(name))), target)
		return err == nil && filepath.IsLocal(rest) && takes(filepath.Join(name, upstream.EncodePath(rest)))
	})
}

func (b bounds) relative(target string) string {
	relative, _ := filepath.Rel(b.realRoot, target) // it cannot fail for two absolute paths
	return relative
}

// withoutVolumeData returns the path that a file has for the users of a
// Kubernetes ConfigMap or Secret volume. Such a volume keeps its files in a folder
// named like ..2026_01_31_12_00_00.123, and links to each through the link ..data.
func (b bounds) withoutVolumeData(relative string) string {
	dir, visible := b.realRoot, "."
	for name := range strings.SplitSeq(relative, "/") {
		if !strings.HasPrefix(name, "..") || !isLink(filepath.Join(dir, "..data")) {
			visible = filepath.Join(visible, name)
		}
		dir = filepath.Join(dir, name)
	}
	return visible
}

func isLink(name string) bool {
	_, err := os.Readlink(name)
	return err == nil
}

// open opens a file by its real path. Within the root it follows no link, so
// one that was put in place after the path was judged gives errUnsettled.
func (b bounds) open(target string) (*os.File, error) {
	// Without O_NONBLOCK, a FIFO put in the file's place would hang the run.
	const flags = unix.O_RDONLY | unix.O_NONBLOCK | unix.O_NOCTTY | unix.O_CLOEXEC | unix.O_NOFOLLOW
	names := []string{target}
	if relative := b.relative(target); filepath.IsLocal(relative) {
		names = append([]string{b.realRoot}, strings.Split(relative, "/")...)
	}
	dir := unix.AT_FDCWD
	for _, name := range names {
		next, err := unix.Openat(dir, name, flags, 0)
		for errors.Is(err, unix.EINTR) {
			next, err = unix.Openat(dir, name, flags, 0)
		}
		if dir != unix.AT_FDCWD {
			_ = unix.Close(dir)
		}
		if errors.Is(err, unix.ELOOP) {
			return nil, errUnsettled
		} else if err != nil {
			return nil, explain(err)
		}
		dir = next
	}
	return os.NewFile(uintptr(dir), target), nil
}

// realPath resolves the links in a path. If one leads nowhere, the result is
// where its target would be.
func realPath(name string) string {
	if absolute, err := filepath.Abs(name); err == nil {
		name = absolute
	}
	const maxLinks = 40 // as in Linux
	missing := ""
	for links := 0; ; {
		if target, err := filepath.EvalSymlinks(name); err == nil || name == filepath.Dir(name) {
			return filepath.Join(target, missing)
		}
		target, err := os.Readlink(name)
		if err != nil || links == maxLinks {
			name, missing = filepath.Dir(name), filepath.Join(filepath.Base(name), missing)
			continue
		}
		if links++; !filepath.IsAbs(target) {
			target = filepath.Join(realPath(filepath.Dir(name)), target)
		}
		name = target
	}
}
