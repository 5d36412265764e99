package office

import (
	"cmp"

	"graphsync/internal/parse/prose"
)

func (d *deck) writeNotes(slide *part) error {
	notes, err := d.read(slide.related("notesSlide"))
	if err != nil {
		return err
	}
	d.removeHidden(notes.root)
	for _, shape := range notes.root.all("sp") {
		if text := d.shapeText(notes, shape); text != "" && !isFurniture(shape) {
			d.out.Paragraph("Notes: " + text)
		}
	}
	return nil
}

// readReviewers reads the lists for both kinds of comment: the older kind, and the one with threads.
func (d *deck) readReviewers() error {
	for _, list := range []struct{ kind, element string }{{"commentAuthors", "cmAuthor"}, {"authors", "author"}} {
		root, err := d.parseRelated(list.kind, takeNothing)
		if err != nil {
			return err
		}
		for _, reviewer := range root.all(list.element) {
			d.reviewers[reviewer.attribute("id")] = shortLine(reviewer.attribute("name"))
		}
	}
	return nil
}

func (d *deck) writeComments(slide *part) error {
	for _, r := range slide.relations {
		if r.kind != "comments" {
			continue
		}
		comments, err := d.read(r.target)
		if err != nil {
			return err
		}
		for _, thread := range comments.root.all("cm") {
			for _, n := range append([]*node{thread}, thread.all("reply")...) {
				text := cmp.Or(n.child("text").content(), d.shapeText(comments, n.child("txBody")))
				d.out.Paragraph(prose.Comment(d.reviewers[n.attribute("authorId")], text))
			}
		}
	}
	return nil
}
