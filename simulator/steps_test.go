package simulator

import (
	"bytes"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"graphsync/internal/render"
)

// step plays one line of a script. A step that does not apply does nothing, so
// any part of a history can be played.
func (w *world) step(line string) {
	w.played = append(w.played, line)
	text, stop, _ := strings.Cut(line, "; ")
	words := strings.Fields(text)
	if files := maps.Clone(w.files); changeFiles(files, words) {
		w.coverage.noteRecords(words[0], w.files, files)
		w.setFiles(files)
		return
	}
	switch words[0] {
	case "source":
		w.mount(words[1], sourceState(words[2]))
	case "repository":
		w.useRepository()
	case "set":
		if words[1] == "corrections" || words[1] == "extractor" && strings.ContainsAny(words[2], "+@") {
			w.coverage.shaping[text]++
		}
		w.set(words[1], words[2])
	case "correct", "uncorrect":
		w.correct(words)
	case "extractor":
		w.changeExtractor(words[1:])
	case "host":
		if w.behind == nil { // only the host that saw the lost graph can refill it
			w.useHost(words[1])
		}
	case "state":
		w.changeState(words[1])
	case "graph":
		w.changeGraph(words[1])
	case "others":
		w.writeAsOthers(words[1], content(strings.Join(words[2:], " ")).passages())
	case "clock":
		days, _ := strconv.Atoi(words[1])
		w.ahead += time.Duration(days) * day
	case "staging":
		w.buildStaging()
	case "settle":
		if w.settle(); len(words) > 1 {
			w.dropAndRebuild(newInterruption(stop))
		}
		w.compareWithFirstBuild()
	default:
		if (words[0] == "refresh" || words[0] == "try") && w.isRepository(sourceOf(command(words).name())) {
			return // a repository's files have no paths on disk
		}
		i := newInterruption(stop)
		defer func() { // also after a check has failed
			if i.reached {
				w.played[len(w.played)-1] = fmt.Sprintf("%s; %s %s", text, i.how, i.where)
			}
		}()
		w.command(words, i)
	}
}

// set changes a setting. The work that is published stays good under other extractors and other corrections.
func (w *world) set(name, value string) {
	if w.settings[name], w.steady = value, false; name != "extractor" && name != "corrections" {
		clear(w.settled)
	}
}

// changeFiles applies a step to files, and reports whether it is one about files.
func changeFiles(files map[string]content, words []string) bool {
	switch words[0] {
	case "write": // with no passages, it empties the file
		if c := content(strings.Join(words[2:], " ")); c.fits(words[1]) {
			files[words[1]] = c
		}
	case "reformat", "break":
		if c := files[words[1]]; c.isRecords() {
			form := map[string]string{"reformat": flow, "break": broken}[words[0]]
			if files[words[1]] = contentOf(c.passages()); !c.is(form) {
				files[words[1]] += content(" " + form)
			}
		}
	case "collapse": // a file or a folder
		for id := range files {
			if strings.HasPrefix(id+"/", words[1]+"/") && !holdsRecords(id) {
				files[id] = contentOf([]passage{notice})
			}
		}
	case "remove": // a file or a folder
		maps.DeleteFunc(files, func(id string, _ content) bool { return strings.HasPrefix(id+"/", words[1]+"/") })
	case "move", "copy":
		for id, c := range maps.Clone(files) {
			if rest, within := strings.CutPrefix(id, words[1]); within && words[1] != words[2] && holdsRecords(words[1]) == holdsRecords(words[2]) {
				if files[words[2]+rest] = c; words[0] == "move" {
					delete(files, id)
				}
			}
		}
	case "swap":
		first, hasFirst := files[words[1]]
		if second, hasSecond := files[words[2]]; hasFirst && hasSecond && holdsRecords(words[1]) == holdsRecords(words[2]) {
			files[words[1]], files[words[2]] = second, first
		}
	default:
		return false
	}
	return true
}

func (w *world) changeExtractor(words []string) {
	w.services.change(func() {
		switch words[0] {
		case "down":
			w.services.down = true
		case "fails":
			w.services.broken[content(words[1]).passages()[0]] = true
		case "mended":
			w.services.down = false
			clear(w.services.broken)
		}
	})
}

