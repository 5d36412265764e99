package upstream

import "strings"

// Bin is the key under which a recycle bin is counted in fact.Listing.Skipped.
const Bin = "recycle bin or system folder"

// InBin reports whether a path is or lies in a folder where a system keeps deleted
// files, snapshots or thumbnails. A document that is moved there has been deleted.
func InBin(path string) bool {
	for name := range strings.SplitSeq(path, "/") {
		switch name {
		// In another case these could be a person's own folders.
		case "RECYCLER", "RECYCLED", "System Volume Information", "Network Trash Folder", "__MACOSX":
			return true
		}
		if name == "" || !strings.ContainsAny(name[:1], "#$@~.") {
			continue
		}
		switch name = strings.ToLower(name); name {
		case "#recycle", "$recycle.bin", "@recycle", "@recycle.bin", ".@recycle", ".recycle", ".trash", ".trashes",
			"#snapshot", "~snapshot", ".snapshot", ".snapshots", "@recently-snapshot", "@sharesnap", ".stversions",
			"@eadir", ".@__thumb":
			return true
		}
		if strings.HasPrefix(name, ".trash-") {
			return true
		}
	}
	return false
}
