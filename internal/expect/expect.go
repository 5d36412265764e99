// Package expect holds the two checks that most tests make. Each ends the test if it fails.
package expect

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

// NoError requires err to be nil.
func NoError(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// Same requires two values to be equal. What names them in the message.
func Same[T any](tb testing.TB, what string, got, want T) {
	tb.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		tb.Fatalf("%s (-want +got):\n%s", what, diff)
	}
}
