package sync_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"

	"graphsync/fact"
	"graphsync/sync"
)

// tickets is an upstream. A real one would ask a database or a service.
type tickets map[string]string

func (t tickets) List(context.Context, fact.ListRequest) (fact.Listing, error) {
	var listing fact.Listing
	for id := range t {
		// With no Stamp, each ticket is read on every run; its text is still extracted only once.
		listing.Entries = append(listing.Entries, fact.Entry{Path: id, URI: "ticket:" + id, Format: fact.Plain})
	}
	return listing, nil
}

func (t tickets) Read(_ context.Context, entry fact.Entry) (fact.Content, error) {
	return fact.Content{Data: []byte(t[entry.Path])}, nil
}

// hashtags is an extractor.
type hashtags struct{}

func (hashtags) Fingerprint() string { return "hashtags 1" }

func (hashtags) Extract(_ context.Context, text string) (fact.Reply, error) {
	var reply fact.Reply
	for i, word := range strings.Fields(text) {
		if tag, ok := strings.CutPrefix(word, "#"); ok {
			reply.Entities = append(reply.Entities, fact.Entity{ID: fmt.Sprint(i), Type: "Tag", Name: tag})
		}
	}
	return reply, nil
}

// A program can bring its own upstream and extractor. With no URI in the
// settings or the environment, the engine runs a local Neo4j.
func Example() {
	dir, err := os.MkdirTemp("", "tickets")
	check(err)
	defer os.RemoveAll(dir)
	settings := filepath.Join(dir, "graph-sync.yaml")
	check(os.WriteFile(settings, []byte("collection: tickets\n"), 0o600))

	open := tickets{"1": "The pump is #leaking", "2": "The pump is #loud"}
	engine, err := sync.Open(sync.Options{
		ConfigFile: settings, Getenv: func(string) string { return "" },
		Upstreams: map[string]sync.Upstream{"helpdesk": open}, Extractor: hashtags{},
	})
	check(err)
	ctx := context.Background()
	report, err := engine.Refresh(ctx, sync.RefreshOptions{})
	check(err)
	fmt.Println(report.Documents.Added, "added")

	open["1"] = "The pump is mended"
	report, err = engine.Refresh(ctx, sync.RefreshOptions{})
	check(err)
	fmt.Println(report.Work.Extracted, "extracted, withdrawing", report.Graph.Withdrawn)

	_, err = engine.StopServer(ctx)
	check(err)
	// Output:
	// 2 added
	// 1 extracted, withdrawing [Tag "leaking"]
}

func check(err error) {
	if err != nil {
		log.Panic(err)
	}
}
