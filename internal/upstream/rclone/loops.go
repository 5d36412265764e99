package rclone

import (
	"fmt"
	"hash/fnv"
	"path"
	"strings"
)

const (
	maxDepth = 64
	// A loop is suspected once a path has one name so often. Linux follows only 40 links in a path.
	loopRounds = 4
)

// endlessFolder is a folder that leads back to itself, or is nested too deeply.
type endlessFolder struct{ path, reason string }

func (e *endlessFolder) Error() string { return e.reason }

// loopFinder holds for each folder, by its path with a final slash, a digest of the items in it so far.
// It goes by those, since a link over SFTP has no id, and a shortcut in Google Drive has one of its own.
type loopFinder map[string]uint64

// check returns an *endlessFolder once an item shows that the listing would not end.
func (f loopFinder) check(it item) error {
	dir, name := path.Split(it.Path)
	digest := fnv.New64a()
	fmt.Fprint(digest, name, it.Size, it.ModTime, it.ID)
	f[dir] += digest.Sum64() // a sum does not depend on the order
	switch {
	case !it.IsDir:
	case strings.Count(dir, "/") >= maxDepth:
		return &endlessFolder{it.Path, fmt.Sprintf("it is over %d folders deep: move it up, or exclude it", maxDepth)}
	case countFolders(it.Path, name) >= loopRounds:
		if loop := f.firstRepeat(dir); loop != "" {
			return &endlessFolder{loop, "it is a shortcut or a link to a folder that holds it, so its listing has no end: remove it, or exclude it"}
		}
	}
	return nil
}

func countFolders(path, name string) (count int) {
	for each := range strings.SplitSeq(path, "/") {
		if each == name {
			count++
		}
	}
	return count
}

// firstRepeat returns the first folder above dir that has the same items as one above itself, if there is one.
func (f loopFinder) firstRepeat(dir string) string {
	above := map[uint64]bool{f[""]: true}
	for end := range len(dir) - 1 {
		if dir[end] != '/' {
			continue
		}
		digest := f[dir[:end+1]]
		if above[digest] && digest != 0 { // a bucket's listing can have a folder before any of its items
			return dir[:end]
		}
		above[digest] = true
	}
	return ""
}
