package model

import (
	"context"
	"encoding/json"
	"errors"
	"strings"

	"graphsync/fact"
)

type format int

const (
	schemaFormat format = iota
	objectFormat
	noFormat
)

// dialect is the form of request that a server takes. It starts at the fullest
// and gives up what the server rejects, so no list of models goes stale.
type dialect struct {
	format format
	// Reasoning models want max_completion_tokens, and no temperature.
	completionTokens, noTemperature bool
	// Some chat templates have no system role.
	noSystem bool
}

// without returns the dialect that avoids a fault, if there is one.
func (d dialect) without(f *fault) (dialect, bool) {
	switch {
	case !d.completionTokens && f.rejects("max_completion_tokens"):
		d.completionTokens = true
	case !d.noTemperature && f.rejects("temperature"):
		d.noTemperature = true
	case d.format < noFormat && f.rejects("response_format", "response format", "json_schema", "json_object", "json mode", "structured output", "grammar"):
		d.format++
	case !d.noSystem && f.rejects("system role", "'system'", "system message"):
		d.noSystem = true
	default:
		return d, false
	}
	return d, true
}

type chatRequest struct {
	Model               string          `json:"model"`
	Messages            []message       `json:"messages"`
	Temperature         *int            `json:"temperature,omitempty"`
	MaxTokens           int             `json:"max_tokens,omitempty"`
	MaxCompletionTokens int             `json:"max_completion_tokens,omitempty"`
	ResponseFormat      json.RawMessage `json:"response_format,omitempty"`
}

type message struct {
	Role    string `json:"role"`
	Content string `json:"content"`
}

func (d dialect) encode(model, prompt string, p fact.Input, maxOutput int) ([]byte, error) {
	system, user := messages(p, prompt)
	req := chatRequest{Model: model, Messages: []message{{"system", system}, {"user", user}}, MaxTokens: maxOutput}
	if d.noSystem {
		req.Messages = []message{{"user", system + "\n\n" + labelled(p)}}
	}
	if d.completionTokens {
		req.MaxTokens, req.MaxCompletionTokens = 0, maxOutput
	}
	if !d.noTemperature {
		req.Temperature = new(0)
	}
	switch d.format {
	case schemaFormat:
		req.ResponseFormat = []byte(`{"type":"json_schema","json_schema":{"name":"facts","schema":` + string(replySchema()) + `}}`)
	case objectFormat:
		req.ResponseFormat = []byte(`{"type":"json_object"}`)
	case noFormat:
	}
	return json.Marshal(req)
}

// completion is a model's reply. Its tokens are set even beside an error.
type completion struct {
	facts fact.Reply
	// flaw says why there are no facts.
	flaw                 error
	finish               string
	promptTokens, tokens int
}

func (e *Extractor) complete(ctx context.Context, p fact.Input, expected cost) (completion, error) {
	var out completion
	var used dialect
	rationed := false
	res, err := e.client.call(ctx, request{
		budget: e.client.service.Budget,
		cost:   &expected,
		// A response holds the reply with JSON's escapes, and may hold the model's reasoning twice.
		limit: responseLimit(4 * maxTokenBytes * e.maxOutput),
		read: func(body []byte) error {
			answer, err := firstChoice(body)
			if err == nil {
				out.finish = answer.Finish
				out.facts, out.flaw = e.read(answer, rationed)
			}
			return err
		},
		body: func(allowed int) ([]byte, error) {
			used = *e.dialect.Load()
			rationed = allowed < expected.maxOutput
			return used.encode(e.client.service.Model, e.prompt, p, allowed)
		},
		adapt: func(f *fault) bool {
			// This is not remembered, because the room for a reply depends on the passage's length.
			if f.wantsShorterReply() {
				room := expected.maxOutput
				expected.maxOutput = max(room/2, expected.output)
				return expected.maxOutput < room
			}
			next, ok := used.without(f)
			// Workers meet the same fault together, and must take one step, not one each.
			if current := e.dialect.Load(); ok && *current == used {
				e.dialect.CompareAndSwap(current, &next)
			}
			return ok
		},
	})
	out.tokens, out.promptTokens = res.tokens, res.usage.Prompt
	return out, err
}

// choice is the model's answer within a chat completion.
type choice struct {
	Message struct {
		Content content `json:"content"`
		Refusal string  `json:"refusal"`
	} `json:"message"`
	Finish string `json:"finish_reason"`
}

func firstChoice(raw []byte) (*choice, error) {
	var body struct {
		// Items past the end of an array are skipped, so a flood of them takes no memory.
		Choices [1]*choice `json:"choices"`
	}
	if json.Unmarshal(raw, &body) != nil || body.Choices[0] == nil {
		return nil, errors.New("the response is not a chat completion; check base_url")
	}
	return body.Choices[0], nil
}

// content is a string, or a list of parts of which only the text is the answer.
type content string

func (c *content) UnmarshalJSON(raw []byte) error {
	if raw[0] != '[' {
		return json.Unmarshal(raw, (*string)(c))
	}
	var parts []struct{ Type, Text string }
	err := json.Unmarshal(raw, &parts)
	var text strings.Builder
	for _, part := range parts {
		if part.Type == "text" {
			text.WriteString(part.Text)
		}
	}
	*c = content(text.String())
	return err
}
