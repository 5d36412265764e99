package web

import (
	"bytes"
	"compress/flate"
	"encoding/base64"
	"encoding/json"
	"io"
	"iter"
	"slices"
	"strings"

	"graphsync/fact"
	"graphsync/internal/parse/html"
)

// record is what a visit to one address found: enough to stand in for the body
// after a 304. Links are paths in scope.
type record struct {
	ETag     string `json:"e,omitempty"`
	Modified string `json:"m,omitempty"`
	// Format is empty if the address is no document, and Skip may then say why.
	Format fact.Format `json:"f,omitempty"`
	Skip   string      `json:"k,omitempty"`
	Stamp  string      `json:"s,omitempty"`
	// Body is a digest of a page as it was sent, when it first gave this Stamp.
	Body string `json:"h,omitempty"`
	// Gist and Size describe a page's text less its links' targets, which differ
	// where one page is served at two addresses.
	Gist  string   `json:"g,omitempty"`
	Size  int      `json:"n,omitempty"`
	Links []string `json:"l,omitempty"`
	// Omitted counts what a page has and its text lacks.
	Omitted fact.Omitted `json:"u,omitempty"`
	// Outside holds linked files that are on the site but not in scope.
	Outside   []string `json:"o,omitempty"`
	To        string   `json:"t,omitempty"`
	Canonical string   `json:"c,omitempty"`
	Password  bool     `json:"p,omitempty"`
	// Mapped is set if a sitemap names the address, and Fed if only a feed does or did.
	Mapped bool `json:"x,omitempty"`
	Fed    bool `json:"y,omitempty"`
	// Signed is set if the address was asked for with a signature.
	Signed bool `json:"q,omitempty"`
	// Before is set while a page is collapsed.
	Before *outline `json:"b,omitempty"`
}

// sameContent reports whether two records are proven to come from the same content upstream.
func (r record) sameContent(other record) bool {
	if r.Body != "" && r.Body == other.Body {
		return true
	}
	return r.ETag == other.ETag && (r.ETag != "" || r.Modified != "" && r.Modified == other.Modified)
}

// outline is the shape of a page when it was last whole.
type outline struct {
	Size  int      `json:"n,omitempty"`
	Links []string `json:"l,omitempty"`
}

func (r record) whole() outline {
	if r.Before != nil {
		return *r.Before
	}
	return outline{r.Size, r.Links}
}

// memo is an entry's own record. Addresses that are visited but not listed, such
// as redirects and hubs that the filter leaves out, have no entry to keep theirs,
// so the first entry of a listing carries them all.
type memo struct {
	Recipe string `json:"v"`
	Hidden bool   `json:"h,omitempty"`
	Self   record `json:"r"`
	// Carrier rises when another entry becomes the first.
	Carrier int               `json:"c,omitempty"`
	Others  map[string]record `json:"o,omitempty"`
}

// recipe changes when the same answer could give another record.
func (s *Site) recipe() string {
	return fact.Fingerprint("3", html.Version, s.scope.origin, s.scope.folder)[:8]
}

// memoWriter reuses one compressor, which is costly to make.
type memoWriter struct{ packer *flate.Writer }

func (w *memoWriter) encode(m memo) string {
	plain, _ := json.Marshal(m) // strings and numbers always encode
	if len(plain) < 512 {
		return string(plain)
	}
	var packed bytes.Buffer
	if w.packer == nil {
		w.packer, _ = flate.NewWriter(nil, flate.DefaultCompression) // the level is valid
	}
	w.packer.Reset(&packed)
	_, _ = w.packer.Write(plain) // a buffer takes every write
	_ = w.packer.Close()
	return base64.RawStdEncoding.EncodeToString(packed.Bytes())
}

func decodeMemo(text string) (m memo, ok bool) {
	var source io.Reader = strings.NewReader(text)
	if !strings.HasPrefix(text, "{") {
		source = flate.NewReader(base64.NewDecoder(base64.RawStdEncoding, source))
	}
	if text == "" || json.NewDecoder(source).Decode(&m) != nil {
		return memo{}, false
	}
	return m, true
}

// memory is what earlier crawls found.
type memory struct {
	known   map[string]bool
	records map[string]record
	// outdated has the entries' records that another recipe made, with their validators.
	outdated map[string]record
	// signedAs has the stored paths that hold a signature, by the path that they have without it.
	signedAs map[string][]string
	// carrier is zero if the records of unlisted addresses were lost.
	carrier     int
	carrierPath string
}

func (s *Site) recall(known iter.Seq[fact.Entry], full bool) memory {
	recipe := s.recipe()
	past := memory{known: map[string]bool{}, records: map[string]record{}, outdated: map[string]record{}, signedAs: map[string][]string{}}
	if known == nil {
		known = slices.Values([]fact.Entry{})
	}
	keep := func(path string, r record, from memo) {
		if full || from.Recipe != recipe || from.Hidden != s.hidden {
			r.ETag, r.Modified = "", ""
		}
		if from.Recipe != recipe {
			path, r = unsignRecord(path, r)
		}
		past.records[path] = r
	}
	var newest memo
	for entry := range known {
		path := unsign(entry.Path)
		if past.known[path] = true; path != entry.Path {
			past.signedAs[path] = append(past.signedAs[path], entry.Path)
		}
		if m, ok := decodeMemo(entry.Memo); ok {
			keep(entry.Path, m.Self, m)
			if m.Recipe != recipe && m.Hidden == s.hidden {
				past.outdated[path] = m.Self
			}
			if m.Carrier > past.carrier {
				newest, past.carrier, past.carrierPath = m, m.Carrier, entry.Path
			}
		}
	}
	for path, r := range newest.Others {
		keep(path, r, newest)
	}
	return past
}

// unsignRecord reads a record that was stored with signatures in its paths.
func unsignRecord(path string, r record) (string, record) {
	unsignAll := func(paths []string) []string {
		for i := range paths {
			paths[i] = unsign(paths[i])
		}
		return slices.Compact(slices.Sorted(slices.Values(paths)))
	}
	r.Links = unsignAll(r.Links)
	if r.Before != nil {
		r.Before.Links = unsignAll(r.Before.Links)
	}
	r.To, r.Canonical = unsign(r.To), unsign(r.Canonical)
	r.Signed = r.Signed || unsign(path) != path
	return unsign(path), r
}
