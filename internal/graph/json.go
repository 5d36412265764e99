package graph

import (
	"encoding/json"

	"graphsync/fact"
)

// structured are the values that are stored as JSON text, since a property cannot hold a map.
type structured interface {
	fact.Values | map[string]fact.Values | fact.Drops | fact.Context | []fact.Share | map[string]int | map[string]string | map[string]fact.Miss | map[string]fact.SourceLink
}

// toJSON gives the empty string for an empty value.
func toJSON[T structured](value T) string {
	if text := fact.CompactJSON(value); text != "null" && text != "{}" {
		return text
	}
	return ""
}

// fromJSON leaves out what it cannot parse, so that verify reports that as a difference.
func fromJSON[T structured](text string) (value T) {
	if text != "" {
		_ = json.Unmarshal([]byte(text), &value)
	}
	return value
}
