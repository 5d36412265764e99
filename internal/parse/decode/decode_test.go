package decode

import (
	"bytes"
	"strings"
	"testing"

	"graphsync/fact"
)

func TestBlank(t *testing.T) {
	long := strings.Repeat(" ", 10_000)
	for data, want := range map[string]bool{
		"": true, " \t\r\n": true, long: true, "\ufeff": true, "\ufeff\ufeff\r\n": true,
		"\xff\xfe": true, "\xff\xfe\r\x00\n\x00": true, "\xfe\xff\x00 \x00\n": true,
		"a": false, long + "a": false, "\ufeffa": false, "\x00": false, "\xff": false, " \x00\n\x00": false,
		"\xff\xfea\x00": false, "\xff\xfe ": false,
		"\xff\xfe  ": false, // U+2020, a dagger
	} {
		if got := Blank([]byte(data)); got != want {
			t.Errorf("Blank(%.20q) = %v", data, got)
		}
	}
}

func BenchmarkBlank(b *testing.B) {
	for name, filler := range map[string]string{"text": "a", "spaces": " "} {
		data := bytes.Repeat([]byte(filler), fact.MaxFileBytes)
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				Blank(data)
			}
		})
	}
}
