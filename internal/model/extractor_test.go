package model_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"graphsync/fact"
	"graphsync/internal/model"
	"graphsync/internal/model/modeltest"
	"graphsync/internal/reply"
)

func TestExtractSendsOnePassageAndCountsTokens(t *testing.T) {
	server, settings := scripted(t, always(response{
		Content: `<think>{"entities": [{"name": "Decoy"}]}</think>` + "\n```json\n" + answer + "\n```\nAnything else?",
	}))
	settings.Labels, settings.Relationships = []string{"Person", "Company"}, []string{"WORKS_AT"}
	reply, err := newExtractor(t, settings).Extract(t.Context(), fact.Input{Text: passage})
	if err != nil || len(reply.Entities) != 2 || reply.Entities[0].Name != "Ada" || len(reply.Relationships) != 1 || server.ChatCalls() != 1 {
		t.Fatalf("%d calls gave %+v, error %v", server.ChatCalls(), reply, err)
	}
	if reply.Tokens != server.Tokens() || settings.Budget.Spent() != server.Tokens() {
		t.Errorf("tokens: reply %d, budget %d, server %d", reply.Tokens, settings.Budget.Spent(), server.Tokens())
	}
	sent := server.Chats()[0]
	if sent.Text != passage || !strings.Contains(sent.Prompt, "Company, Person") || !strings.Contains(sent.Prompt, "WORKS_AT") ||
		!strings.Contains(string(sent.Fields["response_format"]), "json_schema") || string(sent.Fields["temperature"]) != "0" ||
		sent.HTTP.Header.Get("Authorization") != "Bearer "+key {
		t.Errorf("sent %s", sent.Fields)
	}
}

func TestCypherReplies(t *testing.T) {
	server, settings := scripted(t, always(response{Content: "MERGE (a:Person {name: 'Ada'})|MATCH (n) DETACH DELETE n"}))
	settings.Reply = "cypher"
	reply, err := newExtractor(t, settings).Extract(t.Context(), fact.Input{Text: passage})
	if err != nil || len(reply.Entities) != 1 || reply.Dropped["clause outside the MERGE subset"] != 1 {
		t.Errorf("got %+v, error %v", reply, err)
	}
	if sent := server.Chats()[0]; sent.Fields["response_format"] != nil || !strings.Contains(sent.Prompt, "MERGE") {
		t.Errorf("sent %s", sent.Fields)
	}
}

func TestRepliesThatAreFailures(t *testing.T) {
	for name, c := range map[string]struct {
		response response
		want     string
	}{
		"empty":             {response{}, "empty"},
		"empty at length":   {response{FinishReason: "length"}, "cut off"},
		"cut at length":     {response{Content: answer[:70], FinishReason: "length"}, "cut off"},
		"cut and unmarked":  {response{Content: answer[:70]}, "cut off"},
		"prose":             {response{Content: "Happy to help!"}, "not an answer"},
		"filtered reply":    {response{Content: answer, FinishReason: "content_filter"}, "content filter"},
		"filtered prompt":   {modeltest.Error(400, "content_filter", "The prompt was filtered."), "content filter"},
		"refusal":           {response{Body: `{"choices": [{"message": {"content": null, "refusal": "No."}}]}`}, "refused: No."},
		"a web page":        {response{Body: "<html>Sign in</html>"}, "not a chat completion"},
		"an echoed key":     {modeltest.Error(400, "", "bad request from "+key), "from [key]"},
		"an echoed passage": {response{Status: 400, Body: `{"error": {"message": "bad JSON", "failed_generation": "invalid_api_key temperature"}}`}, "bad JSON"},
	} {
		t.Run(name, func(t *testing.T) {
			server, settings := scripted(t, always(c.response))
			reply, err := newExtractor(t, settings).Extract(t.Context(), fact.Input{Text: passage})
			wantError(t, err, nil, c.want)
			if len(reply.Entities) > 0 || server.ChatCalls() != 1 || settings.Budget.Spent() < server.Tokens() {
				t.Errorf("%d calls, %d tokens counted of %d, reply %+v", server.ChatCalls(), settings.Budget.Spent(), server.Tokens(), reply)
			}
		})
	}
}

func TestEmptyListsAndContentPartsAreResults(t *testing.T) {
	for body, want := range map[string]int{
		`"{\"entities\": [], \"relationships\": []}"`:                                                0,
		`[{"type": "thinking", "text": "{"}, {"type": "text", "text": "{\"entities\": [\"Ada\"]}"}]`: 1,
	} {
		_, settings := scripted(t, always(response{Body: `{"choices": [{"message": {"content": ` + body + `}}]}`}))
		reply, err := newExtractor(t, settings).Extract(t.Context(), fact.Input{Text: passage})
		if err != nil || len(reply.Entities) != want || reply.Tokens == 0 {
			t.Errorf("got %+v, error %v; want %d entities, and tokens estimated", reply, err, want)
		}
	}
}

