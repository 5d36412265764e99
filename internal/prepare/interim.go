package prepare

import "graphsync/fact"

// While an upgrade waits for consent, a document gets an interim generation. That has all that
// is free of today's recipe, and keeps the paid work of the earlier one.

// InterimOf returns what a pointer stores as its recipe if it is an interim generation under that one.
func InterimOf(recipe string) string { return fact.Fingerprint(interimMark, recipe) }

// Interim reports whether the draft keeps paid work that today's recipe would do again.
func (d *Draft) Interim() bool { return d.interim }

func (d *Draft) markInterim() {
	if !d.interim {
		d.interim, d.Pointer.Recipe, d.Pointer.Versions = true, InterimOf(d.Pointer.Recipe), d.Pointer.Versions+" "+interimMark
	}
}

// keepAlone takes the context out of what a stage is sent of a passage, if only the text alone is paid for. Paid
// tells whether a passage's work is there, and may fill it in.
func (d *Draft) keepAlone(passage *fact.Passage, stage fact.Receivers, paid func(*fact.Passage) (bool, error)) (bool, error) {
	alone := *passage
	if alone.Context.SentTo &^= stage; alone.Context.SentTo == passage.Context.SentTo {
		return false, nil
	}
	found, err := paid(&alone)
	if found {
		*passage = alone
		d.markInterim()
	}
	return found, err
}

func (p *Preparer) keepVectors(d *Draft) error {
	paid := func(passage *fact.Passage) (bool, error) {
		vector, _, err := p.storedVector(passage.InputTo(fact.Embedder))
		return vector != nil, err
	}
	for i := range d.Passages {
		found, err := paid(&d.Passages[i])
		if !found && err == nil {
			_, err = d.keepAlone(&d.Passages[i], fact.Embedder, paid)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// OldText returns an interim draft with the passages of a stored one, less those that wait to be masked.
func (p *Preparer) OldText(id string, stored *Draft) *Draft {
	p.recipe.DropUnmasked(stored)
	d := p.FromPassages(id, stored)
	d.markInterim()
	return d
}
