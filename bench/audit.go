package main

import (
	"context"
	"fmt"
)

// layout says how a contender's graph is read back.
type layout struct {
	entityLabel, passageLabel string
	// kindOf is an expression for the type of the entity %[1]s.
	kindOf string
}

const kindFromLabel = "[label IN labels(%[1]s) WHERE NOT label STARTS WITH '_'][0]"

// tally compares one kind of fact in the graph with the corpus. A second copy of a true fact counts as stale.
type tally struct {
	Held    int `json:"held"`
	Stale   int `json:"stale"`
	Missing int `json:"missing"`
}

type findings struct {
	Passages      tally `json:"passages"`
	Entities      tally `json:"entities"`
	Relationships tally `json:"relationships"`
	Values        tally `json:"values"`
}

func (f findings) tallies() []tally {
	return []tally{f.Passages, f.Entities, f.Relationships, f.Values}
}

func (f findings) faults() int {
	faults := 0
	for _, t := range f.tallies() {
		faults += t.Stale + t.Missing
	}
	return faults
}

// checklist holds what the graph should have, and has not yet been seen to.
type checklist[T comparable] struct {
	wanted      map[T]bool
	held, stale int
}

func newChecklist[T comparable]() *checklist[T] { return &checklist[T]{wanted: map[T]bool{}} }

func (c *checklist[T]) want(items ...T) {
	for _, item := range items {
		c.wanted[item] = true
	}
}

func (c *checklist[T]) found(item T) {
	c.held++
	if !c.wanted[item] {
		c.stale++
	}
	delete(c.wanted, item)
}

func (c *checklist[T]) tally() tally { return tally{c.held, c.stale, len(c.wanted)} }

// audit compares the graph with what the corpus states now. Paragraphs give one entity different codes: any of them
// is right, and none is missing.
func audit(ctx context.Context, db database, l layout, c corpus) (findings, error) {
	passages, entities, links, values := newChecklist[string](), newChecklist[entity](), newChecklist[link](), newChecklist[value]()
	uncoded := map[entity]bool{}
	err := c.each(func(_ string, paragraphs []string) {
		passages.want(paragraphs...)
		for _, paragraph := range paragraphs {
			f := stated(paragraph)
			entities.want(f.entities...)
			links.want(f.links...)
			values.want(f.values...)
			for _, v := range f.values {
				uncoded[v.of] = true
			}
		}
	})
	if err != nil {
		return findings{}, err
	}

	a, b := fmt.Sprintf(l.kindOf, "a"), fmt.Sprintf(l.kindOf, "b")
	for query, visit := range map[string]func(row []any){
		fmt.Sprintf("MATCH (p:%s) RETURN trim(p.text)", l.passageLabel): func(row []any) {
			passages.found(text(row[0]))
		},
		fmt.Sprintf("MATCH (a:%s) RETURN %s, a.name, a.code", l.entityLabel, a): func(row []any) {
			e := entity{text(row[0]), text(row[1])}
			entities.found(e)
			if row[2] != nil {
				values.found(value{e, text(row[2])})
				delete(uncoded, e)
			}
		},
		fmt.Sprintf("MATCH (a:%[1]s)-[r]->(b:%[1]s) RETURN %s, a.name, type(r), %s, b.name", l.entityLabel, a, b): func(row []any) {
			links.found(link{entity{text(row[0]), text(row[1])}, text(row[2]), entity{text(row[3]), text(row[4])}})
		},
	} {
		if err := db.query(ctx, query, nil, visit); err != nil {
			return findings{}, err
		}
	}
	return findings{passages.tally(), entities.tally(), links.tally(), tally{values.held, values.stale, len(uncoded)}}, nil
}
