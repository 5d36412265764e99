// Package failpoint lets a test fail or kill a command before or after any step
// whose effect outlasts the process. The hook travels in the command's context,
// and the package is internal, so only this module's tests can set one.
package failpoint

import "context"

// Hook is called concurrently, with names such as "before commit" and "after
// commit". An error that it returns ends the command.
type Hook func(name string) error

type hookKey struct{}

// With returns a context whose commands call hook.
func With(ctx context.Context, hook Hook) context.Context {
	return context.WithValue(ctx, hookKey{}, hook)
}

// From returns the hook of a context, or else nil.
func From(ctx context.Context) Hook {
	hook, _ := ctx.Value(hookKey{}).(Hook)
	return hook
}

// Around calls the hook, if it is not nil, before a step and after its success.
func (h Hook) Around(step string, do func() error) error {
	if h == nil {
		return do()
	}
	if err := h("before " + step); err != nil {
		return err
	}
	if err := do(); err != nil {
		return err
	}
	return h("after " + step)
}
