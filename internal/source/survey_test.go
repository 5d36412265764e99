package source

import (
	"log/slog"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"graphsync/fact"
	"graphsync/internal/expect"
	"graphsync/internal/plan"
	"graphsync/internal/result"
	"graphsync/internal/upstream"
	"graphsync/manifest"
)

func TestASurveySaysWhatIsLeftOutAndWhichFoldersAreEmpty(t *testing.T) {
	settings := workIn(t)
	settings.Sources[0].Exclude = []string{"inner"}
	ledger, err := manifest.Open(settings.State)
	expect.NoError(t, err)
	defer ledger.Close()
	for _, id := range []string{"docs/guides/gone.md", "docs/inner/b.md"} {
		expect.NoError(t, ledger.Update("test", func(l *manifest.Ledger) error {
			return l.Save(manifest.Document{ID: id, Published: fact.Pointer{Generation: "g"}})
		}))
	}
	set, err := Open(Settings{Config: settings}, ledger, result.NewRecorder(slog.New(slog.DiscardHandler), func(string, int, int) {}, time.Now))
	expect.NoError(t, err)
	survey, _, err := set.survey(t.Context(), Request{Source: "docs"}, nil)
	expect.NoError(t, err)
	leftOut := map[string]bool{}
	for _, o := range survey.Observations {
		if o.Presence == plan.Absent {
			leftOut[o.Row.ID] = o.LeftOut
		}
	}
	if diff := cmp.Diff(map[string]bool{"docs/guides/gone.md": false, "docs/inner/b.md": true}, leftOut); diff != "" {
		t.Errorf("which absent documents are left out (-want +got):\n%s", diff)
	}
	if !slices.Equal(survey.EmptyFolders, []string{"guides/"}) {
		t.Errorf("the empty folders are %q", survey.EmptyFolders)
	}
}

func TestAPatternLeavesOutAPageWithOrWithoutItsQuery(t *testing.T) {
	pdfs := []string{"**/*.pdf"}
	for _, c := range []struct {
		include, exclude []string
		path             string
		want             bool
	}{
		{pdfs, nil, "a.pdf?v=2", false},
		{pdfs, nil, "a.html?v=2", true},
		{nil, pdfs, "a.html?v=2", false},
		{nil, pdfs, "a.pdf?v=2", true},
		{nil, []string{"**/*print=1"}, "a.html?print=1", true},
	} {
		filter, err := upstream.NewFilter(c.include, c.exclude)
		expect.NoError(t, err)
		set := Set{filters: map[string]upstream.Filter{"site": filter}}
		if got := set.leavesOut("site", c.path); got != c.want {
			t.Errorf("with include %q and exclude %q, %s is left out: %v", c.include, c.exclude, c.path, got)
		}
	}
}

func TestWithoutPandocNothingPublishedIsAbsent(t *testing.T) {
	settings := workIn(t)
	settings.Sources[0].Include = []string{"*.odt", "named.rtf"}
	for _, file := range []string{"docs/a.odt", "docs/named.rtf"} {
		expect.NoError(t, os.WriteFile(file, nil, 0o600))
	}
	t.Setenv("PATH", t.TempDir())
	ledger, err := manifest.Open(settings.State)
	expect.NoError(t, err)
	defer ledger.Close()
	set, err := Open(Settings{Config: settings}, ledger, result.NewRecorder(slog.New(slog.DiscardHandler), func(string, int, int) {}, time.Now))
	expect.NoError(t, err)
	require := func(skipped int, want ...string) {
		t.Helper()
		survey, listing, err := set.survey(t.Context(), Request{Source: "docs"}, nil)
		expect.NoError(t, err)
		var present []string
		for _, o := range survey.Observations {
			if o.Presence == plan.Present {
				present = append(present, o.Row.ID)
			}
		}
		if !slices.Equal(present, want) || listing.Skipped[".odt (install pandoc to read it)"] != skipped {
			t.Errorf("present %q, skipped %v", present, listing.Skipped)
		}
	}
	require(1, "docs/named.rtf")
	expect.NoError(t, ledger.Update("test", func(l *manifest.Ledger) error {
		return l.Save(manifest.Document{ID: "docs/a.odt", Published: fact.Pointer{Generation: "g", Format: fact.ODT}})
	}))
	require(0, "docs/a.odt", "docs/named.rtf")
	expect.NoError(t, os.Rename("docs/a.odt", "docs/moved.odt"))
	require(0, "docs/moved.odt", "docs/named.rtf")
}
