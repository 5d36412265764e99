package model_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"graphsync/fact"
	"graphsync/internal/model/modeltest"
)

// gemini is an error of Gemini's OpenAI-compatible API, which wraps it in an array.
func gemini(code int, status, message string, details ...string) response {
	const shape = "[{\n  \"error\": {\"code\": %d, \"message\": %q, \"status\": %q, \"details\": [%s]}\n}\n]"
	return response{Status: code, Body: fmt.Sprintf(shape, code, message, status, strings.Join(details, ","))}
}

func geminiQuota(id string) response {
	return gemini(429, "RESOURCE_EXHAUSTED", "You exceeded your current quota, please check your plan and billing details.",
		`{"@type": "type.googleapis.com/google.rpc.QuotaFailure", "violations": [{"quotaId": "`+id+`"}]}`,
		`{"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "26s"}`)
}

func TestGeminisErrors(t *testing.T) {
	for name, c := range map[string]struct {
		response response
		sentinel error
		words    string
	}{
		"endless rate limit": {gemini(429, "RESOURCE_EXHAUSTED", "Resource has been exhausted (e.g. check quota)."), fact.ErrUnavailable, "HTTP 429: Resource has been"},
		"daily quota":        {geminiQuota("GenerateRequestsPerDayPerProjectPerModel-FreeTier"), fact.ErrRefused, "run again tomorrow"},
		"bad key":            {gemini(400, "INVALID_ARGUMENT", "API key not valid. Please pass a valid API key."), fact.ErrRefused, "was not accepted"},
		"long prompt":        {gemini(400, "INVALID_ARGUMENT", "The input token count (134123) exceeds the maximum number of tokens allowed (131072)."), nil, "split.max_chars"},
	} {
		t.Run(name, func(t *testing.T) {
			_, settings := scripted(t, always(c.response))
			_, err := newExtractor(t, settings).Extract(t.Context(), fact.Input{Text: passage})
			wantError(t, err, c.sentinel, c.words)
		})
	}
}

func TestTheReplysRoomShrinksBeforeThePassageDoes(t *testing.T) {
	vLLM := func(limit, prompt, room int) response {
		return modeltest.Error(400, "", fmt.Sprintf("This model's maximum context length is %d tokens. However, you requested %d output tokens and "+
			"your prompt contains at least %d input tokens, for a total of at least %d tokens. "+
			"Please reduce the length of the input prompt or the number of requested output tokens.", limit, room, prompt, prompt+room))
	}
	openAI := func(limit, prompt, room int) response {
		return modeltest.Error(429, "rate_limit_exceeded", fmt.Sprintf("Request too large for m on tokens per min (TPM): Limit %d, Requested %d. "+
			"The input or output tokens must be reduced in order to run successfully.", limit, prompt+room))
	}
	text := strings.Repeat("Ada works at Norvane. ", 60)
	for name, c := range map[string]struct {
		refuse       func(limit, prompt, room int) response
		limit, parts int
	}{
		"a context as large as max_tokens": {vLLM, 4096, 1},
		"just enough for the usual reply":  {vLLM, 900, 1},
		"too little for the usual reply":   {vLLM, 700, 2},
		"a token rate below max_tokens":    {openAI, 3000, 1},
	} {
		t.Run(name, func(t *testing.T) {
			_, settings := scripted(t, func(r request) response {
				room, _ := strconv.Atoi(string(r.Fields["max_tokens"]))
				if prompt := len(r.Prompt+r.Text) / 4; prompt+room > c.limit {
					return c.refuse(c.limit, prompt, room)
				}
				return response{Content: answer}
			})
			reply, err := newExtractor(t, settings).Extract(t.Context(), fact.Input{Text: text})
			if err != nil || len(reply.Relationships) != c.parts {
				t.Errorf("the passage was sent in %d parts, want %d; error %v", len(reply.Relationships), c.parts, err)
			}
		})
	}
}

// Ollama cuts a prompt that is over its context to the first tokens and half of the rest.
func TestAPromptThatOllamaCutToHalfIsNoticed(t *testing.T) {
	for name, c := range map[string]struct {
		context, keep int
		reply         string
	}{
		"the default context": {4096, 4, answer},
		"with a start token":  {4096, 5, answer},
		"a decimal context":   {5000, 4, answer},
		"no answer":           {4096, 4, ""},
	} {
		t.Run(name, func(t *testing.T) {
			server, settings := scripted(t, func(r request) response {
				tokens := len(r.Prompt)/4 + len(r.Text)/3
				if tokens > c.context {
					return response{Content: c.reply, PromptTokens: c.context - (c.context-c.keep)/2}
				}
				return response{Content: answer, PromptTokens: tokens}
			})
			extractor := newExtractor(t, settings)
			// The first prompt fits, and is longer than what is left of the second. Neither has words to count.
			for i, size := range []int{3500, 6000} {
				reply, err := extractor.Extract(t.Context(), fact.Input{Text: strings.Repeat("字", size)})
				if err != nil || len(reply.Relationships) != i+1 {
					t.Errorf("%d characters were read in %d parts; error %v", size, len(reply.Relationships), err)
				}
			}
			if settings.Budget.Spent() != server.Tokens() {
				t.Errorf("%d tokens counted of %d", settings.Budget.Spent(), server.Tokens())
			}
		})
	}
}
