package simulator

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/neo4j/neo4j-go-driver/v5/neo4j"
)

// dump is the database, less the staging collection, by plain Cypher.
type dump struct {
	nodes []neo4j.Node
	edges []neo4j.Relationship
}

const notStaging = `coalesce(n.collection, '') <> 'staging'`

func (w *world) cypher(statement string, params map[string]any) []*neo4j.Record {
	w.t.Helper()
	session := w.driver.NewSession(w.t.Context(), neo4j.SessionConfig{DatabaseName: w.server.Database})
	defer session.Close(w.t.Context())
	result, err := session.Run(w.t.Context(), statement, params)
	records, err := neo4j.CollectWithContext(w.t.Context(), result, err)
	w.must(err)
	return records
}

func (w *world) dump() (d dump) {
	for _, record := range w.cypher(`MATCH (n) WHERE `+notStaging+` RETURN n, [(n)-[r]->() | r]`, nil) {
		d.nodes = append(d.nodes, record.Values[0].(neo4j.Node))
		for _, edge := range record.Values[1].([]any) {
			d.edges = append(d.edges, edge.(neo4j.Relationship))
		}
	}
	return d
}

// load replaces the database with a dump, as restoring a backup does. The indexes stay.
func (w *world) load(d dump) {
	w.cypher(`MATCH (n) WHERE `+notStaging+` DETACH DELETE n`, nil)
	var nodes, edges []any
	at := map[string]int{}
	for i, n := range d.nodes {
		at[n.ElementId], nodes = i, append(nodes, []any{n.Labels, n.Props})
	}
	for _, e := range d.edges {
		edges = append(edges, []any{at[e.StartElementId], at[e.EndElementId], e.Type, e.Props})
	}
	w.cypher(`
		UNWIND $nodes AS node CREATE (n:$(node[0])) SET n = node[1]
		WITH collect(n) AS made UNWIND $edges AS edge
		WITH made[edge[0]] AS a, made[edge[1]] AS b, edge CREATE (a)-[r:$(edge[2])]->(b) SET r = edge[3]`,
		map[string]any{"nodes": nodes, "edges": edges})
}

// text has a sorted line for each node and relationship, with every property.
func (d dump) text() string {
	var lines []string
	for _, n := range d.nodes {
		// A killed writer's last change to the marks can arrive after its lock is free.
		if slices.Contains(n.Labels, "__SyncMarks__") {
			n.Props = nil
		}
		lines = append(lines, fmt.Sprint(n.ElementId, slices.Sorted(slices.Values(n.Labels)), n.Props))
	}
	for _, e := range d.edges {
		lines = append(lines, fmt.Sprint(e.StartElementId, " ", e.Type, " ", e.EndElementId, e.Props))
	}
	slices.Sort(lines)
	return strings.Join(lines, "\n")
}

// values are the properties of a subject: an entity's key, or "from>to" for a relationship.
type values map[string]string

// statements are values by subject.
type statements map[string]values

func (s statements) equal(other statements) bool { return maps.EqualFunc(s, other, maps.Equal) }

// view is a dump read as docs/reference/graph.md describes it. Of the entities it has only
// the Things; the rules extractor's pages are compared with a first build instead.
type view struct {
	text      string
	exists    bool
	documents map[string]content
	decisions map[string]string
	// passages are in the order of their source ids. Those of the corrections are apart, and in none of the documents.
	passages, corrections []*publishedPassage
	facts                 statements
	// chunks counts the other pipeline's chunks by the path of their document.
	chunks map[string]int
	// holds are the documents that the guard holds.
	holds map[string]bool
	// identities holds the identity of each of our nodes and relationships, and noted the one that each note is on.
	identities map[string]bool
	noted      map[string]string
	// covered holds the entities that have a value of others under a claimed one.
	covered map[string]bool
	// theirs is the part of text that is the nodes of others and their relationships.
	theirs string
}

type publishedPassage struct {
	title, uri, terms, documentURI string
	sourceID, document, text       string
	claims                         statements
	// adopted says that a backfill gave its document some claims.
	adopted bool
	// shares is _shares, and extractors is its document's _extractors.
	shares     string
	extractors map[string]int
	// claimsAny says that it has a claim on an entity of any type.
	claimsAny bool
	vector    []float32
	context   struct {
		Headings []string
		SentTo   int `json:"sent_to"`
	}
}

// The bits of a context's sent_to.
const toModel, toEmbedder = 1, 2

func (p *publishedPassage) input() input {
	return inputOf(strings.Join(p.context.Headings, " ") + p.text)
}

// sentTo returns what a service was sent of the passage.
func (p *publishedPassage) sentTo(service int) input {
	if p.context.SentTo&service == 0 {
		return inputOf(p.text)
	}
	return p.input()
}

func textOf(properties map[string]any, name string) string {
	text, _ := properties[name].(string)
	return text
}

