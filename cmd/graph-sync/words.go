package main

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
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

func printableLines(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = printable(line)
	}
	return strings.Join(lines, "\n")
}

// shellQuote makes a word safe to paste into a shell.
func shellQuote(word string) string {
	plain := func(r rune) bool {
		return unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("-_./:=@,+%", r)
	}
	if word != "" && strings.TrimFunc(word, plain) == "" {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

// number groups the digits of five or more.
func number(n int) string {
	digits := strconv.Itoa(n)
	for at := len(digits) - 3; at > 0 && n >= 10000; at -= 3 {
		digits = digits[:at] + "," + digits[at:]
	}
	return digits
}

// plural counts a noun.
func plural(n int, noun string) string {
	switch {
	case n == 1:
	case strings.HasSuffix(noun, "ty"):
		noun = strings.TrimSuffix(noun, "y") + "ies"
	default:
		noun += "s"
	}
	return number(n) + " " + noun
}

// count is a number with its word, for a list that leaves out the zeros.
type count struct {
	n    int
	word string
}

func counts(all ...count) string {
	var parts []string
	for _, c := range all {
		if c.n > 0 {
			parts = append(parts, number(c.n)+" "+c.word)
		}
	}
	return strings.Join(parts, ", ")
}

// tallies lists a map's counts, the largest first.
func tallies(byWord map[string]int) string {
	var all []count
	for _, word := range slices.Sorted(maps.Keys(byWord)) {
		all = append(all, count{byWord[word], word})
	}
	slices.SortStableFunc(all, func(a, b count) int { return b.n - a.n })
	return counts(all...)
}

// age says how long ago, in the one unit that matters.
func age(since time.Time) string {
	switch d := time.Since(since); {
	case d < time.Minute:
		return plural(int(max(d, 0).Seconds()), "second")
	case d < 2*time.Hour:
		return plural(int(d.Minutes()), "minute")
	case d < 48*time.Hour:
		return plural(int(d.Hours()), "hour")
	default:
		return plural(int(d.Hours()/24), "day")
	}
}

func moment(t time.Time) string { return t.Local().Format("2006-01-02 15:04") } // for the person at this machine

func size(bytes int64) string {
	if bytes < 1e6 {
		return fmt.Sprintf("%.0f kB", float64(bytes)/1e3)
	}
	return fmt.Sprintf("%.1f MB", float64(bytes)/1e6)
}

// place cites a document and, if it has them, its page.
func place(document string, page int) string {
	if page == 0 {
		return document
	}
	return fmt.Sprintf("%s, page %d", document, page)
}

// shown is how many lines of a long list a person gets; --json has them all.
const shown = 20

// list prints the first items, and how many more there are.
func list[T any](t *terminal, items []T, total, limit int, line func(T)) {
	for _, item := range items[:min(len(items), limit)] {
		line(item)
	}
	if more := total - min(len(items), limit); more > 0 {
		t.say("  … and %s more", number(more))
	}
}
