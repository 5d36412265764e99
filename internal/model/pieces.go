package model

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"graphsync/fact"
)

// A passage's pieces depend only on the passage and on the server's limit, never on its batch or on
// what was embedded before. So the limit is measured before any passage is split, and whenever it could matter.

// These are shares of the limit, beyond which an estimate is taken to be too long without asking the server.
const (
	// wholeShare is over 1, so that a passage that fits nearly always stays whole.
	wholeShare = 1.25
	// pieceShare is under 1, so that few pieces are paid for and then found to be cut.
	pieceShare = 0.9
)

// piece is the vector of a part of a passage. Its weight is the length of the part.
type piece struct {
	vector []float32
	weight int
}

func (j *embedJob) input(p fact.Input) string { return j.passagePrefix + p.String() }

// vectors gives a passage that fits the server's own vector, and any other the mean of its pieces.
func (j *embedJob) vectors(ctx context.Context, passages []fact.Input) ([][]float32, error) {
	vectors := make([][]float32, len(passages))
	if err := j.fill(ctx, passages, vectors, wholeShare); err != nil {
		return nil, err
	}
	for i, p := range passages {
		if vectors[i] != nil {
			continue
		}
		pieces, err := j.split(ctx, p)
		if err != nil {
			return nil, err
		}
		vectors[i] = mean(pieces)
	}
	return vectors, nil
}

// split embeds a passage that is too long in halves, and halves those again as far as they need.
func (j *embedJob) split(ctx context.Context, p fact.Input) (pieces []piece, err error) {
	// Ollama refuses some long texts and cuts others, so a refusal does not rule out a limit to measure.
	if err := j.measure(ctx, j.input(p)); err != nil {
		return nil, err
	}
	// A context that would outweigh each half is embedded once, as the start of the text.
	if 2*len(p.Context) > len(p.Text) {
		p = fact.Input{Text: p.String()}
	}
	left, right, ok := halve(strings.TrimSpace(p.Text))
	if !ok {
		return nil, j.client.describe(fmt.Errorf("%w, even in pieces of a few words; raise the server's limit, or shorten embed.passage_prefix", errTooLong))
	}
	halves, vectors := []fact.Input{{Context: p.Context, Text: left}, {Context: p.Context, Text: right}}, make([][]float32, 2)
	if err := j.fill(ctx, halves, vectors, pieceShare); err != nil {
		return nil, err
	}
	for i, half := range halves {
		more := []piece{{vectors[i], len(half.Text)}}
		if vectors[i] == nil {
			if more, err = j.split(ctx, half); err != nil {
				return nil, err
			}
		}
		pieces = append(pieces, more...)
	}
	return pieces, nil
}

// item is a text to send, and the place for its vector.
type item struct {
	text   string
	vector *[]float32
}

// fill sets the vector of each passage that fits, and leaves the others nil.
func (j *embedJob) fill(ctx context.Context, passages []fact.Input, vectors [][]float32, share float64) error {
	var together, doubtful []item
	for i, p := range passages {
		switch each := (item{j.input(p), &vectors[i]}); {
		case j.limit.exceededBy(each.text, share):
		case j.limit.doubts(each.text):
			doubtful = append(doubtful, each)
			fallthrough
		default:
			together = append(together, each)
		}
	}
	var requests [][]item
	if j.limit.wantsAlone(len(doubtful)) {
		requests = slices.Collect(slices.Chunk(doubtful, 1))
		together = slices.DeleteFunc(together, func(each item) bool { return slices.Contains(doubtful, each) })
	}
	for _, items := range slices.AppendSeq(requests, slices.Chunk(together, j.batchSize)) {
		if err := j.request(ctx, items, share); err != nil {
			return err
		}
	}
	return nil
}

// request sends the items together. If it cannot tell which of them is too long, it sends those in doubt again.
func (j *embedJob) request(ctx context.Context, items []item, share float64) error {
	var texts []string
	for _, each := range items {
		texts = append(texts, each.text)
	}
	out, err := j.send(ctx, texts)
	switch refused := errors.Is(err, errTooLong); {
	case refused && len(items) == 1:
		return nil
	case refused:
		if err := j.request(ctx, items[:len(items)/2], share); err != nil {
			return err
		}
		return j.request(ctx, items[len(items)/2:], share)
	case err != nil:
		return err
	}
	reported := out.usage.Prompt
	if j.limit.mayHaveCut(texts, reported) {
		longest := slices.MaxFunc(texts, func(a, b string) int { return cmp.Compare(mostTokens(a), mostTokens(b)) })
		if err := j.measure(ctx, longest); err != nil {
			return err
		}
	}
	reached := j.limit.cutsAt.Load() > 0 && int64(reported) > j.limit.fits.Load()
	for i, each := range items {
		switch {
		case j.limit.exceededBy(each.text, share):
		case !reached || !j.limit.doubts(each.text):
			*each.vector = out.vectors[i]
		case len(items) > 1:
			if err := j.request(ctx, items[i:i+1], share); err != nil {
				return err
			}
		}
	}
	return nil
}

// mean returns the weighted mean of the pieces' directions, at length 1.
func mean(pieces []piece) []float32 {
	sum := make([]float32, len(pieces[0].vector))
	for _, p := range pieces {
		scale := float64(p.weight) / length(p.vector)
		for i, x := range p.vector {
			sum[i] += float32(scale * float64(x))
		}
	}
	total := length(sum)
	if total == 0 { // The pieces cancel each other out.
		return pieces[0].vector
	}
	for i, x := range sum {
		sum[i] = float32(float64(x) / total)
	}
	return sum
}

func length(vector []float32) float64 {
	var squares float64
	for _, x := range vector {
		squares += float64(x) * float64(x)
	}
	return math.Sqrt(squares)
}
