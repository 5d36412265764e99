package rules

import (
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"graphsync/fact"
)

// indexOf takes each document as its id, with " at URI" or " with FRONT MATTER" after it.
func indexOf(sites []Site, documents ...string) *Index {
	return NewIndex(sites, func(source string) (targets []Target, _ error) {
		for _, d := range documents {
			d, front, _ := strings.Cut(d, " with ")
			if id, uri, _ := strings.Cut(d, " at "); strings.HasPrefix(id, source+"/") {
				names := Names(fact.Markdown, document(id, "---\n"+front+"\n---\n").Text)
				targets = append(targets, Target{id, uri, func() ([]string, error) { return names, nil }})
			}
		}
		return targets, nil
	})
}

// leads checks where the links of each text lead: to ids, and to "dead" and each dead link.
func leads(t *testing.T, index *Index, id string, format fact.Format, cases map[string]string) {
	t.Helper()
	e, _ := New(Settings{})
	for text, want := range cases {
		doc := document(id, text)
		doc.Format = format
		read := e.Extract(doc, index.Resolve)
		var got []string
		for _, entity := range read.Replies[0].Entities[1:] {
			got = append(got, entity.Name)
		}
		for _, link := range read.DeadLinks {
			got = append(got, "dead "+link)
		}
		if diff := cmp.Diff(want, strings.Join(got, ", ")); diff != "" {
			t.Errorf("%q in %s: %s", text, id, diff)
		}
	}
}

func TestLinksOfSiteGenerators(t *testing.T) {
	index := indexOf(nil, "d/guides/start.md", "d/guides/seals.md", "d/seals.md", "d/guides/Flush plan.md", "d/guides/plan (old).md",
		"d/01-basics/02-setup.md", "d/01-basics/03-run.md", "d/api/_index.md", "d/_posts/2020-01-02-news.md", "d/_pumps/fell.md", "d/1.2-notes.md",
		"d/x/a.md with slug: first", "d/x/b.md with permalink: /about/us/", "d/x/c.md with aliases: [/old/c, Big Pump]", "d/x/e/index.md with slug: bundle")
	leads(t, index, "d/guides/start.md", fact.Markdown, map[string]string{
		"[t](../seals/)": "d/guides/seals.md", "[t](../seals)": "d/seals.md", "[t](../../api/)": "d/api/_index.md", "[t](../flush-plan/)": "d/guides/Flush plan.md",
		"[t](../basics/setup)": "d/01-basics/02-setup.md", "[t](/basics/setup#a)": "d/01-basics/02-setup.md", "[t](01-basics/02-setup.md)": "d/01-basics/02-setup.md",
		"[t](/docs/guides/seals)": "d/guides/seals.md", "[t](/en/latest/guides/seals.html)": "d/guides/seals.md",
		"[t](/2020/01/02/news.html)": "d/_posts/2020-01-02-news.md", "[t](/pumps/fell/)": "d/_pumps/fell.md",
		"[t](../x/first)": "d/x/a.md", "[t](/about/us)": "d/x/b.md", "[t](/old/c/) [[big pump]]": "d/x/c.md", "[t](/x/bundle/)": "d/x/e/index.md",

		`[t]({{< ref "seals.md#a" >}})`: "d/guides/seals.md", "[two\nlines]({{% relref \"/api\" %}})": "d/api/_index.md", `[t]({{<ref "02-setup">}})`: "d/01-basics/02-setup.md",
		"[r]: {{< relref path=\"../seals.md\" lang=\"en\" >}}": "d/seals.md", "[t]({{ site.baseurl }}{% link _pumps/fell.md %})": "d/_pumps/fell.md",
		"[t]({% post_url 2020-01-02-news %})": "d/_posts/2020-01-02-news.md", "[t]({{ site.baseurl }}/api/)": "d/api/_index.md", "[t]({{site.url}}{{site.baseurl}}/api)": "d/api/_index.md",
		`[t]({{ "/api/" | relative_url }})`: "d/api/_index.md",

		"!!! note\n\n    [t](seals.md)\n\n        [code](../seals.md)": "d/guides/seals.md", "=== \"Tab\"\n    ??? tip\n\n        [t](seals.md)\n\nx\n\n    [code](../seals.md)": "d/guides/seals.md",
		"<div>\n<!-- <a href=\"../seals.md\"> -->\n<A HREF='seals.md'>t</A>\n</div>": "d/guides/seals.md", `x <a href="seals.md">t</a>`: "d/guides/seals.md", `x <Link to="/api">t</Link>`: "d/api/_index.md",
		"   !!! note\n\n    [t](seals.md)": "d/guides/seals.md", "[t](Flush plan.md)": "d/guides/Flush plan.md", `[t](Flush plan.md#a b "title")`: "d/guides/Flush plan.md", "[t](plan (old).md)": "d/guides/plan (old).md",
		"---\na: '[[Flush plan|p]]'\nb: [[02-setup]]\nc:\n- '[t](seals.md)'\n---": "d/guides/Flush plan.md, d/01-basics/02-setup.md, d/guides/seals.md",

		"[t](gone.md#a) [[Release 1.2]] [t](no plan.md) [t](../gone/)": "dead ../gone/, dead [[Release 1.2]], dead gone.md#a, dead no plan.md",
		`[t]({{< ref "gone" >}})`:                                      `dead {{< ref "gone" >}}`, "[t](../01-basics/04-setup.md)": "dead ../01-basics/04-setup.md",
		"[t](old/seals.md)": "dead old/seals.md", "[t](/api/seals)": "dead /api/seals", "[t](/a/b/seals)": "dead /a/b/seals", "[t](/2-notes)": "dead /2-notes",

		"[t](a.png) ![[b.jpg]] [t](../LICENSE) [t](../01-basics/) [t](../../../up.md) [t](https://example.org/a.md) [t](tel:1) [t](#a) [t](start.md)": "",
		"[1](see the note) f](no plan.md) `{{< ref \"gone\" >}}` [t]({{ page.next }}) {{</* ref \"gone\" */>}} <a href={next}>":                       "",
	})
	leads(t, index, "d/01-basics/03-run.md", fact.Markdown, map[string]string{
		"[t](setup)": "d/01-basics/02-setup.md", "[t](../setup/)": "d/01-basics/02-setup.md", "---\npermalink: /about/run/\n---\n[t](../us/)": "d/x/b.md",
	})
}

