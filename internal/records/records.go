// Package records turns the records of a YAML, JSON, JSON Lines, CSV or XLSX file into passages, and
// maps them to entities and relationships. It knows no graph and no ledger. Errors do not name the file.
package records

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sort"
	"strings"
	"sync"

	"github.com/theory/jsonpath/spec"

	"graphsync/fact"
)

// Version changes whenever the same file and mappings may give other passages or replies.
const Version = "1"

// Reads reports whether files of a format have records.
func Reads(format fact.Format) bool {
	return slices.Contains([]fact.Format{fact.YAML, fact.JSON, fact.JSONL, fact.CSV, fact.XLSX}, format)
}

// Input is one file.
type Input struct {
	Data     []byte
	Format   fact.Format
	Encoding string
	// Hidden asks for the hidden sheets, rows and columns of a workbook too.
	Hidden bool
	// MaxChars is the most characters that a passage has. With 0, no record is cut.
	MaxChars int
	// Mask replaces secrets by fact.Mask. It may be nil. The Reading keeps it, and may call it concurrently.
	Mask func(fact.Text) fact.Text
}

// Reading is a file's records as passages. Its methods are safe for concurrent use.
type Reading struct {
	// Text has one page, or none if no record was selected.
	Text  fact.Text
	Spans []fact.Span
	// Contexts has one for each span. It is nil if all would be empty.
	Contexts []fact.Context
	// Records counts what the top-level mappings selected.
	Records int

	extractors []*Extractor
	mask       func(fact.Text) fact.Text
	records    []record
	sheets     []string
	// topFields are the fields at the top of the file, for a mapping that selects nothing.
	topFields fieldSet

	// lastCut keeps, for each extractor, the replies of the last record that has several passages.
	mu      sync.Mutex
	lastCut map[int]cutReplies
}

// record is a selected value.
type record struct {
	packed     string
	selectedBy []selector
	// start is its offset in the text. FirstSpan and sheet are indexes of Spans and of sheets.
	start, firstSpan, sheet int32
	keyed                   bool
}

func (rec record) open() match { return match{unpack(rec.packed), rec.keyed} }

// selector is a top-level mapping, with the index of its extractor.
type selector struct {
	extractor int
	*mapping
}

// Read makes a passage of each record that a top-level mapping of any extractor selects.
func Read(ctx context.Context, in Input, extractors []*Extractor) (*Reading, error) {
	r := &Reading{extractors: extractors, mask: in.Mask, lastCut: map[int]cutReplies{}}
	c := collector{Reading: r, writer: &writer{maxChars: cmp.Or(max(in.MaxChars, 0), maxTextBytes)}}
	l := loader{ctx: ctx, use: c.collect, rowsAlone: true, columns: map[string]bool{}}
	for i, e := range extractors {
		for _, m := range e.all {
			for _, name := range m.columns() {
				l.columns[strings.ToLower(strings.TrimSpace(name))] = true
			}
			if m.outer == nil {
				c.selectors, l.rowsAlone = append(c.selectors, selector{i, m}), l.rowsAlone && m.path.takesRowsAlone()
			}
		}
	}
	if err := l.load(in); err != nil {
		return nil, err
	}
	r.Text.Omitted = l.omitted
	w, err := r.maskAll(c.writer)
	if err != nil {
		return nil, err
	}
	// The copies give back the room that was left for growth.
	r.records, r.Records, r.Spans = slices.Clone(w.records), len(w.records), slices.Clone(w.spans)
	if r.Records > 0 {
		r.Text.Pages = []fact.Page{{Text: strings.Clone(w.text.String()), Lines: slices.Clone(w.marks)}}
	}
	r.addContexts()
	return r, nil
}

// columns returns the names that the mapping may look for in a header.
func (m *mapping) columns() []string {
	names := m.fields()
	for _, segment := range m.path.segments {
		if name, ok := segment.Selectors()[0].(spec.Name); ok {
			names = append(names, string(name))
		}
	}
	return names
}

