package adopt

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"graphsync/fact"
)

// Settings are the parts of the schema that attribution needs.
type Settings struct {
	Vocabulary *fact.Vocabulary
	Folding    fact.Folding
	Aliases    map[string]string
}

// Verdict says how a node or a relationship is attributed, or why it is not.
type Verdict string

// The verdicts. All but the first three are reasons to leave a thing alone.
const (
	Before      Verdict = "adopted before"
	ByRecord    Verdict = "by record"
	ByEvidence  Verdict = "by evidence"
	NoEvidence  Verdict = "no evidence"
	Nameless    Verdict = "no name"
	Short       Verdict = "short name"
	Common      Verdict = "common name"
	Constrained Verdict = "a uniqueness constraint is in the way"
	OpenEnd     Verdict = "an end is left alone"
	OtherType   Verdict = "type outside the schema"
	Parallel    Verdict = "repeats another"
)

// Verdicts lists all verdicts, in the order of a report.
func Verdicts() []Verdict {
	return []Verdict{Before, ByRecord, ByEvidence, NoEvidence, Short, Common, Nameless, Constrained, OpenEnd, OtherType, Parallel}
}

// Attributed reports whether some passage claims the thing.
func (v Verdict) Attributed() bool { return v == ByRecord || v == ByEvidence }

// Plan attributes a graph to passages. Read each document, then Settle.
// Passages are numbered in the order of reading, and their text is not kept.
type Plan struct {
	Entities      []Entity       // beside Graph.Nodes
	Relationships []Relationship // beside Graph.Edges
	// Strays are the records whose document is not among ours.
	Strays []*Record

	graph    *Graph
	settings Settings
	phrases  phrases
	passages []passage
	// records holds, by our document id, the records that stand for a part of it.
	records map[string][]placed
	// pages holds, by our document id, the nodes that are named after the document.
	pages map[string][]*Entity
	// chunked says that the other pipeline kept its chunks, so a document with none is new to it.
	chunked bool
}

// Entity is a node with its attribution.
type Entity struct {
	*Node
	Verdict Verdict
	// Name is as the property Naming has it. ID, Label and OurKey are what it becomes.
	Name, Naming      string
	ID, Label, OurKey string
	// Duplicate says that another entity has its type and name.
	Duplicate bool

	written  string // its type
	names    []*phrase
	values   []value
	recorded []int32 // passages
	own      []int32 // the passages of the document that it stands for
	mentions []int32 // passages, the recorded ones included
	cites    []citation
}

// Outcome is the verdict, unless the node is ours already.
func (e *Entity) Outcome() Verdict {
	if e.Entity != "" {
		return Before
	}
	return e.Verdict
}

// citation is a record of an entity, and a passage that it led to.
type citation struct {
	record  *Record
	passage int32
}

// Relationship is an edge with its attribution.
type Relationship struct {
	*Edge
	Verdict Verdict
	values  []value
}

// Outcome is the verdict, unless the relationship is ours already.
func (r Relationship) Outcome() Verdict {
	if r.Ours {
		return Before
	}
	return r.Verdict
}

type value struct {
	property string
	value    fact.Value
	phrase   *phrase
	// everywhere says that none of its owner's passages contains it.
	everywhere bool
}

type passage struct {
	document *Document
	// text and page are digests, of the passage and of its whole page.
	text, page              string
	entities, relationships []int32
	// unread says that the other pipeline's chunks lack its text.
	unread bool
}

// Document is one of ours, as a plan has read it.
type Document struct {
	ID string
	// Records are the other pipeline's nodes for it.
	Records      []*Record
	first, count int32
}

type placed struct {
	*Record
	page int
}

