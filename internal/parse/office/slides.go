package office

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"graphsync/fact"
	"graphsync/internal/parse/prose"
)

// Slides reads a PPTX file: a page for each slide, with the speaker's notes and
// the comments. Hidden asks for hidden slides and shapes too.
func Slides(ctx context.Context, data []byte, hidden bool) (fact.Text, error) {
	a, err := open(ctx, data, "a PowerPoint")
	if err == nil {
		err = a.readMain("presentation", takeNothing)
	}
	if err != nil {
		return fact.Text{}, err
	}
	a.hidden = hidden
	d := deck{archive: a, layouts: map[string]bool{}, numbered: map[slot][listDepths]bullet{}, reviewers: map[string]string{}, footers: map[string]bool{}}
	if err := d.readReviewers(); err != nil {
		return fact.Text{}, err
	}
	ids := a.main.root.child("sldIdLst").all("sldId")
	if len(ids) == 0 && a.main.related("slide") != "" {
		return fact.Text{}, damaged(a.main.name, errors.New("its list of slides is missing"))
	}
	var pages []fact.Page
	for i, id := range ids {
		name := a.main.targets[id.attribute("r:id")]
		if name == "" {
			return fact.Text{}, damaged(a.main.name, errors.New("a slide is missing"))
		}
		if err := cmp.Or(d.slide(name), d.out.Err()); err != nil {
			return fact.Text{}, err
		}
		pages = append(pages, fact.Page{Number: i + 1, Text: d.out.Take()})
	}
	return fact.Text{Title: a.title, Pages: pages, Omitted: a.omitted}, nil
}

// deck walks a presentation.
type deck struct {
	*archive
	out prose.Writer
	// layouts has the layouts that have been read, and numbered the automatic numbers of their placeholders.
	layouts  map[string]bool
	numbered map[slot][listDepths]bullet
	// reviewers has the names of those who commented, by their ids.
	reviewers map[string]string
	// footers has the footers met so far, so that one on every slide is counted once.
	footers map[string]bool
}

func (d *deck) slide(name string) error {
	defer d.releaseTo(d.held)
	slide, err := d.read(name)
	if err != nil {
		return err
	}
	if slide.root.child("cSld") == nil {
		return damaged(name, errors.New("it has no body"))
	}
	if slide.root.attribute("show") != "" && !slide.root.flag("show") && !d.hidden {
		d.omitted.Add("hidden slides", 1)
		return nil
	}
	layout := slide.related("slideLayout")
	if err := d.readLayout(layout); err != nil {
		return err
	}
	d.removeHidden(slide.root)
	for _, shape := range slide.root.all("sp") {
		if isTitle(shape) {
			d.out.Heading(1, d.shapeText(slide, shape))
		}
	}
	if err := d.shapes(slide, layout, slide.root); err != nil {
		return err
	}
	if err := d.writeComments(slide); err != nil {
		return err
	}
	return d.writeNotes(slide)
}

func (d *deck) removeHidden(parent *node) {
	if parent == nil {
		return
	}
	parent.children = slices.DeleteFunc(parent.children, func(n *node) bool { return !strings.HasPrefix(n.name, "nv") && d.hides(n) })
	for _, n := range parent.children {
		d.removeHidden(n)
	}
}

func placeholder(shape *node) *node { return shape.child("nvSpPr", "nvPr", "ph") }

func isTitle(shape *node) bool {
	return slices.Contains([]string{"title", "ctrTitle"}, placeholder(shape).attribute("type"))
}

func isFurniture(shape *node) bool {
	return slices.Contains([]string{"sldNum", "dt", "ftr", "hdr"}, placeholder(shape).attribute("type"))
}

// shapes writes all but the title, in the order that a screen reader takes.
func (d *deck) shapes(slide *part, layout string, parent *node) error {
	for _, n := range parent.children {
		isGraphic, err := d.graphic(&d.out, slide, n)
		switch {
		case isGraphic:
		case n.name == "tbl":
			err = d.writeTable(slide, n)
		case n.name != "sp":
			err = d.shapes(slide, layout, n)
		case placeholder(n).attribute("type") == "ftr":
			if text := shortLine(d.shapeText(slide, n)); text != "" && !d.footers[text] {
				d.footers[text] = true
				d.omitted.Add("unread headers and footers", 1)
			}
		case !isTitle(n) && !isFurniture(n):
			d.writeShape(slide, layout, n)
		}
		if err = cmp.Or(err, d.out.Err()); err != nil {
			return err
		}
	}
	return nil
}

// writeShape always writes automatic numbers, since a new item changes no more than its slide.
func (d *deck) writeShape(slide *part, layout string, shape *node) {
	if shape.child("spPr", "blipFill") != nil {
		d.omitted.Add("unread pictures", 1)
	}
	// Content placeholders get their bullets from the master.
	holder := placeholder(shape)
	standard := bullet{dot: holder != nil && slices.Contains([]string{"", "body", "obj"}, holder.attribute("type"))}
	var inherited [listDepths]bullet
	if holder != nil {
		inherited = d.numbered[slot{layout, holder.number("idx")}]
	}
	own := levelNumbers(shape)
	var numbers autoNumbers
	for _, paragraph := range shape.all("p") {
		text, style := d.drawnText(slide, paragraph), paragraph.child("pPr")
		if text == "" {
			continue
		}
		depth := depthOf(style)
		b := cmp.Or(ownBullet(style), own[depth], inherited[depth], standard)
		switch text = strings.TrimSpace(numbers.next(depth, b) + " " + text); {
		case b.scheme != "":
			d.out.Paragraph(strings.Repeat("  ", depth) + text)
		case b.dot:
			d.out.Item(depth, text)
		default:
			d.out.Paragraph(text)
		}
	}
}

func (d *deck) writeTable(slide *part, tbl *node) error {
	// Every new table has its first row marked, which shows in all styles but these two.
	const noStyle, onlyGrid = "{2D5ABB26-0587-4C30-8999-92F81FD0307C}", "{5940675A-B579-460E-94D1-54222C63F5DA}"
	look := tbl.child("tblPr")
	headerRow := look.flag("firstRow") && !slices.Contains([]string{"", noStyle, onlyGrid}, look.child("tableStyleId").content())
	headerColumn := look.flag("firstCol")
	var table prose.Table
	above := map[int]prose.Cell{}
	for i, tr := range tbl.all("tr") {
		var row prose.Row
		for column, tc := range tr.all("tc") {
			if tc.flag("hMerge") {
				continue
			}
			if !tc.flag("vMerge") {
				isLight := slices.ContainsFunc(tc.all("r"), func(r *node) bool {
					return !r.child("rPr").flag("b") && strings.TrimSpace(r.child("t").content()) != ""
				})
				above[column] = prose.Cell{
					Column: column, Span: tc.number("gridSpan"), Text: d.shapeText(slide, tc),
					Header: !isLight || i == 0 && headerRow || column == 0 && headerColumn,
				}
			}
			row = append(row, above[column])
		}
		if err := table.Add(row); err != nil {
			return err
		}
	}
	d.out.Table(table.Rows)
	return nil
}
