package adopt

import (
	"slices"

	"graphsync/fact"
)

// Read looks for all names and values in a document's passages, and converts
// the records that stand for it.
func (p *Plan) Read(id string, passages []fact.Passage) *Document {
	d := &Document{ID: id, first: int32(len(p.passages)), count: int32(len(passages))}
	texts := map[int][]string{}
	for _, each := range passages {
		texts[each.Page] = append(texts[each.Page], each.Text)
	}
	pages := map[int]string{}
	for page, all := range texts {
		pages[page] = fact.Fingerprint(all...)
	}
	chunked := slices.ContainsFunc(p.records[id], func(r placed) bool { return r.Text != "" })
	layout := layout{holders: map[uint64][]int32{}, seen: map[uint64]bool{}, first: d.first}
	for i, each := range passages {
		tokens := tokenize(each.Text)
		p.phrases.note(d.first+int32(i), each.Text, tokens)
		p.passages = append(p.passages, passage{document: d, text: fact.Fingerprint(each.Text), page: pages[each.Page], unread: p.chunked})
		if chunked {
			layout.add(shingles(tokens))
		}
	}
	for _, e := range p.pages[id] {
		e.own = d.passages()
	}
	for _, r := range p.records[id] {
		d.Records = append(d.Records, r.Record)
		if r.Text != "" {
			p.convertChunk(r.Record, d, &layout)
			continue
		}
		var onPage []int32
		for i, each := range passages {
			if r.page == 0 || each.Page == 0 || each.Page == r.page {
				onPage = append(onPage, d.first+int32(i))
			}
		}
		for _, n := range r.Nodes {
			p.Entities[n].cite(r.Record, onPage, onPage)
		}
	}
	for i, all := range layout.shingles {
		p.passages[int(d.first)+i].unread = layout.unread(all)
	}
	return d
}

func (p *Plan) convertChunk(r *Record, d *Document, l *layout) {
	tokens := tokenize(r.Text)
	touched, covered := l.overlap(shingles(tokens))
	if len(touched) == 0 {
		touched = d.passages()
	}
	inChunk := map[*phrase]bool{}
	p.phrases.find(tokens, func(found *phrase, _, _ int) { inChunk[found] = true })
	for _, n := range r.Nodes {
		e := &p.Entities[n]
		if slices.ContainsFunc(e.names, func(name *phrase) bool { return inChunk[name] }) {
			e.cite(r, touched, nil) // if the chunk names it and today's text does not, it was edited out
		} else {
			e.cite(r, touched, covered)
		}
	}
}

// cite attributes an entity to the candidates that name it. A model can name a
// thing in other words than the text, and then the fallback passages stand.
func (e *Entity) cite(r *Record, candidates, fallback []int32) {
	found := slices.DeleteFunc(slices.Clone(candidates), func(n int32) bool { return !e.namedIn(n) })
	if len(found) == 0 {
		found = fallback
	}
	if len(found) > 0 && e.Verdict != Nameless {
		e.recorded, e.cites = append(e.recorded, found...), append(e.cites, citation{r, found[0]})
	}
}

func (d *Document) passages() []int32 {
	all := make([]int32, d.count)
	for i := range all {
		all[i] = d.first + int32(i)
	}
	return all
}

// layout says where in a document each run of words stands.
type layout struct {
	first    int32
	shingles [][]uint64 // by passage
	distinct []int      // by passage
	holders  map[uint64][]int32
	seen     map[uint64]bool // in some chunk
}

func (l *layout) add(shingles []uint64) {
	n, distinct := l.first+int32(len(l.shingles)), 0
	for _, s := range shingles {
		if all := l.holders[s]; len(all) == 0 || all[len(all)-1] != n {
			l.holders[s] = append(all, n)
			distinct++
		}
	}
	l.shingles, l.distinct = append(l.shingles, shingles), append(l.distinct, distinct)
}

// overlap returns the passages that share any words with a chunk, and those
// that share half of the shorter of the two.
func (l *layout) overlap(chunk []uint64) (touched, covered []int32) {
	slices.Sort(chunk)
	chunk = slices.Compact(chunk)
	shared := map[int32]int{}
	for _, s := range chunk {
		l.seen[s] = true
		for _, n := range l.holders[s] {
			if shared[n]++; shared[n] == 1 {
				touched = append(touched, n)
			}
		}
	}
	slices.Sort(touched)
	for _, n := range touched {
		if 2*shared[n] >= min(len(chunk), l.distinct[n-l.first]) {
			covered = append(covered, n)
		}
	}
	return touched, covered
}

// unread reports whether over a tenth of a passage's words are in no chunk. Less
// than that is what two parsers differ by.
func (l *layout) unread(shingles []uint64) bool {
	read, upTo := 0, 0
	for i, s := range shingles {
		if l.seen[s] {
			read, upTo = read+i+3-max(i, upTo), i+3
		}
	}
	words := len(shingles) + 2
	return len(shingles) > 0 && 10*(words-read) > words
}

// shareWithTwins gives a passage with no record the records of one with the
// same text: pipelines that skip a text they have seen link only its first copy.
func (p *Plan) shareWithTwins() {
	hasRecord := make([]bool, len(p.passages))
	for i := range p.Entities {
		for _, n := range p.Entities[i].recorded {
			hasRecord[n] = true
		}
	}
	bare := map[string][]int32{}
	for n, each := range p.passages {
		if !hasRecord[n] {
			bare[each.text] = append(bare[each.text], int32(n))
		}
	}
	for i := range p.Entities {
		e := &p.Entities[i]
		for _, n := range ascending(e.recorded) {
			for _, twin := range bare[p.passages[n].text] {
				// A footer that many pages share says nothing of what else is on one of them.
				if p.passages[twin].page == p.passages[n].page || e.namedIn(twin) {
					e.recorded, p.passages[twin].unread = append(e.recorded, twin), p.passages[n].unread
				}
			}
		}
		e.recorded = ascending(e.recorded)
	}
}

func ascending(passages []int32) []int32 {
	return slices.Compact(slices.Sorted(slices.Values(passages)))
}
