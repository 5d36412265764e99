package simulator

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"path"
	"slices"
	"strings"
)

// historySteps is about how many steps a history has before it settles.
const historySteps = 60

// generator writes a history from a seed alone. It follows the files, and guesses
// at the rest, so that most of its steps find something to work on.
type generator struct {
	*rand.Rand
	script   script
	files    map[string]content
	passages passage
	// gone are the ids that were removed or deleted, and edited those that were edited.
	gone, edited []string
	adopted      bool
	// withRecords says that some of the files hold records.
	withRecords bool
	// corrections are the entries that were made and not taken back.
	corrections []string
}

func generate(seed uint64) script {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0)), files: map[string]content{}}
	if g.withRecords = g.IntN(2) == 0; g.IntN(4) == 0 {
		g.chooseList()
	}
	for range 8 + g.IntN(8) {
		g.add()
	}
	if g.adopted = g.IntN(5) == 0; g.adopted {
		g.say("others pipeline")
		for range g.IntN(3) {
			g.oneOf(choice{4, g.changeFiles}, choice{1, g.changeSource}, choice{1, g.adopt})
		}
		if g.IntN(2) == 0 {
			g.pruneInAnOutage()
		}
		g.run("backfill" + g.maybe(2, " --prune-unattributed") + " --confirm")
		if g.IntN(2) == 0 {
			g.run("restore --pruned")
			g.say("restore --pruned")
		}
	}
	if !g.adopted && seed%5 == 0 {
		g.say("repository")
	}
	for g.refresh(); len(g.script) < historySteps; {
		g.oneOf(
			choice{30, g.changeFiles}, choice{22, g.refresh}, choice{12, g.operate}, choice{10, g.ask}, choice{4, g.changeSource},
			choice{5, g.changeSettings}, choice{3, g.changeExtractor}, choice{6, g.lose}, choice{4, g.switchHost}, choice{8, g.others}, choice{2, g.adopt},
			choice{3, g.loseMany}, choice{3, g.refreshAndAsk}, choice{6, g.refreshPath},
			choice{2, g.loseSlowly}, choice{2, g.collapse}, choice{5, g.wait}, choice{2, g.purgeAndCopy},
			choice{8, g.changeRecords}, choice{5, g.changeList}, choice{10, g.changeCorrections}, choice{4, g.try},
		)
	}
	if g.IntN(4) == 0 {
		g.run("settle and drop")
		return g.script
	}
	return append(g.script, "settle")
}

type choice struct {
	weight int
	write  func()
}

func (g *generator) oneOf(choices ...choice) {
	total := 0
	for _, c := range choices {
		total += c.weight
	}
	at := g.IntN(total)
	for _, c := range choices {
		if at -= c.weight; at < 0 {
			c.write()
			return
		}
	}
}

func (g *generator) any(words ...string) string { return pick(g.Rand, words) }

// maybe returns text one time in n.
func (g *generator) maybe(n int, text string) string {
	if g.IntN(n) == 0 {
		return text
	}
	return ""
}

func (g *generator) say(format string, args ...any) {
	line := strings.TrimSpace(fmt.Sprintf(format, args...))
	before := slices.Sorted(maps.Keys(g.files))
	changeFiles(g.files, strings.Fields(line))
	g.gone = append(g.gone, slices.DeleteFunc(before, func(id string) bool { _, stays := g.files[id]; return stays })...)
	g.script = append(g.script, line)
}

// run says a command, and tries to interrupt one in three. Commands meet from none
// to dozens of failpoints, so the early ones are chosen more often.
func (g *generator) run(line string) {
	failpoints := pick(g.Rand, []int{4, 12, 16})
	if strings.HasPrefix(line, "refresh") || strings.HasPrefix(line, "backfill") {
		failpoints *= 2
	}
	g.say("%s%s", line, g.maybe(3, fmt.Sprintf("; %s at %d", g.any("fail", "crash", "crash", "kill"), 1+g.IntN(failpoints))))
}

func (g *generator) folder() string { return g.any("a/d", "a/e", "b/d", "b/e") }

func (g *generator) id() string { return fmt.Sprintf("%s/f%d.md", g.folder(), g.IntN(5)) }

// idLike returns an id for a file of the same kind as another.
func (g *generator) idLike(other string) string {
	return strings.TrimSuffix(g.id(), ".md") + path.Ext(other)
}

