package render

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"graphsync/fact"
	"graphsync/internal/result"
)

// printable escapes what could move a terminal's cursor or reorder its text.
func printable(line string) string {
	var out strings.Builder
	for _, r := range line {
		if unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) {
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

func PrintableLines(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = printable(line)
	}
	return strings.Join(lines, "\n")
}

// ShellQuote makes a word safe to paste into a shell.
func ShellQuote(word string) string {
	plain := func(r rune) bool {
		return unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("-_./:=@,+%", r)
	}
	if word != "" && strings.TrimFunc(word, plain) == "" {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

// Number groups the digits of five or more.
func Number(n int) string {
	digits := strconv.Itoa(n)
	for at := len(digits) - 3; at > 0 && n >= 10000; at -= 3 {
		digits = digits[:at] + "," + digits[at:]
	}
	return digits
}

// Plural counts a noun.
func Plural(n int, noun string) string {
	switch {
	case n == 1:
	case strings.HasSuffix(noun, "ty"):
		noun = strings.TrimSuffix(noun, "y") + "ies"
	default:
		noun += "s"
	}
	return Number(n) + " " + noun
}

// count is a number with its word, for a list that leaves out the zeros.
type count struct {
	n    int
	word string
}

// nouns is a count of a noun in the right number, with some words after it.
func nouns(n int, noun, after string) count {
	return count{n, strings.TrimPrefix(Plural(n, noun), Number(n)+" ") + after}
}

func counts(all ...count) string {
	var parts []string
	for _, c := range all {
		if c.n > 0 {
			parts = append(parts, Number(c.n)+" "+c.word)
		}
	}
	return strings.Join(parts, ", ")
}

// Tallies lists a map's counts, the largest first.
func Tallies(byWord map[string]int) string {
	var all []count
	for _, word := range slices.Sorted(maps.Keys(byWord)) {
		all = append(all, count{byWord[word], word})
	}
	slices.SortStableFunc(all, func(a, b count) int { return b.n - a.n })
	return counts(all...)
}

// Age says how long ago, in the one unit that matters.
func Age(since time.Time) string {
	switch d := time.Since(since); {
	case d < time.Minute:
		return Plural(int(max(d, 0).Seconds()), "second")
	case d < 2*time.Hour:
		return Plural(int(d.Minutes()), "minute")
	case d < 48*time.Hour:
		return Plural(int(d.Hours()), "hour")
	default:
		return Plural(int(d.Hours()/24), "day")
	}
}

// Duration writes a time as the settings do, as in 10m.
func Duration(d time.Duration) string {
	return strings.NewReplacer("h0m0s", "h", "m0s", "m").Replace(d.String())
}

func Moment(t time.Time) string { return t.Local().Format("2006-01-02 15:04") } // for the person at this machine

func Day(t time.Time) string { return t.Local().Format(time.DateOnly) }

func Size(bytes int64) string {
	if bytes < 1e6 {
		return fmt.Sprintf("%.0f kB", float64(bytes)/1e3)
	}
	return fmt.Sprintf("%.1f MB", float64(bytes)/1e6)
}

// Place cites a document and, if it has them, its page.
func Place(document string, page int) string {
	if page == 0 {
		return document
	}
	return fmt.Sprintf("%s, page %d", document, page)
}

// Location says where a person finds a passage, as in "Pumps › Service, lines 3-9: file:///docs/pumps.md".
func Location(l result.Location) string { return Position(l) + ": " + l.URI }

// Position is Location without the address.
func Position(l result.Location) string {
	where := strings.Join(slices.Compact(append([]string{l.Title}, l.Headings...)), " › ")
	return strings.TrimSuffix(where+", "+Lines(l.Lines), ", ")
}

// Within says where in its document a passage is, as in: Setup › Linux, page 2. It is empty if nothing is known.
func Within(headings []string, page int, span fact.Lines) string {
	var parts []string
	if len(headings) > 0 {
		parts = append(parts, strings.Join(headings, " › "))
	}
	if page > 0 {
		parts = append(parts, fmt.Sprint("page ", page))
	}
	if at := Lines(span); at != "" {
		parts = append(parts, at)
	}
	return strings.Join(parts, ", ")
}

// Via says how the graph led to a passage of a document, as in: a link in docs/a.md.
func Via(v result.Via, document string) string {
	switch from := fact.DocumentOf(v.From); {
	case v.Kind == result.ViaEntity:
		return fmt.Sprintf("%s, which %s states too", fact.Describe(v.Type, v.Name), from)
	case v.Kind == result.ViaTitle:
		return fmt.Sprintf("the name %q in %s", v.Name, from)
	case v.Name == document:
		return "a link in " + from
	default:
		return "its link to " + from
	}
}
