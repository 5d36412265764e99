package simulator

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"graphsync/sync"
)

// Rule 6, and the answers of the commands that only read.

// ask runs a preview or a question, which must change nothing and pay for nothing but a query's vector or a trial's replies.
func (w *world) ask(c command, i *interruption) result {
	before := w.records(w.host)
	r := w.run(c, i)
	if !c.has("--switch-server") {
		w.checkError(c, r)
	}
	calls := w.services.takeCalls()
	if c[0] == "try" {
		w.checkPayments(c, r, calls)
		calls = slices.DeleteFunc(calls, func(paid call) bool { return isModel(paid.service) })
	}
	w.check(len(calls) == 0 || c[0] == "nearest" || c[0] == "search" && len(calls) == 1, previewChanges, "it paid for %v", calls)
	after := w.records(w.host)
	for _, path := range union(before, after) {
		w.checkSame(after[path], before[path], previewChanges, path)
	}
	w.checkSame(w.look().text, w.view.text, previewChanges, "the graph")
	if !c.has("--switch-server") {
		w.searchForPurged(w.view)
	}
	if r.err != nil || c.has("--switch-server") {
		return r
	}
	switch c[0] {
	case "verify":
		w.check(!w.clean || r.verification.Found == 0, wrongAnswer, "verify finds %+v", r.verification.Differences)
	case "search":
		var got []string
		for _, hit := range r.search.Hits {
			got = append(got, hit.SourceID)
			w.checkLink(hit)
			if hit.Text == c.about().text() {
				w.check(slices.Contains(w.view.documents[hit.Document].lines(c.about()), [2]int(hit.Lines)), wrongAnswer, "%s is cited to the lines %v", hit.SourceID, hit.Lines)
			}
		}
		slices.Sort(got)
		want := w.view.withWord(c.about())
		if len(r.search.Notices) > 0 && !w.clean { // while the passages are indexed again, only their text is searched
			want = w.view.places(c.about())
		}
		w.checkSame(fmt.Sprint(got), fmt.Sprint(want), wrongAnswer, "the hits")
		w.checkFollowed(r.followed.Hits, got)
	case "nearest":
		if places := w.view.places(c.about()); w.clean && len(places) > 0 {
			w.check(len(r.search.Hits) == 1 && slices.Contains(places, r.search.Hits[0].SourceID), wrongAnswer, "the nearest to %v is %+v", places, r.search.Hits)
		}
	case "why":
		w.checkQuotations(r)
	case "try":
		if r.exit0() {
			w.checkTrial(c, r.trial)
		}
	case "export":
		w.checkExport(r.export)
	}
	return r
}

// checkFollowed requires the passages of the source a that have the word, and beside them only published passages of that source.
func (w *world) checkFollowed(hits []sync.Hit, withWord []string) {
	for _, id := range withWord {
		found := slices.ContainsFunc(hits, func(h sync.Hit) bool { return h.SourceID == id })
		w.check(found == strings.HasPrefix(id, "a/"), wrongAnswer, "%s is among the hits in mode graph: %t", id, found)
	}
	for _, hit := range hits {
		published := slices.ContainsFunc(w.view.passages, func(p *publishedPassage) bool { return p.sourceID == hit.SourceID && p.text == hit.Text })
		w.check(published && sourceOf(hit.Document) == "a", wrongAnswer, "mode graph finds %s: %q", hit.SourceID, hit.Text)
	}
}

// checkListings compares what stock retrievers and the search index have of each passage with today's settings.
func (w *world) checkListings(v view) {
	for _, p := range v.passages {
		path, inA := strings.CutPrefix(p.document, "a/")
		if inA && w.sources["a"] == unlisted {
			continue // the settings no longer say where it is published
		}
		uri := p.documentURI
		if inA && w.settings["public_url"] == "on" {
			uri = strings.TrimSuffix(publicURL, "/") + "/" + path
		}
		w.checkSame(p.uri, uri, notAFirstBuild, "the address of "+p.sourceID)
		for _, stated := range passagesIn(p.text) {
			w.check(slices.Contains(strings.Fields(p.terms), stated.word()), notAFirstBuild, "%s has the terms %q", p.sourceID, p.terms)
		}
		for _, indexed := range passagesIn(p.terms) {
			w.check(strings.Contains(p.text+fmt.Sprint(p.context, p.title), indexed.word()), notAFirstBuild, "%s has the terms %q", p.sourceID, p.terms)
		}
	}
}

// withWord returns the source ids of the passages that have a passage's word, or stand under a title or a heading that has it.
func (v view) withWord(p passage) (ids []string) {
	for _, each := range v.passages {
		if strings.Contains(fmt.Sprint(each.text, each.context, each.title), p.word()) {
			ids = append(ids, each.sourceID)
		}
	}
	return ids
}

// places returns the source ids under which a passage is published.
func (v view) places(p passage) (ids []string) {
	for _, each := range v.passages {
		if each.text == p.text() {
			ids = append(ids, each.sourceID)
		}
	}
	return ids
}

func (w *world) checkQuotations(r result) {
	for _, explained := range r.explanation.Facts {
		for _, value := range explained.Values {
			for _, citation := range slices.Concat(value.From, value.Lost) {
				for _, p := range passagesIn(citation.Value.Text()) {
					if !citation.Inferred && value.Property != "name" {
						w.check(slices.Contains(w.view.places(p), citation.SourceID) && p.isStatedBy(citation.Words) && !citation.PassageOnly,
							wrongQuotation, "%s %s is cited to %s: %q", value.Property, citation.Value, citation.SourceID, citation.Words)
					}
				}
			}
		}
	}
}

// isStatedBy reports whether some words are the passage's sentence, or lines of the record that have its value.
func (p passage) isStatedBy(words string) bool {
	if !p.isRecord() {
		return words == p.sentence()
	}
	foreign := func(line string) bool { return !slices.Contains(p.fields(), line) }
	return !slices.ContainsFunc(strings.Split(words, " … "), foreign) && strings.Contains(words, p.word())
}

func (w *world) checkExport(export string) {
	documents, things := map[string]content{}, map[string]bool{}
	for text := range strings.Lines(export) {
		var line struct{ Kind, ID, SHA256, Type, Key string }
		w.must(json.Unmarshal([]byte(text), &line))
		if line.Kind == "document" && line.ID != correctionsID {
			documents[line.ID] = w.contents[line.SHA256]
		} else if line.Kind == "entity" && line.Type == "Thing" {
			things[line.Key] = true
		}
	}
	w.checkSame(fmt.Sprint(documents), fmt.Sprint(w.view.documents), wrongAnswer, "the exported documents")
	for subject := range w.view.facts {
		w.check(things[subject] || strings.Contains(subject, ">"), wrongAnswer, "the export lacks %q", subject)
	}
}
