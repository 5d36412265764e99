package server

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"graphsync/internal/ask"
	"graphsync/internal/page"
	"graphsync/sync"
)

// pagePaths are the patterns of the pages, in the order of routePages.
func pagePaths() []string {
	return []string{"/{$}", "/entity", "/why", "/document", "/changes", "/sources"}
}

func isPage(path string) bool { return path == "/" || slices.Contains(pagePaths()[1:], path) }

func (s *server) routePages(mux *http.ServeMux) {
	views := []http.HandlerFunc{
		view(s, s.searchPage), view(s, s.entityPage), view(s, s.whyPage), view(s, s.documentPage), view(s, s.changesPage), view(s, s.sourcesPage),
	}
	for i, path := range pagePaths() {
		mux.HandleFunc("GET "+path, views[i])
	}
	mux.HandleFunc("GET /", func(w http.ResponseWriter, _ *http.Request) {
		s.render(w, http.StatusNotFound, page.Failure(http.StatusText(http.StatusNotFound), "There is no page at this address.", ""))
	})
}

// view adapts a page. One that returns a view beside its error is shown with the error's status.
func view[Q any](s *server, build func(context.Context, *url.URL, Q) (page.View, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var v page.View
		question, _, err := ask.Parse[Q](r.URL.RawQuery) // a shared link may have gained parameters
		if err == nil {
			v, err = build(r.Context(), r.URL, question)
		}
		status := http.StatusOK
		if err != nil {
			status = s.statusOf(w, r, err)
		}
		if err != nil && v.Template == "" {
			name := ""
			if status == http.StatusNotFound {
				name = cmp.Or(r.URL.Query().Get("name"), r.URL.Query().Get("id"))
			}
			v = page.Failure(http.StatusText(status), ask.Explain(err), name)
		}
		s.render(w, status, v)
	}
}

func (s *server) render(w http.ResponseWriter, status int, v page.View) {
	html, err := s.site.Render(v)
	if err != nil {
		s.Log.Error("a page failed", "error", err)
		refuse(w, http.StatusInternalServerError, err.Error())
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_, _ = w.Write(html) // see writeJSON
}

// formFault returns the message of an error that is to be shown beside the form that caused it.
func formFault(err error) (message string, isFault bool) {
	if !errors.As(err, new(*sync.UsageError)) {
		return "", false
	}
	return ask.Explain(err), true
}

func (s *server) searchPage(ctx context.Context, here *url.URL, q searchQuestion) (_ page.View, err error) {
	in := page.SearchInput{Here: here}
	in.Status, _ = s.Asker.Status(ctx) // a host that only reads has no state folder
	if strings.TrimSpace(q.Q) == "" {
		in.Schema = &sync.Schema{}
		*in.Schema, err = s.Asker.Schema(ctx)
	} else if in.Found, err = s.Asker.Search(ctx, q.Q, q.Filters); err == nil {
		named, _ := s.Asker.Show(ctx, sync.ShowOptions{Name: q.Q, Entity: true, Limit: 1}) // most queries are no name
		if in.Named = named.Entities; q.Limit < sync.MaxHits/2 {
			in.Limit = cmp.Or(q.Limit, 10)
		}
	}
	var isFault bool
	if in.Fault, isFault = formFault(err); err != nil && !isFault {
		return page.View{}, err
	}
	return page.Search(in), err
}

// choice is the parameters that choose one of the entities that share a name, and a page of a list.
type choice struct {
	Label  string `json:"label"`
	Offset int    `json:"offset"`
}

type entityQuestion struct {
	Name string `json:"name"`
	choice
}

// entityPage explains an entity that the graph lacks, if it was withdrawn or denied.
func (s *server) entityPage(ctx context.Context, here *url.URL, q entityQuestion) (page.View, error) {
	shown, err := s.Asker.Show(ctx, sync.ShowOptions{Name: q.Name, Entity: true, Offset: q.Offset, Limit: page.FactsPerPage})
	switch {
	case errors.Is(err, sync.ErrNotFound):
		return s.whyPage(ctx, here, factQuestion{ask.Fact{Name: q.Name}, q.choice})
	case err != nil:
		return page.View{}, err
	}
	return page.EntityView(here, shown.Entities, q.Label, q.Offset), nil
}

type factQuestion struct {
	ask.Fact
	choice
}

func (s *server) whyPage(ctx context.Context, here *url.URL, q factQuestion) (page.View, error) {
	why, err := s.Asker.Why(ctx, q.Fact, ask.Part{Offset: q.Offset, Limit: page.FactsPerPage})
	if err != nil {
		return page.View{}, err
	}
	return page.Why(here, why, sync.Mention{Type: q.Label, Name: q.Name}, q.Offset), nil
}

type documentQuestion struct {
	ID      string `json:"id"`
	Passage string `json:"passage"`
	Offset  int    `json:"offset"`
}

func (s *server) documentPage(ctx context.Context, here *url.URL, q documentQuestion) (page.View, error) {
	shown, err := s.Asker.Show(ctx, sync.ShowOptions{
		Name: q.ID, Document: true, Passage: q.ID + "#" + q.Passage, Offset: q.Offset, Limit: page.PassagesPerPage, Facts: true,
	})
	if err != nil {
		return page.View{}, err
	}
	return page.DocumentView(here, *shown.Document), nil
}

type historyQuestion struct {
	ask.Period
	choice
	// Alone asks for only the document at the offset, and Row skips the first of its changes.
	Alone bool `json:"alone"`
	Row   int  `json:"row"`
}

// changesPage starts with the last few runs, unless it is given a period or a name. It leaves
// out the oldest of those, since in a new collection the first load would bury every edit.
func (s *server) changesPage(ctx context.Context, here *url.URL, q historyQuestion) (_ page.View, err error) {
	if here.RawQuery == "" {
		if runs, _ := s.Asker.Runs(ctx, page.MaxRuns); len(runs) > 0 { // Changes meets the same error
			q.Since = strconv.FormatInt(runs[len(runs)-1].ID, 10)
		}
	}
	in, part := page.ChangesInput{Here: here, Offset: q.Offset, Row: q.Row, Alone: q.Alone}, ask.Part{Offset: q.Offset, Limit: page.DocumentsPerPage}
	if in.Entity = (sync.Mention{Type: q.Label, Name: q.Name}); q.Alone {
		part.Limit = 1
	}
	in.Changes, err = s.Asker.Changes(ctx, q.Period, part)
	var isFault bool
	if in.Fault, isFault = formFault(err); err != nil && !isFault {
		return page.View{}, err
	}
	return page.Changes(in), err
}

func (s *server) sourcesPage(ctx context.Context, _ *url.URL, _ struct{}) (page.View, error) {
	status, err := s.Asker.Status(ctx)
	if err != nil {
		return page.View{}, err
	}
	runs, err := s.Asker.Runs(ctx, page.MaxRuns)
	if err != nil {
		return page.View{}, err
	}
	return page.Sources(status, runs, s.Flags), nil
}
