package office

import (
	"strconv"
	"testing"
)

func lvl(depth int, format, pattern, more string) string {
	return tag(`lvl ilvl="`+strconv.Itoa(depth)+`"`, val("start", "1"), val("numFmt", format), val("lvlText", pattern), more)
}

func num(id, definition, overrides string) string {
	return tag(`num numId="`+id+`"`, val("abstractNumId", definition), overrides)
}

var numberingPart = tag("numbering",
	tag(`abstractNum abstractNumId="1"`, val("styleLink", "Terms"), lvl(0, "decimal", "%1.", ""), lvl(1, "decimal", "%1.%2", val("pStyle", "Clause")), lvl(2, "lowerLetter", "(%3)", "")),
	tag(`abstractNum abstractNumId="2"`, lvl(0, "upperRoman", "Article %1", ""), lvl(1, "decimalZero", "%1.%2", "<isLgl/>"), lvl(2, "decimal", "R%3", val("lvlRestart", "0"))),
	tag(`abstractNum abstractNumId="3"`, lvl(0, "bullet", "\uf0b7", tag("rPr", `<rFonts ascii="Symbol"/>`)), lvl(1, "bullet", "\uf0fe", tag("rPr", `<rFonts ascii="Wingdings"/>`))),
	tag(`abstractNum abstractNumId="4"`, val("numStyleLink", "Terms")),
	num("1", "1", ""), num("2", "2", ""), num("3", "3", ""), num("4", "4", ""),
	num("5", "1", tag(`lvlOverride ilvl="0"`, val("startOverride", "7"))), num("6", "1", tag(`lvlOverride ilvl="0"`, lvl(0, "upperLetter", "%1)", ""))))

func listed(list, depth int, text string) string {
	return p(tag("pPr", tag("numPr", val("ilvl", strconv.Itoa(depth)), val("numId", strconv.Itoa(list)))), run(text))
}

var steps = listed(1, 0, "Drain") + listed(1, 0, "Fill")

var listExamples = []example{
	{name: "clauses", want: "1. A|1.1 B|    (a) C|1.2 D|    (a) E|2. F|2.1 G",
		body: listed(1, 0, "A") + listed(1, 1, "B") + listed(1, 2, "C") + listed(1, 1, "D") + listed(1, 2, "E") + listed(1, 0, "F") + listed(1, 1, "G")},
	{name: "ordinary list", body: steps + para("Use 1.5 bar at 2:30, and 2% of Q1 in 2024."), want: "- Drain|- Fill|Use 1.5 bar at 2:30, and 2% of Q1 in 2024."},
	{name: "reference below", body: steps + para("Repeat step 2."), want: "1. Drain|2. Fill|Repeat step 2."},
	{name: "reference above", body: para("Siehe Nr. 1") + steps, want: "Siehe Nr. 1|1. Drain|2. Fill"},
	{name: "reference with no spaces", body: steps + para("第2項"), want: "1. Drain|2. Fill|第2項"},
	{name: "start at another number", body: listed(5, 0, "A"), want: "7. A"},
	{name: "heading", body: p(tag("pPr", val("pStyle", "Head"), tag("numPr", val("numId", "1"))), run("Terms")), want: "# 1. Terms"},
	{name: "depth by style", body: p(tag("pPr", val("pStyle", "Clause")), run("A")) + p(tag("pPr", val("pStyle", "Clause"), tag("numPr", val("numId", "0"))), run("B")), want: "1.1 A|B"},
	{name: "legal digits, and no restart", want: "Article I A|1.01 B|    R1 C|Article II|2.01 E|    R2 F",
		body: listed(2, 0, "A") + listed(2, 1, "B") + listed(2, 2, "C") + listed(2, 0, "") + listed(2, 1, "E") + listed(2, 2, "F")},
	{name: "continued, restarted and overridden", want: "1.1 A|1.2 B|7. C|8. D|8.1 E|I) F",
		body: listed(1, 1, "A") + listed(4, 1, "B") + listed(5, 0, "C") + listed(5, 0, "D") + listed(5, 1, "E") + listed(6, 0, "F")},
	{name: "deleted clause", want: "1.1 B", body: p(tag("pPr", val("pStyle", "Clause"), tag("rPr", "<del/>")), tag("del", run("A"))) + listed(1, 1, "B")},
	{name: "in a cell", body: table("", []string{listed(1, 1, "A")}) + listed(1, 1, "B"), want: "1.1 A|1.2 B"},
	{name: "bullets", body: listed(3, 0, "A") + listed(3, 1, "Done"), want: "- A|  - ☑ Done"},
	{name: "note read once", body: listed(1, 1, "A") + p(run("B"), `<footnoteReference id="1"/>`), want: "1.1 A|B[^1]|[^1]: At sea level."},
}

func TestWordLists(t *testing.T) { check(t, Word, wordParts, listExamples) }

func TestNumerals(t *testing.T) {
	for _, c := range []struct {
		count        int
		format, want string
	}{
		{1994, "upperRoman", "MCMXCIV"}, {9, "lowerRoman", "ix"}, {28, "lowerLetter", "bb"}, {2, "russianLower", "б"}, {7, "001", "007"},
		{3, "decimalEnclosedCircle", "③"}, {21, "chineseCounting", "二十一"}, {10, "japaneseCounting", "十"}, {0, "lowerLetter", "0"}, {4, "cardinalText", "4"},
	} {
		if got := numeral(c.count, c.format); got != c.want {
			t.Errorf("%d as %s: got %q, want %q", c.count, c.format, got, c.want)
		}
	}
}
