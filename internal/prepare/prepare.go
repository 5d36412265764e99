// Package prepare turns a snapshot's bytes into passages, claims and vectors. Each
// stage that costs something has a checkpoint, so that it is paid for once. The
// package knows no graph and no upstream.
package prepare

import (
	"context"
	"encoding/json"
	"fmt"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/semaphore"

	"graphsync/fact"
	"graphsync/internal/records"
	"graphsync/internal/result"
	"graphsync/manifest"
)

// Preparer does the work of one command. It is safe for concurrent use.
type Preparer struct {
	*calls
	recipe   *Recipe
	ledger   *manifest.Store
	events   *result.Recorder
	supplier supplier
	parsing  *semaphore.Weighted
	// makers holds the results of makerOf.
	makers sync.Map
}

// supplier provides what no checkpoint has: a buyer does the work, and an estimator only lists it.
type supplier interface {
	// parse gives a draft the text of its snapshot.
	parse(ctx context.Context, d *Draft, key manifest.Key, how decoding) error
	extract(ctx context.Context, d *Draft, passages []extraction) error
	embed(ctx context.Context, passages []*fact.Passage) ([]result.Unpaid, error)
}

// New returns a Preparer that calls the recipe's programs and services.
func New(recipe *Recipe, ledger *manifest.Store, events *result.Recorder) *Preparer {
	p := newPreparer(recipe, ledger, events, recipe.settings.Workers)
	p.supplier = newBuyer(p, local{p})
	return p
}

// NewEstimator returns a Preparer that calls, stores and counts nothing. It uses the
// checkpoints that there are, and lists the rest of the work in each Draft.
func NewEstimator(recipe *Recipe, ledger *manifest.Store, events *result.Recorder) *Preparer {
	p := newPreparer(recipe, ledger, events.Silent(), recipe.settings.Workers)
	p.supplier = estimator{p}
	return p
}

func newPreparer(recipe *Recipe, ledger *manifest.Store, events *result.Recorder, calls int) *Preparer {
	return &Preparer{calls: newCalls(calls), recipe: recipe, ledger: ledger, events: events, parsing: semaphore.NewWeighted(int64(localParsers()))}
}

// localParsers bounds the documents that this process parses at once.
func localParsers() int { return min(runtime.GOMAXPROCS(0), 4) }

// Parallel is how many documents are worth preparing at once, and how many of them parsing.
func (p *Preparer) Parallel() (documents, parsers int) {
	if b, buys := p.supplier.(*buyer); buys {
		return b.performer.parallel()
	}
	return local{p}.parallel()
}

// PaysToExtract reports whether Extract calls a program or a model for a new passage.
func (p *Preparer) PaysToExtract() bool {
	_, buys := p.supplier.(*buyer)
	return buys && anyPaid(p.recipe.extractors)
}

// Draft is a generation that is being prepared.
type Draft struct {
	// Pointer lacks what the publisher adds: the id, the token and the decision.
	Pointer  fact.Pointer
	Passages []fact.Passage
	// Stages are the fingerprints of the checkpoints that it is made from.
	Stages []string
	// Answers says where each of Pointer.Links leads.
	Answers []string
	// Unpaid lists the work that an estimator left undone.
	Unpaid []result.Unpaid

	id      string
	parsed  parsedDocument
	interim bool
	pool    *pool
	// reading is set for a file of records, and published for a draft that FromPassages made.
	reading    *records.Reading
	published  []fact.Passage
	inspection *Inspection
}

// TextBytes is the size of the draft's text.
func (d *Draft) TextBytes() (size int) {
	for _, p := range d.Passages {
		size += len(p.Text)
	}
	return size
}

// Complete reports whether every passage has its real text and claims.
func (d *Draft) Complete() bool {
	return !slices.ContainsFunc(d.Unpaid, func(u result.Unpaid) bool { return u.OCR+u.Extract+u.Enrich > 0 })
}

// Generation returns the draft as it is stored under a token, with its pointer's counts filled in.
func (d *Draft) Generation(token fact.Token) (manifest.Generation, fact.Pointer) {
	p := d.Pointer
	p.Generation, p.Passages, p.Claims = token, len(d.Passages), 0
	for _, passage := range d.Passages {
		p.Claims, p.Adopted = p.Claims+len(passage.Claims), p.Adopted || passage.HasAdopted()
	}
	fingerprints := slices.Compact(slices.Sorted(slices.Values(append(p.Fingerprints(), d.Stages...))))
	return manifest.Generation{Token: token, Snapshot: p.SHA256, Passages: d.Passages, Fingerprints: fingerprints}, p
}

// Embed gives each passage its vector, if there is an embedder, and returns the work that
// an estimator left undone. After an error, the passages that did get a vector still have it.
func (p *Preparer) Embed(ctx context.Context, passages []fact.Passage) ([]result.Unpaid, error) {
	if p.recipe.Embedder == nil {
		return nil, nil
	}
	var missing []*fact.Passage
	saved := 0
	for i := range passages {
		vector, tokens, err := p.storedVector(passages[i].InputTo(fact.Embedder))
		if err != nil {
			return nil, err
		}
		if passages[i].Vector, saved = vector, saved+tokens; vector == nil {
			missing = append(missing, &passages[i])
		}
	}
	p.events.Update(func(r *result.Report) { r.Work.TokensSaved += saved })
	return p.supplier.embed(ctx, missing)
}

func (p *Preparer) storedVector(in fact.Input) (vector []float32, tokens int, err error) {
	embedding, dimensions := p.recipe.Embedding()
	return p.ledger.Vector(embedding, in, dimensions)
}

// checkpointed are the results that are stored as JSON.
type checkpointed interface {
	parsedDocument | fact.Reply | string
}

func encode[T checkpointed](key manifest.Key, value T, parts []string) (manifest.Checkpoint, error) {
	data, err := json.Marshal(value)
	if err != nil {
		err = fmt.Errorf("store the %s result: %w", key.Stage, err)
	}
	return manifest.Checkpoint{Key: key, Data: data, Parts: parts}, err
}

// load reads a checkpoint. One that this release cannot read is a miss.
func load[T checkpointed](ledger *manifest.Store, key manifest.Key) (value T, found bool, err error) {
	data, err := ledger.Checkpoint(key)
	if data == nil || json.Unmarshal(data, &value) != nil {
		return *new(T), false, err
	}
	return value, true, nil
}
