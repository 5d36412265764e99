package redact

import (
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"

	"graphsync/fact"
)

func masker(t testing.TB, rules ...Rule) *Masker {
	t.Helper()
	m, err := New(rules, true)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func page(text string) fact.Text { return fact.Text{Pages: []fact.Page{{Text: text}}} }

// masked writes each mask as a §.
func masked(m *Masker, text string) string {
	return strings.ReplaceAll(m.Mask(page(text)).Pages[0].Text, fact.Mask, "§")
}

const (
	capitals = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	letters  = capitals + "abcdefghijklmnopqrstuvwxyz"
	alnum    = letters + "0123456789"
	hexits   = "0123456789abcdef"
)

// maker makes up secrets, so that this file holds none that a scanner would report.
type maker struct{ *rand.Rand }

func newMaker() maker { return maker{rand.New(rand.NewPCG(1, 2))} }

func (m maker) of(alphabet string, n int) string {
	out := make([]byte, n)
	for i := range out {
		out[i] = alphabet[m.IntN(len(alphabet))]
	}
	return string(out)
}

func (m maker) keyLines(n int, between string) string {
	var lines []string
	for range n {
		lines = append(lines, m.of(alnum+"+/", 64))
	}
	return strings.Join(append(lines, m.of(alnum, 10)+"=="), between)
}

func armour(word, kind string) string { return "-----" + word + " " + kind + "PRIVATE KEY-----" }

func TestAPhraseIsFoundHoweverItIsWritten(t *testing.T) {
	m := masker(t, Rule{Phrase: "Dana Holt"}, Rule{Phrase: "Zoë O'Brien-Weiß"}, Rule{Phrase: "山田 太郎"}, Rule{Phrase: "김민수"},
		Rule{Phrase: "J. R. Tellick"}, Rule{Phrase: "Ian"}, Rule{Phrase: "Dana Holt Fund"}, Rule{Phrase: "R&D Unit"}, Rule{Phrase: ".NET"})
	for text, want := range map[string]string{
		"Ask Dana Holt.":                        "Ask §.",
		"DANA  HOLT's, dana\u00a0holt":          "§'s, §",
		"the Dana Holt Fund":                    "the §",
		"Dana\nHolt":                            "§\n§",
		"> Dana\n> Holt":                        "> §\n> §",
		"Dana Ho-\nlt":                          "§-\n§",
		"**Dana** _Holt_ and ~~Dana Holt~~":     "**§** _§_ and ~~§~~",
		"<b>Dana</b>&nbsp;Holt, Dana<br />Holt": "<b>§</b>&nbsp;§, §<br />§",
		"Da\u00adna\u200e Holt, Ｄａｎａ Ｈｏｌｔ":      "§, §",
		"[[Dana Holt|her]]":                     "[[§|her]]",
		"[her](people/Dana%20Holt.md)":          "[her](people/§.md)",
		"[her](dana-holt.md) dana_holt.pdf":     "[her](§.md) §_§.pdf",
		"https://example.org/?q=Dana+Holt&p=2":  "https://example.org/?q=§&p=2",
		"dana.holt@example.org, @danaholt":      "§@example.org, @§",
		"Zoe\u0308 O’Brien‑WEISS":               "§",
		"/zo%C3%AB-obrien-wei%C3%9F/":           "/§/",
		"Zoe O&#39;Brien Weiss":                 "§",
		"担当は山田太郎です。":                            "担当は§です。",
		"김민수는":                                  "§는",
		"J.R. Tellick, j-r-tellick":             "§, §",
		"the R&amp;D unit uses .NET":            "the § uses §",

		"Dana Holtz, Adana Holt, Dana Holt\u00adzman": "",
		"Ask Dana. Holt is away. Dana, Holt":          "",
		"I an Indian, Dan Aholt, a net":               "",
	} {
		if want == "" {
			want = text
		}
		if got := masked(m, text); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestTokens(t *testing.T) {
	m, random := masker(t), newMaker()
	for range 200 {
		for _, token := range []string{
			"gh" + "p_" + random.of(alnum, 36), "gh" + "s_" + random.of(hexits, 36),
			"github" + "_pat_" + random.of(alnum, 22) + "_" + random.of(alnum, 59),
			"gl" + "pat-" + random.of(alnum+"_-", 20), "gl" + "pat-" + random.of(alnum, 40) + ".01." + random.of(hexits, 9),
			"AK" + "IA" + random.of(capitals+"234567", 16), "AS" + "IA5" + random.of(capitals, 15),
			"xo" + "xb-" + random.of("123456789", 12) + "-" + random.of("123456789", 13) + "-" + random.of(alnum, 24),
			"sk" + "-" + random.of(alnum, 48), "sk" + "-proj-" + random.of(alnum+"_-", 156), "sk" + "-ant-api03-" + random.of(alnum+"_-", 95),
			"AI" + "za" + random.of(alnum+"_-", 35), "sk" + "_live_" + random.of(alnum, 24), "np" + "m_" + random.of(alnum, 36),
			"py" + "pi-AgE" + random.of(alnum+"_-", 150), "h" + "f_" + random.of(letters, 34),
			"S" + "G." + random.of(alnum, 22) + "." + random.of(alnum, 43),
			base64.StdEncoding.EncodeToString([]byte(armour("BEGIN", "RSA ") + "\n" + random.keyLines(3, "\n"))),
		} {
			for _, around := range []string{"%s", "Sign in with %s.", `{"a":"one\n%s\n"}`, "https://bot:%s@example.org/", "TOKEN=%s", "?t%%3D%s&", "鍵は%sです"} {
				if got, want := masked(m, fmt.Sprintf(around, token)), fmt.Sprintf(around, "§"); got != want {
					t.Fatalf("%s: got %q, want %q", token, got, want)
				}
			}
		}
	}
	id, secret := "AK"+"IA"+random.of(capitals, 16), random.of(alnum+"+/", 40)
	for text, want := range map[string]string{
		"Key id: " + id + "; Secret: " + secret:                                 "Key id: §; Secret: §",
		"aws_secret" + "_access_key = " + secret:                                "aws_secret_access_key = §",
		"https://hooks.slack" + ".com/services/T01/B02/" + random.of(alnum, 36): "https://hooks.slack.com/services/§",
	} {
		if got := masked(m, text); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestPrivateKeys(t *testing.T) {
	m, random := masker(t), newMaker()
	begin, end := armour("BEGIN", "RSA "), armour("END", "RSA ")
	key := func(between string) string { return begin + between + random.keyLines(4, between) + between + end }
	pgp := func(word string) string { return strings.Replace(armour(word, "PGP "), "KEY", "KEY BLOCK", 1) }
	for name, c := range map[string][2]string{
		"in a fence":          {"```\n" + key("\n") + "\n```", "```\n§\n```"},
		"two":                 {key("\n") + "\nand\n" + key("\n"), "§\nand\n§"},
		"in JSON":             {`{"key": "` + key(`\n`) + `\n"}`, `{"key": "§\n"}`},
		"in JSON twice":       {`"` + strings.ReplaceAll(key(`\\r\\n`), "/", `\/`) + `"`, `"§"`},
		"in YAML":             {"key: |\n  " + key("\n  ") + "\nport: 22", "key: |\n  §\nport: 22"},
		"in source code":      {`k := "` + key("\\n\" +\n\t\"") + `"`, `k := "§"`},
		"in a quotation":      {"> " + key("\n> "), "> §"},
		"on one line":         {"KEY=" + key(" ") + " next", "KEY=§ next"},
		"in rows of a table":  {key("\n\nValue: "), "§"},
		"with a page's title": {begin + "\n" + random.keyLines(2, "\n") + "\nPage 2 of 9\n" + random.keyLines(2, "\n") + "\n" + end, "§"},
		"with typeset dashes": {strings.ReplaceAll(key("\n\n"), "-----", "—–"), "§"},
		"encrypted":           {begin + "\nProc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC," + random.of(hexits, 32) + "\n\n" + random.keyLines(1, "\n") + "\n" + end, "§"},
		"of PGP":              {pgp("BEGIN") + "\nComment: " + strings.Repeat("Dana ", 40) + "\n\n" + random.keyLines(1, "\n") + "\n=Ab3d\n" + pgp("END"), "§"},
		"with no end":         {begin + "\n" + random.keyLines(3, "\n") + "\n\nKeep it safe.", "§\n\nKeep it safe."},
		"cut at a line's end": {begin + "\n" + random.of(alnum, 64) + "\n\nKeep it safe.", "§\n\nKeep it safe."},
		"in JSON with no end": {`{"key": "` + begin + `\n` + random.keyLines(3, `\n`) + `", "id": 1}`, `{"key": "§", "id": 1}`},
		"of PuTTY":            {"Comment: work\nPrivate-" + "Lines: 3\n" + random.keyLines(2, "\n") + "\nPrivate-MAC: 00", "Comment: work\n§\nPrivate-MAC: 00"},
	} {
		if got := masked(m, c[0]); got != c[1] {
			t.Errorf("a key %s: got %q, want %q", name, got, c[1])
		}
	}
}

func TestProseHashesAndPlaceholdersStay(t *testing.T) {
	m, random := masker(t), newMaker()
	begin, end := armour("BEGIN", ""), armour("END", "")
	for _, text := range []string{
		"gh" + "p_" + strings.Repeat("x", 36), "gl" + "pat-your-token-goes-right-here", "AK" + "IAIOSFODNN7" + "EXAMPLE",
		"sk" + "-ant-api03-REPLACE_WITH_YOUR_OWN_KEY_FROM_THE_CONSOLE", "xo" + "xb-1234567890-1234567890-your-token",
		"ASIAPACIFICMARKETING", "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", "npm_config_registry_for_all_of_the_packages_here",
		"risk-" + random.of(hexits, 40), "sk-learn-compatible-estimators-and-their-pipelines",
		"0x" + random.of(hexits, 64), "data:image/png;base64," + random.of(alnum+"+/", 50000),
		"A key starts with `" + begin + "` and ends with `" + end + "`.",
		begin + " is the first line. The commit that added this to the parser, after a long review, is " + random.of(hexits, 40) + ". " + end,
		begin + "\nMIIEvQIBADANBgkqhkiG9w0BAQEFAASC...\n" + end, begin + "\n<your key>\n" + end, begin + "\n" + strings.Repeat("X", 64) + "\n" + end,
		"-----BEGIN PUBLIC KEY-----\n" + random.keyLines(3, "\n") + "\n-----END PUBLIC KEY-----",
	} {
		if got := m.Mask(page(text)); got.Pages[0].Text != text || got.Omitted != nil {
			t.Errorf("%.200q became %.200q", text, got.Pages[0].Text)
		}
	}
}

func TestMaskCountsAndKeepsTheLines(t *testing.T) {
	m, random := masker(t, Rule{Phrase: "Dana Holt"}, Rule{Phrase: "Holt"}, Rule{Match: `\d{3}-\d{4}`}), newMaker()
	begin, end := armour("BEGIN", "EC "), armour("END", "EC ")
	first := "Dana\nHolt\n" + begin + "\n" + random.keyLines(2, "\n") + "\n" + end + "\nCall 555-0100.\n"
	given := func() fact.Text {
		return fact.Text{Title: "By Dana Holt", Omitted: fact.Drops{"hidden sheets": 1}, Pages: []fact.Page{
			{Number: 1, Text: first + "Later " + begin + "\n" + strings.Repeat("Ab3", 22), Lines: []fact.LineMark{{Offset: 0, Line: 1}, {Offset: len(first), Line: 20}}},
			{Number: 2, Text: strings.Repeat("Cd4", 22) + "\n" + end + " Dana"},
			{Number: 3, Text: "Holt."},
		}}
	}
	const mask = fact.Mask
	head := mask + "\n" + mask + "\n" + mask
	want := fact.Text{Title: "By " + mask, Omitted: fact.Drops{"hidden sheets": 1, Credentials: 2, Phrases: 4}, Pages: []fact.Page{
		{Number: 1, Text: head + "\nCall " + mask + ".\nLater " + mask,
			Lines: []fact.LineMark{{Offset: 0, Line: 1}, {Offset: len(head), Line: 7}, {Offset: len(head + "\nCall " + mask + ".\n"), Line: 20}}},
		{Number: 2, Text: mask + " " + mask},
		{Number: 3, Text: mask + "."},
	}}
	text := given()
	if diff := cmp.Diff(want, m.Mask(text)); diff != "" {
		t.Error(diff)
	}
	if diff := cmp.Diff(given(), text); diff != "" {
		t.Errorf("the argument changed: %s", diff)
	}
}

func TestCredentialsCanBeLeft(t *testing.T) {
	m, err := New(nil, false)
	token := "gh" + "p_" + newMaker().of(alnum, 36)
	if err != nil || masked(m, token) != token || m.Fingerprint() == masker(t).Fingerprint() {
		t.Errorf("got %q and %v, or the default fingerprint", masked(m, token), err)
	}
}

func TestTheFingerprintFollowsTheRulesButNotTheirOrder(t *testing.T) {
	a, b := Rule{Phrase: "Dana"}, Rule{Match: "Dana"}
	if masker(t, a, b).Fingerprint() != masker(t, b, a, a).Fingerprint() || masker(t, a).Fingerprint() == masker(t, b).Fingerprint() {
		t.Error("it does not")
	}
}

func TestAnErrorNumbersTheRuleAndDoesNotQuoteIt(t *testing.T) {
	for rule, want := range map[Rule]string{
		{}:                              "either phrase or match",
		{Phrase: "Dana", Match: "Dana"}: "either phrase or match",
		{Phrase: "** -"}:                "no letter or digit",
		{Match: "(Dana"}:                "missing closing )",
		{Match: "(Dana)?"}:              "accepts empty text",
	} {
		_, err := New([]Rule{{Phrase: "Holt"}, rule}, true)
		if got := fmt.Sprint(err); !strings.HasPrefix(got, "rule 2: ") || !strings.Contains(got, want) || strings.Contains(got, "Dana") {
			t.Errorf("%+v: got %q, want %q", rule, got, want)
		}
	}
}

func TestRepetitiveTextTakesLinearTime(t *testing.T) {
	m := masker(t, Rule{Phrase: "Dana Holt"}, Rule{Phrase: "a a a b"})
	for _, unit := range []string{"sk-", "sk-proj-x-", armour("BEGIN", ""), "BEGIN PRIVATE KEY", "Private-Lines: 1\n", "a ", "d,", "*", "\u00ad", "-"} {
		start := time.Now()
		m.Mask(page("Dana" + strings.Repeat(unit, 400_000/len(unit))))
		if took := time.Since(start); took > 20*time.Second {
			t.Errorf("%q took %s", unit, took)
		}
	}
}

func FuzzMask(f *testing.F) {
	random := newMaker()
	f.Add("Ask **Dana**\nHolt at dana.holt@example.org &amp; %C3%A9 <b>", "Dana Holt")
	f.Add("a\n"+armour("BEGIN", "")+"\n"+random.keyLines(1, "\n")+"\n"+armour("END", "")+"\nb", "山田")
	f.Add("AK"+"IA"+random.of(capitals, 16)+" "+random.of(alnum, 40)+" 12\n34", "é")
	m := masker(f, Rule{Match: `\d+\s\d+`})
	f.Fuzz(func(t *testing.T, text, phrase string) {
		if !utf8.ValidString(text) {
			return
		}
		m := *m
		if m.phrases.add(phrase) == nil && m.phrases.find(phrase) == nil {
			t.Errorf("the phrase %q is not found in itself", phrase)
		}
		// No rule masks the last character, so it must stay on its line.
		text += "\n\x00\x00"
		got := m.Mask(fact.Text{Pages: []fact.Page{{Text: text, Lines: []fact.LineMark{{Offset: 0, Line: 1}}}}}).Pages[0]
		last := got.Lines[len(got.Lines)-1]
		line := last.Line + strings.Count(got.Text[last.Offset:], "\n")
		if !utf8.ValidString(got.Text) || !strings.Contains(phrase, "\x00") && !strings.Contains(phrase, "%00") && line != 1+strings.Count(text, "\n") {
			t.Errorf("got %q, which ends on line %d", got.Text, line)
		}
	})
}

func BenchmarkMask(b *testing.B) {
	text := page(strings.Repeat("The [Fell pump](https://example.org/products/fell-pump.html) needs a new seal after 2,000 hours of service. "+
		"Drain the tank, lift the lid and tighten each of the bolts to 65 Nm, as Dana showed at the handover.\n\n", 5000))
	var many []Rule
	for random := newMaker(); len(many) < 1000; {
		many = append(many, Rule{Phrase: random.of(letters, 6) + " " + random.of(letters, 8)})
	}
	for name, m := range map[string]*Masker{"credentials": masker(b), "1 phrase": masker(b, Rule{Phrase: "Dana Holt"}), "1000 phrases": masker(b, many...)} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(text.Pages[0].Text)))
			for b.Loop() {
				m.Mask(text)
			}
		})
	}
}
