package program

import (
	"io"
	"regexp"
	"strings"
	"sync"
)

// outputReader notes each read of standard output, and whether that has ended.
type outputReader struct {
	io.Reader
	heard func()
	ended bool
}

func (r *outputReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	r.heard()
	r.ended = err != nil
	return n, err
}

// lineWriter splits standard error into lines. A carriage return ends one too, since progress is written that way.
type lineWriter struct {
	line    func(string)
	heard   func()
	pending []byte
}

func (w *lineWriter) Write(p []byte) (int, error) {
	const longest = 64 << 10
	w.heard()
	for _, b := range p {
		if b == '\n' || b == '\r' {
			w.flush()
		} else if len(w.pending) < longest {
			w.pending = append(w.pending, b)
		}
	}
	return len(p), nil
}

func (w *lineWriter) flush() {
	if line := strings.TrimSpace(string(w.pending)); line != "" && w.line != nil {
		w.line(line)
	}
	w.pending = w.pending[:0]
}

// addressSecrets matches an address, and keeps in its groups all but the user, the password and the query.
var addressSecrets = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(://)(?:[^/\s]*@)?([^\s"'?]*)(?:\?[^\s"']*)?`) })

// Quotable returns a program's message, shortened, and without the given secrets or those of any address in it.
func Quotable(message string, secrets []string) string {
	message = addressSecrets().ReplaceAllString(message, "$1$2")
	for _, secret := range secrets {
		if secret != "" {
			message = strings.ReplaceAll(message, secret, "***")
		}
	}
	const longest = 400
	if len(message) > longest {
		message = message[:longest] + "…"
	}
	return strings.ToValidUTF8(message, "")
}