// NewPlan places the graph's records, and gathers the names and values to look for.
func NewPlan(g *Graph, settings Settings, locator *Locator) *Plan {
	p := &Plan{
		Entities: make([]Entity, len(g.Nodes)), Relationships: make([]Relationship, len(g.Edges)),
		graph: g, settings: settings, phrases: phrases{}, records: map[string][]placed{}, pages: map[string][]*Entity{},
	}
	aliases := map[string][]string{}
	for alias := range settings.Aliases {
		key, name := settings.Vocabulary.Name(alias)
		aliases[key] = append(aliases[key], alias, name)
	}
	for i := range g.Nodes {
		e := &p.Entities[i]
		e.Node = &g.Nodes[i]
		e.written, e.Label = Type(e.Labels, settings.Vocabulary)
		e.Name, e.Naming = fact.Entity{Properties: e.Values}.NameUnder(settings.Folding.NameProperty)
		if e.OurKey, _ = settings.Vocabulary.Name(e.Name); e.OurKey == "" {
			e.Verdict = Nameless
			continue
		}
		for _, name := range append([]string{e.Name}, aliases[e.OurKey]...) {
			e.names = append(e.names, p.phrases.add(name))
		}
		if id := cmp.Or(locator.ids[e.Name], locator.uris[e.Name]); id != "" {
			p.namePage(e, id, locator)
		}
		// These stay the other pipeline's: it finds its nodes by them, often under a constraint.
		e.values = p.valuesOf(e.Values, append([]string{e.Naming, "id"}, g.Unique...))
	}
	for i := range g.Edges {
		p.Relationships[i] = Relationship{Edge: &g.Edges[i], values: p.valuesOf(g.Edges[i].Values, nil)}
	}
	for i := range g.Records {
		p.place(&g.Records[i], locator)
	}
	return p
}

// namePage lets a node whose name is a document's id or address stand for that
// document. Others link to it by the name of its file.
func (p *Plan) namePage(e *Entity, id string, locator *Locator) {
	p.pages[id] = append(p.pages[id], e)
	if file := path.Base(id); path.Ext(file) != "" && locator.files[file] == id {
		e.names = append(e.names, p.phrases.add(file))
	}
	if e.Label == "Page" { // as the rules extractor keys it
		e.OurKey = id
	}
}

func (p *Plan) valuesOf(all fact.Values, except []string) []value {
	var values []value
	for property, v := range all {
		cut := slices.Contains(p.settings.Folding.Join, property) && len(v) > fact.MaxJoined && (v[0] != '"' || len([]rune(v.Text())) > fact.MaxJoined)
		if !cut && !slices.Contains(except, property) {
			values = append(values, value{property: property, value: v, phrase: p.phrases.add(v.Text())})
		}
	}
	return values
}

func (p *Plan) place(r *Record, locator *Locator) {
	pages := map[string]int{}
	for _, id := range r.Tied { // a tie follows a document that has moved since
		pages[id] = 0
	}
	for _, paths := range r.Paths {
		for _, theirs := range paths {
			if id, page := locator.Find(theirs, r.Shape == GraphBuilder); id != "" {
				pages[id] = page
				break
			}
		}
	}
	for id, page := range pages {
		p.records[id], p.chunked = append(p.records[id], placed{r, page}), p.chunked || r.Text != ""
	}
	if len(pages) == 0 {
		p.Strays = append(p.Strays, r)
	}
}

// Path names a record's document for a person. It is empty if the record has no path.
func (r *Record) Path() string {
	all := slices.Concat(r.Paths...)
	if len(all) == 0 {
		return ""
	}
	document, _, _ := strings.Cut(Public(all[0]), "#page=")
	return document
}

// Describe names an entity for a person.
func (e *Entity) Describe() string {
	if e.Name == "" {
		return "a node with the labels " + strings.Join(e.Labels, ", ")
	}
	if e.written == "" {
		return fact.Describe(e.Label, Public(e.Name))
	}
	return fact.Describe(e.written, Public(e.Name))
}

func (e *Entity) namedIn(passage int32) bool {
	return slices.ContainsFunc(e.names, func(name *phrase) bool { return name.in(passage) })
}
