package records

import (
	"errors"
	"slices"
	"strings"

	"graphsync/fact"
)

// hole is a stretch of text that is masked.
type hole struct{ start, end int }

// findHoles returns where a masked text differs from the plain one. If a secret holds the words that follow it, a
// hole may end early and the next start early. What is left between the holes is still only what the masked text has.
func findHoles(plain, masked string) (holes []hole, err error) {
	kept := strings.Split(masked, fact.Mask)
	at, ok := len(kept[0]), len(kept) > 1 && strings.HasPrefix(plain, kept[0])
	for i := 1; i < len(kept) && ok && at < len(plain); i++ {
		end := at + 1 + strings.Index(plain[at+1:], kept[i])
		if i == len(kept)-1 {
			end = len(plain) - len(kept[i])
		}
		if ok = end > at && strings.HasPrefix(plain[end:], kept[i]); ok {
			holes, at = append(holes, hole{at, end}), end+len(kept[i])
		}
	}
	if !ok {
		return nil, errors.New("masking changed the text in another way than by hiding parts of it")
	}
	return holes, nil
}

// masked returns the text from an offset on, with a mask for each hole in it.
func (r *renderer) masked(from int) string {
	for len(r.holes) > 0 && r.holes[0].end <= from {
		r.holes = r.holes[1:]
	}
	var out strings.Builder
	for _, h := range r.holes {
		if h.start >= len(r.text) || from == len(r.text) {
			break
		}
		out.Write(r.text[from:max(from, h.start)])
		out.WriteString(fact.Mask)
		from = min(h.end, len(r.text))
	}
	out.Write(r.text[from:])
	return out.String()
}

// maskRecords masks the text of all records, carries the masks back into their keys and values, and
// writes them again. Replies are made from the records, and so can hold nothing that the text hides.
func (r *Reading) maskRecords(plain *writer) (_ *writer, maskedKeys []string, err error) {
	text := plain.text.String()
	masked := r.mask(fact.Text{Pages: []fact.Page{{Text: text}}})
	if r.Text.Omitted.Merge(masked.Omitted); masked.Pages[0].Text == text {
		return plain, nil, nil
	}
	holes, err := findHoles(text, masked.Pages[0].Text)
	if err != nil {
		return nil, nil, err
	}
	w := &writer{maxChars: plain.maxChars}
	var masker renderer
	for i, rec := range plain.records {
		start, end, m := int(rec.start), len(text), rec.open()
		if i+1 < len(plain.records) {
			end = int(plain.records[i+1].start)
		}
		for len(holes) > 0 && holes[0].end <= start {
			holes = holes[1:]
		}
		masker.holes = nil
		for j := 0; j < len(holes) && holes[j].start < end; j++ {
			masker.holes = append(masker.holes, hole{holes[j].start - start, holes[j].end - start})
		}
		if masker.holes != nil {
			masker.render(m)
		}
		if err := w.add(m, rec); err != nil {
			return nil, nil, err
		}
	}
	slices.Sort(masker.maskedKeys)
	return w, slices.Compact(masker.maskedKeys), nil
}

// maskAlone masks a text that no passage holds, such as the name of a sheet.
func (r *Reading) maskAlone(text string) (string, fact.Drops) {
	if r.mask == nil || text == "" {
		return text, nil
	}
	masked := r.mask(fact.Text{Pages: []fact.Page{{Text: text}}})
	return masked.Pages[0].Text, masked.Omitted
}
