package pipeline

import (
	"cmp"
	"context"
	"errors"

	"graphsync/fact"
	"graphsync/internal/plan"
	"graphsync/internal/prepare"
	"graphsync/internal/publish"
	"graphsync/internal/result"
	"graphsync/manifest"
)

const (
	// textInFlight bounds the text of the documents between parsing and commit.
	// Their claims and vectors take several times as much.
	textInFlight = 8 << 20
	minShare     = 8 << 10
	// claimBytes is how many bytes of text take as much memory as one claim.
	claimBytes = 64
)

var (
	errAtRisk       = errors.New("it would lose its facts")
	errNoGeneration = errors.New("neither the state folder nor the graph has its passages any more")
)

// prepared is an update, with its share of the memory for documents in flight.
type prepared struct {
	publish.Update
	reserved int64
}

// prepare makes a step's generation, completely, in the state folder. Even after an
// error, into has the step and the memory that was reserved.
func (e *execution) prepare(ctx context.Context, s plan.Step, into *prepared) error {
	into.Step = s
	token := s.Row.NextToken(e.Events.Now())
	if s.Removes() {
		e.mapped.note(s.Row.ID, s.Previous(), fact.Pointer{})
		into.Update = publish.NewUpdate(s, tombstone(s, token), nil, e.Events.Now())
		return e.readyArchive(ctx, into.Update)
	}
	published, err := e.publishedDigests(s) // reading them before the draft exists keeps the peak of memory low
	if err != nil {
		return err
	}
	d, err := e.draft(ctx, s, e.Preparer, into)
	if err != nil {
		return err
	}
	d.Pointer.Modified = s.Modified(d.Pointer, e.Events.Now())
	republish, _ := s.Op.(plan.Republish)
	switch {
	case s.Row.ID == fact.CorrectionsID:
		republish.SkipVectors = true // a correction costs no call
	case republish.Adoption != nil: // all that it marks as ours needs a claim, so the next refresh corrects it
	default:
		d.Pointer.Corrections = e.Corrections.Apply(d.Passages)
		republish.New = republish.New && d.Pointer.Corrections == nil
	}
	if e.mapped.note(s.Row.ID, s.Previous(), d.Pointer); republish.New {
		token = republish.Pointer.Generation
	}
	generation, pointer := d.Generation(token)
	if d.Complete() {
		s = e.Policy.Assess(s, pointer)
	}
	if into.Update = publish.NewUpdate(s, pointer, d.Passages, e.Events.Now()); s.Risk != "" && !s.Permit.Granted() {
		return errAtRisk
	}
	into.Answers = d.Answers
	// An extractor's claims can outweigh the text many times over.
	if err := e.reserve(ctx, into, claimBytes*pointer.Claims); err != nil {
		return err
	}
	if !republish.SkipVectors {
		unpaid, err := e.Preparer.Embed(ctx, d.Passages)
		if d.Unpaid = append(d.Unpaid, unpaid...); err != nil {
			return err
		}
	}
	e.Events.Estimate(d.Unpaid)
	e.reportOmitted(s, d)
	if d.Interim() && s.Action != result.Waiting && s.Previous().SHA256 != pointer.SHA256 {
		e.interimEdits.Add(1)
	}
	if err := e.readyArchive(ctx, into.Update); err != nil || republish.New {
		return err
	}
	digests, err := e.Ledger.SaveGenerationDigested(generation, e.Events.Now())
	into.Change.Same = samePassages(s.Row.Published, published, into.Change.Pointer, digests)
	return err
}

// publishedDigests returns those of the passages in the graph, if a step edits a large document and the ledger knows them.
func (e *execution) publishedDigests(s plan.Step) ([]manifest.PassageDigest, error) {
	if was := s.Row.Published; was.Live() && was.Passages > fact.ManyPassages && !s.Row.Behind() && s.From == nil {
		return e.Ledger.PassageDigests(was.Generation)
	}
	return nil, nil
}

// samePassages returns the source ids of the passages that two generations share.
// With them, an edit of a large document need not read all of it from the graph.
func samePassages(was fact.Pointer, before []manifest.PassageDigest, next fact.Pointer, after []manifest.PassageDigest) map[string]bool {
	if len(before) == 0 {
		return nil
	}
	oldIDs, newIDs := was.Positions.SourceIDs(next.ID), next.Positions.SourceIDs(next.ID)
	if len(oldIDs) != len(before) || len(newIDs) != len(after) {
		return nil
	}
	place, same := make(map[string]int, len(oldIDs)), make(map[string]bool, len(newIDs))
	for i, id := range oldIDs {
		place[id] = i
	}
	for i, id := range newIDs {
		if at, known := place[id]; known && before[at] == after[i] {
			same[id] = true
		}
	}
	return same
}

func tombstone(s plan.Step, token fact.Token) fact.Pointer {
	p := fact.Pointer{Generation: token, Deleted: true, MovedTo: s.MovedTo()}
	if s.Decision.Excludes() { // with the digest, the decision can follow a move
		p.SHA256 = cmp.Or(s.Row.Seen.SHA256, s.Row.Published.SHA256)
	}
	return p
}

