package redact

import (
	"strings"
	"unicode"
)

const (
	keyLabel   = "PRIVATE KEY"
	puttyLabel = "Private-Lines: "
	// shortestKey is the Base64 of 30 bytes. No key is shorter, so less is a sample that was cut.
	shortestKey = 40
	// dashes includes those that a word processor makes of hyphens.
	dashes = "-–—"
)

// keyBodyPattern matches the lines of a key, as they stand in a file, a quotation, a comment or a string of
// source code. Its groups are the full lines, and a shorter word after them.
const (
	lineBreak      = `(?:\\+[nrt]|<br ?/?>|&#\w+;|// |[\s"'>#*,+|\\])`
	armourHeader   = `(?:Proc-Type|DEK-Info|Version|Comment|Charset|Hash|Subject): [^\n\\]*`
	keyCharacter   = `(?:[A-Za-z0-9+/=]|\\/)`
	fullLine       = keyCharacter + `{40,}`
	keyBodyPattern = `^(?:` + lineBreak + `|` + armourHeader + `)*(` + fullLine + `(?:` + lineBreak + `+` + fullLine + `)*)` +
		`(?:` + lineBreak + `+(` + keyCharacter + `+))?`
)

// keys finds private keys in the forms of PEM, OpenSSH, PGP and PuTTY. Each search ends
// at the next label, so no byte is read for more than one key.
func (s *scanner) keys(text string) (found []span) {
	for at := indexFrom(text, 0, keyLabel); at < len(text); {
		next := indexFrom(text, at+len(keyLabel), keyLabel)
		if start, body, ok := armourLine(text, at, "BEGIN "); ok && body <= next {
			if end := s.keyEnd(text, body, next); end > 0 {
				found = append(found, span{start, end, Credentials})
			}
		}
		at = next
	}
	for at := indexFrom(text, 0, puttyLabel); at < len(text); {
		next := indexFrom(text, at+len(puttyLabel), puttyLabel)
		body := strings.TrimLeft(text[at+len(puttyLabel):next], "0123456789")
		if size := s.linesOfKey(body); size > 0 {
			found = append(found, span{at, next - len(body) + size, Credentials})
		}
		at = next
	}
	return found
}

// indexFrom returns the offset of the next label, or the length of the text.
func indexFrom(text string, from int, label string) int {
	before, _, _ := strings.Cut(text[from:], label)
	return from + len(before)
}

// armourLine returns the bounds of a line such as "-----END RSA PRIVATE KEY-----", given its label's offset and first word.
func armourLine(text string, label int, word string) (start, end int, ok bool) {
	const reach = len("BEGIN SSH2 ENCRYPTED ")
	from := max(0, label-reach)
	at := strings.LastIndex(text[from:label], word)
	if at < 0 || label == len(text) {
		return 0, 0, false
	}
	before, after := text[:from+at], strings.TrimPrefix(text[label+len(keyLabel):], " BLOCK")
	// The form of RFC 4716 has a space inside the dashes.
	if strings.HasSuffix(before, "--- ") {
		before, after = before[:len(before)-1], strings.TrimPrefix(after, " ")
	}
	return len(strings.TrimRight(before, dashes)), len(text) - len(strings.TrimLeft(after, dashes)), true
}

// keyEnd returns the end of the key whose body starts at an offset, or 0 if no key follows. Next is the next label.
func (s *scanner) keyEnd(text string, body, next int) int {
	lines := s.linesOfKey(text[body:next])
	if start, end, ok := armourLine(text, next, "END "); ok && start >= body {
		// Besides the key there may be a page's header or a checksum, but not the prose between two mentions of the lines.
		key, between := 0, text[body:start]
		for _, run := range s.base64Run().FindAllString(between, -1) {
			if !s.isPlaceholder(run) {
				key += len(run)
			}
		}
		visible := len(strings.Join(strings.Fields(between), ""))
		if key >= shortestKey && 2*key >= visible || lines > 0 && len(between)-lines < shortestKey {
			return end
		}
	}
	if lines == 0 {
		return 0
	}
	return body + lines
}

// linesOfKey returns the length of the lines of Base64 that text starts with, or 0.
func (s *scanner) linesOfKey(text string) int {
	match := s.keyBody().FindStringSubmatchIndex(text)
	if match == nil || s.isPlaceholder(text[match[2]:match[2]+shortestKey]) {
		return 0
	}
	// What follows the full lines is the key's last line, unless it is written as a word is.
	if match[4] >= 0 && strings.ContainsFunc(text[match[4]+1:match[5]], func(r rune) bool { return !unicode.IsLower(r) }) {
		return match[5]
	}
	return match[3]
}
