package office

import "testing"

func equationExamples() []example {
	part := func(name, text string) string { return tag(name, run(text)) }
	half, square := tag("f", part("num", "1"), part("den", "2")), tag("sSup", part("e", "x"), part("sup", "2"))
	examples := []example{
		{want: "y=1/2+x^2", body: run("y=") + half + run("+") + square},
		{want: "3(1/2)", body: run("3") + half},
		{want: "(1/2)x^2 y", body: half + square + run("y")},
		{want: "(1/2)^n", body: tag("sSup", tag("e", half), part("sup", "n"))},
		{want: "x_(i+1)^2", body: tag("sSubSup", part("e", "x"), part("sub", "i+1"), part("sup", "2"))},
		{want: "√(a+b)-root(3, y)", body: tag("rad", "<deg/>", part("e", "a+b")) + run("-") + tag("rad", part("deg", "3"), part("e", "y"))},
		{want: "∑_(i=1)^n (i+1)", body: tag("nary", tag("naryPr", val("chr", "∑")), part("sub", "i=1"), part("sup", "n"), part("e", "i+1"))},
		{want: "2 ∫ sin", body: run("2") + tag("nary", part("e", "sin"))},
		{want: "∫ x", body: tag("nary", "<sub/><sup/>", part("e", "x"))},
		{want: "[0,1)", body: tag("d", tag("dPr", val("begChr", "["), val("sepChr", ",")), part("e", "0"), part("e", "1"))},
		{want: "(n¦k)", body: tag("d", tag("e", tag("f", tag("fPr", val("type", "noBar")), part("num", "n"), part("den", "k"))))},
		{want: "2 sin(x)", body: run("2") + tag("func", part("fName", "sin"), part("e", "x"))},
		{want: "lim_(n→∞) a", body: tag("limLow", part("e", "lim"), part("lim", "n→∞")) + run("a")},
		{want: "[1, 2; 3, 4]", body: tag("m", tag("mr", part("e", "1"), part("e", "2")), tag("mr", part("e", "3"), part("e", "4")))},
		{want: "x=1; y=2", body: tag("eqArr", part("e", "x&amp;=1"), part("e", "y&amp;=2"))},
		{want: "x\u0302+y\u0305", body: tag("acc", part("e", "x")) + run("+") + tag("bar", tag("barPr", val("pos", "top")), part("e", "y"))},
		{want: "2", body: tag("del", run("1")) + tag("ins", run("2"))},
	}
	for i, e := range examples {
		examples[i].name, examples[i].body = e.want, p(tag("oMathPara", tag("oMath", e.body)))
	}
	return examples
}

func TestEquations(t *testing.T) { check(t, Word, wordParts, equationExamples()) }
