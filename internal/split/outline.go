package split

import (
	"slices"
	"strings"

	"graphsync/fact"
)

// outline holds the headings, the pipe tables and the code blocks of a page, in order.
type outline struct {
	headings []heading
	tables   []table
	fences   []fence
}

// heading has the offsets of its first character and of the line after it. Level 1 is the highest.
type heading struct {
	start, end, level int
	text              string
}

// table starts at its header.
type table struct {
	start, end int
	header     string
}

func (o outline) title() string {
	if at := slices.IndexFunc(o.headings, func(h heading) bool { return h.level == 1 }); at >= 0 {
		return o.headings[at].text
	}
	return ""
}

// leading returns the headings that stand from one offset of text to another, with no other text before them.
func (o outline) leading(text string, from, to int) []heading {
	for i, h := range o.headings {
		if h.start >= to || strings.TrimSpace(text[min(from, h.start):h.start]) != "" {
			return o.headings[:i]
		}
		from = h.end
	}
	return o.headings
}

// outlineOf reads the markup that a format's text can have. In a PDF or a CSV file, a line that looks
// like a heading is none. In plain text only an underlined one is, since # also starts comments.
func outlineOf(text string, format fact.Format) (o outline) {
	if format == fact.PDF || format == fact.CSV {
		return o
	}
	// Plain text has no fixed levels, so each new kind of underline is one level lower, as in reStructuredText.
	underlines := "=-"
	if format == fact.Plain {
		underlines = ""
	}
	o.fences = findFences(text)
	fences := cutter{fences: o.fences}
	var previous string
	// paragraph counts the lines of text since the last blank line or heading.
	end, previousStart, paragraph, inTable := 0, 0, 0, false
	for raw := range strings.Lines(text) {
		line, indent := strings.TrimSpace(raw), len(raw)-len(strings.TrimLeft(raw, " \t"))
		start := end + indent
		end += len(raw)
		h := heading{start: start, end: end}
		switch {
		case line == "" || fences.fenced(start):
			paragraph, inTable = -1, false
		case format != fact.Plain && isATX(line) && indent < 4 && raw[0] != '\t':
			h.level = len(line) - len(strings.TrimLeft(line, "#"))
			h.text = withoutClosingMarks(line[h.level:])
		case paragraph == 1 && indent == 0 && isUnderline(line, previous, format):
			if !strings.Contains(underlines, line[:1]) {
				underlines += line[:1]
			}
			h.start, h.level, h.text = previousStart, 1+strings.Index(underlines, line[:1]), previous
		case inTable:
			o.tables[len(o.tables)-1].end = end
		case paragraph > 0 && strings.Contains(previous, "|") && isDelimiterRow(line):
			o.tables, inTable = append(o.tables, table{previousStart, end, clip(previous, maxColumns)}), true
		}
		if h.text = headingText(h.text); h.text != "" {
			o.headings, paragraph, inTable = append(o.headings, h), -1, false
		}
		// A rule above a heading is not part of its text.
		if previous, previousStart = line, start; paragraph != 0 || !isRule(line) {
			paragraph++
		}
	}
	return o
}

func isRule(line string) bool {
	return len(line) >= 3 && strings.ContainsAny(line[:1], "=-~^*\"+") && strings.Trim(line, line[:1]) == ""
}

func isUnderline(line, text string, format fact.Format) bool {
	listItem := strings.HasPrefix(text, "- ") || strings.HasPrefix(text, "* ")
	return isRule(line) && !listItem && (format == fact.Plain || line[0] == '=' || line[0] == '-')
}

// isDelimiterRow finds the line below a table's header, such as "| --- | :-: |".
func isDelimiterRow(line string) bool {
	return strings.Contains(line, "-") && strings.Contains(line, "|") && strings.Trim(line, "|-: \t") == ""
}

// withoutClosingMarks removes the marks at the end of "## Title ##", and leaves that of "C#".
func withoutClosingMarks(text string) string {
	if open := strings.TrimRight(text, "#"); strings.HasSuffix(open, " ") {
		return open
	}
	return text
}

// headingText removes a heading's anchor, as in "Title {#id}", and the addresses of its links.
func headingText(text string) string {
	if at := strings.LastIndex(text, "{#"); at >= 0 && strings.HasSuffix(text, "}") {
		text = text[:at]
	}
	var plain strings.Builder
	for {
		before, after, _ := strings.Cut(text, "](")
		label := strings.LastIndexByte(before, '[')
		_, rest, closed := strings.Cut(after, ")")
		if label < 0 || !closed {
			return clip(plain.String()+text, maxHeading)
		}
		plain.WriteString(strings.TrimSuffix(before[:label], "!") + before[label+1:])
		text = rest
	}
}
