package adopt

import (
	"encoding/json"
	"fmt"
	"strings"
)

// Staged is an entry of a MERGE-per-page pipeline's manifest.json. Its
// last_error is not read, since a service's error can quote a key.
type Staged struct {
	Origin   string `json:"origin"`
	ETag     string `json:"etag"`
	Modified string `json:"last_modified"`
	SHA256   string `json:"sha256"`
	Status   string `json:"status"`
	Attempts int    `json:"attempt_count"`
}

// ReadStaged reads a manifest.json, and returns its entries by their document id.
func ReadStaged(data []byte) (map[string]Staged, error) {
	var entries map[string]Staged
	if err := json.Unmarshal([]byte(strings.TrimPrefix(string(data), "\uFEFF")), &entries); err != nil {
		return nil, fmt.Errorf("it is not one object of entries by document id: %w", err)
	}
	for id, entry := range entries {
		if !entry.Processed() && entry.Status != "pending" && entry.Status != "failed" {
			return nil, fmt.Errorf("%.200q has the status %.40q, not pending, processed or failed", Public(id), entry.Status)
		}
	}
	return entries, nil
}

// Processed reports whether the graph holds the facts of the staged version.
func (s Staged) Processed() bool { return s.Status == "" || s.Status == "processed" }

// Differs reports whether today's document is known to be another version. A
// web page was staged as its plain text, so only its validators can tell.
func (s Staged) Differs(sha256, etag, modified string, webPage bool) bool {
	switch {
	case strings.EqualFold(s.SHA256, sha256):
		return false
	case !webPage && s.SHA256 != "":
		return true
	case s.ETag != "" && etag != "":
		return strings.TrimPrefix(s.ETag, "W/") != strings.TrimPrefix(etag, "W/")
	}
	return s.Modified != "" && modified != "" && s.Modified != modified
}
