package redact

import (
	"errors"
	"strings"
	"unicode"
)

// trie holds phrases by their folded characters, with a ' ' wherever a gap parts two letters.
// So the cost of a search hardly grows with the number of phrases.
type trie struct {
	next map[rune]*trie
	ends bool
}

func (t *trie) add(phrase string) error {
	if !strings.ContainsFunc(fold(phrase), func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }) {
		return errors.New("phrase has no letter or digit: use match for other text")
	}
	t.insert(fold(phrase))
	// "J. R. Holt" is also written "J R Holt", and j-r-holt in an address. But ".NET" is not "net".
	if bare := fold(strings.NewReplacer(".", " ", ",", " ").Replace(phrase)); strings.Contains(bare, " ") {
		t.insert(bare)
	}
	return nil
}

func (t *trie) insert(folded string) {
	for _, r := range folded {
		if t.next == nil {
			t.next = map[rune]*trie{}
		}
		if t.next[r] == nil {
			t.next[r] = &trie{}
		}
		t = t.next[r]
	}
	t.ends = true
}

func fold(phrase string) string {
	var out strings.Builder
	for previous := symbol; phrase != ""; {
		g := gapAt(phrase)
		if (g.parts || g.marked) && previous == letter && g.next.class == letter {
			out.WriteByte(' ')
		}
		out.WriteString(g.next.folded)
		previous, phrase = g.next.class, phrase[g.size+g.next.size:]
	}
	return out.String()
}

// follow returns the node that some characters lead to, or nil.
func (t *trie) follow(folded string) *trie {
	for _, r := range folded {
		if t == nil {
			break
		}
		t = t.next[r]
	}
	return t
}

// gap is what stands before the next letter or symbol. It may be empty.
type gap struct {
	size int
	// parts says that it holds a space, and marked that it holds markup or a line end.
	parts, marked bool
	next          character
}

func gapAt(text string) (g gap) {
	for g.next = first(text); g.next.class > symbol; g.next = first(text[g.size:]) {
		g.parts = g.parts || g.next.class == space
		g.marked = g.marked || g.next.class == markup || text[g.size] == '\n'
		g.size += g.next.size
	}
	return g
}

// find returns the longest phrase that starts at each word of the text.
func (t *trie) find(text string) (found []span) {
	if t.next == nil {
		return nil
	}
	s, inWord := search{text: text}, false
	for at := 0; at < len(text); {
		c := first(text[at:])
		if c.class == symbol || c.class == letter && !inWord {
			if node := t.follow(c.folded); node != nil {
				s.enter(at)
				found = appendParts(found, text, at, s.longest(node, at+c.size, c.class))
			}
		}
		inWord = c.class == letter || c.class == unseen && inWord
		at += c.size
	}
	return found
}

// search is the state of one pass over a text.
type search struct {
	text string
	// fieldEnd ends the current run of text without white space, and address says that the run is a link or a mail address.
	fieldEnd int
	address  bool
}

func (s *search) enter(at int) {
	if at < s.fieldEnd {
		return
	}
	start := strings.LastIndexAny(s.text[:at], " \t\n") + 1
	s.fieldEnd = len(s.text)
	if n := strings.IndexAny(s.text[at:], " \t\n"); n >= 0 {
		s.fieldEnd = at + n
	}
	field := s.text[start:s.fieldEnd]
	s.address = strings.ContainsAny(field, "/@") || strings.Contains(field, "](") || strings.Contains(field, "www.")
}

// longest returns the end of the longest phrase that goes on from a node at an offset, or 0.
// Previous is the class of the character that led to the node.
func (s *search) longest(node *trie, at int, previous class) (end int) {
	if node == nil {
		return 0
	}
	after := first(s.text[at:])
	for ; after.class == unseen; after = first(s.text[at:]) {
		at += after.size
	}
	if node.ends && (previous != letter || after.class != letter) {
		end = at
	}
	g := gapAt(s.text[at:])
	if g.next.size == 0 {
		return end
	}
	at += g.size + g.next.size
	letters := previous == letter && g.next.class == letter
	if !letters || !g.parts {
		end = max(end, s.longest(node.follow(g.next.folded), at, g.next.class))
	}
	// An address may run the words together, or join them with a dot or a plus sign.
	if letters && (g.size > 0 || s.address && at <= s.fieldEnd) {
		end = max(end, s.longest(node.follow(" "+g.next.folded), at, letter))
	}
	if g.size == 0 && (g.next.folded == "." || g.next.folded == "+") {
		if c := first(s.text[at:]); c.class == letter {
			end = max(end, s.longest(node.follow(" "+c.folded), at+c.size, letter))
		}
	}
	return end
}

// appendParts adds a phrase without the markup and the line ends inside it, which the text around it needs.
func appendParts(found []span, text string, start, end int) []span {
	if end == 0 {
		return found
	}
	kind := Phrases
	for at := start; at < end; {
		g := gapAt(text[at:end])
		if g.marked {
			found = append(found, span{start, at, kind})
			start, kind = at+g.size, ""
		}
		at += g.size + g.next.size
	}
	return append(found, span{start, end, kind})
}
