package prepare

import (
	"strconv"

	"graphsync/fact"
	"graphsync/internal/split"
)

// decoding is how a document's bytes become text.
type decoding struct {
	format   fact.Format
	encoding string
}

func (r *Recipe) decodingOf(id string, format fact.Format) decoding {
	name, _ := fact.SplitID(id)
	if s := r.sources[name]; s.URL == "" || format != fact.Markdown {
		return decoding{format, s.Encoding}
	}
	return decoding{format, ""} // a site gives a page's main text, already decoded
}

// Of is the fingerprint of all that shapes a document's passages and claims. The
// embedder is no part of it, since that belongs to the collection.
func (r *Recipe) Of(id string, format fact.Format) string { return r.of(r.decodingOf(id, format)) }

func (r *Recipe) of(how decoding) string {
	if known, ok := r.recipes.Load(how); ok {
		return known.(string)
	}
	fingerprint := fact.Fingerprint(r.parsing(how), r.claiming)
	r.recipes.Store(how, fingerprint)
	return fingerprint
}

// parsing is the fingerprint of parsing and splitting.
func (r *Recipe) parsing(how decoding) string {
	return fact.Fingerprint(r.parser.Fingerprint(how.format, how.encoding, false), split.Version, strconv.Itoa(r.settings.Split.MaxChars))
}

// Embedding is the embedder's fingerprint and the size of its vectors, or zero values if there is none.
func (r *Recipe) Embedding() (fingerprint string, dimensions int) {
	if r.Embedder == nil {
		return "", 0
	}
	return r.Embedder.Fingerprint(), r.settings.Embed.Dimensions
}

// stages returns the fingerprints of the checkpoints that a document is made from.
func (r *Recipe) stages(how decoding) []string {
	all := []string{r.parsing(how), r.Extraction}
	for _, e := range r.enrichers {
		all = append(all, e.fingerprint)
	}
	return all
}

// decodings lists every way in which a document of these sources can be read.
func (r *Recipe) decodings() (all []decoding) {
	encodings := map[string]bool{"": true}
	for _, s := range r.sources {
		encodings[s.Encoding] = true
	}
	for encoding := range encodings {
		for _, format := range fact.Formats() {
			all = append(all, decoding{format, encoding})
		}
	}
	return all
}

// AllStages returns the fingerprints of all checkpoints that the recipe can use.
func (r *Recipe) AllStages() []string {
	embedding, _ := r.Embedding()
	all := []string{embedding}
	for _, how := range r.decodings() {
		all = append(all, r.stages(how)...)
	}
	return all
}
