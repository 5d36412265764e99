package split

import (
	"sort"
	"strings"

	"graphsync/internal/frontmatter"
)

// fence is the lines of a fenced code block, or of front matter.
type fence struct{ start, end int }

func findFences(text string) []fence {
	var fences []fence
	at := frontmatter.End(text)
	if at > 0 {
		fences = append(fences, fence{0, at})
	}
	open, afterText := "", false
	for line := range strings.Lines(text[at:]) {
		trimmed := strings.TrimSpace(line)
		mark := fenceMark(trimmed)
		switch {
		case open != "":
			if mark == trimmed && strings.HasPrefix(mark, open) {
				fences[len(fences)-1].end, open = at+len(line), ""
				trimmed = ""
			}
		case mark == "":
		case mark[0] == '`' && strings.Contains(trimmed[len(mark):], "`"): // inline code
		case mark[0] == '~' && len(mark) > 3 && mark == trimmed && afterText: // a reStructuredText underline
		default:
			fences, open = append(fences, fence{at, len(text)}), mark
		}
		at, afterText = at+len(line), trimmed != ""
	}
	return fences
}

func fenceMark(line string) string {
	if !strings.HasPrefix(line, "```") && !strings.HasPrefix(line, "~~~") {
		return ""
	}
	return line[:len(line)-len(strings.TrimLeft(line, line[:1]))]
}

// fenceFrom returns the position of the first fence that ends after an offset.
func (c *cutter) fenceFrom(offset int) int {
	return sort.Search(len(c.fences), func(i int) bool { return c.fences[i].end > offset })
}

func (c *cutter) fenced(offset int) bool {
	i := c.fenceFrom(offset)
	return i < len(c.fences) && c.fences[i].start <= offset
}

// isATX reports whether text begins with a heading such as "## Title".
func isATX(text string) bool {
	rest := strings.TrimLeft(text, "#")
	marks := len(text) - len(rest)
	return marks >= 1 && marks <= 6 && rest != "" && (rest[0] == ' ' || rest[0] == '\t')
}

// isHeading reports whether text is a heading and nothing else.
func isHeading(text string) bool {
	_, underline, ok := strings.Cut(text, "\n")
	if !ok {
		return isATX(text)
	}
	return len(underline) >= 3 && strings.ContainsAny(underline[:1], "=-~") && strings.Trim(underline, underline[:1]) == ""
}
