package model

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"graphsync/fact"
	"graphsync/internal/reply"
)

// Version changes with the built-in prompts, and with anything else of ours that changes a reply.
const Version = "1"

const (
	// maxHalvings gives a passage at most seven calls, the last on quarters.
	maxHalvings = 2
	// framingTokens covers the chat template around the two messages.
	framingTokens = 12
	// maxTokenBytes is more than a token takes on average, in any script.
	maxTokenBytes = 16
	// maxReplyBytes holds however high max_output_tokens is.
	maxReplyBytes = 512 << 10
)

// Extractor asks a chat model for the facts in one passage at a time.
type Extractor struct {
	client       *client
	prompt, form string
	maxOutput    int
	dialect      atomic.Pointer[dialect]
	// wholeBelow is the most prompt tokens that the server has reported. Its
	// context is no smaller, so a lower count is not the size of the context.
	wholeBelow atomic.Int64
}

// NewExtractor checks the settings and calls nothing.
func NewExtractor(settings Extraction) (*Extractor, error) {
	settings.Reply = cmp.Or(settings.Reply, "json")
	switch {
	case settings.Reply != "json" && settings.Reply != "cypher":
		return nil, fmt.Errorf("reply is %q: use json or cypher", settings.Reply)
	case settings.MaxOutputTokens < 0:
		return nil, errors.New("max_output_tokens is negative: leave it out for the default")
	}
	c, err := newClient(settings.Service, "chat/completions")
	if err != nil {
		return nil, err
	}
	e := &Extractor{client: c, prompt: buildPrompt(settings), form: settings.Reply, maxOutput: cmp.Or(settings.MaxOutputTokens, 4096)}
	var first dialect
	if e.form == "cypher" {
		first.format = noFormat
	}
	e.dialect.Store(&first)
	return e, nil
}

// Fingerprint covers what can change the facts; the address, key and rates cannot.
func (e *Extractor) Fingerprint() string {
	return fact.Fingerprint("llm/"+Version, reply.Version, e.client.service.Model, e.client.service.Identity, e.form, e.prompt)
}

// Estimate guesses the tokens of one call, taking the reply to be a little
// longer than the passage's text.
func (e *Extractor) Estimate(p fact.Input) (input, output int) {
	system, user := messages(p, e.prompt)
	return framingTokens + estimateTokens(system) + estimateTokens(user), min(32+estimateTokens(p.Text), e.maxOutput)
}

// Extract returns the facts in a passage. Beside an error, the reply holds only
// the tokens spent.
func (e *Extractor) Extract(ctx context.Context, p fact.Input) (fact.Reply, error) {
	facts, err := e.extract(ctx, p, maxHalvings)
	switch {
	case err == nil:
		return facts, nil
	case errors.Is(err, reply.ErrCutOff):
		err = fmt.Errorf("%w; raise max_output_tokens or lower split.max_chars", err)
	case errors.Is(err, errTooLong):
		err = fmt.Errorf("%w; raise the server's context size or lower split.max_chars", err)
	}
	return fact.Reply{Tokens: facts.Tokens}, e.client.describe(err)
}

func (e *Extractor) extract(ctx context.Context, p fact.Input, halvings int) (fact.Reply, error) {
	whole, err := e.ask(ctx, p)
	if halvings == 0 || !errors.Is(err, reply.ErrCutOff) && !errors.Is(err, errTooLong) {
		return whole, err
	}
	left, right, ok := halve(p.Text)
	if !ok {
		return whole, err
	}
	first, err := e.extract(ctx, fact.Input{Context: p.Context, Text: left}, halvings-1)
	var second fact.Reply
	if err == nil {
		second, err = e.extract(ctx, fact.Input{Context: p.Context, Text: right}, halvings-1)
	}
	joined := reply.Join(first, second)
	joined.Tokens += whole.Tokens
	return joined, err
}

func (e *Extractor) ask(ctx context.Context, p fact.Input) (fact.Reply, error) {
	input, output := e.Estimate(p)
	answer, err := e.complete(ctx, p, cost{input: input, output: output, maxOutput: e.maxOutput})
	facts := answer.facts
	facts.Tokens, err = answer.tokens, cmp.Or(err, answer.flaw)
	// A model whose instructions were cut away may give no answer at all.
	if err == nil || answer.finish == "stop" {
		extra, cut := e.checkPrompt(ctx, p, answer.promptTokens)
		facts.Tokens, err = facts.Tokens+extra, cmp.Or(cut, err)
	}
	return facts, err
}

// read returns an answer's facts. Rationed says that the budget gave it less room than usual.
func (e *Extractor) read(answer *choice, rationed bool) (fact.Reply, error) {
	text, limit := string(answer.Message.Content), min(max(maxTokenBytes*e.maxOutput, 64<<10), maxReplyBytes)
	switch {
	case answer.Finish == "content_filter":
		return fact.Reply{}, errFiltered
	case answer.Message.Refusal != "":
		return fact.Reply{}, fmt.Errorf("the model refused: %s", quotable(answer.Message.Refusal, e.client.service.Key.Secret))
	case answer.Finish == "length" && rationed:
		return fact.Reply{}, fmt.Errorf("%w: what was left did not cover a reply; run again, or raise budget.max_tokens", fact.ErrBudget)
	case answer.Finish == "length":
		return fact.Reply{}, reply.ErrCutOff
	case answer.Finish == "error" || answer.Finish == "abort":
		return fact.Reply{}, errors.New("the server broke off its reply")
	case len(text) > limit:
		return fact.Reply{}, fmt.Errorf("the reply is over the limit of %d KiB; check that the server obeys max_output_tokens, or lower split.max_chars", limit>>10)
	case e.form == "cypher":
		return reply.Merges(text)
	}
	return reply.JSON(text)
}

// checkPrompt notices a server that cut the prompt and answered anyway, as
// Ollama does. The sign is a count of prompt tokens that is a likely context
// size, or half of one, or fewer than the prompt's words. That can be chance, so
// a second, tiny call settles it: the count of a prompt that was cut does not grow with it.
func (e *Extractor) checkPrompt(ctx context.Context, p fact.Input, reported int) (spent int, err error) {
	const smallestContext, probeOutput = 256, 16
	round := reported%smallestContext == 0 || (reported+1)%smallestContext == 0
	// Newer versions keep the first four or five tokens and half of the rest of the context.
	halved := slices.ContainsFunc([]int{reported - 2, reported - 3}, func(half int) bool { return half%smallestContext == 0 || half%500 == 0 })
	system, user := messages(p, e.prompt)
	short := reported < len(strings.Fields(system))+len(strings.Fields(user))
	if reported >= smallestContext-1 && (short || halved || round && int64(reported) >= e.wholeBelow.Load()) {
		longer := fact.Input{Context: p.Context, Text: p.Text + strings.Repeat("\nend of passage", 8)}
		input, _ := e.Estimate(longer)
		probe, err := e.complete(ctx, longer, cost{input: input, output: probeOutput, maxOutput: probeOutput})
		switch spent = probe.tokens; {
		case errors.Is(err, errTooLong): // this server refuses rather than cuts
		case err != nil:
			return spent, err
		case probe.promptTokens <= reported:
			return spent, fmt.Errorf("%w: the server silently cut the prompt to %d tokens", errTooLong, reported)
		}
	}
	// A lost race only lowers the mark, which costs at most another probe.
	e.wholeBelow.Store(max(e.wholeBelow.Load(), int64(reported)))
	return spent, nil
}
