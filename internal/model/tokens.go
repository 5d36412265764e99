package model

import "unicode/utf8"

// estimateTokens guesses without a tokenizer, since each model has its own: a
// token for four ASCII characters, two digits, two accented or Cyrillic
// letters, or one character of any other script.
func estimateTokens(text string) int {
	quarters := 0
	for _, r := range text {
		switch size := utf8.RuneLen(r); {
		case size > 2:
			quarters += 4
		case size == 2 || '0' <= r && r <= '9':
			quarters += 2
		default:
			quarters++
		}
	}
	return (quarters + 3) / 4
}

// estimateInput guesses the tokens of a text to embed, with those that mark its start and its end.
func estimateInput(text string) int { return 2 + estimateTokens(text) }

// mostTokens is more than a text to embed takes with the usual tokenizers: a token for
// two small letters or spaces, and one for every other byte.
func mostTokens(text string) int {
	halves := 0
	for _, c := range []byte(text) {
		if halves++; c != ' ' && (c < 'a' || c > 'z') {
			halves++
		}
	}
	return 2 + (halves+1)/2
}

// withMargin is what to reserve for an estimated input.
func withMargin(tokens int) int { return tokens + tokens/2 }

// cost is what a request is expected to take.
type cost struct {
	input, output int
	maxOutput     int
}

type usage struct {
	Prompt     int `json:"prompt_tokens"`
	Completion int `json:"completion_tokens"`
	Total      int `json:"total_tokens"`
}

// Some servers count reasoning in the total alone.
func (u usage) tokens() int { return max(0, u.Total, u.Prompt+u.Completion) }
