package main

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"graphsync/fact"
)

// phase is a change to the corpus, then one timed command.
type phase struct {
	name   string
	change func(ctx context.Context, t *trial) error // nil for none
	// subcommand is graph-sync's; empty means refresh.
	subcommand string
	oursOnly   bool
}

func defaultPhases(mode string) []string {
	switch mode {
	case "growth":
		return []string{"load", "no-change", "edit-one", "edit-popular", "remove-winner", "export", "verify", "status", "gc"}
	case "model", "search":
		return []string{"load"}
	}
	return []string{"load", "no-change", "edit-one", "edit-1pct", "remove-10pct"}
}

func findPhases(names []string) ([]phase, error) {
	known := map[string]phase{
		"load":          {change: func(_ context.Context, t *trial) error { return t.corpus.generate(t.documents, t.contender.rules) }},
		"no-change":     {},
		"edit-one":      {change: func(_ context.Context, t *trial) error { return t.corpus.edit(t.random, 1) }},
		"edit-1pct":     {change: func(_ context.Context, t *trial) error { return t.corpus.edit(t.random, max(1, t.documents/100)) }},
		"remove-10pct":  {change: func(_ context.Context, t *trial) error { return t.corpus.remove(t.random, t.documents/10) }},
		"edit-popular":  {change: editPopular, oursOnly: true},
		"remove-winner": {change: removeWinner, oursOnly: true},
	}
	for _, subcommand := range []string{"export", "verify", "status", "gc"} {
		known[subcommand] = phase{subcommand: subcommand, oursOnly: true}
	}
	var phases []phase
	for _, name := range append([]string{"load"}, names...) {
		p, ok := known[name]
		if !ok {
			return nil, fmt.Errorf("unknown phase %q: choose from %s", name, strings.Join(slices.Sorted(maps.Keys(known)), ", "))
		}
		if p.name = name; !slices.ContainsFunc(phases, func(p phase) bool { return p.name == name }) {
			phases = append(phases, p)
		}
	}
	return phases, nil
}

// editPopular gives the most popular entity another value, in the passage whose claim is furthest from winning.
func editPopular(ctx context.Context, t *trial) error {
	return rewriteClaim(ctx, t, "DESC", func(popular entity, old string) string {
		return codeSentence(t.random, popular) + " " + old
	})
}

// removeWinner takes the most popular entity out of the passage whose claim wins, so that a new winner must be found.
func removeWinner(ctx context.Context, t *trial) error {
	return rewriteClaim(ctx, t, "ASC", func(popular entity, old string) string {
		return strings.ReplaceAll(old, popular.String(), entity{popular.kind, "Other"}.String())
	})
}

// rewriteClaim rewrites the first passage, in the given order of source ids, that mentions the most popular entity.
func rewriteClaim(ctx context.Context, t *trial, order string, rewrite func(popular entity, old string) string) error {
	var popular entity
	var source, passage string
	err := t.db.query(ctx, `
		MATCH (e:__Entity__) WITH e ORDER BY COUNT { (e)-[:FROM_SOURCE]->() } DESC, e.key LIMIT 1
		MATCH (e)-[:FROM_SOURCE]->(s)
		RETURN `+fmt.Sprintf(kindFromLabel, "e")+`, e.name, s.source_id, trim(s.text) ORDER BY s.source_id `+order+` LIMIT 1`,
		nil, func(row []any) {
			popular, source, passage = entity{text(row[0]), text(row[1])}, text(row[2]), text(row[3])
		})
	if err != nil {
		return err
	}
	_, path := fact.SplitID(fact.DocumentOf(source))
	file := filepath.Join(string(t.corpus), path)
	paragraphs, err := readParagraphs(file)
	if err != nil {
		return err
	}
	i := slices.Index(paragraphs, passage)
	if i < 0 {
		return fmt.Errorf("passage %s is not a paragraph of %s", source, file)
	}
	paragraphs[i] = rewrite(popular, passage)
	return writeParagraphs(file, paragraphs)
}
