package simulator

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Rules 1 and 4: what the graph holds, whatever led to it.

// recipe is the settings that shape a passage's claims.
type recipe struct {
	extractors extractors
	aliases    string
}

func (w *world) todaysRecipe() recipe { return recipe{w.extractors(), w.settings["aliases"]} }

func (r recipe) name(written string) string {
	if r.aliases == "on" && written == "Bonnie" {
		return "Adam"
	}
	return written
}

// share is what one extractor finds in a passage. A mapping gives a relationship and its end no values.
func (r recipe) share(extractor string, p passage) statements {
	if extractor == blindModel || extractor == rules || p == notice {
		return statements{}
	}
	s := p.saying()
	subject, object := strings.ToLower(r.name(s.subject)), strings.ToLower(s.object)
	all := statements{subject: {"name": r.name(s.subject), "by": extractor}}
	switch {
	case object == "":
		all[subject][s.property] = s.value
	case extractor == records:
		all[object], all[subject+">"+object] = values{"name": s.object}, values{}
	default:
		all[object], all[subject+">"+object] = values{"name": s.object, "by": extractor}, values{s.property: s.value}
	}
	return all
}

// claims pools the shares of a document's extractors. Where they differ, the first stands.
func (r recipe) claims(id string, p passage) statements {
	all := statements{}
	for _, extractor := range slices.Backward(r.extractors.of(id)) {
		for subject, claimed := range r.share(extractor, p) {
			if all[subject] == nil {
				all[subject] = values{}
			}
			maps.Copy(all[subject], claimed)
		}
	}
	return all
}

// built reports whether all of a document's passages claim what the recipe gives, less what the corrections overrule.
func (r recipe) built(id string, passages []*publishedPassage, under corrections) bool {
	return !slices.ContainsFunc(passages, func(p *publishedPassage) bool {
		return !p.claims.equal(under.applied(r.claims(id, passagesIn(p.text)[0]))) && (!p.adopted || !p.namesItsSubjects())
	})
}

func (w *world) someRecipeBuilt(id string, passages []*publishedPassage, under corrections) bool {
	return slices.ContainsFunc(w.recipes, func(r recipe) bool { return r.built(id, passages, under) })
}

// awaited reports whether a file was edited since the other pipeline read it. Until it is extracted, it holds what that one found.
func (w *world) awaited(id string, passages []*publishedPassage) bool {
	return len(passages) > 0 && passages[0].adopted && len(w.versions[id]) > 1
}

// claiming leaves out the passages that an undone backfill may have left with no claims, until they are extracted.
func (w *world) claiming(passages []*publishedPassage) []*publishedPassage {
	return slices.DeleteFunc(slices.Clone(passages), func(p *publishedPassage) bool { return w.undone && len(p.claims) == 0 })
}

// namesItsSubjects is all that can be asked of adopted claims, which are inferred.
func (p *publishedPassage) namesItsSubjects() bool {
	text := strings.ToLower(p.text + strings.ReplaceAll(p.text, "Bonnie", "Adam"))
	for subject := range p.claims {
		for key := range strings.SplitSeq(subject, ">") {
			if name, _, _ := strings.Cut(key, " (copy"); !strings.Contains(text, name) {
				return false
			}
		}
	}
	return true
}

func (v view) byDocument() map[string][]*publishedPassage {
	all := map[string][]*publishedPassage{}
	for _, p := range v.passages {
		all[p.document] = append(all[p.document], p)
	}
	return all
}

