// Package decode turns bytes in a stated encoding into UTF-8. It never guesses.
package decode

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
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

// ToUTF8 converts data from the encoding with that label. A byte-order mark wins
// over the label and is removed. It does not check that the data is valid.
func ToUTF8(data []byte, label string) ([]byte, error) {
	e, name, err := lookup(label)
	if err != nil {
		return nil, err
	}
	decoded, _, err := transform.Bytes(unicode.BOMOverride(e.NewDecoder()), data)
	if err != nil {
		return nil, fmt.Errorf("decode %s: %w", name, err)
	}
	return decoded, nil
}

// Text decodes data as ToUTF8 does, checks it and gives it LF line ends. With an
// *InvalidError it still returns the text, in which U+FFFD stands for the invalid bytes.
func Text(data []byte, label string) (string, error) {
	decoded, err := ToUTF8(data, label)
	if err != nil {
		return "", err
	}
	if bytes.IndexByte(decoded, 0) >= 0 {
		_, name, _ := encodingOf(data, label)
		return "", fmt.Errorf("binary data, not %s text: exclude the file, or save it as UTF-8 if it is text", name)
	}
	if !utf8.Valid(decoded) { // BOMOverride copies what follows a UTF-8 mark unchecked
		decoded, _ = unicode.UTF8.NewDecoder().Bytes(decoded)
	}
	text := strings.TrimLeft(string(decoded), "\ufeff")
	text = strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
	if before, _, found := strings.Cut(text, "\ufffd"); found {
		// The file may hold U+FFFD itself. If so, encoding the text gives the file back.
		e, name, mark := encodingOf(data, label)
		if again, err := e.NewEncoder().String(mark + string(decoded)); err != nil || again != string(data) {
			return text, &InvalidError{Encoding: name, Line: 1 + strings.Count(before, "\n")}
		}
	}
	return text, nil
}

// encodingOf returns the encoding that ToUTF8 used, which BOMOverride does not
// tell, and the mark that it removed.
func encodingOf(data []byte, label string) (e encoding.Encoding, name, mark string) {
	if _, marked, certain := charset.DetermineEncoding(data, ""); certain {
		label, mark = marked, "\ufeff"
	}
	e, name, _ = lookup(label) // ToUTF8 has accepted the label
	return e, name, mark
}

// Blank reports whether an editor could have saved data for an empty document:
// it is only white space, in UTF-8 or in UTF-16 with a byte-order mark. It stops
// at the first other character, and makes no copy of the data.
func Blank(data []byte) bool {
	text := bufio.NewReader(transform.NewReader(bytes.NewReader(data), unicode.BOMOverride(transform.Nop)))
	for {
		switch r, _, err := text.ReadRune(); r {
		case ' ', '\t', '\r', '\n', '\ufeff':
		default:
			return errors.Is(err, io.EOF)
		}
	}
}
