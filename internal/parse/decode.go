package parse

import (
	"bytes"
	"cmp"
	"fmt"
	"unicode/utf8"

	"golang.org/x/text/encoding/htmlindex"
)

// CheckEncoding validates a source's encoding setting. The empty name is UTF-8.
func CheckEncoding(name string) error {
	if encodingName(name) == "" {
		return fmt.Errorf("unknown encoding %q: use a name such as utf-8, utf-16le, windows-1252 or shift_jis", name)
	}
	return nil
}

func encodingName(label string) string {
	e, err := htmlindex.Get(cmp.Or(label, "utf-8"))
	if err != nil {
		return ""
	}
	name, _ := htmlindex.Name(e)
	return name
}

func decode(data []byte, label string) ([]byte, error) {
	if err := CheckEncoding(label); err != nil {
		return nil, err
	}
	name := encodingName(label)
	for mark, marked := range map[string]string{"\xef\xbb\xbf": "utf-8", "\xff\xfe": "utf-16le", "\xfe\xff": "utf-16be"} {
		if rest, ok := bytes.CutPrefix(data, []byte(mark)); ok {
			data, name = rest, marked
			break
		}
	}
	text, valid := data, utf8.Valid(data)
	if name != "utf-8" {
		e, _ := htmlindex.Get(name)
		text, _ = e.NewDecoder().Bytes(data)
		valid = !bytes.ContainsRune(text, utf8.RuneError)
	}
	if bytes.IndexByte(text, 0) >= 0 {
		return nil, fmt.Errorf("binary data, not %s text: exclude the file, or save it as UTF-8", name)
	}
	if !valid {
		return nil, fmt.Errorf("not valid %s: save the file as UTF-8, or set the source's encoding", name)
	}
	return bytes.ReplaceAll(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n")), nil
}
