package upstream

import (
	"regexp"
	"sync"
)

// OwnOutput is the key under which a file that graph-sync wrote is counted in
// fact.Listing.Skipped.
const OwnOutput = "graph-sync's own output"

// ownOutput matches from the first byte, so a document that only quotes a report
// is still a document.
var ownOutput = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\A\x{FEFF}?\s*(?:` +
		// This is the report, or a served page. A browser that saves one may add a comment and change the spacing.
		`(?is:<!doctype html>.*<meta http-equiv="Content-Security-Policy".*(?:<title>Run \d+ of [^<]* · graph-sync</title>|<meta name="generator" content="graph-sync"))` +
		// This is the first line of changes.
		`|(?:after run \d+ \([\d :-]+\)|from the start of the history) to run \d+ \([\d :-]+\): \w` +
		// This is the start of the metrics.
		`|# HELP graph_sync_` +
		// This is the first line of an export.
		`|\{"kind":"document","id":".*","sha256":"[0-9a-f]{64}"` +
		// These are report, log, changes, search, show and why with --json.
		`|\{"version":\d+,(?:"collection":"[^"]*","run":\{"id":\d+,"operation":|"runs":\[(?:\{"id":\d+,"operation":|\],"events":\[\{"run":\d)` +
		`|"since":\{"run":\d+.*"until":\{"run":\d|"facts":\[\],"(?:withdrawn":\[\{"action|corrections":\[\{"says)":` +
		`|"mode":"\w+",(?:"base":"\w+",)?"hits":\[\{"document":|"document":\{"id":"(?:[^"\\]|\\.)*","title":|"(?:facts|entities)":\[\{"entity":\{"type":))`)
})

// IsOwnOutput reports whether graph-sync wrote data, under whatever name it was
// saved. Such output quotes documents, so reading it would keep their words in
// the graph after they were deleted or purged.
func IsOwnOutput(data []byte) bool {
	const head = 2 << 10
	return ownOutput().Match(data[:min(len(data), head)])
}