// firstAndLast answers with the passage's first and last words, always under the same ids.
func firstAndLast(r request) response {
	words := strings.Fields(r.Text)
	return response{Content: fmt.Sprintf(`{"entities": [{"id": 1, "name": %q}, {"id": 2, "name": %q}], "relationships": [{"from": 1, "to": 2}]}`,
		words[0], words[len(words)-1])}
}

func TestTooMuchIsRetriedOnHalves(t *testing.T) {
	filler := strings.Repeat(" and so on", 40)
	text := "Ada" + filler + " Norvane\n\nBo" + filler + " Tellick"
	for name, failure := range map[string]response{
		"cut off":      {Content: answer[:70], FinishReason: "length"},
		"over context": {Status: 400, Body: `{"error": {"code": 400, "message": "request exceeds the available context size", "type": "exceed_context_size_error"}}`},
		"silently cut": {Content: answer, PromptTokens: 512},
		"cut to less":  {Content: answer, PromptTokens: 260},
	} {
		t.Run(name, func(t *testing.T) {
			server, settings := scripted(t, func(r request) response {
				if len(r.Text) >= len(text) {
					return failure
				}
				return firstAndLast(r)
			})
			settings.Prompt = strings.Repeat("a ", 120)
			reply, err := newExtractor(t, settings).Extract(t.Context(), fact.Input{Text: text})
			names := map[string]string{}
			for _, e := range reply.Entities {
				names[e.ID] = e.Name
			}
			var links []string
			for _, r := range reply.Relationships {
				links = append(links, names[r.From]+">"+names[r.To])
			}
			if err != nil || !slices.Equal(links, []string{"Ada>Norvane", "Bo>Tellick"}) || reply.Tokens != server.Tokens() {
				t.Errorf("links %v, %d of %d tokens, error %v", links, reply.Tokens, server.Tokens(), err)
			}
		})
	}
}

func TestHalvingIsBoundedAndAllOrNothing(t *testing.T) {
	server, settings := scripted(t, func(r request) response {
		if strings.Contains(r.Text, "毒") {
			return response{FinishReason: "length"}
		}
		if strings.Contains(r.Text, "\uFFFD") {
			t.Error("a character was cut")
		}
		return firstAndLast(r)
	})
	reply, err := newExtractor(t, settings).Extract(t.Context(), fact.Input{Text: strings.Repeat("字", 301) + "毒"})
	wantError(t, err, nil, "max_output_tokens")
	if server.ChatCalls() != 5 || len(reply.Entities) > 0 || reply.Tokens != server.Tokens() {
		t.Errorf("%d calls gave %+v", server.ChatCalls(), reply)
	}
}

func TestAPromptOfARoundSizeByChanceIsKept(t *testing.T) {
	server, settings := scripted(t, func(r request) response {
		return response{Content: answer, PromptTokens: 512 + len(r.Text) - len(passage)}
	})
	reply, err := newExtractor(t, settings).Extract(t.Context(), fact.Input{Text: passage})
	if err != nil || len(reply.Entities) != 2 || server.ChatCalls() != 2 {
		t.Errorf("%d calls gave %+v, error %v", server.ChatCalls(), reply, err)
	}
}

func TestWhatAServerRejectsIsDroppedAndRemembered(t *testing.T) {
	for name, c := range map[string]struct {
		rejections map[string]string // by a piece of the request
		keeps      string
	}{
		"no schema": {map[string]string{`"json_schema"`: "'response_format' of type 'json_schema' is not supported with this model."}, `"json_object"`},
		"no format": {map[string]string{`"response_format"`: "Unknown parameter: response_format"}, `"temperature"`},
		"no system": {map[string]string{`"system"`: "System role not supported"}, "Extract a knowledge graph"},
		"reasoning": {map[string]string{
			`"max_tokens"`:  "Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.",
			`"temperature"`: "Unsupported value: 'temperature' does not support 0 with this model.",
		}, `"max_completion_tokens":4096`},
	} {
		t.Run(name, func(t *testing.T) {
			server, settings := scripted(t, func(r request) response {
				body, _ := json.Marshal(r.Fields)
				for piece, message := range c.rejections {
					if strings.Contains(string(body), piece) {
						return modeltest.Error(400, "", message)
					}
				}
				if !strings.Contains(string(body), c.keeps) {
					t.Errorf("gave up %s too", c.keeps)
				}
				return response{Content: answer}
			})
			extractor := newExtractor(t, settings)
			errs := extractAtOnce(t, extractor, 8)
			server.Reset()
			errs = append(errs, extractAtOnce(t, extractor, 1)...)
			if slices.ContainsFunc(errs, func(err error) bool { return err != nil }) || server.ChatCalls() != 1 {
				t.Errorf("errors %v; a later passage took %d calls", errs, server.ChatCalls())
			}
		})
	}
}

