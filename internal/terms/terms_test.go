package terms

import (
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"

	"graphsync/fact"
)

// finds reports whether a text has each term that stands for a word of the query.
func finds(language, query, text string) bool {
	a := New(language)
	q, indexed := a.Question(query), a.Text(Visible(text))
	for term, weight := range q.Weights {
		if weight >= 1 && !slices.Contains(indexed, term) {
			return false
		}
	}
	return len(q.Weights) > 0
}

func TestWhatAQueryFinds(t *testing.T) {
	for _, c := range []struct {
		language, query, text string
		want                  bool
	}{
		{"english", "How do I recall a pump?", "Norvane's pumps are RECALLED.", true},
		{"english", "norvane", "Norvane’s pumps", true},
		{"english", "WHEN IS THE PUMP RECALLED", "a recalled pump", true},
		{"english", "IT policy", "The policy says that it is.", false},
		{"english", "plan A", "We follow plan A.", true},
		{"none", "pump", "pumps", false},
		{"english", "gasket", "Keep the _gasket_ dry.", true},
		{"english", "Besancon equipement", "l'équipement de Besançon", true},
		{"english", "Zürich", "Zu\u0308rich", true},
		{"english", "STRASSE lodz", "Straße in Łódź", true},
		{"english", "office", "of\u00adﬁce", true},
		{"german", "Welche Prüfungen?", "die Prufung", true},
		{"french", "equipements", "l'équipement", true},
		{"russian", "насосы", "о насосе", true},
		{"english", "काम", "कम", false},

		{"english", "เครื่องสูบน้ำ", "ซีลของเครื่องสูบน้ำทุกหกเดือน", true},
		{"english", "펌프", "노르반은 펌프를 생산합니다", true},
		{"english", "\u1111\u1165\u11b7\u1111\u1173", "펌프를", true},
		{"english", "ｻｰﾊﾞｰ", "バックアップサーバーは", true},
		{"english", "サーハー", "サーバー", false},
		{"english", "京都", "東京は都会です", false},
		{"english", "上海", "船在海上", false},
		{"english", "泵", "这台水泵由上海", true},
		{"english", "API", "このAPIは", true},

		{"english", "ZX-41", "batch zx‑41.", true},
		{"english", "ZX-41", "ZX-14 weighs 41 kg", false},
		{"english", "41", "ZX-41", true},
		{"english", "retry_limit", `self.retry\_limit = 3`, true},
		{"english", "retry_limit", "max_retry_limit", false},
		{"english", "retry limits", "retryLimit", true},
		{"english", "http header", "parseHTTPHeader", true},
		{"english", "youtube", "YouTube", true},
		{"english", "C++", "in C++17", true},
		{"english", "C++", "in C and C#", false},
		{"english", "C#", "in C#.", true},
		{"english", "__init__", "call Pump.__init__()", true},
		{"english", "__init__", "call init", false},
		{"english", "3.11", "3 of 11", false},

		{"english", "seal", "[the seal](parts/ring.md)", true},
		{"english", "ring", "[the seal](parts/ring_(big).md 'x')", false},
		{"english", "ring", "[seal]: parts/ring.md", false},
		{"english", "ring", `<a href="ring.html">seal</a>`, false},
		{"english", "request", "handlers[name](request)", true},
		{"english", "accounts", "names := Map[User](db.Accounts, toName)", true},
		{"english", "zorp", "Add `<script src='a/zorp.js'>` to [`b`](c.md).", true},
		{"english", "quota", "```\n[int](user.quota)\n```", true},
		{"english", "ring", "Add `a` to [`b`](ring.md).", false},
		{"english", "ring", "[![seal](ring.png)](ring.md)", false},
		{"english", "NullPointerException", "[ERROR]: java.lang.NullPointerException", true},
		{"swedish", "Vilket år?", "ett år", true},
	} {
		if got := finds(c.language, c.query, c.text); got != c.want {
			t.Errorf("in %s, %q finds %q: %t", c.language, c.query, c.text, got)
		}
	}
}

func TestAWordWithPartsIsAskedForOnlyWhole(t *testing.T) {
	got := New("english").Question("ZX41").Weights
	if diff := cmp.Diff(map[string]float64{"zx41": 1, "zx-41": looseWeight, "zx_41": looseWeight}, got); diff != "" {
		t.Error(diff)
	}
}

func TestContains(t *testing.T) {
	for phrase, want := range map[string]bool{"to 165 nm": true, "65 Nm": false, "3月": true, "月に閉": false, "": true} {
		if Contains("Tighten [to](a.md) **165** Nm. 2020年3月に開いた", phrase) != want {
			t.Errorf("%q: want %t", phrase, want)
		}
	}
}

func TestTheTermsOfAPassage(t *testing.T) {
	p := fact.Passage{Text: "## Bolts\n\nTighten [them](x.md).", Context: fact.Context{Headings: []string{"Manual", "Fell"}, Columns: "| Torque |"}}
	got := slices.Sorted(slices.Values(New("english").Passage("docs/pumps/care.md#9", "Manual", p)))
	want := "#9 =care =manual " + OfDocument("docs/pumps/care.md") + " bolt bolt care care fell fell manual manual pump pump tighten torqu"
	if diff := cmp.Diff(want, strings.Join(got, " ")); diff != "" {
		t.Error(diff)
	}
}

func TestATextMentionsTheNamesOfADocument(t *testing.T) {
	a := New("english")
	if got, want := a.Names("docs/12.md", "The Bank of Bergen (1855)"), []Name{"bank bergen 1855", "bank bergen"}; !slices.Equal(got, want) {
		t.Errorf("the names are %q", got)
	}
	const text = "She left the Bank of Bergen for a bank in Oslo."
	var got []string
	for _, m := range a.Mentions(text, true) {
		got = append(got, text[m.Start:m.End])
	}
	if !slices.Contains(got, "Bank of Bergen") || slices.Contains(got, "bank in Oslo") {
		t.Errorf("the mentions are %q", got)
	}
}

// FuzzTerms checks what Lucene needs of a term, and what an excerpt needs of a word.
func FuzzTerms(f *testing.F) {
	for _, seed := range []string{"a.b_c-d C++ __x__", "東京\u3099ー ｶﾞ ก็ \u0301", "ﷺ ℀ ½ 🙂\ufe0f", "[a](b(c).d) ](", "\xff\u00ad"} {
		f.Add(seed, uint8(3))
	}
	f.Fuzz(func(t *testing.T, text string, language uint8) {
		a := New(Languages()[int(language)%len(Languages())])
		for _, term := range a.Passage("docs/a.md#1", text, fact.Passage{Text: text}) {
			if term == "" || strings.ContainsFunc(term, unicode.IsSpace) || !utf8.ValidString(term) || utf8.RuneCountInString(term) > 255 {
				t.Fatalf("the term %q", term)
			}
		}
		start := 0
		for _, w := range a.Words(text) {
			if w.Start < start || w.End <= w.Start || w.End > len(text) {
				t.Fatalf("a word from %d to %d", w.Start, w.End)
			}
			start = w.Start
		}
		a.Mentions(a.Question(text).Text, true)
	})
}

func BenchmarkPassage(b *testing.B) {
	p := fact.Passage{Text: strings.Repeat("Isolate the supply of pump ZX-41, and wait until [the gauge](gauges.md) shows no pressure before any cover is lifted. ", 8)}
	a := New(DefaultLanguage)
	b.SetBytes(int64(len(p.Text)))
	for b.Loop() {
		a.Passage("docs/service.md#1", "Service manual", p)
	}
}
