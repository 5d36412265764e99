//go:build model

package model_test

import (
	"errors"
	"os"
	"strings"
	"testing"

	"graphsync/fact"
	"graphsync/internal/model"
)

// The models are tiny: these tests are of the protocol, not of the facts' quality.

func realService(t *testing.T, kind string) model.Service {
	t.Helper()
	service := model.Service{
		BaseURL: os.Getenv("MODEL_TEST_" + kind + "_URL"),
		Model:   os.Getenv("MODEL_TEST_" + kind + "_MODEL"),
		Budget:  model.NewBudget(0),
	}
	if service.BaseURL == "" || service.Model == "" {
		t.Fatalf("MODEL_TEST_%s_URL or MODEL_TEST_%[1]s_MODEL is not set: run scripts/test-model.sh", kind)
	}
	return service
}

func TestRealModelExtracts(t *testing.T) {
	const text = "Marie Curie married Pierre Curie."
	service := realService(t, "CHAT")
	extractor := newExtractor(t, model.Extraction{Service: service, Labels: []string{"Person"}, MaxOutputTokens: 400})
	reply, err := extractor.Extract(t.Context(), fact.Input{Text: text})
	if err != nil {
		t.Fatal(err)
	}
	input, output := extractor.Estimate(fact.Input{Text: text})
	t.Logf("estimated %d+%d tokens; reply %+v", input, output, reply)
	if len(reply.Entities) == 0 || !strings.Contains(reply.Entities[0].Name, "Curie") || reply.Validate() != nil {
		t.Error("want a Curie, and unique ids")
	}
	if reply.Tokens < input/2 || reply.Tokens != service.Budget.Spent() {
		t.Errorf("the reply cost %d tokens and the budget counted %d", reply.Tokens, service.Budget.Spent())
	}
}

func TestRealModelEmbeds(t *testing.T) {
	service := realService(t, "EMBED")
	embedder := newEmbedder(t, model.Embedding{Service: service, Dimensions: 384})
	vectors, tokens, err := embedder.Embed(t.Context(), plain("The pump moves water.", "A violin sonata.", "Pumping liquids."))
	if err != nil || tokens == 0 {
		t.Fatalf("%d tokens, error %v", tokens, err)
	}
	if far, near := dot(vectors[0], vectors[1]), dot(vectors[0], vectors[2]); near <= far {
		t.Errorf("pumps are %.2f alike, a pump and a violin %.2f", near, far)
	}

	for _, wrong := range []int{64, 1536} {
		_, _, err = newEmbedder(t, model.Embedding{Service: service, Dimensions: wrong}).Embed(t.Context(), plain("pump"))
		if !errors.Is(err, fact.ErrRefused) || !strings.Contains(err.Error(), "384") {
			t.Errorf("%d dimensions: got %v", wrong, err)
		}
	}
}

// Ollama cuts some long texts and refuses others, and llama.cpp fails them with a 500.
func TestRealModelEmbedsTheEndOfALongPassage(t *testing.T) {
	settings := model.Embedding{Service: realService(t, "EMBED"), Dimensions: 384}
	start := strings.Repeat("The pump moves water. ", 104)
	passages := []fact.Input{
		{Text: start + strings.Repeat("A violin plays a sonata. ", 30)}, {Text: start}, {Text: "A violin sonata."}, {Text: strings.Repeat("水泵需要每年更换密封件。", 50)},
	}
	vectors := embed(t, newEmbedder(t, settings), passages...)
	if with, without := dot(vectors[0], vectors[2]), dot(vectors[1], vectors[2]); with < without+0.05 {
		t.Errorf("a passage is %.2f like its own end, and %.2f without it", with, without)
	}
	if alone := embed(t, newEmbedder(t, settings), passages[3])[0]; dot(alone, vectors[3]) < 0.9999 {
		t.Error("a vector depends on its batch")
	}
}
