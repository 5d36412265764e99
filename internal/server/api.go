package server

import (
	"context"
	"net/http"

	"graphsync/internal/ask"
	"graphsync/internal/result"
	"graphsync/sync"
)

const apiPrefix = "/api/v1/"

type searchQuestion struct {
	Q string `json:"q" jsonschema:"The question or its key words, as plain text."`
	ask.Filters
}

type showQuestion struct {
	ask.Subject
	ask.Part
}

type whyQuestion struct {
	ask.Fact
	ask.Part
}

type changesQuestion struct {
	ask.Period
	ask.Part
}

// api is the routes of the API, which describe themselves as they are added.
type api struct {
	*server
	mux         *http.ServeMux
	description *description
}

func (s *server) routeAPI(mux *http.ServeMux) {
	a := api{s, mux, newDescription(s.Version)}
	route(a, "search", "Find passages, with citations", func(ctx context.Context, q searchQuestion) (sync.SearchResult, error) {
		return s.Asker.Search(ctx, q.Q, q.Filters)
	})
	route(a, "show", "An entity with all that is said of it, or a document in order", func(ctx context.Context, q showQuestion) (sync.Shown, error) {
		return s.Asker.Show(ctx, sync.ShowOptions{Name: q.Name, Entity: q.Entity, Offset: q.Offset, Limit: q.Limit})
	})
	route(a, "why", "The passages behind an entity's values, or behind a relationship", func(ctx context.Context, q whyQuestion) (sync.Explanation, error) {
		return s.Asker.Why(ctx, q.Fact, q.Part)
	})
	route(a, "changes", "The facts and sentences that were added, changed and withdrawn", func(ctx context.Context, q changesQuestion) (sync.Changes, error) {
		return s.Asker.Changes(ctx, q.Period, q.Part)
	})
	route(a, "schema", "The types, relationship types and properties in use", func(ctx context.Context, _ struct{}) (sync.Schema, error) {
		return s.Asker.Schema(ctx)
	})
	route(a, "status", "The state of each source", func(ctx context.Context, _ struct{}) (sync.Status, error) {
		return s.Asker.Status(ctx)
	})
	mux.HandleFunc("GET "+apiPrefix+"openapi.json", func(w http.ResponseWriter, _ *http.Request) { writeJSON(w, http.StatusOK, a.description) })
	mux.HandleFunc("GET /api/", func(w http.ResponseWriter, _ *http.Request) {
		refuse(w, http.StatusNotFound, "there is no such route: "+apiPrefix+"openapi.json lists them")
	})
}

func route[Q, A any](a api, name, summary string, answer func(context.Context, Q) (A, error)) {
	a.description.add(name, summary, ask.Schema[Q](), resultSchema[A]())
	a.mux.HandleFunc("GET "+apiPrefix+name, func(w http.ResponseWriter, r *http.Request) {
		var body A
		question, unknown, err := ask.Parse[Q](r.URL.RawQuery)
		if len(unknown) > 0 { // a misspelt filter would give a wrong answer
			err = result.Usagef("%s has no parameter %q: %sopenapi.json lists those that it has", name, unknown[0], apiPrefix)
		}
		if err == nil {
			body, err = answer(r.Context(), question)
		}
		if err != nil {
			a.fail(w, r, err)
			return
		}
		writeJSON(w, http.StatusOK, body)
	})
}
