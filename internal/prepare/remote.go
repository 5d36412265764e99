package prepare

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"graphsync/fact"
	"graphsync/internal/result"
	"graphsync/manifest"
)

// The coordinator's side of a Call.

// Workers do calls on other machines.
type Workers interface {
	// Ready connects, and brings into the ledger what workers did for an earlier run. Only the first call takes time.
	Ready(ctx context.Context) error
	// Do returns once the result's checkpoints are in the ledger. Halted is asked just before the call is sent.
	Do(ctx context.Context, call Call, halted func() error) (Result, error)
	// Slots is how many calls with a skill can be made at once.
	Slots(skill Skill) int
}

// The limits of a run with workers. They keep enough calls waiting to fill a batch for each of some hundred slots.
const remoteCalls, remoteDocuments, remoteParsers = 8192, 1024, 256

// NewDistributed returns a Preparer that has workers do the costly stages. It chooses the distinct texts and keeps the checkpoints, as New's does.
func NewDistributed(recipe *Recipe, ledger *manifest.Store, events *result.Recorder, workers Workers) *Preparer {
	p := newPreparer(recipe, ledger, events, remoteCalls)
	p.supplier = newBuyer(p, remote{local{p}, workers})
	return p
}

// remote is the performer that sends calls to workers. It parses cheap formats itself.
type remote struct {
	local
	workers Workers
}

func (r remote) parallel() (documents, parsers int) { return remoteDocuments, remoteParsers }

func (r remote) senders() int { return max(1, r.workers.Slots(r.recipe.embeddingSkill())) }

// Refuse returns an error that stops the run as a service's refusal does, and reads as err alone.
func Refuse(err error) error { return refusal{err} }

type refusal struct{ error }

func (r refusal) Unwrap() []error { return []error{r.error, fact.ErrRefused} }

// ready makes a fault of Temporal or the store one that every further call would meet.
func (r remote) ready(ctx context.Context) error {
	err := r.workers.Ready(ctx)
	if err == nil || ctx.Err() != nil || errors.As(err, new(*manifest.Error)) {
		return err
	}
	r.stop(Refuse(err))
	return r.Halted()
}

// paid makes a call for which the run stops if no worker is fit, as it does for a wrong key.
func (r remote) paid(ctx context.Context, call Call) error {
	_, err := r.workers.Do(ctx, call, r.Halted)
	if errors.Is(err, ErrUnfit) {
		return Refuse(err)
	}
	return err
}

func (r remote) reply(ctx context.Context, q request) (fact.Reply, error) {
	call := Call{Keys: []manifest.Key{q.key}, Inputs: []fact.Input{q.input}}
	switch e := q.extractor; {
	case e == nil:
		call.Skill, call.Facts = Skill{manifest.Enrich, q.enricher.Fingerprint()}, encodeFacts(q.facts)
	case e.llm == nil:
		call.Skill = e.skill()
	default:
		call.Skill, call.Need, call.lender = e.skill(), e.llm.Need(q.input), e.llm.Lender()
	}
	if err := r.paid(ctx, call); err != nil {
		return fact.Reply{}, err
	}
	reply, _, err := r.storedReply(ctx, q)
	return reply, err
}

func (r remote) vectors(ctx context.Context, inputs []fact.Input) ([][]float32, error) {
	embedder := r.recipe.Embedder
	err := r.paid(ctx, Call{Skill: r.recipe.embeddingSkill(), Keys: r.recipe.vectorKeys(inputs), Inputs: inputs, Need: embedder.Need(inputs), lender: embedder.Lender()})
	vectors := make([][]float32, len(inputs))
	for i := 0; i < len(inputs) && err == nil; i++ {
		if vectors[i], _, err = r.storedVector(inputs[i]); vectors[i] == nil {
			err = cmp.Or(err, errNoCheckpoint)
		}
	}
	return vectors, err
}

// parse has a PDF surveyed first, so that no scanned page that the ledger has is read again.
func (r remote) parse(ctx context.Context, d *Draft, key manifest.Key, how decoding) error {
	if !slices.Contains(sentToWorkers(), how.format) {
		return r.local.parse(ctx, d, key, how)
	}
	if err := r.ready(ctx); err != nil {
		return err
	}
	if found, err := r.loadParsed(d, key); found || err != nil {
		return err
	}
	call := Call{Skill: r.recipe.parsingSkill(manifest.Parse), Keys: []manifest.Key{key}, Format: how.format, Encoding: how.encoding, Hidden: how.hidden}
	call.Survey = how.format == fact.PDF
	// A PDF may need OCR, so it goes first to a worker that has it, and otherwise to any.
	ocr := r.recipe.parsingSkill(manifest.OCR)
	other := ocr
	if call.Survey && r.workers.Slots(ocr) > 0 {
		call.Skill, other = ocr, call.Skill
	}
	never := func() error { return nil } // parsing spends no tokens, so it goes on when the budget is reached
	made, err := r.workers.Do(ctx, call, never)
	if errors.Is(err, ErrUnfit) && call.Survey {
		call.Skill = other
		made, err = r.workers.Do(ctx, call, never)
	}
	if err == nil && len(made.Scans) > 0 {
		call.Skill, call.Survey = ocr, false
		if call.Pages, err = r.knownPages(made.Scans); err == nil {
			made, err = r.workers.Do(ctx, call, never)
		}
	}
	if errors.Is(err, ErrUnfit) { // other documents may not need what is lacking, so only this one fails, and uses up no attempt
		return fmt.Errorf("%w: %w", fact.ErrUnavailable, err)
	} else if errors.Is(err, fact.ErrRefused) {
		r.stop(err)
	}
	if err != nil {
		return err
	}
	r.events.Update(func(report *result.Report) {
		report.Work.Parsed++
		report.Work.Recognized += len(made.Checkpoints) - 1
	})
	if found, err := r.loadParsed(d, key); !found {
		return cmp.Or(err, errNoCheckpoint)
	}
	return nil
}

func (r remote) knownPages(scans []manifest.Key) (map[string]string, error) {
	pages := map[string]string{}
	for _, key := range scans {
		text, found, err := load[string](r.ledger, key)
		if err != nil {
			return nil, err
		}
		if found {
			pages[key.Name()] = text
		}
	}
	return pages, nil
}
