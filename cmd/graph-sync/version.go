package main

import (
	"cmp"
	"runtime/debug"
)

// A release sets these with the linker.
var version, commit string // the linker can set nothing else

// describeVersion names the commit, from the linker or from what the Go tool recorded.
func describeVersion() string {
	release, revision := version, commit
	if info, ok := debug.ReadBuildInfo(); ok {
		release = cmp.Or(release, info.Main.Version)
		for _, setting := range info.Settings {
			if setting.Key == "vcs.revision" {
				revision = cmp.Or(revision, setting.Value)
			}
		}
	}
	return cmp.Or(release, "(devel)") + ", commit " + cmp.Or(revision, "unknown: build with -buildvcs=true")
}
