package plan

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"graphsync/fact"
	"graphsync/internal/config"
	"graphsync/internal/result"
	"graphsync/manifest"
)

// All documents are in the source "s". Their bytes are a word, which is also their digest.
// Their text is that word without a final "~", and has their size.

const day = 24 * time.Hour

var (
	now     = time.Date(2026, 3, 2, 0, 0, 0, 0, time.UTC)
	earlier = now.Add(-day)
)

// today has a model for its extractor. Its guard lets 2 documents go, or a fifth of the source, in 7 days.
func today() Policy {
	return Policy{
		Recipe: Recipe{
			Of: func(string, fact.Format) string { return "today" }, Upgraded: func(p fact.Pointer) bool { return p.Versions != "" },
			Extractors: extractors(fact.ByModel),
		},
		Guard: config.Guard{AlwaysAllow: 2, MaxShare: 0.2, Window: 7 * day}, MaxAttempts: 3, Now: now,
	}
}

func extractors(kinds ...string) func(string, fact.Format) (string, []string) {
	return func(string, fact.Format) (string, []string) { return "today", slices.Clone(kinds) }
}

// docs are observations. Each method returns a copy in which all of them are changed.
type docs []Observation

// file returns new files, whose names are separated by spaces. Each holds its own name.
func file(names string) (d docs) {
	for name := range strings.FieldsSeq(names) {
		v := manifest.Version{URI: "/" + name, Format: fact.Markdown, SHA256: name, Size: 5000}
		d = append(d, Observation{Row: manifest.Document{ID: "s/" + name}, Presence: Present, Version: v})
	}
	return d
}

// published returns files that are published as they are.
func published(names string) docs { return file(names).publish() }

func (d docs) with(change func(o *Observation)) docs {
	d = slices.Clone(d)
	for i := range d {
		change(&d[i])
	}
	return d
}

func (d docs) row() manifest.Document { return d[0].Row }

// What upstream has.

func (d docs) holding(text string) docs {
	return d.with(func(o *Observation) { o.Version.SHA256 = text })
}

func (d docs) edited() docs { return d.with(func(o *Observation) { o.Version.SHA256 += "2" }) }

// resaved has other bytes and the same text.
func (d docs) resaved() docs { return d.with(func(o *Observation) { o.Version.SHA256 += "~" }) }

func (d docs) shrunk() docs { return d.edited().sized(20) }

func (d docs) sized(n int64) docs { return d.with(func(o *Observation) { o.Version.Size = n }) }

func (d docs) emptied() docs {
	return d.holding("blank").sized(0).with(func(o *Observation) { o.Version.Blank = true })
}

func (d docs) touched() docs { return d.with(func(o *Observation) { o.Version.Stamp = "later" }) }

func (d docs) at(uri string) docs { return d.with(func(o *Observation) { o.Version.URI = uri }) }

func (d docs) as(f fact.Format) docs { return d.with(func(o *Observation) { o.Version.Format = f }) }

func (d docs) unreadable() docs {
	return d.holding("").with(func(o *Observation) { o.Err = errors.New("denied") })
}

func (d docs) gone() docs {
	return d.with(func(o *Observation) { o.Presence, o.Version = Absent, manifest.Version{} })
}

func (d docs) leftOut() docs { return d.gone().with(func(o *Observation) { o.LeftOut = true }) }

func (d docs) unseen() docs {
	return d.gone().with(func(o *Observation) { o.Presence, o.Gap = Unknown, fact.Gap{Reason: "timed out"} })
}

func (d docs) walled() docs { return d.unseen().with(func(o *Observation) { o.Gap.Wall = true }) }

func (d docs) outside() docs { return d.with(func(o *Observation) { o.Outside = true }) }

func (d docs) refilled() docs { return d.with(func(o *Observation) { o.Refilled = true }) }

// What the ledger has. A method that records a version takes the one that upstream has at that point.

func (d docs) seen() docs { return d.with(func(o *Observation) { o.Row.Seen = o.Version }) }

func (d docs) publish() docs {
	return d.seen().with(func(o *Observation) {
		v := o.Version
		o.Row.GraphGeneration, o.Row.Published = "g", fact.Pointer{
			ID: o.Row.ID, Generation: "g", URI: v.URI, Format: v.Format, SHA256: v.SHA256, Size: v.Size, Recipe: "today", Extraction: "today",
		}
		if !v.Blank {
			o.Row.Published.Passages, o.Row.Published.Claims = 3, 5
		}
	})
}

func (d docs) pointer(change func(p *fact.Pointer)) docs {
	return d.with(func(o *Observation) { change(&o.Row.Published) })
}

func (d docs) oldRecipe() docs { return d.pointer(func(p *fact.Pointer) { p.Recipe = "old" }) }

