package office

import (
	"cmp"
	"strconv"
	"strings"
	"unicode"

	"graphsync/fact"
	"graphsync/internal/parse/prose"
)

// notes holds what stands beside the body's text.
type notes struct {
	// uncited has the footnotes, endnotes and comments, by the name and id of the element that refers to each.
	uncited   map[string]note
	noteCount int
	// asides are the notes, comments, text boxes and charts met in the current paragraph or
	// table. They follow it, so that a note lands in the passage that cites it.
	asides     []string
	asideBytes int
	// cellComments are the comments met while inDataCell.
	cellComments []string
	inDataCell   bool
}

type note struct {
	part *part
	body *node
}

func (w *word) readNotes() error {
	w.uncited = map[string]note{}
	for _, kind := range []string{"footnote", "endnote", "comment"} {
		notes, err := w.archive.readWith(w.part.related(kind+"s"), func(ancestors []*node, n *node) (bool, error) {
			w.controls.apply(ancestors, n)
			return false, nil
		})
		if err != nil {
			return err
		}
		for _, n := range notes.root.all(kind) {
			w.uncited[kind+"Reference"+n.attribute("id")] = note{notes, n}
		}
	}
	return nil
}

func (w *word) setAside(text string) {
	if w.asideBytes += len(text); w.asideBytes > fact.MaxTextBytes {
		w.err = cmp.Or(w.err, prose.ErrTooLong)
	} else if text != "" {
		w.asides = append(w.asides, text)
	}
}

// takeNote returns a note only once, since a note may cite itself.
func (w *word) takeNote(reference *node) (note, bool) {
	key := reference.name + reference.attribute("id")
	n, known := w.uncited[key]
	if !known {
		w.archive.omitted.Add("unread notes", 1)
	}
	w.uncited[key] = note{}
	return n, n.body != nil
}

func (w *word) noteText(n note) string {
	outer, lightRuns, hiding := w.part, w.lightRuns, w.hiding
	w.part = n.part
	text := w.flatten(n.body)
	w.part, w.lightRuns, w.hiding = outer, lightRuns, hiding
	return prose.Line(text)
}

// cite returns the mark of a footnote or an endnote, and sets the note aside.
func (w *word) cite(reference *node) string {
	n, ok := w.takeNote(reference)
	if !ok {
		return ""
	}
	if w.part != w.archive.main {
		w.archive.omitted.Add("unread notes", 1)
		return ""
	}
	w.noteCount++
	mark := "[^" + strconv.Itoa(w.noteCount) + "]"
	w.setAside(mark + ": " + w.noteText(n))
	return mark
}

// comment leaves out a comment on hidden text, which may well quote that text.
func (w *word) comment(reference *node) {
	n, ok := w.takeNote(reference)
	switch {
	case !ok:
	case w.part == n.part:
		w.archive.omitted.Add("unread notes", 1)
	case w.hiding:
		w.archive.omitted.Add("hidden comments", 1)
	case w.inDataCell:
		text := prose.Comment(n.body.attribute("author"), w.noteText(n))
		w.cellComments = append(w.cellComments, text)
	default:
		w.setAside(prose.Comment(n.body.attribute("author"), w.noteText(n)))
	}
}

// countMargins counts the page headers and footers that have words or cannot be read.
func (a *archive) countMargins() {
	for _, r := range a.main.relations {
		if r.kind != "header" && r.kind != "footer" {
			continue
		}
		hasWords := false
		_, err := a.parse(r.target, func(_ []*node, n *node) (bool, error) {
			// A textpath is a watermark.
			hasWords = hasWords || n.name == "t" && strings.ContainsFunc(n.content(), unicode.IsLetter) || n.name == "textpath" && n.attribute("string") != ""
			return true, nil
		})
		if hasWords || err != nil {
			a.omitted.Add("unread headers and footers", 1)
		}
	}
}
