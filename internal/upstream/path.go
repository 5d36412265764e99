package upstream

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"
)

// escape is the replacement character. Unlike %, no ordinary name holds it.
const escape = "\uFFFD"

// EncodePath makes a file name or key valid UTF-8. Each invalid byte becomes
// U+FFFD and two hexadecimal digits, as do the three bytes of a U+FFFD that was
// there already, so no two names meet. Every other name is unchanged.
func EncodePath(raw string) string {
	if !strings.ContainsRune(raw, utf8.RuneError) {
		return raw
	}
	var out strings.Builder
	for raw != "" {
		r, size := utf8.DecodeRuneInString(raw)
		if r == utf8.RuneError {
			for _, b := range []byte(raw[:size]) {
				fmt.Fprintf(&out, "%s%02X", escape, b)
			}
		} else {
			out.WriteRune(r)
		}
		raw = raw[size:]
	}
	return out.String()
}

// DecodePath is the inverse of EncodePath.
func DecodePath(path string) string {
	if !strings.Contains(path, escape) {
		return path
	}
	parts := strings.Split(path, escape)
	out := []byte(parts[0])
	for _, part := range parts[1:] {
		if b, err := strconv.ParseUint(part[:min(2, len(part))], 16, 8); err == nil && len(part) >= 2 {
			out = append(append(out, byte(b)), part[2:]...)
		} else {
			out = append(out, escape+part...)
		}
	}
	return string(out)
}