func (d docs) oldExtractor() docs {
	return d.oldRecipe().pointer(func(p *fact.Pointer) { p.Extraction = "old" })
}

func (d docs) oldRelease() docs {
	return d.oldRecipe().pointer(func(p *fact.Pointer) { p.Versions = "old" })
}

func (d docs) adopted() docs { return d.pointer(func(p *fact.Pointer) { p.Adopted = true }) }

func (d docs) factless() docs { return d.pointer(func(p *fact.Pointer) { p.Claims = 0 }) }

// removed leaves the tombstone of a document that went because upstream lacked it.
func (d docs) removed() docs {
	return d.with(func(o *Observation) {
		o.Row = manifest.Document{ID: o.Row.ID, GraphGeneration: "g", Published: fact.Pointer{ID: o.Row.ID, Generation: "g", Deleted: true}}
	})
}

// decided records a decision that the graph does not have yet.
func (d docs) decided(verdict fact.Verdict) docs {
	return d.with(func(o *Observation) { o.Row.Decision = fact.Decision{Verdict: verdict, At: "0"} })
}

// byAFastClock dates the last decision a year ahead.
func (d docs) byAFastClock() docs {
	return d.with(func(o *Observation) { o.Row.Decision.At = fact.Token("").Next(now.AddDate(1, 0, 0)) })
}

func (d docs) marked(verdict fact.Verdict) docs {
	return d.decided(verdict).with(func(o *Observation) { o.Row.Published.Decision = o.Row.Decision })
}

func (d docs) excluded(verdict fact.Verdict) docs {
	return d.removed().seen().marked(verdict).with(func(o *Observation) { o.Row.Published.SHA256 = o.Version.SHA256 })
}

func (d docs) deleted() docs { return d.excluded(fact.Deleted) }

func (d docs) purged() docs { return d.excluded(fact.Purged) }

func (d docs) restored() docs { return d.seen().marked(fact.Restored) }

// restoredOver records a restore that undid the version which upstream has.
func (d docs) restoredOver() docs {
	return d.restored().with(func(o *Observation) {
		o.Row.Decision.SHA256, o.Row.Published.Decision.SHA256 = o.Version.SHA256, o.Version.SHA256
	})
}

// heldElsewhere records another host's hold, of a version that this state folder has not seen.
func (d docs) heldElsewhere(kind fact.HoldKind) docs {
	return d.with(func(o *Observation) { o.Row.Hold = fact.Hold{Kind: kind, Since: earlier, SHA256: o.Version.SHA256} })
}

func (d docs) held(kind fact.HoldKind) docs {
	return d.seen().with(func(o *Observation) { o.Row.Hold = fact.Hold{Kind: kind, Since: earlier} })
}

func (d docs) inConflict() docs {
	return d.seen().with(func(o *Observation) { o.Row.Conflict = earlier })
}

func (d docs) failed(attempts int) docs {
	return d.seen().with(func(o *Observation) {
		work := today().Work(o.Row.ID, o.Version)
		o.Row.Failure = manifest.Failure{Error: "boom", Since: earlier, Work: work, Attempts: attempts, Parked: attempts >= 3}
	})
}

// graphHas sets the generation in the graph, which is empty after the graph was emptied.
func (d docs) graphHas(generation fact.Token) docs {
	return d.with(func(o *Observation) { o.Row.GraphGeneration = generation })
}

// run is one refresh. Steps are those of its latest stage.
type run struct {
	policy Policy
	survey Survey
	plan   Plan
	steps  []Step
	// successors and copyOf are what parsing finds, by id.
	successors map[string]Successor
	copyOf     map[string]string
}

// given is documents or a setting.
type given interface{ apply(r *run) }

// apply adds the documents. Of those that the run has already, it replaces what upstream has.
func (d docs) apply(r *run) {
	for _, o := range d {
		if i := r.find(o.Row.ID); i < 0 {
			r.survey.Observations = append(r.survey.Observations, o)
		} else {
			o.Row = r.survey.Observations[i].Row
			r.survey.Observations[i] = o
		}
	}
}

func (r run) find(id string) int {
	return slices.IndexFunc(r.survey.Observations, func(o Observation) bool { return o.Row.ID == id })
}

type setting func(r *run)

func (s setting) apply(r *run) { s(r) }

var (
	holdChanges setting = func(r *run) { r.policy.HoldChanges = true }
	retryFailed setting = func(r *run) { r.policy.RetryFailed = true }
	reextract   setting = func(r *run) { r.policy.Reextract = true }
	byRules     setting = func(r *run) { r.policy.Recipe.Extractors = extractors(fact.ByRules) }
	website     setting = func(r *run) { r.survey.Rendered = true }
	dropped     setting = func(r *run) { r.survey.Dropped = true }
	partial     setting = func(r *run) { r.survey.Partial = true }
	alone               = others(0)
	newRecipe           = recipe("new")
)

