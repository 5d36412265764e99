package sync

import (
	"context"
	"maps"
	"slices"
	"strings"

	"graphsync/internal/graph"
	"graphsync/manifest"
)

// maxDifferences bounds the list in a Verification.
const maxDifferences = 1000

// Verification is how the graph compares with what its documents claim.
type Verification struct {
	Version int `json:"version"`
	// What was checked.
	Documents     int `json:"documents"`
	Passages      int `json:"passages"`
	Entities      int `json:"entities"`
	Relationships int `json:"relationships"`
	// Found counts the differences, and Differences names the first of them.
	Found       int          `json:"found"`
	Differences []Difference `json:"differences"`
	// Remaining is Found, or after a repair what it could not mend.
	Remaining int      `json:"remaining"`
	Notices   []string `json:"notices,omitempty"`

	damaged map[string]bool // documents
	indexes bool
}

func (v *Verification) add(subject, problem string) {
	v.Found++
	if v.Remaining++; len(v.Differences) < maxDifferences {
		v.Differences = append(v.Differences, Difference{subject, problem})
	}
}

// Verify checks documents and passages against the state folder, or lacking that
// against themselves, and entities and relationships against their claims. With
// repair it mends what it finds, with no extraction, and checks again.
func (e *Engine) Verify(ctx context.Context, repair bool) (Verification, error) {
	found := Verification{Version: jsonVersion}
	if err := e.requireGraph(); err != nil {
		return found, err
	}
	report, err := e.operate(ctx, operation{name: "verify", preview: !repair}, func(r *run) (err error) {
		if err := r.openSources(); err != nil {
			return err
		}
		if err := r.connect(ctx, true); err != nil {
			return err
		}
		if found, err = r.verify(ctx); err != nil || !repair || found.Found == 0 {
			return err
		}
		if err := r.repair(ctx, found); err != nil {
			return err
		}
		after, err := r.verify(ctx)
		found.Remaining = after.Found
		return err
	})
	found.Notices = report.Notices
	for _, p := range report.Problems {
		found.Notices = append(found.Notices, p.Subject+": "+p.Reason)
	}
	return found, err
}

func (r *run) verify(ctx context.Context) (Verification, error) {
	var v Verification
	begin := func() {
		v = Verification{Version: jsonVersion, Differences: []Difference{}, damaged: map[string]bool{}}
	}
	begin()
	arrears, err := r.arrears()
	if err != nil {
		return v, err
	}
	// With no collection and nothing in arrears, the read says to run a refresh.
	if r.state.Revision != "" || len(arrears) == 0 {
		err = r.graph.Consistently(ctx, func(page graph.Pager) error {
			begin()
			if err := r.verifyDocuments(ctx, page, &v); err != nil {
				return err
			}
			return r.verifyEntities(page, &v)
		})
	}
	if err != nil {
		return v, err
	}
	for _, s := range arrears {
		v.add(s.row.ID, s.reason)
	}
	missing, err := r.graph.MissingIndexes(ctx, r.state.Dimensions)
	for _, name := range missing {
		v.add("index "+name, "is missing")
		v.indexes = true
	}
	slices.SortStableFunc(v.Differences, func(a, b Difference) int { return strings.Compare(a.Subject, b.Subject) })
	return v, err
}

func (r *run) verifyDocuments(ctx context.Context, page graph.Pager, v *Verification) error {
	for after := graph.Cursor(""); ; {
		var documents []graph.Document
		var passages map[string][]graph.Passage
		var state graph.State
		next := after
		err := page(func(tx *graph.Tx) (err error) {
			state = tx.State
			documents, passages, next, err = tx.DocumentsWithPassages(after, graph.Everything)
			return err
		})
		if err != nil || len(documents) == 0 {
			return err
		}
		for _, d := range documents {
			problems, err := r.checkDocument(ctx, d.Pointer, passages[d.ID], state)
			if err != nil {
				return err
			}
			for _, p := range problems {
				v.add(p.Subject, p.Problem)
				v.damaged[d.ID] = true
			}
			v.Documents, v.Passages = v.Documents+1, v.Passages+len(passages[d.ID])
		}
		after = next
		r.options.Progress("checking documents", v.Documents, 0)
	}
}

func (r *run) verifyEntities(page graph.Pager, v *Verification) error {
	var strays []string
	err := page(func(tx *graph.Tx) (err error) {
		strays, err = tx.StrayPassages(false)
		return err
	})
	for _, id := range strays {
		v.add(id, "is in no document")
	}
	for after, more := graph.Cursor(""), true; more && err == nil; {
		var entities []graph.Named
		var batch *graph.Batch
		var differences []graph.Difference
		next := after
		err = page(func(tx *graph.Tx) (err error) {
			if entities, next, err = tx.EntityPage(after); err == nil {
				batch, differences, err = tx.Audit(graph.IDsOf(entities))
			}
			return err
		})
		if err != nil {
			break
		}
		for _, d := range differences {
			v.add(d.Subject, d.Problem)
		}
		v.Entities, v.Relationships = v.Entities+len(entities), v.Relationships+batch.Relationships()
		after, more = next, len(entities) > 0
		r.options.Progress("checking entities", v.Entities, 0)
	}
	return err
}

// repair rewrites the damaged documents, and then folds every entity again.
func (r *run) repair(ctx context.Context, v Verification) error {
	if r.state.Revision == "" {
		return r.begin(ctx, keepSettings)
	}
	if err := r.align(ctx, keepSettings); err != nil {
		return err
	}
	if v.indexes {
		if err := r.ensureIndexes(ctx, func(*graph.State) {}); err != nil {
			return err
		}
	}
	for strays := 1; strays > 0; {
		err := r.mutate(ctx, func(tx *graph.Tx) error {
			ids, err := tx.StrayPassages(true)
			strays = len(ids)
			return err
		})
		if err != nil {
			return err
		}
	}
	steps, err := r.arrears()
	if err != nil {
		return err
	}
	for _, id := range slices.Sorted(maps.Keys(v.damaged)) {
		s, err := r.planRepair(ctx, id)
		if err != nil {
			return err
		}
		if s != nil {
			steps = append(steps, s)
		}
	}
	for _, s := range steps {
		s.rewrite = true
	}
	if err := r.publish(ctx, "repairing", steps); err != nil {
		return err
	}
	return r.mendEntities(ctx, "repairing entities")
}

func (r *run) planRepair(ctx context.Context, id string) (*step, error) {
	row, err := r.ledger.Document(id)
	if err != nil || row.Behind() {
		return nil, err
	}
	passages, known, err := r.expected(ctx, row)
	if err != nil {
		return nil, err
	}
	if !known {
		r.notice("%s is damaged, and this state folder has no copy: the next refresh of its source builds it again", id)
		row.Published.Recipe = ""
		return nil, r.saveRows("plan", []manifest.Document{row})
	}
	how := r.readingOf(id, row.Published.Format)
	g := manifest.Generation{Token: row.Published.Generation, Snapshot: row.Published.SHA256, Passages: passages, Fingerprints: r.recipe.fingerprints(how)}
	s := &step{action: Refilled, reason: "verify found it damaged", make: carry, row: row, base: row.Published, decision: row.Decision, aside: true}
	return s, r.saveGeneration(g)
}
