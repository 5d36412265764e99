package fact

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// NamesVersion changes whenever Key may give a name another key.
const NamesVersion = "2"

// Key returns the form in which names are compared: NFKC, with case folded, white space collapsed, one kind of
// hyphen and of each quote, no invisible characters, and no quotes or emphasis around it. Other punctuation
// stays, so that C++ and C# differ.
func Key(name string) string {
	if !isASCII(name) {
		// NFKC would split the acute accent, which people type for an apostrophe.
		name = folded(strings.ReplaceAll(name, "´", "'"))
		name = strings.Map(func(r rune) rune {
			if unicode.Is(unicode.Variation_Selector, r) {
				return -1
			}
			return plainMark(r)
		}, name)
		name = visible(name)
	}
	return unwrapped(folded(name))
}

// Rekeyed returns the key that an entity has today. The first release only folded names, so such a key may still have marks.
func Rekeyed(label, key string) string {
	if label == PageLabel || key != folded(key) {
		return key
	}
	return Key(key)
}

// plainName is the name to show. It keeps the author's dashes and apostrophes.
func plainName(written string) string {
	if !isASCII(written) {
		written = strings.NewReplacer("\u2010", "-", "\u2011", "-").Replace(visible(written))
	}
	return unwrapped(strings.TrimSpace(written))
}

// plainMark gives the ASCII form of a hyphen, an apostrophe or a quote.
func plainMark(r rune) rune {
	switch r {
	case '‐', '‑', '‒', '–', '—', '―', '−', '⁃':
		return '-'
	case '‘', '’', '‚', '‛', '‹', '›', 'ʼ', 'ʻ', '′':
		return '\''
	case '“', '”', '„', '‟', '«', '»', '「', '」', '『', '』':
		return '"'
	}
	return r
}

// visible drops the characters that show nothing and change nothing around them.
func visible(name string) string {
	const blackFlag = '\U0001F3F4' // The tags after it say whose flag it is.
	var out strings.Builder
	previous := ' '
	for i, r := range name {
		keep := true
		switch {
		case r == '\u200c' || r == '\u200d':
			next, _ := utf8.DecodeRuneInString(name[i+len("\u200c"):])
			keep = joinerMatters(previous, next)
		case r >= '\U000E0020' && r <= '\U000E007F':
			keep = previous == blackFlag
		case unicode.In(r, unicode.Cf, unicode.Other_Default_Ignorable_Code_Point):
			keep = unicode.Is(unicode.Prepended_Concatenation_Mark, r)
		case !unicode.Is(unicode.Variation_Selector, r):
			previous = r
		}
		if keep {
			out.WriteRune(r)
		}
	}
	return out.String()
}

// joinerMatters reports whether a joiner or a non-joiner between two characters makes another
// word, as in Persian and the scripts of India, or another emoji.
func joinerMatters(previous, next rune) bool {
	// The blocks from Arabic to Sinhala have the scripts whose letters join or form conjuncts.
	if previous >= '\u0600' && previous <= '\u0dff' || unicode.In(previous, unicode.Arabic, unicode.Myanmar, unicode.Khmer, unicode.Mongolian) {
		return unicode.IsMark(previous) || unicode.IsLetter(next)
	}
	return previous > unicode.MaxLatin1 && unicode.IsSymbol(previous) && next > unicode.MaxLatin1 && next != utf8.RuneError && unicode.IsSymbol(next)
}

// unwrapped removes the quotes and the emphasis around a name, and bold or code marks around some of its words.
func unwrapped(name string) string {
	for {
		inner := strings.TrimSpace(withoutPairs(withoutPairs(withoutEmphasis(withoutQuotes(name)), "**"), "`"))
		if inner == name || !strings.ContainsFunc(inner, inWord) {
			return name
		}
		name = inner
	}
}

func inWord(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// withoutQuotes leaves a name such as "A" and "B", whose first quote closes before its end.
func withoutQuotes(name string) string {
	first, start := utf8.DecodeRuneInString(name)
	last, size := utf8.DecodeLastRuneInString(name[start:])
	quote := plainMark(first)
	if quote != '"' && quote != '\'' || plainMark(last) != quote {
		return name
	}
	inner := []rune(name[start : len(name)-size])
	for i, r := range inner {
		if plainMark(r) == quote && (quote == '"' || i == 0 || i == len(inner)-1 || !inWord(inner[i-1]) || !inWord(inner[i+1])) {
			return name
		}
	}
	return string(inner)
}

func withoutEmphasis(name string) string {
	if name == "" || name[0] != '*' && name[0] != '_' {
		return name
	}
	opened := strings.TrimLeft(name, name[:1])
	mark := name[:len(name)-len(opened)]
	inner, closed := strings.CutSuffix(opened, mark)
	switch {
	case !closed || inner == "" || strings.Contains(inner, name[:1]):
		return name
	case mark[0] == '*' && (inner[0] == '.' || inner[0] == '/'): // a glob, such as *.log*
		return name
	case mark[0] == '_' && len(mark) > 1 && !strings.Contains(inner, " "): // an identifier, such as __init__
		return name
	}
	return inner
}

// withoutPairs removes a mark if all its uses are in pairs around whole words.
func withoutPairs(name, mark string) string {
	if n := strings.Count(name, mark); n == 0 || n%2 == 1 {
		return name
	}
	parts := strings.Split(name, mark)
	for i := 1; i < len(parts); i += 2 {
		before, inner := parts[i-1], parts[i]
		next, _ := utf8.DecodeRuneInString(parts[i+1])
		startsWord := i == 1 && before == "" || strings.HasSuffix(before, " ")
		if !startsWord || inWord(next) || inner == "" || inner != strings.TrimSpace(inner) || mark == "**" && strings.ContainsAny(inner[:1], "./*") {
			return name
		}
	}
	return strings.Join(parts, "")
}