func recipe(name string) setting {
	return func(r *run) { r.policy.Recipe.Of = func(string, fact.Format) string { return name } }
}

// others sets the number of unchanged documents that the source also has, which is 5 by default.
func others(n int) setting { return func(r *run) { r.survey.Unobserved = n } }

func maxAttempts(n int) setting { return func(r *run) { r.policy.MaxAttempts = n } }

func limits(alwaysAllow int, maxShare float64) setting {
	return func(r *run) { r.policy.Guard.AlwaysAllow, r.policy.Guard.MaxShare = alwaysAllow, maxShare }
}

// lost records that some of a source's documents passed the guard yesterday.
func lost(count, of int) setting {
	return func(r *run) {
		r.policy.Losses = map[string]fact.Losses{"s": {{Run: "earlier", At: earlier, Count: count, Of: of}}}
	}
}

func emptyFolder(path string) setting {
	return func(r *run) { r.survey.EmptyFolders = []string{path} }
}

// succeeds says that a new file has most of the text of one that is gone.
func succeeds(name, old string) setting {
	return func(r *run) { r.successors = map[string]Successor{"s/" + old: {ID: "s/" + name}} }
}

// copiesPurged says that a file has the text of the purged s/p.
func copiesPurged(name string) setting {
	return func(r *run) { r.copyOf = map[string]string{"s/" + name: "s/p"} }
}

func refresh(all ...given) run {
	return run{policy: today(), survey: Survey{Source: "s", Unobserved: 5}}.again(all...)
}

// again saves the rows that the run changed, publishes nothing, and plans the next run.
func (r run) again(all ...given) run {
	r.survey.Observations = slices.Clone(r.survey.Observations)
	for _, s := range slices.Concat(r.plan.steps, r.steps) {
		if s.RowChanged {
			r.survey.Observations[r.find(s.Row.ID)].Row = s.Row
		}
	}
	for _, each := range all {
		each.apply(&r)
	}
	slices.SortFunc(r.survey.Observations, func(a, b Observation) int { return strings.Compare(a.Row.ID, b.Row.ID) })
	draft := r.policy.Refresh(r.survey)
	r.policy.KeepOut(draft, r.copyOf)
	return r.revised(r.policy.Judge(draft, r.texts(draft)))
}

// texts stands in for parsing.
func (r run) texts(draft Plan) Texts {
	texts := Texts{Edits: map[string]Edit{}, Successors: r.successors}
	textOf := func(v manifest.Version) Text {
		return Text{Digest: strings.TrimSuffix(v.SHA256, "~"), Size: int(v.Size)}
	}
	for _, s := range draft.Steps() {
		b, built := s.Op.(Build)
		if !built || !s.Base().Live() || s.Risk != "" || r.copyOf[s.Row.ID] != "" {
			continue
		}
		edit := Edit{Was: textOf(VersionOf(s.Base())), Is: textOf(b.Version)}
		for _, o := range r.live() {
			if o.Row.Published.SHA256 == b.Version.SHA256 && b.Version.SHA256 != s.Base().SHA256 {
				edit.Copies++
			}
		}
		texts.Edits[s.Row.ID] = edit
	}
	return texts
}

// after carries out a run that has no moves, counts its losses, and plans the run of some days later.
func (r run) after(days int, all ...given) run {
	r.survey.Observations = slices.Clone(r.survey.Observations)
	losses := r.policy.Losses["s"]
	for _, s := range r.steps {
		i := r.find(s.Row.ID)
		d := docs{r.survey.Observations[i]}.with(func(o *Observation) { o.Row = s.Row })
		if s.Removes() {
			d = d.removed()
		} else if s.Op != nil {
			d = d.publish()
		}
		r.survey.Observations[i], s.Loss.Run = d[0], r.policy.Now.String()
		if s.Loss.Count != 0 {
			losses = losses.Add(s.Loss)
		}
	}
	r.policy.Losses, r.policy.Now = map[string]fact.Losses{"s": losses}, r.policy.Now.AddDate(0, 0, days)
	return r.revised(Plan{}).again(all...).news()
}

// news leaves out the steps that do nothing and have nothing to report.
func (r run) news() run {
	r.steps = slices.DeleteFunc(slices.Clone(r.steps), func(s Step) bool {
		return s.Op == nil && (s.Action == "" || s.Action == result.Unchanged)
	})
	return r
}

func (r run) revised(p Plan) run {
	r.plan, r.steps = p, slices.Clone(p.Steps())
	return r
}

func only(steps ...Step) run { return run{steps: steps} }

// ifDue has the step only if it is due.
func ifDue(s Step, due bool) run {
	if !due {
		return run{}
	}
	return only(s)
}

