package result

import (
	"errors"
	"fmt"
)

// UsageError is a fault in the settings or in what was asked. Nothing was changed.
type UsageError struct {
	Err error
}

func (e *UsageError) Error() string { return e.Err.Error() }
func (e *UsageError) Unwrap() error { return e.Err }

// Usagef returns a UsageError.
func Usagef(format string, args ...any) error { return &UsageError{fmt.Errorf(format, args...)} }

// ErrNotFound is wrapped by the UsageError of a name that stands for nothing.
var ErrNotFound = errors.New("not found")

type notFound struct{ error }

func (notFound) Is(target error) bool { return target == ErrNotFound }

// NotFoundf returns a UsageError that wraps ErrNotFound.
func NotFoundf(format string, args ...any) error {
	return &UsageError{notFound{fmt.Errorf(format, args...)}}
}
