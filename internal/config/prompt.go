package config

import (
	"fmt"
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ReadPrompt reads extract.prompt_file, so that however an editor saved it, it
// is the same prompt and costs no extraction. No file is the empty prompt.
func ReadPrompt(path string) (string, error) {
	if path == "" {
		return "", nil
	}
	data, err := os.ReadFile(path)
	if err == nil {
		data, _, err = transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
	}
	if err != nil {
		return "", fmt.Errorf("prompt_file: %w", err)
	}
	prompt := strings.TrimSpace(strings.ReplaceAll(string(data), "\r\n", "\n"))
	if prompt == "" || strings.ContainsAny(prompt, "\x00\uFFFD") {
		return "", fmt.Errorf("prompt_file: %s is empty or not UTF-8: write the prompt there and save it as UTF-8", path)
	}
	return prompt, nil
}
