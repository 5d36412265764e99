package modeltest

import (
	"cmp"
	"encoding/json"
	"errors"
	"hash/fnv"
	"io"
	"math"
	"math/rand/v2"
	"net/http"
	"strings"
	"unicode"
)

type message struct {
	Role    string `json:"role"`
	Content string `json:"content"`
}

type choice struct {
	Message      message `json:"message"`
	FinishReason string  `json:"finish_reason"`
}

type embedding struct {
	Index     int       `json:"index"`
	Embedding []float32 `json:"embedding"`
}

type answer struct {
	Choices []choice       `json:"choices,omitempty"`
	Data    []embedding    `json:"data,omitempty"`
	Usage   map[string]int `json:"usage"`
}

func readRequest(r *http.Request) (Request, error) {
	raw, err := io.ReadAll(r.Body)
	var body struct {
		Model    string
		Messages []message
		Input    []string
	}
	request := Request{HTTP: r}
	err = errors.Join(err, json.Unmarshal(raw, &body), json.Unmarshal(raw, &request.Fields))
	request.Model, request.Inputs = body.Model, body.Input
	for _, m := range body.Messages {
		if m.Role == "system" {
			request.Prompt = m.Content
		} else {
			request.Text = m.Content
		}
	}
	return request, err
}

func (s *Server) answer(request Request, response Response, isChat bool) answer {
	prompt := cmp.Or(response.PromptTokens, (len(request.Prompt+request.Text+strings.Join(request.Inputs, ""))+3)/4)
	completion := cmp.Or(response.CompletionTokens, (len(response.Content)+3)/4)
	out := answer{Usage: map[string]int{"prompt_tokens": prompt, "completion_tokens": completion, "total_tokens": prompt + completion}}
	var dimensions int
	var seed uint64
	s.locked(func() {
		s.tokens += prompt + completion
		dimensions, seed = s.dimensions, s.seed
	})
	if isChat {
		out.Choices = []choice{{message{"assistant", response.Content}, cmp.Or(response.FinishReason, "stop")}}
		return out
	}
	if response.Vectors == nil {
		for _, text := range request.Inputs {
			response.Vectors = append(response.Vectors, Vector(text, dimensions, seed))
		}
	}
	for i, vector := range response.Vectors {
		out.Data = append(out.Data, embedding{i, vector})
	}
	return out
}

// Vector is the server's embedding of a text: the sum of a random direction for
// each word, at length 1. Texts that share words are near each other.
func Vector(text string, dimensions int, seed uint64) []float32 {
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	if len(words) == 0 {
		words = []string{""}
	}
	sum := make([]float64, dimensions)
	for _, word := range words {
		hash := fnv.New64a()
		_, _ = io.WriteString(hash, word)
		random := rand.New(rand.NewPCG(seed, hash.Sum64()))
		for i := range sum {
			sum[i] += random.Float64() - 0.5
		}
	}
	var squares float64
	for _, x := range sum {
		squares += x * x
	}
	vector := make([]float32, dimensions)
	for i, x := range sum {
		vector[i] = float32(x / math.Sqrt(squares))
	}
	return vector
}
