package adopt

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"graphsync/fact"
)

// maxComparedBytes bounds the work on one name, and keeps it within YAML's limit on the length of a key.
const maxComparedBytes = 250

// Named is an entity of ours, with the number of its claims.
type Named struct {
	Label, Name string
	Claims      int
}

// ID is the id of the entity, whose key comes from its name.
func (e Named) ID() string { return fact.EntityID(e.Label, fact.Key(e.Name)) }

// Alias says that one entity may be another of its type, whose name is the one to keep.
type Alias struct {
	Alias, Kept Named
	Reason      string
}

// Similar suggests aliases, in order of alias. They can all be used together. Names
// are never compared in pairs: each is looked up by a bounded number of forms.
func Similar(entities []Named) []Alias {
	distinct, aliases := sameWords(entities)
	aliases = slices.Concat(aliases, shortened(distinct), abbreviated(distinct))
	// An alias applies to all types. So a name can have only one, and those of two types could form a circle.
	next, usable := map[string]string{}, map[string]Alias{}
	for _, a := range aliases {
		from, to := fact.Key(a.Alias.Name), fact.Key(a.Kept.Name)
		end := to
		for next[end] != "" {
			end = next[end]
		}
		if next[from] == "" && end != from {
			next[from], usable[from] = to, a
		}
	}
	return inOrder(usable)
}

// Namesakes returns the entities of each name that has several types, in order of name. The most claimed comes first.
func Namesakes(entities []Named) [][]Named {
	byKey := map[string][]Named{}
	for _, e := range entities {
		if key := fact.Key(e.Name); e.Label != fact.PageLabel {
			byKey[key] = append(byKey[key], e)
		}
	}
	maps.DeleteFunc(byKey, func(_ string, group []Named) bool { return len(group) < 2 })
	for _, group := range byKey {
		slices.SortFunc(group, func(a, b Named) int { return cmp.Or(b.Claims-a.Claims, strings.Compare(a.Label, b.Label)) })
	}
	return inOrder(byKey)
}

// sameWords returns the plainest of each set of names that have the same stem, and the others as its aliases.
func sameWords(entities []Named) (distinct []*spelling, aliases []Alias) {
	var all []*spelling
	for _, e := range entities {
		if e.Label != fact.PageLabel && len(e.Name) <= maxComparedBytes {
			all = append(all, spell(e))
		}
	}
	slices.SortFunc(all, func(a, b *spelling) int {
		return cmp.Or(strings.Compare(a.Label, b.Label), strings.Compare(a.Name, b.Name))
	})
	var stems []form
	groups := map[form][]*spelling{}
	for _, s := range all {
		stem := s.form(s.stem...)
		if groups[stem] == nil && stem.text != "" {
			stems = append(stems, stem)
		}
		groups[stem] = append(groups[stem], s)
	}
	for _, stem := range stems {
		kept := slices.MinFunc(groups[stem], plainer)
		distinct = append(distinct, kept)
		for _, s := range groups[stem] {
			// Two legal forms usually name two companies of one group.
			if s != kept && (kept.legalForm() == "" || kept.legalForm() == s.legalForm()) {
				kept.variants = append(kept.variants, s)
				aliases = append(aliases, Alias{s.Named, kept.Named, difference(s, kept)})
			}
		}
	}
	return distinct, aliases
}

func difference(a, b *spelling) string {
	switch {
	case fact.Loose(a.Name) == fact.Loose(b.Name):
		return "diacritics"
	case a.inverted != b.inverted:
		return "word order"
	case slices.Equal(a.words, b.words):
		return "punctuation"
	}
	return "legal suffix"
}

// shortened joins a name that has initials, or lacks a middle name, to the one full name that fits it.
func shortened(distinct []*spelling) (aliases []Alias) {
	byStem := map[form]*spelling{}
	for _, s := range distinct {
		byStem[s.form(s.stem...)] = s
	}
	fuller := map[*spelling][]*spelling{}
	for _, s := range distinct {
		for _, f := range s.shortForms() {
			// Among things that are not people, a word less or a single letter usually names another thing.
			if short := byStem[f]; short != nil && short != s && (s.isPerson() || short.hasInitial()) {
				fuller[short] = append(fuller[short], s)
			}
		}
	}
	groups := map[*spelling][]*spelling{}
	for _, s := range distinct {
		// "Ada Lind" is no second candidate for "A. Lind" if it is itself short for "Ada May Lind".
		fullest := slices.DeleteFunc(slices.Clone(fuller[s]), func(other *spelling) bool { return fuller[other] != nil })
		if fullest = slices.Compact(fullest); len(fullest) == 1 {
			groups[fullest[0]] = append(groups[fullest[0]], s)
		}
	}
	for _, full := range distinct {
		group := append([]*spelling{full}, groups[full]...)
		sameEnds := func(a, b *spelling) bool {
			return a.stem[0] == b.stem[0] && a.stem[len(a.stem)-1] == b.stem[len(b.stem)-1]
		}
		kept := slices.MinFunc(slices.DeleteFunc(slices.Clone(group), func(s *spelling) bool { return !sameEnds(s, full) }), plainer)
		for _, s := range group {
			switch {
			case s == kept:
			case sameEnds(s, kept):
				aliases = append(aliases, Alias{s.Named, kept.Named, "middle name"})
			default:
				aliases = append(aliases, Alias{s.Named, kept.Named, "initials"})
			}
		}
	}
	return aliases
}

// abbreviated joins a name in capitals to the one name that it abbreviates. A contraction counts only where no acronym fits.
func abbreviated(distinct []*spelling) (aliases []Alias) {
	capitals := map[form]bool{}
	letters := func(s *spelling) (f form, ok bool) {
		f = s.form(strings.Join(s.stem, ""))
		first, _, _ := strings.Cut(s.Name, " ")
		return f, utf8.RuneCountInString(f.text) >= 2 && first == strings.ToUpper(first) && first != strings.ToLower(first)
	}
	for _, s := range distinct {
		if f, ok := letters(s); ok {
			capitals[f] = true
		}
	}
	index := func(formsOf func(*spelling) []form) map[form][]*spelling {
		fits := map[form][]*spelling{}
		for _, s := range distinct {
			own, _ := letters(s)
			for _, variant := range append(s.variants, s) {
				for _, f := range formsOf(variant) {
					if n := len(fits[f]); capitals[f] && f != own && (n == 0 || fits[f][n-1] != s) {
						fits[f] = append(fits[f], s)
					}
				}
			}
		}
		return fits
	}
	acronyms, contractions := index((*spelling).acronyms), index((*spelling).contractions)
	for _, s := range distinct {
		f, ok := letters(s)
		long := acronyms[f]
		if long == nil {
			long = contractions[f]
		}
		if ok && len(long) == 1 {
			aliases = append(aliases, Alias{s.Named, long[0].Named, "abbreviation"})
		}
	}
	return aliases
}

func inOrder[T any](byKey map[string]T) (values []T) {
	for _, key := range slices.Sorted(maps.Keys(byKey)) {
		values = append(values, byKey[key])
	}
	return values
}