// file returns the id of a file that exists, if any does.
func (g *generator) file() string {
	return g.recent(slices.Sorted(maps.Keys(g.files)), len(g.files), g.id)
}

// recent returns one of the last n ids.
func (g *generator) recent(ids []string, n int, otherwise func() string) string {
	if len(ids) == 0 {
		return otherwise()
	}
	return pick(g.Rand, ids[max(0, len(ids)-n):])
}

func (g *generator) newPassage() passage {
	g.passages++
	return g.passages
}

// newPassageFor returns a record or a paragraph, whichever the file holds.
func (g *generator) newPassageFor(id string) passage {
	if holdsRecords(id) {
		return firstRecord + g.newPassage()
	}
	return g.newPassage()
}

// editable returns a file's passages without the notice, which is too short to stay a passage of its own beside others.
func (g *generator) editable(id string) []passage {
	return slices.DeleteFunc(g.files[id].passages(), func(p passage) bool { return p == notice })
}

// passage returns one that a file has, if that file has any.
func (g *generator) passage() passage {
	if all := g.editable(g.file()); len(all) > 0 {
		return pick(g.Rand, all)
	}
	return g.newPassage()
}

func (g *generator) add() {
	if g.withRecords && g.IntN(4) == 0 {
		g.addRecords()
		return
	}
	var passages []passage
	for range 1 + g.IntN(3) {
		passages = append(passages, g.newPassage())
	}
	g.say("write %s %s", g.id(), contentOf(passages))
}

func (g *generator) edit() {
	id := g.file()
	passages := g.editable(id)
	at := g.IntN(len(passages) + 1)
	added := pick(g.Rand, []passage{g.newPassageFor(id), g.newPassageFor(id), g.passage()})
	if added.isRecord() != holdsRecords(id) {
		added = g.newPassageFor(id)
	}
	g.say("write %s %s", id, contentOf(slices.Replace(passages, at, min(len(passages), at+g.IntN(2)), added)))
	g.edited = append(g.edited, id)
}

// moveAndEdit puts a file into another folder under its own name, with one more passage.
func (g *generator) moveAndEdit() {
	id := g.file()
	passages := append(g.editable(id), g.newPassageFor(id))
	g.say("remove %s", id)
	g.say("write %s/%s %s", g.folder(), path.Base(id), contentOf(passages))
}

func (g *generator) toNewID(verb, id string) { g.say("%s %s %s", verb, id, g.idLike(id)) }

func (g *generator) changeFiles() {
	g.oneOf(
		choice{6, g.add}, choice{8, g.edit},
		choice{4, func() { g.say("remove %s", g.file()) }},
		choice{1, func() { g.say("remove %s", g.folder()) }},
		choice{2, func() { g.say("write %s", g.file()) }},
		choice{1, func() { g.say("collapse %s", g.file()) }},
		choice{1, g.moveAndEdit},
		choice{3, func() { g.toNewID("move", g.file()) }},
		choice{1, func() { g.toNewID("move", g.recent(g.gone, 2, g.file)) }},
		choice{1, func() { g.say("move %s %s", g.folder(), g.folder()) }},
		choice{2, func() { g.toNewID("copy", g.file()) }},
		choice{2, func() { g.say("swap %s %s", g.file(), g.file()) }},
	)
}

// someFiles returns up to n files of one source.
func (g *generator) someFiles(n int) []string {
	source := g.any(sourceNames()...)
	ids := slices.DeleteFunc(slices.Sorted(maps.Keys(g.files)), func(id string) bool { return sourceOf(id) != source })
	g.Shuffle(len(ids), func(i, j int) { ids[i], ids[j] = ids[j], ids[i] })
	return ids[:min(len(ids), n)]
}

func (g *generator) wait() { g.say("clock %s", g.any("1", "3", "8", "8")) }

// loseSlowly takes a source's files one at a time, with a refresh after each.
func (g *generator) loseSlowly() {
	for _, id := range g.someFiles(guardAllows + 1 + g.IntN(2)) {
		g.say("%s %s", g.any("remove", "remove", "collapse"), id)
		g.run("refresh" + g.maybe(4, " "+id))
		g.oneOf(choice{3, func() {}}, choice{2, g.wait}, choice{1, g.add}, choice{1, g.switchHost}, choice{1, func() { g.say("state lost") }})
	}
}