func TestASmallContextGetsASmallerReply(t *testing.T) {
	_, settings := scripted(t, func(r request) response {
		if string(r.Fields["max_tokens"]) != "1024" {
			return modeltest.Error(400, "", "This model's maximum context length is 2048 tokens. However, you requested more (200 in the messages, more in the completion).")
		}
		return response{Content: answer}
	})
	if _, err := newExtractor(t, settings).Extract(t.Context(), fact.Input{Text: passage}); err != nil {
		t.Error(err)
	}
}

func TestExtractorFingerprint(t *testing.T) {
	type settings = model.Extraction
	of := func(prompt string, change func(*settings)) string {
		s := settings{Service: serviceAt("http://127.0.0.1:1/v1"), Labels: []string{"A", "B"}, Prompt: prompt}
		change(&s)
		return newExtractor(t, s).Fingerprint()
	}
	relabel := func(s *settings) { s.Labels = []string{"A"} }
	for name, c := range map[string]struct {
		prompt  string
		change  func(*settings)
		differs bool
	}{
		"model":              {"", func(s *settings) { s.Model = "n" }, true},
		"identity":           {"", func(s *settings) { s.Identity = "v2" }, true},
		"prompt":             {"", func(s *settings) { s.Prompt = "p" }, true},
		"reply":              {"p", func(s *settings) { s.Reply = "cypher" }, true},
		"relationships":      {"", func(s *settings) { s.Relationships = []string{"R"} }, true},
		"labels":             {"", relabel, true},
		"labels in a prompt": {"p {{labels}}", relabel, true},
		"unused labels":      {"p", relabel, false},
		"order of labels":    {"", func(s *settings) { s.Labels = []string{"B", "A"} }, false},
		"transport": {"", func(s *settings) {
			s.BaseURL, s.Key.Secret, s.Timeout, s.RequestsPerMinute, s.TokensPerMinute, s.Reply = "http://127.0.0.1:2", "k", 1, 1, 1, "json"
		}, false},
	} {
		if differs := of(c.prompt, c.change) != of(c.prompt, func(*settings) {}); differs != c.differs {
			t.Errorf("%s: fingerprint differs: %v", name, differs)
		}
	}
}

func TestBadSettingsAreNamed(t *testing.T) {
	for want, change := range map[string]func(*model.Extraction){
		"base_url must be": func(s *model.Extraction) { s.BaseURL = "" },
		"user or password": func(s *model.Extraction) { s.BaseURL = "http://u:" + key + "@127.0.0.1:1" },
		"model is not set": func(s *model.Extraction) { s.Model = "" },
		"json or cypher":   func(s *model.Extraction) { s.Reply = "xml" },
		"line break":       func(s *model.Extraction) { s.Key.Secret = key + "\nx" },
	} {
		settings := model.Extraction{Service: serviceAt("http://127.0.0.1:1/v1")}
		change(&settings)
		_, err := model.NewExtractor(settings)
		wantError(t, err, nil, want)
	}
}

func TestAReplyCutByTheBudgetIsNotThePassagesFault(t *testing.T) {
	server, settings := scripted(t, always(response{FinishReason: "length"}))
	settings.Budget = model.NewBudget(600)
	_, err := newExtractor(t, settings).Extract(t.Context(), fact.Input{Text: passage + " " + passage})
	wantError(t, err, fact.ErrBudget, "did not cover a reply")
	var allowed int
	if err := json.Unmarshal(server.Chats()[0].Fields["max_tokens"], &allowed); err != nil || allowed >= 600 || server.ChatCalls() != 1 {
		t.Errorf("%d calls, the first allowed %d tokens", server.ChatCalls(), allowed)
	}
}

// A changed fingerprint makes every user pay again. Only a raised version makes that wait for their consent.
func TestFingerprintsChangeOnlyWithAVersion(t *testing.T) {
	settings := serviceAt("http://127.0.0.1:1")
	got := map[string]string{"embedder": newEmbedder(t, model.Embedding{Service: settings, Dimensions: 8}).Fingerprint()[:8]}
	for _, form := range []string{"json", "cypher"} {
		got[form+" "+model.Version+" "+reply.Version] = newExtractor(t, model.Extraction{Service: settings, Reply: form}).Fingerprint()[:8]
	}
	if want := map[string]string{"json 1 1": "7c666185", "cypher 1 1": "1f8c68a1", "embedder": "1df99fd9"}; !maps.Equal(got, want) {
		t.Errorf("got %v, want %v: raise model.Version with a built-in prompt, and leave the embedder's fingerprint as it is", got, want)
	}
}
