package graph

import (
	"strings"
	"testing"

	"graphsync/fact"
)

func TestTheFieldsOfADocument(t *testing.T) {
	for _, c := range []struct {
		format     fact.Format
		text, want string
	}{
		{fact.Markdown, "---\nStatus: Été\ntags: a, b✂owner: {team: [x, 7]}\n---✂k: v", "format=markdown|owner.team=7|owner.team=x|status=ete|tags=a|tags=a, b|tags=b|title=a.md"},
		{fact.Markdown, "Text.✂---\nk: v\n---", "format=markdown|title=a.md"},
		{fact.Mail, "# Recall\n\nFrom: Zoë <z@example.org>\nDate: today\n\nTo: nobody", "format=mail|from=z@example.org|from=zoe|title=a.md"},
		{fact.Mail, "# To: all✂To: \"Doe, Jane\" <j@x>, Al✂Bo <a@x>✂Cc: c@x\n\nHello", "cc=c@x|format=mail|title=a.md|to=a@x|to=al bo|to=doe, jane|to=j@x"},
	} {
		var passages []fact.Passage
		for text := range strings.SplitSeq(c.text, "✂") {
			passages = append(passages, fact.Passage{Text: text})
		}
		if got := strings.Join(fieldsOf(fact.Pointer{ID: "s/a.md", Generation: "1", Format: c.format, Positions: "1"}, passages), "|"); got != c.want {
			t.Errorf("%q: got %q, want %q", c.text, got, c.want)
		}
	}
}
