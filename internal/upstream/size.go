package upstream

import (
	"fmt"
	"io"

	"graphsync/fact"
)

// ErrTooLarge is for a document over fact.MaxFileBytes.
var ErrTooLarge = fmt.Errorf("it is over the limit of %d MiB: split it, or exclude it", fact.MaxFileBytes>>20)

// ReadBounded reads a document, and stops with ErrTooLarge as soon as it is over the limit.
func ReadBounded(r io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, fact.MaxFileBytes+1))
	if len(data) > fact.MaxFileBytes {
		return nil, ErrTooLarge
	}
	return data, err
}
