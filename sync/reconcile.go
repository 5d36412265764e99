package sync

import (
	"context"
	"errors"
	"slices"
	"time"

	"graphsync/fact"
	"graphsync/internal/graph"
	"graphsync/manifest"
)

// reconcile makes the ledger's pointers agree with the graph's. An equal
// revision proves that they do, unless a commit is unsettled or thorough is set.
// It runs before any upstream is read, or old bytes could get a new pointer.
func (r *run) reconcile(ctx context.Context, thorough bool) error {
	unsettled := false
	err := r.ledger.Documents("", manifest.Unsettled(), func(manifest.Document) error {
		unsettled = true
		return nil
	})
	if err != nil || r.revision != "" && r.revision == r.state.Revision && !unsettled && !thorough {
		return err
	}
	if err := r.setNote(manifest.Revision, ""); err != nil {
		return err
	}
	inGraph := map[string]bool{}
	if r.state.Revision != "" {
		if err := r.readPointers(ctx, inGraph); err != nil {
			return err
		}
	}
	var lost []graph.Document
	err = r.ledger.Documents("", manifest.All(), func(row manifest.Document) error {
		if !inGraph[row.ID] && (row.Tip != "" || row.Pending != "") {
			lost = append(lost, graph.Document{Pointer: fact.Pointer{ID: row.ID}})
		}
		if len(lost) < pointerPage {
			return nil
		}
		defer func() { lost = nil }()
		return r.adopt(ctx, lost)
	})
	if err == nil {
		err = r.adopt(ctx, lost)
	}
	if err != nil {
		return err
	}
	r.revision = r.state.Revision
	return r.setNote(manifest.Revision, string(r.revision))
}

const pointerPage = 1000

// readPointers leaves in r.state the state at its first page. Taking the lock
// there waits out a commit whose answer was lost. If another host commits
// between pages, that revision is out of date, and the next run reads again.
func (r *run) readPointers(ctx context.Context, inGraph map[string]bool) error {
	first := true
	for _, tombstones := range []bool{false, true} {
		for after, more := graph.Cursor(""), true; more; {
			var page []graph.Document
			next := after
			err := r.graph.Read(ctx, func(tx *graph.Tx) (err error) {
				if first {
					r.state = tx.State
				}
				page, next, err = tx.DocumentPage(tombstones, after, pointerPage)
				return err
			})
			if err != nil {
				return err
			}
			first, after, more = false, next, len(page) == pointerPage
			for _, d := range page {
				inGraph[d.ID] = true
			}
			if err := r.adopt(ctx, page); err != nil {
				return err
			}
			r.options.Progress("reading the graph", len(inGraph), 0)
		}
	}
	return nil
}

// adopt brings rows into line with what the graph has.
func (r *run) adopt(ctx context.Context, documents []graph.Document) error {
	var before, after []manifest.Document
	var unknown []fact.Pointer
	for _, d := range documents {
		row, err := r.ledger.Document(d.ID)
		if err != nil {
			return err
		}
		if row.Tip == d.Generation && row.Pending == "" {
			continue
		}
		merged := withPointer(row, d.Pointer)
		if merged.Behind() && merged.Published.Live() {
			// Another host's documents are that host's to refill.
			if kept, err := r.ledger.HasGeneration(merged.Published.Generation); err != nil {
				return err
			} else if !kept {
				merged.Published = d.Pointer
			}
		}
		before, after = append(before, row), append(after, merged)
		name, _ := fact.SplitID(d.ID)
		if _, ours := r.sources[name]; ours && d.Live() && !merged.Behind() && d.Generation != row.Pending {
			unknown = append(unknown, d.Pointer)
		}
	}
	if len(after) == 0 {
		return nil
	}
	if err := r.pull(ctx, unknown); err != nil {
		return err
	}
	return r.update("reconcile", func(l *manifest.Ledger) error {
		for i, row := range after {
			if was := before[i]; was.Pending != "" && was.Pending != row.Tip {
				if err := l.Unlog(row.ID, was.Pending); err != nil {
					return err
				}
			}
			if err := record(l, before[i], row); err != nil {
				return err
			}
		}
		return nil
	})
}

