package command

import (
	"io"
	"os"
	"slices"
	"strings"
	"sync"
)

const (
	// More is kept than is quoted, so that a secret is still whole when it is masked.
	keptBytes   = 8 << 10
	quotedBytes = 600
)

// tail keeps the end of a process's stderr.
type tail struct {
	copyTo io.Writer

	mu   sync.Mutex
	last []byte
}

func (t *tail) Write(data []byte) (int, error) {
	if t.copyTo != nil {
		_, _ = t.copyTo.Write(data) // a broken log must not break the program
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.last = append(t.last, data...)
	t.last = slices.Delete(t.last, 0, max(0, len(t.last)-keptBytes))
	return len(data), nil
}

func (t *tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return quotable(string(t.last))
}

// quotable makes a program's words fit for an error, which the manifest stores:
// one short line, without the secrets of the environment it inherited.
func quotable(said string) string {
	for _, variable := range os.Environ() {
		name, value, _ := strings.Cut(variable, "=")
		secret := slices.ContainsFunc([]string{"KEY", "SECRET", "TOKEN", "PASSWORD"}, func(word string) bool {
			return strings.Contains(strings.ToUpper(name), word)
		})
		if secret && len(value) >= 6 {
			said = strings.ReplaceAll(said, value, "$"+name)
		}
	}
	said = strings.Join(strings.FieldsFunc(said, func(r rune) bool { return r <= ' ' }), " ")
	if len(said) > quotedBytes {
		said = "..." + said[len(said)-quotedBytes:]
	}
	return strings.ToValidUTF8(said, "")
}

// serialWriter lets the processes of a pool share one writer.
type serialWriter struct {
	mu sync.Mutex
	to io.Writer
}

func (w *serialWriter) Write(data []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.to.Write(data)
}
