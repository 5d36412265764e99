package office

import (
	"testing"

	"graphsync/fact"
)

func slideParts(body string) map[string]string {
	return map[string]string{
		"main":  tag("presentation"+references, tag("sldIdLst", `<sldId r:id="slide"/>`)),
		"slide": tag("sld"+references, tag("cSld", tag("spTree", body))),
		"chart": chartPart(chartSeries("Oslo", points("Q1"), points("4"))),
	}
}

func shape(paragraphs ...string) string { return tag("sp", tag("txBody", paragraphs...)) }

func holder(attributes string, paragraphs ...string) string {
	return tag("sp", tag("nvSpPr", tag("nvPr", "<ph "+attributes+"/>")), tag("txBody", paragraphs...))
}

func drawn(properties, text string) string { return tag("r", properties, tag("t", text)) }

func numbered(depth, attributes, text string) string {
	return p(tag(`pPr lvl="`+depth+`"`, "<buAutoNum "+attributes+"/>"), run(text))
}

var (
	hiddenShapes = tag("grpSp", tag("nvGrpSpPr", `<cNvPr hidden="1"/>`), holder(`type="title"`, para("Secret"))) + shape(para("Shown"))
	hiddenSlide  = map[string]string{"slide": tag(`sld show="0"`, tag("cSld", shape(para("Secret")))), "notesSlide": tag("notes", shape(para("Psst")))}
)

var slideExamples = []example{
	{name: "marks", want: "10^3 H₂O ~~not~~ so", body: shape(p(run("10"), drawn(`<rPr baseline="30%"/>`, "3"), run(" H"), drawn(`<rPr baseline="-25000"/>`, "2"), run("O "),
		drawn(`<rPr strike="sngStrike"/>`, "no"), drawn(`<rPr strike="dblStrike"/>`, "t"), drawn(`<rPr strike="noStrike" baseline="0"/>`, " so")))},
	{name: "symbols", want: "a→ µ", body: shape(p(drawn(`<rPr><sym typeface="Wingdings"/></rPr>`, "a\uf0e0 "), drawn(`<rPr><latin typeface="Symbol"/></rPr>`, "m")))},
	{name: "equation", want: "So a/π", body: tag("AlternateContent",
		tag("Choice", shape(p(run("So "), tag("m", tag("oMath", tag("f", tag("num", run("𝑎")), tag("den", run("𝜋")))))))), tag("Fallback", "<pic/>"))},
	{name: "numbers", want: "IV. A|  (a) B|  (b) C|V. D|  (a) E|Break|1) F", body: shape(
		numbered("0", `type="romanUcPeriod" startAt="4"`, "A"), numbered("1", `type="alphaLcParenBoth"`, "B"), p(), numbered("1", `type="alphaLcParenBoth"`, "C"),
		numbered("0", `type="romanUcPeriod" startAt="4"`, "D"), numbered("1", `type="alphaLcParenBoth"`, "E"), para("Break"), numbered("0", `type="arabicParenR"`, "F"))},
	{name: "layout", body: holder(`idx="1"`, para("A"), para("B")) + holder(`idx="2"`, para("C")), want: "1. A|2. B|- C", omitted: fact.Drops{"unread texts on master slides": 1},
		parts: map[string]string{"slideLayout": tag("sldLayout", shape(para("Confidential")), holder(`idx="1"`, tag("lstStyle", tag("lvl1pPr", `<buAutoNum type="arabicPeriod"/>`)), para("Click")))}},
	{name: "tick box as a bullet", body: shape(p(`<pPr><buFont typeface="Wingdings"/><buChar char="þ"/></pPr>`, run("Done"))), want: "- ☑ Done"},
	{name: "older comment", body: shape(para("8 bar")), want: "8 bar|[Comment by Ada: 14]", parts: map[string]string{
		"commentAuthors": tag("cmAuthorLst", `<cmAuthor id="0" name="Ada"/>`), "comments": tag("cmLst", tag(`cm authorId="0"`, tag("text", "14")))}},
	{name: "thread of comments", want: "[Comment by Ada: Sure?]|[Comment: Yes]", parts: map[string]string{
		"authors":  tag("authorLst", `<author id="{A}" name="Ada"/>`),
		"comments": tag("cmLst", tag(`cm authorId="{A}"`, tag("replyLst", tag(`reply authorId="{B}"`, tag("txBody", para("Yes")))), tag("txBody", para("Sure?"))))}},
	{name: "chart", body: tag("graphicFrame", `<chart r:id="chart"/>`), want: "Chart: Sales|Q1; Oslo: 4"},
	{name: "hidden shapes", body: hiddenShapes, want: "Shown", omitted: fact.Drops{"hidden shapes": 1}},
	{name: "hidden shapes asked for", body: hiddenShapes, hidden: true, want: "# Secret|Shown"},
	{name: "hidden slide", parts: hiddenSlide, omitted: fact.Drops{"hidden slides": 1}},
	{name: "hidden slide asked for", parts: hiddenSlide, hidden: true, want: "Secret|Notes: Psst"},
	{name: "unread things", body: "<pic/>" + tag("pic", tag("nvPicPr", tag("nvPr", "<videoFile/>"))) + tag("oleObj", "<pic/>") + holder(`type="ftr"`, para("Draft")) + holder(`type="ftr"`, para("Draft")),
		omitted: fact.Drops{"unread pictures": 1, "unread recordings": 1, "unread embedded objects": 1, "unread headers and footers": 1}},
	{name: "slide with no body", parts: map[string]string{"slide": "<sld/>"}, refusal: "no body"},
	{name: "no list of slides", parts: map[string]string{"main": "<presentation/>"}, refusal: "list of slides"},
}

func TestSlides(t *testing.T) { check(t, Slides, slideParts, slideExamples) }
