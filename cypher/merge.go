package cypher

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"graphsync/fact"
)

const (
	mergeMaxBytes = 8 << 20
	mergeMaxDepth = 32
)

// Reasons for fact.Drops.
const (
	mergeForeignClause = "clause outside the MERGE subset"
	mergeForeignValue  = "value outside the MERGE subset"
	mergeMalformed     = "malformed MERGE clause"
	mergeUnknownEnd    = "relationship with an unknown end"
	mergeUnknownTarget = "SET on an unknown variable"
	mergeExtraLabel    = "extra label"
	mergeNullValue     = "null property"
	mergeInexactValue  = "property stored as JSON text"
)

// ParseMerges reads a reply of MERGE statements into facts. Nothing is executed.
//
// The subset is MERGE of patterns whose properties are literals, each followed
// by any SET, ON CREATE SET or ON MATCH SET of literals, and RETURN. Clauses may
// be separated by "|", ";" or white space, and wrapped in prose or a code
// fence. Every other clause is skipped and counted in Dropped.
//
// Entities have no Name: it is among their properties. A reply with no entity
// is an error, unless it is just "RETURN null". One that ends inside a clause
// gives an error that wraps io.ErrUnexpectedEOF. The limits are 8 MiB and 32
// levels of nesting.
func ParseMerges(reply string) (fact.Reply, error) {
	if len(reply) > mergeMaxBytes {
		return fact.Reply{}, fmt.Errorf("the reply is over the limit of %d MiB", mergeMaxBytes>>20)
	}
	p := mergeParser{lexer: lexer{text: strings.ToValidUTF8(reply, "\uFFFD"), unclosed: map[string]bool{}}}
	p.seek(0)
	for p.token.kind != lexEnd && p.err == nil {
		p.statement()
	}
	if p.err != nil {
		return fact.Reply{}, p.err
	}
	facts := mergeResolve(p.parsed)
	switch rejected := facts.Dropped[mergeForeignClause] + facts.Dropped[mergeMalformed]; {
	case len(facts.Entities) > 0, p.returnedNull && len(facts.Dropped) == 0:
		return facts, nil
	case rejected > 0:
		return fact.Reply{}, fmt.Errorf("the reply has no usable MERGE statement; clauses malformed or outside the MERGE subset: %d", rejected)
	}
	return fact.Reply{}, errors.New("the reply has no MERGE statement that declares a node")
}

type mergeParser struct {
	lexer  lexer
	token  lexToken
	parsed mergeClause // all accepted clauses
	clause mergeClause // the one being read
	// settable is true after an accepted MERGE. After any other clause, a
	// variable in a SET may mean nodes that the reply did not declare.
	settable     bool
	returnedNull bool
	err          error
}

func (p *mergeParser) seek(offset int) { p.token = p.lexer.tokenAt(offset) }

func (p *mergeParser) next() { p.seek(p.token.end) }

func (p *mergeParser) peek() lexToken { return p.lexer.tokenAt(p.token.end) }

func (p *mergeParser) accept(symbol string) bool {
	found := p.token.is(symbol)
	if found {
		p.next()
	}
	return found
}

func (p *mergeParser) acceptWord(word string) bool {
	found := p.token.isWord(word)
	if found {
		p.next()
	}
	return found
}

func (p *mergeParser) statement() {
	switch t := p.token; {
	case t.is("|") || t.is(";") || t.kind == lexFence:
		p.next()
	case p.atMerge():
		p.attempt(p.merge)
	case !p.atClause():
		p.skipProse()
	case p.settable && (t.isWord("ON") || t.isWord("SET")):
		p.attempt(p.set)
	case t.isWord("RETURN"):
		p.returnedNull = p.returnedNull || p.peek().isWord("null")
		p.skipClause()
	default:
		p.parsed.dropped.Add(mergeForeignClause, 1)
		p.skipClause()
	}
}

// attempt keeps what a clause says only if all of it parses.
func (p *mergeParser) attempt(parse func() bool) {
	p.clause = mergeClause{}
	p.settable = parse()
	switch {
	case p.err != nil:
	case p.settable:
		p.parsed.steps = append(p.parsed.steps, p.clause.steps...)
		p.parsed.dropped.Merge(p.clause.dropped)
	case p.token.kind == lexEnd || p.token.kind == lexUnclosed:
		p.err = fmt.Errorf("the reply ends inside a clause: %w", io.ErrUnexpectedEOF)
	default:
		p.parsed.dropped.Add(mergeMalformed, 1)
		// Its brackets and quotes cannot be trusted to pair up.
		if !p.atMerge() {
			p.skipProse()
		}
	}
}

func (p *mergeParser) atMerge() bool {
	if !p.token.isWord("MERGE") {
		return false
	}
	after := p.peek()
	return after.is("(") || after.kind == lexEnd && p.token.text == "MERGE" ||
		after.isName() && p.lexer.tokenAt(after.end).is("=")
}

// atClause tells a keyword from the first word of a sentence, such as "With".
func (p *mergeParser) atClause() bool {
	word := p.token.text
	keywords := []string{
		"ALTER", "CALL", "CREATE", "DELETE", "DENY", "DETACH", "DROP", "FOREACH", "GRANT", "INSERT", "LOAD",
		"MATCH", "MERGE", "NODETACH", "ON", "OPTIONAL", "REMOVE", "RENAME", "RETURN", "REVOKE", "SET", "SHOW",
		"START", "STOP", "TERMINATE", "UNION", "UNWIND", "USE", "WHERE", "WITH",
	}
	if !slices.ContainsFunc(keywords, p.token.isWord) {
		return false
	}
	return word == strings.ToUpper(word) || word == strings.ToLower(word) || p.peek().is("(")
}

// skipClause passes over Cypher that is not ours, up to a separator, a line that
// starts a clause, or a MERGE. Those inside its strings and brackets go with it.
func (p *mergeParser) skipClause() {
	p.settable = false
	depth := 0
	for p.next(); p.token.kind != lexEnd && p.token.kind != lexFence; p.next() {
		if depth == 0 && (p.token.is("|") || p.token.is(";") || p.token.startsLine && p.atClause() || p.atMerge()) {
			return
		}
		depth = max(0, depth+mergeNesting(p.token))
	}
}

// skipProse passes over text without reading it as tokens, up to the end of the
// line or a MERGE on it.
func (p *mergeParser) skipProse() {
	p.settable = false
	text, i := p.lexer.text, p.token.start+1
	for ; i < len(text) && text[i] != '\n' && text[i] != '|' && text[i] != ';'; i++ {
		word := text[i:min(i+len("MERGE"), len(text))]
		if (word == "MERGE" || word == "merge") && !lexAfterLetter(text, i) &&
			strings.HasPrefix(strings.TrimLeft(text[i+len(word):], " \t\r\n"), "(") {
			break
		}
	}
	p.seek(min(i, len(text)))
}

func mergeNesting(t lexToken) int {
	switch {
	case t.is("(") || t.is("[") || t.is("{"):
		return 1
	case t.is(")") || t.is("]") || t.is("}"):
		return -1
	}
	return 0
}
