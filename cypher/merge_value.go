package cypher

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"graphsync/fact"
)

// properties reads a map, if one is next.
func (p *mergeParser) properties() (values fact.Values, ok bool) {
	if !p.accept("{") {
		return nil, true
	}
	ok = p.entries(func(name string) bool { return p.property(name, &values, true) })
	return values, ok
}

// entries reads the rest of a map, leaving each value to read.
func (p *mergeParser) entries(read func(name string) bool) bool {
	for !p.accept("}") {
		name := p.token
		if !name.isName() && name.kind != lexString {
			return false
		}
		if p.next(); !p.accept(":") || !read(name.text) {
			return false
		}
		if !p.accept(",") && !p.token.is("}") {
			return false
		}
	}
	return true
}

// property reads one value. What is not a literal, such as timestamp(), would
// need evaluating: the property is dropped and the rest of the clause stands.
func (p *mergeParser) property(name string, into *fact.Values, inMap bool) bool {
	first := p.token
	var text strings.Builder
	literal := p.literal(&text, 0)
	if literal && inMap && (p.token.kind == lexWord || p.token.kind == lexString) {
		return false // a quote inside a string has ended it early
	}
	if p.err != nil {
		return false
	}
	if !literal || !p.atValueEnd(inMap) {
		p.token = first
		p.clause.dropped.Add(mergeForeignValue, 1)
		return p.skipExpression(inMap)
	}
	value, exact := fact.ParseValue([]byte(text.String()))
	if value == "" {
		p.clause.dropped.Add(mergeNullValue, 1)
		return true
	}
	if !exact {
		p.clause.dropped.Add(mergeInexactValue, 1)
	}
	if *into == nil {
		*into = fact.Values{}
	}
	(*into)[name] = value
	return true
}

func (p *mergeParser) atValueEnd(inMap bool) bool {
	t := p.token
	if inMap {
		return t.is(",") || t.is("}")
	}
	return t.is(",") || t.is("|") || t.is(";") || t.kind == lexEnd || t.kind == lexFence ||
		t.startsLine && !t.is("+") || p.atClause()
}

func (p *mergeParser) skipExpression(inMap bool) bool {
	start := p.token.start
	for depth := 0; depth > 0 || p.token.start == start || !p.atValueEnd(inMap); p.next() {
		if depth += mergeNesting(p.token); depth < 0 || p.token.kind == lexEnd || p.token.kind == lexUnclosed || p.atMerge() {
			return false
		}
	}
	return true
}

// literal writes the next value to out as JSON.
func (p *mergeParser) literal(out *strings.Builder, depth int) bool {
	if depth > mergeMaxDepth {
		p.err = fmt.Errorf("the reply nests deeper than the limit of %d", mergeMaxDepth)
		return false
	}
	if p.accept("-") {
		if out.WriteByte('-'); p.token.kind != lexNumber {
			return false
		}
	}
	switch t := p.token; {
	case t.kind == lexString:
		out.WriteString(string(fact.String(t.text)))
	case t.kind == lexNumber && json.Valid([]byte(t.text)):
		out.WriteString(t.text)
	case t.isWord("true") || t.isWord("false") || t.isWord("null"):
		out.WriteString(strings.ToLower(t.text))
	case p.accept("["):
		return p.list(out, depth)
	case p.accept("{"):
		return p.nestedMap(out, depth)
	default:
		return p.temporal(out)
	}
	p.next()
	return true
}

func (p *mergeParser) list(out *strings.Builder, depth int) bool {
	out.WriteByte('[')
	for separator := ""; !p.accept("]"); separator = "," {
		if out.WriteString(separator); !p.literal(out, depth+1) {
			return false
		}
		if !p.accept(",") && !p.token.is("]") {
			return false
		}
	}
	out.WriteByte(']')
	return true
}

func (p *mergeParser) nestedMap(out *strings.Builder, depth int) bool {
	out.WriteByte('{')
	separator := ""
	ok := p.entries(func(name string) bool {
		out.WriteString(separator + string(fact.String(name)) + ":")
		separator = ","
		return p.literal(out, depth+1)
	})
	out.WriteByte('}')
	return ok
}

// temporal reads date('2027-03-01') and its kin as the string, since a claim
// holds no temporal types.
func (p *mergeParser) temporal(out *strings.Builder) bool {
	if !slices.ContainsFunc([]string{"date", "datetime", "localdatetime", "time", "localtime", "duration"}, p.token.isWord) {
		return false
	}
	if p.next(); !p.accept("(") || p.token.kind != lexString {
		return false
	}
	out.WriteString(string(fact.String(p.token.text)))
	p.next()
	return p.accept(")")
}
