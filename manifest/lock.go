package manifest

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/gofrs/flock"
)

// Lock is the right to write to a state folder. The system takes it back when
// the process dies, so there is never a stale one.
type Lock struct {
	file *flock.Flock
}

// HeldError says that another run has the state folder.
type HeldError struct {
	Dir, Holder string
}

func (e *HeldError) Error() string {
	return fmt.Sprintf("the state folder %s is held by %s: wait for that run, or stop it", e.Dir, e.Holder)
}

func lockPath(dir string) string { return filepath.Join(dir, "lock") }

// Acquire takes the lock at once or fails. Holder describes this run to others.
func Acquire(dir, holder string) (*Lock, error) {
	if err := makeFolder(dir); err != nil {
		return nil, err
	}
	path := lockPath(dir)
	file := flock.New(path)
	locked, err := file.TryLock()
	if err != nil {
		return nil, fileError(path, err)
	}
	if !locked {
		other, _ := os.ReadFile(path) // only for the message
		if _, description, ok := strings.Cut(string(other), " "); ok {
			return nil, &HeldError{dir, description}
		}
		return nil, &HeldError{dir, "another run"}
	}
	lock := &Lock{file}
	// What a killed run left here may be a document's text.
	err = os.RemoveAll(Scratch(dir))
	if err == nil {
		err = os.WriteFile(path, fmt.Appendf(nil, "%d %s", os.Getpid(), holder), 0o600)
	}
	if err != nil {
		lock.Release()
		return nil, fileError(path, err)
	}
	return lock, nil
}

// Release gives the lock back.
func (l *Lock) Release() {
	// Neither failure outlasts the process.
	_ = os.Truncate(l.file.Path(), 0)
	_ = l.file.Unlock()
}

// Holder describes the run that has the lock, or is empty. It does not try the
// lock, which could make a starting run fail.
func Holder(dir string) string {
	content, _ := os.ReadFile(lockPath(dir)) // no file, no holder
	var pid int
	if _, err := fmt.Sscanf(string(content), "%d ", &pid); err != nil || pid <= 0 || syscall.Kill(pid, 0) == syscall.ESRCH {
		return ""
	}
	_, description, _ := strings.Cut(string(content), " ")
	return description
}
