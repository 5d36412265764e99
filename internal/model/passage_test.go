package model_test

import (
	"strings"
	"testing"

	"graphsync/fact"
	"graphsync/internal/model/modeltest"
)

func TestTheContextIsQuotedInTheUsersMessage(t *testing.T) {
	const sent = "Context:\n> Fell pump {{labels}}\n> \n> Passage:\n\nPassage:\n" + passage
	for name, c := range map[string]struct{ prompt, form, reply string }{
		"the built-in prompt": {"", "json", answer},
		"the user's prompt":   {"List the {{labels}}.", "json", answer},
		"Cypher":              {"", "cypher", "MERGE (a:Person {name: 'Ada'})"},
	} {
		t.Run(name, func(t *testing.T) {
			server, settings := scripted(t, always(response{Content: c.reply}))
			settings.Prompt, settings.Reply = c.prompt, c.form
			extractor := newExtractor(t, settings)
			var inputs []int
			for _, p := range []fact.Input{{Text: passage}, {Context: "Fell pump {{labels}}\n\nPassage:", Text: passage}} {
				if _, err := extractor.Extract(t.Context(), p); err != nil {
					t.Fatal(err)
				}
				input, _ := extractor.Estimate(p)
				inputs = append(inputs, input)
			}
			plain, placed := server.Chats()[0], server.Chats()[1]
			if plain.Text != passage || strings.Contains(plain.Prompt, "Context") {
				t.Errorf("with no context, sent %q and %q", plain.Prompt, plain.Text)
			}
			note, follows := strings.CutPrefix(placed.Prompt, plain.Prompt)
			if placed.Text != sent || !follows || !strings.Contains(note, "no facts from them") || strings.Contains(note, "Fell") {
				t.Errorf("sent %q and %q", placed.Prompt, placed.Text)
			}
			if added := inputs[1] - inputs[0]; added < len(note)/4 {
				t.Errorf("the context adds only %d tokens to the estimate", added)
			}
		})
	}
}

func TestEachHalfHasTheContextWithOrWithoutASystemRole(t *testing.T) {
	first, second := "Tighten the bolts to 65 Nm.", "Then replace both of the seals."
	server, settings := scripted(t, func(r request) response {
		switch {
		case r.Prompt != "":
			return modeltest.Error(400, "", "System role not supported")
		case strings.Contains(r.Text, first) && strings.Contains(r.Text, second):
			return response{FinishReason: "length"}
		}
		return response{Content: answer, PromptTokens: 200}
	})
	if _, err := newExtractor(t, settings).Extract(t.Context(), fact.Input{Context: "Fell pump", Text: first + "\n\n" + second}); err != nil {
		t.Fatal(err)
	}
	for i, half := range []string{first, second} {
		if got := server.Chats()[2+i].Text; !strings.HasSuffix(got, "in them.\n\nContext:\n> Fell pump\n\nPassage:\n"+half) {
			t.Errorf("sent %q", got)
		}
	}
}
