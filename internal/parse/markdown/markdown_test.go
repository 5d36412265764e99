package markdown

import (
	"maps"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"graphsync/fact"
)

func TestCommentsStayOut(t *testing.T) {
	for _, c := range []struct {
		text, want string
		count      int
	}{
		{"8 bar.\n\n<!-- 14 bar -->\n\nEnd.\n", "8 bar.\n\nEnd.\n", 1},
		{"a\n\n<!-- x -->\n<!-- y -->\n\nb", "a\n\nb", 2},
		{"a\n<!-- x -->\n\nb", "a\n\nb", 1},
		{"<!--\nx\n\n```\ny\n-->\n\nb <!-- z -->", "b", 2},
		{"a <!-- x\ny --> b<!-- z -->c <!--> d", "a bc d", 2},
		{"<div>\n<!-- x\n\ny -->\n</div>", "<div>\n</div>", 1},
		{"- a\n\n    <!-- x -->\n- b", "- a\n\n- b", 1},
		{"# T <!-- x -->\n| a <!-- y --> | `b` |", "# T\n| a | `b` |", 2},
		{"a ` b <!-- x -->\n\n`c`", "a ` b\n\n`c`", 1},
		{"a %%x%% b %% y %%.\n\n%%\nz\n\nw\n%%\n\nc", "a b .\n\nc", 3},
		{"{/* x\n\ny */}\n\n<Tab>{/* z */}</Tab>", "<Tab></Tab>", 2},
		{"[//]: # (x)\n[comment]: <> (y)\n[z]: #\n\na", "a", 3},
	} {
		got, err := Read(c.text, false)
		if err != nil || got.Pages[0].Text != c.want || !maps.Equal(got.Omitted, fact.Drops{"hidden comments": c.count}) {
			t.Errorf("%q: got %+v, %v", c.text, got, err)
		}
		if got, err := Read(c.text, true); err != nil || got.Pages[0].Text != c.text || got.Omitted != nil {
			t.Errorf("%q with hidden: got %+v, %v", c.text, got, err)
		}
	}
}

func TestWhatOnlyLooksLikeACommentStays(t *testing.T) {
	for _, text := range []string{
		"```html\n<!-- x -->\n```", "> ~~~\n> <!-- x -->\n> ~~~", "a\n\n    <!-- x -->\n", "`<!-- x -->` and ``a ` %%x%% ``",
		`\<!-- x -->`, "a <!-- b\n\nc --> d", "<!-- never closed\n\na", "---\ntitle: <!-- x -->\n---\n",
		"From 50%% to 60%% of it.", "Use %%time or %%bash here.", "Dear %%NAME%%, see %%URL%%.", "%% one\nA --> B\n%% two\n",
		"%%time is a magic.\n\n```\n%%\n```", "[top]: #top\n[^1]: #\n", "![](data:image/gif;base64,R0lGODlhAQABAAAAACw=)",
	} {
		if got, err := Read(text, false); err != nil || got.Pages[0].Text != text || got.Omitted != nil {
			t.Errorf("%q: got %+v, %v", text, got, err)
		}
	}
}

func TestInlinedDataBecomesAMark(t *testing.T) {
	row := strings.Repeat("iVB+", 19)
	text := "![Plan](data:image/png;base64," + row + row + ")\n<a href=\"data:application/pdf;base64," + row + "\n" + row + "\nAA==\">b</a>\n" +
		"[c]: data:image/png;base64," + row + row + "\nWords\n\n<!-- data:image/png;base64," + row + row + " -->"
	want := "![Plan](data:image/png;base64,…)\n<a href=\"data:application/pdf;base64,…\">b</a>\n[c]: data:image/png;base64,…\nWords\n\n"
	got, err := Read(text, false)
	if err != nil || got.Pages[0].Text != want || !maps.Equal(got.Omitted, fact.Drops{"unread pictures": 2, "unread attachments": 1, "hidden comments": 1}) {
		t.Errorf("got %+v, %v", got, err)
	}
	if line := lineAt(got.Pages[0], strings.Index(want, "Words")); line != 6 {
		t.Errorf("the last word is on line %d", line)
	}
}

func lineAt(page fact.Page, offset int) (line int) {
	for _, mark := range page.Lines {
		if mark.Offset <= offset {
			line = mark.Line + strings.Count(page.Text[mark.Offset:offset], "\n")
		}
	}
	return line
}

func TestLinesStayRight(t *testing.T) {
	got, err := Read("<!-- x -->\n\n3 <!--\n--> 4\n\n%%\nx\n%%\n\n10\n11", false)
	if err != nil {
		t.Fatal(err)
	}
	for word, want := range map[string]int{"3": 3, "4": 4, "10": 10, "11": 11} {
		if line := lineAt(got.Pages[0], strings.Index(got.Pages[0].Text, word)); line != want {
			t.Errorf("%s is on line %d of %+v", word, line, got.Pages[0])
		}
	}
}

func TestRepeatedMarksTakeLinearTime(t *testing.T) {
	for _, unit := range []string{"a <!--", "a {/*", "` `` ", "`a``\n\n", "[", " ", "%%A", "a <!--x--> ", "%% a\n\n", "data:;base64,", "> ", "- ", "-\t"} {
		start := time.Now()
		_, err := Read("%%\n\n"+strings.Repeat(unit, 300_000/len(unit))+"a", false)
		if nested := strings.ContainsAny(unit[:1], ">-"); (err != nil) != nested || time.Since(start) > 10*time.Second {
			t.Errorf("%q: %v after %v", unit, err, time.Since(start))
		}
	}
}

func FuzzMarkdown(f *testing.F) {
	f.Add("---\na: b\n---\né <!-- x\n--> `c` %%d%%\n\n{/* e */}\n[//]: # (f)\n\n> - ```\n")
	f.Add("![](data:image/png;base64," + strings.Repeat("AAAA", 30) + "\nAA)")
	f.Fuzz(func(t *testing.T, text string) {
		got, err := Read(strings.ToValidUTF8(text, ""), false)
		if err != nil {
			return
		}
		page, lines := got.Pages[0], strings.Split(strings.ToValidUTF8(text, ""), "\n")
		if !utf8.ValidString(page.Text) || len(page.Text) > len(text) {
			t.Fatalf("got %q", page.Text)
		}
		for offset, r := range page.Text[:min(len(page.Text), 2000)] {
			if r != '\n' && r != '…' && r != utf8.RuneError && !strings.ContainsRune(lines[lineAt(page, offset)-1], r) {
				t.Fatalf("%q at %d is not on line %d: %+v", r, offset, lineAt(page, offset), page)
			}
		}
	})
}
