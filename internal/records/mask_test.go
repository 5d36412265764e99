package records_test

import (
	"fmt"
	"strings"
	"testing"

	"graphsync/fact"
	"graphsync/internal/records"
	"graphsync/internal/redact"
)

func masking(t testing.TB, rules ...redact.Rule) func(fact.Text) fact.Text {
	t.Helper()
	masker, err := redact.New(rules, true)
	if err != nil {
		t.Fatal(err)
	}
	return masker.Mask
}

func TestMasking(t *testing.T) {
	const settings = `[{label: T, name: "${name}", properties: {v: "${v}"}}]`
	key := "-----BEGIN RSA PRIVATE" + " KEY-----\n    " + strings.Repeat(strings.Repeat("MIIEow3q", 8)+"\n    ", 3) + "-----END RSA PRIVATE KEY-----"
	for _, c := range []struct {
		name, data string
		rule       redact.Rule
		text, want string
		counts     fact.Drops
	}{
		{"a phrase", "- {name: a, v: [ask Jo Holt, 2]}", redact.Rule{Phrase: "Jo Holt"}, "name: a\nv:\n  - ask ███\n  - 2", `T a v=["ask ███","2"]`, fact.Drops{redact.Phrases: 1}},
		{"a number", "- {name: a, v: 4711}", redact.Rule{Match: `47`}, "name: a\nv: ███11", `T a v="███11"`, fact.Drops{redact.Phrases: 1}},
		{"a key with its value", "- {name: a, v: {pin: 4711, z: 1}}", redact.Rule{Match: `pin: \d+`}, "name: a\nv:\n  ███: ███\n  z: 1", `T a v="{\"z\":1,\"███\":\"███\"}"`, fact.Drops{redact.Phrases: 1}},
		{"across fields", "- {name: a, u: x from here, v: to there y}", redact.Rule{Match: `(?s)from.*there`}, "name: a\nu: x ███\n███: ███ y", "T a", fact.Drops{redact.Phrases: 1}},
		{"lines of a value", "- name: a\n  v: |\n    use\n    " + key + "\n    once", redact.Rule{Phrase: "unused"}, "name: a\nv: use\n  ███\n  once", `T a v="use\n███\nonce"`, fact.Drops{redact.Credentials: 1}},
		{"a mask that the file has itself", "- {name: a ███, v: Holt}", redact.Rule{Phrase: "Holt"}, "name: a ███\nv: ███", `T a ███ v="███"`, fact.Drops{redact.Phrases: 1}},
	} {
		t.Run(c.name, func(t *testing.T) {
			r := readInput(t, records.Input{Data: []byte(c.data + "\n- {name: b, v: 1}"), Format: fact.YAML, Mask: masking(t, c.rule)}, settings)
			last := strings.Count(c.data, "\n") + 1
			equal(t, "passages", passages(r), []string{c.text, "name: b\nv: 1"})
			equal(t, "replies", said(r, 0), []string{c.want, "T b v=1"})
			equal(t, "lines", r.Text.LinesOf(r.Spans), []fact.Lines{{1, last}, {last + 1, last + 1}})
			equal(t, "counts", r.Text.Omitted, c.counts)
		})
	}
}

func TestNothingHoldsWhatIsMasked(t *testing.T) {
	mask := masking(t, redact.Rule{Phrase: "Holt"}, redact.Rule{Phrase: "Pumps"}, redact.Rule{Phrase: "Ada Byron"}, redact.Rule{Match: `vault: \w+`})
	const settings = `[{label: T, name: "${@}", properties: {a: "${first} ${last}", b: "${none}", c: "${.}"}}, {each: $.none, label: U, name: "${.}"}]`
	for _, in := range []records.Input{
		{Format: fact.YAML, MaxChars: 20, Data: []byte("Holt: {first: Ada, last: Byron, Holt's: 1}\nvault: hunter2\n")},
		{Format: fact.XLSX, Data: workbook(t)},
	} {
		in.Mask = mask
		r := readInput(t, in, settings)
		faults, unmatched, _ := r.Check()
		all := fmt.Sprint(r.Text, r.Contexts, said(r, 0), faults, unmatched)
		for _, secret := range []string{"Holt", "Pumps", "Ada Byron", "vault", "hunter2"} {
			if strings.Contains(all, secret) || !strings.Contains(all, fact.Mask) {
				t.Errorf("%q is in %s", secret, all)
			}
		}
	}
}
