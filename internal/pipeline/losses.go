package pipeline

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"graphsync/internal/graph"
	"graphsync/internal/plan"
	"graphsync/internal/result"
)

// The guard holds what is probably a mistake. These are the losses that pass it, and that an operator still wants to hear of.

// fewestLost is the number of withdrawn facts below which no share is large.
const fewestLost = 20

// NoteLosses reports the folders whose documents were all deleted, and whether a large share of the facts was withdrawn.
func (p *Pipeline) NoteLosses(ctx context.Context, outcomes plan.Outcomes, effect result.Effect) (err error) {
	var losses result.Losses
	if losses.Folders, err = p.lostFolders(outcomes); err != nil {
		return err
	}
	added := effect.Entities.Added + effect.Relationships.Added + effect.Values.Added
	withdrawn := effect.Entities.Removed + effect.Relationships.Removed + effect.Values.Removed
	if withdrawn >= fewestLost {
		var now int
		err = p.Publisher.Collection.Graph.Peek(ctx, func(tx *graph.Tx) (err error) {
			// The share of a larger graph would not be reported, and each entity is two facts with its name.
			now, err = tx.CountFacts(max(9*(withdrawn-added), withdrawn+added)/2 + 1)
			return err
		})
		// What came makes up for what went, as in a rolling folder of daily notes, but not for half of all.
		if before := now + withdrawn - added; err == nil && (10*(withdrawn-added) >= before || 2*withdrawn >= before) {
			losses.Facts, losses.Of = withdrawn, max(before, withdrawn)
		}
	}
	p.Events.Update(func(r *result.Report) { r.Losses = losses })
	return err
}

// lostFolders returns the outermost that had several documents, and have none now. One from which a document moved may have been renamed.
func (p *Pipeline) lostFolders(outcomes plan.Outcomes) (lost []result.LostFolder, err error) {
	inUse, counts := map[string]bool{}, map[string]int{}
	for from := range p.moved {
		for folder := path.Dir(from); strings.Trim(folder, "./") != ""; folder = path.Dir(folder) {
			inUse[folder] = true
		}
	}
	for _, o := range outcomes {
		if o.Action != result.Deleted || p.moved[o.Document] {
			continue
		}
		for end := range len(o.Document) {
			if o.Document[end] != '/' {
				continue
			}
			folder := o.Document[:end]
			if _, known := inUse[folder]; !known {
				if inUse[folder], err = p.Ledger.PublishesUnder(folder); err != nil {
					return nil, err
				}
			}
			if !inUse[folder] {
				counts[folder]++
				break
			}
		}
	}
	for _, folder := range slices.Sorted(maps.Keys(counts)) {
		if counts[folder] > 1 {
			lost = append(lost, result.LostFolder{Folder: folder, Documents: counts[folder]})
		}
	}
	return lost, nil
}
