package main

import (
	"context"
	"strings"

	"github.com/urfave/cli/v2"

	"graphsync/fact"
	"graphsync/internal/render"
	"graphsync/sync"
)

func (t *terminal) schemaCommand() *cli.Command {
	return &cli.Command{
		Name: "schema", Usage: "list the types, relationship types and properties in use, with counts",
		Action: t.action(func(ctx context.Context, c *cli.Context, engine *sync.Engine) error {
			if err := expectArguments(c, 0); err != nil {
				return err
			}
			result, err := engine.Schema(ctx)
			return show(t, result, err, t.renderSchema)
		}),
	}
}

// renderSchema writes Cypher's patterns, so that the text can go into the prompt of a tool that writes queries.
func (t *terminal) renderSchema(s sync.Schema) {
	t.Say("collection %s: %s, %s", s.Collection, render.Plural(s.Documents, "document"), render.Plural(s.Passages, "passage"))
	t.Say("")
	for _, kind := range s.Types {
		t.Say("(:%s)  %s", cypherName(kind.Type), render.Number(kind.Count))
		t.renderProperties(kind.Properties)
	}
	for _, kind := range s.Relationships {
		t.Say("(:%s)-[:%s]->(:%s)  %s", cypherName(kind.From), cypherName(kind.Type), cypherName(kind.To), render.Number(kind.Count))
		t.renderProperties(kind.Properties)
	}
	t.Say("")
	t.Say("Each entity also has the label __Entity__, collection: '%s', and its normalised name as key.", s.Collection)
	t.Say("(:__Entity__)-[:FROM_SOURCE]->(:Source {source_id, %s, title, uri})-[:IN_DOCUMENT]->(:SourceDocument {id})", cypherName(s.TextProperty))
	t.Say("leads from an entity to the passages that state it, and to their documents.")
}

func (t *terminal) renderProperties(properties []sync.Property) {
	for _, p := range properties {
		t.Say("  %s: %s  %s", cypherName(p.Name), strings.Join(p.Types, " | "), render.Number(p.Count))
	}
}

// cypherName quotes a name that a query could not use as it is.
func cypherName(name string) string {
	if fact.SafeName(name) {
		return name
	}
	return "`" + strings.ReplaceAll(name, "`", "``") + "`"
}
