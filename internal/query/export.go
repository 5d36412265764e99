package query

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"io"
	"slices"
	"strings"

	"graphsync/fact"
	"graphsync/internal/graph"
	"graphsync/manifest"
)

// The lines of an export. Each starts with the fields that it is sorted by.
type (
	documentLine struct {
		Kind   string `json:"kind"`
		ID     string `json:"id"`
		SHA256 string `json:"sha256"`
		URI    string `json:"uri,omitempty"`
	}
	passageLine struct {
		Kind     string `json:"kind"`
		SourceID string `json:"source_id"`
		Document string `json:"document"`
		Page     int    `json:"page,omitempty"`
		Text     string `json:"text"`
		Context  string `json:"context,omitempty"`
	}
	entityLine struct {
		Kind string `json:"kind"`
		endpoint
		Properties fact.Values `json:"properties"`
		Sources    []string    `json:"sources"`
	}
	relationshipLine struct {
		Kind       string      `json:"kind"`
		From       endpoint    `json:"from"`
		Type       string      `json:"type"`
		To         endpoint    `json:"to"`
		Properties fact.Values `json:"properties"`
		Sources    []string    `json:"sources"`
	}
	endpoint struct {
		Type string `json:"type"`
		Key  string `json:"key"`
	}
)

// The sections of an export, in their order.
const (
	documentSection = iota
	passageSection
	entitySection
	relationshipSection
)

// Export writes the collection as sorted JSON Lines. It reports whether they are
// all of one revision; if not, each page of documents or entities is.
func (r Reader) Export(ctx context.Context, w io.Writer) (oneRevision bool, err error) {
	sorter, err := manifest.NewSorter()
	if err != nil {
		return false, err
	}
	defer sorter.Close()
	add := func(lines sections) (err error) {
		for section, some := range lines {
			err = cmp.Or(err, sorter.Add(section, some))
		}
		return err
	}
	oneRevision, err = r.Graph.Consistently(ctx, func(page graph.Pager) error {
		if err := sorter.Reset(); err != nil {
			return err
		}
		if err := graph.WalkBothHalves(page, exportDocuments, add); err != nil {
			return err
		}
		return graph.WalkBothHalves(page, exportEntities, add)
	})
	if err != nil {
		return false, err
	}
	out := bufio.NewWriter(w)
	return oneRevision, cmp.Or(sorter.Drain(ctx, out), out.Flush())
}

// sections holds one page's lines.
type sections map[int][][]byte

func addLine[T documentLine | passageLine | entityLine | relationshipLine](to sections, section int, line T) {
	var buffer bytes.Buffer
	encoder := json.NewEncoder(&buffer)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(line) // strings, numbers and Values always encode
	to[section] = append(to[section], buffer.Bytes())
}

func exportDocuments(tx *graph.Tx, after graph.Cursor) (sections, graph.Cursor, error) {
	lines := sections{}
	documents, passages, next, err := tx.DocumentsWithPassages(after, graph.Text)
	for _, d := range documents {
		line := documentLine{Kind: "document", ID: d.ID, SHA256: d.SHA256}
		if !strings.HasPrefix(d.URI, "file:") {
			line.URI = d.URI
		}
		addLine(lines, documentSection, line)
		for _, p := range passages[d.ID] {
			addLine(lines, passageSection, passageLine{"passage", p.SourceID, d.ID, p.Page, p.Text, p.Context.String()})
		}
	}
	return lines, next, err
}

func exportEntities(tx *graph.Tx, after graph.Cursor) (sections, graph.Cursor, error) {
	page, next, err := tx.EntityPage(after)
	if err != nil {
		return nil, next, err
	}
	entities, err := tx.Entities(graph.IDsOf(page))
	if err != nil {
		return nil, next, err
	}
	var ids []string
	for _, e := range entities {
		for _, r := range e.Relationships {
			ids = append(ids, r.To)
		}
	}
	targets, err := tx.Identities(slices.Compact(slices.Sorted(slices.Values(ids))))
	lines := sections{}
	for _, e := range entities {
		from, sources, byLink := endpoint{e.Label, e.Key}, []string{}, map[[2]string][]string{}
		for _, c := range e.Claims {
			sources = append(sources, c.SourceID)
			for _, l := range c.Links {
				byLink[[2]string{l.Type, l.To}] = append(byLink[[2]string{l.Type, l.To}], c.SourceID)
			}
		}
		addLine(lines, entitySection, entityLine{"entity", from, e.Values, sources})
		for _, r := range e.Relationships {
			to := endpoint{targets[r.To].Label, targets[r.To].Key}
			addLine(lines, relationshipSection, relationshipLine{"relationship", from, r.Type, to, r.Values, byLink[[2]string{r.Type, r.To}]})
		}
	}
	return lines, next, err
}
