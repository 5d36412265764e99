package sync

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"golang.org/x/sync/errgroup"

	"graphsync/fact"
	"graphsync/internal/expect"
	"graphsync/internal/saytest"
	"graphsync/manifest"
)

func (w *world) session() *Session {
	w.t.Helper()
	session, err := w.engine().Session()
	w.must(err)
	w.t.Cleanup(func() { w.must(session.Close()) })
	return session
}

func TestSessionReadersSeeWholeEditions(t *testing.T) {
	const passages, editions = 60, 40
	w := newWorld(t)
	session := w.session()
	publish := func(edition int) {
		texts := make([]string, passages)
		for i := range texts {
			texts[i] = fmt.Sprintf(`Pump part%d of Edition "e%d" IN Book "manual".`, i, edition)
		}
		w.write("manual.md", texts...)
		_, err := session.Refresh(t.Context(), RefreshOptions{})
		w.must(err)
	}
	// Each reader returns one text for each passage that it saw.
	readers := map[string]func() ([]string, error){
		"search": func() (texts []string, _ error) {
			found, err := session.Search(t.Context(), SearchOptions{Query: "pump", Limit: 3 * passages})
			for _, hit := range found.Hits {
				texts = append(texts, hit.Text)
			}
			return texts, err
		},
		"why": func() (texts []string, _ error) {
			why, err := session.Why(t.Context(), WhyOptions{Name: "manual", Limit: 3 * passages})
			for _, f := range why.Facts {
				for _, citation := range f.Passages {
					texts = append(texts, citation.Words)
				}
			}
			return texts, err
		},
		"export": func() ([]string, error) {
			var out strings.Builder
			err := session.Export(t.Context(), &out)
			return regexp.MustCompile(`"kind":"passage".*`).FindAllString(out.String(), -1), err
		},
	}
	publish(0)
	var done atomic.Bool
	var reading errgroup.Group
	for name, read := range readers {
		reading.Go(func() error {
			for !done.Load() {
				texts, err := read()
				seen := slices.Compact(regexp.MustCompile(`"e\d+`).FindAllString(strings.Join(texts, "\n"), -1))
				if err != nil || len(texts) != passages || len(seen) != 1 {
					return errors.Join(err, fmt.Errorf("%s saw %d passages of the editions %v", name, len(texts), seen))
				}
			}
			return nil
		})
	}
	defer func() {
		done.Store(true)
		w.must(reading.Wait())
	}()
	for edition := 1; edition <= editions; edition++ {
		publish(edition)
	}
}

func TestSessionLocksOnlyWhileACommandWrites(t *testing.T) {
	w := newWorld(t)
	w.writeMany("a", 3)
	session := w.session()
	_, err := session.Refresh(t.Context(), RefreshOptions{})
	w.must(err)
	expect.Same(t, "another process's deletion between commands", w.delete(DeleteOptions{Names: []string{"docs/a/00.md"}, Confirm: true}).Documents, Counts{Deleted: 1})

	extracting, resume := make(chan struct{}), make(chan struct{})
	w.extract = func(_ context.Context, text string) (fact.Reply, error) {
		close(extracting)
		<-resume
		return saytest.Extract(text)
	}
	w.write("b.md", owns)
	var refreshing errgroup.Group
	refreshing.Go(func() error {
		_, err := session.Refresh(t.Context(), RefreshOptions{})
		return err
	})
	<-extracting
	_, second := session.Refresh(t.Context(), RefreshOptions{})
	verified, verifyErr := session.Verify(t.Context(), false)
	_, otherErr := w.engine().Verify(t.Context(), false)
	close(resume)
	w.must(errors.Join(refreshing.Wait(), verifyErr, otherErr))
	expect.Same(t, "a second writer is refused", errors.As(second, new(*manifest.HeldError)), true)
	expect.Same(t, "what verify saw beside the refresh", []int{verified.Documents, verified.Found}, []int{2, 0})
}

func TestSessionVerifyFindsNothingBesideCommits(t *testing.T) {
	w := newModelRig(t)
	w.useEmbedder("e", 16)
	w.writeMany("a", 20)
	session := w.session()
	_, err := session.Refresh(t.Context(), RefreshOptions{})
	w.must(err)
	var done atomic.Bool
	var verifying errgroup.Group
	verifying.Go(func() error {
		for !done.Load() {
			if v, err := session.Verify(t.Context(), false); err != nil || v.Found > 0 {
				return errors.Join(err, fmt.Errorf("verify found %+v", v.Differences))
			}
		}
		return nil
	})
	defer func() {
		done.Store(true)
		w.must(verifying.Wait())
	}()
	for i := range 8 {
		w.write(fmt.Sprintf("a/%02d.md", i), fmt.Sprintf(`Item "new %d" IN Folder "a".`, i))
		w.rename(fmt.Sprintf("a/%02d.md", 10+i), fmt.Sprintf("b/%d.md", i))
		_, err := session.Refresh(t.Context(), RefreshOptions{})
		w.must(err)
	}
}

func TestSessionKeepsItsExtractorRunning(t *testing.T) {
	w := newWorld(t)
	w.settings["extract"] = fmt.Sprintf(`{kind: command, command: [sh, -c, 'echo >>starts; exec "$0" say extract calls.log', %q]}`, os.Args[0])
	session := w.session()
	for _, folder := range []string{"a", "b"} {
		w.writeMany(folder, 1)
		report, err := session.Refresh(t.Context(), RefreshOptions{})
		w.must(err)
		expect.Same(t, "extracted", report.Work.Extracted, 1)
	}
	starts, err := os.ReadFile(filepath.Join(w.dir, "starts"))
	w.must(err)
	expect.Same(t, "processes started", len(starts), 1)

	w.must(session.Close())
	_, err = session.Search(t.Context(), SearchOptions{Query: "item"})
	expect.Same(t, "a closed session refuses", errors.Is(err, errClosed), true)
}

func TestSessionGivesEachCommandItsOwnBudget(t *testing.T) {
	w := newModelRig(t)
	w.useChat("m", "max_output_tokens: 100")
	w.useEmbedder("e", 16)
	w.settings["budget"] = "{max_tokens: 2000}"
	w.writeMany("a", 8)
	session := w.session()
	for runs, added := 0, 0; added < 8; runs++ {
		report, err := session.Refresh(t.Context(), RefreshOptions{})
		w.must(err)
		expect.Same(t, "tokens spent", report.Work.TokensSpent, w.model.Tokens())
		if added += report.Documents.Added; runs == 0 && added == 8 || runs > 8 {
			t.Fatalf("run %d: %+v", runs, report.Documents)
		}
		_, err = session.Search(t.Context(), SearchOptions{Query: "item", Mode: Vector})
		w.must(err)
		w.model.Reset()
	}
}