// changeState never loses a state folder while the graph needs it, since the
// promise covers the loss of either side and not of both.
func (w *world) changeState(how string) {
	h := w.host
	if _, err := os.Stat(h.state()); err != nil || w.behind != nil {
		return
	}
	backup := filepath.Join(h.dir, "backup")
	switch {
	case how == "saved":
		w.copyFolder(h.state(), backup)
		h.saved = true
	case how == "lost":
		w.must(os.RemoveAll(h.state()))
		w.forget(h)
	case how == "stale" && h.saved:
		w.copyFolder(backup, h.state())
		w.forget(h)
		h.listed, h.incomplete, h.damaged = maps.Clone(w.versions), w.everUnlisted, w.everDamaged
	case how == "damaged":
		const page = 4096
		file := filepath.Join(h.state(), "checkpoints.db")
		if data, err := os.ReadFile(file); err == nil && len(data) > page {
			w.must(os.WriteFile(file, append(data[:page], bytes.Repeat([]byte{0xff}, len(data)-page)...), 0o600))
			h.damaged, w.everDamaged = true, true
			clear(h.paid)
		}
	}
}

func (w *world) copyFolder(from, to string) {
	w.must(os.RemoveAll(to))
	w.must(os.CopyFS(to, os.DirFS(from)))
	w.must(filepath.WalkDir(to, func(path string, _ fs.DirEntry, _ error) error { return os.Chmod(path, 0o700) }))
}

func (w *world) changeGraph(how string) {
	switch {
	case how == "saved":
		w.backup = new(w.dump())
	case !w.host.upToDate || w.host.incomplete || w.behind != nil:
	case how == "emptied":
		w.loseGraph(dump{})
	case how == "older" && w.backup != nil:
		w.loseGraph(*w.backup)
	}
}

func (w *world) loseGraph(backup dump) {
	w.load(backup)
	w.view = w.look()
	w.behind, w.clean = new(w.view), false
	clear(w.notes)
	clear(w.losses)
	for _, h := range w.hosts {
		w.correctedBy[h] = true
	}
}

// buildStaging gives another collection, from another state folder, the same
// documents and then deletes them there. Only --switch-server leads to it.
func (w *world) buildStaging() {
	production := w.host
	defer func() { w.host = production }()
	w.useHost("staging")
	config := w.writeSettings(true)
	w.unchecked(config, "refresh")
	w.unchecked(config, "delete", "**", "--confirm")
}

// settle mends all that is wrong and confirms all that is held. Then a refresh
// must exit 0, with the graph of a first build.
func (w *world) settle() {
	w.changeExtractor([]string{"mended"})
	for _, name := range sourceNames() {
		w.mount(name, mounted)
	}
	if w.settings["on_change"] = "replace"; w.extractors().has(blindModel) {
		w.set("extractor", firstModel)
	}
	w.mendCorrections()
	files := maps.Clone(w.files)
	for id, c := range files {
		if c.is(broken) {
			files[id] = contentOf(c.passages())
		}
	}
	// A published document fails for as long as its file is a copy of a purged one.
	for id, version := range w.published {
		if w.mayBeKeptOut(files[id]) {
			files[id] = version
		}
	}
	w.setFiles(files)
	refresh := command{"refresh", "--retry-failed", "--accept-recipe", "--reextract"}
	w.do(refresh...)
	w.do("delete", "--confirm")
	r := w.do(refresh...)
	w.check(r.upToDate(), neverSettles, "with nothing wrong, refresh gives %v, %+v and %+v", r.err, r.report.Holds, r.report.Problems)
	status := w.do("status").status
	w.checkSame(fmt.Sprint(render.NextSteps(status)), "[Nothing to do.]", wrongAnswer, fmt.Sprintf("the advice for %+v", status))
}

// compareWithFirstBuild also covers what the oracle leaves out, such as pages and their links.
func (w *world) compareWithFirstBuild() {
	// What resolve keeps has an id that no folder can give.
	if slices.ContainsFunc(slices.Collect(maps.Keys(w.published)), isKeptCopy) {
		return
	}
	w.cypher(`MATCH (n) FOREACH (name IN [k IN keys(n) WHERE k STARTS WITH 'note'] | REMOVE n[name])`, nil)
	w.cypher(`MATCH (e:Thing) WHERE e.code STARTS WITH 'note' REMOVE e.code`, nil)
	w.cypher(`MATCH ()-[r]->() FOREACH (name IN [k IN keys(r) WHERE k STARTS WITH 'note'] | REMOVE r[name])`, nil)
	export := func() string {
		r := w.unchecked(w.writeSettings(false), "export")
		w.must(r.err)
		return r.export
	}
	reached := export()
	w.setFiles(maps.Clone(w.published))
	w.load(dump{})
	w.useHost("first")
	w.must(w.unchecked(w.writeSettings(false), "refresh").err)
	w.checkSame(reached, export(), notAFirstBuild, "the export")
}

func isKeptCopy(id string) bool { return strings.Contains(id, "@") }
