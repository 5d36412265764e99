package manifest

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"github.com/google/renameio/v2"
)

// Watch describes the process that keeps a state folder's sources in step.
type Watch struct {
	PID   int           `json:"pid"`
	Since time.Time     `json:"since"`
	Poll  time.Duration `json:"poll"`
	// Polled holds the reason for each source that the watch gets no events from.
	Polled map[string]string `json:"polled"`
}

// WatchLock is held for as long as a watch runs. It gives no right to write: each pass takes the Lock for that.
type WatchLock struct {
	dir  string
	file *flock.Flock
}

func watchLockPath(dir string) string { return filepath.Join(dir, "watch.lock") }
func watchPath(dir string) string     { return filepath.Join(dir, "watch.json") }

// AcquireWatch refuses a second watch on one state folder.
func AcquireWatch(dir string) (*WatchLock, error) {
	if err := makeFolder(dir); err != nil {
		return nil, err
	}
	// ReadWatch holds the lock for a moment.
	patience, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	file := flock.New(watchLockPath(dir))
	if _, err := file.TryLockContext(patience, 10*time.Millisecond); patience.Err() != nil && err != nil {
		other, _ := ReadWatch(dir)
		return nil, &HeldError{dir, fmt.Sprintf("another watch (process %d)", other.PID)}
	} else if err != nil {
		return nil, fileError(file.Path(), err)
	}
	return &WatchLock{dir, file}, nil
}

// Describe replaces what ReadWatch returns.
func (l *WatchLock) Describe(w Watch) error {
	data, _ := json.Marshal(w) // strings and numbers always encode
	return fileError(watchPath(l.dir), renameio.WriteFile(watchPath(l.dir), data, 0o600, renameio.WithTempDir(l.dir)))
}

// Release ends the watch.
func (l *WatchLock) Release() {
	// Neither failure outlasts the process.
	_ = os.Remove(watchPath(l.dir))
	_ = l.file.Unlock()
}

// ReadWatch returns the watch that runs, if one does. It goes by the lock, since a killed watch leaves its description.
func ReadWatch(dir string) (w Watch, running bool) {
	data, err := os.ReadFile(watchPath(dir))
	if err != nil || json.Unmarshal(data, &w) != nil {
		return Watch{}, false
	}
	probe := flock.New(watchLockPath(dir))
	defer probe.Close()
	if free, err := probe.TryRLock(); free || err != nil {
		return Watch{}, false
	}
	return w, true
}

// HeldByWatch reports whether whoever holds the Lock may be a pass of the watch. A holder names itself a moment after it has the Lock.
func HeldByWatch(dir string) bool {
	w, running := ReadWatch(dir)
	holder, _ := os.ReadFile(lockPath(dir)) // no file, no name
	return running && (len(holder) == 0 || strings.HasPrefix(string(holder), fmt.Sprint(w.PID, " ")))
}
