package prepare

import (
	"slices"

	"graphsync/fact"
)

// While an upgrade waits for consent, a document gets an interim generation. That has all that
// is free of today's recipe, and keeps the paid work of the earlier one.

// waitingPassages counts the passages that an interim generation leaves out.
const waitingPassages = "passages that wait to be masked"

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

// OldText returns an interim draft with the passages that a document was published with. It leaves
// out those that masking changes, since they must not stay and their new text is not paid for.
func (p *Preparer) OldText(id string, base fact.Pointer, passages []fact.Passage) *Draft {
	d := p.FromPassages(id, base, passages)
	published := make(map[string]bool, len(passages))
	for _, passage := range passages {
		published[passage.Text] = true
	}
	if kept := slices.DeleteFunc(slices.Clone(d.Passages), func(p fact.Passage) bool { return !published[p.Text] }); len(kept) < len(d.Passages) {
		base.Title, base.Omitted = d.Pointer.Title, d.Pointer.Omitted
		base.Omitted.Add(waitingPassages, len(d.Passages)-len(kept))
		d = p.FromPassages(id, base, kept)
	}
	d.markInterim()
	return d
}
