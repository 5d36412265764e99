package sync

import (
	"graphsync/internal/config"
	"graphsync/internal/correct"
	"graphsync/internal/result"
)

// readCorrections reads the file anew for each command, so that a Session follows its changes.
func (e *Engine) readCorrections() (correct.Set, error) {
	file := e.settings.Corrections
	if file == "" {
		return correct.Set{}, nil
	}
	corrections, err := config.ReadCorrections(file)
	if err != nil {
		return correct.Set{}, &UsageError{Err: err}
	}
	for _, c := range corrections {
		if text := c.Text(); e.masker.Plain(text) != text {
			return correct.Set{}, result.Usagef("%s:%d: the correction holds a credential or a phrase that redact masks, and would publish it: take that out", file, c.Lines[0])
		}
	}
	set, err := correct.NewSet(file, corrections, e.schema.Vocabulary)
	if err != nil {
		return set, &UsageError{Err: err}
	}
	return set, nil
}
