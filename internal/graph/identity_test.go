package graph

import "testing"

func TestANodeOfOthersIsKnownAfterAnEditButNotTakenForAnother(t *testing.T) {
	review := Properties{"by": "Ann Lee", "status": "open", "text": "Ada left the firm"}
	ticket := Properties{"id": int64(7), "status": "open"}
	for _, c := range []struct {
		name    string
		was, is Properties
		label   string
		same    bool
	}{
		{"another status", review, Properties{"by": "Ann Lee", "status": "done", "text": "Ada left the firm"}, "Note", true},
		{"a corrected text", review, Properties{"by": "Ann Lee", "status": "open", "text": "Ada has left the company"}, "Note", true},
		{"another text by the same author", review, Properties{"by": "Ann Lee", "status": "open", "text": "Invoice of the month"}, "Note", false},
		{"another short text", Properties{"by": "Ann Lee", "text": "Ada left"}, Properties{"by": "Ann Lee", "text": "Invoice unpaid"}, "Note", false},
		{"another label", review, review, "Invoice", false},
		{"the same id and nothing else", ticket, Properties{"id": int64(7), "owner": "Bo"}, "Note", true},
		{"all but the id", ticket, Properties{"id": int64(8), "status": "open"}, "Note", false},
	} {
		if got := likenessOf([]string{"Note"}, c.was).matches([]string{c.label}, c.is); got != c.same {
			t.Errorf("%s: the same node: %v", c.name, got)
		}
	}
}
