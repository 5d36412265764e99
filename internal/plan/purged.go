package plan

import (
	"graphsync/internal/result"
	"graphsync/manifest"
)

// KeepOut rids a draft of the Builds of versions that are copies of purged documents.
// CopyOf gives the purged document by the id of its copy. A published document keeps its facts, and fails.
func (p Policy) KeepOut(plan Plan, copyOf map[string]string) {
	for i, s := range plan.steps {
		if _, built := s.Op.(Build); !built || s.KeepStatus {
			continue
		}
		purged := copyOf[s.Row.ID]
		changed := s.Row.Seen.CopyOf != purged
		s.Row.Seen.CopyOf, s.RowChanged = purged, s.RowChanged || changed
		switch {
		case purged == "":
		case s.Previous().Live():
			s = s.Stopped(result.Failed, "its new version is a copy of the purged "+purged+", so it keeps the old one: take that text out of it, or restore "+purged)
			if s.Risk, s.FirstReport = "", changed; changed || s.Row.Failure.Error == "" {
				s.Row.Failure = manifest.Failure{Error: s.Reason, Since: p.Now, Work: p.Work(s.Row.ID, s.Row.Seen)}
			}
		default:
			s = s.Stopped(result.Excluded, "it is a copy of the purged "+purged)
			s.FirstReport, s.Row.Failure = changed, manifest.Failure{}
		}
		plan.steps[i] = s
	}
}
