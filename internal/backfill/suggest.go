package backfill

import (
	"maps"
	"slices"

	"graphsync/fact"
	"graphsync/internal/adopt"
	"graphsync/internal/graph"
	"graphsync/internal/result"
)

// maxShared bounds the shared neighbours that one suggestion names.
const maxShared = 3

// suggest adds the collection's entities that may be the same, with the evidence.
func suggest(report *result.Deduplicated, pages graph.Pager, vocabulary *fact.Vocabulary) error {
	var entities []adopt.Named
	ofType := map[string]int{}
	err := graph.Walk(pages, (*graph.Tx).NamePage, func(page []adopt.Named) error {
		for _, e := range page {
			ofType[e.Label]++
			// An alias that no refresh has applied yet could clash with a suggested one.
			if key, _ := vocabulary.Name(e.Name); key == fact.Key(e.Name) {
				entities = append(entities, e)
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	aliases, namesakes := adopt.Similar(entities), adopt.Namesakes(entities)
	involved := slices.Concat(namesakes...)
	for _, a := range aliases {
		involved = append(involved, a.Alias, a.Kept)
	}
	known, err := readEvidence(pages, involved)
	if err != nil {
		return err
	}

	types := map[string][]string{}
	for _, group := range namesakes {
		namesake, key := result.Namesake{Name: group[0].Name, Shared: known.shared(group...)}, fact.Key(group[0].Name)
		for _, e := range group {
			namesake.Types = append(namesake.Types, result.NamesakeType{Type: e.Label, Entities: ofType[e.Label], Stated: known.stated(e)})
			types[key] = append(types[key], e.Label)
		}
		report.Namesakes = append(report.Namesakes, namesake)
	}
	for _, a := range aliases {
		report.Aliases = append(report.Aliases, result.Alias{
			Type: a.Alias.Label, Alias: a.Alias.Name, Name: a.Kept.Name, Reason: a.Reason,
			AliasStated: known.stated(a.Alias), NameStated: known.stated(a.Kept), Shared: known.shared(a.Alias, a.Kept),
			AlsoRenames: slices.DeleteFunc(slices.Clone(types[fact.Key(a.Alias.Name)]), func(label string) bool { return label == a.Alias.Label }),
		})
	}
	return nil
}

// evidence is keyed by entity id.
type evidence map[string]graph.Surroundings

func readEvidence(pages graph.Pager, entities []adopt.Named) (evidence, error) {
	ids := make([]string, len(entities))
	for i, e := range entities {
		ids[i] = e.ID()
	}
	slices.Sort(ids)
	known := evidence{}
	for some := range slices.Chunk(slices.Compact(ids), 1000) {
		err := pages(func(tx *graph.Tx) error {
			found, err := tx.Surroundings(some)
			maps.Copy(known, found)
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return known, nil
}

func (known evidence) stated(e adopt.Named) result.Stated {
	return result.Stated{Passages: e.Claims, Document: known[e.ID()].Document}
}

// shared names the first few neighbours that all the entities have.
func (known evidence) shared(entities ...adopt.Named) (names []string) {
	common := maps.Clone(known[entities[0].ID()].Neighbours)
	for _, e := range entities[1:] {
		others := known[e.ID()].Neighbours
		maps.DeleteFunc(common, func(id, _ string) bool { return others[id] == "" })
	}
	names = slices.Sorted(maps.Values(common))
	return names[:min(len(names), maxShared)]
}
