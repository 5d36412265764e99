package prepare

import (
	"strconv"

	"graphsync/fact"
	"graphsync/internal/model"
	"graphsync/manifest"
)

// Skill is a stage under exact settings. Two processes that have the same Skill make the same of an input.
type Skill struct {
	Stage       manifest.Stage
	Fingerprint string
}

// Call is one piece of costly work, as a worker gets it. It names no program and no address: the worker takes those from its own settings.
type Call struct {
	Skill Skill
	// Keys are those of the checkpoints to make. Only an embedding has several, one for each of its Inputs.
	Keys   []manifest.Key
	Inputs []fact.Input
	// Facts is the JSON of what an enricher is given.
	Facts []byte
	Need  model.Need

	// What follows is for parsing. The bytes are the snapshot that the key names.
	Format   fact.Format
	Encoding string
	Hidden   bool
	// Survey asks for no OCR. If the document has scanned pages, the result then has only their keys.
	Survey bool
	// Pages holds the text of the scanned pages that are known, by the names of their keys.
	Pages map[string]string

	lender *model.Lender
}

// Lender is nil unless the call is a model's. It is only for the coordinator.
func (c Call) Lender() *model.Lender { return c.lender }

// Name is that of the call's result in the store. For one checkpoint it is the name of its key.
func (c Call) Name() string {
	if len(c.Keys) == 1 && !c.Survey {
		return c.Keys[0].Name()
	}
	names := []string{strconv.FormatBool(c.Survey)}
	for _, key := range c.Keys {
		names = append(names, key.Name())
	}
	return fact.Fingerprint(names...)
}

// Result is what a worker made.
type Result struct {
	Checkpoints []manifest.Checkpoint
	// Tokens is what a model's call cost.
	Tokens int
	// Scans holds the keys of the scanned pages that a survey found.
	Scans []manifest.Key
}

// sentToWorkers lists the formats that take longer to parse than to send. Those that need pandoc are rare, and stay too.
func sentToWorkers() []fact.Format {
	return []fact.Format{fact.PDF, fact.DOCX, fact.PPTX, fact.XLSX, fact.HTML}
}

// parsingSkill is for the stage Parse, or for OCR, which is parsing on a machine that has Tesseract.
func (r *Recipe) parsingSkill(stage manifest.Stage) Skill {
	var parts []string
	for _, format := range sentToWorkers() {
		parts = append(parts, r.parsing(decoding{format: format}))
	}
	return Skill{stage, fact.Fingerprint(parts...)}
}

// The skills of models also cover the settings by which a call's tokens and its batch are reckoned.

func (e *extractor) skill() Skill {
	return Skill{manifest.Extract, fact.Fingerprint(e.fingerprint, strconv.Itoa(e.settings.MaxOutputTokens))}
}

func (r *Recipe) embeddingSkill() Skill {
	return Skill{manifest.Embed, fact.Fingerprint(r.Embedder.Fingerprint(), strconv.Itoa(r.Embedder.BatchSize()))}
}

// Needs lists the skills that a run under the recipe may ask workers for.
func (r *Recipe) Needs() []Skill {
	skills := []Skill{r.parsingSkill(manifest.Parse), r.parsingSkill(manifest.OCR)}
	for _, e := range r.extractors {
		if e.call != nil {
			skills = append(skills, e.skill())
		}
	}
	for _, program := range r.enrichers {
		skills = append(skills, Skill{manifest.Enrich, program.Fingerprint()})
	}
	if r.Embedder != nil {
		skills = append(skills, r.embeddingSkill())
	}
	return skills
}