// checkWhole checks that each document is one version under one recipe, and each
// fact the fold of its claims. With current, the fold must be today's.
func (w *world) checkWhole(v view, current bool) {
	passages := v.byDocument()
	w.check(len(passages[""]) == 0, halfDocument, "a passage is in no document")
	for id, c := range v.documents {
		var got, want []string
		for _, p := range passages[id] {
			got = append(got, fmt.Sprint(p.text, " under ", p.input().under))
		}
		for _, in := range c.inputs() {
			want = append(want, fmt.Sprint(in.passage.text(), " under ", in.under))
		}
		slices.Sort(got)
		slices.Sort(want)
		w.checkSame(strings.Join(got, "\n"), strings.Join(want, "\n"), halfDocument, "the passages of "+id)
		w.check(!c.is(broken), halfDocument, "%s is published from a file that does not parse", id)
		w.check(w.awaited(id, passages[id]) || slices.ContainsFunc(w.corrected, func(under corrections) bool { return w.someRecipeBuilt(id, w.claiming(passages[id]), under) }),
			unfoundedClaim, "no recipe gives the claims of %s: %s", id, describeClaims(passages[id]))
	}
	w.check(slices.ContainsFunc(w.corrected, func(all corrections) bool { return all.areStatedBy(v.corrections) }),
		unfoundedClaim, "no file had these corrections: %s", describeClaims(v.corrections))
	joined, all := w.settings["join"] == "on", slices.Concat(v.passages, v.corrections)
	today, earlier := fold(all, joined), fold(all, !joined)
	for _, subject := range union(today, v.facts) {
		got := v.facts[subject]
		right := got != nil && today[subject] != nil && (maps.Equal(got, today[subject]) || !current && maps.Equal(got, earlier[subject]))
		w.check(right, wrongFold, "%q is %#v, and its claims give %#v", subject, got, today[subject])
	}
	w.check(slices.ContainsFunc([]string{"small", "larger"}, func(embedder string) bool { return v.embeddedBy(embedder, false) }),
		halfDocument, "the vectors are not all from one embedder, or not of their passages")
}

func describeClaims(passages []*publishedPassage) (text string) {
	for _, p := range passages {
		said := p.text
		if found := passagesIn(p.text); found != nil {
			said = found[0].sentence()
		}
		text += fmt.Sprintf("\n%s claims %v", said, p.claims)
	}
	return text
}

// embeddedBy reports whether each vector is that embedder's, and with all whether each passage has one.
func (v view) embeddedBy(embedder string, all bool) bool {
	return !slices.ContainsFunc(v.passages, func(p *publishedPassage) bool {
		if embedder == "none" || p.vector == nil && !all {
			return p.vector != nil
		}
		return !slices.Equal(p.vector, passagesIn(p.text)[0].vector(embedder))
	})
}

// fold gives each property its first claim's value, or with join all distinct descriptions.
func fold(passages []*publishedPassage, join bool) statements {
	facts, joined := statements{}, map[[2]string]bool{}
	for _, p := range passages {
		for subject, claimed := range p.claims {
			if facts[subject] == nil {
				facts[subject] = values{}
			}
			for property, value := range claimed {
				if facts[subject][property] == "" {
					facts[subject][property] = value
				} else if join && property == "description" && !joined[[2]string{subject, value}] {
					facts[subject][property] += "\n" + value
				}
				if property == "description" {
					joined[[2]string{subject, value}] = true
				}
			}
		}
	}
	return facts
}

// checkFirstBuild is the promise itself, for the paths of a refresh that exited 0.
func (w *world) checkFirstBuild(c command, v view) {
	passages := v.byDocument()
	for _, id := range union(w.files, v.documents) {
		file, listed := w.listed(id)
		got, published := v.documents[id]
		switch source := sourceOf(id); {
		case !c.covers(id):
		case v.decisions[id] == restored && (!listed || file == "" || file == w.restoredOver[id] && file != got):
			w.check(published, notAFirstBuild, "%s was restored, and is not there", id)
			w.check(w.todaysRecipe().built(id, passages[id], w.todaysCorrections()), notAFirstBuild, "%s has the claims of other settings", id)
		case !listed || excludes(v.decisions[id]):
			w.check(!published || w.anotherHosts(source), notAFirstBuild, "%s is still there", id)
		case !published && w.mayBeKeptOut(file):
		default:
			w.check(published && got == file, notAFirstBuild, "%s is %q upstream, and %q in the graph (there: %v)", id, file, got, published)
			w.check(w.todaysRecipe().built(id, passages[id], w.todaysCorrections()), notAFirstBuild, "%s has the claims of other settings: %s", id, describeClaims(passages[id]))
			w.check(!slices.ContainsFunc(passages[id], w.sentOtherwise), notAFirstBuild, "%s was sent with another setting of context", id)
		}
	}
	w.check(v.embeddedBy(w.settings["embedder"], true), notAFirstBuild, "the vectors are not today's embedder's")
}

// sentOtherwise reports whether a service got a passage with a context that today's settings withhold, or without one that they send.
func (w *world) sentOtherwise(p *publishedPassage) bool {
	want := inputOf(p.text)
	if w.settings["context"] == "on" {
		want = p.input()
	}
	return w.extractors().hasModelFor(p.document) && p.sentTo(toModel) != want || w.settings["embedder"] != "none" && p.sentTo(toEmbedder) != want
}

// union returns the sorted keys of two maps.
func union[V any](a, b map[string]V) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b)))))
}
