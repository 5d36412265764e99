package prepare

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"graphsync/fact"
	"graphsync/internal/config"
	"graphsync/internal/split"
)

// decoding is how a document's bytes become text.
type decoding struct {
	format   fact.Format
	encoding string
	hidden   bool
	// extracted says that a site gives a page's main text, already decoded.
	extracted bool
}

func (r *Recipe) decodingOf(id string, format fact.Format) decoding {
	name, path := fact.SplitID(id)
	s := r.sources[name]
	return decodingIn(s, format, s.EncodingOf(path))
}

// decodingIn uses the source's own encoding if it is given none.
func decodingIn(s config.Source, format fact.Format, encoding string) decoding {
	if s.URL != "" && format == fact.Markdown {
		return decoding{format: format, extracted: true}
	}
	return decoding{format: format, encoding: cmp.Or(encoding, s.Encoding), hidden: s.Hidden}
}

// Of is the fingerprint of all that shapes a document's passages and claims. The
// embedder is no part of it, since that belongs to the collection.
func (r *Recipe) Of(id string, format fact.Format) string {
	type way struct {
		how  decoding
		pool *pool
	}
	w := way{r.decodingOf(id, format), r.poolOf(id, format)}
	if known, ok := r.recipes.Load(w); ok {
		return known.(string)
	}
	fingerprint := fact.Fingerprint(r.parsing(w.how), w.pool.whole, fact.NamesVersion, strconv.Itoa(int(w.pool.sendTo)))
	r.recipes.Store(w, fingerprint)
	return fingerprint
}

// parsing is the fingerprint of parsing, masking and splitting.
func (r *Recipe) parsing(how decoding) string {
	return fact.Fingerprint(
		r.parser.Fingerprint(how.format, how.encoding, how.hidden), strconv.FormatBool(how.extracted),
		r.masker.Fingerprint(), split.Version, strconv.Itoa(r.settings.Split.MaxChars),
	)
}

// Embedding is the embedder's fingerprint and the size of its vectors, or zero values if there is none.
func (r *Recipe) Embedding() (fingerprint string, dimensions int) {
	if r.Embedder == nil {
		return "", 0
	}
	return r.Embedder.Fingerprint(), r.settings.Embed.Dimensions
}

// stages returns the fingerprints of the checkpoints of extraction and enrichment.
func (p *pool) stages() (all []string) {
	for _, e := range p.members {
		all = append(all, e.fingerprint)
	}
	for _, e := range p.enrichers {
		all = append(all, e.fingerprint)
	}
	return all
}

// decodings lists every way in which a document of these sources can be read.
func (r *Recipe) decodings() []decoding {
	all := map[decoding]bool{}
	for _, format := range fact.Formats() {
		all[decoding{format: format}] = true // for a source that is not in the settings
		for _, s := range r.sources {
			all[decodingIn(s, format, "")] = true
			for _, rule := range s.Formats {
				all[decodingIn(s, format, rule.Encoding)] = true
			}
		}
	}
	return slices.Collect(maps.Keys(all))
}

// AllStages returns the fingerprints of the checkpoints that the recipe can use. Those of
// enrichers are left out for a document that has some of several extractors.
func (r *Recipe) AllStages() []string {
	embedding, _ := r.Embedding()
	all := append(r.newPool(r.extractors).stages(), embedding)
	for _, e := range r.extractors {
		all = append(all, r.newPool([]*extractor{e}).stages()...)
	}
	for _, how := range r.decodings() {
		all = append(all, r.parsing(how))
	}
	return all
}

// Whole is one fingerprint of the recipe for all documents.
func (r *Recipe) Whole() string {
	everything := r.newPool(r.extractors)
	parts := append(slices.Sorted(slices.Values(r.AllStages())), everything.whole, strconv.Itoa(int(everything.sendTo)), r.Release())
	for _, glob := range r.Globs() {
		parts = append(parts, glob.Extractor, glob.Text)
	}
	return fact.Fingerprint(parts...)
}
