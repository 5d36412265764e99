package rules

import (
	"strings"
	"testing"

	"graphsync/fact"
)

// names checks the entities that each text gives, between bars.
func names(t *testing.T, before, after string, cases map[string]string) {
	t.Helper()
	for text, want := range cases {
		var got []string
		for _, e := range extract(t, Settings{}, document("d/a.md", before+text+after))[0].Entities[1:] {
			got = append(got, e.Name)
		}
		if strings.Join(got, "|") != want {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}

func TestPeople(t *testing.T) {
	for _, one := range []string{
		"Holt, Dana", "Holt, Dana Marie", "King, Jr.", "King, Martin Luther, Jr.", "van der Berg, Jan", "García Márquez, Gabriel", "Holt, D.-M.",
		"Dana Holt, Ph.D.", "Health and Safety", "Research & Development Team",
	} {
		names(t, "---\nauthor: ", "\n---", map[string]string{one: one})
	}
	names(t, "---\nauthor: ", "\n---", map[string]string{
		"Ada Byron (@ada), Bob Lee <b@x.org>": "Ada Byron|Bob Lee", "Ada (@ada), Bob (@bob)": "Ada|Bob", "Ada Byron, Bob (@bob)": "Ada Byron|Bob",
		"Ada Byron, Bob Lee": "Ada Byron|Bob Lee", "Ada Byron and Bob Stone": "Ada Byron|Bob Stone", "Ada Byron, Bob Lee & Cy Ek": "Ada Byron|Bob Lee|Cy Ek",
		"ada, bob": "ada|bob", "Ada, Bob, Cy": "Ada|Bob|Cy", "Ada, Bob and Cy": "Ada|Bob|Cy", "Holt, Dana (@dana)": "Holt, Dana",
		"Holt, Dana; Byron, Ada": "Holt, Dana|Byron, Ada", "Holt, Dana and Byron, Ada": "Holt, Dana|Byron, Ada", "Holt, Dana and Bob Lee": "Holt, Dana|Bob Lee",
		"Holt, D., Byron, A. L., & Lee, B.": "Holt, D.|Byron, A. L.|Lee, B.", "Holt, Dana, et al.": "Holt, Dana",
		"'[Dana Holt](https://example.org/)'": "Dana Holt", "\"Dana Holt": "Dana Holt",
	})
}

func TestTagsInFrontMatter(t *testing.T) {
	names(t, "---\ntitle: Pumps: a guide\ntags: ", "\n---", map[string]string{
		`"#pumps #safety"`: "pumps|safety", `"pumps #safety, C#"`: "pumps|safety|C#", "[pumps, 'safety'": "pumps|safety", "\n\t- pumps\n\t- safety": "pumps|safety",
	})
	names(t, "+++\n", "\n+++", map[string]string{"tags = ['pumps', 1.10]\nauthor = 'Holt, Dana'": "pumps|1.10|Holt, Dana"})
}

func TestTagsInText(t *testing.T) {
	names(t, "", "", map[string]string{
		"A pump. #safety, #site/oslo-2 #pumpe_ü.": "safety|site/oslo-2|pumpe_ü", "#Pumps #safety\n- #todo check": "Pumps|safety|todo",
		"# Title\n## Two { #two }\n#Sloppy heading": "", "Issue #12, #1st, a#b, C#, \\#no, &#35;, https://example.org/ #": "", "color: #fff; #C0FFEE #a1b2c3d4": "",
		"`a #b`\n\n```c\n#include <a>\n```\n\n    #define\n\n<!-- #c -->\n\n[see #d](https://example.org/) [[a #e]]": "",
	})
	expect(t, extract(t, Settings{}, document("d/a.md", "One\n\n\nTwo #b")), "1 self TAGGED Tag:b")
	expect(t, extract(t, Settings{Fields: map[string]Field{"tags": {}}}, document("d/a.md", "Two #b")))
}

func TestAFieldWithThePagesNameIsCounted(t *testing.T) {
	doc := document("d/a.md", "---\nname: Fell pump\n---")
	doc.NameProperty = "name"
	if reply := extract(t, Settings{}, doc)[0]; reply.Dropped[dropName] != 1 || reply.Entities[0].Properties["name"] != fact.Value("") {
		t.Errorf("%+v", reply)
	}
}
