package localdb

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"syscall"

	"github.com/google/renameio/v2"
)

// archiver runs Java, and publishes its archive only when whole. An empty one records that this Java cannot make any.
const archiver = `if nice -n 19 "$@"; then mv -f "$0.partial" "$0"; else : >"$0"; fi`

// classArchive is Java's cache of parsed classes, which halves a start. Making it takes longer than a start, so the
// first start only lists the classes, and leaves the archiving to a background process.
//
// It lives beside the jars and goes when they are replaced. No failure here matters to the server.
type classArchive struct {
	java java
	lib  string
}

func (a classArchive) list() string { return filepath.Join(a.lib, "classes.txt") }

// An archive suits one build of Java only.
func (a classArchive) file() string { return a.prefix() + shortDigest(a.java.banner) + ".jsa" }
func (a classArchive) prefix() string {
	return filepath.Join(a.lib, "classes-"+shortDigest(a.java.path)+"-")
}

func shortDigest(s string) string { return fmt.Sprintf("%.4x", sha256.Sum256([]byte(s))) }

// flags tells the server's Java to use the archive, or else to list what should go in it.
func (a classArchive) flags(h home) []string {
	if archive, err := os.Stat(a.file()); err == nil && archive.Size() > 0 {
		return []string{"-XX:SharedArchiveFile=" + a.file()}
	}
	return []string{"-XX:DumpLoadedClassList=" + h.classList()}
}

// prepare begins to archive the classes of a server that has finished starting, unless that is done or under way.
func (a classArchive) prepare(h home) error {
	defer os.Remove(h.classList())
	held, err := os.OpenFile(a.list()+".lock", os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	defer held.Close()
	if err := syscall.Flock(int(held.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err != nil || exists(a.file()) {
		return err
	}
	if err := a.copyList(h.classList()); err != nil {
		return err
	}
	outdated, _ := filepath.Glob(a.prefix() + "*")
	for _, file := range outdated {
		_ = os.Remove(file)
	}
	cmd := script(archiver, held, a.file(), a.java.path, "-Xshare:dump", "-XX:SharedClassListFile="+a.list(),
		"-XX:SharedArchiveFile="+a.file()+".partial", "-cp", filepath.Join(a.lib, "*"))
	cmd.Dir = a.lib
	// Linux can share the processor by session, so in a session of its own it would not give way.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	return detach(cmd)
}

func (a classArchive) copyList(from string) error {
	list, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	var kept []byte
	for line := range bytes.Lines(list) {
		// Java refuses to read back its own longest lines, and the last one may be half written.
		if len(line) < 4096 && bytes.HasSuffix(line, []byte("\n")) {
			kept = append(kept, line...)
		}
	}
	return renameio.WriteFile(a.list(), kept, 0o600)
}
