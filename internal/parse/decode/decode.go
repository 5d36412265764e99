// Package decode turns bytes in a stated encoding into UTF-8. It never guesses.
package decode

import (
	"bytes"
	"cmp"
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
)

// InvalidError reports bytes that mean nothing in the encoding.
type InvalidError struct {
	Encoding string
	Line     int
}

func (e *InvalidError) Error() string {
	return fmt.Sprintf("line %d is not valid %s: save the file as UTF-8, or set the source's encoding to the one it uses", e.Line, e.Encoding)
}

// Name returns the one name that all labels of an encoding share. The empty
// label is UTF-8.
func Name(label string) (string, error) {
	_, name, err := lookup(label)
	return name, err
}

func lookup(label string) (encoding.Encoding, string, error) {
	e, err := htmlindex.Get(cmp.Or(label, "utf-8"))
	if err != nil || e == encoding.Replacement {
		return nil, "", fmt.Errorf("unknown encoding %.40q: use a name such as utf-8, utf-16le, windows-1252 or shift_jis", label)
	}
	name, err := htmlindex.Name(e)
	return e, name, err
}

// Text decodes data and gives it LF line ends. A byte-order mark wins over the
// label and is removed. With an *InvalidError it still returns the text, in
// which U+FFFD stands for the invalid bytes.
func Text(data []byte, label string) (string, error) {
	switch {
	case bytes.HasPrefix(data, []byte("\xef\xbb\xbf")):
		label = "utf-8"
	case bytes.HasPrefix(data, []byte("\xff\xfe")):
		label = "utf-16le"
	case bytes.HasPrefix(data, []byte("\xfe\xff")):
		label = "utf-16be"
	}
	e, name, err := lookup(label)
	if err != nil {
		return "", err
	}
	decoded, valid := data, true
	if e != unicode.UTF8 || !utf8.Valid(data) {
		if decoded, err = e.NewDecoder().Bytes(data); err != nil {
			return "", fmt.Errorf("decode %s: %w", name, err)
		}
		valid = !bytes.ContainsRune(decoded, utf8.RuneError) || encodesTo(e, decoded, data)
	}
	if bytes.IndexByte(decoded, 0) >= 0 {
		return "", fmt.Errorf("binary data, not %s text: exclude the file, or save it as UTF-8 if it is text", name)
	}
	text := strings.TrimLeft(string(decoded), "\ufeff")
	text = strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
	if !valid {
		before, _, _ := strings.Cut(text, "\ufffd")
		return text, &InvalidError{Encoding: name, Line: 1 + strings.Count(before, "\n")}
	}
	return text, nil
}

// encodesTo tells a U+FFFD that the file holds from one that the decoder made.
func encodesTo(e encoding.Encoding, decoded, data []byte) bool {
	again, err := e.NewEncoder().Bytes(decoded)
	return err == nil && bytes.Equal(again, data)
}
