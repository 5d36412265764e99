package simulator

import (
	"maps"
	"slices"
	"strings"
)

// The generator's choices for records, lists of extractors, corrections and trials.

func (g *generator) addRecords() string {
	id := g.idLike(".yaml")
	var passages []passage
	for range 1 + g.IntN(4) {
		passages = append(passages, g.newPassageFor(id))
	}
	g.say("write %s %s", id, contentOf(passages))
	return id
}

// recordFiles returns the ids of the files that have at least n records.
func (g *generator) recordFiles(n int) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(g.files)), func(id string) bool { return !holdsRecords(id) || len(g.files[id].passages()) < n })
}

// changeRecords does what only a file of records allows. The other steps about files reach these files too.
func (g *generator) changeRecords() {
	if !g.withRecords {
		return
	}
	ids := g.recordFiles(2)
	id := g.recent(ids, len(ids), g.addRecords)
	passages := g.editable(id)
	g.oneOf(
		choice{2, func() { g.say("write %s %s", id, contentOf(append(passages[1:], passages[0]))) }},
		choice{2, func() { g.say("reformat %s", id) }},
		choice{2, func() { g.meanwhile("break "+id, "write "+id+" "+string(contentOf(passages))) }},
		choice{1, func() { g.toNewID("move", id) }},
		choice{3, g.loseRecords},
	)
	g.refresh()
}

// loseRecords cuts files to one record, and removes as many others of the source as the guard allows.
func (g *generator) loseRecords() {
	ids := g.recordFiles(3)
	id := g.recent(ids, len(ids), g.addRecords)
	g.say("write %s %d", id, g.editable(id)[0])
	left := g.IntN(2) * guardAllows
	for _, other := range slices.Sorted(maps.Keys(g.files)) {
		if left > 0 && other != id && sourceOf(other) == sourceOf(id) {
			g.say("remove %s", other)
			left--
		}
	}
}

func (g *generator) chooseList() {
	g.say("set extractor %s", g.any(
		"rules+one", "one+rules", "one+two", "two+one", "records+one", "one@a", "rules+one@a/d", "one+two@b", "one@a+two@b", "rules@b+two@a+one", "blind+one",
	))
}

// changeList often goes on where no checkpoint is, so that only the published shares can spare a model its calls.
func (g *generator) changeList() {
	g.oneOf(choice{1, func() {}}, choice{1, func() { g.say("refresh --accept-recipe") }})
	g.chooseList()
	g.oneOf(choice{2, func() {}}, choice{1, func() { g.say("state lost") }}, choice{1, g.switchHost})
	if g.IntN(3) == 0 {
		g.run("try " + g.any(g.file(), g.folder()))
	}
	g.refresh()
}

func (g *generator) try() {
	g.changeFiles()
	changed := strings.Fields(g.script[len(g.script)-1])[1]
	g.run("try " + g.any(changed, changed, g.folder()))
	g.oneOf(choice{1, func() {}}, choice{2, g.refresh})
}

// correct makes an entry, mostly about something that a file says. It names no entity that has a passage's word, which a purge would have to leave.
func (g *generator) correct() {
	s := g.passage().saying()
	if strings.HasPrefix(s.subject, "Lone") {
		s.subject = "Edna"
	}
	if s.object == "" {
		s.object = "Oslo"
	}
	entry := g.any(
		"set "+s.subject+" "+s.property, "unset "+s.subject+" "+s.property, "deny "+s.subject+" "+s.object, "deny "+g.any(s.subject, s.object),
		"add "+s.subject+g.any("", " Turku", " Vaasa"),
	)
	g.say("correct %s", entry)
	g.corrections = append(g.corrections, entry)
}

func (g *generator) uncorrect() {
	at := g.IntN(len(g.corrections))
	g.say("uncorrect %s", g.corrections[at])
	g.corrections = slices.Delete(g.corrections, at, at+1)
}

func (g *generator) changeCorrections() {
	if len(g.corrections) == 0 {
		g.correct()
		g.correct()
	} else {
		g.oneOf(
			choice{3, g.correct}, choice{5, g.uncorrect},
			choice{2, func() { g.meanwhile("set corrections off", "set corrections "+g.any("on", "on", "off")) }},
			choice{2, func() { g.meanwhile("set corrections "+g.any(broken, broken, string(missing)), "set corrections on") }},
		)
	}
	g.oneOf(choice{4, func() {}}, choice{1, g.lose}, choice{1, g.switchHost}, choice{1, g.operate})
	g.refresh()
}