// record saves a row whose receipt changed. A purge that it learns of leaves a
// note, so that the folder is erased even if this run dies first.
func record(l *manifest.Ledger, was, is manifest.Document) error {
	if is.Decision.Verdict == fact.Purged && (is.Decision != was.Decision || was.Published.Live()) {
		is.Seen.Memo, is.Failure = "", manifest.Failure{}
		if err := l.SetNote(manifest.Scrub, "due"); err != nil {
			return err
		}
	}
	return l.Save(is)
}

// withPointer is a row after the graph was seen to have p. Tokens sort by time,
// so a pointer older than the receipt means that the graph lost something: the
// receipt stays, and the row is behind.
func withPointer(row manifest.Document, p fact.Pointer) manifest.Document {
	row.Pending, row.Tip = "", p.Generation
	if p.Decision.At > row.Decision.At {
		row.Decision = p.Decision
	}
	if p.Generation <= row.Published.Generation {
		return row
	}
	if p.Deleted || p.SHA256 != row.Published.SHA256 {
		row.Hold, row.Conflict = manifest.Hold{}, time.Time{}
	}
	if p.SHA256 == row.Seen.SHA256 {
		row.Failure = manifest.Failure{}
	}
	row.Published = p
	return row
}

// pull copies generations that another host, or a lost state folder, published.
// Their claims and vectors then stand in for the checkpoints that are not here.
func (r *run) pull(ctx context.Context, pointers []fact.Pointer) error {
	const pullDocuments = 50
	for some := range slices.Chunk(pointers, pullDocuments) {
		ids := make([]string, len(some))
		for i, p := range some {
			ids[i] = p.ID
		}
		var documents map[string]graph.Document
		var passages map[string][]graph.Passage
		var shared graph.Shared
		err := r.graph.Read(ctx, func(tx *graph.Tx) (err error) {
			shared = tx.State.Shared
			documents, passages, err = tx.Whole(ids, graph.Everything)
			return err
		})
		if err != nil {
			return err
		}
		for _, p := range some {
			if documents[p.ID].Generation != p.Generation || len(selfCheck(p, passages[p.ID])) > 0 {
				continue
			}
			if err := r.keepPulled(p, passages[p.ID], shared); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *run) keepPulled(p fact.Pointer, stored []graph.Passage, shared graph.Shared) error {
	g := manifest.Generation{Token: p.Generation, Snapshot: p.SHA256}
	for _, passage := range stored {
		// An adopted passage may have no claims, and must still cost nothing.
		if p.Adopted && p.Recipe != "" && (len(passage.Claims) == 0 || slices.ContainsFunc(passage.Claims, adopted)) {
			passage.Adopted = new(fact.ReplyOf(passage.Claims))
		}
		g.Passages = append(g.Passages, passage.Passage)
		if len(passage.Vector) > 0 && len(passage.Vector) == shared.Dimensions && shared.Vectors != graph.Clearing {
			if err := r.saveVector(shared.Embedder, passage.Text, passage.Vector, 0); err != nil {
				return err
			}
		}
	}
	return r.saveGeneration(g)
}

func (r *run) saveGeneration(g manifest.Generation) error {
	return r.durably("generation", func() error { return r.ledger.SaveGeneration(g, r.now()) })
}

// generation returns what a pointer names: from the state folder, or else from
// the graph if it still has it.
func (r *run) generation(ctx context.Context, p fact.Pointer) (manifest.Generation, bool, error) {
	g, found, err := r.ledger.Generation(p.Generation)
	if found || err != nil || !p.Live() {
		return g, found, err
	}
	if err := r.pull(ctx, []fact.Pointer{p}); err != nil && !errors.Is(err, graph.ErrNoCollection) {
		return g, false, err
	}
	return r.ledger.Generation(p.Generation)
}