func TestASitesRootMayBeAFolder(t *testing.T) {
	index := indexOf(nil, "d/site/content/en/docs/a.md", "d/site/content/en/docs/b.md", "d/site/content/de/docs/b.md")
	leads(t, index, "d/site/content/en/docs/a.md", fact.Markdown, map[string]string{
		"[t](/docs/b/)": "d/site/content/en/docs/b.md", "[t](/de/docs/b/)": "d/site/content/de/docs/b.md", "[t](/base/docs/b/)": "d/site/content/en/docs/b.md",
	})
}

func TestLinksAcrossSources(t *testing.T) {
	sites := []Site{{"d", "https://example.org/handbook", false}, {"api", "https://example.org/handbook/api/", false}, {"w", "https://web.example/", true}}
	index := indexOf(sites, "d/a.md", "d/b c.md", "api/01-calls/index.md", "w/p at https://web.example/p/")
	leads(t, index, "d/a.md", fact.Markdown, map[string]string{
		"<http://EXAMPLE.org/handbook/b%20c.html#x>": "d/b c.md", "[t](https://example.org/handbook/api/calls/)": "api/01-calls/index.md",
		"[t](/handbook/api/calls)": "api/01-calls/index.md", "[t](../handbook/api/calls)": "api/01-calls/index.md", "[t](https://web.example/p)": "w/p",
		"[t](https://example.org/handbook/gone/) [t](/gone.md)":                                    "dead /gone.md, dead https://example.org/handbook/gone/",
		"[t](https://example.org/handbooks/a) [t](/shop/b-c) [t](https://web.example/not-crawled)": "",
	})
}

func TestLinksInOtherFormats(t *testing.T) {
	index := indexOf([]Site{{"d", "https://example.org/", false}}, "d/b.md", "d/x/my plan.docx")
	for _, format := range []fact.Format{fact.DOCX, fact.PPTX, fact.ODT, fact.AsciiDoc} {
		leads(t, index, "d/x/a", format, map[string]string{`[t](..\b.md) [t](my plan.docx) [[anchor]] #word <a href="c.md">`: "d/b.md, d/x/my plan.docx"})
	}
	leads(t, index, "d/a", fact.Notebook, map[string]string{"[t](b.md) [[1, 2]] #word": "d/b.md"})
	leads(t, index, "d/a", fact.EPUB, map[string]string{"[t](b.md) [t](part2.html)": "", "[t](https://example.org/b)": "d/b.md"})
}

func TestAnIndexKeepsItsError(t *testing.T) {
	broken := errors.New("broken")
	index := NewIndex(nil, func(string) ([]Target, error) {
		return []Target{{ID: "d/a.md", Names: func() ([]string, error) { return nil, broken }}}, nil
	})
	if index.Resolve("wiki:d/a"); index.Err() != nil {
		t.Error("names were read for a link that its path resolves")
	}
	if index.Resolve("wiki:d/b"); !errors.Is(index.Err(), broken) {
		t.Errorf("error %v", index.Err())
	}
}
