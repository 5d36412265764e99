package result

import (
	"cmp"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"time"

	"graphsync/fact"
)

// Recorder is where the stages of one command send their events. It turns them
// into the report, the progress line and the log. It is safe for concurrent use.
type Recorder struct {
	log      *slog.Logger
	progress func(stage string, done, total int)
	now      func() time.Time
	started  time.Time

	mu        sync.Mutex // guards what follows
	report    Report
	listSteps bool
	estimated map[string]bool
	last      progress
	remark    string
}

type progress struct {
	stage       string
	done, total int
}

// NewRecorder starts the command's clock.
func NewRecorder(log *slog.Logger, progress func(stage string, done, total int), now func() time.Time) *Recorder {
	return &Recorder{
		log: log, progress: progress, now: now, started: now(),
		report: Report{Version: Version, Seconds: map[string]float64{}}, estimated: map[string]bool{},
	}
}

// Silent returns a Recorder with the same clock, for work that the report must not count.
func (r *Recorder) Silent() *Recorder {
	return NewRecorder(slog.New(slog.DiscardHandler), func(string, int, int) {}, r.now)
}

// Now is the command's clock.
func (r *Recorder) Now() time.Time { return r.now() }

// Started is when the command began.
func (r *Recorder) Started() time.Time { return r.started }

// Log is for details that are not in the report.
func (r *Recorder) Log() *slog.Logger { return r.log }

// Progress says how far a stage has come. The total is 0 if it is not known.
func (r *Recorder) Progress(stage string, done, total int) {
	r.mu.Lock()
	r.last = progress{stage, done, total}
	if r.remark != "" {
		stage += " (" + r.remark + ")"
	}
	r.mu.Unlock()
	r.progress(stage, done, total)
}

// Remark adds some words to the name of this stage and of later ones, until it is called again.
func (r *Recorder) Remark(words string) {
	r.mu.Lock()
	last := r.last
	r.remark = words
	r.mu.Unlock()
	r.Progress(last.stage, last.done, last.total)
}

// Phase adds the time until the returned function is called to a phase.
func (r *Recorder) Phase(name string) (end func()) {
	start := r.now()
	return func() {
		took := r.now().Sub(start)
		r.log.Debug("phase ended", "phase", name, "took", took)
		r.Update(func(report *Report) { report.Seconds[name] += took.Seconds() })
	}
}

// Update changes the report's counters.
func (r *Recorder) Update(change func(*Report)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	change(&r.report)
}

// Notice tells the user something that needs no action to make the run whole.
func (r *Recorder) Notice(format string, args ...any) {
	r.Update(func(report *Report) { report.Notices = append(report.Notices, fmt.Sprintf(format, args...)) })
}

// Problem records something that keeps the run from being whole.
func (r *Recorder) Problem(p Problem) {
	r.log.Debug("problem", "action", p.Action, "subject", p.Subject, "reason", p.Reason, "new", p.New)
	r.Update(func(report *Report) { report.Problems = append(report.Problems, p) })
}

// NewProblem records a problem that this run is the first to meet.
func (r *Recorder) NewProblem(action Action, subject, reason string) {
	r.Problem(Problem{Action: action, Subject: subject, Reason: reason, Since: r.started, New: true})
}

// Skip records files of a source that are no documents: how many of each kind, and the paths of those that the upstream names.
func (r *Recorder) Skip(source string, counts fact.Drops, paths map[string][]string) {
	r.Update(func(report *Report) {
		report.Skipped.Merge(counts)
		for kind, some := range paths {
			if report.SkippedFiles == nil {
				report.SkippedFiles = map[string][]string{}
			}
			for _, path := range some {
				if !strings.Contains(path, "://") { // a site also names the files outside its source
					path = fact.DocumentID(source, path)
				}
				report.SkippedFiles[kind] = append(report.SkippedFiles[kind], path)
			}
		}
	})
}

// Drop records the parts of a document's replies that could not be kept as they were.
func (r *Recorder) Drop(document string, dropped fact.Drops) {
	if len(dropped) == 0 {
		return
	}
	r.Update(func(report *Report) {
		if report.DroppedFrom == nil {
			report.DroppedFrom = map[string]fact.Drops{}
		}
		sum := report.DroppedFrom[document]
		sum.Merge(dropped)
		report.Dropped.Merge(dropped)
		report.DroppedFrom[document] = sum
	})
}

// ListSteps makes the report name each later document, besides counting it.
func (r *Recorder) ListSteps() {
	r.Update(func(*Report) { r.listSteps = true })
}

// Document records what became of a document. The empty action is not counted.
func (r *Recorder) Document(s Step) {
	r.Update(func(report *Report) {
		report.Documents.Add(s.Action, 1)
		if r.listSteps && s.Action != "" && s.Action != Unchanged {
			report.Steps = append(report.Steps, s)
		}
	})
}

// Unpaid is one piece of work that was estimated and not done.
type Unpaid struct {
	// Key is equal for pieces that would be paid for only once.
	Key string
	Estimate
}

// Estimate adds work to the report's estimate.
func (r *Recorder) Estimate(work []Unpaid) {
	r.Update(func(report *Report) {
		for _, u := range work {
			if r.estimated[u.Key] {
				continue
			}
			r.estimated[u.Key] = true
			e := cmp.Or(report.Estimate, &Estimate{})
			report.Estimate = &Estimate{
				Parse: e.Parse + u.Parse, OCR: e.OCR + u.OCR, Extract: e.Extract + u.Extract, Enrich: e.Enrich + u.Enrich, Embed: e.Embed + u.Embed,
				InputTokens: e.InputTokens + u.InputTokens, OutputTokens: e.OutputTokens + u.OutputTokens, EmbedTokens: e.EmbedTokens + u.EmbedTokens,
				Cost: e.Cost + u.Cost,
			}
		}
	})
}

// Report returns the report so far. Call it only while no stage is at work.
func (r *Recorder) Report() Report {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.report.Seconds["total"] = r.now().Sub(r.started).Seconds()
	slices.SortStableFunc(r.report.Problems, func(a, b Problem) int { return cmp.Compare(a.Subject, b.Subject) })
	slices.SortStableFunc(r.report.Steps, func(a, b Step) int { return cmp.Compare(a.Document, b.Document) })
	slices.SortStableFunc(r.report.Warnings, func(a, b Warning) int { return cmp.Compare(a.Document, b.Document) })
	slices.SortStableFunc(r.report.Omitted, func(a, b Omission) int { return cmp.Compare(a.Document, b.Document) })
	for _, files := range r.report.SkippedFiles {
		slices.Sort(files)
	}
	return r.report
}
