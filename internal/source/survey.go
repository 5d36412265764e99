package source

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"graphsync/fact"
	"graphsync/internal/plan"
	"graphsync/internal/upstream"
	"graphsync/manifest"
)

// list returns no error of upstream's: what upstream cannot show is a gap.
func (s *Set) list(ctx context.Context, request Request, paths Scope) (fact.Listing, error) {
	defer s.events.Phase("list")()
	s.events.Progress("listing "+request.Source, 0, 0)
	var ledgerErr error
	stop := errors.New("enough")
	known := func(yield func(fact.Entry) bool) {
		err := s.ledger.Documents(request.Source, manifest.All(), func(row manifest.Document) error {
			if (row.Seen != manifest.Version{} || row.Published.Live() && row.Decision.Verdict != fact.Restored) && !yield(row.Entry()) {
				return stop
			}
			return nil
		})
		if !errors.Is(err, stop) {
			ledgerErr = errors.Join(ledgerErr, err)
		}
	}
	listing, err := s.upstreams[request.Source].List(ctx, fact.ListRequest{Known: known, Full: request.Full, Paths: paths})
	if ctx.Err() != nil || ledgerErr != nil {
		return listing, errors.Join(context.Cause(ctx), ledgerErr)
	}
	if err == nil {
		err = checkEntries(listing.Entries)
	}
	if err != nil {
		listing = fact.Listing{Gaps: []fact.Gap{{Reason: err.Error()}}}
	}
	listing.Entries = slices.DeleteFunc(listing.Entries, func(e fact.Entry) bool { return !paths.contains(e.Path) })
	err = s.skipWithoutPandoc(request.Source, &listing)
	return listing, err
}

// checkEntries sorts the entries, and refuses those that would not make ids.
func checkEntries(entries []fact.Entry) error {
	slices.SortFunc(entries, func(a, b fact.Entry) int { return strings.Compare(a.Path, b.Path) })
	for i, entry := range entries {
		if entry.Path == "" || !utf8.ValidString(entry.Path) || i > 0 && entry.Path == entries[i-1].Path {
			return fmt.Errorf("the upstream listed the path %q, which is empty, not UTF-8 or there twice", entry.Path)
		}
	}
	return nil
}

// survey lists the given paths of a source, and walks the listing and the ledger side
// by side. It returns the listing without its entries.
func (s *Set) survey(ctx context.Context, request Request, paths Scope) (survey plan.Survey, listing fact.Listing, err error) {
	name := request.Source
	if s.Has(name) {
		if listing, err = s.list(ctx, request, paths); err != nil {
			return survey, listing, err
		}
	}
	defer s.events.Phase("compare")()
	survey = plan.Survey{Source: name, Partial: len(request.Scope) > 0, Rendered: listing.Rendered, EmptyFolders: listing.Empty, Dropped: !s.Has(name)}
	entries, unlisted := listing.Entries, newUnlisted(listing)
	listing.Entries = nil
	add := func(path string, o plan.Observation) {
		o.Outside, o.Refilled = !request.Scope.contains(path), request.Refilled[o.Row.ID]
		survey.Observations = append(survey.Observations, o)
	}
	addListed := func(row manifest.Document) {
		entry := entries[0]
		o := observeListed(row, entry, request.Full && request.Scope.contains(entry.Path))
		o.Version.Permalink = listing.Permalink
		add(entry.Path, o)
		entries = entries[1:]
	}
	addNew := func() { addListed(manifest.Document{ID: fact.DocumentID(name, entries[0].Path)}) }
	err = s.ledger.ChangeKeys(name, func(id, key string) error {
		_, path := fact.SplitID(id)
		for len(entries) > 0 && entries[0].Path < path {
			addNew()
		}
		listed := len(entries) > 0 && entries[0].Path == path
		switch {
		case !listed && key == manifest.AbsentKey:
			return nil
		case !paths.contains(path) && key != "":
			survey.Unobserved++
			return nil
		case listed && request.skips(id, path) && key == manifest.ChangeKey(entries[0], request.Recipe(id, entries[0].Format)):
			survey.Unobserved, entries = survey.Unobserved+1, entries[1:]
			return nil
		}
		row, err := s.ledger.Document(id)
		switch {
		case listed:
			addListed(row)
		case paths.contains(path):
			o := unlisted.observe(row)
			o.LeftOut = o.Presence == plan.Absent && s.leavesOut(name, path)
			add(path, o)
		case row.Published.Live():
			survey.Unobserved++
		}
		return err
	})
	// In a first load these are all the documents, and growing step by step would take several times their memory.
	survey.Observations = slices.Grow(survey.Observations, len(entries))
	for len(entries) > 0 {
		addNew()
	}
	return survey, listing, err
}

// leavesOut reports whether a source's include or exclude refuses a path, or it is a file of
// records with no mapping. A web page's path may match with or without its query.
func (s *Set) leavesOut(source, path string) bool {
	file, _, _ := strings.Cut(path, "?")
	filter, definition := s.filters[source], s.definitions[source]
	_, readable := upstream.Formats(definition.Formats).Of(path)
	if definition.Name != "" && definition.URL == "" && !readable && upstream.StructuredFormatOf(path) != "" && !s.mapped(fact.DocumentID(source, path)) {
		return true
	}
	return filter.Excludes(path) || filter.Excludes(file) || !filter.Takes(path) && !filter.Takes(file)
}

// skips reports whether a document gets no observation if it is unchanged.
func (r Request) skips(id, path string) bool {
	if len(r.Scope) > 0 {
		return r.Recipe != nil && !r.Scope.contains(path)
	}
	return r.Recipe != nil && !r.Full && !r.Refilled[id]
}

// observeListed takes the digest from the ledger if the stamp proves it still right. A stamp
// holds for one address only: a file in another folder can have the same size and times.
func observeListed(row manifest.Document, entry fact.Entry, full bool) plan.Observation {
	version := manifest.Version{
		URI: entry.URI, Format: entry.Format, Stamp: entry.Stamp, FileID: entry.FileID, Memo: entry.Memo, Modified: max(entry.Modified.Unix(), 0),
		Rereads: rereads(row, entry), Omitted: entry.Omitted,
	}
	if seen := row.Seen; !full && entry.Stamp != "" && entry.Stamp == seen.Stamp && entry.URI == seen.URI {
		version.SHA256, version.Size, version.Blank = seen.SHA256, seen.Size, seen.Blank
	}
	if row.Decision.Verdict == fact.Purged {
		version.Memo = "" // it can hold the page's links
	}
	return plan.Observation{Row: row, Presence: plan.Present, Version: version}
}

// unlisted tells absent from unknown, for documents that a listing lacks.
type unlisted struct {
	gaps map[string]fact.Gap
	gone map[string]bool
}

func newUnlisted(listing fact.Listing) unlisted {
	u := unlisted{map[string]fact.Gap{}, map[string]bool{}}
	for _, gap := range listing.Gaps {
		u.gaps[gap.Path] = gap
	}
	for _, path := range listing.Gone {
		u.gone[path] = true
	}
	return u
}

func (u unlisted) observe(row manifest.Document) plan.Observation {
	_, path := fact.SplitID(row.ID)
	for covering := path; !u.gone[path]; {
		if gap, ok := u.gaps[covering]; ok {
			return plan.Observation{Row: row, Presence: plan.Unknown, Gap: gap}
		}
		if covering == "" {
			break
		}
		covering = covering[:strings.LastIndex(covering[:len(covering)-1], "/")+1]
	}
	return plan.Observation{Row: row, Presence: plan.Absent}
}
