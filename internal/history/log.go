package history

import (
	"graphsync/internal/result"
	"graphsync/manifest"
)

// Recent returns the last runs.
func (h History) Recent(limit int) (log result.Log, err error) {
	log.Version = result.Version
	log.Runs, err = h.runs(0, limit)
	return log, err
}

// OfRun returns one run, with its first events of each action. If brief, those have no facts or sentences.
func (h History) OfRun(id int64, limit int, brief bool) (result.Log, error) {
	run, err := h.Run(id)
	if err != nil {
		return result.Log{Version: result.Version}, err
	}
	events, count, err := h.Ledger.RunEvents(id, limit)
	if err != nil {
		return result.Log{Version: result.Version}, err
	}
	if brief {
		log := result.Log{Version: result.Version, Runs: []result.RunRecord{run}, EventCount: count}
		for _, e := range events {
			log.Events = append(log.Events, bareEvent(e))
		}
		return log, nil
	}
	return h.describe([]result.RunRecord{run}, events, count, limit)
}

// OfDocument returns the last events of the one document that a name stands for.
func (h History) OfDocument(name string, limit int) (result.Log, error) {
	rows, err := h.Find([]string{name})
	if err == nil && len(rows) > 1 {
		err = result.Usagef("%q names %d documents, such as %s and %s: give one", name, len(rows), rows[0].ID, rows[1].ID)
	}
	if err != nil {
		return result.Log{Version: result.Version}, err
	}
	events, count, err := h.Ledger.DocumentEvents(rows[0].ID, limit)
	if err != nil {
		return result.Log{Version: result.Version}, err
	}
	return h.describe([]result.RunRecord{}, events, count, limit)
}

func (h History) describe(runs []result.RunRecord, events []manifest.Event, count, limit int) (result.Log, error) {
	log := result.Log{Version: result.Version, Runs: runs, EventCount: count}
	purged, err := h.Ledger.UnerasedVersions()
	if err != nil {
		return log, err
	}
	moves := map[int64]runMoves{}
	for _, each := range events {
		if _, read := moves[each.Run]; !read {
			if moves[each.Run], err = h.movesOf(each.Run); err != nil {
				return log, err
			}
		}
		event, err := h.describeEvent(each, moves[each.Run], purged, limit)
		if err != nil {
			return log, err
		}
		log.Events = append(log.Events, event)
	}
	return log, nil
}
