package adopt

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"graphsync/fact"
)

// Named is an entity of ours, with the number of its claims.
type Named struct {
	Label, Name string
	Claims      int
}

// Alias says that one name may stand for another.
type Alias struct {
	Label, Alias, Name, Reason string
}

// Similar suggests aliases among entities of one type, in order of alias.
func Similar(entities []Named) []Alias {
	entities = slices.SortedFunc(slices.Values(entities), func(a, b Named) int {
		return cmp.Or(b.Claims-a.Claims, len(b.Name)-len(a.Name), strings.Compare(a.Name, b.Name))
	})
	type typed struct{ label, text string }
	var aliases []Alias
	var distinct []Named
	leaders, byInitials := map[typed]Named{}, map[typed][]Named{}
	for _, e := range entities {
		all := words(e.Name)
		stem := withoutLegalForm(all)
		key := typed{e.Label, strings.Join(stem, " ")}
		leader, met := leaders[key]
		switch {
		case len(stem) == 0:
		case !met:
			leaders[key], distinct = e, append(distinct, e)
			for _, short := range slices.Compact([]string{initials(stem, false), initials(stem, true), initials(all, true)}) {
				byInitials[typed{e.Label, short}] = append(byInitials[typed{e.Label, short}], e)
			}
		case fact.Loose(e.Name) == fact.Loose(leader.Name):
			aliases = append(aliases, Alias{e.Label, e.Name, leader.Name, "diacritics"})
		case slices.Equal(all, words(leader.Name)):
			aliases = append(aliases, Alias{e.Label, e.Name, leader.Name, "punctuation"})
		default:
			aliases = append(aliases, Alias{e.Label, e.Name, leader.Name, "legal suffix"})
		}
	}
	for _, e := range distinct {
		short := strings.Join(withoutLegalForm(words(e.Name)), "")
		capitals, _, _ := strings.Cut(e.Name, " ")
		long := slices.DeleteFunc(slices.Compact(slices.Clone(byInitials[typed{e.Label, short}])), func(other Named) bool { return other == e })
		if len(short) >= 2 && capitals == strings.ToUpper(capitals) && len(long) == 1 {
			aliases = append(aliases, Alias{e.Label, e.Name, long[0].Name, "abbreviation"})
		}
	}
	// An alias applies to all types, and a name can have only one.
	slices.SortStableFunc(aliases, func(a, b Alias) int { return strings.Compare(fact.Key(a.Alias), fact.Key(b.Alias)) })
	return slices.CompactFunc(aliases, func(a, b Alias) bool { return fact.Key(a.Alias) == fact.Key(b.Alias) })
}

// words keeps the signs that tell C, C++ and C# apart.
func words(name string) []string {
	return strings.FieldsFunc(fact.Loose(name), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '+' && r != '#'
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

func initials(words []string, minor bool) string {
	var letters []rune
	for _, word := range words {
		if minor || !slices.Contains([]string{"of", "the", "and", "for", "de", "i"}, word) {
			letters = append(letters, []rune(word)[0])
		}
	}
	return string(letters)
}
