package pipeline

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/sync/errgroup"

	"graphsync/fact"
	"graphsync/internal/alike"
	"graphsync/internal/plan"
	"graphsync/internal/prepare"
	"graphsync/internal/purged"
)

// screening is what the texts of one plan's documents show, before any is extracted.
type screening struct {
	*execution
	purges *purged.Index
	// mayHaveMoves says that some documents are gone and others are new.
	mayHaveMoves bool

	mu     sync.Mutex // guards what follows
	edits  map[string]plan.Edit
	copyOf map[string]string
	// gone and added hold a sample of each document's text, if the plan may have moves.
	gone, added map[string]alike.Sketch
}

// screen returns a plan without copies of purged documents, and judged by the guard. It parses
// the documents whose text matters to either. Parsing has a checkpoint, so it is not done twice.
func (e *execution) screen(ctx context.Context, p plan.Plan) (plan.Plan, error) {
	anyGone, anyNew, anyChange := false, false, false
	for _, step := range p.Steps() {
		anyGone, anyNew, anyChange = anyGone || isGone(step), anyNew || isNew(step), anyChange || step.Op != nil
	}
	if !anyChange {
		return e.Policy.Judge(p, plan.Texts{}), nil
	}
	purges, err := purged.Load(e.Ledger, e.Publisher.Mirror.Published(ctx))
	if err != nil {
		return p, err
	}
	s := &screening{
		execution: e, purges: purges, mayHaveMoves: anyGone && anyNew,
		edits: map[string]plan.Edit{}, copyOf: map[string]string{}, gone: map[string]alike.Sketch{}, added: map[string]alike.Sketch{},
	}
	group, working := errgroup.WithContext(ctx)
	group.SetLimit(e.parsers)
	for _, step := range p.Steps() {
		if s.concerns(step) && working.Err() == nil {
			group.Go(func() error { return s.examine(working, step) })
		}
	}
	if err := cmp.Or(group.Wait(), context.Cause(ctx)); err != nil {
		return p, err
	}
	successors := maps.Clone(e.moves)
	addSuccessors(successors, s.gone, s.added)
	e.Policy.KeepOut(p, s.copyOf)
	return e.Policy.Judge(p, plan.Texts{Edits: s.edits, Successors: successors}), nil
}

func (s *screening) concerns(step plan.Step) bool {
	build, built := step.Op.(plan.Build)
	switch was := step.Previous(); {
	case isGone(step):
		return s.mayHaveMoves
	case isNew(step):
		return s.mayHaveMoves || !s.purges.Empty()
	case built && was.Records > 0: // the guard goes by its records, once they are mapped
		return !s.purges.Empty()
	case built && (step.Risk == "" || step.Permit.Granted()):
		return build.Version.SHA256 != was.SHA256 || s.Recipe.Of(step.Row.ID, build.Version.Format) != was.Recipe
	}
	return false
}

func (s *screening) examine(ctx context.Context, step plan.Step) error {
	id := step.Row.ID
	old, known, err := s.generation(ctx, step.Previous())
	if err != nil {
		return err
	}
	if isGone(step) {
		put(s, s.gone, id, sample(old.Passages))
		return nil
	}
	var held prepared
	defer func() { s.memory.Release(held.reserved) }()
	version := step.Op.(plan.Build).Version
	parse := sync.OnceValues(func() (*prepare.Draft, error) { return s.parse(ctx, step, step.Op.(plan.Build), &held) })
	original, err := s.original(step, parse)
	if original != "" {
		put(s, s.copyOf, id, original)
		return err
	}
	d, parseErr := parse()
	if err = cmp.Or(err, parseErr); Fatal(ctx, err) {
		return err
	} else if err != nil {
		s.unparsable.Store(id, err)
		return nil
	}
	if isNew(step) && s.mayHaveMoves {
		put(s, s.added, id, sample(d.Passages))
	}
	if !known || !d.Complete() || step.Previous().Records > 0 {
		return nil
	}
	edit := plan.Edit{Was: textOf(id, old.Passages), Is: textOf(id, d.Passages)}
	if 2*edit.Is.Size < edit.Was.Size {
		if edit.Peak, err = s.peakSize(id); err != nil {
			return err
		}
	}
	if source, _ := fact.SplitID(id); version.SHA256 != step.Previous().SHA256 {
		edit.Copies, err = s.Ledger.Copies(source, version.SHA256)
	}
	put(s, s.edits, id, edit)
	return err
}

// original returns the purged document that a Build would publish a copy of, if any.
func (s *screening) original(step plan.Step, parse func() (*prepare.Draft, error)) (string, error) {
	version := step.Op.(plan.Build).Version
	if was := step.Previous(); was.Live() && was.SHA256 == version.SHA256 {
		return "", nil
	}
	return s.purges.Original(step.Row, version, func() ([]fact.Passage, error) {
		d, err := parse()
		if err != nil {
			return nil, err
		}
		return d.Passages, nil
	})
}

// peakSize returns the largest size of a document's text within the window, as far as this state folder
// knows. With it, a document that is cut in several steps collapses as one that is cut at once does.
func (s *screening) peakSize(id string) (peak int, _ error) {
	const lookBack = 20
	events, _, err := s.Ledger.DocumentEvents(id, lookBack)
	for _, event := range events {
		if !event.Live || event.At.Before(s.Policy.Now.Add(-s.Policy.Guard.Window)) {
			break
		}
		g, _, err := s.Ledger.Generation(event.Before)
		if err != nil {
			return 0, err
		}
		peak = max(peak, textOf(id, g.Passages).Size)
	}
	return peak, err
}

func put[T plan.Edit | alike.Sketch | string](s *screening, into map[string]T, id string, value T) {
	s.mu.Lock()
	defer s.mu.Unlock()
	into[id] = value
}

// textOf ignores white space, and the order of the passages, which the graph does not keep.
func textOf(id string, passages []fact.Passage) (text plan.Text) {
	name := alike.Words(id)
	digests, gists := make([]string, len(passages)), make([]string, len(passages))
	for i, p := range passages {
		bare := strings.Join(strings.Fields(p.Text), "")
		digests[i], text.Size = fact.Fingerprint(bare), text.Size+len(bare)
		gists[i] = fact.Fingerprint(slices.DeleteFunc(alike.Words(p.Text), func(word string) bool {
			return strings.ContainsFunc(word, unicode.IsDigit) || slices.Contains(name, word)
		})...)
	}
	slices.Sort(digests)
	slices.Sort(gists)
	text.Digest, text.Gist = fact.Fingerprint(digests...), "gist "+fact.Fingerprint(gists...)
	return text
}
