package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"graphsync/sync"
)

// searchesPerKind is the number that are timed, after as many that warm the server.
const searchesPerKind = 200

// searchKinds make a search from a paragraph of the corpus. Its filler has only 325 words, so each is in a third of all passages.
func searchKinds() map[string]func(paragraph string) sync.SearchOptions {
	question := func(paragraph string) string {
		first, words := stated(paragraph).links[0], strings.Fields(paragraph)
		return fmt.Sprintf("Which %s does %s name, and what is its code for %s?", first.to.kind, first.from.name, strings.Join(words[len(words)-4:len(words)-1], " "))
	}
	return map[string]func(string) sync.SearchOptions{
		"a name": func(p string) sync.SearchOptions { return sync.SearchOptions{Query: stated(p).entities[0].name} },
		"a hub's name": func(p string) sync.SearchOptions {
			return sync.SearchOptions{Query: stated(p).entities[0].kind[:2] + "1"}
		},
		"a question": func(p string) sync.SearchOptions { return sync.SearchOptions{Query: question(p)} },
		"a question in 1% of the documents": func(p string) sync.SearchOptions {
			return sync.SearchOptions{Query: question(p), Paths: []string{"07/**"}}
		},
	}
}

// timeSearches asks in one Session, and notes the median and the 95th percentile of each kind of search.
func timeSearches(ctx context.Context, t *trial, figures map[string]float64) error {
	environment := map[string]string{"NEO4J_URI": t.uri}
	engine, err := sync.Open(sync.Options{ConfigFile: t.path("graph-sync.yaml"), Getenv: func(name string) string { return environment[name] }})
	if err != nil {
		return err
	}
	session, err := engine.Session()
	if err != nil {
		return err
	}
	defer session.Close()
	for kind, options := range searchKinds() {
		random := rand.New(rand.NewPCG(3, 3))
		milliseconds := make([]float64, 2*searchesPerKind)
		for i := range milliseconds {
			asked, start := options(paragraph(random, t.documents)), time.Now()
			if _, err := session.Search(ctx, asked); err != nil {
				return fmt.Errorf("search for %q: %w", asked.Query, err)
			}
			milliseconds[i] = time.Since(start).Seconds() * 1000
		}
		timed := slices.Sorted(slices.Values(milliseconds[searchesPerKind:]))
		figures["search for "+kind+", median (ms)"] = timed[len(timed)/2]
		figures["search for "+kind+", 95% (ms)"] = timed[len(timed)*95/100]
	}
	return nil
}