// collector takes the documents of a file, and writes the records that are selected.
type collector struct {
	*Reading
	writer    *writer
	selectors []selector
	hits      []hit
	// selecting is the last record's list of selectors, which the next record shares if it has the same.
	selecting []selector
}

type hit struct {
	match
	selector
}

func (c *collector) collect(document *value, sheet string) error {
	if len(c.sheets) == 0 || c.sheets[len(c.sheets)-1] != sheet {
		c.sheets = append(c.sheets, sheet)
	}
	hits, missed := c.hits[:0], false
	for _, s := range c.selectors {
		found := s.path.find(match{value: document})
		for _, m := range found {
			hits = append(hits, hit{m, s})
		}
		missed = missed || len(found) == 0
	}
	if c.hits = hits; missed {
		c.topFields.add(document)
	}
	slices.SortStableFunc(hits, func(a, b hit) int { return cmp.Compare(a.order, b.order) })
	for len(hits) > 0 {
		m, n := hits[0].match, 0
		for ; n < len(hits) && hits[n].value == m.value; n++ {
			m.keyed = m.keyed || hits[n].keyed
		}
		if !slices.EqualFunc(hits[:n], c.selecting, func(h hit, s selector) bool { return h.selector == s }) {
			c.selecting = make([]selector, n)
			for i := range n {
				c.selecting[i] = hits[i].selector
			}
		}
		if err := c.writer.add(m, record{selectedBy: c.selecting, sheet: int32(len(c.sheets) - 1)}); err != nil {
			return err
		}
		hits = hits[n:]
	}
	return nil
}

// maskAll masks the records, the names of the sheets and the fields at the top of the file.
func (r *Reading) maskAll(plain *writer) (*writer, error) {
	if r.mask == nil {
		return plain, nil
	}
	w, maskedKeys, err := r.maskRecords(plain)
	for i, name := range r.sheets {
		var counts fact.Drops
		r.sheets[i], counts = r.maskAlone(name)
		r.Text.Omitted.Merge(counts)
	}
	fields := r.topFields
	r.topFields = nil
	for _, field := range fields {
		if !slices.ContainsFunc(maskedKeys, func(key string) bool { return strings.Contains(field, key) }) {
			masked, _ := r.maskAlone(field)
			r.topFields.addName(masked)
		}
	}
	return w, err
}

// recordOf returns the index of the record that a span is a passage of.
func (r *Reading) recordOf(span int) int {
	return sort.Search(len(r.records), func(i int) bool { return int(r.records[i].firstSpan) > span }) - 1
}

func (r *Reading) spansOf(record int) []fact.Span {
	if record+1 < len(r.records) {
		return r.Spans[r.records[record].firstSpan:r.records[record+1].firstSpan]
	}
	return r.Spans[r.records[record].firstSpan:]
}

// addContexts heads each passage with its sheet, and the later passages of a record with the record's name too.
func (r *Reading) addContexts() {
	for i, rec := range r.records {
		var headings []string
		if r.sheets[rec.sheet] != "" {
			headings = r.sheets[rec.sheet : rec.sheet+1 : rec.sheet+1]
		}
		for j := range r.spansOf(i) {
			if j == 1 {
				headings = append(headings, r.nameOf(rec)...)
			}
			if headings == nil {
				continue
			}
			if r.Contexts == nil {
				r.Contexts = make([]fact.Context, len(r.Spans))
			}
			r.Contexts[int(rec.firstSpan)+j].Headings = headings
		}
	}
}

// nameOf returns the first name that a mapping gives a record, as a list of at most one heading.
func (r *Reading) nameOf(rec record) []string {
	m := rec.open()
	for _, s := range rec.selectedBy {
		if name, _ := r.fill(s.name, m); name.text != "" {
			return []string{fmt.Sprintf("%.200s", strings.Join(strings.Fields(name.text), " "))}
		}
	}
	return nil
}
