package purged

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"graphsync/fact"
)

// purgedText claims the entity "target" under a name that its words lack.
func purgedText(t *testing.T) *Text {
	t.Helper()
	text, secret := NewText(loadIndex(t)), passages(deal, footer, memo)
	secret[0].Claims = []fact.Claim{{Entity: "target"}}
	text.Add(secret)
	if text.Discount(passages(public, footer)); !text.SharesPassage(passages(public, footer)) || text.SharesPassage(passages(public)) {
		t.Fatal("the footer, and it alone, is a passage that both documents have")
	}
	return text
}

func TestWhatRepeatsPurgedText(t *testing.T) {
	text := purgedText(t)
	for _, c := range []struct {
		name, text      string
		quotes, reveals bool
	}{
		{"a sentence among others", unrelated + " " + signing, true, true},
		{"part of a sentence on a line of its own", unrelated + "\nnote: BOREALIS for ninety million", true, true},
		{"part of a Chinese sentence", "下个月离开", true, true},
		{"a name", "cannot embed 'Zürich'", false, true},
		{"two names", "Ingrid Okafor", false, true},
		{"public words that only it puts together", "they said that Acme will grow", false, true},
		{"a Chinese name whose characters are public", "张伟", false, true},
		{"a passage that stays", footer, false, false},
		{"words that stay", "the staff will buy the papers", false, false},
		{"unrelated text", unrelated, false, false},
		{"unrelated Chinese", "这图很大", false, false},
	} {
		if quotes, reveals := text.Quotes(c.text), text.Reveals(c.text); quotes != c.quotes || reveals != c.reveals {
			t.Errorf("%s: quotes %v, reveals %v; want %v, %v", c.name, quotes, reveals, c.quotes, c.reveals)
		}
	}
	for name, want := range map[string]bool{"ingrid OKAFOR": true, "Acme": true, "张伟": true, "Ingrid Borealis": false, "Leeds": false, "?": false} {
		if got := text.Mentions(name); got != want {
			t.Errorf("Mentions(%q) is %v", name, got)
		}
	}
}

func TestRedact(t *testing.T) {
	secret := func(text string) bool { return strings.Contains(text, "90") }
	for _, c := range []struct {
		name        string
		value, want any
	}{
		{"other lines stay", "one\nfor 90\nthree", "one\nthree"},
		{"white space is not worth keeping", "for 90\n \n", nil},
		{"other items stay", []any{"one", "for 90", int64(90)}, []any{"one"}},
		{"a list can go whole", []any{"90"}, nil},
		{"so can a number", int64(90), nil},
		{"a vector is not text", []any{0.901, 0.5}, []any{0.901, 0.5}},
		{"unrelated text stays as it is", " \n", " \n"},
		{"so does an empty list", []any{}, []any{}},
		{"so does another number", int64(7), int64(7)},
	} {
		if got, changed := Redact(c.value, secret); !cmp.Equal(got, c.want) || changed == cmp.Equal(c.value, c.want) {
			t.Errorf("%s: got %#v, changed %v; want %#v", c.name, got, changed, c.want)
		}
	}
}

func TestRedactAdopted(t *testing.T) {
	text := purgedText(t)
	const own, leak = "Makes pumps.", "Bidding on Borealis."
	acme, leeds := fact.Claim{Entity: "acme", Name: "Acme", Origin: fact.Inferred}, fact.Claim{Entity: "leeds", Name: "Leeds", Origin: fact.Inferred}
	for _, c := range []struct {
		name                  string
		claim                 fact.Claim
		document, value, want string
	}{
		{"a named entity loses the lines with purged words", acme, "", own + "\n" + leak, own},
		{"so does one that the text claimed", fact.Claim{Entity: "target", Name: "BRL", Origin: fact.Recorded}, "", leak, ""},
		{"another passage of the document vouches for a word", acme, "Borealis is a rival.", leak, leak},
		{"words that the text lacks stay", acme, "", "Founded 1952.", "Founded 1952."},
		{"an unrelated entity keeps a purged word", leeds, "", leak, leak},
		{"it loses a quotation", leeds, "", "A city.\n" + signing, "A city."},
		{"an extracted claim is its document's own", fact.Claim{Entity: "acme", Name: "Acme"}, "", leak, leak},
	} {
		document := func(value string) []fact.Passage {
			values := func() fact.Values {
				if value == "" {
					return fact.Values{}
				}
				return fact.Values{"about": fact.String(value)}
			}
			claim, all := c.claim, passages("Acme makes pumps in Leeds.", c.document)
			claim.Values, claim.Links = values(), []fact.Link{{Type: "KNOWS", To: claim.Entity, Values: values()}}
			all[0].Claims = []fact.Claim{claim}
			all[0].Adopted = new(fact.ReplyOf(all[0].Claims))
			return all
		}
		got, wantChanged := document(c.value), 0
		if c.value != c.want {
			wantChanged = 2 // the entity's value and the link's
		}
		// A stored reply shares no map with the claims.
		got[0].Adopted = document(c.value)[0].Adopted
		changed := text.RedactAdopted(got)
		if diff := cmp.Diff(document(c.want), got); diff != "" || changed != wantChanged {
			t.Errorf("%s: %d values changed, difference (-want +got):\n%s", c.name, changed, diff)
		}
	}
}
