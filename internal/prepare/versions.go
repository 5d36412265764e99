package prepare

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"graphsync/fact"
	"graphsync/internal/ground"
	"graphsync/internal/model"
	"graphsync/internal/parse"
	"graphsync/internal/records"
	"graphsync/internal/reply"
	"graphsync/internal/rules"
	"graphsync/internal/split"
)

// A fingerprint cannot tell an upgrade from a change of the user's settings. So each
// pointer also has the versions of the stages that built it, as "parse/1 split/1 rules/1".

// interimMark is among the versions of an interim generation.
const interimMark = "interim"

// versions returns the stages of graph-sync that the pool uses for a format. Sending
// a context is one of them, whose version is 0 while it is turned off.
func (p *pool) versions(format fact.Format) []string {
	stages := []string{"parse/" + parse.Version(format), "split/" + split.Version, "names/" + fact.NamesVersion, contextStage("embedder", p.sendTo&fact.Embedder != 0)}
	for _, e := range p.members {
		switch {
		case e.rules != nil:
			stages = append(stages, "rules/"+rules.Version)
		case e.records != nil:
			stages = append(stages, "records/"+records.Version)
		case e.llm != nil:
			stages = append(stages, "model/"+model.Version, "reply/"+reply.Version, contextStage("model", e.inContext()))
		default:
			stages = append(stages, contextStage("program", e.inContext()))
		}
		if e.grounded() {
			stages = append(stages, "ground/"+ground.Version)
		}
	}
	if len(p.enrichers) > 0 {
		stages = append(stages, contextStage("program", p.enrichInContext))
	}
	// Of two versions of one stage, the later is a context that is turned on.
	slices.SortFunc(stages, func(a, b string) int { return strings.Compare(b, a) })
	return slices.CompactFunc(stages, func(a, b string) bool { return path.Dir(a) == path.Dir(b) })
}

func contextStage(receiver string, on bool) string {
	if on {
		return receiver + "-context/1"
	}
	return receiver + "-context/0"
}

// builtWith returns the version of each stage that built a document.
func builtWith(p fact.Pointer) map[string]string {
	built := p.Versions
	if built == "" { // the first release stored none, and only its rules filled in Resolved
		if built = "parse/1 split/1 model/1 reply/1 ground/1"; p.Resolved != "" {
			built = "parse/1 split/1 rules/1"
		}
	}
	versions := map[string]string{}
	for each := range strings.FieldsSeq(built) {
		stage, version, _ := strings.Cut(each, "/")
		versions[stage] = version
	}
	return versions
}

// Upgraded reports whether a document was built with another version of a stage that the recipe uses too, or is interim.
func (r *Recipe) Upgraded(p fact.Pointer) bool {
	built := builtWith(p)
	_, interim := built[interimMark]
	return interim || slices.ContainsFunc(r.poolOf(p.ID, p.Format).versions(p.Format), func(each string) bool {
		stage, today, _ := strings.Cut(each, "/")
		return built[stage] != "" && built[stage] != today && today != "0"
	})
}

// Release identifies the versions that the recipe uses for all formats.
func (r *Recipe) Release() string {
	var all []string
	everything := r.newPool(r.extractors)
	for _, format := range fact.Formats() {
		all = append(all, everything.versions(format)...)
	}
	return fact.Fingerprint(all...)
}

// withFirstRelease returns a fingerprint of claiming, and those by which the first release's generations show the same.
// That release stored only its whole recipe, so this is made again for each way of reading a file.
func (r *Recipe) withFirstRelease(claiming string) []string {
	all := []string{claiming}
	for _, how := range r.decodings() {
		parsing := fact.Fingerprint(r.parser.FirstFingerprint(how.format, how.encoding), "1", strconv.Itoa(r.settings.Split.MaxChars))
		all = append(all, fact.Fingerprint(parsing, claiming))
	}
	return all
}
