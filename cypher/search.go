package cypher

import (
	"strings"
	"unicode"
)

// hit returns [source_id, page, score, text, entities, context] for each node, where an
// entity is [uid, labels, key, name].
const hit = `
		WHERE node.collection = $collection
		WITH node, score LIMIT $limit
		RETURN collect([node.source_id, node.page, score, node[$text],
			[(node)<-[c:FROM_SOURCE]-(e) WHERE c.name IS NOT NULL | [e.uid, labels(e), e.key, c.name]], node._context])`

// SearchKeywords runs the Lucene query $query on $index.
func SearchKeywords() Statement {
	return Statement{"search by keyword", `
		CALL db.index.fulltext.queryNodes($index, $query, {limit: $limit}) YIELD node, score` + hit}
}

// SearchVectors finds the $limit passages in $index nearest to the vector
// $query, among $candidates that the index offers.
func SearchVectors() Statement {
	return Statement{"search by vector", `
		CALL db.index.vector.queryNodes($index, $candidates, $query) YIELD node, score` + hit}
}

// SearchEntities names the entities of
// $collection that best match the Lucene query $query on $index.
func SearchEntities() Statement {
	return Statement{"search entities", `
		CALL db.index.fulltext.queryNodes($index, $query) YIELD node AS e
		WHERE e.collection = $collection
		WITH e LIMIT $limit` + namedEntities}
}

// Labels returns the labels in use.
func Labels() Statement {
	return Statement{"list labels", `CALL db.labels() YIELD label RETURN collect(label)`}
}

// maxQueryRunes keeps a query under Lucene's 1,024 terms, even in scripts where
// each character is one.
const maxQueryRunes = 1000

// PlainQuery makes text a Lucene query with no operators. It is empty if the
// text holds nothing to search for.
func PlainQuery(text string) string { return lucene(text, maxQueryRunes, "") }

// FuzzyQuery is PlainQuery that also matches misspelt words.
func FuzzyQuery(text string) string { return lucene(text, maxQueryRunes/10, "~") }

func lucene(text string, limit int, suffix string) string {
	runes := []rune(strings.ToLower(text)) // AND, OR and NOT are operators only in capitals
	var terms []string
	for word := range strings.FieldsSeq(string(runes[:min(len(runes), limit)])) {
		if !strings.ContainsFunc(word, func(r rune) bool { return unicode.In(r, unicode.L, unicode.N, unicode.So) }) {
			continue
		}
		var term strings.Builder
		for _, r := range word {
			if strings.ContainsRune(`+-&|!(){}[]^"~*?:\/`, r) {
				term.WriteByte('\\')
			}
			term.WriteRune(r)
		}
		terms = append(terms, term.String())
		if suffix != "" {
			terms = append(terms, term.String()+suffix)
		}
	}
	return strings.Join(terms, " ")
}