// readyArchive sees to it that the state folder has the generation that an update archives.
func (e *execution) readyArchive(ctx context.Context, u publish.Update) error {
	if !u.Archives() {
		return nil
	}
	_, _, err := e.generation(ctx, u.Step.Previous())
	return err
}

// draft returns the passages and claims that a Build or a Republish is to publish.
func (e *execution) draft(ctx context.Context, s plan.Step, extractor *prepare.Preparer, into *prepared) (*prepare.Draft, error) {
	if op, ok := s.Op.(plan.Republish); ok {
		// The size of the text is not known before it is read, so this is its upper bound.
		if err := e.reserve(ctx, into, op.Pointer.Passages*e.Recipe.MaxChars()); err != nil {
			return nil, err
		}
		d, err := e.Stored(ctx, op.Pointer)
		if err == nil && !op.New && s.Row.ID != fact.CorrectionsID {
			e.Recipe.DropUnmasked(d)
		}
		return d, err
	}
	op := s.Op.(plan.Build)
	d, err := e.parse(ctx, s, op, into)
	if err != nil {
		return nil, err
	}
	job := prepare.Job{Base: s.Base(), Reextract: op.Reextract, KeepPaid: op.KeepPaid, Links: e.links, Answers: e.knownAnswers(s), Inspection: e.inspection}
	if job.Base.Adopted || extractor.Reuses(d, job.Base) {
		previous, _, err := e.generation(ctx, job.Base)
		if job.Previous = previous.Passages; err != nil {
			return nil, err
		}
	}
	return d, extractor.Extract(ctx, d, job)
}

// parse reserves the memory for a document's text before it lets the next one be parsed.
func (e *execution) parse(ctx context.Context, s plan.Step, op plan.Build, into *prepared) (*prepare.Draft, error) {
	if err, failed := e.unparsable.Load(s.Row.ID); failed && !s.KeepStatus {
		return nil, err.(error)
	}
	if err := e.parsing.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer e.parsing.Release(1)
	d, err := e.passages(ctx, s, op)
	if err != nil {
		return nil, err
	}
	return d, e.reserve(ctx, into, d.TextBytes())
}

// passages reads upstream again if the snapshot is lost. For a restored document that upstream
// lacks, the published passages are then all that is left of it.
func (p *Pipeline) passages(ctx context.Context, s plan.Step, op plan.Build) (*prepare.Draft, error) {
	published := func(as func(string, *prepare.Draft) *prepare.Draft) (*prepare.Draft, error) {
		stored, err := p.Stored(ctx, s.Base())
		if err != nil {
			return nil, err
		}
		stored.Pointer.URI, stored.Pointer.Permalink = op.Version.URI, op.Version.Permalink
		return as(s.Row.ID, stored), nil
	}
	if op.OldText {
		return published(p.Preparer.OldText)
	}
	d, err := p.Preparer.Parse(ctx, s.Row.ID, op.Version)
	switch {
	case !errors.Is(err, prepare.ErrNoSnapshot):
		return d, err
	case s.Decision.Verdict == fact.Restored && s.Row.Seen.SHA256 != op.Version.SHA256:
		return published(p.Preparer.FromPassages)
	}
	if err := p.Sources.Restage(ctx, s.Row, op.Version.SHA256); err != nil {
		return nil, err
	}
	return p.Preparer.Parse(ctx, s.Row.ID, op.Version)
}

// Stored returns a draft that equals a stored generation.
func (p *Pipeline) Stored(ctx context.Context, pointer fact.Pointer) (*prepare.Draft, error) {
	g, found, err := p.generation(ctx, pointer)
	if err != nil || !found {
		return nil, cmp.Or(err, errNoGeneration)
	}
	return &prepare.Draft{Pointer: pointer, Passages: g.Passages, Stages: g.Fingerprints}, nil
}

// Unmasked reports whether a stored generation holds something that would be masked today.
func (p *Pipeline) Unmasked(ctx context.Context, pointer fact.Pointer) (bool, error) {
	if !pointer.Live() || pointer.Recipe == p.Recipe.Of(pointer.ID, pointer.Format) {
		return false, nil
	}
	g, _, err := p.generation(ctx, pointer)
	return p.Recipe.DropUnmasked(&prepare.Draft{Pointer: pointer, Passages: g.Passages}), err
}

func (p *Pipeline) generation(ctx context.Context, pointer fact.Pointer) (manifest.Generation, bool, error) {
	g, found, err := p.Publisher.Mirror.Generation(ctx, pointer)
	if err != nil {
		err = graphError{err}
	}
	return g, found, err
}

// reserve waits until a document may hold so many bytes, unless it may already.
func (e *execution) reserve(ctx context.Context, p *prepared, bytes int) error {
	share := min(max(int64(bytes), minShare), textInFlight)
	if share <= p.reserved {
		return nil
	}
	// Two documents that each kept their share while waiting for more could wait for ever.
	e.memory.Release(p.reserved)
	if p.reserved = 0; e.memory.Acquire(ctx, share) != nil {
		return context.Cause(ctx)
	}
	p.reserved = share
	return nil
}
