package cypher

import "graphsync/fact"

// mergeClause is what clauses said, in order, before variables are resolved.
type mergeClause struct {
	steps   []mergeStep
	dropped fact.Drops
}

// mergeStep has one of its fields set.
type mergeStep struct {
	node *mergeNode
	link *mergeLink
	set  *mergeSet
}

type mergeNode struct {
	variable, label string
	properties      fact.Values
	// entity is the declaration that the node turns out to mean, if any.
	entity *fact.Entity
}

type mergeLink struct {
	variable, kind string
	from, to       *mergeNode
	properties     fact.Values
}

type mergeSet struct {
	variable   string
	properties fact.Values
	// weak marks ON MATCH SET, which yields to what a first build would store.
	weak bool
}

// merge reads: MERGE [name =] node {link node} {, ...}
func (p *mergeParser) merge() bool {
	p.next()
	if p.token.isName() {
		p.next()
		p.next()
	}
	for {
		left := p.node()
		for left != nil && (p.token.is("<") || p.token.is("-") && (!p.token.startsLine || p.peek().is("["))) {
			left = p.link(left)
		}
		if left == nil {
			return false
		}
		if !p.accept(",") || !p.token.is("(") {
			return true
		}
	}
}

// node reads: ( [variable] {:label} [map] )
func (p *mergeParser) node() *mergeNode {
	if !p.accept("(") {
		return nil
	}
	node := &mergeNode{variable: p.name()}
	for p.accept(":") {
		label := p.label()
		switch {
		case label == "":
			return nil
		case label == "__Entity__":
		case node.label == "":
			node.label = label
		default:
			p.clause.dropped.Add(mergeExtraLabel, 1)
		}
	}
	var ok bool
	if node.properties, ok = p.properties(); !ok || !p.accept(")") {
		return nil
	}
	p.clause.steps = append(p.clause.steps, mergeStep{node: node})
	return node
}

// link reads: [<] -[ [variable] :type [map] ]- [>] node, and returns that node.
// With no arrow it runs left to right, as in Neo4j.
func (p *mergeParser) link(left *mergeNode) *mergeNode {
	reversed := p.accept("<")
	if !p.accept("-") || !p.accept("[") {
		return nil
	}
	link := &mergeLink{variable: p.name()}
	if !p.accept(":") {
		return nil
	}
	var ok bool
	link.kind = p.label()
	if link.properties, ok = p.properties(); !ok || link.kind == "" || !p.accept("]") || !p.accept("-") {
		return nil
	}
	if p.accept(">") && reversed {
		return nil
	}
	right := p.node()
	if link.from, link.to = left, right; reversed {
		link.from, link.to = right, left
	}
	p.clause.steps = append(p.clause.steps, mergeStep{link: link})
	return right
}

func (p *mergeParser) name() string {
	if !p.token.isName() {
		return ""
	}
	name := p.token.text
	p.next()
	return name
}

// label also takes the unquoted "Research Group" and "PART-OF" that models write.
func (p *mergeParser) label() string {
	if p.token.kind != lexWord {
		return p.name()
	}
	start, end := p.token.start, p.token.end
	for p.next(); !p.token.startsLine && !p.token.isWord("WHERE") && !p.atMerge(); p.next() {
		if p.token.kind != lexWord && !p.token.is("-") && !p.token.is("/") {
			break
		}
		end = p.token.end
	}
	return p.lexer.text[start:end]
}

// set reads: [ON CREATE | ON MATCH] SET assignment {, assignment}
func (p *mergeParser) set() bool {
	weak := false
	if p.acceptWord("ON") {
		if weak = p.acceptWord("MATCH"); !weak && !p.acceptWord("CREATE") {
			return false
		}
	}
	if !p.acceptWord("SET") {
		return false
	}
	for p.assignment(weak) {
		if !p.accept(",") {
			return true
		}
	}
	return false
}

// assignment reads: variable.name = value, variable [+]= map, or variable:label
func (p *mergeParser) assignment(weak bool) (ok bool) {
	set := &mergeSet{variable: p.name(), weak: weak}
	switch {
	case set.variable == "":
		return false
	case p.accept("."):
		name := p.name()
		ok = name != "" && p.accept("=") && p.property(name, &set.properties, false)
	case p.token.is(":"):
		for p.accept(":") {
			ok = p.name() != ""
			p.clause.dropped.Add(mergeExtraLabel, 1)
		}
		return ok
	default:
		if p.accept("+"); p.accept("=") && p.token.is("{") {
			set.properties, ok = p.properties()
		}
	}
	p.clause.steps = append(p.clause.steps, mergeStep{set: set})
	return ok
}