// example is a sentence of the manual, with the steps that it calls for.
//
// Want separates steps with "; ". Each has the form "names: summary | reason | saves row",
// in which the last two parts are optional. See summary and saved for their words.
type example struct {
	name string
	got  run
	want string
}

func check(t *testing.T, examples []example) {
	t.Helper()
	for _, e := range examples {
		t.Run(e.name, func(t *testing.T) {
			var want [][]string
			for group := range strings.SplitSeq(e.want, "; ") {
				names, parts, _ := strings.Cut(group, ": ")
				for name := range strings.FieldsSeq(names) {
					want = append(want, strings.Split(name+": "+parts, " | "))
				}
			}
			if !slices.EqualFunc(e.got.steps, want, matches) {
				var got []string
				for _, s := range e.got.steps {
					got = append(got, summary(s)+" | "+s.Reason+" | "+saved(s))
				}
				t.Errorf("\n got %s\nwant %s", strings.Join(got, "; "), e.want)
			}
		})
	}
}

func matches(s Step, want []string) bool {
	return summary(s) == want[0] && !slices.ContainsFunc(want[1:], func(part string) bool {
		return part != saved(s) && !strings.HasSuffix(s.Reason, part)
	})
}

type words []string

func (w *words) add(when bool, format string, values ...any) {
	if when {
		*w = append(*w, fmt.Sprintf(format, values...))
	}
}

func short(id string) string { return strings.TrimPrefix(id, "s/") }

func kindOf(kind fact.HoldKind) string {
	return map[fact.HoldKind]string{
		fact.Missing: "missing", fact.LeftOut: "left out", fact.Dropped: "dropped", fact.Walled: "walled",
		fact.Emptied: "emptied", fact.Collapsed: "collapsed", fact.Factless: "factless",
	}[kind]
}

// summary gives all that a step does, so a word that an example lacks is checked too.
func summary(s Step) string {
	w := words{string(cmp.Or(s.Outcome().Action, "unreported"))}
	switch op := s.Op.(type) {
	case Build:
		w.add(true, "build %s", op.Version.SHA256)
		w.add(s.Base().ID != s.Previous().ID, "based on %q", short(s.Base().ID))
		w.add(op.Reextract, "reextract")
	case Republish:
		w.add(true, "republish %s at %s", op.Pointer.SHA256, op.Pointer.URI)
		w.add(op.Rewrite, "rewrite")
	case Remove:
		w.add(true, "remove")
	}
	if s.From != nil {
		w.add(true, "from %s", short(s.From.ID))
	}
	if s.Op != nil && s.Decision != s.Row.Decision {
		w.add(true, "mark %s", cmp.Or(s.Decision.Verdict, "cleared"))
		w.add(s.Decision.At <= max(s.Row.Decision.At, cmp.Or(s.From, &s.Row).Decision.At), "older than the last decision")
	}
	w.add(s.Op != nil && s.KeepStatus, "keep status")
	w.add(s.Risk != "", "%s", kindOf(s.Risk))
	w.add(s.Permit.Granted(), "permit")
	w.add(s.FirstReport, "first report")
	return short(s.Row.ID) + ": " + strings.Join(w, ", ")
}

// saved gives the whole status of the row that the step saves.
func saved(s Step) string {
	if !s.RowChanged {
		return "saves nothing"
	}
	since := map[time.Time]string{now: "now", earlier: "earlier"}
	row, failure := s.Row, s.Row.Failure
	var w words
	w.add(row.Seen == manifest.Version{}, "no version")
	w.add(row.Seen != manifest.Version{}, "version %s", cmp.Or(row.Seen.SHA256, "unread"))
	w.add(row.Seen.CopyOf != "", "copy of %s", short(row.Seen.CopyOf))
	w.add(row.Hold != fact.Hold{}, "%s since %s", kindOf(row.Hold.Kind), since[row.Hold.Since])
	w.add(!row.Conflict.IsZero(), "conflict since %s", since[row.Conflict])
	w.add(failure != manifest.Failure{}, "%s since %s", failure.Error, since[failure.Since])
	w.add(failure.Attempts > 0, "attempt %d", failure.Attempts)
	w.add(failure.Parked, "parked")
	return "saves " + strings.Join(w, ", ")
}

// value is a sentence of the manual about something other than steps. Got is compared as it prints.
type value struct {
	name string
	got  any
	want string
}

func checkValues(t *testing.T, values []value) {
	t.Helper()
	for _, v := range values {
		t.Run(v.name, func(t *testing.T) {
			if got := fmt.Sprint(v.got); got != v.want {
				t.Errorf("got %s, want %s", got, v.want)
			}
		})
	}
}

func (r run) outcomes() (all Outcomes) {
	for _, s := range r.steps {
		all = append(all, s.Outcome())
	}
	return all
}

func (r run) holds() []result.Hold { return r.plan.Holds(r.outcomes()) }
