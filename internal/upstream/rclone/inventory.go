package rclone

import (
	"maps"
	"path"
	"slices"
	"strings"
)

// inventory is what the listings of one run have shown. In its keys, a folder's path ends in a slash.
type inventory struct {
	items map[string]item
	// unknown holds a reason for each path that cannot be read.
	unknown map[string]string
}

func (it item) key() string {
	if it.IsDir {
		return it.Path + "/"
	}
	return it.Path
}

func (v inventory) add(it item) {
	key, kind := it.key(), "files"
	if it.IsDir {
		kind = "folders"
	}
	// A download by name would take either of the two, and a file's id is no help on most services.
	if other, twice := v.items[key]; twice && !other.sameAs(it) {
		v.unknown[key] = "several " + kind + " have this name: rename all but one, as with rclone dedupe"
	}
	v.items[key] = it
}

// sameAs reports whether a listing has only repeated an item, as pages can while files come and go.
func (it item) sameAs(other item) bool {
	return it.ID == other.ID && (it.ID != "" || it.IsDir || it.Size == other.Size && it.ModTime == other.ModTime && maps.Equal(it.Hashes, other.Hashes))
}

// isUnknown reports whether a file, or a folder above it, cannot be read.
func (v inventory) isUnknown(name string) bool {
	for end := range len(name) {
		if name[end] == '/' && v.unknown[name[:end+1]] != "" {
			return true
		}
	}
	return v.unknown[name] != ""
}

// emptyFolders returns those that hold nothing but hidden files, as a mount that has dropped on the server does.
func (v inventory) emptyFolders() (empty []string) {
	used := map[string]bool{}
	for _, it := range v.items {
		if dir, name := path.Split(it.Path); !strings.HasPrefix(name, ".") {
			used[dir] = true
		}
	}
	for key, it := range v.items {
		if it.IsDir && !used[key] {
			empty = append(empty, key)
		}
	}
	slices.Sort(empty)
	return empty
}
