package frontmatter

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
)

// summary writes each field as name=value, and then each fault's line.
func summary(m Matter) string {
	var parts []string
	for _, f := range m.Fields {
		value, _ := f.Value.Property()
		property := string(value)
		if f.Value.Kind >= List {
			property = strings.ReplaceAll(property, `\"`, `'`)
		}
		parts = append(parts, f.Name+"="+property)
	}
	for _, f := range m.Faults {
		parts = append(parts, fmt.Sprint("!", f.Line))
	}
	return strings.Join(parts, " ")
}

func check(t *testing.T, mark string, cases map[string]string) {
	t.Helper()
	for block, want := range cases {
		if got := summary(Parse(mark + "\n" + block + "\n" + mark + "\nText")); got != want {
			t.Errorf("%.80q:\n got %s\nwant %s", block, got, want)
		}
	}
}

func TestEndAndTitle(t *testing.T) {
	for text, title := range map[string]string{
		"---\nTitle: Fell\n  pump\n---\n|Text": "Fell pump", "--- \ntitle: 1.10\n...\n|": "1.10", "+++\ntitle = 'A'\n+++|": "A",
		"---\ntitle: Pumps: a guide\n---\n|": "Pumps: a guide", "---\ntitle: [a]\n---\n|": "", "---\n---\n|": "",
		"|---\ntitle: open": "", "|\n---\ntitle: a\n---\n": "", "|+++\ntitle = 'A'\n---\n": "", "|----\ntitle: a\n----\n": "", "|": "",
	} {
		end, text := strings.Index(text, "|"), strings.Replace(text, "|", "", 1)
		if End(text) != end || Title(text) != title {
			t.Errorf("%q: end %d and title %q, want %d and %q", text, End(text), Title(text), end, title)
		}
	}
}

func TestValuesStayAsWritten(t *testing.T) {
	for _, written := range []string{
		"1.10", "1234e56", "12E3", "007", "0x1F", "0o17", "1_000", "+5", "-0", "-0.0", ".5", "1.", "no", "on", "12:30", ".inf", "2019-04-13",
		"123456789012345678901234567890", "0.12345678901234567890", "[[Tarn pump]]", "{{date}}",
	} {
		check(t, "---", map[string]string{"a: " + written: `a="` + written + `"`})
	}
	check(t, "---", map[string]string{
		"a: 7\nb: -2.5\nc: 1.0\nd: True\ne:\nf: '7'\ng: 0.00001": `a=7 b=-2.5 c=1.0 d=true e= f="7" g=1e-05`,
		"a: [3.9, 3.10]\nb: [3, 3.9]\nc: [1, 2]\nd: [x, 1]":      `a=["3.9","3.10"] b=["3","3.9"] c=[1,2] d=["x","1"]`,
		"a: {v: 1.10, n: 2, l: [007, 1]}":                        `a="{'l':['007',1],'n':2,'v':'1.10'}"`,
		"a: &l [x]\nb: *l\n<<: {c: m, a: 8}\nb: 9":               `a=["x"] b=["x"] c="m"`,
		"a: [[[x]], [[y]]]":                                      `a=["[[x]]","[[y]]"]`,
	})
}

func TestAFaultCostsNoOtherField(t *testing.T) {
	check(t, "---", map[string]string{
		"title: Pumps: a guide\nauthor: Dana\ntags:\n- a\n\n- b": `title="Pumps: a guide" author="Dana" tags=["a","b"] !2`,
		"a: 1\nb: \"open\nc: [x, y\nd: @dana\ne: 2":              `a=1 b="\"open" c="[x, y" d="@dana" e=2 !3 !4 !5`,
		"a: 1\nb:2\nc: 3":                          `a=1 b="2" c=3 !3`,
		"a: 1\noops\nc: 3":                         `a=1 c=3 !3`,
		"\noops\nc: 3":                             `c=3 !3`,
		"# note\na: [x,\ny]\nb: c: d":              `a=["x","y"] b="c: d" !5`,
		"a:\n\t- x\nb: |\n  c: d":                  `a="- x" b="c: d\n" !2`,
		"a: &x 1\nb: c: d\ne: *x\nf: *nowhere":     `a=1 b="c: d" e=1 f="*nowhere" !3 !5`,
		"Prose between rules.":                     "",
		"[Prose](a.md) with\nhttps://example.org/": "",
	})
}