// collapse gives several files the same text, short or long, as a failed export does.
func (g *generator) collapse() {
	text := pick(g.Rand, []passage{notice, g.newPassage()})
	for _, id := range g.someFiles(guardAllows + g.IntN(3)) {
		g.say("write %s %d", id, text)
	}
	g.refresh()
	if g.IntN(2) == 0 {
		g.oneOf(choice{3, func() {}}, choice{1, g.switchHost})
		g.run("delete --confirm")
		g.run("restore --run")
		g.refresh()
	}
}

// purgeAndCopy lets a purged file's text turn up under another name, as it was or edited.
func (g *generator) purgeAndCopy() {
	id := g.file()
	passages := g.editable(id)
	g.run("delete " + id + " --purge --confirm")
	g.oneOf(choice{3, func() {}}, choice{1, g.switchHost}, choice{1, g.lose})
	if g.IntN(2) == 0 {
		passages = append(passages, g.newPassageFor(id))
	}
	g.say("write %s %s", g.idLike(id), contentOf(passages))
	g.oneOf(choice{3, func() {}}, choice{1, func() { g.run("try " + strings.Fields(g.script[len(g.script)-1])[1]) }})
	g.refresh()
}

// loseMany takes about as many files of one source as the guard allows, and then some more.
func (g *generator) loseMany() {
	for _, id := range g.someFiles(guardAllows + g.IntN(3)) {
		g.say("%s %s", g.any("remove", "remove", "write"), id)
	}
	g.refresh()
	for range 2 {
		g.oneOf(choice{3, g.add}, choice{3, func() { g.run("delete --confirm") }}, choice{1, g.operate}, choice{1, g.lose}, choice{1, g.switchHost})
	}
}

func (g *generator) refreshAndAsk() {
	g.say("refresh --accept-recipe")
	for _, question := range []string{"nearest", "nearest", "why", "search"} {
		g.say("%s %d", question, g.passage())
	}
}

func (g *generator) refresh() {
	g.run("refresh" + g.maybe(8, " --full") + g.maybe(4, " --retry-failed") + g.maybe(2, " --accept-recipe") + g.maybe(12, " --reextract") + g.maybe(6, " --watch"))
}

func (g *generator) refreshPath() {
	g.changeFiles()
	changed := strings.Fields(g.script[len(g.script)-1])[1]
	g.run("refresh " + g.any(changed, changed, g.file(), g.folder()) + g.maybe(6, " --watch"))
}

// meanwhile makes something go wrong for a few steps.
func (g *generator) meanwhile(wrong, mended string) {
	g.say("%s", wrong)
	for range 1 + g.IntN(4) {
		g.oneOf(choice{4, g.refresh}, choice{3, g.changeFiles}, choice{2, g.operate}, choice{1, g.ask}, choice{1, g.lose}, choice{1, g.adopt})
	}
	g.say("%s", mended)
}

func (g *generator) changeSource() {
	source := "source " + g.any(sourceNames()...) + " "
	g.meanwhile(source+g.any(string(missing), string(empty), string(unlisted)), source+string(mounted))
}

func (g *generator) changeExtractor() {
	g.edit()
	g.meanwhile(g.any("extractor down", fmt.Sprint("extractor fails ", g.passages), fmt.Sprint("extractor fails ", g.passage())), "extractor mended")
}

func (g *generator) changeSettings() {
	g.oneOf(
		choice{3, func() { g.say("set extractor %s", g.any(firstModel, secondModel, secondModel, rules)) }},
		choice{1, func() { g.meanwhile("set extractor "+blindModel, "set extractor "+firstModel) }},
		choice{2, func() { g.say("set embedder %s", g.any("small", "larger", "larger", "larger", "none")) }},
		choice{3, func() { g.say("set %s %s", g.any("aliases", "join", "public_url", "stemming"), g.any("on", "off")) }},
		choice{2, g.conflict}, choice{3, g.turnContextOn},
	)
	g.refresh()
}

// turnContextOn leaves stored work that waits for consent, as an upgrade does.
func (g *generator) turnContextOn() {
	g.say("set context off")
	g.changeFiles()
	g.say("refresh")
	g.say("set context on")
	for range g.IntN(3) {
		g.changeFiles()
		g.run("refresh")
	}
}

