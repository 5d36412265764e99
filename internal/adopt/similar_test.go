package adopt

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"graphsync/fact"
	"graphsync/internal/expect"
)

// entitiesOf reads names with | between them. A name is of the type before it, as in "Person: Ada|Bo|Team: Core".
func entitiesOf(list string) (entities []Named) {
	label := "Thing"
	for name := range strings.SplitSeq(list, "|") {
		if before, after, typed := strings.Cut(name, ": "); typed {
			label, name = before, after
		}
		entities = append(entities, Named{label, name, 1})
	}
	return entities
}

func TestSimilar(t *testing.T) {
	for list, want := range map[string]string{
		"Norvane Ltd|Norvane|Norvane, Inc.": "Norvane Ltd > Norvane (legal suffix); Norvane, Inc. > Norvane (legal suffix)",
		"Kraków|Krakow":                     "Kraków > Krakow (diacritics)",
		"EIP-1559|EIP 1559":                 "EIP-1559 > EIP 1559 (punctuation)",
		"C|C++|C#":                          "",
		"किला|कील":                          "",
		"Acme|Team: Acme Ltd":               "",
		"Page: d/a-b.md|d/a_b.md":           "",

		"World Health Organization|WHO": "WHO > World Health Organization (abbreviation)",
		"Alpha Beta|Any Body|AB":        "",
		"Tellick GmbH|Tellick AB":       "",
		"Tellick Ltd|Tellick Limited":   "Tellick Ltd > Tellick Limited (legal suffix)",
		"Norvane Ltd|NVL":               "NVL > Norvane Ltd (abbreviation)",
		"Norvane Ltd|Norvane|NVL":       "Norvane Ltd > Norvane (legal suffix); NVL > Norvane (abbreviation)",
		"Norvane Ltd|Navy League|NVL":   "",
		"Norvane Ltd|New Valve Lab|NVL": "NVL > New Valve Lab (abbreviation)",
		"Norvane Ltd|Nvl":               "",

		"Person: Vitalik Buterin|V. Buterin|Vitalik B.":     "V. Buterin > Vitalik Buterin (initials); Vitalik B. > Vitalik Buterin (initials)",
		"Person: Ada Lind|Alf Lind|A. Lind":                 "",
		"Person: Ada Lind|Ada M. Lind|Ada May Lind|A. Lind": "A. Lind > Ada Lind (initials); Ada M. Lind > Ada Lind (middle name); Ada May Lind > Ada Lind (middle name)",
		"Person: Ada Lind|Ada May Lind|Ada Eve Lind":        "",
		"Person: Ada M. Lind|Ada Eve Lind":                  "",
		"Person: Lind, Ada|Ada Lind|Lind, A.":               "Lind, A. > Ada Lind (initials); Lind, Ada > Ada Lind (word order)",
		"Person: Ada Lind|Ada Lind, Jr.|Ada|Ada Sa":         "",
		"Author: Ada Lind|A. Lind":                          "A. Lind > Ada Lind (initials)",
		"Norvane Marine Holdings|Norvane Holdings":          "",
		"A record|Address record":                           "",

		"EIP-1559|EIP-1558|E1":                          "",
		"v1.5|v1-5|v15|1,000|1.000|-5|5|.5":             "",
		"World War II|WWI":                              "",
		"Person: Agent 7 Lind|Agent Lind|Agent 77 Lind": "",
		"Person: Carl XVI Gustaf|Carl Gustaf":           "",
		"Person: Henry VIII|Henry V":                    "",
	} {
		entities := entitiesOf(list)
		for range 2 {
			var got []string
			for _, a := range Similar(entities) {
				got = append(got, fmt.Sprintf("%s > %s (%s)", a.Alias.Name, a.Kept.Name, a.Reason))
			}
			expect.Same(t, list, strings.Join(got, "; "), want)
			slices.Reverse(entities)
		}
	}
}

func TestAliasesOfSeveralTypesFormNoCircle(t *testing.T) {
	entities := []Named{{"City", "Saint-Malo", 9}, {"City", "Saint.Malo", 1}, {"Port", "Saint-Malo", 1}, {"Port", "Saint.Malo", 9}}
	expect.Same(t, "aliases", Similar(entities), []Alias{{entities[1], entities[0], "punctuation"}})
}

func TestTheSettingsAcceptAllAliasesTogether(t *testing.T) {
	parts := []string{"A", "A.", "AB", "ABL", "Ada", "Áda", "B.", "Bo", "Bo,", "-Bo", "Ltd", "1", "2"}
	for seed := range uint64(200) {
		random, entities := rand.New(rand.NewPCG(seed, 0)), map[string]Named{}
		for range 60 {
			e := Named{Label: []string{"Person", "Company"}[random.IntN(2)], Claims: random.IntN(3)}
			for range 1 + random.IntN(3) {
				e.Name = strings.TrimSpace(e.Name + " " + parts[random.IntN(len(parts))])
			}
			entities[e.ID()] = e
		}
		schema := fact.Schema{NameProperty: "name", FallbackLabel: "Topic", Aliases: map[string]string{}}
		aliases := Similar(inOrder(entities))
		digits := func(e Named) []string {
			return strings.FieldsFunc(e.Name, func(r rune) bool { return r != '1' && r != '2' })
		}
		for _, a := range aliases {
			schema.Aliases[a.Alias.Name] = a.Kept.Name
			expect.Same(t, fmt.Sprint("the numbers of ", a), digits(a.Alias), digits(a.Kept))
		}
		if _, err := schema.Compile(fact.Reserved{}); err != nil || len(aliases) == 0 || len(schema.Aliases) != len(aliases) {
			t.Fatalf("seed %d: %v, from %v", seed, err, aliases)
		}
	}
}

func TestNamesakes(t *testing.T) {
	entities := []Named{{"Company", "Norvane", 1}, {"Team", "NORVANE", 4}, {"Company", "Tellick", 1}, {"Page", "d/a.md", 1}, {"File", "d/a.md", 1}}
	expect.Same(t, "namesakes", Namesakes(entities), [][]Named{{entities[1], entities[0]}})
}

// All people share a surname and an initial, which would be the worst case for comparing pairs.
func BenchmarkSimilar(b *testing.B) {
	for _, n := range []int{10_000, 100_000} {
		var entities []Named
		for i := range n / 4 {
			word := strings.Map(func(digit rune) rune { return 'k' + digit - '0' }, fmt.Sprint(i))
			entities = append(entities, entitiesOf(fmt.Sprintf("Person: A%s Lind|A%[1]s May Lind|Company: N%[1]s Marine Ltd|%s", word, strings.ToUpper(word)))...)
		}
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			for b.Loop() {
				Similar(entities)
			}
		})
	}
}
