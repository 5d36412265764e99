package purged

import (
	"slices"
	"strings"
	"testing"

	"graphsync/fact"
	"graphsync/internal/expect"
	"graphsync/manifest"
)

// The purged docs/secret.md had the passages deal and footer, and docs/memo.md had memo.
// The published docs/public.md has the passages public and footer.
const (
	price   = "Acme will buy Borealis for ninety million."
	signing = "Ingrid Okafor signs the papers in Zurich."
	deal    = price + " " + signing + " See below."
	footer  = "This page is for the staff of the company only."
	memo    = "张伟将在下个月离开公司。他的职位还没有人接替。"
	public  = "Acme makes pumps in Leeds. The staff will buy the papers for the office. 这张图很伟大。"
	// unrelated is longer than deal.
	unrelated = "The canteen opens at eight and closes at three, except on the last Friday of a month, when it is cleaned."
)

func passages(texts ...string) (all []fact.Passage) {
	for _, text := range texts {
		all = append(all, fact.Passage{Text: text})
	}
	return all
}

func digest(bytes string) string { return fact.Digest([]byte(bytes)) }

func loadIndex(t *testing.T) *Index {
	t.Helper()
	ledger, err := manifest.Open(t.TempDir())
	expect.NoError(t, err)
	t.Cleanup(func() { expect.NoError(t, ledger.Close()) })
	removed := func(id string, verdict fact.Verdict, digests string) manifest.Document {
		return manifest.Document{
			ID: id, Published: fact.Pointer{Generation: "t", Deleted: true, SHA256: digest(id)},
			Decision: fact.Decision{Verdict: verdict, At: "1", Purged: digests},
		}
	}
	for _, row := range []manifest.Document{
		removed("docs/secret.md", fact.Purged, Digests([]string{digest("docs/secret.md"), digest("a draft")}, passages(deal, footer))),
		removed("docs/memo.md", fact.Purged, Digests(nil, passages(memo))),
		removed("docs/bytes-only.md", fact.Purged, ""),
		removed("docs/deleted.md", fact.Deleted, ""),
	} {
		expect.NoError(t, ledger.Update("test", func(l *manifest.Ledger) error { return l.Save(row) }))
	}
	index, err := Load(ledger, func(visit func(string, []fact.Passage)) error {
		visit("docs/public.md", passages(public, footer))
		return nil
	})
	expect.NoError(t, err)
	return index
}

func TestPurgedDocumentsAreKnownByIDAndByBytes(t *testing.T) {
	index := loadIndex(t)
	if ids := index.IDs(); !slices.Equal(ids, []string{"docs/bytes-only.md", "docs/memo.md", "docs/secret.md"}) || index.Empty() || index.Has("docs/deleted.md") {
		t.Errorf("the purged documents are %v", ids)
	}
	for bytes, want := range map[string]string{
		"docs/secret.md": "docs/secret.md", "a draft": "docs/secret.md", "docs/bytes-only.md": "docs/bytes-only.md",
		"docs/deleted.md": "", "docs/public.md": "",
	} {
		if got := index.WithBytes(digest(bytes)); got != want {
			t.Errorf("the bytes %q are those of %q, want %q", bytes, got, want)
		}
	}
	if got := index.WithBytes(""); got != "" {
		t.Errorf("bytes that could not be read are those of %q", got)
	}
}

func TestPurgedTextIsKnownByItsDigests(t *testing.T) {
	index := loadIndex(t)
	for _, c := range []struct {
		name     string
		passages []fact.Passage
		copyOf   string
		tainted  bool
	}{
		{"the same passage", passages(deal), "docs/secret.md", true},
		{"the same words, wrapped in another way", passages(strings.ReplaceAll(deal, " ", "\n ")), "docs/secret.md", true},
		{"its sentences in another order, with a little more", passages(signing + " Wow. " + price), "docs/secret.md", true},
		{"quoted in a mail, with other line breaks", passages("Bo wrote:\n\n> ACME will buy Borealis for\n> ninety million. Ingrid Okafor signs\n> the papers in Zurich."), "docs/secret.md", true},
		{"a Chinese sentence", passages("注意。张伟将在下个月离开公司。"), "docs/memo.md", true},
		{"two documents, of which the larger part is named", passages(memo, deal), "docs/secret.md", true},
		{"just over half", passages(price + " " + strings.Repeat("x", len(price)-3)), "docs/secret.md", true},
		{"half", passages(price + " " + strings.Repeat("x", len(price)-2)), "", false},
		{"a whole passage in a longer document", passages(deal, unrelated), "", true},
		{"a sentence in a longer document", passages(price + " " + unrelated), "", false},
		{"a passage that a published document has too", passages(footer), "", false},
		{"a short sentence", passages("See below."), "", false},
		{"unrelated text", passages(unrelated), "", false},
		{"no text", nil, "", false},
	} {
		copyOf, err := index.WithText(c.passages)
		expect.NoError(t, err)
		tainted, err := index.Taints(c.passages)
		if expect.NoError(t, err); copyOf != c.copyOf || tainted != c.tainted {
			t.Errorf("%s: a copy of %q, tainted %v; want %q, %v", c.name, copyOf, tainted, c.copyOf, c.tainted)
		}
	}
}
