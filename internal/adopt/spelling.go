package adopt

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"graphsync/fact"
)

// spelling is an entity's name, taken apart for comparison.
type spelling struct {
	Named
	// words are without case and diacritics, and stem is without the legal form too.
	words, stem []string
	numbers     string
	// inverted marks a person's name that was written surname first. Its words are in the usual order.
	inverted bool
	// variants are the less plain names with the same stem.
	variants []*spelling
}

// form is equal for names that read the same. It holds the numbers as they are
// written, so no comparison of forms can join names that differ in one.
type form struct{ label, numbers, text string }

var (
	arabic  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(\B-)?[.,]?\pN+([.,:/-]\pN+)*`) })
	roman   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\b[IVX]{2,}\b| [IVX]$`) })
	initial = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(^| )\p{Lu}\.`) })
)

func spell(e Named) *spelling {
	s := &spelling{Named: e, words: words(e.Name)}
	s.numbers = strings.Join(append(arabic().FindAllString(fact.Loose(e.Name), -1), roman().FindAllString(e.Name, -1)...), " ")
	if !s.isPerson() {
		s.stem = withoutLegalForm(s.words)
		return s
	}
	surname, given, _ := strings.Cut(e.Name, ",")
	if first := words(given); len(first) > 0 && !strings.Contains(given, ",") && !slices.Contains([]string{"jr", "sr"}, first[0]) {
		s.words, s.inverted = slices.Concat(first, words(surname)), true
	}
	s.stem = s.words
	return s
}

func (s *spelling) isPerson() bool { return s.Label == "Person" }

// legalForm is empty if the name has none.
func (s *spelling) legalForm() string {
	return strings.NewReplacer("limited", "ltd", "incorporated", "inc", "corporation", "corp", "company", "co").Replace(strings.Join(s.words[len(s.stem):], ""))
}

func (s *spelling) hasInitial() bool { return initial().MatchString(s.Name) }

func (s *spelling) form(words ...string) form {
	return form{s.Label, s.numbers, strings.Join(words, " ")}
}

// plainer puts first the name that has the least in it: no legal form or middle name, then no marks and no diacritics.
func plainer(a, b *spelling) int {
	marks := func(s *spelling) (n int) {
		for _, r := range s.Name {
			if r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != ' ' {
				n++
			}
		}
		return n
	}
	return cmp.Or(len(a.words)-len(b.words), marks(a)-marks(b), b.Claims-a.Claims, strings.Compare(a.Name, b.Name))
}

// shortForms returns the ways to write a name of several words with initials, or without its middle.
func (s *spelling) shortForms() (forms []form) {
	n := len(s.stem)
	if n < 2 {
		return nil
	}
	first, middle, last := s.stem[:1], s.stem[1:n-1], s.stem[n-1:]
	forms = append(forms, s.form(slices.Concat(first, initials(last))...))
	for _, start := range [][]string{first, initials(first)} {
		for _, between := range [][]string{middle, initials(middle), nil} {
			forms = append(forms, s.form(slices.Concat(start, between, last)...))
		}
	}
	return forms
}

// acronyms returns the first letters of a name's words: with and without its minor words and its legal form.
func (s *spelling) acronyms() (forms []form) {
	major := slices.DeleteFunc(slices.Clone(s.stem), func(word string) bool {
		return slices.Contains([]string{"of", "the", "and", "for", "de", "i"}, word)
	})
	for _, some := range [][]string{major, s.stem, s.words} {
		forms = append(forms, s.form(strings.Join(initials(some), "")))
	}
	return forms
}

// contractions returns the first letters with one consonant from within a word, as NVL is made of Norvane Ltd.
func (s *spelling) contractions() (forms []form) {
	if s.isPerson() || len(s.words) < 2 {
		return nil
	}
	letters := initials(s.words)
	for i, word := range s.stem {
		for _, r := range word[len(letters[i]):] {
			if !strings.ContainsRune("aeiou", r) {
				forms = append(forms, s.form(strings.Join(letters[:i+1], "")+string(r)+strings.Join(letters[i+1:], "")))
			}
		}
	}
	return forms
}

// words keeps the signs that tell C, C++ and C# apart.
func words(name string) []string {
	return strings.FieldsFunc(fact.Loose(name), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsMark(r) && r != '+' && r != '#'
	})
}

func withoutLegalForm(words []string) []string {
	const forms = "ltd,limited,inc,incorporated,llc,llp,corp,corporation,co,company,plc,gmbh,ag,sa,s a,bv,b v,nv,n v,oy,ab,pty,srl,sp z o o"
	for form := range strings.SplitSeq(forms, ",") {
		if n := len(words) - 1 - strings.Count(form, " "); n > 0 && strings.Join(words[n:], " ") == form {
			return withoutLegalForm(words[:n])
		}
	}
	return words
}

func initials(words []string) (letters []string) {
	for _, word := range words {
		letters = append(letters, string([]rune(word)[0]))
	}
	return letters
}
