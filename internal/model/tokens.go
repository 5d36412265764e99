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
