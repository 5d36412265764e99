// Package markdown takes out of a Markdown text what no reader of the page sees: comments,
// and the data of inlined files. All else stays byte for byte.
package markdown

import (
	"slices"
	"strings"

	"graphsync/fact"
	"graphsync/internal/parse/lined"
)

// cut replaces the bytes from start to end with a mark. It is counted under kind, if it has one.
type cut struct {
	start, end int
	mark, kind string
	// blankAbove is set for whole lines that follow a blank line, or start the text.
	blankAbove bool
}

// Read takes decoded text with LF line ends. With hidden, comments stay as they are written.
func Read(text string, hidden bool) (fact.Text, error) {
	cuts := inlinedData(text)
	if !hidden {
		found, err := comments(text)
		if err != nil {
			return fact.Text{}, err
		}
		cuts = append(cuts, found...)
	}
	if len(cuts) == 0 {
		return fact.Text{Pages: []fact.Page{{Text: text, Lines: []fact.LineMark{{Line: 1}}}}}, nil
	}
	slices.SortFunc(cuts, func(a, b cut) int { return a.start - b.start })
	var out lined.Builder
	var omitted fact.Drops
	at, line := 0, 1
	for _, c := range cuts {
		if c.start < at { // data within a comment has gone with it
			continue
		}
		out.Write(line, text[at:c.start]+c.mark)
		at, line = c.end, line+strings.Count(text[at:c.end], "\n")
		if c.kind != "" {
			omitted.Add(c.kind, 1)
		}
	}
	out.Write(line, text[at:])
	return fact.Text{Pages: []fact.Page{out.Page()}, Omitted: omitted}, nil
}

// inlinedData finds the data of base64 data URIs. Short data stays, since it may be an example.
func inlinedData(text string) (cuts []cut) {
	const opener, shortest, longestType = ";base64,", 80, 120
	for at := 0; ; {
		i := strings.Index(text[at:], opener)
		if i < 0 {
			return cuts
		}
		start := at + i + len(opener)
		head := text[max(at, start-longestType):start]
		at = start + base64Length(text[start:])
		if scheme := strings.LastIndex(head, "data:"); scheme >= 0 && at-start >= shortest {
			kind := "unread attachments"
			if strings.HasPrefix(head[scheme:], "data:image/") {
				kind = "unread pictures"
			}
			cuts = append(cuts, cut{start: start, end: at, mark: "…", kind: kind})
		}
	}
}

// base64Length measures the data at the start of a text. Wrapped data goes on in each line
// that is a long run of it, or that has a run of it before a closing quote or bracket.
func base64Length(text string) int {
	const alphabet, wrapped = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/=%", 60
	skip := func(from int) int { return len(text) - len(strings.TrimLeft(text[from:], alphabet)) }
	end := skip(0)
	for strings.HasPrefix(text[end:], "\n") {
		next := skip(end + 1)
		if closed := next < len(text) && strings.ContainsAny(text[next:next+1], `"')>`); next-end <= wrapped && !closed {
			break
		}
		end = next
	}
	return end
}

// Fence returns a run of backticks that nothing in the code can close.
func Fence(code string) string {
	longest, run := 2, 0
	for i := range len(code) {
		if run++; code[i] != '`' {
			run = 0
		}
		longest = max(longest, run)
	}
	return strings.Repeat("`", longest+1)
}