func TestTOML(t *testing.T) {
	check(t, "+++", map[string]string{
		"a = 'x'\nb = 1.10\nc = 7 # seven\nd = true\ne = 2019-04-13T10:00:00Z\nf = 0x1F\ng = 1_000": `a="x" b="1.10" c=7 d=true e="2019-04-13T10:00:00Z" f="0x1F" g="1_000"`,
		"a = [\n  3.9,\n  3.10,\n]\n\"b c\" = \"\\u00e9\"\na = 2":                                   `a=["3.9","3.10"] b c="é"`,
		"a.b = 1\nc = {d.e = 2}\n[f]\ng = 3\n[f.h]\n[[i]]\nj = 4\n[[i]]\nj = 5":                     `a="{'b':1}" c="{'d':{'e':2}}" f="{'g':3,'h':{}}" i="[{'j':4},{'j':5}]"`,
		"a = 1\n\n# note\nb = Pumps\nc = [1,\n  2\nd = 007\ne = 2":                                  `a=1 b="Pumps" c="[1,\n  2" d="007" e=2 !5 !6 !8`,
		"a = [\n1]\noops\nb = 'x' y\nc = 2":                                                         `a=[1] b="'x' y" c=2 !4 !5`,
		"Prose between marks.":                                                                      "",
	})
}

func TestFieldsKnowTheirLines(t *testing.T) {
	for text, want := range map[string][]string{
		"---\na: 1\nb:\n- x\n---\n":                  {"a: 1\n", "b:\n- x\n"},
		"---\na: b: c\nd:\n- x\n---\n":               {"a: b: c\n", "d:\n- x\n"},
		"+++\na = [\n1]\n[b]\nc = 2\nd = 3\n+++\n":   {"a = [\n1]\n", "[b]\nc = 2\nd = 3\n"},
		"+++\na = oops\nb = '''\nx\n''' # c\n+++\n ": {"a = oops\n", "b = '''\nx\n''' # c\n"},
	} {
		var got []string
		for _, f := range Parse(text).Fields {
			got = append(got, text[f.Start:f.End])
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Error(diff)
		}
	}
}

func TestLimits(t *testing.T) {
	bomb := "a0: &a0 [x, x]"
	for i := range 25 {
		bomb += fmt.Sprintf("\na%d: &a%[1]d [*a%d, *a%[2]d, *a%[2]d]", i+1, i)
	}
	deep := strings.Repeat("[", 100) + strings.Repeat("]", 100)
	check(t, "---", map[string]string{
		bomb: "!1", bomb + "\nb: c: d": "!1", "a: &a [*a]": "!1", "a: " + deep: "!1", "a: " + strings.Repeat("x", maxBytes): "!1",
		"a: &a " + strings.Repeat("x", 1<<17) + strings.Repeat("\nb: *c", 10): "!1",
	})
	check(t, "+++", map[string]string{"a = " + deep: "!1", strings.Repeat("a.", 100) + "a = 1": "!1"})
}

func FuzzParse(f *testing.F) {
	f.Add("---\ntitle: a\u2028 b\ntags:\n- x\n- [[y]]\n<<: &m {n: 1.10}\nb: *m\n---\n")
	f.Add("---\n? a\n: b\ntitle: a: b\ntags: [x,\ny]\noops\n...\n")
	f.Add("+++\na.b = [1, {c = 'd'}]\ne = oops\n[[f.g]]\nh = \"\"\"\n\"\"\"\n+++\n")
	f.Fuzz(func(t *testing.T, text string) {
		if !utf8.ValidString(text) {
			return // parsed text is always valid
		}
		m, end := Parse(text), End(text)
		for _, field := range m.Fields {
			if field.Start < 0 || field.End < field.Start || field.End > end || !utf8.ValidString(text[field.Start:field.End]) {
				t.Fatalf("%+v lies outside front matter of %d bytes", field, end)
			}
			if property, _ := field.Value.Property(); !utf8.ValidString(string(property)) || (property == "") != (field.Value.Kind == Null) {
				t.Fatalf("%+v gives the property %q", field, property)
			}
		}
		for _, fault := range m.Faults {
			if fault.Line < 1 || fault.Line > strings.Count(text[:end], "\n") {
				t.Fatalf("%+v lies outside the front matter", fault)
			}
		}
	})
}
