package office

import "strconv"

// maxNumberedSlots bounds memory. A real template has a few, if any.
const maxNumberedSlots = 10_000

// slot is a placeholder of a slide layout.
type slot struct {
	layout string
	index  int
}

// readLayout reads a slide layout and its master, once, for the automatic numbers that slides inherit. It
// counts the shapes that have text of their own, since they show on the slides and are not read.
func (d *deck) readLayout(name string) error {
	if name == "" || d.layouts[name] {
		return nil
	}
	d.layouts[name] = true
	layout, err := d.readWith(name, takeEach("sp", func(shape *node) error {
		holder := placeholder(shape)
		if holder == nil && len(shape.all("r")) > 0 {
			d.omitted.Add("unread texts on master slides", 1)
		}
		if numbers := levelNumbers(shape); holder != nil && numbers != [listDepths]bullet{} {
			d.numbered[slot{name, holder.number("idx")}] = numbers
		}
		if len(d.numbered) > maxNumberedSlots {
			return errTooDense
		}
		return nil
	}))
	if err != nil {
		return err
	}
	return d.readLayout(layout.related("slideMaster"))
}

// levelNumbers returns the automatic numbers that a shape sets for each depth.
func levelNumbers(shape *node) (numbers [listDepths]bullet) {
	levels := shape.child("txBody", "lstStyle")
	for depth := range numbers {
		if b := ownBullet(levels.child("lvl" + strconv.Itoa(depth+1) + "pPr")); b.scheme != "" {
			numbers[depth] = b
		}
	}
	return numbers
}
