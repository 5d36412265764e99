package fact

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"net/url"
	"strconv"
	"strings"
	"time"
)

// Pointer is what the graph records of a document: its active generation, or
// its tombstone. It is enough to tell whether the document needs work.
type Pointer struct {
	ID string `json:"id"`
	// Generation is empty if the graph never had the document.
	Generation Token `json:"generation"`
	Deleted    bool  `json:"deleted,omitempty"`

	URI    string `json:"uri,omitempty"`
	Format Format `json:"format,omitempty"`
	SHA256 string `json:"sha256,omitempty"`
	Size   int64  `json:"size,omitempty"`
	// Modified is when upstream got these bytes, in seconds since 1970. The first release stored none.
	Modified int64 `json:"modified,omitempty"`
	// Permalink is that of the commit at which the bytes were read, if they come from a repository.
	Permalink Permalink `json:"permalink,omitempty"`

	// Title is empty if the document has none but its file's name.
	Title     string    `json:"title,omitempty"`
	Positions Positions `json:"positions,omitempty"`

	// Recipe covers all settings that shape the passages and claims, Claiming those
	// that lead from a passage to its claims, and Extraction the extractors alone.
	// With several extractors, Claiming has a fingerprint for each paid one, with spaces between.
	Recipe     string `json:"recipe,omitempty"`
	Claiming   string `json:"claiming,omitempty"`
	Extraction string `json:"extraction,omitempty"`
	// Versions names the stages of graph-sync that built it, each with its version.
	Versions string `json:"versions,omitempty"`
	// Links are the links that the rules extractor found, and Resolved is a
	// fingerprint of the document's id and of where they led.
	Links    []string `json:"links,omitempty"`
	Resolved string   `json:"resolved,omitempty"`
	// DeadLinks are the links that led nowhere, as they are written.
	DeadLinks []string `json:"dead_links,omitempty"`
	// LinkNames are the addresses, slugs and aliases that the document gives itself, and that links can use.
	LinkNames []string `json:"link_names,omitempty"`

	// Omitted counts, by kind, what the file has and its passages lack.
	Omitted Drops `json:"omitted,omitempty"`

	// Extractors counts each extractor's claims before any correction. A name starts with the extractor's kind.
	Extractors map[string]int `json:"extractors,omitempty"`
	// Corrections identifies those that overrule some of the document's claims.
	Corrections []string `json:"corrections,omitempty"`
	// Records counts those to which a mapping gave a name.
	Records int `json:"records,omitempty"`
	// Unmatched holds the parts of mappings that found nothing in the document, by their descriptions.
	Unmatched map[string]Miss `json:"unmatched,omitempty"`

	Passages int `json:"passages,omitempty"`
	Claims   int `json:"claims,omitempty"`
	// Adopted says that some claims come from backfill, not from extraction.
	Adopted bool `json:"adopted,omitempty"`

	// MovedTo is set on the tombstone of a document that now has another id.
	MovedTo string `json:"moved_to,omitempty"`

	Decision Decision `json:"decision,omitzero"`
	// Hold can change while the generation stays. HoldRevision is the revision that last did so.
	Hold         Hold  `json:"hold,omitzero"`
	HoldRevision Token `json:"hold_revision,omitempty"`
}

// Live reports whether the document is in the graph.
func (p Pointer) Live() bool { return p.Generation != "" && !p.Deleted }

// Date is when the document last changed upstream, or else when it was published.
func (p Pointer) Date() time.Time {
	return time.Unix(cmp.Or(p.Modified, p.Generation.Time().Unix()), 0).UTC()
}

// Address is where a person opens the document, given the setting public_url of each source.
func (p Pointer) Address(publicURLs map[string]string) string {
	if source, name := SplitID(p.ID); publicURLs[source] != "" {
		return strings.TrimSuffix(publicURLs[source], "/") + (&url.URL{Path: "/" + name}).EscapedPath()
	}
	return p.URI
}

// Fingerprints name the ways in which the document's claims were made. There are none if they must not be reused.
func (p Pointer) Fingerprints() []string {
	if p.Recipe == "" {
		return nil
	}
	return append(strings.Fields(p.Claiming), p.Recipe)
}

// Found counts the claims of the extractors of one kind, or of all if it is empty, before any correction.
func (p Pointer) Found(kind string) (claims int) {
	if p.Extractors == nil && kind == "" {
		return p.Claims
	}
	for name, n := range p.Extractors {
		if strings.HasPrefix(name, kind) {
			claims += n
		}
	}
	return claims
}

// The kinds of extractor, as the settings name them.
const (
	ByRules   = "rules"
	ByRecords = "records"
	ByModel   = "llm"
	ByCommand = "command"
)

// Corrections are published as one document, in a source that has no upstream.
const (
	CorrectionsSource = "~corrections"
	CorrectionsID     = CorrectionsSource + "/all"
)

// Decision is what an operator decided about a document. Of two, the later applies.
type Decision struct {
	// Verdict is empty once a decision has been cleared.
	Verdict Verdict `json:"verdict,omitempty"`
	At      Token   `json:"at,omitempty"`
	// SHA256 is the digest of the upstream version that a restore ruled on. With the verdict
	// Restored, that version stays out. With no verdict, it comes in although it has purged text.
	SHA256 string `json:"sha256,omitempty"`
	// Purged holds the digests by which a purged document's bytes and text are recognised.
	Purged string `json:"purged,omitempty"`
}

// Verdict is what an operator decided.
type Verdict string

// The verdicts.
const (
	// Deleted keeps a document out although upstream has it.
	Deleted Verdict = "deleted"
	// Purged is Deleted, with no copy kept.
	Purged Verdict = "purged"
	// Restored keeps a document in although upstream lacks it.
	Restored Verdict = "restored"
)

// Excludes reports whether the document must stay out of the graph.
func (d Decision) Excludes() bool { return d.Verdict == Deleted || d.Verdict == Purged }

// Token never repeats, even after a backup is restored, and sorts by time.
type Token string

// Next returns a new token that sorts after t, whatever the clocks of other
// hosts said.
func (t Token) Next(now time.Time) Token {
	var salt [8]byte
	_, _ = rand.Read(salt[:]) // documented never to fail
	return Token(fmt.Sprintf("%016x%x", max(now.UnixNano(), t.Time().UnixNano()+1), salt))
}

// FirstToken returns a value that sorts before each token that was made at or after a time.
func FirstToken(at time.Time) Token {
	return Token(fmt.Sprintf("%016x", int64(max(0, at.Sub(time.Unix(0, 0)))))) // UnixNano overflows after the year 2262
}

// Time returns when the token was made.
func (t Token) Time() time.Time {
	nanoseconds, _ := strconv.ParseInt(string(t[:min(len(t), 16)]), 16, 64)
	return time.Unix(0, nanoseconds)
}

// Miss is a part of a mapping that found nothing in a document.
type Miss struct {
	// Fields are some of those that the document has in that place.
	Fields []string `json:"fields,omitempty"`
	// Under describes the mapping that the part belongs to, if there is one.
	Under string `json:"under,omitempty"`
}
