package model

import (
	"strings"
	"unicode/utf8"
)

// halve cuts text at the strongest boundary in its middle half.
func halve(text string) (left, right string, ok bool) {
	const shortest = 32
	if len(text) < shortest {
		return "", "", false
	}
	middle, reach := len(text)/2, len(text)/4
	for _, boundary := range []string{"\n\n", ". ", "。", "\n", " ", ""} {
		for distance := range reach {
			for _, at := range []int{middle - distance, middle + distance} {
				if utf8.RuneStart(text[at]) && strings.HasSuffix(text[:at], boundary) {
					left, right = strings.TrimSpace(text[:at]), strings.TrimSpace(text[at:])
					return left, right, left != "" && right != ""
				}
			}
		}
	}
	return "", "", false
}