func (g *generator) conflict() {
	g.say("set on_change hold")
	g.edit()
	g.refresh()
	g.run("resolve " + g.recent(g.edited, 1, g.file) + g.any(" --replace", " --new-document"))
	g.say("set on_change %s", g.any("hold", "replace", "replace"))
}

func (g *generator) operate() {
	deleteOne := func(flags string) {
		id := g.any(g.file(), g.file(), g.recent(g.gone, 3, g.file))
		g.run("delete " + id + flags + " --confirm")
		g.gone = append(g.gone, id)
	}
	g.oneOf(
		choice{3, func() { deleteOne("") }},
		choice{2, func() { deleteOne(" --purge") }},
		choice{3, func() { g.run("delete --confirm") }},
		choice{4, func() { g.run("restore " + g.recent(g.gone, 3, g.file)) }},
		choice{2, func() { g.run("restore --run") }},
		choice{1, func() { g.run("resolve " + g.recent(g.edited, 2, g.file) + " --replace") }},
		choice{1, func() { g.run("verify --repair") }},
		choice{4, func() { g.run("gc") }},
	)
}

func (g *generator) adopt() {
	if !g.adopted {
		g.say("others vendors")
	}
	g.run(g.any("dedup", "backfill", "backfill --prune-unattributed", "backfill --undo") + g.any("", " --confirm", " --confirm"))
}

func (g *generator) pruneInAnOutage() {
	source := g.any(sourceNames()...)
	g.say("source %s %s", source, g.any(string(empty), string(empty), string(missing)))
	g.run("backfill --prune-unattributed --confirm")
	g.say("source %s %s", source, mounted)
}

func (g *generator) ask() {
	p := fmt.Sprint(" ", g.passage())
	line := g.any(
		"refresh --dry-run", "refresh --dry-run --full --accept-recipe", "refresh --dry-run --switch-server", "delete", "delete "+g.file(),
		"delete "+g.file()+" --purge", "gc --dry-run", "verify", "search"+p, "nearest"+p, "why"+p, "export", "status", "log", "log "+g.file(),
		"changes", "changes "+g.file(),
	)
	if strings.Contains(line, "--switch-server") {
		g.say("staging")
	}
	g.run(line)
}

func (g *generator) lose() {
	what := g.any("state lost", "state damaged", "graph emptied", "state stale", "graph older")
	if side, how, _ := strings.Cut(what, " "); how == "stale" || how == "older" {
		g.say("%s saved", side)
		for range 1 + g.IntN(4) {
			g.oneOf(choice{2, g.changeFiles}, choice{1, g.operate})
		}
		g.say("refresh")
	}
	g.say("%s", what)
	if what == "state damaged" && g.IntN(2) == 0 {
		g.run("gc" + g.maybe(2, " --dry-run"))
	}
}

func (g *generator) switchHost() { g.say("host %d", 1+g.IntN(2)) }

func (g *generator) others() {
	g.oneOf(
		choice{8, g.annotate},
		choice{1, func() { g.say("others tickets") }},
		choice{2, func() {
			g.say("refresh")
			g.say("others %s", g.any("edit", "wipe"))
		}},
	)
}

// annotate adds to what a file has in the graph, and then often takes the file away for a while.
func (g *generator) annotate() {
	id := g.file()
	version := g.files[id]
	for _, p := range version.passages() {
		g.say("others %s %d", g.any("entity", "entity", "relationship", "passage", "document", "page", "claim", "value"), p)
	}
	awayAndBack := func(away, back func()) {
		away()
		g.oneOf(choice{3, func() {}}, choice{1, func() { g.say("others tickets") }}, choice{1, g.switchHost})
		back()
	}
	refreshAfter := func(line string) func() {
		return func() {
			g.say("%s", line)
			g.refresh()
		}
	}
	g.oneOf(
		choice{2, func() {}},
		choice{2, refreshAfter("move " + id + " " + g.idLike(id))},
		choice{2, func() {
			awayAndBack(func() { g.run("delete " + id + " --confirm") }, func() { g.run("restore " + id) })
		}},
		choice{3, func() {
			awayAndBack(refreshAfter(g.any("remove ", "collapse ")+id), refreshAfter(fmt.Sprintf("write %s %s", id, version)))
		}},
	)
}
