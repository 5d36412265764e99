package pandoc

import (
	"bytes"
	"cmp"
	"encoding/hex"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf16"

	"graphsync/internal/parse/decode"
	"graphsync/internal/parse/prose"
)

// rtf rewrites an RTF file as plain paragraphs and tables. Pandoc would misread every code page
// but one, drop fields, notes, comments and text boxes, and shift cells after a merged one.
type rtf struct {
	rtfWriter
	rest   []byte
	hidden bool
	title  strings.Builder
	// reviewer is the author of the next comment.
	reviewer strings.Builder

	group
	outer    []group
	fonts    map[int]*rtfFont
	codePage int
	// pending holds bytes that are not decoded yet, since a character may take two.
	pending []byte
	// skip counts the characters that stand in for the last \u, and surrogate is the first half of a pair.
	skip      int
	surrogate rune
	err       error
}

type rtfFont struct {
	name     strings.Builder
	codePage int
}

// group is the state that braces save and restore.
type group struct {
	look
	fontNumber, fallbacks         int
	ignored, deleted, inFontTable bool
	// into collects the group's text, if that is no part of the body. Done is called at the group's end.
	into *strings.Builder
	done func()
	// instruction is that of the enclosing field.
	instruction *strings.Builder
}

func rewriteRTF(data []byte, hidden bool) (rewritten, error) {
	r := rtf{rest: bytes.TrimLeft(data, "\ufeff \t\r\n"), hidden: hidden, fonts: map[int]*rtfFont{}, codePage: 1252, group: group{fallbacks: 1}}
	if !bytes.HasPrefix(r.rest, []byte(`{\rtf`)) {
		return rewritten{}, errDamaged
	}
	for r.token(); len(r.outer) > 0 && r.err == nil; r.token() {
		switch {
		case len(r.rest) == 0:
			return rewritten{}, errDamaged
		case len(r.outer) > maxDepth:
			return rewritten{}, errTooDeep
		case r.size > maxOutputBytes:
			return rewritten{}, prose.ErrTooLong
		}
	}
	if data = r.finish(); r.size > maxOutputBytes {
		return rewritten{}, prose.ErrTooLong
	}
	return rewritten{data, r.title.String(), r.omitted}, r.err
}

func (r *rtf) take(n int) []byte {
	taken := r.rest[:min(max(n, 0), len(r.rest))]
	r.rest = r.rest[len(taken):]
	return taken
}

func (r *rtf) token() {
	switch c := r.take(1)[0]; c {
	case '\r', '\n', 0:
	case '{':
		r.flush()
		r.outer, r.done, r.skip = append(r.outer, r.group), nil, 0
	case '}':
		r.flush()
		done, last := r.done, len(r.outer)-1
		if r.group, r.outer, r.skip = r.outer[last], r.outer[:last], 0; done != nil {
			done()
		}
	case '\\':
		r.control()
	default:
		r.add(c)
	}
}

func (r *rtf) add(c byte) {
	if r.skip > 0 {
		r.skip--
	} else if !r.ignored {
		r.pending = append(r.pending, c)
	}
}

// word consumes a control word's letters and its number, which is 1 if it has none.
func (r *rtf) word() (string, int) {
	span := func(set string) string { return string(r.take(len(r.rest) - len(bytes.TrimLeft(r.rest, set)))) }
	word := span("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ")
	if word == "" {
		return string(r.take(1)), 1
	}
	digits := ""
	if len(r.rest) > 1 && r.rest[0] == '-' && r.rest[1] >= '0' && r.rest[1] <= '9' {
		digits = string(r.take(1))
	}
	n, _ := strconv.Atoi(cmp.Or(digits+span("0123456789"), "1"))
	r.rest = bytes.TrimPrefix(r.rest, []byte(" "))
	return word, n
}

func (r *rtf) control() {
	word, n := r.word()
	optional := word == "*" && bytes.HasPrefix(bytes.TrimLeft(r.rest, "\r\n"), []byte(`\`))
	if optional {
		r.rest = bytes.TrimLeft(r.rest, "\r\n")[1:]
		word, n = r.word()
	}
	switch word {
	case `\`, "{", "}":
		r.add(word[0])
	case "'":
		if code, err := hex.DecodeString(string(r.take(2))); err == nil && len(code) == 1 {
			r.add(code[0])
		}
	case "bin":
		r.take(n)
	default:
		if r.flush(); !r.ignored && !r.destination(word) {
			r.ignored = optional
			r.format(word, n)
			r.content(word, n)
		}
	}
}

func (r *rtf) unicode(n int) {
	c := rune(uint16(n))
	r.skip = r.fallbacks
	if utf16.IsSurrogate(c) && r.surrogate == 0 {
		r.surrogate = c
		return
	} else if utf16.IsSurrogate(c) {
		c = utf16.DecodeRune(r.surrogate, c)
	}
	r.surrogate = 0
	r.text(string(c))
}

// flush decodes the pending bytes in the code page of their font.
func (r *rtf) flush() {
	if len(r.pending) == 0 {
		return
	}
	page := r.codePage
	if font := r.fonts[r.fontNumber]; font != nil {
		page = cmp.Or(font.codePage, page)
	}
	label := cmp.Or(map[int]string{932: "shift_jis", 936: "gbk", 949: "euc-kr", 950: "big5", 866: "ibm866", 10000: "macintosh", 65001: "utf-8"}[page], fmt.Sprint("windows-", page))
	text := r.pending
	if bytes.ContainsFunc(text, func(c rune) bool { return c > '~' }) {
		var err error
		if text, err = decode.ToUTF8(text, label); err != nil {
			r.err = fmt.Errorf("it uses the code page %d, which is not read: save it again as DOCX or RTF", page)
		}
	}
	r.pending = nil
	r.text(strings.ToValidUTF8(string(text), "\ufffd"))
}

func (r *rtf) text(text string) {
	font := r.fonts[r.fontNumber]
	switch {
	case r.ignored || r.deleted:
	case r.inFontTable:
		if font != nil && font.name.Len() < 100 {
			fmt.Fprintf(&font.name, "%.100s", strings.ToLower(strings.TrimSuffix(text, ";")))
		}
	case r.look.hidden && !r.hidden:
		if strings.TrimSpace(text) != "" && (r.into == nil || r.into != r.instruction) {
			r.omitted.Add("hidden pieces of text", 1)
		}
	default:
		l := r.look
		if font != nil {
			l.font = strings.TrimSpace(font.name.String())
		}
		r.put(l.characters(text, &r.omitted), l)
	}
}

// put adds finished text to the body, or to the note, link or comment that is being collected.
func (r *rtf) put(text string, l look) {
	if r.into == nil {
		r.run(text, l)
		return
	}
	if l.shift > 0 {
		text = prose.Raised(r.into.String(), text, "")
	} else if l.shift < 0 {
		text = prose.Lowered(text, "")
	}
	if l.struck {
		text = prose.Struck(text)
	}
	r.size += len(text)
	r.into.WriteString(text)
}
