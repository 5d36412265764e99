package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"

	"graphsync/internal/expect"
	"graphsync/internal/neo4jtest"
)

// cramped runs a refresh with room for about so many more kB in the state folder.
type cramped func(kB int) *process

// onSmallDisk mounts one as the state folder, where the user may mount.
func onSmallDisk(h *host) (cramped, bool) {
	state := filepath.Join(h.dir, ".graph-sync")
	expect.NoError(h.t, os.Mkdir(state, 0o700))
	if exec.Command("mount", "-t", "tmpfs", "-o", "size=16m", "tmpfs", state).Run() != nil {
		return nil, false
	}
	h.t.Cleanup(func() { expect.NoError(h.t, exec.Command("umount", state).Run()) })
	return func(kB int) *process {
		ballast := filepath.Join(state, "ballast")
		if os.WriteFile(ballast, make([]byte, 16<<20), 0o600) == nil {
			h.t.Fatal("the disk did not fill")
		}
		info, err := os.Stat(ballast)
		expect.NoError(h.t, err)
		expect.NoError(h.t, os.Truncate(ballast, info.Size()-int64(kB)<<10))
		p := h.start("refresh")
		p.exit()
		expect.NoError(h.t, os.Remove(ballast))
		return p
	}, true
}

func underFileLimit(h *host) cramped {
	return func(kB int) *process {
		return h.startProgram("sh", "-c", fmt.Sprintf("ulimit -f %d && exec graph-sync refresh", 2*kB))
	}
}

func TestFullDisk(t *testing.T) {
	t.Parallel()
	h, random := newHost(t, neo4jtest.Shared(t), 20), seeded(t, 8)
	limits := map[string]cramped{"a file size limit": underFileLimit(h)}
	if refresh, mounted := onSmallDisk(h); mounted {
		limits["a full disk"] = refresh
	}
	h.run("refresh")
	explained := regexp.MustCompile(`\.graph-sync.*(?i:space|full|too large)`)
	for name, refresh := range limits {
		failures := 0
		for _, kB := range []int{0, 8, 40, 80, 160, 320, 640} {
			h.docs.churn(random, 12)
			p := refresh(kB)
			if p.expect(exitDone, exitFailed); p.exit() == exitFailed {
				if failures++; !explained.Match(p.stderr.Bytes()) {
					t.Errorf("%s with %d kB: the error should name the state folder and the cause:\n%s", name, kB, &p.stderr)
				}
			}
			t.Logf("%s with %d kB: exit code %d: %s", name, kB, p.exit(), &p.stderr)
			h.requireWhole(name)
			h.run("refresh")
		}
		if failures == 0 {
			t.Fatalf("%s stopped no run", name)
		}
		h.requireFresh("after " + name)
	}
	h.requireFewRepeats(hostWorkers)
}