func (w *world) look() view {
	d := w.dump()
	v := view{text: d.text(), documents: map[string]content{}, decisions: map[string]string{}, facts: statements{}, chunks: map[string]int{}, holds: map[string]bool{}}
	v.readOthers(d)
	nodes, passages := map[string]neo4j.Node{}, map[string]*publishedPassage{}
	things, keys := map[string]string{}, map[string]string{}
	for _, n := range d.nodes {
		nodes[n.ElementId] = n
		is := func(label string) bool { return slices.Contains(n.Labels, label) && n.Props["collection"] == "default" }
		id := textOf(n.Props, "id")
		if verdict := textOf(n.Props, "decision"); verdict != "" {
			v.decisions[id] = verdict
		}
		switch {
		case is("SyncState"):
			v.exists = true
		case is("SourceDocument") && id != correctionsID:
			c, written := w.contents[textOf(n.Props, "sha256")]
			w.check(written, halfDocument, "%s has the digest of bytes that nobody wrote", id)
			v.documents[id], v.holds[id] = c, n.Props["hold"] != nil
		case is("Source"):
			p := &publishedPassage{sourceID: textOf(n.Props, "source_id"), text: textOf(n.Props, "text"), claims: statements{}, shares: textOf(n.Props, "_shares")}
			p.title, p.uri = textOf(n.Props, "title"), textOf(n.Props, "uri")
			w.must(json.Unmarshal([]byte(cmp.Or(textOf(n.Props, "_context"), "{}")), &p.context))
			vector, _ := n.Props["embedding"].([]any)
			for _, x := range vector {
				p.vector = append(p.vector, float32(x.(float64)))
			}
			passages[n.ElementId], v.passages = p, append(v.passages, p)
		case is("Thing"):
			key := textOf(n.Props, "key")
			w.check(v.facts[key] == nil, wrongFold, "there are two entities %q", key)
			things[n.ElementId], keys["NEAR:"+textOf(n.Props, "uid")], v.facts[key] = key, key, ourValues(n.Props)
		}
	}
	for _, e := range d.edges {
		from, to := things[e.StartElementId], things[e.EndElementId]
		switch end := nodes[e.EndElementId].Props; {
		case e.Type == "IN_DOCUMENT" && passages[e.StartElementId] != nil:
			p := passages[e.StartElementId]
			p.document, p.adopted = textOf(end, "id"), end["adopted"] == true
			p.terms, p.documentURI = textOf(e.Props, "_terms"), textOf(end, "uri")
			w.must(json.Unmarshal([]byte(cmp.Or(textOf(end, "_extractors"), "{}")), &p.extractors))
		case e.Type == "FROM_SOURCE" && passages[e.EndElementId] != nil:
			if passages[e.EndElementId].claimsAny = true; from != "" {
				w.readClaim(passages[e.EndElementId].claims, from, e.Props, keys)
			}
		case e.Type == "NEAR" && e.Props["_claims"] != nil:
			w.check(v.facts[from+">"+to] == nil, wrongFold, "there are two relationships from %q to %q", from, to)
			v.facts[from+">"+to] = ourValues(e.Props)
		case e.Type == "FROM_DOCUMENT":
			v.chunks[textOf(end, "path")]++
		}
	}
	slices.SortFunc(v.passages, func(a, b *publishedPassage) int { return cmp.Compare(a.sourceID, b.sourceID) })
	v.corrections = v.byDocument()[correctionsID]
	v.passages = slices.DeleteFunc(v.passages, func(p *publishedPassage) bool { return p.document == correctionsID })
	return v
}

func (w *world) readClaim(into statements, key string, claim map[string]any, keys map[string]string) {
	own, linked := values{"name": textOf(claim, "name")}, statements{}
	w.must(json.Unmarshal([]byte(cmp.Or(textOf(claim, "values"), "{}")), &own))
	w.must(json.Unmarshal([]byte(cmp.Or(textOf(claim, "link_values"), "{}")), &linked))
	into[key] = own
	links, _ := claim["links"].([]any)
	for _, link := range links {
		into[key+">"+keys[link.(string)]] = values{}
		maps.Copy(into[key+">"+keys[link.(string)]], linked[link.(string)])
	}
}

// readOthers finds where the notes of others are.
func (v *view) readOthers(d dump) {
	v.identities, v.noted, v.covered = map[string]bool{}, map[string]string{}, map[string]bool{}
	places := map[string]string{}
	var theirs dump
	add := func(place, text string) {
		v.identities[place] = true
		for _, note := range notePattern.FindAllString(text, -1) {
			v.noted[note] = place
		}
	}
	for _, n := range d.nodes {
		switch key := textOf(n.Props, "key"); {
		case n.Props["collection"] != "default":
			theirs.nodes = append(theirs.nodes, n)
			continue
		case key != "":
			places[n.ElementId], v.covered[key] = "entity "+key, n.Props["_covered"] != nil
		case slices.Contains(n.Labels, "Source"):
			places[n.ElementId] = "passage " + textOf(n.Props, "source_id")
		case slices.Contains(n.Labels, "SourceDocument"):
			places[n.ElementId] = "document " + textOf(n.Props, "id")
		}
		add(places[n.ElementId], fmt.Sprint(n.Labels, n.Props))
	}
	for _, e := range d.edges {
		switch from, to := places[e.StartElementId], places[e.EndElementId]; {
		case e.Props["_claims"] != nil || e.Type == "FROM_SOURCE" || e.Type == "IN_DOCUMENT":
			add(from+" "+e.Type+" "+to, fmt.Sprint(e.Props))
		case e.Type == "ABOUT" && to != "":
			add(to, fmt.Sprint(e.Props))
		default:
			theirs.edges = append(theirs.edges, e)
		}
	}
	v.theirs = theirs.text()
}

// ourValues leaves out the bookkeeping, and the notes that others wrote.
func ourValues(properties map[string]any) values {
	all := values{}
	for name, value := range properties {
		if !strings.HasPrefix(name, "_") && !notePattern.MatchString(fmt.Sprint(value)) && !slices.Contains([]string{"uid", "collection", "key"}, name) {
			all[name] = fmt.Sprint(value)
		}
	}
	return all
}
