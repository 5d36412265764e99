package web

import (
	"fmt"
	"os"
	"path/filepath"

	"graphsync/fact"
)

// spool keeps documents on disk by stamp, which is their digest. Its folder has
// the same name in every run, so the next one clears what a killed one left.
type spool struct{ dir string }

func newSpool(parent, name string) spool {
	if parent == "" {
		return spool{}
	}
	return spool{filepath.Join(parent, name)}
}

func (s spool) put(stamp string, data []byte) error {
	if s.dir == "" {
		return nil
	}
	err := os.MkdirAll(s.dir, 0o700)
	if err == nil {
		err = os.WriteFile(filepath.Join(s.dir, stamp), data, 0o600)
	}
	if err != nil {
		return fmt.Errorf("keep a download in the state folder: %w", err)
	}
	return nil
}

func (s spool) get(stamp string) ([]byte, bool) {
	if s.dir == "" || !filepath.IsLocal(stamp) {
		return nil, false
	}
	data, err := os.ReadFile(filepath.Join(s.dir, stamp))
	return data, err == nil && fact.Digest(data) == stamp
}

func (s spool) remove() error {
	if s.dir == "" {
		return nil
	}
	err := os.RemoveAll(s.dir)
	_ = os.Remove(filepath.Dir(s.dir)) // stays while another site uses it
	return err
}
