package source

import (
	"context"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"graphsync/fact"
	"graphsync/internal/plan"
	"graphsync/internal/result"
	"graphsync/manifest"
)

// Request says what to observe of a source.
type Request struct {
	Source string
	Scope  Scope
	// Recipe gives today's recipe for a document. If it is nil, unchanged documents are observed too.
	Recipe func(id string, format fact.Format) string
	// Full reads every document in the scope, whatever its stamp says.
	Full bool
	// SwitchFolder accepts a folder other than the one that the source was published from.
	SwitchFolder bool
	// Refilled holds the documents that this run has published again.
	Refilled map[string]bool
	// Watch is set in a pass of one.
	Watch Watch
}

// Watch says which documents a pass must leave as they are. A later pass then has them.
type Watch interface {
	// Unsettled reports whether a document may be in the middle of a change.
	Unsettled(source, path string) bool
	// Postpone reports whether a document can wait for another that is.
	Postpone(source, path string) bool
}

// Observe lists a source, snapshots what is new in it, and reports what it could not see.
func (s *Set) Observe(ctx context.Context, request Request) (plan.Survey, error) {
	survey, listing, err := s.survey(ctx, request, request.Scope)
	if err == nil {
		survey, err = s.readSettled(ctx, request, survey)
	}
	if err == nil && survey.Partial && slices.ContainsFunc(survey.Observations, isMoreThanAnEdit) {
		survey, listing, err = s.widen(ctx, request, slices.ContainsFunc(survey.Observations, isEmptied))
	}
	if err != nil {
		return survey, err
	}
	if !request.SwitchFolder {
		if err := checkSameFolder(s.definitions[request.Source].Path, survey); err != nil {
			return survey, err
		}
	}
	if !survey.Partial {
		s.events.Skip(request.Source, listing.Skipped, listing.SkippedPaths)
	} else if request.Watch == nil && !slices.ContainsFunc(survey.Observations, func(o plan.Observation) bool { return !o.Outside }) {
		s.events.Notice("the source %q has no document under %s: it is gone, excluded, hidden, or in no format that is read", request.Source, strings.Join(request.Scope, ", "))
	}
	for _, notice := range listing.Notices {
		s.events.Notice("the source %q: %s", request.Source, notice)
	}
	// The listing and the downloads can both fail for the whole source, which is then reported once.
	gaps := slices.Concat(listing.Gaps, survey.Unread)
	slices.SortStableFunc(gaps, func(a, b fact.Gap) int { return strings.Compare(a.Path, b.Path) })
	gaps = slices.CompactFunc(gaps, func(a, b fact.Gap) bool { return a.Path == "" && b.Path == "" })
	if !survey.Partial && !survey.Unsettled && (len(gaps) == 0 || gaps[0].Path != "") {
		commit := Commit{Permalink: listing.Permalink}
		for _, o := range survey.Observations {
			if o.Presence == plan.Unknown && o.Row.Published.Live() {
				commit.Unknown = append(commit.Unknown, o.Row.ID)
			}
		}
		s.commits[request.Source] = commit
	}
	return survey, s.recordGaps(request.Source, request.Scope, gaps)
}

// ObserveHeld returns what upstream now has of a source's held documents.
func (s *Set) ObserveHeld(ctx context.Context, request Request) ([]plan.Observation, error) {
	survey, _, err := s.survey(ctx, request, nil)
	if err != nil {
		return nil, err
	}
	survey.Observations = slices.DeleteFunc(survey.Observations, func(o plan.Observation) bool { return o.Row.Hold.Kind == "" })
	survey, err = s.snapshot(ctx, survey)
	return survey.Observations, err
}

// widen surveys the whole source for a scope. A document that came or went may have moved,
// and the guard must count all that are gone or emptied.
func (s *Set) widen(ctx context.Context, request Request, emptied bool) (plan.Survey, fact.Listing, error) {
	survey, listing, err := s.survey(ctx, request, nil)
	if err != nil {
		return survey, listing, err
	}
	if !emptied && !slices.ContainsFunc(survey.Observations, isGoneOrMoved) {
		// Nothing outside the scope can matter, so none of that is read.
		survey.Observations = slices.DeleteFunc(survey.Observations, func(o plan.Observation) bool {
			if o.Outside && o.Row.Published.Live() {
				survey.Unobserved++
			}
			return o.Outside
		})
	}
	survey, err = s.readSettled(ctx, request, survey)
	return survey, listing, err
}

// rereads returns the digest of an earlier version that a listed document only reads anew.
// It lasts until the document changes, and leads back to the published version through several upgrades.
func rereads(row manifest.Document, entry fact.Entry) string {
	switch seen := row.Seen; {
	case seen.Stamp == "" || entry.Stamp != seen.Stamp && entry.Rereads != seen.Stamp:
		return ""
	case entry.Stamp == seen.Stamp, seen.Rereads != "" && seen.Rereads == row.Published.SHA256:
		return seen.Rereads
	}
	return row.Seen.SHA256
}

func isMoreThanAnEdit(o plan.Observation) bool {
	return !o.Row.Published.Live() || isGoneOrMoved(o) || isEmptied(o)
}

func isEmptied(o plan.Observation) bool { return o.Version.Blank && o.Row.Published.Passages > 0 }

func isGoneOrMoved(o plan.Observation) bool {
	return o.Presence == plan.Absent || o.Presence == plan.Present && o.Row.Published.Live() && o.Version.URI != o.Row.Published.URI
}

// checkSameFolder refuses a folder that has only its name in common with the one
// that a source was published from. One that has moved, or that another host
// mounts elsewhere, has the same paths or most of the same bytes.
func checkSameFolder(root string, survey plan.Survey) error {
	listed := map[string]bool{}
	for _, o := range survey.Observations {
		if o.Presence == plan.Present {
			listed[o.Version.SHA256] = true
		}
	}
	if root == "" || len(listed) == 0 { // the guard holds the documents of an empty mount
		return nil
	}
	published, lacking, example, samePaths := survey.Unobserved, 0, "", true
	for _, o := range survey.Observations {
		row := o.Row
		samePaths = samePaths && (row.Published.Live() == (o.Presence == plan.Present) || row.Decision.Verdict != "")
		if !row.Published.Live() || row.Hold.Kind != "" || row.Decision.Verdict == fact.Restored {
			continue
		}
		published++
		if o.Presence == plan.Unknown || o.Err != nil || listed[row.Published.SHA256] {
			continue
		}
		if from, err := url.Parse(row.Published.URI); err == nil && from.Scheme == "file" {
			if within, err := filepath.Rel(root, from.Path); err != nil || !filepath.IsLocal(within) {
				lacking, example = lacking+1, from.Path
			}
		}
	}
	if samePaths || lacking == 0 || 2*lacking < published {
		return nil
	}
	return result.Usagef("the source %q was published from another folder, and %s lacks %d of its %d documents, such as %s: "+
		"give this folder a name or a collection of its own in graph-sync.yaml, or let it take the other's place with graph-sync refresh --switch-folder",
		survey.Source, root, lacking, published, example)
}
